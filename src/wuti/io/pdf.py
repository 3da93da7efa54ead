"""The pages of a PDF, through PDFium."""

import atexit
import logging
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import cached_property
from itertools import islice
from math import prod
from pathlib import Path
from typing import BinaryIO

import numpy as np
import pikepdf
import pypdfium2 as pdfium

from wuti.document.arrays import Pixels
from wuti.document.errors import ImageError
from wuti.io.pixels import check_size

_DRAWN_SCALE = 200 / 72
_DRAWN_PIXELS = 25_000_000
_PDFIUM = threading.Lock()  # PDFium is not thread-safe, even across documents.
_RUN, _LINGER_SECONDS = 50, 1.0
_Size = tuple[int, int]
logging.getLogger("pikepdf").addHandler(logging.NullHandler())  # Or it prints what it repairs.


class _Document(pdfium.PdfDocument):  # type: ignore[misc]
    """Also knows the sizes of its pictures' masks, which PDFium draws but does not tell."""

    def __init__(self, stream: BinaryIO, autoclose: bool = False) -> None:
        super().__init__(stream, autoclose=autoclose)
        self._stream = stream

    @cached_property
    def _objects(self) -> pikepdf.Pdf:
        self._stream.seek(0)
        return pikepdf.open(self._stream)

    def masks(self, index: int) -> dict[_Size, _Size]:
        """By the size of a page's picture, the finer of that and its mask's."""
        sizes: dict[_Size, _Size] = {}
        seen = set()
        with suppress(pikepdf.PdfError, IndexError):  # PDFium draws some files that are too damaged for pikepdf.
            parts: list[pikepdf.Object] = [self._objects.pages[index].obj]
            while parts:
                if isinstance(part := parts.pop(), pikepdf.Dictionary | pikepdf.Stream) and part.objgen not in seen:
                    seen.add(part.objgen)
                    parts += _entry(_entry(part, "/Resources"), "/XObject").values()
                    own = _size(part)
                    finest = max(own, *(_size(_entry(part, it)) for it in ("/SMask", "/Mask")), key=prod)
                    sizes[own] = max(sizes.get(own, own), finest, key=prod)
        return sizes


def _entry(part: pikepdf.Object, key: str) -> pikepdf.Object:
    return it if isinstance(it := part.get(key), pikepdf.Dictionary | pikepdf.Stream) else pikepdf.Dictionary()


def _size(picture: pikepdf.Object) -> _Size:
    width, height = (it if isinstance(it := picture.get(key), int) else 0 for key in ("/Width", "/Height"))
    return width, height


class _DocumentCache:
    """Keeps the last file open, since opening it for each page takes time in proportion to all its pages.

    Only for a run of pages, as PDFium keeps all that it has read, and only for a moment, as Windows locks open files.
    """

    def __init__(self) -> None:
        self._key: object = None
        self._document: _Document | None = None
        self._uses = 0

    def document(self, file: Path) -> _Document:
        status = file.stat()
        key = (file.absolute(), status.st_size, status.st_mtime_ns)
        if key != self._key or self._uses >= _RUN or self._document is None:
            self._clear()
            self._document, self._key = _Document(file.open("rb"), autoclose=True), key
            timer = threading.Timer(_LINGER_SECONDS, self.release, [self._document])
            timer.daemon = True
            timer.start()
        self._uses += 1
        return self._document

    def release(self, document: _Document | None = None) -> None:
        with _PDFIUM:
            if document is None or document is self._document:
                self._clear()

    def _clear(self) -> None:
        if self._document is not None:
            self._document.close()
        self._key, self._document, self._uses = None, None, 0


_CACHE = _DocumentCache()
atexit.register(_CACHE.release)  # Or pypdfium2 reports the open file.


@contextmanager
def _document(source: BinaryIO | Path) -> Iterator[_Document]:
    with _PDFIUM:
        try:
            if isinstance(source, Path):
                yield _CACHE.document(source)
            else:
                with closing(_Document(source)) as document:
                    yield document
        except pdfium.PdfiumError as error:
            locked = error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY)
            raise ImageError(f"the PDF is {'password-protected' if locked else 'truncated or damaged'}") from error


def count_pages(stream: BinaryIO) -> int:
    with _document(stream) as document:
        return len(document)


def render_page(source: BinaryIO | Path, index: int) -> Pixels:
    with _document(source) as document, closing(document[index]) as page:
        width, height = page.get_size()
        scale = _scale(page, document.masks(index))
        check_size(width * scale, height * scale)
        # The renderer rounds sizes up, which would make a scan one pixel larger than it is.
        with closing(page.render(scale=scale * (1 - 1e-6), rev_byteorder=True)) as bitmap:
            return np.ascontiguousarray(bitmap.to_numpy()[..., :3])  # The buffer is Python's, and outlives the bitmap.


def _scale(page: pdfium.PdfPage, masks: dict[_Size, _Size]) -> float:
    """Pixels to the point: that of a scan that is the whole page, or else enough for its pictures and 200 dpi."""
    area = max(float(np.prod(page.get_size())), 1)
    pictures: list[tuple[float, float]] = []
    for image in page.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE]):
        size = masks.get(own := image.get_px_size(), own)
        check_size(*(max(side, 1) for side in size))
        covered, part = 1.0, image
        while part is not None:  # A picture is a unit square, stretched by its own matrix and its forms'.
            a, b, c, d, _, _ = part.get_matrix().get()
            covered, part = covered * abs(a * d - b * c), part.container
        if covered > 0.05 * area:
            pictures.append((float(prod(size) / covered) ** 0.5, covered))
    # A picture under the graphics state's soft mask, which may be drawn at any size, counts as transparent.
    lone = len(first := list(islice(page.get_objects(), 2))) == 1 and not pdfium.raw.FPDFPageObj_HasTransparency(*first)
    if pictures and pictures[0][1] > 0.98 * area and lone:
        return pictures[0][0]
    return max([min(_DRAWN_SCALE, float(_DRAWN_PIXELS / area) ** 0.5), *(scale for scale, _ in pictures)])
