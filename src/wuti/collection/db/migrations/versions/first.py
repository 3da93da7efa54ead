"""The first schema. It borrows nothing from `schema.py`, which goes on changing."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "1"
down_revision = None


def _optional(kind: Any, *names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind) for name in names]


def _required(kind: Any, *names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, nullable=False) for name in names]


def _owner(table: str) -> sa.Column[int]:
    return sa.Column(f"{table}_id", sa.Integer, sa.ForeignKey(f"{table}s.id"), nullable=False)


def _verdict() -> list[sa.Column[Any]]:
    numbers = [sa.Column("confidence", sa.Float), *_required(sa.Boolean, "mixed"), sa.Column("scores", sa.JSON)]
    return [*_optional(sa.Text, "predicted", "also"), *numbers]


def _table(name: str, *columns: Any) -> None:
    op.create_table(name, sa.Column("id", sa.Integer, primary_key=True), *columns, sqlite_autoincrement=True)


def _index(table: str, *columns: str, sparse: bool = False) -> None:
    where = sa.text(f"{columns[0]} IS NOT NULL") if sparse else None
    op.create_index(f"{table}_by_{columns[0]}", table, columns, sqlite_where=where)


def upgrade() -> None:
    op.create_table("downloads", sa.Column("address", sa.Text, primary_key=True), *_required(sa.Text, "name"))
    op.create_table("models", sa.Column("version", sa.Text, primary_key=True), *_required(sa.JSON, "calibration"))
    _table("books", sa.Column("title", sa.Text, nullable=False, unique=True))
    _table(
        "edits",
        *_optional(sa.Text, "time", "summary"),
        sa.Column("undoes", sa.Integer, sa.ForeignKey("edits.id"), unique=True),
    )
    _table(
        "failures",
        *_required(sa.LargeBinary, "origin"),
        *_required(sa.Integer, "number"),
        sa.Column("cause", sa.Text),
        sa.UniqueConstraint("origin", "number", name="failures_once"),
    )
    _table(
        "changes",
        _owner("edit"),
        sa.Column("subject", sa.Text),
        *_required(sa.Integer, "row"),
        *_optional(sa.JSON, "before", "after"),
    )
    _table(
        "works",
        sa.Column("grouping", sa.Text),
        sa.Column("book_id", sa.Integer, sa.ForeignKey("books.id")),
        *_optional(sa.Text, "title", "calligrapher", "dynasty", "kind", "label", "subscript", "viewing_direction"),
        *_required(sa.Boolean, "curated", "reviewed", "stale"),
        *_required(sa.Integer, "revision"),
        *_verdict(),
        sa.Column("transcription", sa.Text),
        *_required(sa.JSON, "notes", "catalogued"),
    )
    _table(
        "pages",
        _owner("work"),
        *_required(sa.Text, "place"),
        *_required(sa.Integer, "number", "width", "height", "rotation", "characters", "revision"),
        *_optional(sa.Text, "source", "caption", "status", "direction", "label", "subscript"),
        *_required(sa.Boolean, "corrected"),
        sa.Column("manifest", sa.LargeBinary),
        *_required(sa.Text, "pixels"),
        sa.Column("model", sa.Text, sa.ForeignKey("models.version"), nullable=False),
        *_verdict(),
        *_required(sa.JSON, "tally", "notes", "claim", "catalogued"),
    )
    _table(
        "files",
        _owner("page"),
        *_required(sa.LargeBinary, "path"),
        *_required(sa.Integer, "number", "pages"),
        *_required(sa.BigInteger, "frame", "size", "modified"),
        *_required(sa.Text, "digest"),
        sa.UniqueConstraint("path", "number", name="files_once"),
    )
    _table(
        "sections",
        _owner("page"),
        *_optional(sa.Text, "role", "calligrapher", "label", "subscript", "predicted"),
        sa.Column("confidence", sa.Float),
    )
    _table("stamps", _owner("page"), *_required(sa.Integer, "x0", "y0", "x1", "y1"), sa.Column("text", sa.Text))
    _table(
        "characters",
        _owner("page"),
        _owner("section"),
        *_required(sa.Integer, "position", "line", "x0", "y0", "x1", "y1"),
        *_required(sa.Boolean, "placed", "typed"),
        *_optional(sa.Text, "text", "label", "subscript", "suggested"),
        *_optional(sa.Float, "seal", "clerical", "regular", "running", "cursive"),
        sa.Column("suggestions", sa.JSON),
    )
    _index("changes", "edit_id")
    _index("works", "book_id")
    _index("works", "stale")
    _index("pages", "label", sparse=True)
    _index("pages", "manifest", sparse=True)
    _index("pages", "pixels")
    _index("pages", "source")
    _index("pages", "work_id", "place")
    _index("files", "digest", "number")
    _index("files", "page_id")
    _index("sections", "calligrapher", sparse=True)
    _index("sections", "label", sparse=True)
    _index("sections", "page_id")
    _index("stamps", "page_id")
    _index("characters", "page_id", "position")
    _index("characters", "section_id")
    _index("characters", "suggested", sparse=True)
    _index("characters", "text", "page_id", "position", "section_id", "label", "subscript", sparse=True)
