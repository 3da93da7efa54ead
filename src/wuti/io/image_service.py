"""Gets the largest picture that a IIIF image service allows, from its tiles if need be."""

import io
import json
import math
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import cv2
import numpy as np
from PIL import Image

from wuti.document.errors import ImageError, RefusedError
from wuti.io.formats import MAX_PIXELS, TOO_LARGE, decoding
from wuti.io.iiif import MALFORMED, Canvas, Service, many
from wuti.io.sources import PageSource

Fetch = Callable[[str], bytes]
_TILE, _MOST_TILES = 1024, 20_000


@dataclass(frozen=True)
class _Info:
    """What an `info.json` says, and the box of the picture that is wanted."""

    version: int | None
    width: int
    height: int
    box: tuple[int, int, int, int]
    scale: float
    """The largest at which the box may be had in one piece."""
    sizes: list[tuple[int, int]]
    tile: tuple[int, int, int] | None
    """Width, height and scale factor."""


def largest_picture(canvas: Canvas, service: Service, fetch: Fetch) -> bytes:
    """A lesser picture will do only if the better ones are refused, and not if they may be had another time."""
    errors, best, best_size = [], b"", (0, 0)
    try:
        info = _parse_info(fetch(f"{service.base}/info.json"), service.region)
    except ImageError as error:
        info, errors = None, [error]
    service = replace(service, version=info.version) if info and info.version else service
    wanted = (info.box[2] - info.box[0], info.box[3] - info.box[1]) if info else canvas.size
    for scale, get in _ways(canvas, service, info, fetch):
        if best and max(best_size) >= scale * max(wanted):
            continue
        try:
            content = get()
            with decoding("picture"), Image.open(io.BytesIO(content)) as image:
                if max(best_size) < max(image.size) and math.prod(image.size) <= MAX_PIXELS:
                    best, best_size = content, image.size
        except ImageError as error:
            errors.append(error)
    passing = [error for error in errors if not isinstance(error, RefusedError)]
    if not best or (passing and max(best_size) < max(wanted)):
        raise (passing or errors or [ImageError(TOO_LARGE)])[0]
    return best


def _ways(
    canvas: Canvas, service: Service, info: _Info | None, fetch: Fetch
) -> Iterator[tuple[float, Callable[[], bytes]]]:
    """Each with the most that it may give, as a share of the full size. Servers have limits that they do not state."""
    whole = partial(fetch, service.address())
    if not info or info.scale == 1:
        yield 1, whole
    if info:
        if info.tile:
            yield 1 / info.tile[2], partial(_from_tiles, service, info, info.tile, fetch)
        if info.scale < 1:
            width, height = (int(info.scale * (info.box[axis + 2] - info.box[axis])) for axis in (0, 1))
            yield info.scale, partial(fetch, service.address(size=(width, height)))
        for size in info.sizes if service.region == "full" else ():
            yield size[0] / info.width, partial(fetch, service.address(size=size))
        if info.scale < 1:
            yield info.scale, whole
    if canvas.listed and canvas.listed != service.address():
        yield 1, partial(fetch, canvas.listed)


def _parse_info(content: bytes, region: str) -> _Info:
    try:
        info = json.loads(content)
        width, height, profiles = int(info["width"]), int(info["height"]), many(info, "profile")
        limits: dict[str, Any] = next((it for it in profiles if isinstance(it, dict)), {}) | info  # Versions 2 and 3.
        most_width = int(limits.get("maxWidth") or MAX_PIXELS)
        most_height = int(limits.get("maxHeight") or most_width)
        most_area = min(int(limits.get("maxArea") or MAX_PIXELS), MAX_PIXELS)
        x0, y0, x1, y1 = box = _box(region, width, height)
        area = (x1 - x0) * (y1 - y0)
        tiles = [
            (int(tile["width"]), int(tile.get("height") or tile["width"]), int(factor))
            for tile in many(info, "tiles")
            for factor in many(tile, "scaleFactors")
        ]
        if "level0" not in str(profiles):  # From level 1 on, any region is served.
            side = min(_TILE, most_width, most_height, math.isqrt(most_area))
            tiles = [it for it in tiles if it[0] <= most_width and it[1] <= most_height and it[0] * it[1] <= most_area]
            tiles.append((side, side, math.ceil(math.sqrt(area / MAX_PIXELS))))
        tiles = [
            it for it in tiles if min(it) > 0 and area / it[2] ** 2 <= min(MAX_PIXELS, _MOST_TILES * it[0] * it[1])
        ]
        version = re.search(r"api/image/(\d)/", str(info.get("@context")))
        return _Info(
            int(version[1]) if version else None,
            width,
            height,
            box,
            min(1, most_width / (x1 - x0), most_height / (y1 - y0), math.sqrt(most_area / area)),
            sorted(((int(it["width"]), int(it["height"])) for it in many(info, "sizes")), reverse=True)[:8],
            min(tiles, key=lambda tile: tile[2], default=None),
        )
    except MALFORMED as error:
        raise RefusedError("its image service has no readable info.json") from error


def _box(region: str, width: int, height: int) -> tuple[int, int, int, int]:
    numbers = map(float, region.removeprefix("pct:").split(",")) if region != "full" else (0, 0, width, height)
    units = (width / 100, height / 100) * 2 if region.startswith("pct:") else (1,) * 4
    x, y, across, down = (round(number * unit) for number, unit in zip(numbers, units, strict=True))
    if not (0 <= x < width and 0 <= y < height and min(across, down) > 0):
        raise ValueError(region)
    return x, y, min(x + across, width), min(y + down, height)


def _from_tiles(service: Service, info: _Info, tile: tuple[int, int, int], fetch: Fetch) -> bytes:
    """As a PNG, which loses nothing more. The tiles are those of the service's own grid: level 0 has no others."""
    (x0, y0, x1, y1), factor = info.box, tile[2]
    across, down = tile[0] * factor, tile[1] * factor
    left, top, right, bottom = (math.ceil(edge / factor) for edge in info.box)
    picture = np.zeros((bottom - top, right - left, 3), np.uint8)
    for y in range(y0 - y0 % down, y1, down):
        for x in range(x0 - x0 % across, x1, across):
            width, height = min(across, info.width - x), min(down, info.height - y)
            size = math.ceil(width / factor), math.ceil(height / factor)
            region = "full" if (width, height) == (info.width, info.height) else f"{x},{y},{width},{height}"
            piece = PageSource("tile", fetch(service.address(region, size))).decode()
            # Given only a width, a server works the height out from it, and a narrow tile's was rounded.
            if abs(piece.shape[1] - size[0]) > 1 or abs(piece.shape[0] - size[1]) > 1 + size[1] / size[0]:
                raise RefusedError("its image service gave a tile of the wrong size")
            column, row = x // factor - left, y // factor - top
            place = picture[max(row, 0) : row + size[1], max(column, 0) : column + size[0]]
            piece = cv2.resize(piece, size)[max(-row, 0) :, max(-column, 0) :, ::-1]
            place[:] = piece[: place.shape[0], : place.shape[1]]
    return cv2.imencode(".png", picture)[1].tobytes()
