"""What workers do for a collection. They need a page and a model, and never the database."""

import hashlib
import os
from collections.abc import Iterable, Iterator
from concurrent.futures import Executor
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from wuti.batch import run_batch, worker_count
from wuti.batch.cluster import connect, portable
from wuti.document.arrays import Boxes, Floats, Pixels
from wuti.document.direction import Direction
from wuti.document.errors import ClusterError, ModelError
from wuti.document.results import PageResult
from wuti.io.files import absolute
from wuti.io.sources import PageSource
from wuti.models.settings import SHIPPED, Settings
from wuti.pipeline import Pipeline

SAMPLE_DIGITS = 32
Item = TypeVar("Item")


@dataclass(frozen=True)
class Task:
    source: PageSource
    direction: Direction = Direction.AUTO
    boxes: Boxes | None = None
    """Boxes that a person has settled, to be scored as they are."""
    rotation: int = 0


@dataclass(frozen=True)
class Analysis:
    result: PageResult
    pixels: str
    """The same for the same picture in any file."""


class Analyser(ExitStack):
    """A model, and the workers that run it. They end with the `with` block."""

    def __init__(self, model: str | os.PathLike[str] | None, workers: int | None, scheduler: str | None) -> None:
        super().__init__()
        self.model = None if model is None else absolute(model)
        self.settings = Settings.load(self.model or SHIPPED)
        self._cluster: Executor | None = None
        self._workers = worker_count(workers)
        if scheduler:
            self._cluster, self._workers = self.enter_context(connect(scheduler))

    def outcomes(self, items: Iterable[tuple[Item, Task | None]]) -> Iterator[tuple[Item, Any]]:
        """In order, so that numbers in the database do not depend on the workers. An item with no task gets None."""

        def to_send(pair: tuple[Item, Task | None]) -> Task | None:
            return replace(task, source=portable(task.source)) if (task := pair[1]) and self._cluster else task

        job = partial(_analyse, self.model, self.settings.version)
        batch = run_batch(job, items, self._workers, executor=self._cluster, isolate=True, task=to_send)
        self.callback(batch.close)
        return ((item, outcome) for (item, _), outcome in batch)


def _analyse(model: Path | None, version: str, task: Task) -> Analysis | Floats:
    """A page's whole analysis or, given boxes, only their scores."""
    try:
        if (found := Settings.load(model or SHIPPED).version) != version:
            raise ClusterError(f"a worker has model {found}, not {version}: install the same wuti and model on all")
        pipeline = Pipeline.from_folder(model, task.direction)
    except ModelError as error:
        raise ClusterError(f"a worker cannot load the model: {error}") from error
    if task.boxes is not None:
        return pipeline.score(task.source.read(), task.boxes, task.rotation)
    page = pipeline.run(task.source)
    return Analysis(page.result, pixel_digest(page.picture))


def pixel_digest(picture: Pixels) -> str:
    """Of a sample of the rows, by which older collections know their pages, and then of every row."""
    sample, whole = (hashlib.sha256(repr(picture.shape).encode()) for _ in range(2))
    for number, row in enumerate(picture):
        whole.update(content := row.tobytes())
        if number % max(1, len(picture) // 256) == 0:
            sample.update(content)
    return sample.hexdigest()[:SAMPLE_DIGITS] + whole.hexdigest()[:32]
