"""Revision 3. One file may hold several pages, as when a manifest repeats a blank leaf."""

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
