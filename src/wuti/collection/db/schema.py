"""The tables. Any change here needs a migration, and a new `REVISION`.

`label`, `subscript` and `text` are a person's; `predicted`, the scores, `suggested` and `match` are a model's.
Neither ever overwrites the other.
"""

from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Dialect,
    Float,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    TypeDecorator,
    UniqueConstraint,
    text,
)

from wuti.document.scripts import SCRIPTS

REVISION = "3"
CORNERS = ("x0", "y0", "x1", "y1")
SCORES = tuple(script.value for script in SCRIPTS)

metadata = MetaData(naming_convention={"ix": "%(table_name)s_by_%(column_0_name)s"})


class FileName(TypeDecorator[str]):
    """A path, which unlike SQLite's text need not be valid Unicode."""

    impl, cache_ok = LargeBinary, True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> bytes | None:
        return None if value is None else value.encode("utf-8", "surrogatepass")

    def process_result_value(self, value: bytes | None, dialect: Dialect) -> str | None:
        return None if value is None else value.decode("utf-8", "surrogatepass")


def _table(name: str, *columns: Any) -> Table:
    # A number is never used twice, so the history can put a removed row back.
    return Table(name, metadata, Column("id", Integer, primary_key=True), *columns, sqlite_autoincrement=True)


def _texts(*names: str) -> list[Column[str]]:
    return [Column(name, Text) for name in names]


def _integers(*names: str) -> list[Column[int]]:
    return [Column(name, Integer, nullable=False, default=0) for name in names]


def _flags(*names: str) -> list[Column[bool]]:
    return [Column(name, Boolean, nullable=False, default=False) for name in names]


def _mapping(name: str) -> Column[Any]:
    return Column(name, JSON, nullable=False, default=dict)


def _owner(table: str, index: bool = True) -> Column[int]:
    return Column(f"{table}_id", Integer, ForeignKey(f"{table}s.id"), nullable=False, index=index)


def _verdict() -> list[Column[Any]]:
    scores = Column("scores", JSON(none_as_null=True))
    return [*_texts("predicted", "also"), Column("confidence", Float), *_flags("mixed"), scores]


def _sparse_index(table: str, *columns: str) -> Index:
    return Index(f"{table}_by_{columns[0]}", *columns, sqlite_where=text(f"{columns[0]} IS NOT NULL"))


models = Table("models", metadata, Column("version", Text, primary_key=True), _mapping("calibration"))

books = _table("books", Column("title", Text, nullable=False, unique=True))

works = _table(
    "works",
    *_texts("grouping"),  # What first gathered its pages: a file, a folder or a manifest.
    Column("book_id", Integer, ForeignKey("books.id"), index=True),
    *_texts("title", "calligrapher", "dynasty", "kind", "label", "subscript", "viewing_direction"),
    *_flags("curated", "reviewed", "stale"),  # Curated: edited by hand. Stale: its verdict is out of date.
    *_integers("revision"),
    *_verdict(),
    *_texts("transcription"),
    *_flags("with_inscriptions"),  # The transcription covers them too.
    _mapping("notes"),
    _mapping("catalogued"),  # What catalogs last wrote here, to tell its corrections from a person's.
    Index("works_by_stale", "stale"),
)

pages = _table(
    "pages",
    _owner("work", index=False),
    Column("place", Text, nullable=False),  # Sorts a work's pages.
    *_integers("number", "width", "height", "rotation", "characters", "revision"),
    *_texts("source", "caption", "status", "direction", "label", "subscript"),
    *_flags("corrected"),  # A person has touched its layout or text, so no analysis may replace them.
    *_flags("reordered", "arranged"),  # A person has set the order of its characters; its place in its work.
    *_texts("transcription"),  # Its own, in place of its part of the work's.
    *_flags("with_inscriptions"),
    Column("match", JSON(none_as_null=True)),
    Column("manifest", FileName),
    Column("pixels", Text, nullable=False, index=True),
    Column("model", Text, ForeignKey("models.version"), nullable=False),
    *_verdict(),
    _mapping("tally"),
    _mapping("notes"),
    _mapping("claim"),  # All that catalogs' rows have said of it.
    _mapping("catalogued"),
    Index("pages_by_source", "source"),
    _sparse_index("pages", "manifest"),
    Index("pages_by_work_id", "work_id", "place"),
    _sparse_index("pages", "label"),
)

files = _table(
    "files",
    _owner("page"),
    Column("path", FileName, nullable=False),  # Absolute, or relative to the collection if it lies inside.
    *_integers("number", "pages"),
    # `frame` is not read: a page is found in its file by `number`.
    *(Column(name, BigInteger, nullable=False) for name in ("frame", "size", "modified")),
    Column("digest", Text, nullable=False),
    Index("files_by_digest", "digest", "number"),
    UniqueConstraint("path", "number", "page_id", name="files_once"),
)

downloads = Table(
    "downloads", metadata, Column("address", Text, primary_key=True), Column("name", Text, nullable=False)
)

sections = _table(
    "sections",
    _owner("page"),
    *_texts("role", "calligrapher", "label", "subscript", "predicted"),
    Column("confidence", Float),
    _sparse_index("sections", "calligrapher"),
    _sparse_index("sections", "label"),
)

characters = _table(
    "characters",
    _owner("page", index=False),
    _owner("section"),
    *_integers("position", "line", *CORNERS),
    *_flags("placed", "typed"),  # Its box, and its text, were given by a person.
    *_texts("text", "label", "subscript", "suggested"),
    *(Column(script, Float) for script in SCORES),
    Column("suggestions", JSON(none_as_null=True)),
    Column("reading_confidence", Float),
    *_texts("evidence"),
    Index("characters_by_page_id", "page_id", "position"),
    _sparse_index("characters", "text", "page_id", "position", "section_id", "label", "subscript"),
    _sparse_index("characters", "suggested", "text", "page_id", "position"),
    _sparse_index("characters", "reading_confidence", "text"),
)

stamps = _table("stamps", _owner("page"), *_integers(*CORNERS), *_texts("text"))

# Computed, and checked against the page's revision before use. With no foreign keys, it never hinders an edit.
embeddings = Table(
    "embeddings",
    metadata,
    Column("section_id", Integer, primary_key=True),
    Column("page_id", Integer, nullable=False, index=True),
    *_integers("revision"),
    Column("model", Text, nullable=False),
    *_integers("count"),
    *(Column(name, LargeBinary, nullable=False) for name in ("total", "character_ids", "vectors")),
)

failures = _table(
    "failures",
    Column("origin", FileName, nullable=False),
    *_integers("number"),
    *_texts("cause"),
    UniqueConstraint("origin", "number", name="failures_once"),
)

edits = _table("edits", *_texts("time", "summary"), Column("undoes", Integer, ForeignKey("edits.id"), unique=True))

changes = _table(
    "changes",
    _owner("edit"),
    *_texts("subject"),  # The table, or "order" for the places of a page's characters.
    *_integers("row"),
    *(Column(name, JSON(none_as_null=True)) for name in ("before", "after")),
)
