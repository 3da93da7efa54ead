"""The pages of picture files, through Pillow."""

import os
import struct
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, cast

import cv2
import numpy as np
from PIL import ExifTags, Image

from wuti.document.arrays import Pixels
from wuti.document.errors import ImageError
from wuti.io import tiff
from wuti.io.pixels import MAX_PIXELS, as_shown, check_size, from_image

_PLAIN = {"JPEG": ".jpg", "PNG": ".png", "TIFF": ".tif"}
_HUGE, _YCBCR = 40_000_000, 6
_MOST_PIXELS_A_BYTE = 512
"""A JPEG needs a bit for each block. Decoders would make up the rest of a shorter one, however large."""

# Pillow has one limit for the whole process, and it lies below the size of a scanned handscroll.
if Image.MAX_IMAGE_PIXELS:
    Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, MAX_PIXELS)


@contextmanager
def decoding(name: str) -> Iterator[None]:
    """Turns the many errors of Pillow's decoders into one."""
    try:
        yield
    except Image.DecompressionBombError as error:
        raise ImageError(f"the picture is over the limit of {MAX_PIXELS // 10**6} megapixels") from error
    except (
        OSError,
        ValueError,
        SyntaxError,
        EOFError,
        TypeError,
        KeyError,
        RuntimeError,
        OverflowError,
        struct.error,
    ) as error:
        raise ImageError(f"the {name} data is truncated, damaged or of an unknown variety") from error


def page_frames(stream: BinaryIO, kind: str) -> list[int]:
    """Where each page is. Only TIFF has several: other formats' frames are animation or previews."""
    with decoding(kind):
        return tiff.page_offsets(stream) if kind == "TIFF" else [0]


def read_frame(stream: BinaryIO, kind: str, frame: int) -> Pixels:
    if kind == "HEIF":
        import pi_heif

        pi_heif.register_heif_opener()
    with decoding(kind):
        if kind == "TIFF":
            stream = cast(BinaryIO, tiff.FromPage(stream, frame or tiff.page_offsets(stream)[0]))
        with Image.open(stream, formats=[kind]) as image:
            check_size(*image.size)
            return from_image(image) if (pixels := _read_directly(stream, image)) is None else pixels


def _read_directly(stream: BinaryIO, image: Image.Image) -> Pixels | None:
    """Pillow decodes into its own memory and copies that twice. The largest and the commonest files avoid this."""
    pixels, is_jpeg = image.width * image.height, image.format in ("JPEG", "MPO")
    orientation = Image.Image.getexif(image).get(ExifTags.Base.Orientation, 1)  # A PNG's own method decodes it all.
    if pixels > _HUGE and (is_jpeg or image.format == "PNG" or _is_usual_tiff(image)):
        from wuti.io.huge import read_huge

        if is_jpeg and pixels > _MOST_PIXELS_A_BYTE * stream.seek(0, os.SEEK_END):
            raise EOFError
        return read_huge(stream, orientation)
    if (is_jpeg or image.format == "WEBP") and image.mode in ("L", "RGB"):
        stream.seek(0)
        stored = cv2.imdecode(
            np.frombuffer(stream.read(), np.uint8), cv2.IMREAD_COLOR_RGB | cv2.IMREAD_IGNORE_ORIENTATION
        )
        return None if stored is None else as_shown(stored, orientation)
    return None


def _is_usual_tiff(image: Image.Image) -> bool:
    """libvips misreads grey and alpha in planes, and YCbCr outside JPEG."""
    if image.format != "TIFF" or image.mode in ("LA", "La"):
        return False
    return image.getexif().get(ExifTags.Base.PhotometricInterpretation) != _YCBCR or image.info["compression"] == "jpeg"


def plain_suffix(file: object) -> str | None:
    """The usual suffix of a file whose pixels any program shows as wuti does: not turned, deep or transparent."""
    if isinstance(file, Path):
        with suppress(ImageError), decoding("picture"), Image.open(file, formats=list(_PLAIN)) as image:
            turned = image.getexif().get(ExifTags.Base.Orientation, 1) != 1
            if image.mode in ("1", "L", "P", "RGB") and not (turned or image.has_transparency_data):
                return _PLAIN.get(image.format or "")
    return None
