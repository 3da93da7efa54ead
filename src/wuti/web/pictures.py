"""The routes that draw stored pages. They take numbers, never paths."""

from collections.abc import Callable
from contextlib import suppress
from typing import Annotated, Any

from fastapi import APIRouter, Path, Response

from wuti.collection.ingest.analysis import suggest
from wuti.document.arrays import Pixels
from wuti.document.errors import NotFoundError
from wuti.document.records import StoredCharacter, Suggestions
from wuti.document.transforms import turn
from wuti.io.files import replacing
from wuti.io.pixels import to_jpeg
from wuti.io.scaling import cut_out, resize
from wuti.web.context import Here, Id, Site

router = APIRouter(prefix="/api", tags=["pictures"])
TILE = 512
_THUMBNAIL, _LARGE, _CROP, _LONGEST = 480, 1400, 240, 2
_JPEG: dict[str, Any] = {"response_class": Response, "responses": {200: {"content": {"image/jpeg": {}}}}}
Count = Annotated[int, Path(ge=0)]


def _level(site: Site, page: int, halvings: int = 0) -> Pixels:
    return site.pyramids.level(page, halvings, lambda: site.collection.original(page).decode())


def _upright(site: Site, it: StoredCharacter) -> Pixels:
    return turn(cut_out(_level(site, it.page_id), it.box, _CROP), site.collection.page(it.page_id).rotation)


def _jpeg(content: bytes) -> Response:
    return Response(content, media_type="image/jpeg", headers={"Cache-Control": "private, max-age=86400"})


def _kept(site: Site, page: int, name: str, draw: Callable[[], Pixels]) -> Response:
    """A list of large scans would otherwise decode each of them on every visit."""
    file = site.collection.folder / ".cache" / f"{site.collection.fingerprint(page)}-{name}.jpg"
    with suppress(OSError):
        return _jpeg(file.read_bytes())
    content = to_jpeg(draw())
    with suppress(OSError), replacing(file) as partial:
        partial.write_bytes(content)
    return _jpeg(content)


@router.get("/pages/{id}/tiles/{halvings}/{column}/{row}", **_JPEG)
async def tile(site: Here, id: Id, halvings: Annotated[int, Path(ge=0, le=30)], column: Count, row: Count) -> Response:
    """A square of 512 pixels, from the page halved so many times."""

    def cut() -> Response:
        square = _level(site, id, halvings)[row * TILE : (row + 1) * TILE, column * TILE : (column + 1) * TILE]
        if not square.size:
            raise NotFoundError("that tile lies outside the page")
        return _jpeg(to_jpeg(square))

    return await site.drawing.run(cut)


@router.get("/pages/{id}/thumbnail", **_JPEG)
async def thumbnail(site: Here, id: Id, large: bool = False) -> Response:
    """The page or, of a long scroll, its beginning."""
    side = _LARGE if large else _THUMBNAIL

    def draw(rotation: int) -> Pixels:
        picture = turn(site.collection.original(id).decode(), rotation)
        longest = _LONGEST * min(picture.shape[:2])
        start = picture[:longest, -longest:] if max(picture.shape[:2]) > 2 * longest else picture
        return resize(start, min(1, side / max(start.shape[:2])))

    def kept() -> Response:
        rotation = site.collection.page(id).rotation
        return _kept(site, id, f"{side}-{rotation}", lambda: draw(rotation))

    return await site.drawing.run(kept)


@router.get("/characters/{id}/picture", **_JPEG)
async def character_picture(site: Here, id: Id) -> Response:
    """One character, cut from its page."""

    def cut() -> Response:
        it = site.collection.character(id)
        return _kept(site, it.page_id, "-".join(map(str, it.box)), lambda: _upright(site, it))

    return await site.drawing.run(cut)


@router.get("/characters/{id}/suggestions")
async def suggestions(site: Here, id: Id) -> Suggestions:
    """What it may say, best first. One that has not been read is read now."""

    def look() -> Suggestions:
        it = site.collection.character(id)
        return it.suggestions or suggest(site.model, _upright(site, it))

    return await site.drawing.run(look)
