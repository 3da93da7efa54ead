"""The first schema."""

import sqlalchemy as sa
from alembic import op

revision = "1"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "books",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("title", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("title"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "downloads",
        sa.Column("address", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("address"),
    )
    op.create_table(
        "edits",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("time", sa.Text()),
        sa.Column("summary", sa.Text()),
        sa.Column("undoes", sa.Integer()),
        sa.ForeignKeyConstraint(
            ["undoes"],
            ["edits.id"],
        ),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("undoes"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "failures",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("origin", sa.LargeBinary(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("cause", sa.Text()),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("origin", "number", name="failures_once"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "models",
        sa.Column("version", sa.Text(), nullable=False),
        sa.Column("calibration", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("version"),
    )
    op.create_table(
        "changes",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("edit_id", sa.Integer(), nullable=False),
        sa.Column("subject", sa.Text()),
        sa.Column("row", sa.Integer(), nullable=False),
        sa.Column("before", sa.JSON()),
        sa.Column("after", sa.JSON()),
        sa.ForeignKeyConstraint(
            ["edit_id"],
            ["edits.id"],
        ),
        sa.PrimaryKeyConstraint("id"),
        sqlite_autoincrement=True,
    )
    op.create_index("changes_by_edit_id", "changes", ["edit_id"])
    op.create_table(
        "works",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("grouping", sa.Text()),
        sa.Column("book_id", sa.Integer()),
        sa.Column("title", sa.Text()),
        sa.Column("calligrapher", sa.Text()),
        sa.Column("dynasty", sa.Text()),
        sa.Column("kind", sa.Text()),
        sa.Column("label", sa.Text()),
        sa.Column("subscript", sa.Text()),
        sa.Column("viewing_direction", sa.Text()),
        sa.Column("curated", sa.Boolean(), nullable=False),
        sa.Column("reviewed", sa.Boolean(), nullable=False),
        sa.Column("stale", sa.Boolean(), nullable=False),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("predicted", sa.Text()),
        sa.Column("also", sa.Text()),
        sa.Column("confidence", sa.Float()),
        sa.Column("mixed", sa.Boolean(), nullable=False),
        sa.Column("scores", sa.JSON()),
        sa.Column("transcription", sa.Text()),
        sa.Column("notes", sa.JSON(), nullable=False),
        sa.Column("catalogued", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(
            ["book_id"],
            ["books.id"],
        ),
        sa.PrimaryKeyConstraint("id"),
        sqlite_autoincrement=True,
    )
    op.create_index("works_by_book_id", "works", ["book_id"])
    op.create_index("works_by_stale", "works", ["stale"])
    op.create_table(
        "pages",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("work_id", sa.Integer(), nullable=False),
        sa.Column("place", sa.Text(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("width", sa.Integer(), nullable=False),
        sa.Column("height", sa.Integer(), nullable=False),
        sa.Column("rotation", sa.Integer(), nullable=False),
        sa.Column("characters", sa.Integer(), nullable=False),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("source", sa.Text()),
        sa.Column("caption", sa.Text()),
        sa.Column("status", sa.Text()),
        sa.Column("direction", sa.Text()),
        sa.Column("label", sa.Text()),
        sa.Column("subscript", sa.Text()),
        sa.Column("corrected", sa.Boolean(), nullable=False),
        sa.Column("manifest", sa.LargeBinary()),
        sa.Column("pixels", sa.Text(), nullable=False),
        sa.Column("model", sa.Text(), nullable=False),
        sa.Column("predicted", sa.Text()),
        sa.Column("also", sa.Text()),
        sa.Column("confidence", sa.Float()),
        sa.Column("mixed", sa.Boolean(), nullable=False),
        sa.Column("scores", sa.JSON()),
        sa.Column("tally", sa.JSON(), nullable=False),
        sa.Column("notes", sa.JSON(), nullable=False),
        sa.Column("claim", sa.JSON(), nullable=False),
        sa.Column("catalogued", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(
            ["model"],
            ["models.version"],
        ),
        sa.ForeignKeyConstraint(
            ["work_id"],
            ["works.id"],
        ),
        sa.PrimaryKeyConstraint("id"),
        sqlite_autoincrement=True,
    )
    op.create_index("pages_by_label", "pages", ["label"], sqlite_where=sa.text("label IS NOT NULL"))
    op.create_index("pages_by_manifest", "pages", ["manifest"], sqlite_where=sa.text("manifest IS NOT NULL"))
    op.create_index("pages_by_pixels", "pages", ["pixels"])
    op.create_index("pages_by_source", "pages", ["source"])
    op.create_index("pages_by_work_id", "pages", ["work_id", "place"])
    op.create_table(
        "files",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("page_id", sa.Integer(), nullable=False),
        sa.Column("path", sa.LargeBinary(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("pages", sa.Integer(), nullable=False),
        sa.Column("frame", sa.BigInteger(), nullable=False),
        sa.Column("size", sa.BigInteger(), nullable=False),
        sa.Column("modified", sa.BigInteger(), nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["page_id"],
            ["pages.id"],
        ),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("path", "number", name="files_once"),
        sqlite_autoincrement=True,
    )
    op.create_index("files_by_digest", "files", ["digest", "number"])
    op.create_index("files_by_page_id", "files", ["page_id"])
    op.create_table(
        "sections",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("page_id", sa.Integer(), nullable=False),
        sa.Column("role", sa.Text()),
        sa.Column("calligrapher", sa.Text()),
        sa.Column("label", sa.Text()),
        sa.Column("subscript", sa.Text()),
        sa.Column("predicted", sa.Text()),
        sa.Column("confidence", sa.Float()),
        sa.ForeignKeyConstraint(
            ["page_id"],
            ["pages.id"],
        ),
        sa.PrimaryKeyConstraint("id"),
        sqlite_autoincrement=True,
    )
    op.create_index(
        "sections_by_calligrapher", "sections", ["calligrapher"], sqlite_where=sa.text("calligrapher IS NOT NULL")
    )
    op.create_index("sections_by_label", "sections", ["label"], sqlite_where=sa.text("label IS NOT NULL"))
    op.create_index("sections_by_page_id", "sections", ["page_id"])
    op.create_table(
        "stamps",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("page_id", sa.Integer(), nullable=False),
        sa.Column("x0", sa.Integer(), nullable=False),
        sa.Column("y0", sa.Integer(), nullable=False),
        sa.Column("x1", sa.Integer(), nullable=False),
        sa.Column("y1", sa.Integer(), nullable=False),
        sa.Column("text", sa.Text()),
        sa.ForeignKeyConstraint(
            ["page_id"],
            ["pages.id"],
        ),
        sa.PrimaryKeyConstraint("id"),
        sqlite_autoincrement=True,
    )
    op.create_index("stamps_by_page_id", "stamps", ["page_id"])
    op.create_table(
        "characters",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("page_id", sa.Integer(), nullable=False),
        sa.Column("section_id", sa.Integer(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("line", sa.Integer(), nullable=False),
        sa.Column("x0", sa.Integer(), nullable=False),
        sa.Column("y0", sa.Integer(), nullable=False),
        sa.Column("x1", sa.Integer(), nullable=False),
        sa.Column("y1", sa.Integer(), nullable=False),
        sa.Column("placed", sa.Boolean(), nullable=False),
        sa.Column("typed", sa.Boolean(), nullable=False),
        sa.Column("text", sa.Text()),
        sa.Column("label", sa.Text()),
        sa.Column("subscript", sa.Text()),
        sa.Column("suggested", sa.Text()),
        sa.Column("seal", sa.Float()),
        sa.Column("clerical", sa.Float()),
        sa.Column("regular", sa.Float()),
        sa.Column("running", sa.Float()),
        sa.Column("cursive", sa.Float()),
        sa.Column("suggestions", sa.JSON()),
        sa.ForeignKeyConstraint(
            ["page_id"],
            ["pages.id"],
        ),
        sa.ForeignKeyConstraint(
            ["section_id"],
            ["sections.id"],
        ),
        sa.PrimaryKeyConstraint("id"),
        sqlite_autoincrement=True,
    )
    op.create_index("characters_by_page_id", "characters", ["page_id", "position"])
    op.create_index("characters_by_section_id", "characters", ["section_id"])
    op.create_index(
        "characters_by_suggested", "characters", ["suggested"], sqlite_where=sa.text("suggested IS NOT NULL")
    )
    op.create_index(
        "characters_by_text",
        "characters",
        ["text", "page_id", "position", "section_id", "label", "subscript"],
        sqlite_where=sa.text("text IS NOT NULL"),
    )
