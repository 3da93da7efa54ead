"""PAGE 2019."""

import wuti
from wuti.document.direction import Direction
from wuti.document.records import Layout, Work
from wuti.document.results import Role
from wuti.writers import xml
from wuti.writers.xml import SCRIPT_FACTS, UNKNOWN, WORK_FACTS, Element, Line, Point, add, corners, facts, points

_NAMESPACE = "http://schema.primaresearch.org/PAGE/gts/pagecontent/2019-07-15"
_ORDERS = {
    Direction.COLUMNS_FROM_RIGHT: ("top-to-bottom", "right-to-left"),
    Direction.COLUMNS_FROM_LEFT: ("top-to-bottom", "left-to-right"),
    Direction.ROWS_FROM_RIGHT: ("right-to-left", "top-to-bottom"),
    Direction.ROWS_FROM_LEFT: ("left-to-right", "top-to-bottom"),
}


def page_document(work: Work, layout: Layout, picture: str) -> Element:
    root = xml.new_root(_NAMESPACE, "PcGts", f"{_NAMESPACE}/pagecontent.xsd")
    stored, runs, now = layout.page, list(xml.blocks(layout)), xml.now()
    metadata = add(root, "Metadata")
    for tag, text in (("Creator", f"wuti {wuti.__version__}"), ("Created", now), ("LastChange", now)):
        add(metadata, tag, text)
    _describe(metadata, facts(work, WORK_FACTS) | facts(stored, "model"))
    lines = [line.characters for section, _, _, its in runs if section.role == Role.MAIN for line in its]
    order = _order(xml.flow(stored, lines) if lines else Direction.COLUMNS_FROM_RIGHT)
    page = add(root, "Page", imageFilename=picture, imageWidth=stored.width, imageHeight=stored.height, **order)
    page.set("primaryLanguage", "Chinese")
    page.set("orientation", str(stored.rotation if stored.rotation <= 180 else stored.rotation - 360))
    if runs:
        group = add(add(page, "ReadingOrder"), "OrderedGroup", id="order")
        for index in range(len(runs)):
            add(group, "RegionRefIndexed", index=index, regionRef=f"r{index + 1}")
    _describe(page, facts(stored, SCRIPT_FACTS + " confidence") | xml.match_facts(stored))
    for number, (section, box, direction, its) in enumerate(runs, start=1):
        kind = "paragraph" if section.role == Role.MAIN else "marginalia"
        region = _outlined(page, "TextRegion", f"r{number}", corners(box), type=kind, **_order(direction))
        _describe(region, facts(section, f"role calligrapher {SCRIPT_FACTS} confidence"))
        for index, line in enumerate(its):
            _add_line(region, f"r{number}l{index + 1}", index, line)
    for stamp in layout.stamps:
        region = _outlined(page, "GraphicRegion", f"stamp{stamp.id}", corners(stamp.box), type="stamp")
        _describe(region, facts(stamp, "text"))
    return root


def _order(direction: Direction) -> dict[str, str]:
    return dict(zip(("readingDirection", "textLineOrder"), _ORDERS[direction], strict=True))


def _add_line(region: Element, id: str, index: int, written: Line) -> None:
    characters, outline, baseline, text = written
    line = _outlined(region, "TextLine", id, outline, index=index)
    add(line, "Baseline", points=points(baseline, ","))
    word = _outlined(line, "Word", f"{id}w", outline)
    for character in characters:
        glyph = _outlined(word, "Glyph", f"c{character.id}", corners(character.box))
        if text or not character.reading:  # eScriptorium fails on a glyph with no TextEquiv.
            _say(glyph, text and (character.text or UNKNOWN))
        if character.reading:
            _suggest(glyph, [(character.reading, character.reading_confidence), *character.alternatives])
        _describe(glyph, facts(character, SCRIPT_FACTS))
    if text:
        _say(word, text)
        _say(line, text)
    if written.reading:
        for element in [line] if text else [word, line]:  # eScriptorium would join all the texts of a word.
            _suggest(element, [(written.reading, written.confidence)])


def _outlined(parent: Element, tag: str, id: str, outline: list[Point], **attributes: object) -> Element:
    add(element := add(parent, tag, id=id, **attributes), "Coords", points=points(outline, ","))
    return element


def _say(element: Element, text: str) -> None:
    """The lowest index is the main text."""
    add(add(element, "TextEquiv", index=0), "Unicode", text)


def _suggest(element: Element, readings: list[tuple[str, float | None]]) -> None:
    for index, (text, confidence) in enumerate(readings, start=1):
        add(add(element, "TextEquiv", index=index, conf=confidence, comments=xml.MACHINE_READ), "Unicode", text)


def _describe(element: Element, values: dict[str, object]) -> None:
    if values:
        defined = add(element, "UserDefined")
        for name, value in values.items():
            add(defined, "UserAttribute", name=name, value=value)
