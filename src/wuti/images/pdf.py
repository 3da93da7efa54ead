"""The pages of a PDF, through PDFium."""

import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import BinaryIO

import numpy as np
import pypdfium2 as pdfium

from wuti.arrays import Pixels
from wuti.errors import ImageError
from wuti.images.pixels import check_size

_DRAWN_SCALE = 200 / 72
_DRAWN_PIXELS = 25_000_000
_PDFIUM = threading.Lock()  # PDFium is not thread-safe, even across documents.


@contextmanager
def _document(stream: BinaryIO) -> Iterator[pdfium.PdfDocument]:
    with _PDFIUM:
        try:
            with closing(pdfium.PdfDocument(stream)) as document:
                yield document
        except pdfium.PdfiumError as error:
            locked = error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY)
            raise ImageError(
                "the PDF is password-protected" if locked else "the PDF is truncated or damaged"
            ) from error


def count_pages(stream: BinaryIO) -> int:
    with _document(stream) as document:
        return len(document)


def render_page(stream: BinaryIO, index: int) -> Pixels:
    with _document(stream) as document:
        page = document[index]
        width, height = page.get_size()
        scale = _scale(page)
        check_size(width * scale, height * scale)
        # The renderer rounds sizes up, which would make a scan one pixel larger than it is.
        with closing(page.render(scale=scale * (1 - 1e-6), rev_byteorder=True)) as bitmap:
            return np.array(bitmap.to_numpy()[..., :3])


def _scale(page: pdfium.PdfPage) -> float:
    """Pixels to the point: a scan's own resolution, or else 200 dpi."""
    width, height = page.get_size()
    scans = []
    for image in page.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE], max_depth=1):
        left, bottom, right, top = image.get_bounds()
        if (area := (right - left) * (top - bottom)) > 0.9 * width * height:
            scans.append(float(np.prod(image.get_px_size()) / area) ** 0.5)
    drawn = min(_DRAWN_SCALE, float(_DRAWN_PIXELS / max(width * height, 1)) ** 0.5)
    # A small picture stretched over the page is a backdrop, not a scan.
    return max((scale for scale in scans if scale**2 * width * height > 200**2), default=drawn)
