"""Reads IIIF Presentation 2 and 3 manifests, and collections of them, down to the addresses of their pictures."""

import html
import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any
from urllib.parse import urljoin, urlsplit
from urllib.request import url2pathname

from wuti.document.errors import ImageError
from wuti.io.files import absolute

MOST_BYTES = 200_000_000
MALFORMED = (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError)
"""What JSON of an unexpected shape raises."""
_MOST_DEPTH, _MOST_PARTS = 8, 10_000
_MEMBERS = ("items", "members", "collections", "manifests")
_IMAGE_REQUEST = re.compile(
    r"(?P<base>https?://.+)/(?P<region>full|square|(?:pct:)?[\d.]+(?:,[\d.]+){3})"
    r"/(?P<size>full|\^?(?:max|pct:[\d.]+|!?\d*,\d*))/(?P<turn>!?[\d.]+)/(?P<quality>default|native|color|gr[ae]y|bitonal)\.\w+"
)
_ONLY_ADDRESSES = "a collection on the web may name only web addresses"
_Json = dict[str, Any]


@dataclass(frozen=True)
class Service:
    """An Image API service, and the region of its picture that a canvas shows."""

    base: str
    region: str
    version: int

    def address(self, region: str | None = None, size: tuple[int, int] | None = None) -> str:
        """In the version's canonical form, which is all that a server of static files has."""
        scaled = "max" if self.version == 3 else "full"
        if size:
            scaled = f"{size[0]},{size[1] if self.version == 3 else ''}"
        return f"{self.base}/{region or self.region}/{scaled}/0/{'native' if self.version == 1 else 'default'}.jpg"


@dataclass(frozen=True)
class Canvas:
    caption: str | None
    picture: str | Path | None
    """A web address, or a file if the manifest is one too. None where a remote manifest names anything else."""
    size: tuple[int, int] = (0, 0)
    """Of the canvas, or of the part of it that the picture covers."""
    service: Service | None = None
    listed: str | None = None
    """Beside a service, the address that the manifest itself gives. It is often a preview's."""


@dataclass(frozen=True)
class Manifest:
    address: str
    title: str | None = None
    book: str | None = None
    viewing_direction: str | None = None
    notes: dict[str, str] = field(default_factory=dict)
    canvases: tuple[Canvas, ...] = ()
    """In reading order, which is how a manifest lists them whichever way its pages turn."""
    fault: str | None = None


def is_address(name: str) -> bool:
    return name.lower().startswith(("http://", "https://"))


def is_manifest(name: str) -> bool:
    """Whether this address or file should be read as one. Pictures are never JSON."""
    if is_address(name):
        return True
    try:
        if not Path(name).is_file():
            return False
        with Path(name).open("rb") as stream:
            return stream.read(256).lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"{")
    except OSError:
        return False


def load_manifests(name: str, fetch: Callable[[str], bytes]) -> Iterator[Manifest]:
    """One manifest, or each of a collection's. One that cannot be read is given with its `fault`."""
    yield from _load(name if is_address(name) else absolute(name), fetch, set(), 0)


def _load(
    place: str | Path, fetch: Callable[[str], bytes], seen: set[str], depth: int, embedded: _Json | None = None
) -> Iterator[Manifest]:
    """An `embedded` collection stands in the document at `place`."""
    if not embedded and str(place) in seen:
        return
    seen.add(str(place))
    try:
        document = embedded or json.loads(_content(place, fetch))
        if _type(document) == "Manifest":
            yield _manifest(document, place)
        elif _type(document) != "Collection" or depth >= _MOST_DEPTH:
            raise ImageError("not a IIIF manifest or collection" + " within reach" * bool(depth))
        else:
            empty = True
            for member, base in _members(document, place, fetch):
                empty = False
                if isinstance(member, dict) and _type(member) != "Manifest" and many(member, *_MEMBERS):
                    found = _load(base, fetch, seen, depth + 1, member | {"type": "Collection"})
                elif target := _locate(_id(member), base):
                    found = _load(target, fetch, seen, depth + 1)
                else:
                    found = iter([Manifest(_id(member), fault=_ONLY_ADDRESSES)])
                yield from (replace(it, book=it.book or _words(document.get("label"))) for it in found)
            if empty and not depth:
                raise ImageError("the collection lists no manifests")
    except ImageError as error:
        yield Manifest(str(place), fault=str(error))
    except MALFORMED:
        yield Manifest(str(place), fault="not a readable IIIF manifest")


def _members(part: _Json, place: str | Path, fetch: Callable[[str], bytes]) -> Iterator[tuple[Any, str | Path]]:
    """Each with the place of the document that lists it. Version 2 may list them in a chain of pages."""
    visited = {place}
    for _ in range(_MOST_PARTS):
        members = many(part, *_MEMBERS)
        yield from ((member, place) for member in members)
        if not (link := part.get("next") or (not members and part.get("first"))):
            return
        if isinstance(link, dict) and many(link, *_MEMBERS):
            part = link
        elif not (target := _locate(_id(link), place)):
            raise ImageError(_ONLY_ADDRESSES)
        elif target in visited:
            return
        else:
            visited.add(place := target)
            try:
                part = json.loads(_content(place, fetch))
            except ImageError as error:
                raise ImageError(f"its page {place}: {error}") from error
    raise ImageError(f"the collection is over the limit of {_MOST_PARTS:,} pages")


def _content(place: str | Path, fetch: Callable[[str], bytes]) -> bytes:
    if isinstance(place, str):
        return fetch(place)
    if not place.is_file() or place.stat().st_size > MOST_BYTES:
        raise ImageError(f"not a file of up to {MOST_BYTES // 10**6} MB")
    return place.read_bytes()


def _locate(reference: str, base: str | Path) -> str | Path | None:
    if isinstance(base, str):
        return address if is_address(address := urljoin(base, reference)) else None
    if is_address(reference):
        return reference
    path = url2pathname(urlsplit(reference).path) if reference.startswith("file:") else reference
    found = base.parent / path
    return absolute(found if found.exists() else base.parent / url2pathname(path))


def _manifest(document: _Json, place: str | Path) -> Manifest:
    sequence: _Json = next(iter(many(document, "sequences")), {})
    direction = sequence.get("viewingDirection") or document.get("viewingDirection")
    canvases = tuple(
        picture
        for canvas in many(document, "items") or many(sequence, "canvases")
        for picture in _pictures(canvas, place, from_right=direction == "right-to-left")
    )
    fault = None if canvases else "the manifest has no pictures"
    title, notes = _words(document.get("label")), _notes(document)
    return Manifest(str(place), title, None, _words(direction), notes, canvases, fault)


def _notes(document: _Json) -> dict[str, str]:
    """Values that share a label are joined. Rights and attribution have the same names in both versions."""
    required = [statement.get("value") for statement in many(document, "requiredStatement")]
    values = {"rights": many(document, "rights", "license"), "attribution": required + many(document, "attribution")}
    for pair in many(document, "metadata"):
        values.setdefault(_words(pair.get("label")) or "note", []).append(pair.get("value"))
    return {name: words for name, its in values.items() if (words := _words(its))}


def _pictures(canvas: _Json, place: str | Path, from_right: bool) -> list[Canvas]:
    """Pictures side by side on a canvas are a page each. One that lies upon a larger is a detail of it."""
    annotations = many(canvas, "images") + [item for page in many(canvas, "items") for item in many(page, "items")]
    placed = []
    for annotation in annotations:
        region = re.search(r"xywh=(?:pixel:)?(\d+),(\d+),(\d+),(\d+)", str(many(annotation, "target", "on")))
        x, y, width, height = map(int, region.groups()) if region else (0, 0, 2**31, 2**31)
        for body in many(annotation, "body", "resource")[:1]:
            size = (width, height) if region else (int(canvas.get("width") or 0), int(canvas.get("height") or 0))
            if picture := _picture(body, Canvas(_words(canvas.get("label")), None, size), place):
                placed.append(((x, y, x + width, y + height), picture))
    kept: list[tuple[tuple[int, int, int, int], Canvas]] = []
    for box, picture in sorted(placed, key=lambda item: (item[0][0] - item[0][2]) * (item[0][3] - item[0][1])):
        if not any(x0 <= box[0] and y0 <= box[1] and box[2] <= x1 and box[3] <= y1 for (x0, y0, x1, y1), _ in kept):
            kept.append((box, picture))
    kept.sort(key=lambda item: (-item[0][0] if from_right else item[0][0], item[0][1]))
    return [picture for _, picture in kept]


def _picture(body: _Json | str, canvas: Canvas, place: str | Path) -> Canvas | None:
    body = {"id": body} if isinstance(body, str) else body
    if _type(body) == "Choice":
        return _picture(many(body, "default", "items", "item")[0], canvas, place)
    source = next(iter(many(body, "source", "full")), body)
    source = {"id": source} if isinstance(source, str) else source
    if _type(source) not in ("Image", ""):
        return None
    region = next((selector["region"] for selector in many(body, "selector") if "region" in selector), None)
    listed = _locate(_id(source), place) if _id(source) else None
    preview = 0 < int(source.get("width") or 0) < canvas.size[0]
    at_hand = isinstance(listed, Path) and listed.is_file() and not (preview or region)
    if not at_hand and (service := _service(source, region, str(listed), place)):
        same_view = isinstance(listed, str) and not region
        return replace(canvas, picture=service.address(), service=service, listed=str(listed) if same_view else None)
    return replace(canvas, picture=listed) if _id(source) else None


def _service(source: _Json, region: str | None, listed: str, place: str | Path) -> Service | None:
    """The one that the picture names, or else the one that its address asks."""
    asked = request.groupdict() if (request := _IMAGE_REQUEST.fullmatch(listed)) else {}
    if asked.get("turn", "0") != "0":  # The address alone gives the picture as the canvas shows it.
        return None
    named = next((it for it in many(source, "service") if re.search("ImageService|api/image", str(it))), None)
    base = _locate(_id(named), place) if named and _id(named) else asked.get("base")
    if not isinstance(base, str):
        return None
    version = 3 if re.search("ImageService3|api/image/3/", str(named)) else 2
    region = (region or asked.get("region", "full")).replace("square", "full")
    return Service(base.rstrip("/").removesuffix("/info.json"), region, 1 if "/native." in listed else version)


def many(node: _Json, *names: str) -> list[Any]:
    """The values under these names. JSON-LD lets one value stand for a list of one."""
    values = [node[name] for name in names if node.get(name)]
    return [item for value in values for item in (value if isinstance(value, list) else [value])]


def _id(node: _Json | str) -> str:
    return node if isinstance(node, str) else str(node.get("id") or node.get("@id") or "")


def _type(node: _Json) -> str:
    return str(node.get("type") or node.get("@type") or "").rpartition(":")[2]


def _words(value: object) -> str | None:
    """Plain text from a string, a language map or a list of either, in every language given."""
    if isinstance(value, dict):
        return _words(value.get("@value") or value.get("@id") or list(value.values()))
    if isinstance(value, list):
        return " / ".join(dict.fromkeys(filter(None, map(_words, value)))) or None
    text = "" if value is None else str(value).encode(errors="replace").decode()
    if text.startswith("<") and text.endswith(">"):  # The specification's test for markup.
        text = html.unescape(re.sub(r"<[^<>]*>", " ", text))
    return " ".join(text.split()) or None
