"""What workers do for a collection. They need a page and a model, and never the database."""

import hashlib
from collections.abc import Iterable, Iterator
from concurrent.futures import Executor
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np

from wuti.batch import run_batch, worker_count
from wuti.batch.cluster import connect, portable
from wuti.collection.db.readings import Reading, readings_of
from wuti.document.arrays import Boxes, Flags, Floats, Integers, Pixels
from wuti.document.direction import Direction
from wuti.document.errors import ClusterError, ModelError
from wuti.document.records import Suggestions
from wuti.document.results import Match, PageResult
from wuti.io.sources import PageSource
from wuti.models.folder import load_model
from wuti.models.settings import SHIPPED, Settings
from wuti.pipeline import Pipeline
from wuti.stages.classify.neural import NeuralClassifier
from wuti.stages.deskew import page_with_boxes
from wuti.stages.recognize.known_texts import KnownTexts
from wuti.stages.recognize.recognizer import load_recognizer
from wuti.stages.recognize.stage import Recognize

SAMPLE_DIGITS = 32
Item = TypeVar("Item")


class Settled(NamedTuple):
    """Boxes in reading order, to be taken as they are."""

    boxes: Boxes
    line: Integers
    main: Flags
    rotation: int


@dataclass(frozen=True)
class Task:
    source: PageSource
    direction: Direction = Direction.AUTO
    settled: Settled | None = None


@dataclass(frozen=True)
class Analysis:
    result: PageResult
    pixels: str
    """The same for the same picture in any file."""
    readings: list[Reading]


@dataclass(frozen=True)
class BoxAnalysis:
    scores: Floats
    readings: list[Reading]
    match: Match | None


class Analyser(ExitStack):
    """A model, and the workers that run it. They end with the `with` block."""

    def __init__(
        self, model: Path | None, texts: KnownTexts | None, workers: int | None, scheduler: str | None
    ) -> None:
        super().__init__()
        self.model, self._texts = model, texts
        self.settings = Settings.load(self.model or SHIPPED)
        self._cluster: Executor | None = None
        self._workers = worker_count(workers)
        if scheduler:
            self._cluster, self._workers = self.enter_context(connect(scheduler))

    def outcomes(self, items: Iterable[tuple[Item, Task | None]]) -> Iterator[tuple[Item, Any]]:
        """In order, so that numbers in the database do not depend on the workers. An item with no task gets None."""

        def to_send(pair: tuple[Item, Task | None]) -> Task | None:
            return replace(task, source=portable(task.source)) if (task := pair[1]) and self._cluster else task

        job = partial(_analyse, self.model, self.settings.version, self._texts)
        batch = run_batch(job, items, self._workers, executor=self._cluster, isolate=True, task=to_send)
        self.callback(batch.close)
        return ((item, outcome) for (item, _), outcome in batch)


def _analyse(model: Path | None, version: str, texts: KnownTexts | None, task: Task) -> Analysis | BoxAnalysis:
    try:
        if (found := Settings.load(model or SHIPPED).version) != version:
            raise ClusterError(f"a worker has model {found}, not {version}: install the same wuti and model on all")
        pipeline = Pipeline.from_folder(model, task.direction)
    except ModelError as error:
        raise ClusterError(f"a worker cannot load the model: {error}") from error
    if task.settled:
        return analyse_boxes(model, texts, task.source.decode(), task.settled)
    page = replace(pipeline, recognize=Recognize(load_recognizer(model), texts)).run(task.source)
    return Analysis(page.result, pixel_digest(page.picture), readings_of(page.characters))


def analyse_boxes(model: Path | None, texts: KnownTexts | None, picture: Pixels, settled: Settled) -> BoxAnalysis:
    page = NeuralClassifier(load_model(model).classifier)(page_with_boxes(picture, settled.boxes, settled.rotation))
    page = replace(page, characters=replace(page.characters, line=settled.line, main=settled.main))
    page = Recognize(load_recognizer(model), texts)(page)
    return BoxAnalysis(page.characters.scores, readings_of(page.characters), page.result.match)


def suggest(model: Path | None, picture: Pixels) -> Suggestions:
    """For an upright picture of one character."""
    whole = Settled(np.array([[0, 0, picture.shape[1], picture.shape[0]]]), np.ones(1, int), np.ones(1, bool), 0)
    return analyse_boxes(model, None, picture, whole).readings[0].suggestions or []


def pixel_digest(picture: Pixels) -> str:
    """Of a sample of the rows, by which older collections know their pages, and then of every row."""
    sample, whole = (hashlib.sha256(repr(picture.shape).encode()) for _ in range(2))
    for number, row in enumerate(picture):
        whole.update(content := row.tobytes())
        if number % max(1, len(picture) // 256) == 0:
            sample.update(content)
    return sample.hexdigest()[:SAMPLE_DIGITS] + whole.hexdigest()[:32]
