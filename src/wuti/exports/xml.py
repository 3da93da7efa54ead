"""What the two XML formats share."""

import re
from collections.abc import Callable, Iterable, Sequence
from datetime import UTC, datetime
from typing import TypeAlias

from lxml import etree

from wuti.collection.records import Layout, StoredCharacter, StoredPage, Work
from wuti.exports.folder import ExportFolder, page_stem
from wuti.exports.snapshot import Snapshot
from wuti.files import readable
from wuti.images.rasters import plain_suffix
from wuti.layout.direction import Direction
from wuti.results import Box

Element: TypeAlias = etree._Element
_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def write_documents(snapshot: Snapshot, folder: ExportFolder, document: Callable[[Work, Layout, str], Element]) -> None:
    """One a page. It names the page's own file, or a picture beside it where that is a PDF or must be turned."""
    for work in snapshot.works():
        for layout in snapshot.layouts(work):
            source, stem = snapshot.original(layout.page), page_stem(layout.page)
            plain = source.pages == 1 and plain_suffix(source.content)
            picture = readable(str(source.content)) if plain else folder.picture(stem, source) or source.name
            root = document(work, layout, picture)
            folder.write(f"{stem}.xml", etree.tostring(root, encoding="UTF-8", xml_declaration=True, pretty_print=True))


def new_root(namespace: str, tag: str) -> Element:
    return etree.Element(f"{{{namespace}}}{tag}", nsmap={None: namespace})


def add(parent: Element, tag: str, text: str | None = None, /, **attributes: object) -> Element:
    """A child in its parent's namespace. An attribute that is None is left out."""
    values = {name: _FORBIDDEN.sub("\ufffd", str(value)) for name, value in attributes.items() if value is not None}
    child = etree.SubElement(parent, parent.tag[: parent.tag.index("}") + 1] + tag, values)  # type: ignore[operator, index, arg-type, union-attr]
    child.text = text and _FORBIDDEN.sub("\ufffd", text)
    return child


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def extent(characters: Iterable[StoredCharacter]) -> Box:
    lefts, tops, rights, bottoms = zip(*(character.box for character in characters), strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


def flow(page: StoredPage, lines: Sequence[Sequence[StoredCharacter]]) -> Direction:
    """How these lines run. Left to itself wuti reads columns, but a plaque as a row."""
    if page.direction != Direction.AUTO:
        return Direction(page.direction)
    longest = max(lines, key=len)
    (x0, y0, *_), (x1, y1, *_) = longest[0].box, longest[-1].box
    across, down = (abs(y1 - y0), abs(x1 - x0)) if page.rotation % 180 else (abs(x1 - x0), abs(y1 - y0))
    return Direction.ROWS_FROM_RIGHT if across > down else Direction.COLUMNS_FROM_RIGHT


def facts(record: object, names: str) -> dict[str, object]:
    return {name: value for name in names.split() if (value := getattr(record, name)) is not None}


WORK_FACTS = "title book calligrapher dynasty kind"
SCRIPT_FACTS = "script label subscript predicted"
