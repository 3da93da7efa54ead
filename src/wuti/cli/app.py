"""The `wuti` command. Each command imports its heavy parts only when it runs."""

import atexit
import io
import os
import sys
from contextlib import suppress
from typing import Annotated

import typer

import wuti
from wuti.batch.parallel import tune_process
from wuti.cli import add, browse, compose, edit, evaluate, features, hands, identify, serve, study, train
from wuti.cli.console import complain
from wuti.document.errors import ClusterError, StorageError

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (
    *(identify.identify, serve.serve),
    *(add.add, browse.status, browse.search, browse.show, browse.export),
    *(edit.label, edit.transcribe, edit.remove, edit.history, edit.undo, add.read, add.reanalyse),
    *(hands.similar, hands.attribute, hands.compare, hands.cluster, compose.compose),
    *(features.features, study.study, train.train, evaluate.evaluate),
):
    app.command()(command)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"wuti {wuti.__version__}")
        raise typer.Exit


@app.callback()
def _wuti(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """wuti (五體) names the script of Chinese calligraphy from a photo or scan.

    The five scripts are seal 篆書, clerical 隸書, regular 楷書, running 行書 and cursive 草書.
    Start with `wuti identify photo.jpg`.
    """


def main() -> None:
    sys.stdout = sys.stdout or io.StringIO()  # It may have been closed.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    tune_process()
    status = [1]
    atexit.register(_leave_at_once, status)  # Registered first, it runs last.
    try:
        app(prog_name="wuti")
    except SystemExit as leaving:
        status[0] = leaving.code if isinstance(leaving.code, int) else int(leaving.code is not None)
        raise
    except wuti.WutiError as error:
        complain(str(error))
        status[0] = 1 if isinstance(error, StorageError | ClusterError) else 2
    except OSError as error:
        complain(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    sys.exit(status[0])


def _leave_at_once(status: list[int]) -> None:
    """All is closed by now, and taking the libraries apart would be a tenth of a short run."""
    with suppress(OSError, ValueError):  # Python itself reports output that cannot be written.
        for stream in filter(None, (sys.stdout, sys.stderr)):
            stream.flush()
        os._exit(status[0])
