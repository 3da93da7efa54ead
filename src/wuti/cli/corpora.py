"""Opens the collection or corpus that a command names."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import typer

import wuti
from wuti.cli.console import progress, report_failures
from wuti.document.methods import Format


def open_collection(
    folder: Path, model: Path | None = None, create: bool = False, text: list[Path] | None = None
) -> "wuti.Collection":
    return wuti.Collection(folder, create=create, model=model, text=text)


@contextmanager
def corpus_folder(corpus: Path | None, collection: Path | None) -> Iterator[Path]:
    """The corpus itself, or one exported for the while from the collection's labels."""
    if corpus and not collection:
        yield corpus
        return
    if corpus or not collection:
        raise typer.BadParameter("name either a corpus or, with -C, a collection", param_hint="CORPUS")
    with TemporaryDirectory(prefix="wuti-") as scratch:
        with open_collection(collection) as opened, progress() as report:
            out = Path(scratch, opened.folder.name)
            report_failures(opened.export(Format.CORPUS, out, progress=partial(report, "labelled pages")).failed)
        yield out
