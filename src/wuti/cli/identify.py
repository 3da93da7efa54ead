"""`wuti identify`."""

from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from wuti.cli import options
from wuti.cli.console import complain_of_page, interruptible, print_json, printable, progress
from wuti.document.direction import Direction
from wuti.document.methods import Method, Segmentation

_EXPLAINED = Path("wuti-explained")


def identify(
    paths: options.Paths,
    work: Annotated[bool, options.flag("--work", "The pages are one work: also give one answer for all.")] = False,
    annotate: Annotated[Path | None, options.folder("Save each page here, with boxes coloured by script.")] = None,
    as_json: options.Json = False,
    direction: options.ReadingOrder = Direction.AUTO,
    explain: Annotated[
        bool,
        options.flag(
            "--explain",
            f"Describe the writing, and save a picture of its strokes in the --annotate folder or {_EXPLAINED}/.",
        ),
    ] = False,
    method: options.Method = Method.NEURAL,
    segmenter: options.Segmenter = Segmentation.DETECTOR,
    model: options.Model = None,
    workers: options.Workers = None,
) -> None:
    """Name the script of each page, and find its characters.

    Reads JPEG, PNG, TIFF, WebP, GIF, BMP, JPEG 2000, HEIC, AVIF and PDF. A file that cannot be read
    is reported, the rest are still done, and the exit status is 1.

    Example: `wuti identify photo.jpg scans/ --annotate boxes/`
    """
    from wuti.api import failed_page
    from wuti.batch import Failure, run_batch
    from wuti.io.sources import list_pages
    from wuti.pipeline import Pipeline
    from wuti.render.annotated import AnnotatedFolder, Illustrated, illustrate
    from wuti.stages.aggregate import work_verdict

    pipeline = Pipeline.from_folder(model, direction, method, segmenter)
    norms = None
    if explain:
        from wuti.papers.traits import Norms

        norms = Norms.load(pipeline.folder)
    pictures = AnnotatedFolder(annotate or _EXPLAINED) if annotate or explain else None
    sources, job = list(list_pages(paths)), partial(illustrate, pipeline, bool(annotate), norms)
    kept, failed = [], False
    with interruptible() as interrupted, progress(len(sources) > 1) as report:
        for done, (source, outcome) in enumerate(run_batch(job, sources, workers, isolate=len(sources) > 1), start=1):
            if isinstance(outcome, Failure):
                outcome = Illustrated(failed_page(source, outcome))
            page, fault = outcome.result, outcome.result.error or outcome.fault
            extras: dict[str, Any] = {"explanation": outcome.explanation} if explain else {}
            try:
                extras |= pictures.save(outcome) if pictures else {}
            except OSError as error:
                fault = f"its picture was not saved: {error}"
            if fault:
                failed = True
                complain_of_page(page.source, page.page, fault)
            if as_json and not work:
                print_json(page.to_dict() | extras)
            else:
                kept.append((page, extras))
            report("pages", done, len(sources))
    pages = [page for page, _ in kept]
    verdict = work_verdict(pages, pipeline.calibration) if work and not interrupted else None
    if not as_json:
        from wuti.cli.tables import show_explanations, show_pages

        show_pages(pages, verdict)
        show_explanations([(page, extras["explanation"]) for page, extras in kept if extras.get("explanation")])
        if annotate:
            print(f"\nThe pictures are in {printable(str(annotate))}")
    else:
        for page, extras in kept:
            print_json(page.to_dict() | extras | {"work": verdict and verdict.to_dict()})
    raise typer.Exit(130 if interrupted else int(failed))
