"""Reading a corpus, and measuring on it."""

import json
import re
import subprocess
import sys

import numpy as np
import pytest

from wuti.corpus.labels import Split
from wuti.corpus.pages import CorpusPage, load_split
from wuti.document.errors import WutiError
from wuti.document.scripts import SCRIPTS
from wuti.models.folder import SHIPPED
from wuti.training.calibration import calibrate, set_aside
from wuti.training.evaluation import FIGURES


def rewrite(corpus, change):
    table = corpus / "pages" / "pages.csv"
    table.write_text(change(table.read_text(encoding="utf-8")), encoding="utf-8")


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace(",", ";"),
        lambda text: text.replace(",", "\t"),
        lambda text: "\ufeffMy corpus, 2026\n\n" + text + "\n,,,\n",
        lambda text: text.replace("file,split", " File , SPLIT").replace(",dev,1,regular", ",Dev,TRUE, Regular "),
    ],
)
def test_a_table_as_people_save_it(corpus, change):
    clean = load_split(corpus, Split.DEV)
    rewrite(corpus, change)
    assert load_split(corpus, Split.DEV) == clean


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (",regular,", ",gothic,", "line 2: 'gothic'"),
        (",regular-2,", ",regular-1,", "'regular-1' is in both splits"),
        ("script,", "style,", "no header row"),
        (",12,", ",twelve,", "line 2: the count"),
    ],
)
def test_a_faulty_table_names_the_fault(corpus, old, new, message):
    rewrite(corpus, lambda text: text.replace(old, new))
    with pytest.raises(WutiError, match=message):
        load_split(corpus, Split.DEV)


def test_figures_count_a_wrong_label_as_wrong(corpus, run):
    rewrite(corpus, lambda text: text.replace("dev,1,cursive,", "dev,1,seal,"))
    (figures,) = run("evaluate", corpus, "--json").results
    assert (figures["pages"], figures["page"], figures["count_exact"], figures["order"]) == (3, 66.7, 100, 100)
    assert [(page["label"], page["answer"]) for page in figures["wrong"]] == [("seal", "cursive")]
    assert "cursive-2.png" in run("evaluate", corpus).stdout


def made_up_pages(works, leaves=1):
    return [
        CorpusPage(f"{work}-{leaf}", Split.TRAIN, SCRIPTS[work % 5], None, str(work), True, None, None)
        for work in range(works)
        for leaf in range(leaves)
    ]


def test_whole_works_of_every_script_are_set_aside():
    training, held = set_aside(made_up_pages(60, leaves=3), seed=0)
    assert len(training) + len(held) == 180
    assert not {page.work for page in training} & {page.work for page in held}
    assert {page.script for page in held} == set(SCRIPTS)


def test_calibration_finds_that_characters_err_together():
    rng, pages = np.random.default_rng(0), made_up_pages(150)

    def fitted(shared_error):
        logits = [2 * np.eye(5)[SCRIPTS.index(page.script)] + rng.normal(0, shared_error, 5) for page in pages]
        scores = [np.exp(logit + rng.normal(0, 1, (30, 5))) for logit in logits]
        return calibrate(pages, [score / score.sum(axis=1, keepdims=True) for score in scores], seed=0)

    assert fitted(shared_error=1.2).correlation > fitted(shared_error=0).correlation + 0.2


def test_the_shipped_model_on_the_dev_split(shared, run, tmp_path):
    """`wuti evaluate` agrees with the corpus's own scorer, and the model is as good as its card says."""
    pages = shared / "corpus" / "pages"
    (results := tmp_path / "dev.jsonl").write_text(run("identify", pages / "dev", "--json").stdout, encoding="utf-8")
    scorer = [sys.executable, shared / "tools" / "score.py", pages / "pages.csv", results]
    theirs = json.loads(subprocess.check_output(scorer))
    (ours,) = run("evaluate", shared / "corpus", "--json").results
    card = (SHIPPED / "README.md").read_text(encoding="utf-8")
    for name in FIGURES:
        assert ours[name] == pytest.approx(theirs[name], abs=0.6 if name == "seven" else 0.11), name
        # Processors round int8 sums differently, which can move a page or two.
        stated = float(re.search(rf"\| `{name}` \| ([\d.]+) \|", card)[1])
        assert theirs[name] >= stated - (4 if name == "count_exact" else 2), name
