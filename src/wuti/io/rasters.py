"""The pages of picture files. The header, as Pillow reads it, decides which library decodes the pixels."""

import os
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import BinaryIO

import cv2
import numpy as np
from PIL import ExifTags, Image
from PIL.TiffImagePlugin import TiffImageFile

from wuti.document.arrays import Pixels
from wuti.document.errors import ImageError
from wuti.io.formats import DAMAGE, MAX_PAGES, decoding
from wuti.io.pixels import as_shown, check_size, from_image

_HUGE, _YCBCR, _THUMBNAIL_OR_MASK = 40_000_000, 6, 0b101
_MOST_PIXELS_A_BYTE = 512
"""A JPEG needs a bit for each block. Decoders would make up the rest of a shorter one, however large."""
_VIPS_CODECS = ("raw", "tiff_lzw", "tiff_adobe_deflate", "tiff_deflate", "packbits", "jpeg", "group3", "group4")


def page_frames(image: Image.Image) -> Iterator[int]:
    """Which frames of a TIFF are pages. Other formats have none: their frames are animation or previews."""
    if not isinstance(image, TiffImageFile):
        return
    for frame in range(2 * MAX_PAGES + 1):
        try:
            image.seek(frame)
            if image.tag_v2.get(ExifTags.Base.NewSubfileType, 0) & _THUMBNAIL_OR_MASK:
                continue
        except EOFError:
            return
        except (*DAMAGE, Image.DecompressionBombError):  # It is still a page, and says what is wrong when it is read.
            pass
        yield frame
        if image.tell() != frame:
            return


def frame_of(image: Image.Image, page: int) -> int:
    return next(islice(page_frames(image), page - 1, None), page - 1)


def decode_frame(stream: BinaryIO, image: Image.Image, frame: int) -> Pixels:
    """Pillow decodes into its own memory and copies that twice, so the largest and the commonest files avoid it."""
    with decoding(str(image.format)):
        image.seek(frame)
        check_size(*image.size)
        pixels, is_jpeg = image.width * image.height, image.format in ("JPEG", "MPO")
        orientation = Image.Image.getexif(image).get(ExifTags.Base.Orientation, 1)  # A PNG's own method decodes it all.
        if pixels > _HUGE and (is_jpeg or image.format == "PNG" or _is_usual_tiff(image)):
            from wuti.io.huge import decode_huge

            if is_jpeg and pixels > _MOST_PIXELS_A_BYTE * stream.seek(0, os.SEEK_END):
                raise EOFError
            return decode_huge(stream, f"page={frame}" if frame else "", orientation)
        is_still_webp = image.format == "WEBP" and not getattr(image, "is_animated", False)
        if (is_jpeg or is_still_webp) and image.mode in ("L", "RGB"):
            stream.seek(0)
            content = np.frombuffer(stream.read(), np.uint8)
            if (stored := cv2.imdecode(content, cv2.IMREAD_COLOR_RGB | cv2.IMREAD_IGNORE_ORIENTATION)) is None:
                raise EOFError
            return as_shown(stored, orientation)
        return from_image(image)


def _is_usual_tiff(image: Image.Image) -> bool:
    """libvips lacks some codecs, and misreads grey and alpha in planes, and YCbCr outside JPEG."""
    if not isinstance(image, TiffImageFile) or (codec := image.info["compression"]) not in _VIPS_CODECS:
        return False
    tags = image.tag_v2
    return (
        image.mode in ("1", "L", "P", "I;16", "I;16B", "RGB", "RGBA", "CMYK")
        and tags.get(ExifTags.Base.SamplesPerPixel, 1) == len(image.getbands())
        and tags.get(ExifTags.Base.BitsPerSample, (1,))[0] in (1, 2, 4, 8, 16)
        and tags.get(ExifTags.Base.SampleFormat, (1,))[0] == 1
        and (tags.get(ExifTags.Base.PhotometricInterpretation) != _YCBCR or codec == "jpeg")
    )


def is_plain_jpeg(file: Path) -> bool:
    """Whether any program shows its pixels as wuti does: not turned, and not CMYK."""
    with suppress(ImageError), decoding("JPEG"), Image.open(file, formats=["JPEG"]) as image:
        upright = image.getexif().get(ExifTags.Base.Orientation, 1) == 1
        return image.format == "JPEG" and image.mode in ("L", "RGB") and upright
    return False
