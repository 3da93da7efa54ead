"""PAGE 2019."""

from collections.abc import Sequence
from itertools import chain

import wuti
from wuti.collection.records import Layout, StoredCharacter, Work
from wuti.exports.snapshot import blocks
from wuti.exports.xml import SCRIPT_FACTS, WORK_FACTS, Element, add, extent, facts, flow, new_root, now
from wuti.layout.direction import Direction
from wuti.results import Box, Role

_NAMESPACE = "http://schema.primaresearch.org/PAGE/gts/pagecontent/2019-07-15"
_ORDERS = {
    Direction.COLUMNS_FROM_RIGHT: ("top-to-bottom", "right-to-left"),
    Direction.COLUMNS_FROM_LEFT: ("top-to-bottom", "left-to-right"),
    Direction.ROWS_FROM_RIGHT: ("right-to-left", "top-to-bottom"),
    Direction.ROWS_FROM_LEFT: ("left-to-right", "top-to-bottom"),
}


def page_document(work: Work, layout: Layout, picture: str) -> Element:
    root, stored, runs = new_root(_NAMESPACE, "PcGts"), layout.page, list(blocks(layout))
    metadata = add(root, "Metadata")
    for tag, text in (("Creator", f"wuti {wuti.__version__}"), ("Created", now()), ("LastChange", now())):
        add(metadata, tag, text)
    _describe(metadata, facts(work, WORK_FACTS) | facts(stored, "model"))
    lines = [line for section, its in runs if section.role == Role.MAIN for line in its]
    order = _order(flow(stored, lines) if lines else Direction.COLUMNS_FROM_RIGHT)
    page = add(root, "Page", imageFilename=picture, imageWidth=stored.width, imageHeight=stored.height, **order)
    page.set("primaryLanguage", "Chinese")
    page.set("orientation", str(stored.rotation if stored.rotation <= 180 else stored.rotation - 360))
    if runs:
        group = add(add(page, "ReadingOrder"), "OrderedGroup", id="order")
        for index in range(len(runs)):
            add(group, "RegionRefIndexed", index=index, regionRef=f"r{index + 1}")
    _describe(page, facts(stored, SCRIPT_FACTS + " confidence"))
    for number, (section, its) in enumerate(runs, start=1):
        kind = "paragraph" if section.role == Role.MAIN else "marginalia"
        region = _boxed(page, "TextRegion", f"r{number}", extent(chain(*its)), type=kind, **_order(flow(stored, its)))
        _describe(region, facts(section, f"role calligrapher {SCRIPT_FACTS} confidence"))
        for index, line in enumerate(its):
            _add_line(_boxed(region, "TextLine", f"r{number}l{index + 1}", extent(line), index=index), line)
    for stamp in layout.stamps:
        region = _boxed(page, "GraphicRegion", f"stamp{stamp.id}", stamp.box, type="stamp")
        _describe(region, facts(stamp, "text"))
    return root


def _order(direction: Direction) -> dict[str, str]:
    return dict(zip(("readingDirection", "textLineOrder"), _ORDERS[direction], strict=True))


def _add_line(line: Element, characters: Sequence[StoredCharacter]) -> None:
    for character in characters:
        word = _boxed(line, "Word", f"w{character.id}", character.box)
        glyph = _boxed(word, "Glyph", f"c{character.id}", character.box)
        for element in (glyph, word):
            _say(element, character.text)
        _describe(glyph, facts(character, SCRIPT_FACTS))
    if any(character.text for character in characters):
        _say(line, "".join(character.text or "□" for character in characters))


def _boxed(parent: Element, tag: str, id: str, box: Box, **attributes: object) -> Element:
    x0, y0, x1, y1 = box
    add(element := add(parent, tag, id=id, **attributes), "Coords", points=f"{x0},{y0} {x1},{y0} {x1},{y1} {x0},{y1}")
    return element


def _say(element: Element, text: str | None) -> None:
    if text:
        add(add(element, "TextEquiv"), "Unicode", text)


def _describe(element: Element, values: dict[str, object]) -> None:
    if values:
        defined = add(element, "UserDefined")
        for name, value in values.items():
            add(defined, "UserAttribute", name=name, value=value)
