"""What users stored opens, whole, in every later release."""

import json
import shutil
import sqlite3
from contextlib import closing
from dataclasses import asdict
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import create_engine

import wuti
from wuti.collection.migrations import upgrade
from wuti.collection.schema import REVISION, metadata
from wuti.errors import CollectionError

SAMPLES = sorted((Path(__file__).parent / "files").glob("collection-*"))


def holds(found, stored):
    """Later releases may add fields."""
    if isinstance(stored, dict):
        return all(holds(found[name], value) for name, value in stored.items())
    if isinstance(stored, list):
        return all(holds(*pair) for pair in zip(found, stored, strict=True))
    return found == stored


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample.name)
def test_a_stored_collection_opens_whole(sample, tmp_path):
    with wuti.Collection(shutil.copytree(sample, tmp_path / "moved"), create=False) as collection:
        found = {
            "works": [*map(asdict, collection.works())],
            "layouts": [asdict(collection.layout(page.id)) for page in collection.pages()],
            "history": [*map(asdict, collection.history())],
        }
        assert holds(found, json.loads((sample / "expected.json").read_bytes()))
        assert collection.add(collection.folder / "album").known == 2
        collection.undo()
        assert [character.id for character in collection.search("眠").characters] == [2, 6]


def test_the_migrations_build_todays_schema(tmp_path):
    assert SAMPLES[-1].name == f"collection-{REVISION}"
    engine = create_engine("sqlite://")
    with engine.begin() as connection:
        upgrade(connection, tmp_path)
        context = MigrationContext.configure(connection, opts={"compare_type": False})
        assert (context.get_current_revision(), compare_metadata(context, metadata)) == (REVISION, [])
    engine.dispose()


def test_a_later_releases_collection_is_refused(tmp_path):
    wuti.Collection(tmp_path).close()
    with closing(sqlite3.connect(tmp_path / "wuti.sqlite")) as database, database:
        database.execute("UPDATE alembic_version SET version_num = 'future'")
    with pytest.raises(CollectionError, match="later release"):
        wuti.Collection(tmp_path)
