"""The pages of a PDF, through PDFium."""

import atexit
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import islice
from pathlib import Path
from typing import BinaryIO

import numpy as np
import pypdfium2 as pdfium

from wuti.arrays import Pixels
from wuti.errors import ImageError
from wuti.images.pixels import check_size

_DRAWN_SCALE = 200 / 72
_DRAWN_PIXELS = 25_000_000
_PDFIUM = threading.Lock()  # PDFium is not thread-safe, even across documents.
_RUN, _LINGER_SECONDS = 50, 1.0


class _Shelf:
    """Keeps the last file open, since opening it for each page takes time in proportion to all its pages.

    Only for a run of pages, as PDFium keeps all that it has read, and only for a moment, as Windows locks open files.
    """

    def __init__(self) -> None:
        self._key: object = None
        self._document: pdfium.PdfDocument | None = None
        self._uses = 0

    def document(self, file: Path) -> pdfium.PdfDocument:
        status = file.stat()
        if (key := (file.absolute(), status.st_size, status.st_mtime_ns)) != self._key or self._uses >= _RUN:
            self._clear()
            self._document, self._key = pdfium.PdfDocument(file.open("rb"), autoclose=True), key
            timer = threading.Timer(_LINGER_SECONDS, self.release, [self._document])
            timer.daemon = True
            timer.start()
        self._uses += 1
        return self._document

    def release(self, document: pdfium.PdfDocument | None = None) -> None:
        with _PDFIUM:
            if document is None or document is self._document:
                self._clear()

    def _clear(self) -> None:
        if self._document is not None:
            self._document.close()
        self._key, self._document, self._uses = None, None, 0


_SHELF = _Shelf()
atexit.register(_SHELF.release)  # Or pypdfium2 reports the open file.


@contextmanager
def _document(source: BinaryIO | Path) -> Iterator[pdfium.PdfDocument]:
    with _PDFIUM:
        try:
            if isinstance(source, Path):
                yield _SHELF.document(source)
            else:
                with closing(pdfium.PdfDocument(source)) as document:
                    yield document
        except pdfium.PdfiumError as error:
            locked = error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY)
            raise ImageError(
                "the PDF is password-protected" if locked else "the PDF is truncated or damaged"
            ) from error


def count_pages(stream: BinaryIO) -> int:
    with _document(stream) as document:
        return len(document)


def render_page(source: BinaryIO | Path, index: int) -> Pixels:
    with _document(source) as document, closing(document[index]) as page:
        width, height = page.get_size()
        scale = _scale(page)
        check_size(width * scale, height * scale)
        # The renderer rounds sizes up, which would make a scan one pixel larger than it is.
        with closing(page.render(scale=scale * (1 - 1e-6), rev_byteorder=True)) as bitmap:
            return np.ascontiguousarray(bitmap.to_numpy()[..., :3])  # The buffer is Python's, and outlives the bitmap.


def _scale(page: pdfium.PdfPage) -> float:
    """Pixels to the point: that of a scan that is the whole page, or else enough for its pictures and 200 dpi."""
    area = max(float(np.prod(page.get_size())), 1)
    pictures: list[tuple[float, float]] = []
    for image in page.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE]):
        check_size(*(max(side, 1) for side in image.get_px_size()))
        covered, part = 1.0, image
        while part is not None:  # A picture is a unit square, stretched by its own matrix and its forms'.
            a, b, c, d, _, _ = part.get_matrix().get()
            covered, part = covered * abs(a * d - b * c), part.container
        if covered > 0.05 * area:
            pictures.append((float(np.prod(image.get_px_size()) / covered) ** 0.5, covered))
    if pictures and pictures[0][1] > 0.98 * area and len(list(islice(page.get_objects(), 2))) == 1:
        return pictures[0][0]
    return max([min(_DRAWN_SCALE, float(_DRAWN_PIXELS / area) ** 0.5), *(scale for scale, _ in pictures)])
