import os
import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

import drawn
from drawn import EXAMPLES
from wuti.cli.outputs import save_picture
from wuti.io.sources import PageSource
from wuti.pipeline import Pipeline
from wuti.render import annotation
from wuti.render.annotated import illustrate
from wuti.render.contact_sheet import contact_sheet

SCROLL, RUBBING = EXAMPLES / "scroll.jpg", EXAMPLES / "rubbing.jpg"


def test_the_table_names_the_script_three_ways_in_any_locale(run, tmp_path):
    shutil.copy(SCROLL, tmp_path / "[bold]兰亭.jpg")
    done = run("identify", ".", cwd=tmp_path, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert (done.returncode, done.stderr) == (0, "")
    assert "running 行書 xíngshū" in done.stdout
    assert "[bold]兰亭.jpg" in done.stdout


def test_json_has_the_documented_shape(run):
    (result,) = run("identify", SCROLL, "--json").results
    assert set(result) == {
        *("source", "page", "status", "width", "height", "rotation", "script", "confidence", "also", "mixed"),
        *("scores", "sections", "characters", "stamps"),
    }
    assert (result["source"], result["page"], result["width"], result["rotation"]) == (str(SCROLL), 1, 900, 0)
    assert set(result["sections"][0]) == {"box", "role", "script", "confidence"}
    assert set(result["characters"][0]) == {"box", "section", "line", "role", "script", "scores"}
    assert list(result["scores"]) == ["seal", "clerical", "regular", "running", "cursive"]


def test_each_bad_file_gets_one_line_and_stops_nothing(run, tmp_path):
    (tmp_path / "1 cut.jpg").write_bytes(SCROLL.read_bytes()[:9000])
    (tmp_path / "2 empty.png").touch()
    (tmp_path / "3 text.jpg").write_text("hello")
    Image.open(SCROLL).save(tiff := tmp_path / "4 damaged.tif", compression="tiff_lzw")
    tiff.write_bytes(tiff.read_bytes()[:900] + b"\xff" * 900 + tiff.read_bytes()[1800:])
    done = run("identify", tmp_path, "missing.jpg", SCROLL, "--json")
    assert done.returncode == 1
    assert [result["status"] for result in done.results] == ["error"] * 5 + ["ok"]
    causes = ["truncated", "empty", "not a JPEG", "damaged", "no such file"]
    for line, result, cause in zip(done.stderr.splitlines(), done.results[:5], causes, strict=True):
        assert line == f"wuti: {result['source']}: {result['error']}"
        assert cause in result["error"]


def test_work_judges_all_pages_together(run, tmp_path):
    for number, (style, rows) in enumerate([("cursive", 6), ("regular", 1), ("song", 4), ("cursive", 6)]):
        drawn.page(style, rows=rows).image.save(tmp_path / f"{number}.png")
    results = run("identify", tmp_path, "--work", "--json").results
    assert [result["script"] for result in results] == ["cursive", "regular", None, "cursive"]
    assert [result["work"]["script"] for result in results] == ["cursive"] * 4
    assert set(results[0]["work"]) == {"script", "confidence", "also", "scores", "mixed"}


def test_workers_do_not_change_results(run):
    one, three = (run("identify", SCROLL, RUBBING, SCROLL, "--json", "--workers", count).results for count in (1, 3))
    assert [result["script"] for result in one] == ["running", "regular", "running"]
    assert one == three


def test_annotate_overwrites_no_page_and_is_not_read_back(run, tmp_path):
    (tmp_path / "more").mkdir()
    shutil.copy(SCROLL, tmp_path / "leaf.jpg")
    shutil.copy(RUBBING, tmp_path / "more" / "leaf.jpg")
    for _ in range(2):
        assert len(run("identify", tmp_path, "--annotate", tmp_path, "--json").results) == 2
    assert {file.name for file in tmp_path.glob("*.jpg")} == {"leaf.jpg", "leaf.wuti.jpg", "leaf-2.wuti.jpg"}
    assert (tmp_path / "leaf.jpg").read_bytes() == SCROLL.read_bytes()


def test_annotate_keeps_the_picture_of_another_folders_page(run, tmp_path):
    names = []
    for folder, scan in (("a", SCROLL), ("b", RUBBING), ("a", SCROLL)):
        (tmp_path / folder).mkdir(exist_ok=True)
        shutil.copy(scan, tmp_path / folder / "001.jpg")
        (result,) = run("identify", "001.jpg", "--annotate", tmp_path, "--json", cwd=tmp_path / folder).results
        names.append(result["annotated"])
    assert names == [str(tmp_path / f"{name}.wuti.jpg") for name in ("001", "001-2", "001")]


def test_a_full_disk_spoils_no_annotated_picture(run, tmp_path):
    resource = pytest.importorskip("resource")
    arguments = ("identify", SCROLL, "--annotate", tmp_path, "--json")
    run(*arguments)
    before = (tmp_path / "scroll.wuti.jpg").read_bytes()
    done = run(*arguments, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096)))
    assert (done.returncode, done.results[0]["script"], "not saved" in done.stderr) == (1, "running", True)
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [before]


@pytest.mark.parametrize("side", [700, 850, 1300])
def test_a_stamp_of_any_size_is_drawn(side):
    picture = np.full((side, side, 3), 255, np.uint8)
    blank = Pipeline.from_folder(None).run(PageSource("blank", picture)).result
    stamps = [(x, x, x + width, x + height) for x in (3, 10) for width in range(1, 30) for height in range(1, 30)]
    drawing = annotation.annotate(picture, replace(blank, stamps=stamps))
    assert drawing.getpixel((12, 12)) != (255, 255, 255)


def test_a_page_that_cannot_be_drawn_keeps_its_result(monkeypatch):
    monkeypatch.setattr(annotation, "annotate", lambda picture, result: 1 / 0)
    page = illustrate(Pipeline.from_folder(None), True, None, PageSource("scroll.jpg", SCROLL))
    assert (page.result.script, page.boxes, "not drawn" in page.fault) == ("running", None, True)


def test_a_sheet_shows_every_character_or_says_that_it_is_full(collection, tmp_path, capsys):
    for count, shown, said in ((130, 130, False), (1001, 1000, True)):
        cut = []

        def cut_out(*place, cut=cut):
            cut.append(place)
            return np.zeros((8, 8, 3), np.uint8)

        save_picture(contact_sheet([collection.character(1)] * count, cut_out), tmp_path / "sheet.jpg")
        assert (len(cut), "first 1,000 of 1,001" in capsys.readouterr().err) == (shown, said)


def test_a_sheet_gives_the_numbers_and_readings_to_correct_by(collection, monkeypatch):
    with collection.editing() as edit:
        edit.set_work(1, calligrapher="智永")
        edit.set_character(2, text="天")
    written = []
    monkeypatch.setattr("PIL.ImageDraw.ImageDraw.text", lambda pen, place, text, *rest: written.append(text))
    collection.contact_sheet([first := collection.character(1), collection.character(2)])
    assert written == [f"1 {first.reading}? 智永", "album", "2 天 智永", "album"]


@pytest.mark.parametrize(
    "arguments", [[], [SCROLL, "--workers", 0], [SCROLL, "--direction", "up"], [SCROLL, "--model", "nowhere"]]
)
def test_wrong_usage(run, arguments):
    done = run("identify", *arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert "Traceback" not in done.stderr


def test_identify_needs_no_torch_and_turns_telemetry_off():
    code = f"""import os, sys, wuti
wuti.identify({str(SCROLL)!r})
print(os.environ["ORT_DISABLE_TELEMETRY"], "torch" in sys.modules)"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["1", "False"]
