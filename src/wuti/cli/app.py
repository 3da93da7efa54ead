"""The `wuti` command. Each command imports its heavy parts only when it runs."""

import gc
import io
import logging
import sys
from collections.abc import Callable
from functools import wraps
from inspect import Parameter, Signature, signature
from typing import Annotated

import typer

import wuti
from wuti.batch.workers import tune_process
from wuti.cli import add, browse, compose, edit, evaluate, features, hands, identify, read, serve, study, train
from wuti.cli.console import complain, show_log, silence_decoders
from wuti.document.errors import ClusterError, StorageError

Verbose = Annotated[bool, typer.Option("--verbose", callback=show_log, help="Log what is done, on standard error.")]


def _prepared(command: Callable[..., None]) -> Callable[..., None]:
    """What every command shares: `--verbose`, and a standard error without the decoders' own lines."""

    @wraps(command)
    def run(verbose: bool, **arguments: object) -> None:
        silence_decoders()
        if arguments.get("scheduler") and not logging.getLogger("wuti").isEnabledFor(logging.DEBUG):
            logging.disable()  # wuti says in one line what Dask and its event loop tell at length.
        command(**arguments)

    added = Parameter("verbose", Parameter.KEYWORD_ONLY, default=False, annotation=Verbose)
    vars(run)["__signature__"] = Signature([*signature(command).parameters.values(), added])
    run.__annotations__ = command.__annotations__ | {"verbose": Verbose}
    return run


app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (
    *(identify.identify, read.read, serve.serve),
    *(add.add, browse.status, browse.search, browse.show, browse.review, browse.export),
    *(edit.label, edit.transcribe, edit.accept, edit.remove, edit.history, edit.undo, add.reanalyse),
    *(hands.similar, hands.attribute, hands.compare, hands.cluster, compose.compose),
    *(features.features, study.study, train.train, evaluate.evaluate),
):
    app.command()(_prepared(command))


def _show_version(asked: bool) -> None:
    if asked:
        print(f"wuti {wuti.__version__}")
        raise typer.Exit


@app.callback()
def _wuti(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
    verbose: Verbose = False,
) -> None:
    """wuti (五體) reads Chinese calligraphy from a photo or scan, and names its script.

    The five scripts are seal 篆書, clerical 隸書, regular 楷書, running 行書 and cursive 草書.
    Start with `wuti read photo.jpg`.
    """


def main() -> None:
    sys.stdout, sys.stderr = sys.stdout or io.StringIO(), sys.stderr or io.StringIO()  # They may have been closed.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    tune_process()
    try:
        app(prog_name="wuti")
    except wuti.WutiError as error:
        complain(str(error))
        sys.exit(1 if isinstance(error, StorageError | ClusterError) else 2)
    except OSError as error:
        complain(f"{error.filename}: {error.strerror}" if error.filename else str(error))
        sys.exit(1)
    finally:
        gc.freeze()  # Python would search all that is left for garbage as it ends.
