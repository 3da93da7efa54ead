"""`wuti.identify`: from files, folders and pictures to results."""

import io
import os
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import overload

import numpy as np
from PIL import Image

from wuti.classify.verdicts import decide
from wuti.errors import ImageError
from wuti.images.sources import Input, PageSource, list_pages
from wuti.layout.direction import Direction
from wuti.models.folder import load_model
from wuti.pipeline.page import PageReader
from wuti.pipeline.parallel import map_in_order, usable_cores
from wuti.results import PageResult, Status, Verdict
from wuti.scripts import SCRIPTS, Script

_DRAWN_IN_NOTEBOOK = 12
_MOST_THREADS = 8
"""Beyond this the interpreter's lock leaves more threads idle, while each may hold a large page."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Page(PageResult):
    """One page's result, which can also draw itself."""

    origin: PageSource = field(repr=False)

    def draw(self) -> Image.Image:
        """The page with its boxes coloured by script. A file is read again for this."""
        from wuti.drawing.annotation import annotate

        return annotate(self.origin.read(), self)

    def _repr_html_(self) -> str:
        from wuti.drawing.notebook import figure

        return figure(self, None if self.status == Status.ERROR else self.draw())


@dataclass(frozen=True)
class Identification(Sequence[Page]):
    """The pages in input order, and their script when they are taken as one work."""

    pages: tuple[Page, ...]
    work: Verdict

    @property
    def script(self) -> Script | None:
        return self.work.script

    @property
    def confidence(self) -> float | None:
        return self.work.confidence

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
    model: str | os.PathLike[str] | None = None,
    direction: Direction | str = Direction.AUTO,
    workers: int | None = None,
) -> Identification:
    """Names the script of each page.

    Args:
        source: a file or folder, bytes or a binary stream, a PIL image, an RGB or grey array, or several of these.
        model: a folder made by `wuti train`, in place of the shipped model.
        direction: the reading order: auto, columns-rtl, columns-ltr, rows-rtl or rows-ltr.
        workers: how many pages to read at once. By default one a core, up to eight.

    A page that cannot be read raises nothing: its `status` is `error`, and its `error` says why.
    """
    pages = tuple(identify_each(source, model=model, direction=direction, workers=workers))
    return Identification(pages, work_verdict(pages, None if model is None else Path(model)))


def identify_each(
    source: Input | Iterable[Input],
    *,
    model: str | os.PathLike[str] | None = None,
    direction: Direction | str = Direction.AUTO,
    workers: int | None = None,
) -> Iterator[Page]:
    """Like `identify`, but gives each page as soon as it is done, and keeps none."""
    single = isinstance(source, str | bytes | bytearray | memoryview | io.IOBase | np.ndarray) or not isinstance(
        source, Iterable
    )
    inputs: Iterable[Input] = [source] if single else source  # type: ignore[list-item, assignment]
    reader = PageReader.from_folder(None if model is None else Path(model), Direction(direction))
    return read_pages(reader, list_pages(inputs), workers)


def read_pages(reader: PageReader, sources: Iterable[PageSource], workers: int | None = None) -> Iterator[Page]:
    # Threads, since decoding and the networks release the interpreter's lock and threads start at once.
    workers = min(usable_cores(), _MOST_THREADS) if workers is None else workers
    with ThreadPoolExecutor(workers) as executor:
        yield from map_in_order(partial(_read_page, reader), sources, executor, ahead=8 * workers)


def _read_page(reader: PageReader, source: PageSource) -> Page:
    try:
        return Page(**vars(reader.read(source.read(), source.name, source.page)), origin=source)
    except ImageError as error:
        cause = str(error)
    except Exception as error:  # Each library has its own way to run out of memory, and no page may end a batch.
        cause = f"the analysis failed: {' '.join(repr(error).split())}"
    return Page(source=source.name, page=source.page, status=Status.ERROR, error=cause, origin=source)


def work_verdict(pages: Iterable[PageResult], model: Path | None = None) -> Verdict:
    """All the pages as one work: judged by the characters that decided each page."""
    scores = [np.zeros((0, len(SCRIPTS))), *(page.deciding_scores for page in pages)]
    return decide(np.vstack(scores), load_model(model).settings.calibration)
