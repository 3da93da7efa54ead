"""Alembic migrations, from the first version of the schema on."""

from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from sqlalchemy import Connection

from wuti.document.errors import CollectionError


def upgrade(connection: Connection, folder: Path) -> None:
    """Runs inside the caller's transaction, so an interrupted upgrade changes nothing."""
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(Path(__file__).parent).replace("%", "%%"))
    try:
        command.upgrade(config, "head")
    except CommandError as error:
        raise CollectionError(f"{folder}: this collection was made by a later release; upgrade wuti") from error
