"""Very large scans, through libvips, which writes their pixels once where Pillow holds them three times over."""

from pathlib import Path

import cv2
from PIL import Image

from wuti.arrays import Pixels

_LEAST_PIXELS = 40_000_000


def read_huge(file: Path, image: Image.Image) -> Pixels | None:
    """None leaves the file to Pillow: it is small, or not plain, or damaged, and Pillow will say how."""
    if image.width * image.height < _LEAST_PIXELS or image.mode not in ("L", "RGB") or image.has_transparency_data:
        return None
    import pyvips

    try:
        # Short of a warning, libvips gives black for a compression that it lacks, and grey for a truncated file.
        source = pyvips.Source.new_from_file(str(file))
        huge = pyvips.Image.new_from_source(source, "", access="sequential", fail_on="warning")
        turned = huge.get_typeof("orientation") and huge.get("orientation") != 1
        if turned or huge.format != "uchar" or (huge.width, huge.height, huge.bands) != (*image.size, len(image.mode)):
            return None
        pixels: Pixels = huge.numpy()
    except (pyvips.Error, UnicodeError):
        return None
    return pixels if pixels.ndim == 3 else cv2.cvtColor(pixels, cv2.COLOR_GRAY2RGB)
