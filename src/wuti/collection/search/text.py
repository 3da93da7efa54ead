"""Finds works and characters."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeVar, overload

from sqlalchemy import ColumnElement, Connection, FromClause, Select, Table, exists, false, func, or_, select

from wuti.collection.db import queries
from wuti.collection.db.database import Database
from wuti.collection.db.queries import Condition
from wuti.collection.db.schema import books, characters, pages, sections, works
from wuti.collection.edit.labels import label_values
from wuti.document.errors import CollectionError
from wuti.document.records import StoredCharacter, StoredPage, Work
from wuti.document.scripts import NONE
from wuti.text.characters import is_written, split_characters, with_selectors
from wuti.text.forms import forms, pattern
from wuti.text.names import spellings

_CHUNK, _LONGEST_TEXT = 500, 100


Record = TypeVar("Record", bound=Work | StoredPage | StoredCharacter)


class Matches(Sequence[Record]):
    """Counted at once, and read from the database only as they are used."""

    def __init__(self, database: Database, table: Table, read: Callable[..., Iterable[Record]], ids: Sequence[int]):
        self._database, self._table, self._read, self._ids = database, table, read, ids

    def __len__(self) -> int:
        return len(self._ids)

    @overload
    def __getitem__(self, index: int) -> Record: ...
    @overload
    def __getitem__(self, index: slice) -> list[Record]: ...
    def __getitem__(self, index: int | slice) -> Record | list[Record]:
        return list(self._load(self._ids[index])) if isinstance(index, slice) else self[index : index + 1 or None][0]

    def __iter__(self) -> Iterator[Record]:
        return self._load(self._ids)

    def __repr__(self) -> str:
        return f"<{len(self)} {self._table.name}>"

    def _load(self, ids: Sequence[int]) -> Iterator[Record]:
        for start in range(0, len(ids), _CHUNK):
            chunk = ids[start : start + _CHUNK]
            with self._database.reading() as connection:
                records = {record.id: record for record in self._read(connection, self._table.c.id.in_(chunk))}
            yield from (records[id] for id in chunk if id in records)


@dataclass(frozen=True)
class Query:
    text: str | None = None
    script: str | None = None
    calligrapher: str | None = None
    title: str | None = None
    exact: bool = False
    suggested: bool = True
    characters: bool = False
    across_hands: bool = False


class Found:
    """Works and characters, each looked for when first asked for."""

    def __init__(self, database: Database, query: Query) -> None:
        words = (query.text, query.script, query.calligrapher, query.title)
        if max(len(text or "") for text in words) > _LONGEST_TEXT:
            raise CollectionError(f"a search takes at most {_LONGEST_TEXT} characters")
        label_values(query.script)
        self._database, self._query = database, query

    @cached_property
    def works(self) -> Matches[Work]:
        with self._database.reading() as connection:
            conditions = list(_work_conditions(connection, self._query))
        return _works(self._database, select(works.c.id).where(*conditions).order_by(works.c.id))

    @cached_property
    def pages(self) -> Matches[StoredPage]:
        """Those with the text in their file's name, or at the start of a note of their own."""
        with self._database.reading() as connection:
            conditions = [_names_page(self._query), *_work_conditions(connection, replace(self._query, text=None))]
            query = select(pages.c.id).join(works).where(*conditions).order_by(pages.c.work_id, pages.c.place)
            return Matches(self._database, pages, queries.load_pages, _ids(connection, query))

    @cached_property
    def characters(self) -> Matches[StoredCharacter]:
        with self._database.reading() as connection:
            ids = _character_ids(connection, self._query) if self._query.text or self._query.characters else []
        return Matches(self._database, characters, queries.load_characters, ids)

    def __repr__(self) -> str:
        return f"Found(works={self.works}, characters={self.characters})"


def to_review(database: Database) -> Matches[Work]:
    predicted = func.coalesce(works.c.predicted, NONE)
    disputed = works.c.label.is_not(None) & works.c.label.not_in([predicted, func.coalesce(works.c.also, predicted)])
    order = (disputed.desc(), func.coalesce(works.c.confidence, 0), works.c.id)
    return _works(database, select(works.c.id).where(~works.c.reviewed).order_by(*order))


def characters_to_review(database: Database, work: int | None, page: int | None) -> Matches[StoredCharacter]:
    confidence = characters.c.reading_confidence
    query = select(characters.c.id).where(confidence.is_not(None), characters.c.text.is_(None))
    with database.reading() as connection:
        if work is not None:
            its_pages = select(pages.c.id).where(pages.c.work_id == queries.row_of(connection, works, work).id)
            query = query.where(characters.c.page_id.in_(its_pages))
        if page is not None:
            query = query.where(characters.c.page_id == queries.row_of(connection, pages, page).id)
        ids = _ids(connection, query.order_by(confidence, characters.c.id))
    return Matches(database, characters, queries.load_characters, ids)


def _works(database: Database, query: Select[Any]) -> Matches[Work]:
    with database.reading() as connection:
        return Matches(database, works, queries.load_works, _ids(connection, query))


def _ids(connection: Connection, query: Select[Any]) -> list[int]:
    return list(connection.scalars(query).all())


def _holds(column: ColumnElement[Any], text: str, query: Query) -> Condition:
    # SQLite's own GLOB spares most rows the call back into Python.
    first = next(filter(str.isalnum, text), None)
    possible = column.op("GLOB", is_comparison=True)(f"*[{''.join(forms(first))}]*") if first else column.is_not(None)
    return possible & column.regexp_match(pattern(text, query.exact))


def _titled(text: str, query: Query) -> Condition:
    its_books = select(books.c.id).where(_holds(books.c.title, text, query))
    return _holds(works.c.title, text, query) | works.c.book_id.in_(its_books)


def _noted(table: Table, text: str) -> Condition:
    note = func.json_each(table.c.notes).table_valued("value")
    return exists().where(func.instr(func.lower(note.c.value), func.lower(text)) == 1)


def _names_page(query: Query) -> Condition:
    if not (text := query.text):
        return false()
    in_path = func.instr(func.lower(pages.c.source), func.lower(text)) > 0
    return (in_path & pages.c.source.regexp_match(f"(?i){re.escape(text)}[^/]*$")) | _noted(pages, text)


def _in_script(query: Query, script: ColumnElement[Any], subscript: ColumnElement[Any]) -> Condition:
    """A script finds its sub-scripts too, and a sub-script only itself."""
    label = label_values(query.script)
    if label["subscript"]:
        return _holds(subscript, label["subscript"].rstrip("书書体體"), query)
    return script.is_(None) if label["label"] in (None, NONE) else script == label["label"]


def _names(connection: Connection, query: Query) -> list[str]:
    """The calligraphers whose names hold the one asked for, or are another spelling of it."""
    asked, known = query.calligrapher or "", queries.calligraphers(connection)
    holding = re.compile(pattern(asked, query.exact)).search
    return [*filter(holding, known), *([] if query.exact else spellings(asked, known))]


def _work_conditions(connection: Connection, query: Query) -> Iterator[Condition]:
    def having(table: FromClause, *where: Condition) -> Condition:
        return works.c.id.in_(select(pages.c.work_id).select_from(table).where(*where))

    if query.text:
        columns = (works.c.transcription, works.c.calligrapher, works.c.dynasty, works.c.subscript)
        noted = _noted(works, query.text) | having(pages, _names_page(query))
        noted |= having(pages, _holds(pages.c.transcription, query.text, query))
        yield or_(_titled(query.text, query), noted, *(_holds(column, query.text, query) for column in columns))
    if query.title:
        yield _titled(query.title, query)
    if query.calligrapher:
        names = _names(connection, query)
        yield works.c.calligrapher.in_(names) | having(sections.join(pages), sections.c.calligrapher.in_(names))
    if query.script:
        places = [_in_script(query, queries.WORK_SCRIPT, works.c.subscript)]
        for table, source in ((pages, pages), (sections, sections.join(pages))):
            labelled = _in_script(query, func.nullif(table.c.label, NONE), table.c.subscript)
            places.append(having(source, table.c.label.is_not(None), labelled))
        yield or_(*places)


def says(table: FromClause, wanted: Iterable[str], suggested: bool) -> Condition:
    """By a person's text or, where there is none, by the machine's reading."""
    written = table.c.text.in_(with_selectors(wanted := sorted(wanted)))
    return written | (table.c.suggested.in_(wanted) & table.c.text.is_(None)) if suggested else written


def _says(table: FromClause, character: str, query: Query) -> Condition:
    return says(table, [character] if query.exact else forms(character), query.suggested)


def _character_ids(connection: Connection, query: Query) -> list[int]:
    """The boxes that say the text, one after another on a page."""
    conditions: list[Condition] = []
    if query.script:
        conditions.append(_in_script(query, queries.CHARACTER_SCRIPT, queries.CHARACTER_SUBSCRIPT))
    if query.title:
        conditions.append((works.c.id + 0).in_(select(works.c.id).where(_titled(query.title, query)).correlate(None)))
    if query.calligrapher:
        conditions.append(queries.HAND.in_(_names(connection, query)))
    source = queries.CHARACTERS_IN_PLACE if conditions or query.across_hands else characters
    found = select(characters.c.id).select_from(source).where(*conditions)
    if query.across_hands:  # Unnamed hands are told apart by their works.
        turn = func.row_number().over(partition_by=func.coalesce(queries.HAND, works.c.id), order_by=characters.c.id)
        found = found.order_by(turn, queries.HAND.is_(None), queries.HAND)
    # The sum keeps SQLite from walking every character in this order, in place of using the index of texts.
    found = found.order_by(characters.c.page_id + 0, characters.c.position)
    if not query.text:
        return _ids(connection, found)
    if not (phrase := [*filter(is_written, split_characters(query.text))]):
        return []
    found = found.where(_says(characters, phrase[0], query))
    if len(phrase) == 1:
        return _ids(connection, found)
    # Each character's places come from the index of texts alone, which is far quicker than visiting neighbours.
    other = characters.alias()
    for offset, character in enumerate(phrase[1:], start=1):
        places = select(_place(other)).where(_says(other, character, query))
        found = found.where((_place(characters) + offset).in_(places))
    starts = found.with_only_columns(characters.c.page_id, characters.c.position).order_by(None).subquery()
    within = other.c.position.between(starts.c.position, starts.c.position + len(phrase) - 1)
    runs = select(other.c.id).select_from(starts.join(other, (other.c.page_id == starts.c.page_id) & within))
    return list(dict.fromkeys(_ids(connection, runs.order_by(other.c.page_id + 0, other.c.position))))


def _place(table: FromClause) -> ColumnElement[int]:
    return table.c.page_id * 2**24 + table.c.position
