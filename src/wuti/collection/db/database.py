"""Opens a collection's database, and hands out transactions."""

import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from sqlalchemy import URL, Connection, create_engine, event, inspect, text
from sqlalchemy.exc import DatabaseError, IntegrityError

from wuti.collection.db.schema import REVISION, metadata
from wuti.document.errors import CollectionError, StorageError
from wuti.io.files import absolute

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
        # SQLite writes beside a database even to read it, and an older schema has to be upgraded.
        read_only = self.file.is_file() and not all(os.access(path, os.W_OK) for path in (self.folder, self.file))
        self._copy = _private_copy(self.file) if read_only else None
        address = URL.create("sqlite", database=str(Path(self._copy.name, DATABASE_FILE) if self._copy else self.file))
        self._engine = create_engine(address, connect_args={"timeout": _WAIT_SECONDS}, max_overflow=-1)
        event.listen(self._engine, "connect", _set_up)
        try:
            self._bring_up_to_date()
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._engine.dispose()
        if self._copy:
            self._copy.cleanup()

    def check_writable(self) -> None:
        if self._copy:
            raise CollectionError(f"{self.folder}: this collection is read-only; to change it, use a writable copy")

    def reading(self) -> AbstractContextManager[Connection]:
        return self._transaction("BEGIN")

    def writing(self, flush: bool = True, derived: bool = False) -> AbstractContextManager[Connection]:
        """All or nothing. Without `flush` a power cut may undo it, which suits only what can be computed again.

        What is `derived` from the rest may be written in a read-only collection too, and lasts until that is closed.
        """
        if not derived:
            self.check_writable()
        # Taking the lock first means waiting for another writer, where taking it later means failing.
        return self._transaction(f"PRAGMA synchronous = {'FULL' if flush else 'NORMAL'}", "BEGIN IMMEDIATE")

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
        with self.writing(derived=True) as connection:
            if _revision(connection) is not None:
                from wuti.collection.db.migrations import upgrade

                upgrade(connection, self.folder)
            elif inspect(connection).get_table_names():
                raise CollectionError(f"{self.file}: not a wuti collection")
            else:  # Alembic is slow to import, and a test holds its migrations to these tables.
                metadata.create_all(connection)
                connection.execute(text("CREATE TABLE alembic_version (version_num VARCHAR(32) NOT NULL PRIMARY KEY)"))
                connection.execute(text("INSERT INTO alembic_version VALUES (:revision)"), {"revision": REVISION})


def _private_copy(file: Path) -> TemporaryDirectory[str]:
    """With the log, which may hold the latest changes."""

    def states() -> dict[Path, tuple[int, int]]:
        parts = (file, file.with_name(f"{file.name}-wal"))
        return {part: (part.stat().st_size, part.stat().st_mtime_ns) for part in parts if part.exists()}

    folder, before = TemporaryDirectory(prefix="wuti-", ignore_cleanup_errors=True), states()
    for part in before:
        shutil.copyfile(part, Path(folder.name, part.name))
    if states() != before:
        folder.cleanup()
        raise StorageError(f"{file}: it is read-only here, and its owner is changing it; try again")
    return folder


def _set_up(connection: sqlite3.Connection, _: Any) -> None:
    connection.isolation_level = None  # Python's own transactions leave out reads and changes of schema.
    for setting in ("journal_mode = WAL", "foreign_keys = ON", "cache_size = -8000", "mmap_size = 0"):
        connection.execute(f"PRAGMA {setting}")


def _revision(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    return str(connection.scalar(text("SELECT version_num FROM alembic_version")))
