"""`wuti study`, on a corpus of drawn pages. Seal and clerical are played by stretched regular glyphs."""

import csv
import io
import json
import shutil
from collections import defaultdict

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from PIL import ImageOps

import drawn
from wuti.corpus.labels import Split
from wuti.corpus.pages import load_split
from wuti.corpus.provenance import record_seen, seen_works
from wuti.models.folder import SHIPPED, Settings
from wuti.papers.votes import borda_vote, majority_vote
from wuti.study import vote_tables

STYLES = {"seal": ("regular", 0.7), "clerical": ("regular", 1.35)} | {
    s: (s, 1) for s in ("regular", "running", "cursive")
}


def stretched(image, stretch):
    return image.resize((round(image.width * stretch), image.height))


@pytest.fixture(scope="module")
def five_scripts(tmp_path_factory):
    corpus = tmp_path_factory.mktemp("five")
    (corpus / "pages").mkdir()
    (corpus / "characters").mkdir()
    pages, characters = [["file", "split", "script", "work", "count"]], []
    for script, (style, stretch) in STYLES.items():
        for number, split in enumerate(["train"] * 3 + ["dev"] * 2):
            stretched(drawn.page(style, 4, 5, 50 + 4 * number).image, stretch).save(
                corpus / f"pages/{script}{number}.png"
            )
            pages.append([f"{script}{number}.png", split, script, f"<i>{script}{number}", 20])
        for number, glyph in enumerate(drawn.glyphs(style)):
            stretched(ImageOps.expand(glyph, 8), stretch).save(stream := io.BytesIO(), "PNG")
            characters.append(
                {"image": stream.getvalue(), "script": script, "kind": "font", "work": script, "character": str(number)}
            )
    with (corpus / "pages/pages.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(pages)
    pq.write_table(pa.Table.from_pylist(characters), corpus / "characters/all.parquet")
    return corpus


def test_the_study_has_every_table_and_is_seeded(five_scripts, run, tmp_path):
    done = run("study", five_scripts, "--out", tmp_path, "--quick", "--json")
    assert done.returncode == 0, done.stderr
    results = json.loads((tmp_path / "results.json").read_bytes())
    assert done.results == [results] == run("study", five_scripts, "--out", tmp_path, "--quick", "--json").results
    exhibits, report = results["exhibits"], (tmp_path / "report.html").read_text(encoding="utf-8")
    names = [f"strokes-table-{n}" for n in range(1, 11)] + [f"structure-table-{n}" for n in range(1, 5)]
    names += ["strokes-figure-2", "structure-figure-1", "structure-figure-2", "strokes-wrong", "methods", "segmenters"]
    for name in names:
        assert exhibits[name]["kind"] != "omission"
        assert f'id="{name}"' in report
    for table in (exhibit for exhibit in exhibits.values() if exhibit["kind"] == "table"):
        assert {len(row) for row in [*table["rows"].values(), *table["paper"].values()]} == {len(table["columns"])}
    assert sum(row[2] + row[5] for row in exhibits["strokes-table-1"]["rows"].values()) == 120 * 119 / 2
    assert all(row[i + 1] <= row[i] <= row[i + 2] for row in exhibits["methods"]["rows"].values() for i in (0, 3, 6))
    assert exhibits["strokes-unanimous"]["ballots"]
    undecided = [it for it in exhibits.values() if it["kind"] == "claim" and it["holds"] is None]
    assert report.count(">undecided<") == len(undecided) > 0
    assert "&lt;i&gt;" in report
    assert "http" not in report.replace("http-equiv", "").split("base64")[0]


def test_the_network_is_not_scored_on_works_that_it_has_seen(five_scripts, run, tmp_path):
    model = shutil.copytree(SHIPPED, tmp_path / "model")
    dev = load_split(five_scripts, Split.DEV)
    record_seen(dev[:3], [dev[3].work], model)
    Settings.write(model, Settings.load(SHIPPED).calibration)
    assert seen_works(dev, model) == {page.work for page in dev[:4]}
    (results,) = run("study", five_scripts, "--out", tmp_path, "--quick", "--model", model, "--json").results
    assert "from 6 unseen dev works" in results["exhibits"]["methods"]["population"]


def test_the_shipped_model_knows_its_training_pages(shared):
    train, dev = (load_split(shared / "corpus", split) for split in Split)
    assert seen_works(train + dev, None) == {page.work for page in train}


def test_a_corpus_that_lacks_a_script_or_works_is_told_so(corpus, run, tmp_path):
    table = corpus / "pages/pages.csv"
    table.write_text(table.read_text().replace(",running-1,", ",running-0,"))
    done = run("study", corpus, "--out", tmp_path)
    assert done.returncode == 2
    assert "seal has none, clerical has none, running has 1" in done.stderr


def test_what_a_corpus_cannot_support_is_left_out_with_a_reason(five_scripts, run, tmp_path):
    corpus = shutil.copytree(five_scripts, tmp_path / "corpus", ignore=shutil.ignore_patterns("characters"))
    table = corpus / "pages/pages.csv"
    table.write_text(table.read_text().replace(",dev,", ",train,"))
    done = run("study", corpus, "--out", tmp_path, "--quick")
    assert (done.returncode, done.stderr.count("left out")) == (0, 3)


@pytest.mark.parametrize(
    ("gains", "verdict"), [([1.5, -1, 0.4], "undecided"), ([1, 1.1, 0.9], "holds"), ([-1, -1.1, -0.9], "does not")]
)
def test_a_difference_within_its_noise_decides_no_claim(gains, verdict):
    right = defaultdict(lambda: np.array([70.0, 80, 75]))
    right["none", borda_vote, 7] = right["none", majority_vote, 7] + gains
    assert {claim.id: claim.verdict for claim in vote_tables._claims(right)}["borda"] == verdict
