"""Revision 3. One file may hold several pages, as when a manifest repeats a blank leaf.

What a person chose is remembered: a text with inscriptions, and the order of characters and of pages.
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
    for table, flag in (("works", "with_inscriptions"), ("pages", "reordered"), ("pages", "arranged")):
        op.add_column(table, sa.Column(flag, sa.Boolean, nullable=False, server_default=sa.false()))
    op.execute(
        "UPDATE works SET with_inscriptions = 1 WHERE id IN (SELECT work_id FROM characters"
        " JOIN sections ON sections.id = section_id JOIN pages ON pages.id = characters.page_id"
        " WHERE role != 'main' AND text IS NOT NULL AND NOT typed)"
    )
