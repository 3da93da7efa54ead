"""`wuti read`."""

import sys
from dataclasses import asdict
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from wuti.cli import options
from wuti.cli.console import counted, finish, printable, progress, report_failures
from wuti.cli.corpora import open_collection
from wuti.document.direction import Direction
from wuti.document.methods import Format, Method, Segmentation


class XmlFormat(StrEnum):
    PAGE = "page"
    ALTO = "alto"


def read(
    paths: Annotated[
        list[str] | None, options.argument("PATH", "Pictures, PDFs, or folders of them. With -C, the numbers of works.")
    ] = None,
    text: options.Texts = None,
    simplified: Annotated[bool, options.flag("--simplified", "Give the text in simplified characters.")] = False,
    as_json: options.Json = False,
    annotate: Annotated[Path | None, options.folder("Save each page here, with its text beside its boxes.")] = None,
    format: Annotated[
        XmlFormat | None, options.value("NAME", "Also write page or alto XML, into --out.", case_sensitive=False)
    ] = None,
    out: Annotated[Path | None, options.folder("The folder for --format.")] = None,
    folder: Annotated[Path | None, options.collection("Read the works of this collection again.")] = None,
    work: options.OneWork = False,
    direction: options.ReadingOrder = Direction.AUTO,
    explain: options.Explain = False,
    method: options.Method = Method.NEURAL,
    segmenter: options.Segmenter = Segmentation.DETECTOR,
    model: options.Model = None,
    workers: options.Workers = None,
) -> None:
    """Read the text of each page, in any of the five scripts.

    The text is printed a line for each column, and then any inscriptions. A doubtful character is marked,
    and □ stands where there is no fair guess. With --text, a page that is part of a known text is read far better.

    Example: `wuti read photo.jpg --text poems/`
    """
    if bool(format) != bool(out):
        raise typer.BadParameter("--format and --out go together")
    paths = paths or []
    if folder:
        as_stored = (direction, method, segmenter) == (Direction.AUTO, Method.NEURAL, Segmentation.DETECTOR)
        if simplified or annotate or format or work or explain or not (as_stored and all(map(str.isdecimal, paths))):
            raise typer.BadParameter("-C takes the numbers of works, and --text, --model, --workers and --json")
        _read_stored(folder, [*map(int, paths)], text, model, workers, as_json)
    if not paths:
        raise typer.BadParameter("give pictures to read, or a collection with -C")
    from wuti.cli.analysis import analyse
    from wuti.pipeline import Pipeline

    pipeline = Pipeline.from_folder(model, direction, method, segmenter).reading(text, simplified)
    run = analyse(pipeline, paths, as_json, work, annotate, explain, workers, out)
    if format and out:
        from wuti.writers.export import export
        from wuti.writers.snapshot import Snapshot

        snapshot = Snapshot.of_results(run.pages, pipeline)
        exported = export(snapshot, Format(format), out, inputs=paths, whole=not run.status)
        report_failures(exported.failed)
        run.status = run.status or int(bool(exported.failed))
        print(f"Wrote {counted(len(exported.files), 'file')} in {printable(str(out))}", file=sys.stderr)
    raise typer.Exit(run.status)


def _read_stored(
    folder: Path, works: list[int], text: list[Path] | None, model: Path | None, workers: int | None, as_json: bool
) -> None:
    with open_collection(folder, model, text=text) as collection, progress() as report:
        run = collection.read(works, workers=workers, progress=partial(report, "pages"))
    finish(run.failed, as_json, asdict(run), f"Read {counted(run.pages, 'page')}.")
