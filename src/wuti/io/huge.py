"""Very large scans, through libvips. Pillow would hold their pixels three times over.

The samples go to a nameless temporary file first, so that the decoder's memory is free again before the page's is
taken, and are then converted band by band.
"""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from tempfile import TemporaryFile, gettempdir
from threading import Event
from typing import BinaryIO

import numpy as np
import pyvips
from PIL import Image

from wuti.document.arrays import Pixels
from wuti.document.errors import ImageError
from wuti.io.pixels import REVERSED, TRANSPOSED, as_shown, from_image

_BAND_PIXELS, _SAMPLE_STEP = 1_000_000, 16
_MODES = {"b-w": "LA", "grey16": "LA", "srgb": "RGBA", "rgb16": "RGBA", "cmyk": "CMYK"}
"""The letters of Pillow's name for each channel that libvips decodes."""

pyvips.cache_set_max(0)


def decode_huge(stream: BinaryIO, options: str, orientation: object) -> Pixels:
    # libvips calls back into Python, where Ctrl-C would be swallowed. Only the main thread ever gets it.
    given_up = Event()
    with TemporaryFile() as file, ThreadPoolExecutor(1) as thread:
        try:
            mode, shape, kind = thread.submit(_spool, stream, options, file, given_up).result()
        finally:
            given_up.set()
        return _pixels(file, mode, shape, kind, orientation)


def _spool(stream: BinaryIO, options: str, file: BinaryIO, given_up: Event) -> tuple[str, tuple[int, int, int], str]:
    """Gives the samples' mode, shape and type."""
    source = pyvips.SourceCustom()
    source.on_read(lambda size: b"" if given_up.is_set() else stream.read(size))
    source.on_seek(stream.seek)
    stream.seek(0)
    try:
        scan = pyvips.Image.new_from_source(source, options, access="sequential", fail_on="error")
        mode = _MODES[scan.interpretation][: scan.bands]
        if deep := scan.format == "ushort" and mode == "L":
            mode = "I;16"
        elif scan.format == "ushort":
            scan = scan.msb()
        scan.rawsave_target(pyvips.Target.new_to_descriptor(file.fileno()))
    except pyvips.Error as error:
        if "write" in error.detail:
            raise ImageError(f"there is no room for so large a scan in {gettempdir()}") from error
        raise ValueError(error.detail) from error
    return mode, (scan.height, scan.width, scan.bands), "uint16" if deep else "uint8"


def _pixels(file: BinaryIO, mode: str, shape: tuple[int, int, int], kind: str, orientation: object) -> Pixels:
    height, width, channels = shape

    def bands() -> Iterator[tuple[int, Pixels]]:
        file.seek(0)
        for top in range(0, height, rows := 1 + _BAND_PIXELS // width):
            yield top, np.fromfile(file, kind, rows * width * channels).reshape(-1, width, channels)

    def image(samples: Pixels) -> Image.Image:
        return Image.frombytes(mode, samples.shape[1::-1], samples.tobytes())

    sample = None
    if mode in ("I;16", "LA", "RGBA"):  # What is shown of these depends on the whole picture.
        sample = image(np.vstack([band[::_SAMPLE_STEP, ::_SAMPLE_STEP].copy() for _, band in bands()]))
    transposed = orientation in TRANSPOSED
    pixels = np.empty((width, height, 3) if transposed else (height, width, 3), np.uint8)
    for top, band in bands():
        start = height - top - len(band) if orientation in REVERSED else top
        place = pixels[:, start : start + len(band)] if transposed else pixels[start : start + len(band)]
        place[:] = as_shown(from_image(image(band), sample), orientation)
    return pixels
