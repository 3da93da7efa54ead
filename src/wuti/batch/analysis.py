"""The job that a worker does for a collection. It needs a page and a model, and never the database."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from wuti.batch.parallel import Failure, attempt
from wuti.document.arrays import Boxes, Floats, Pixels
from wuti.document.direction import Direction
from wuti.document.errors import ClusterError
from wuti.document.results import PageResult, Status
from wuti.io.sources import PageSource
from wuti.models.settings import SHIPPED, Settings
from wuti.pipeline import Pipeline

SAMPLE_DIGITS = 32


@dataclass(frozen=True)
class Task:
    source: PageSource
    model: Path | None
    version: str
    direction: Direction = Direction.AUTO
    boxes: Boxes | None = None
    """Boxes that a person has settled, to be scored as they are."""
    rotation: int = 0


@dataclass(frozen=True)
class Analysis:
    result: PageResult
    pixels: str
    """The same for the same picture in any file."""


def analyse(task: Task) -> Analysis | Floats | Failure:
    """A page's whole analysis or, given boxes, only their scores."""
    if (version := Settings.load(task.model or SHIPPED).version) != task.version:
        raise ClusterError(f"a worker has model {version}, not {task.version}: install the same wuti and model on all")
    pipeline = Pipeline.from_folder(task.model, task.direction)

    def job(source: PageSource) -> Analysis | Floats:
        if task.boxes is not None:
            return pipeline.score(source.read(), task.boxes, task.rotation)
        page = pipeline.run(source)
        return Analysis(page.result, pixel_digest(page.picture))

    return attempt(job, task.source)


def failed_page(source: PageSource, failure: Failure) -> PageResult:
    return PageResult(source=source.name, page=source.page, status=Status.ERROR, error=failure.cause)


def pixel_digest(picture: Pixels) -> str:
    """Of a sample of the rows, by which older collections know their pages, and then of every row."""
    sample, whole = (hashlib.sha256(repr(picture.shape).encode()) for _ in range(2))
    for number, row in enumerate(picture):
        whole.update(content := row.tobytes())
        if number % max(1, len(picture) // 256) == 0:
            sample.update(content)
    return sample.hexdigest()[:SAMPLE_DIGITS] + whole.hexdigest()[:32]
