"""Very large scans, through libvips. Pillow would hold their pixels three times over.

The samples go to a nameless temporary file first, so that the decoder's memory is free again before the page's is
taken, and are then converted band by band.
"""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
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
_MODES = {
    ("uchar", "b-w", 1): "L",
    ("uchar", "b-w", 2): "LA",
    ("uchar", "srgb", 3): "RGB",
    ("uchar", "srgb", 4): "RGBA",
    ("uchar", "cmyk", 4): "CMYK",
    ("ushort", "grey16", 1): "I;16",
    ("ushort", "grey16", 2): "LA",
    ("ushort", "rgb16", 3): "RGB",
    ("ushort", "rgb16", 4): "RGBA",
    ("ushort", "cmyk", 4): "CMYK",
}
"""Pillow's names for what libvips decodes."""

pyvips.cache_set_max(0)


@dataclass(frozen=True)
class _Spooled:
    file: BinaryIO
    width: int
    height: int
    channels: int
    deep: bool
    mode: str

    def bands(self) -> Iterator[tuple[int, Pixels]]:
        """Each with the number of its first row."""
        self.file.seek(0)
        for top in range(0, self.height, rows := 1 + _BAND_PIXELS // self.width):
            samples = self.file.read(rows * self.width * self.channels * (1 + self.deep))
            yield (
                top,
                np.frombuffer(samples, np.uint16 if self.deep else np.uint8).reshape(-1, self.width, self.channels),
            )

    def image(self, samples: Pixels) -> Image.Image:
        if self.deep and self.mode != "I;16":
            samples = (samples >> 8).astype(np.uint8)
        return Image.frombytes(self.mode, samples.shape[1::-1], samples.tobytes())


def read_huge(stream: BinaryIO, options: str, orientation: object) -> Pixels:
    # libvips calls back into Python, where Ctrl-C would be swallowed. Only the main thread ever gets it.
    given_up = Event()
    with TemporaryFile() as file, ThreadPoolExecutor(1) as thread:
        try:
            scan = thread.submit(_spool, stream, options, file, given_up).result()
        finally:
            given_up.set()
        return _pixels(scan, orientation)


def _spool(stream: BinaryIO, options: str, file: BinaryIO, given_up: Event) -> _Spooled:
    source = pyvips.SourceCustom()
    source.on_read(lambda size: b"" if given_up.is_set() else stream.read(size))
    source.on_seek(stream.seek)
    stream.seek(0)
    try:
        scan = pyvips.Image.new_from_source(source, options, access="sequential", fail_on="error")
        mode = _MODES[scan.format, scan.interpretation, scan.bands]
        scan.rawsave_target(pyvips.Target.new_to_descriptor(file.fileno()))
    except pyvips.Error as error:
        if "write" in error.detail:
            raise ImageError(f"there is no room for so large a scan in {gettempdir()}") from error
        raise ValueError(error.detail) from error
    return _Spooled(file, scan.width, scan.height, scan.bands, scan.format == "ushort", mode)


def _pixels(scan: _Spooled, orientation: object) -> Pixels:
    sample = None
    if scan.mode in ("I;16", "LA", "RGBA"):  # What is shown of these depends on the whole picture.
        sample = scan.image(np.vstack([band[::_SAMPLE_STEP, ::_SAMPLE_STEP].copy() for _, band in scan.bands()]))
    transposed = orientation in TRANSPOSED
    pixels = np.empty((scan.width, scan.height, 3) if transposed else (scan.height, scan.width, 3), np.uint8)
    for top, band in scan.bands():
        start = scan.height - top - len(band) if orientation in REVERSED else top
        place = pixels[:, start : start + len(band)] if transposed else pixels[start : start + len(band)]
        place[:] = as_shown(from_image(scan.image(band), sample), orientation)
    return pixels
