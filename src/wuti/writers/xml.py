"""What the two XML formats share."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import UTC, datetime
from itertools import chain, groupby
from statistics import fmean
from typing import NamedTuple, TypeAlias

from lxml import etree

from wuti.document.direction import Direction
from wuti.document.records import Layout, StoredCharacter, StoredPage, StoredSection, Suggestions, Work
from wuti.document.results import Box
from wuti.writers.folder import ExportFolder, page_stem
from wuti.writers.snapshot import Snapshot

Element: TypeAlias = etree._Element
Point: TypeAlias = tuple[int, int]
_SCHEMA_LOCATION = "{http://www.w3.org/2001/XMLSchema-instance}schemaLocation"
UNKNOWN = "□"
MACHINE_READ = "machine-read"
_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def write_documents(snapshot: Snapshot, folder: ExportFolder, document: Callable[[Work, Layout, str], Element]) -> None:
    """One a page, with its picture beside it."""
    for work in snapshot.works():
        for layout in snapshot.layouts(work):
            stem = page_stem(layout.page)
            root = document(work, layout, folder.picture(stem, snapshot.original(layout.page)) or f"{stem}.png")
            folder.write(f"{stem}.xml", etree.tostring(root, encoding="UTF-8", xml_declaration=True, pretty_print=True))


def new_root(namespace: str, tag: str, schema: str | None = None) -> Element:
    location = {_SCHEMA_LOCATION: f"{namespace} {schema}"} if schema else {}
    return etree.Element(f"{{{namespace}}}{tag}", location, nsmap={None: namespace})


def add(parent: Element, tag: str, text: str | None = None, /, **attributes: object) -> Element:
    """A child in its parent's namespace. An attribute that is None is left out."""
    values = {name: _FORBIDDEN.sub("\ufffd", str(value)) for name, value in attributes.items() if value is not None}
    child = etree.SubElement(parent, parent.tag[: parent.tag.index("}") + 1] + tag, values)  # type: ignore[operator, index, arg-type, union-attr]
    child.text = text and _FORBIDDEN.sub("\ufffd", text)
    return child


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


class Line(NamedTuple):
    characters: list[StoredCharacter]
    outline: list[Point]
    baseline: list[Point]
    text: str
    """It is written as one word, since readers put a space between words."""

    @property
    def reading(self) -> str:
        return _text([it.reading for it in self.characters])

    @property
    def confidence(self) -> float:
        """The mean, over the characters of its reading."""
        return round(fmean(it.reading_confidence or 0 for it in self.characters), 4)


def blocks(layout: Layout) -> Iterator[tuple[StoredSection, Box, Direction, list[Line]]]:
    """Runs of lines of one section, in reading order. Sections whose lines alternate make several each."""
    sections = {section.id: section for section in layout.sections}
    for id, run in groupby(layout.characters, key=lambda character: character.section_id):
        runs = [list(line) for _, line in groupby(run, key=lambda character: character.line)]
        direction = flow(layout.page, runs)
        lines = [Line(it, *line_shape(layout.page, it, direction), _text([one.text for one in it])) for it in runs]
        yield sections[id], extent(chain(*runs)), direction, lines


def extent(characters: Iterable[StoredCharacter]) -> Box:
    lefts, tops, rights, bottoms = zip(*(character.box for character in characters), strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


def corners(box: Box) -> list[Point]:
    x0, y0, x1, y1 = box
    return [(x0, y0), (x1, y0), (x1, y1), (x0, y1)]


def line_shape(
    page: StoredPage, line: Sequence[StoredCharacter], direction: Direction
) -> tuple[list[Point], list[Point]]:
    """A line's outline, and its baseline: through its middle, downwards or rightwards once the page is upright."""
    x0, y0, x1, y1 = extent(line)
    x1, y1 = min(x1, page.width - 1), min(y1, page.height - 1)  # Readers refuse a point beyond the last pixel.
    x, y = (x0 + x1) // 2, (y0 + y1) // 2
    sides = [(x, y0), (x0, y), (x, y1), (x1, y)]
    start = page.rotation // 90 + (direction in (Direction.ROWS_FROM_LEFT, Direction.ROWS_FROM_RIGHT))
    return corners((x0, y0, x1, y1)), [sides[start % 4], sides[(start + 2) % 4]]


def _text(line: Sequence[str | None]) -> str:
    return "".join(it or UNKNOWN for it in line) if any(line) else ""


def flow(page: StoredPage, lines: Sequence[Sequence[StoredCharacter]]) -> Direction:
    """How these lines run. Left to itself wuti reads columns, but a plaque as a row."""
    if page.direction != Direction.AUTO:
        return Direction(page.direction)
    longest = max(lines, key=len)
    (x0, y0, *_), (x1, y1, *_) = longest[0].box, longest[-1].box
    across, down = (abs(y1 - y0), abs(x1 - x0)) if page.rotation % 180 else (abs(x1 - x0), abs(y1 - y0))
    return Direction.ROWS_FROM_RIGHT if across > down else Direction.COLUMNS_FROM_RIGHT


def points(outline: Iterable[Point], between: str) -> str:
    return " ".join(f"{x}{between}{y}" for x, y in outline)


def facts(record: object, names: str) -> dict[str, object]:
    return {name: value for name in names.split() if (value := getattr(record, name)) is not None}


def match_facts(page: StoredPage) -> dict[str, object]:
    return {f"match_{name}": value for name, value in (page.match or {}).items() if value}


def listed(suggestions: Suggestions) -> str:
    return " ".join(f"{text}:{probability}" for text, probability in suggestions)


WORK_FACTS = "title book calligrapher dynasty kind"
SCRIPT_FACTS = "script label subscript predicted"
