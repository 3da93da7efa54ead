"""The pages of picture files, through Pillow."""

import struct
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO

from PIL import Image

from wuti.arrays import Pixels
from wuti.errors import ImageError
from wuti.images.pixels import MAX_PIXELS, from_image

_SUBFILE_TYPE, _THUMBNAIL_OR_MASK = 254, 0b101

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
    except (OSError, ValueError, SyntaxError, EOFError, TypeError, KeyError, RuntimeError, struct.error) as error:
        raise ImageError(f"the {name} data is truncated or damaged") from error


def _open(stream: BinaryIO, kind: str) -> Image.Image:
    if kind == "HEIF":
        import pi_heif

        pi_heif.register_heif_opener()
    return Image.open(stream, formats=[kind])


def page_frames(stream: BinaryIO, kind: str) -> Iterator[int]:
    """The frames that are pages. Only TIFF has several: other formats' frames are animation or previews."""
    if kind != "TIFF":
        yield 0
        return
    with decoding(kind), _open(stream, kind) as image:
        frame = 0
        while True:
            if frame == 0 or not image.getexif().get(_SUBFILE_TYPE, 0) & _THUMBNAIL_OR_MASK:
                yield frame
            try:
                image.seek(frame := frame + 1)
            except EOFError:
                return


def read_frame(stream: BinaryIO, kind: str, frame: int) -> Pixels:
    with decoding(kind), _open(stream, kind) as image:
        if frame:
            image.seek(frame)
        return from_image(image)
