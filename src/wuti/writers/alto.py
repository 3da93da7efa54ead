"""ALTO 4.4."""

import wuti
from wuti.document.direction import Direction
from wuti.document.records import Layout, Work
from wuti.document.results import Box, Role
from wuti.writers import xml
from wuti.writers.xml import MACHINE_READ, SCRIPT_FACTS, UNKNOWN, WORK_FACTS, Element, Line, add, facts, points

_NAMESPACE = "http://www.loc.gov/standards/alto/ns-v4#"
_SCHEMA = "http://www.loc.gov/standards/alto/v4/alto.xsd"
_BASE_DIRECTIONS = {Direction.ROWS_FROM_RIGHT: "rtl", Direction.ROWS_FROM_LEFT: "ltr"}


def alto_document(work: Work, layout: Layout, picture: str) -> Element:
    root, stored, runs = xml.new_root(_NAMESPACE, "alto", _SCHEMA), layout.page, list(xml.blocks(layout))
    root.set("SCHEMAVERSION", "4.4")
    _describe(add(root, "Description"), work, picture, stored.model)
    tags, tag_ids = add(root, "Tags"), dict[tuple[str, object], str]()

    def tagged(named: dict[str, object]) -> str | None:
        for kind, label in named.items():
            if (kind, label) not in tag_ids:
                tag_ids[kind, label] = f"tag{len(tag_ids) + 1}"
                add(tags, "OtherTag", ID=tag_ids[kind, label], TYPE=kind, LABEL=label)
        return " ".join(tag_ids[fact] for fact in named.items()) or None

    if runs:
        group = add(add(root, "ReadingOrder"), "OrderedGroup", ID="order")
        for number in range(1, len(runs) + 1):
            add(group, "ElementRef", ID=f"order{number}", REF=f"b{number}")
    size = {"WIDTH": stored.width, "HEIGHT": stored.height}
    page = add(add(root, "Layout"), "Page", ID=f"p{stored.id}", PHYSICAL_IMG_NR=stored.page, LANG="zh", **size)
    space = add(page, "PrintSpace", HPOS=0, VPOS=0, **size)
    for number, (section, box, running, lines) in enumerate(runs, start=1):
        direction = _BASE_DIRECTIONS.get(running, "ttb")
        # kraken takes a region's type from the tag called so, and eScriptorium from the first.
        named = {"type": section.role} | facts(section, f"role calligrapher {SCRIPT_FACTS}")
        references = tagged(named | (xml.match_facts(stored) if section.role == Role.MAIN else {}))
        block = _boxed(space, "TextBlock", f"b{number}", box, TAGREFS=references, BASEDIRECTION=direction)
        for index, written in enumerate(lines, start=1):
            characters, outline, baseline, text = written
            id, box = f"b{number}l{index}", xml.extent(characters)
            line = _boxed(block, "TextLine", id, box, BASEDIRECTION=direction, BASELINE=points(baseline, " "))
            add(add(line, "Shape"), "Polygon", POINTS=points(outline, " "))
            string = _boxed(line, "String", f"{id}w", box, CONTENT=text or written.reading)
            if written.reading and not text:
                string.attrib.update({"WC": str(written.confidence), "TAGREFS": tagged({"text": MACHINE_READ}) or ""})
            elif written.reading:
                add(string, "ALTERNATIVE", written.reading, PURPOSE=MACHINE_READ)
            _add_glyphs(string, written)
    for stamp in layout.stamps:
        _boxed(space, "Illustration", f"stamp{stamp.id}", stamp.box, TYPE="stamp", TAGREFS=tagged(facts(stamp, "text")))
    return root


def _add_glyphs(string: Element, written: Line) -> None:
    """Where a line has a person's text, the machine's reading is only among the variants."""
    for it in written.characters:
        if written.text:  # A Glyph holds exactly one code point.
            single = it.text and (len(it.text) == 1 or it.text[0].isalpha()) and it.text[0]
            glyph, variants = _boxed(string, "Glyph", f"c{it.id}", it.box, CONTENT=single or UNKNOWN), it.suggestions
        else:
            glyph = _boxed(
                string, "Glyph", f"c{it.id}", it.box, CONTENT=it.reading or UNKNOWN, GC=it.reading_confidence
            )
            variants = it.alternatives
        for text, probability in variants or ():
            add(glyph, "Variant", CONTENT=text, VC=probability)


def _describe(description: Element, work: Work, picture: str, model: str) -> None:
    add(description, "MeasurementUnit", "pixel")
    add(source := add(description, "sourceImageInformation"), "fileName", picture)
    for name, value in facts(work, WORK_FACTS).items():
        add(source, "documentIdentifier", str(value), documentIdentifierLocation=name)
    add(processing := add(description, "Processing", ID="wuti"), "processingDateTime", xml.now())
    add(processing, "processingStepSettings", f"model {model}")
    add(software := add(processing, "processingSoftware"), "softwareName", "wuti")
    add(software, "softwareVersion", wuti.__version__)


def _boxed(parent: Element, tag: str, id: str, box: Box, **attributes: object) -> Element:
    x0, y0, x1, y1 = box
    return add(parent, tag, ID=id, HPOS=x0, VPOS=y0, WIDTH=x1 - x0, HEIGHT=y1 - y0, **attributes)
