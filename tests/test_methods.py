"""The papers' methods as users meet them: --method, --explain and `wuti features`."""

import csv
import io
import shutil
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
import pytest
from PIL import Image

import drawn
import wuti
from drawn import EXAMPLES

RUBBING = EXAMPLES / "rubbing.jpg"


@pytest.mark.parametrize("method", ["strokes", "structure"])
def test_each_method_scores_the_same_boxes_in_its_own_way(method):
    (neural,), (page,) = wuti.identify(RUBBING), wuti.identify(RUBBING, method=method)
    assert np.array_equal(page.characters.boxes, neural.characters.boxes)
    assert page.characters.scores.sum(axis=1) == pytest.approx(1)
    assert np.abs(page.characters.scores - neural.characters.scores).max() > 0.2
    assert wuti.identify(drawn.page("song").image, method=method)[0].status == "no-calligraphy"


def test_the_stroke_method_with_projection_names_a_clean_page(run):
    (result,) = run("identify", RUBBING, "--method", "strokes", "--segmenter", "projection", "--json").results
    assert (result["script"], len(result["characters"])) == ("regular", 12)


@pytest.mark.parametrize(("stretch", "words"), [(1.6, "wide and flat"), (1, "square"), (0.6, "tall and narrow")])
def test_traits_follow_the_writing(stretch, words):
    from wuti.papers import StrokeFeatures
    from wuti.papers.traits import Norms, page_traits

    glyphs = [np.pad(glyph.resize((round(glyph.width * stretch), glyph.height)), 6) for glyph in drawn.glyphs("hei")]
    script = wuti.Script({1.6: "clerical", 1: "regular", 0.6: "seal"}[stretch])
    traits = Norms.load(None).notable(page_traits(StrokeFeatures().transform(glyphs)), script)
    assert words in [trait.words for trait in traits if trait.supports]


def test_explain_gives_words_a_picture_and_its_caveat(run, tmp_path):
    drawn.page("cursive").image.save(tmp_path / "page.png")
    Image.new("L", (50, 50)).save(tmp_path / "blank.png")
    assert "not the network's reasoning" in run("identify", "page.png", "--explain", cwd=tmp_path).stdout
    blank, page = run("identify", ".", "--explain", "--json", cwd=tmp_path).results
    assert blank["explanation"] is None
    assert "winding downstrokes" in [trait["words"] for trait in page["explanation"]["traits"]]
    assert Path(page["explanation"]["picture"]) == Path("wuti-explained/page.strokes.wuti.jpg")
    assert Image.open(tmp_path / page["explanation"]["picture"]).width > 1000


@pytest.mark.parametrize(("method", "count"), [("strokes", 24), ("structure", 18)])
def test_features_are_the_same_in_every_format(run, tmp_path, method, count):
    command = ("features", RUBBING, "--method", method)
    rows = run(*command, "--json").results
    assert (len(rows), len(rows[0])) == (12, 8 + count)
    assert run(*command, "--out", tmp_path / "f.parquet").returncode == 0
    assert pq.read_table(tmp_path / "f.parquet").to_pylist() == rows
    assert list(csv.DictReader(io.StringIO(run(*command).stdout))) == [
        {k: str(v) for k, v in row.items()} for row in rows
    ]


def test_features_go_on_past_a_bad_file_and_write_no_formula(run, tmp_path):
    shutil.copy(RUBBING, tmp_path / "=永.jpg")
    done = run("features", "gone.jpg", "=永.jpg", "--crops", "--out", "f.csv", cwd=tmp_path)
    assert (done.returncode, done.stderr) == (1, "wuti: gone.jpg: no such file or directory\n")
    (row,) = (tmp_path / "f.csv").read_text(encoding="utf-8").splitlines()[1:]
    assert row.startswith("'=永.jpg,1,1,main,0,0,620,760,")


def test_a_mistyped_input_leaves_the_old_table(run, tmp_path):
    (table := tmp_path / "f.csv").write_text("kept")
    assert run("features", "typo.jpg", "--out", table).returncode == 1
    assert [file.read_text() for file in tmp_path.iterdir()] == ["kept"]


def test_features_never_overwrite_a_picture(run):
    assert run("features", RUBBING, "--out", RUBBING).returncode == 2
