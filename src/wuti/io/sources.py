"""Turns whatever a user hands over into a flat run of pages that can each be read on their own."""

import io
import logging
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO, TypeAlias, cast

import numpy as np
from PIL import Image

from wuti.document.arrays import Pixels
from wuti.document.errors import ImageError
from wuti.io import formats, pixels, rasters
from wuti.io.files import page_name
from wuti.io.folders import files_in

log = logging.getLogger(__name__)
_SHORT_PDF = 20


@dataclass(frozen=True, eq=False)
class PageSource:
    """Where one page's pixels are to be had. For a file it is small, and can be sent to another process."""

    name: str
    content: Path | bytes | Pixels = field(repr=False)
    page: int = 1
    frame: int | None = None
    """Its place among the file's pictures, thumbnails too. If it is not known, the pages are counted again."""
    fault: str | None = None
    """Why the page is already known to be unreadable."""
    pages: int = 1
    """How many its file has."""

    @property
    def stays_here(self) -> bool:
        """A volume in memory would travel to another process once for each of its pages."""
        return isinstance(self.content, bytes) and self.pages > 1

    def decode(self) -> Pixels:
        if self.fault:
            raise ImageError(self.fault)
        if isinstance(self.content, np.ndarray):
            return self.content
        with _opened(self.content) as (stream, image):
            if image is None:
                from wuti.io import pdf

                long = isinstance(self.content, Path) and self.pages > _SHORT_PDF
                picture = pdf.render_page(cast(Path, self.content) if long else stream, self.page - 1)
            else:
                frame = rasters.frame_of(image, self.page) if self.frame is None else self.frame
                picture = rasters.decode_frame(stream, image, frame)
        log.info("%s: decoded, %d × %d pixels", page_name(self.name, self.page), *picture.shape[1::-1])
        return picture


Input: TypeAlias = (
    str | os.PathLike[str] | bytes | bytearray | memoryview | BinaryIO | Image.Image | Pixels | PageSource
)


def list_pages(inputs: Iterable[Input]) -> Iterator[PageSource]:
    """In input order. A bad file gives a page whose `decode` says what is wrong, and stops nothing."""
    for item in inputs:
        if isinstance(item, str | os.PathLike):
            yield from _pages_at(os.fspath(item))
        elif isinstance(item, bytes | bytearray | memoryview):
            yield from _pages_in("<bytes>", bytes(item))
        elif isinstance(item, io.RawIOBase | io.BufferedIOBase):
            yield from _pages_in(str(getattr(item, "name", "<stream>")), item.read() or b"")
        elif isinstance(item, PageSource):
            yield item
        elif isinstance(item, Image.Image | np.ndarray):
            yield _page_in_memory(item)
        else:
            raise TypeError(
                f"expected a path, bytes, a binary file, a PIL image or an array, not {type(item).__name__}"
            )


def pages_of(given: Input | Iterable[Input]) -> Iterator[PageSource]:
    """Of one input, or of several."""
    single = isinstance(given, str | bytes | bytearray | memoryview | io.IOBase | np.ndarray)
    return list_pages([given] if single or not isinstance(given, Iterable) else given)  # type: ignore[list-item, arg-type]


def _pages_at(name: str) -> Iterator[PageSource]:
    if not name:
        yield PageSource('""', b"", fault="the path is empty")
    elif not os.path.isdir(name):  # noqa: PTH112  # Unlike Path.is_dir, it never raises.
        yield from _pages_in(name, Path(name).absolute())
    elif files := list(files_in(Path(name))):
        for file in files:
            yield from _pages_in(str(file), file.absolute())
    else:
        yield PageSource(name, b"", fault="the folder holds no pictures")


def _pages_in(name: str, content: Path | bytes) -> list[PageSource]:
    try:
        with _opened(content) as (stream, image):
            if image is None:
                from wuti.io import pdf

                frames: Sequence[int] = range(pdf.count_pages(stream))
            else:
                frames = [*rasters.page_frames(image)] or [0]
        if len(frames) > formats.MAX_PAGES:
            raise ImageError(f"the file is over the limit of {formats.MAX_PAGES:,} pages")
    except ImageError as error:
        return [PageSource(name, content, fault=str(error))]
    return [PageSource(name, content, page, frame, pages=len(frames)) for page, frame in enumerate(frames, start=1)]


def _page_in_memory(picture: Image.Image | Pixels) -> PageSource:
    """Copied at once: the caller may close the picture, or fill it with the next, before a worker reads it."""
    name = "<array>" if isinstance(picture, np.ndarray) else str(getattr(picture, "filename", "") or "<image>")
    try:
        if isinstance(picture, np.ndarray):
            return PageSource(name, pixels.from_array(picture))
        with formats.decoding("picture"):
            return PageSource(name, pixels.from_image(picture))
    except ImageError as error:
        return PageSource(name, b"", fault=str(error))


@contextmanager
def _opened(content: Path | bytes) -> Iterator[tuple[BinaryIO, Image.Image | None]]:
    """A file's stream and, unless it is a PDF, its picture."""
    try:
        if isinstance(content, Path) and content.exists() and not (content.is_file() or content.is_dir()):
            raise ImageError("not a regular file")  # Opening a pipe could wait for ever.
        with content.open("rb") if isinstance(content, Path) else io.BytesIO(content) as stream:
            yield stream, formats.open_picture(stream)
    except OSError as error:
        raise ImageError((error.strerror or str(error)).lower()) from error
