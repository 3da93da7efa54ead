"""From tables to records. The rules by which labels are inherited are here, and nowhere else."""

from collections.abc import Iterator, Sequence
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, Select, Table, case, func, select

from wuti.collection.db.schema import CORNERS, SCORES, books, characters, failures, pages, sections, stamps, works
from wuti.document.errors import NotFoundError
from wuti.document.records import Failed, Layout, Stamp, StoredCharacter, StoredPage, StoredSection, Summary, Work
from wuti.document.results import Role
from wuti.document.scripts import NONE
from wuti.io.files import readable

Condition = ColumnElement[bool]


def _inherited(name: str, *owners: tuple[Table, Condition | bool]) -> ColumnElement[Any]:
    """From the first owner that has a label and may pass it on."""
    return case(*((table.c.label.is_not(None) & passes, table.c[name]) for table, passes in owners))


def _script(label: ColumnElement[Any], predicted: ColumnElement[Any]) -> ColumnElement[Any]:
    return func.nullif(func.coalesce(label, predicted), NONE)


_MAIN = sections.c.role == Role.MAIN
# A work's label says nothing of its covers, and a page's nothing of a colophon, or of a title in another script.
_OF_PAGE = ((pages, True), (works, pages.c.characters > 0))
_SPEAKS_FOR_SECTION = _MAIN & ~(pages.c.mixed & (sections.c.predicted != pages.c.predicted))
_OF_SECTION = ((sections, True), (pages, _SPEAKS_FOR_SECTION), (works, _SPEAKS_FOR_SECTION))
_OF_CHARACTER = ((characters, True), *_OF_SECTION)

WORK_SCRIPT = _script(works.c.label, works.c.predicted)
SECTION_SCRIPT = _script(_inherited("label", *_OF_SECTION), sections.c.predicted)
CHARACTER_SCRIPT = _script(_inherited("label", *_OF_CHARACTER), sections.c.predicted)
CHARACTER_SUBSCRIPT = _inherited("subscript", *_OF_CHARACTER)
HAND = func.coalesce(sections.c.calligrapher, case((_MAIN, works.c.calligrapher)))
IN_HAND_OF_WORK = _MAIN & HAND.is_not_distinct_from(works.c.calligrapher)
CHARACTERS_IN_PLACE = (
    characters.join(sections, sections.c.id == characters.c.section_id)
    .join(pages, pages.c.id == characters.c.page_id)
    .join(works)
)


def _labels(owners: Sequence[tuple[Table, Condition | bool]], predicted: ColumnElement[Any]) -> list[Any]:
    label, subscript = (_inherited(name, *owners).label(name) for name in ("label", "subscript"))
    inherited = owners[0][0].c.label.is_(None) & label.is_not(None)
    return [_script(label, predicted).label("script"), label, subscript, inherited.label("inherited")]


def _columns(table: Table, names: str) -> list[Any]:
    return [table.c[name] for name in names.split()]


def _of_own_pages(value: ColumnElement[Any]) -> Select[Any]:
    return select(value).where(pages.c.work_id == works.c.id).correlate(works)


_WORKS = select(
    *_columns(works, "id title calligrapher dynasty kind label subscript predicted confidence also mixed"),
    *_columns(works, "transcription viewing_direction notes reviewed revision with_inscriptions"),
    books.c.title.label("book"),
    WORK_SCRIPT.label("script"),
    _of_own_pages(func.count()).label("pages"),
    _of_own_pages(func.coalesce(func.sum(pages.c.characters), 0)).label("characters"),
    _of_own_pages(pages.c.id).order_by(pages.c.place, pages.c.id).limit(1).label("first_page"),
).select_from(works.outerjoin(books))

_PAGES = select(
    *_columns(pages, "id work_id source caption status width height rotation direction predicted confidence also"),
    *_columns(pages, "mixed scores model characters notes corrected revision reordered transcription match"),
    pages.c.number.label("page"),
    works.c.title.label("work"),
    *_labels(_OF_PAGE, pages.c.predicted),
).select_from(pages.join(works))

_SECTIONS = select(
    *_columns(sections, "id page_id role predicted confidence"),
    HAND.label("calligrapher"),
    *_labels(_OF_SECTION, sections.c.predicted),
).select_from(sections.join(pages).join(works))

_CHARACTERS = select(
    *_columns(characters, "id text page_id section_id position line placed typed reading_confidence"),
    characters.c.suggested.label("reading"),
    *_columns(pages, "work_id source"),
    pages.c.number.label("page"),
    works.c.title.label("work"),
    HAND.label("calligrapher"),
    sections.c.role,
    *_labels(_OF_CHARACTER, sections.c.predicted),
    *characters.c[(*CORNERS, *SCORES, "suggestions")],
).select_from(CHARACTERS_IN_PLACE)


def load_works(connection: Connection, *where: Condition) -> Iterator[Work]:
    return (Work(**row) for row in connection.execute(_WORKS.where(*where).order_by(works.c.id)).mappings())


def load_pages(connection: Connection, *where: Condition) -> Iterator[StoredPage]:
    query = _PAGES.where(*where).order_by(pages.c.work_id, pages.c.place, pages.c.id)
    return (StoredPage(**row) for row in connection.execute(query).mappings())


def load_characters(connection: Connection, *where: Condition) -> Iterator[StoredCharacter]:
    query = _CHARACTERS.where(*where).order_by(pages.c.work_id, pages.c.place, pages.c.id, characters.c.position)
    rows = connection.execute(query)
    names = list(rows.keys())[: -len(CORNERS) - len(SCORES) - 1]
    for row in rows:
        box, values = row[len(names) : -len(SCORES) - 1], row[-len(SCORES) - 1 : -1]
        scored = values[0] is not None
        yield StoredCharacter(
            **dict(zip(names, row, strict=False)),
            box=box,
            suggestions=row[-1] and [*map(tuple, row[-1])],
            scores=dict(zip(SCORES, values, strict=True)) if scored else None,
            predicted=SCORES[values.index(max(values))] if scored else None,
        )


def load_layout(connection: Connection, page: StoredPage, *where: Condition) -> Layout:
    """With the characters that meet the conditions."""
    on_page = characters.c.page_id == page.id
    hull = (func.min(characters.c.x0), func.min(characters.c.y0), func.max(characters.c.x1), func.max(characters.c.y1))
    boxes = select(characters.c.section_id, *hull).where(on_page).group_by(characters.c.section_id)
    rows = {row.id: row for row in connection.execute(_SECTIONS.where(sections.c.page_id == page.id))}
    impressions = connection.execute(select(stamps).where(stamps.c.page_id == page.id).order_by(stamps.c.id))
    return Layout(
        page,
        [
            StoredSection(**rows[id]._mapping, box=tuple(box))
            for id, *box in connection.execute(boxes.order_by(func.min(characters.c.position)))
        ],
        list(load_characters(connection, on_page, *where)),
        [Stamp(row.id, page.id, (row.x0, row.y0, row.x1, row.y1), row.text) for row in impressions],
    )


def load_order(connection: Connection, page_id: int) -> list[tuple[int, int]]:
    """Each character's number and line, in reading order."""
    query = select(characters.c.id, characters.c.line).where(characters.c.page_id == page_id)
    return [(id, line) for id, line in connection.execute(query.order_by(characters.c.position)).all()]


def row_of(connection: Connection, table: Table, id: int) -> Row[Any]:
    if isinstance(id, str):
        raise TypeError(f"{table.name} are named by their numbers, which `search` finds, and not as {id!r}")
    if not 0 < id < 2**63 or not (row := connection.execute(select(table).where(table.c.id == id)).first()):
        raise NotFoundError(f"there is no {table.name.removesuffix('s')} {id}")
    return row


def load_work(connection: Connection, id: int) -> Work:
    return next(load_works(connection, works.c.id == row_of(connection, works, id).id))


def load_page(connection: Connection, id: int) -> StoredPage:
    return next(load_pages(connection, pages.c.id == row_of(connection, pages, id).id))


def calligraphers(connection: Connection) -> list[str]:
    """Every name that a work or section has, as it is spelt."""
    works_names, sections_names = (
        select(it.c.calligrapher).where(it.c.calligrapher.is_not(None)) for it in (works, sections)
    )
    return list(connection.scalars(works_names.union(sections_names)))


def summarise(connection: Connection) -> Summary:
    query = select(WORK_SCRIPT, func.count(), func.count(works.c.label)).group_by(WORK_SCRIPT)
    scripts = connection.execute(query).all()
    page_count, character_count = connection.execute(select(func.count(), func.sum(pages.c.characters))).one()
    failed = connection.execute(select(failures).order_by(failures.c.id))
    return Summary(
        works=sum(count for _, count, _ in scripts),
        pages=page_count,
        characters=character_count or 0,
        failed=[Failed(readable(row.origin), row.number, row.cause) for row in failed],
        books=connection.scalar(select(func.count(works.c.book_id.distinct()))) or 0,
        labelled=sum(labelled for _, _, labelled in scripts),
        scripts={script or NONE: count for script, count, _ in scripts},
    )
