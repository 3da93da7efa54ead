"""From a picture in any mode to the 8-bit RGB that a viewer would show."""

import cv2
import numpy as np
from PIL import Image, ImageStat

from wuti.document.arrays import Pixels
from wuti.document.errors import ImageError
from wuti.io.formats import MAX_PIXELS

_ORIENTATION, _PHOTOMETRIC, _WHITE_IS_ZERO = 274, 262, 0
TRANSPOSED, REVERSED = (5, 6, 7, 8), (3, 4, 6, 7)
"""The orientations in which stored rows are shown as columns, and those in which the first row is shown last."""
_FLIPS: dict[object, int] = {2: 1, 3: -1, 4: 0, 6: 1, 7: -1, 8: 0}


def check_size(width: float, height: float) -> None:
    if width * height > MAX_PIXELS:
        raise ImageError(f"{width:.0f} × {height:.0f} pixels is over the limit of {MAX_PIXELS // 10**6} megapixels")
    if width < 1 or height < 1:
        raise ImageError("the picture has no pixels")


def from_image(image: Image.Image, whole: Image.Image | None = None) -> Pixels:
    """For a part of a picture, `whole` is a sample of all of it, so that every part gets one range and one ground."""
    check_size(*image.size)
    image.load()
    negative = image.getexif().get(_PHOTOMETRIC) == _WHITE_IS_ZERO
    orientation = image.getexif().get(_ORIENTATION, 1)
    if image.mode == "F" or image.mode.startswith("I"):  # Pillow's own conversion clips these to white.
        grey = _eight_bits(np.asarray(image), np.asarray(whole) if whole else None)
        image = Image.fromarray(255 - grey if negative else grey)
    if image.has_transparency_data:
        image = _with_alpha(image)
        if colour := _contrasting_ground(_with_alpha(whole) if whole else image):
            (ground := Image.new("RGB", image.size, colour)).paste(image, mask=image)
            image = ground
    return as_shown(np.asarray(image if image.mode == "RGB" else image.convert("RGB")), orientation)


def as_shown(stored: Pixels, orientation: object) -> Pixels:
    """Turned and mirrored as its EXIF orientation says."""
    if orientation in TRANSPOSED:
        stored = cv2.transpose(stored)
    return cv2.flip(stored, _FLIPS[orientation]) if orientation in _FLIPS else stored


def from_array(array: Pixels) -> Pixels:
    """Grey, RGB or RGBA, with the channels last, in any numeric type."""
    channels = array.shape[2] if array.ndim == 3 else 1
    if array.ndim not in (2, 3) or channels not in (1, 3, 4) or array.dtype.kind not in "buif":
        raise ImageError(f"an array of shape {array.shape} and type {array.dtype} is no grey, RGB or RGBA picture")
    check_size(array.shape[1], array.shape[0])
    if channels == 3:
        return _eight_bits(array).copy()
    if channels == 4:
        return from_image(Image.fromarray(np.dstack([_eight_bits(array[..., :3]), _eight_bits(array[..., 3])])))
    return from_image(Image.fromarray(_eight_bits(array).reshape(array.shape[:2])))


def to_grey(picture: Pixels) -> Pixels:
    return cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY) if picture.ndim == 3 else picture


def to_jpeg(picture: Pixels) -> bytes:
    return cv2.imencode(".jpg", cv2.cvtColor(picture, cv2.COLOR_RGB2BGR), [cv2.IMWRITE_JPEG_QUALITY, 88])[1].tobytes()


def _eight_bits(values: Pixels, whole: Pixels | None = None) -> Pixels:
    if values.dtype == np.uint8:
        return values
    levels = np.nan_to_num(values.astype(np.float32), copy=False, posinf=0, neginf=0)
    levels -= min(0, levels.min())
    # A wide type seldom says how much of its range is in use: 10- to 14-bit scans are stored in 16 bits.
    peak = float((levels if whole is None else whole).max())
    levels *= 255 / (max(peak, 1) if peak < 2 else max(255, 2 ** int(peak).bit_length() - 1))
    return np.asarray(np.clip(np.rint(levels, out=levels), 0, 255, out=levels), np.uint8)


def _with_alpha(image: Image.Image) -> Image.Image:
    return (image.convert("LA") if image.mode == "La" else image).convert("RGBA")


def _contrasting_ground(image: Image.Image) -> str | None:
    """White behind dark ink and black behind light ink, so that neither vanishes."""
    shown = ImageStat.Stat(image.convert("L"), image.getchannel("A"))
    if not shown.count[0]:  # Nothing at all would show: the channel was never filled in.
        return None
    return "black" if shown.median[0] > 160 else "white"
