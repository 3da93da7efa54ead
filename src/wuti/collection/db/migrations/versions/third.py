"""Revision 3. One file may hold several pages, as when a manifest repeats a blank leaf.

What a person chose is remembered: a text with inscriptions, and the order of characters and of pages.
A machine's reading has a confidence, and a page may have a known text and a transcription of its own.
"""

import sqlalchemy as sa
from alembic import op

revision = "3"
down_revision = "2"


def upgrade() -> None:
    # Rebuilding the table forgets the numbers of removed rows, which the history may yet put back.
    last = op.get_bind().scalar(sa.text("SELECT seq FROM sqlite_sequence WHERE name = 'files'"))
    with op.batch_alter_table("files", table_kwargs={"sqlite_autoincrement": True}) as files:
        files.drop_constraint("files_once")
        files.create_unique_constraint("files_once", ["path", "number", "page_id"])
    op.execute("DELETE FROM sqlite_sequence WHERE name = 'files'")
    op.execute(sa.text("INSERT INTO sqlite_sequence VALUES ('files', :last)").bindparams(last=last or 0))
    flags = [("works", "with_inscriptions"), *(("pages", it) for it in ("reordered", "arranged", "with_inscriptions"))]
    for table, flag in flags:
        op.add_column(table, sa.Column(flag, sa.Boolean, nullable=False, server_default=sa.false()))
    op.execute(
        "UPDATE works SET with_inscriptions = 1 WHERE id IN (SELECT work_id FROM characters"
        " JOIN sections ON sections.id = section_id JOIN pages ON pages.id = characters.page_id"
        " WHERE role != 'main' AND text IS NOT NULL AND NOT typed)"
    )
    op.add_column("pages", sa.Column("transcription", sa.Text))
    op.add_column("pages", sa.Column("match", sa.JSON))
    op.add_column("characters", sa.Column("reading_confidence", sa.Float))
    op.add_column("characters", sa.Column("evidence", sa.Text))
    op.execute(
        "UPDATE characters SET reading_confidence = json_extract(suggestions, '$[0][1]') WHERE suggested IS NOT NULL"
    )
    op.execute(  # The history may put an old reading back.
        "UPDATE changes SET before = json_set(before, '$.evidence', NULL, '$.reading_confidence',"
        " json_extract(before, '$.suggestions[0][1]'))"
        " WHERE subject = 'characters' AND json_type(before, '$.suggestions') IS NOT NULL"
    )
    op.drop_index("characters_by_suggested")
    for columns in (["suggested", "text", "page_id", "position"], ["reading_confidence", "text"]):
        where = sa.text(f"{columns[0]} IS NOT NULL")
        op.create_index(f"characters_by_{columns[0]}", "characters", columns, sqlite_where=where)
