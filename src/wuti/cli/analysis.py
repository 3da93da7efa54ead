"""What `wuti identify` and `wuti read` share: files through a pipeline, with their pictures, faults and JSON."""

from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from wuti.batch import Failure, run_batch
from wuti.cli.console import complain_of_page, interruptible, print_json, printable, progress
from wuti.cli.options import EXPLAINED
from wuti.document.results import PageResult
from wuti.io.files import absolute
from wuti.io.folders import exported_under
from wuti.io.sources import PageSource, list_pages
from wuti.pipeline import Pipeline
from wuti.render.annotated import AnnotatedFolder, Illustrated, illustrate
from wuti.stages.aggregate import work_verdict


@dataclass
class Run:
    pages: list[tuple[PageSource, PageResult]] = field(default_factory=list)
    """Empty where each page was only to be printed as JSON."""
    status: int = 0


def analyse(
    pipeline: Pipeline,
    paths: list[str],
    as_json: bool,
    work: bool,
    annotate: Path | None,
    explain: bool,
    workers: int | None,
    out: Path | None = None,
) -> Run:
    """`out` is where the pages will be exported. What an earlier run wrote there is no input."""
    norms = None
    if explain:
        from wuti.papers.traits import Norms

        norms = Norms.load(pipeline.folder)
    pictures = AnnotatedFolder(annotate or EXPLAINED) if annotate or explain else None
    sources, job = list(list_pages(paths)), partial(illustrate, pipeline, bool(annotate), norms)
    if out:
        exported = exported_under(absolute(out))
        sources = [source for source in sources if absolute(source.name) not in exported] or sources
    run, additions = Run(), []
    with interruptible() as interrupted, progress(len(sources) > 1) as report:
        for done, (source, outcome) in enumerate(run_batch(job, sources, workers, isolate=len(sources) > 1), start=1):
            if isinstance(outcome, Failure):
                outcome = Illustrated(pipeline.failed(source, outcome.cause))
            page, fault = outcome.result, outcome.result.error or outcome.fault
            extras: dict[str, Any] = {"explanation": outcome.explanation} if explain else {}
            try:
                extras |= pictures.save(outcome) if pictures else {}
            except OSError as error:
                fault = f"its picture was not saved: {error}"
            if fault:
                run.status = 1
                complain_of_page(page.source, page.page, fault)
            if as_json and not work:
                print_json(page.to_dict() | extras)
            if not as_json or work or out:
                run.pages.append((source, page))
                additions.append(extras)
            report("pages", done, len(sources))
    pages = [page for _, page in run.pages]
    run.status = 130 if interrupted else run.status
    verdict = work_verdict(pages, pipeline.calibration) if work and not interrupted else None
    if not as_json:
        from wuti.cli.tables import show_explanations, show_pages
        from wuti.cli.texts import show_texts

        (show_texts if pipeline.recognize else show_pages)(pages, verdict)
        show_explanations(
            [(page, it["explanation"]) for page, it in zip(pages, additions, strict=False) if it.get("explanation")]
        )
        if annotate:
            print(f"\nThe pictures are in {printable(str(annotate))}")
    elif work:
        for page, extras in zip(pages, additions, strict=False):
            print_json(page.to_dict() | extras | {"work": verdict and verdict.to_dict()})
    return run
