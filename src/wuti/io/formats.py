"""The formats that are read. A file is told by its content, whatever its name."""

import struct
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from pathlib import Path
from typing import BinaryIO

from PIL import Image, UnidentifiedImageError

from wuti.document.errors import ImageError

MAX_PAGES, MAX_PIXELS = 10_000, 400_000_000
TOO_LARGE = f"the picture is over the limit of {MAX_PIXELS // 10**6} megapixels"
SUFFIXES = frozenset(
    {".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".tif", ".tiff", ".webp", ".gif", ".bmp"}
    | {".jp2", ".j2k", ".jpx", ".jpf", ".avif", ".heic", ".heif", ".hif", ".pdf"}
)
_PLUGINS = ("Jpeg", "Png", "Tiff", "WebP", "Gif", "Bmp", "Jpeg2K", "Avif")
_NAMES = "JPEG, PNG, TIFF, WebP, GIF, BMP, JPEG 2000, HEIC, AVIF or PDF"
_PDF_MARK_WITHIN = 1024
DAMAGE = (OSError, ValueError, SyntaxError, EOFError, TypeError, KeyError, RuntimeError, OverflowError, struct.error)
"""What Pillow raises for a bad file."""

# Pillow has one limit for the whole process, and it lies below the size of a scanned handscroll.
if Image.MAX_IMAGE_PIXELS:
    Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, MAX_PIXELS)


@contextmanager
def decoding(name: str) -> Iterator[None]:
    """Turns the many errors of the decoders into one."""
    try:
        yield
    except Image.DecompressionBombError as error:
        raise ImageError(TOO_LARGE) from error
    except DAMAGE as error:
        raise ImageError(f"the {name} data is truncated, damaged or of an unknown variety") from error


def _formats() -> Iterator[str]:
    """Each plugin is loaded only for a file that the earlier ones refuse. Pillow would load all that it has."""
    for plugin in _PLUGINS:
        import_module(f"PIL.{plugin}ImagePlugin")
        yield plugin.upper().replace("2K", "2000")
    import pi_heif

    pi_heif.register_heif_opener()
    yield "HEIF"


def open_picture(stream: BinaryIO) -> Image.Image | None:
    """With only its header read. None for a PDF."""
    if not (head := stream.read(_PDF_MARK_WITHIN)):
        raise ImageError("the file is empty")
    for name in () if head.startswith(b"%PDF-") else _formats():
        with decoding(name), suppress(UnidentifiedImageError):
            return Image.open(stream, formats=[name])
    if b"%PDF-" not in head:
        raise ImageError(f"not a {_NAMES} file, or its header is truncated or damaged")
    stream.seek(0)
    return None


def format_of(file: Path) -> str:
    """As Pillow spells it. Raises `ImageError` for a file that is in none of the formats."""
    with file.open("rb") as stream:
        return str(image.format).replace("MPO", "JPEG") if (image := open_picture(stream)) else "PDF"
