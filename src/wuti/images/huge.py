"""Very large scans, band by band through libvips. Pillow would hold their pixels three times over."""

from typing import BinaryIO

import numpy as np
import pyvips
from PIL import Image

from wuti.arrays import Pixels
from wuti.images.pixels import REVERSED, TRANSPOSED, as_shown, from_image

_BAND_PIXELS, _SAMPLE_STEP = 2_000_000, 16
_MODES = {
    "b-w": ("L", "LA"),
    "grey16": ("L", "LA"),
    "srgb": ("RGB", "RGBA"),
    "rgb16": ("RGB", "RGBA"),
    "cmyk": ("CMYK",),
}

pyvips.cache_set_max(0)


def read_huge(stream: BinaryIO) -> Pixels | None:
    """None leaves the file to Pillow: it is of a rare variety, or damaged, and Pillow will say how."""
    source = pyvips.SourceCustom()
    source.on_read(stream.read)
    source.on_seek(stream.seek)
    try:
        stream.seek(0)
        scan, sample = _opened(source), None
        if not _mode(scan):
            return None
        if scan.hasalpha() or _mode(scan) == "I;16":  # What is shown of these depends on the whole picture.
            sample = _as_image(scan, scan.subsample(_SAMPLE_STEP, 1).subsample(1, _SAMPLE_STEP).numpy())
            scan = _opened(source)
        return _in_bands(scan, sample)
    except pyvips.Error:
        return None


def _opened(source: pyvips.Source) -> pyvips.Image:
    # Short of a warning, libvips gives black for a compression that it lacks, and grey for a truncated file.
    return pyvips.Image.new_from_source(source, "", access="sequential", fail_on="warning")


def _mode(scan: pyvips.Image) -> str | None:
    """Pillow's name for pixels of this kind."""
    if scan.format == "ushort" and scan.bands == 1:
        return "I;16"
    modes = _MODES.get(scan.interpretation, ()) if scan.format in ("uchar", "ushort") else ()
    return next((mode for mode in modes if len(mode) == scan.bands), None)


def _as_image(scan: pyvips.Image, values: Pixels) -> Image.Image:
    mode = _mode(scan) or ""
    if scan.format == "ushort" and mode != "I;16":
        values = (values >> 8).astype(np.uint8)
    return Image.frombytes(mode, values.shape[1::-1], values.tobytes())


def _in_bands(scan: pyvips.Image, sample: Image.Image | None) -> Pixels:
    orientation = scan.get("orientation") if scan.get_typeof("orientation") else 1
    shape = (scan.width, scan.height) if orientation in TRANSPOSED else (scan.height, scan.width)
    pixels, region = np.empty((*shape, 3), np.uint8), pyvips.Region.new(scan)
    rows = 1 + _BAND_PIXELS // scan.width
    for top in range(0, scan.height, rows):
        count = min(rows, scan.height - top)
        values = np.frombuffer(
            region.fetch(0, top, scan.width, count), np.uint8 if scan.format == "uchar" else np.uint16
        )
        band = _as_image(scan, values.reshape(count, scan.width, -1))
        start = scan.height - top - count if orientation in REVERSED else top
        place = slice(start, start + count)
        pixels[(slice(None), place) if orientation in TRANSPOSED else place] = as_shown(
            from_image(band, sample), orientation
        )
    return pixels
