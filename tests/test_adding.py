"""`wuti add`: what becomes a work, how pages are known again, and what survives an interruption."""

import os
import shutil
import signal
import subprocess
import sys
import time
from dataclasses import asdict

import pytest
from PIL import Image

import drawn
import wuti
from wuti.document.errors import CollectionError

posix = pytest.mark.skipif(os.name != "posix", reason="needs signals and resource limits")


def counts(folder):
    with wuti.Collection(folder) as collection:
        status = collection.status()
    return status.works, status.pages, status.characters


def contents(folder):
    with wuti.Collection(folder) as collection:
        return [asdict(collection.layout(page.id)) for page in collection.pages()], list(collection.works())


def volume(file, styles):
    first, *rest = [drawn.page(style).image if style else Image.new("RGB", (300, 400), "white") for style in styles]
    first.save(file, save_all=True, append_images=rest)
    return file


@pytest.fixture(scope="module")
def many(tmp_path_factory):
    """Sixty leaves, and what an unbroken run makes of them."""
    folder = tmp_path_factory.mktemp("many")
    scans = drawn.leaves(folder / "scans", "regular", 60)
    with wuti.Collection(folder / "whole") as collection:
        collection.add(scans, per_folder=True)
    return scans, contents(folder / "whole")


def start_adding(folder, scans, *options):
    """Gives the process once it has stored something. All the while, this test is a reader beside the writer."""
    wuti.Collection(folder).close()
    command = [sys.executable, "-m", "wuti", "add", "-C", folder, scans, "--per-folder", *options]
    before = signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job would pass on ignoring it.
    process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, start_new_session=True)
    signal.signal(signal.SIGINT, before)
    while counts(folder)[1] < 3 and process.poll() is None:
        time.sleep(0.005)
    return process


def test_a_volume_is_one_work_and_a_loose_picture_its_own(run, tmp_path):
    scans = drawn.leaves(tmp_path / "掃描", "regular", 2)
    volume(scans / "a.pdf", ["running", "cursive"])
    volume(scans / "b.tif", ["cursive", None, None])
    (scans / "bad.jpg").write_bytes(b"\xff\xd8\xff nothing")
    before = {file: file.read_bytes() for file in scans.iterdir()}
    for added in (7, 0):
        done = run("add", "-C", tmp_path / "c", scans, "--json")
        assert (done.returncode, done.results[0]["added"]) == (1, added)
        assert "bad.jpg" in done.stderr
    (status,) = run("status", "-C", tmp_path / "c", "--json").results
    assert (status["works"], status["pages"], status["characters"]) == (4, 7, 60)
    assert [failure["source"] for failure in status["failed"]] == [str(scans / "bad.jpg")]
    assert {file: file.read_bytes() for file in scans.iterdir()} == before
    drawn.page("running").image.save(scans / "bad.jpg")
    assert run("add", "-C", tmp_path / "c", scans).returncode == 0
    assert run("status", "-C", tmp_path / "c", "--json").results[0]["failed"] == []


def test_it_stores_what_identify_finds(collection):
    found = wuti.identify(collection.folder / "scans" / "album")
    layout = collection.layout(1)
    assert [character.box for character in layout.characters] == [it.box for it in found[0].characters]
    assert (layout.page.predicted, layout.page.label) == (found[0].script, None)
    assert collection.work(1).confidence == pytest.approx(found.confidence, abs=1e-4)


def test_moved_copied_and_resaved_files_are_known(tmp_path):
    scans = drawn.leaves(tmp_path / "old", "regular", 3, first=9)
    with wuti.Collection(tmp_path / "c") as collection:
        collection.add(scans, per_folder=True)
        with collection.editing() as edit:
            edit.set_work(1, calligrapher="智永")
        scans = scans.rename(tmp_path / "new")
        assert len(collection.missing()) == 3
        drawn.leaves(scans, "regular", 1)
        shutil.copy(scans / "9.png", scans / "copy.png")
        Image.open(scans / "10.png").save(scans / "10.bmp")
        (scans / "10.png").unlink()
        added = collection.add(scans, per_folder=True)
        assert (added.added, added.moved, added.known, collection.missing()) == (1, 3, 1, [])
        (work,) = collection.works()
        assert work.calligrapher == "智永"
        assert [page.source for page in collection.pages()] == [
            str(scans / name) for name in ("1.png", "9.png", "10.bmp", "11.png")
        ]


def test_a_volume_with_a_new_first_page_stays_one_work(tmp_path):
    with wuti.Collection(tmp_path / "c") as collection:
        collection.add(volume(tmp_path / "v.tif", ["regular", "running"]))
        assert collection.add(volume(tmp_path / "v.tif", ["cursive", "regular", "running"])).added == 1
        assert [(page.work_id, page.id, page.page) for page in collection.pages()] == [(1, 3, 1), (1, 1, 2), (1, 2, 3)]
        assert collection.missing() == []


def test_another_picture_under_an_old_name_takes_no_labels(collection):
    with collection.editing() as edit:
        edit.set_page(3, script="章草")
    drawn.page("running").image.save(collection.folder / "scans" / "letter" / "1.png")
    assert "--page 3" in collection.add(collection.folder / "scans" / "letter").warnings[0]
    assert [(page.id, page.subscript) for page in collection.pages()][2:] == [(3, "章草"), (4, None)]
    assert len(collection.missing()) == 1


def test_a_refilled_folder_is_another_work(collection):
    album = collection.folder / "scans" / "album"
    album.rename(album.with_name("done"))
    collection.add([drawn.leaves(album, "running", 2), album.with_name("done")], per_folder=True)
    assert [(work.id, work.pages) for work in collection.works()] == [(1, 2), (2, 1), (3, 2)]


def test_a_removal_is_not_undone_into_a_double(collection):
    with collection.editing() as edit:
        edit.remove_page(1)
    assert collection.add((collection.folder / "scans" / "album").rename(collection.folder / "moved") / "1.png").added
    with pytest.raises(CollectionError, match="cannot be undone"):
        collection.undo()


def test_removed_pages_stay_out(collection):
    scans = collection.folder / "scans"
    collection.add(book := volume(scans / "v.tif", ["running", None]))
    (catalog := scans / "c.csv").write_text("file,dynasty\nalbum/1.png,唐\nalbum/2.png,唐\n", "utf-8")
    with collection.editing() as edit:
        edit.remove_page(1)
        edit.remove_page(5)
        edit.remove_work(2)
    Image.open(scans / "letter" / "1.png").save(scans / "letter" / "1.bmp")
    added = collection.add(scans, per_folder=True, catalog=catalog)
    assert (added.added, added.known, added.removed) == (0, 2, 4)
    assert (collection.add(book).removed, collection.add(catalog=catalog).removed) == (1, 1)
    with collection.editing() as edit:
        edit.remove_work(3)
    assert (collection.add(scans).added, collection.add(book).added) == (0, 2)


def test_pictures_that_differ_in_one_row_are_two_pages(tmp_path):
    (picture := Image.new("RGB", (300, 1024), "white")).save(tmp_path / "1.png")
    picture.putpixel((5, 1), (0, 0, 0))
    picture.save(tmp_path / "2.png")
    with wuti.Collection(tmp_path / "c") as collection:
        assert collection.add([tmp_path / "1.png", tmp_path / "2.png"]).added == 2


def test_an_export_among_the_scans_is_not_added(collection):
    collection.add(volume(collection.folder / "scans" / "v.pdf", ["running", "cursive"]))
    collection.export("page", collection.folder / "scans" / "xml")
    assert collection.add(collection.folder / "scans").added == 0


def test_loose_pictures_can_be_regrouped_by_folder(tmp_path):
    scans = drawn.leaves(tmp_path / "album", "regular", 3)
    with wuti.Collection(tmp_path / "c") as collection:
        for per_folder, titles in ((False, ["1", "2", "3"]), (True, ["album"]), (False, ["album"])):
            collection.add(scans, per_folder=per_folder)
            assert [work.title for work in collection.works()] == titles


@posix
def test_a_name_that_is_not_unicode(tmp_path):
    drawn.page().image.save(file := tmp_path / os.fsdecode(b"\xb2\xdc.png"))
    with wuti.Collection(tmp_path / "c") as collection:
        assert collection.add(file).added == 1
        assert collection.picture(1).ndim == 3
        assert len(collection.export("parquet", tmp_path / "out").files) == 5


@posix
@pytest.mark.parametrize("how", [signal.SIGINT, getattr(signal, "SIGKILL", None)])
def test_the_same_command_finishes_an_interrupted_job(run, tmp_path, many, how):
    scans, whole = many
    process = start_adding(tmp_path, scans, "--workers", "1")
    (os.killpg if how == signal.SIGINT else os.kill)(process.pid, how)
    _, errors = process.communicate(timeout=30)  # Ends only when the workers, which share the pipes, have gone too.
    assert b"Traceback" not in errors
    assert counts(tmp_path)[1] < 60
    assert run("add", "-C", tmp_path, scans, "--per-folder").returncode == 0
    assert contents(tmp_path) == whole


@posix
def test_a_full_disk_stops_the_job_and_loses_nothing(run, tmp_path, many):
    import resource

    scans, whole = many
    done = run(
        *("add", "-C", tmp_path, scans, "--per-folder"),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (900_000, 900_000)),
    )
    assert done.returncode == 1
    assert "wuti.sqlite" in done.stderr
    assert "Traceback" not in done.stderr
    assert 0 < counts(tmp_path)[1] < 60
    assert run("add", "-C", tmp_path, scans, "--per-folder").returncode == 0
    assert contents(tmp_path) == whole


def test_two_writers_double_nothing(run, tmp_path, many):
    process = start_adding(tmp_path, many[0], "--workers", "1")
    assert run("add", "-C", tmp_path, many[0], "--per-folder").returncode == 0
    process.communicate()
    assert (process.returncode, counts(tmp_path)) == (0, (1, 60, sum(len(it["characters"]) for it in many[1][0])))


@posix
def test_a_cluster_gives_a_local_runs_results_though_a_worker_is_killed(cluster_extra, tmp_path, many):
    from distributed import Client, LocalCluster

    options = {"host": "127.0.0.1", "dashboard_address": None, "processes": True, "threads_per_worker": 1}
    with LocalCluster(n_workers=2, **options) as cluster, Client(cluster) as client:
        victim = next(iter(client.run(os.getpid).values()))
        process = start_adding(tmp_path, many[0], "--scheduler", cluster.scheduler_address)
        os.kill(victim, signal.SIGKILL)
        assert counts(tmp_path)[1] < 60
        process.communicate(timeout=120)
    assert process.returncode == 0
    assert contents(tmp_path) == many[1]


@posix
def test_a_lost_scheduler_ends_the_job_with_one_line(cluster_extra, tmp_path, many):
    from distributed import LocalCluster

    options = {"host": "127.0.0.1", "dashboard_address": None, "processes": True, "threads_per_worker": 1}
    with LocalCluster(n_workers=1, **options) as cluster:
        process = start_adding(tmp_path, many[0], "--scheduler", cluster.scheduler_address)
        process.send_signal(signal.SIGSTOP)
    process.send_signal(signal.SIGCONT)
    _, errors = process.communicate(timeout=120)
    assert (process.returncode, b"Traceback" in errors) == (1, False)
    assert b"lost" in errors.splitlines()[-1]
    assert counts(tmp_path)[1] < 60


def test_reading_commands_make_no_collection(run, tmp_path):
    done = run("status", "-C", tmp_path / "typo")
    assert (done.returncode, "no collection" in done.stderr, (tmp_path / "typo").exists()) == (2, True, False)
    (tmp_path / "wuti.sqlite").write_text("not a database, but long enough to have a header" * 4)
    with pytest.raises(CollectionError, match="not a database"):
        wuti.Collection(tmp_path)
