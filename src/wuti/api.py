"""`wuti.identify` and `wuti.read`: from files, folders and pictures to results."""

import os
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from statistics import mode
from typing import TYPE_CHECKING, overload

from PIL import Image

from wuti.batch import Failure, run_batch
from wuti.document.direction import Direction
from wuti.document.methods import Method, Segmentation
from wuti.document.results import Match, PageResult, Status, WorkVerdict
from wuti.document.scripts import Script
from wuti.io.sources import Input, PageSource, pages_of
from wuti.pipeline import Pipeline
from wuti.stages.aggregate import work_verdict
from wuti.stages.deskew import page_with_boxes

if TYPE_CHECKING:
    from wuti.render.explanation import Explanation
    from wuti.stages.recognize.known_texts import TextPaths

_DRAWN_IN_NOTEBOOK = 12


@dataclass(frozen=True, eq=False, kw_only=True)
class Page(PageResult):
    """One page's result, which can also draw itself."""

    origin: PageSource = field(repr=False)
    model: Path | None = field(repr=False)

    def draw(self) -> Image.Image:
        """The page with its boxes coloured by script. A file is read again for this."""
        from wuti.render.annotation import annotate

        return annotate(self.origin.decode(), self)

    def explain(self) -> "Explanation | None":
        """What in the writing is typical of its script, or None if it has none. A file is read again for this."""
        from wuti.papers.traits import Norms
        from wuti.render.explanation import explain

        if not self.script:
            return None
        page = page_with_boxes(self.origin.decode(), self.characters.boxes, self.rotation)
        return explain(replace(page, result=self), Norms.load(self.model))

    def _repr_html_(self) -> str:
        from wuti.render.html import figure

        return figure(self, None if self.status == Status.ERROR else self.draw())


@dataclass(frozen=True)
class Identification(Sequence[Page]):
    """The pages in input order, and their script when they are taken as one work."""

    pages: tuple[Page, ...]
    work: WorkVerdict

    @property
    def script(self) -> Script | None:
        return self.work.script

    @property
    def confidence(self) -> float | None:
        return self.work.confidence

    @property
    def text(self) -> str:
        """The main text of all the pages, if they were read."""
        return "\n".join(page.text for page in self.pages if page.text)

    @property
    def match(self) -> Match | None:
        """The known text that most of the pages are part of."""
        return mode([page.match for page in self.pages if page.match] or [None])

    @overload
    def __getitem__(self, index: int) -> Page: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Page]: ...
    def __getitem__(self, index: int | slice) -> Page | Sequence[Page]:
        return self.pages[index]

    def __len__(self) -> int:
        return len(self.pages)

    def _repr_html_(self) -> str:
        rest = f"<p>and {len(self) - _DRAWN_IN_NOTEBOOK} more pages</p>" if len(self) > _DRAWN_IN_NOTEBOOK else ""
        return "".join(page._repr_html_() for page in self.pages[:_DRAWN_IN_NOTEBOOK]) + rest


def identify(
    source: Input | Iterable[Input],
    *,
    method: Method | str = Method.NEURAL,
    segmenter: Segmentation | str = Segmentation.DETECTOR,
    model: str | os.PathLike[str] | None = None,
    direction: Direction | str = Direction.AUTO,
    workers: int | None = None,
    executor: Executor | None = None,
) -> Identification:
    """Names the script of each page.

    Args:
        source: a file or folder, bytes or a binary stream, a PIL image, an RGB or grey array, or several of these.
        method: neural, or a paper's weaker method: strokes or structure.
        segmenter: detector, or the stroke paper's weaker projection.
        model: a folder made by `wuti train`, in place of the shipped model.
        direction: the reading order: auto, columns-rtl, columns-ltr, rows-rtl or rows-ltr.
        workers: how many pages to analyse at once. By default one a core, up to eight.
        executor: any `concurrent.futures` executor, in place of wuti's own worker processes.

    A page that cannot be read raises nothing: its `status` is `error`, and its `error` says why.
    """
    return _all_pages(Pipeline.from_folder(model, direction, method, segmenter), source, workers, executor)


def read(
    source: Input | Iterable[Input],
    *,
    text: "TextPaths | None" = None,
    simplified: bool = False,
    method: Method | str = Method.NEURAL,
    segmenter: Segmentation | str = Segmentation.DETECTOR,
    model: str | os.PathLike[str] | None = None,
    direction: Direction | str = Direction.AUTO,
    workers: int | None = None,
    executor: Executor | None = None,
) -> Identification:
    """Like `identify`, and reads the text of each page.

    Args:
        text: a file or folder of known texts, or several. A page that is part of one is read far better.
        simplified: give the text in simplified characters.
    """
    pipeline = Pipeline.from_folder(model, direction, method, segmenter).reading(text, simplified)
    return _all_pages(pipeline, source, workers, executor)


def _all_pages(
    pipeline: Pipeline, source: Input | Iterable[Input], workers: int | None, executor: Executor | None
) -> Identification:
    pages = tuple(identify_pages(pipeline, list(pages_of(source)), workers, executor))
    return Identification(pages, work_verdict(pages, pipeline.calibration))


def identify_each(
    source: Input | Iterable[Input],
    *,
    method: Method | str = Method.NEURAL,
    segmenter: Segmentation | str = Segmentation.DETECTOR,
    model: str | os.PathLike[str] | None = None,
    direction: Direction | str = Direction.AUTO,
    workers: int | None = None,
    executor: Executor | None = None,
) -> Iterator[Page]:
    """Like `identify`, but gives each page as soon as it is done, and keeps none."""
    pipeline = Pipeline.from_folder(model, direction, method, segmenter)
    return identify_pages(pipeline, pages_of(source), workers, executor)


def identify_pages(
    pipeline: Pipeline, sources: Iterable[PageSource], workers: int | None = None, executor: Executor | None = None
) -> Iterator[Page]:
    for source, result in run_batch(partial(_identify, pipeline), sources, workers, executor=executor):
        page = pipeline.failed(source, result.cause) if isinstance(result, Failure) else result
        yield Page(**vars(page), origin=source, model=pipeline.folder)


def _identify(pipeline: Pipeline, source: PageSource) -> PageResult:
    return pipeline.run(source).result
