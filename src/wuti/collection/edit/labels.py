"""What a person can say of works, pages, sections and characters."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import islice
from typing import Any, TypedDict, Unpack

from sqlalchemy import Table, exists, select

from wuti.collection.db.schema import characters, files, pages, sections, stamps, works
from wuti.collection.edit.history import Journal, Values
from wuti.collection.edit.transcription import Fit, lay_text, text_runs
from wuti.collection.ingest.storing import book_id
from wuti.document.errors import CollectionError, ConflictError
from wuti.document.results import UNREAD, Role
from wuti.document.scripts import NONE, SCRIPTS
from wuti.text.alignment import tokens
from wuti.text.characters import is_written, split_characters
from wuti.text.spelling import Kind, parse_kind, parse_script


class WorkDetails(TypedDict, total=False):
    title: str | None
    book: str | None
    calligrapher: str | None
    dynasty: str | None
    kind: str | None
    script: str | None
    notes: dict[str, str]
    reviewed: bool


class SectionDetails(TypedDict, total=False):
    role: str
    calligrapher: str | None
    script: str | None


class CharacterDetails(TypedDict, total=False):
    text: str | None
    script: str | None


def label_values(script: str | None) -> dict[str, Any]:
    if not (label := parse_script(script or "")):
        raise CollectionError(f"{script!r} is no script that wuti knows; try {', '.join(SCRIPTS)}, or such as 章草")
    return {"label": label.script, "subscript": label.subscript}


def parse_role(role: str) -> Role:
    if role not in tuple(Role):
        raise CollectionError(f"a role is {' or '.join(Role)}, not {role!r}")
    return Role(role)


class Labeller:
    """An empty text or None clears a value, and what is not named stays."""

    def __init__(self, journal: Journal) -> None:
        self._journal = journal

    @property
    def id(self) -> int | None:
        """The edit's number in the history, once anything has changed."""
        return self._journal.id

    def expect(self, *, page: int = 0, work: int = 0, revision: int) -> None:
        """Refuses the edit if the page or work has changed since it was read at this revision."""
        if self._journal.row(pages if page else works, page or work)["revision"] != revision:
            raise ConflictError(f"this {'page' if page else 'work'} has been changed elsewhere since it was opened")

    def set_work(self, id: int, **details: Unpack[WorkDetails]) -> None:
        values = _values(details, WorkDetails)
        if "book" in values:
            values["book_id"] = book_id(self._journal.connection, values.pop("book"))
        if kind := values.get("kind"):
            values["kind"] = parse_kind(kind)
            if not values["kind"]:
                raise CollectionError(f"a work's kind is one of {', '.join(Kind)}, not {kind!r}")
        self._set_work(id, values)

    def set_page(self, id: int, *, script: str | None) -> None:
        self._set(pages, id, label_values(script))

    def set_section(self, id: int, **details: Unpack[SectionDetails]) -> None:
        values = _values(details, SectionDetails)
        self._set(sections, id, values | ({"role": parse_role(values["role"])} if "role" in values else {}))

    def set_character(self, id: int, **details: Unpack[CharacterDetails]) -> None:
        values = _values(details, CharacterDetails)
        if "text" in values:
            written = list(split_characters(text := values["text"] or ""))
            if text and not (len(written) == 1 and is_written(text)):
                raise CollectionError(f"a box holds one character, not {text!r}")
            values |= {"text": "".join(written) or None, "typed": bool(text)}
        self._set(characters, id, values)

    def type_text(self, ids: Sequence[int], text: str) -> None:
        """Gives each of these characters the next of the text. An empty text clears them all."""
        written = [character for character, _ in tokens(text)] if text else [""] * len(ids)
        if len(written) != len(ids):
            raise CollectionError(
                f"{text!r} has {len(written)} Chinese characters, and there are {len(ids)} boxes for it"
            )
        for id, character in zip(ids, written, strict=True):
            self.set_character(id, text=character)

    def accept(self, work: int, script: str | None = None) -> None:
        """Marks a work as reviewed, in this script. By default that is its label, or else its prediction."""
        row = self._journal.row(works, work)
        values = label_values(script or row["label"] or row["predicted"] or NONE)
        same = values["label"] == row["label"] and not values["subscript"]  # Agreeing keeps a sub-script.
        self._set_work(work, {"reviewed": True} | ({} if same else values))

    def accept_reading(self, page: int) -> list[int]:
        """The machine's reading becomes the text of each character that has none, as if typed. Gives their numbers."""
        blank = (characters.c.page_id == self._journal.row(pages, page)["id"]) & characters.c.text.is_(None)
        rows = self._journal.rows(characters, blank, characters.c.suggested != UNREAD, order=characters.c.position)
        for row in rows:
            self._journal.update(characters, row, text=row["suggested"], typed=True)
        return [row["id"] for row in rows]

    def _set_work(self, id: int, values: dict[str, Any]) -> None:
        row = self._journal.row(works, id)
        if any(row[name] != value for name, value in values.items()):
            self._journal.update(works, row, **values, curated=True)

    def _set(self, table: Table, id: int, values: dict[str, Any]) -> None:
        self._journal.update(table, self._journal.row(table, id), **values)

    def transcribe(self, work: int, text: str | None = None, *, inscriptions: bool | None = None) -> Fit:
        """Lays a text, or again the stored one, over the work's main characters, or over all with `inscriptions`.

        The stored text is by default laid as it was before. A new one also replaces its pages' own transcriptions.
        """
        row, is_new = self._journal.row(works, work), text is not None
        text, inscriptions = _text_to_lay(f"work {work}", row, text, inscriptions)
        self._set_work(work, {"transcription": text or None, "with_inscriptions": inscriptions})
        for page in self._pages_of(work) if is_new else ():
            self._journal.update(pages, page, transcription=None)
        runs = [(pages.c.id.in_(ids), part) for ids, part in self._by_leaf(row, text)]
        return lay_text(self._journal, runs or [(pages.c.work_id == work, text)], inscriptions)

    def transcribe_page(self, page: int, text: str | None = None, *, inscriptions: bool | None = None) -> Fit:
        """Like `transcribe`, for one page. The work's transcription stays, and no longer reaches this page."""
        text, inscriptions = _text_to_lay(f"page {page}", self._journal.row(pages, page), text, inscriptions)
        self._set(pages, page, {"transcription": text or None, "with_inscriptions": inscriptions})
        return lay_text(self._journal, [(pages.c.id == page, text)], inscriptions, own=True)

    def _by_leaf(self, work: Values, text: str) -> list[tuple[list[int], str]]:
        """A text that a catalog gave leaf by leaf stays so, even if corrected, while it keeps its lines."""
        runs, lines = text_runs(self._pages_of(work["id"])), text.split("\n")
        if text == work["catalogued"].get("transcription"):
            return runs
        counts = [part.count("\n") + 1 for _, part in runs]
        if len(runs) < 2 or sum(counts) != len(lines):
            return []
        rest = iter(lines)
        parts = ["\n".join(islice(rest, count)) for count in counts]
        pairs = list(zip(runs, parts, strict=True))
        corrected = all(SequenceMatcher(None, old, new, autojunk=False).quick_ratio() > 0.5 for (_, old), new in pairs)
        return [(ids, new) for (ids, _), new in pairs] if corrected else []

    def _pages_of(self, work: int) -> list[Values]:
        return self._journal.rows(pages, pages.c.work_id == work, order=pages.c.place)

    def reorder_page(self, page: int, position: int) -> None:
        """Moves it to this place among its work's pages, counted from 1. Each page keeps its characters' text."""
        row = self._journal.row(pages, page)
        before, work = self._pages_of(row["work_id"]), self._journal.row(works, row["work_id"])
        (after := [it for it in before if it["id"] != page]).insert(max(position, 1) - 1, row)
        if after == before:
            return
        # The pages exchange their places, so one that is added later still finds its own by its name.
        last = ""
        for it, other in zip(after, before, strict=True):
            self._journal.update(pages, it, place=(last := max(other["place"], last + "\x01")), arranged=True)
        if work["transcription"] and work["transcription"] == work["catalogued"].get("transcription"):
            text = "\n".join(part for _, part in text_runs(after))
            self._set_work(
                work["id"], {"transcription": text, "catalogued": work["catalogued"] | {"transcription": text}}
            )

    def move_page(self, id: int, work: int | None = None) -> int:
        """To another work or, by default, to a new one of its own. Gives that work's number."""
        page = self._journal.row(pages, id)
        title = self._journal.row(works, work or page["work_id"])["title"]
        work = work or self._journal.insert(works, {"title": title, "curated": True})
        self._journal.update(pages, page, work_id=work)
        drop_if_empty(self._journal, page["work_id"])
        return work

    def remove_page(self, id: int) -> None:
        """Its file stays where it is. A work goes with its last page."""
        page = self._journal.row(pages, id)
        for table in (characters, sections, stamps, files):
            for row in self._journal.rows(table, table.c.page_id == id):
                self._journal.delete(table, row)
        self._journal.delete(pages, page)
        drop_if_empty(self._journal, page["work_id"])

    def remove_work(self, id: int) -> None:
        for page in self._journal.rows(pages, pages.c.work_id == self._journal.row(works, id)["id"]):
            self.remove_page(page["id"])


def _text_to_lay(name: str, row: Values, text: str | None, inscriptions: bool | None) -> tuple[str, bool]:
    if text is None and row["transcription"] is None:
        raise CollectionError(f"{name} has no transcription of its own yet")
    if inscriptions is None:
        inscriptions = text is None and row["with_inscriptions"]
    text = (row["transcription"] if text is None else text).strip()
    if text and not tokens(text):
        raise CollectionError(f"{text[:40]!r} holds no Chinese characters")
    return text, inscriptions


def drop_if_empty(journal: Journal, work_id: int) -> None:
    if not journal.connection.scalar(select(exists().where(pages.c.work_id == work_id))):
        journal.delete(works, journal.row(works, work_id))


def _values(details: Any, allowed: type) -> dict[str, Any]:
    if unknown := set(details) - set(allowed.__annotations__):
        raise TypeError(f"unknown details: {', '.join(sorted(unknown))}")
    values = {name: value.strip() or None if isinstance(value, str) else value for name, value in details.items()}
    if "script" in values:
        values |= label_values(values.pop("script"))
    return values
