"""What users stored opens, whole, in every later release."""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import asdict
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from PIL import Image
from sqlalchemy import create_engine

import wuti
from wuti.collection.db.migrations import upgrade
from wuti.collection.db.schema import REVISION, metadata
from wuti.document.errors import CollectionError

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
        assert [character.id for character in collection.search("眠", suggested=False).characters] == [2, 6]


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample.name)
def test_a_stored_collection_knows_its_pictures_in_other_files(sample, tmp_path):
    with wuti.Collection(shutil.copytree(sample, tmp_path / "c")) as collection:
        picture = Image.open(first := collection.folder / "album" / "1.png").convert("RGB")
        picture.save(tmp_path / "same.bmp")
        Image.open(second := first.with_name("2.png")).save(tmp_path / "moved.bmp")
        second.unlink()
        added = collection.add([tmp_path / "same.bmp", tmp_path / "moved.bmp"])
        assert (added.added, added.known, added.moved) == (0, 1, 1)


def test_a_page_known_by_a_sample_of_rows_is_told_from_another(tmp_path):
    (picture := Image.new("RGB", (300, 1024), "white")).save(tmp_path / "1.png")
    picture.putpixel((5, 1), (0, 0, 0))
    picture.save(tmp_path / "2.png")
    with wuti.Collection(tmp_path / "c") as collection:
        collection.add(tmp_path / "1.png")
        with collection.database.writing() as connection:
            connection.exec_driver_sql("UPDATE pages SET pixels = substr(pixels, 1, 32)")
        assert collection.add(tmp_path / "2.png").added == 1


def test_an_upgrade_does_not_reuse_the_numbers_of_removed_rows(tmp_path):
    folder = shutil.copytree(SAMPLES[1], tmp_path / "c")
    with closing(sqlite3.connect(folder / "wuti.sqlite")) as database, database:
        database.execute("UPDATE sqlite_sequence SET seq = 50 WHERE name = 'files'")
    with wuti.Collection(folder) as collection:
        collection.add(folder / "album")
        with collection.database.reading() as connection:
            assert connection.exec_driver_sql("SELECT min(id) FROM files").scalar() > 50


def test_the_suggestions_of_an_earlier_release_serve_until_the_page_is_read(tmp_path):
    folder = shutil.copytree(SAMPLES[1], tmp_path / "c")
    with closing(sqlite3.connect(folder / "wuti.sqlite")) as database, database:
        database.execute("UPDATE characters SET text = NULL, typed = 0, suggested = NULL, suggestions = NULL")
        stored = json.dumps([["永", 0.8], ["水", 0.1]])
        database.execute("UPDATE characters SET suggested = '永', suggestions = ? WHERE id = 2", [stored])
        then = "json_set(before, '$.suggested', '永', '$.suggestions', json(?))"
        database.execute(f"UPDATE changes SET before = {then} WHERE subject = 'characters'", [stored])
    with wuti.Collection(folder) as collection:
        (it,) = collection.search("永").characters
        assert (it.text, it.reading, it.reading_confidence, it.alternatives) == (None, "永", 0.8, [("水", 0.1)])
        assert list(collection.characters_to_review()) == [it]
        with collection.database.reading() as connection:
            kept = "SELECT json_extract(before, '$.reading_confidence') FROM changes WHERE subject = 'characters'"
            assert set(connection.exec_driver_sql(kept).scalars()) - {None} == {0.8}
        assert [collection.read(workers=1).pages for _ in range(2)] == [2, 0]
        assert collection.character(2).reading == "眠"


READER = """
import sys, threading, pytest, requests, wuti
from wuti.web.serving import Server

with wuti.Collection(sys.argv[1]) as collection:
    with pytest.raises(PermissionError):
        (collection.folder / "probe").touch()
    assert collection.search("眠").characters and collection.work(1).dynasty == "in the log"
    assert not collection.export("page", sys.argv[2]).failed
    assert collection.similar(collection.folder / "album" / "1.png")
    for write in (collection.undo, lambda: collection.add(collection.folder / "album")):
        with pytest.raises(wuti.WutiError, match="is read-only"):
            write()
    server = Server.open("127.0.0.1", 0, collection)
    threading.Thread(target=server.run).start()
    try:
        api = server.addresses()[0].rstrip("/") + "/api"
        assert requests.get(f"{api}/pages/1/thumbnail").status_code == 200
        assert "is read-only" in requests.post(f"{api}/uploads", files={"files": ("a.png", b"a")}).text
    finally:
        server.runner.should_exit = True
"""


@pytest.mark.skipif(not shutil.which("setpriv"), reason="needs setpriv, so that file modes bind root too")
@pytest.mark.parametrize("sample", [SAMPLES[0], SAMPLES[-1]], ids=lambda sample: sample.name)
def test_a_read_only_collection_can_be_read(sample, tmp_path):
    with closing(sqlite3.connect(shutil.copytree(sample, tmp_path / "open") / "wuti.sqlite")) as database:
        with database:
            database.execute("UPDATE works SET dynasty = 'in the log'")
        folder = shutil.copytree(tmp_path / "open", tmp_path / "c", ignore=shutil.ignore_patterns("*-shm"))
    for path in (folder, *folder.rglob("*")):
        path.chmod(0o555)
    powerless = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"] if os.geteuid() == 0 else []
    subprocess.run([*powerless, sys.executable, "-c", READER, folder, tmp_path / "out"], check=True)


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
