"""Opens a collection's database, and hands out transactions."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, create_engine, event, inspect, text
from sqlalchemy.exc import DatabaseError, IntegrityError

from wuti.collection.schema import REVISION, metadata
from wuti.errors import CollectionError, StorageError
from wuti.files import absolute

DATABASE_FILE = "wuti.sqlite"
_WAIT_SECONDS = 60


class Database:
    """Safe to share between threads. Readers see one moment, and never wait for the writer."""

    def __init__(self, folder: Path, create: bool) -> None:
        self.folder = absolute(folder)
        self.file = self.folder / DATABASE_FILE
        if not self.file.is_file():
            if not create:
                raise CollectionError(f"{folder}: no collection is there; `wuti add` makes one")
            if folder.is_file():
                raise CollectionError(f"{folder}: a file, where a collection is a folder")
            folder.mkdir(parents=True, exist_ok=True)
        address = URL.create("sqlite", database=str(self.file))
        self._engine = create_engine(address, connect_args={"timeout": _WAIT_SECONDS}, max_overflow=-1)
        event.listen(self._engine, "connect", _set_up)
        try:
            self._bring_up_to_date()
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        with self._transaction("BEGIN") as connection:
            yield connection

    @contextmanager
    def writing(self, flush: bool = True) -> Iterator[Connection]:
        """All or nothing. Without `flush` a power cut may undo it, which suits only what can be computed again."""
        # Taking the lock first means waiting for another writer, where taking it later means failing.
        with self._transaction(
            f"PRAGMA synchronous = {'FULL' if flush else 'NORMAL'}", "BEGIN IMMEDIATE"
        ) as connection:
            yield connection

    @contextmanager
    def _transaction(self, *opening: str) -> Iterator[Connection]:
        try:
            with self._engine.begin() as connection:
                for statement in opening:
                    connection.exec_driver_sql(statement)
                yield connection
        except IntegrityError:
            raise
        except UnicodeEncodeError as error:
            raise CollectionError(f"{error.object!r} is not valid text") from error
        except DatabaseError as error:
            raise StorageError(f"{self.file}: {error.orig}") from error

    def stored_path(self, file: Path) -> str:
        """Relative if the file is inside the collection, so that the folder can be moved whole."""
        return (file.relative_to(self.folder) if file.is_relative_to(self.folder) else file).as_posix()

    def _bring_up_to_date(self) -> None:
        with self.reading() as connection:
            if _revision(connection) == REVISION:
                return
        with self.writing() as connection:
            if _revision(connection) is not None:
                from wuti.collection.migrations import upgrade

                upgrade(connection, self.folder)
            elif inspect(connection).get_table_names():
                raise CollectionError(f"{self.file}: not a wuti collection")
            else:  # Alembic is slow to import, and a test holds its migrations to these tables.
                metadata.create_all(connection)
                connection.execute(text("CREATE TABLE alembic_version (version_num VARCHAR(32) NOT NULL PRIMARY KEY)"))
                connection.execute(text("INSERT INTO alembic_version VALUES (:revision)"), {"revision": REVISION})


def _set_up(connection: sqlite3.Connection, _: Any) -> None:
    connection.isolation_level = None  # Python's own transactions leave out reads and changes of schema.
    for setting in ("journal_mode = WAL", "foreign_keys = ON", "cache_size = -8000", "mmap_size = 0"):
        connection.execute(f"PRAGMA {setting}")


def _revision(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    return str(connection.scalar(text("SELECT version_num FROM alembic_version")))
