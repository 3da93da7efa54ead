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

from wuti.errors import ImageError
from wuti.files import absolute

MOST_BYTES = 200_000_000
_MOST_DEPTH = 8
_Json = dict[str, Any]


@dataclass(frozen=True)
class Canvas:
    caption: str | None
    picture: str | Path | None
    """A web address, or a file if the manifest is one too. None where a remote manifest names anything else."""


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


def read_manifests(name: str, fetch: Callable[[str], bytes]) -> Iterator[Manifest]:
    """One manifest, or each of a collection's. One that cannot be read is given with its `fault`."""
    yield from _read(name if is_address(name) else absolute(name), fetch, set(), 0)


def _read(place: str | Path, fetch: Callable[[str], bytes], seen: set[str], depth: int) -> Iterator[Manifest]:
    if str(place) in seen:
        return
    seen.add(str(place))
    try:
        document = json.loads(_content(place, fetch))
        if _type(document) == "Manifest":
            yield _manifest(document, place)
        elif _type(document) != "Collection" or depth >= _MOST_DEPTH:
            raise ImageError("not a IIIF manifest or collection" + " within reach" * bool(depth))
        else:
            for member in _many(document, "items", "members", "collections", "manifests"):
                if not (target := _locate(_id(member), place)):
                    yield Manifest(_id(member), fault="a collection on the web may name only web addresses")
                    continue
                for manifest in _read(target, fetch, seen, depth + 1):
                    yield replace(manifest, book=manifest.book or _words(document.get("label")))
    except ImageError as error:
        yield Manifest(str(place), fault=str(error))
    except (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError):
        yield Manifest(str(place), fault="not a readable IIIF manifest")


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
    sequence: _Json = next(iter(_many(document, "sequences")), {})
    direction = sequence.get("viewingDirection") or document.get("viewingDirection")
    canvases = tuple(
        Canvas(_words(canvas.get("label")), _locate(picture, place))
        for canvas in _many(document, "items") or _many(sequence, "canvases")
        for picture in _pictures(canvas, from_right=direction == "right-to-left")
    )
    fault = None if canvases else "the manifest has no pictures"
    title, notes = _words(document.get("label")), _notes(document)
    return Manifest(str(place), title, None, _words(direction), notes, canvases, fault)


def _notes(document: _Json) -> dict[str, str]:
    """Values that share a label are joined. Rights and attribution have the same names in both versions."""
    required = [statement.get("value") for statement in _many(document, "requiredStatement")]
    values = {"rights": _many(document, "rights", "license"), "attribution": required + _many(document, "attribution")}
    for pair in _many(document, "metadata"):
        values.setdefault(_words(pair.get("label")) or "note", []).append(pair.get("value"))
    return {name: words for name, its in values.items() if (words := _words(its))}


def _pictures(canvas: _Json, from_right: bool) -> list[str]:
    """Pictures side by side on a canvas are a page each. One that lies upon a larger is a detail of it."""
    annotations = _many(canvas, "images") + [item for page in _many(canvas, "items") for item in _many(page, "items")]
    placed = []
    for annotation in annotations:
        region = re.search(r"xywh=(?:pixel:)?(\d+),(\d+),(\d+),(\d+)", str(_many(annotation, "target", "on")))
        x, y, width, height = map(int, region.groups()) if region else (0, 0, 2**31, 2**31)
        for body in _many(annotation, "body", "resource")[:1]:
            if address := _picture(body, 0 if region else int(canvas.get("width") or 0)):
                placed.append(((x, y, x + width, y + height), address))
    kept: list[tuple[tuple[int, int, int, int], str]] = []
    for box, address in sorted(placed, key=lambda item: (item[0][0] - item[0][2]) * (item[0][3] - item[0][1])):
        if not any(x0 <= box[0] and y0 <= box[1] and box[2] <= x1 and box[3] <= y1 for (x0, y0, x1, y1), _ in kept):
            kept.append((box, address))
    kept.sort(key=lambda item: (-item[0][0] if from_right else item[0][0], item[0][1]))
    return [address for _, address in kept]


def _picture(body: _Json | str, canvas_width: int) -> str | None:
    if isinstance(body, str):
        return body
    if _type(body) == "Choice":
        return _picture(_many(body, "default", "items", "item")[0], canvas_width)
    source = next(iter(_many(body, "source", "full")), body)
    if isinstance(source, str):
        return source
    if _type(source) not in ("Image", ""):
        return None
    region = next((selector["region"] for selector in _many(body, "selector") if "region" in selector), "full")
    service = next((it for it in _many(source, "service") if re.search("ImageService|api/image", str(it))), None)
    # Many manifests name a small preview, and leave the full picture to the image service.
    preview = 0 < int(source.get("width") or 0) < canvas_width
    if service and (region != "full" or not _id(source) or (preview and "level0" not in str(service))):
        size = "max" if re.search("ImageService3|api/image/3/", str(service)) else "full"
        return f"{_id(service).rstrip('/')}/{region}/{size}/0/default.jpg"
    return _id(source) or None


def _many(node: _Json, *names: str) -> list[Any]:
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
