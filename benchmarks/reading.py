"""Measures how well `wuti read` reads the transcribed dev pages.

    python benchmarks/reading.py CORPUS SCORER

SCORER is the corpus's `score_text.py`, which defines a page's accuracy. Nothing may be chosen by these figures.
"""

import csv
import runpy
import sys
from dataclasses import replace
from difflib import SequenceMatcher
from pathlib import Path
from statistics import fmean

from wuti.api import identify_pages
from wuti.document.results import Role
from wuti.document.scripts import SCRIPTS
from wuti.io.sources import list_pages
from wuti.io.texts import load_known_texts
from wuti.pipeline import Pipeline
from wuti.stages.recognize.recognizer import load_recognizer

CORPUS, SCORER = Path(sys.argv[1]), runpy.run_path(sys.argv[2])
LIBRARY = CORPUS / "classics.jsonl.xz"
accuracy, folded = SCORER["accuracy"], SCORER["folded"]


def share_in(truth: str, text: str) -> float:
    """How many of the truth's runs of three characters the text has."""
    runs = [run for start in range(len(truth) - 2) if "□" not in (run := truth[start : start + 3])]
    return fmean([run in text for run in runs] or [0])


def show(name: str, rows: list[dict], pages: list) -> None:
    scores = [(row["script"], 100 * accuracy(row["text"], page.text)) for row, page in zip(rows, pages, strict=True)]
    means = {it: fmean(own) for it in SCRIPTS if (own := [score for script, score in scores if script == it])}
    each = ", ".join(f"{script} {mean:.1f}" for script, mean in means.items())
    print(f"{name} ({len(rows)} pages): {fmean(means.values()):.1f}; {each}")


def show_confidence(rows: list[dict], pages: list) -> None:
    """A character counts as right where it falls in a run that the page and its truth share."""
    sure, total = [], 0
    for row, page in zip(rows, pages, strict=True):
        characters = [it for it in page.characters if it.role == Role.MAIN]
        runs = SequenceMatcher(None, [folded(it.text) for it in characters], folded(row["text"]), autojunk=False)
        right = {place for start, _, size in runs.get_matching_blocks() for place in range(start, start + size)}
        sure += [place in right for place, it in enumerate(characters) if it.text_confidence >= 0.9]
        total += len(characters)
    print(f"  {len(sure) / total:.1%} have a confidence of 0.9 or more, and {fmean(sure):.1%} of those are right")


def main() -> None:
    with (CORPUS / "pages" / "texts.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    sources = list(list_pages([CORPUS / "pages" / row["file"] for row in rows]))
    texts = [(text[:2], folded(text.text)) for text in load_known_texts([LIBRARY])]
    # A title is right if a text of that title and author has half of the page.
    titles = [
        {name for name, text in texts if share_in(truth, text) >= 0.5}
        for truth in (folded(row["text"]) for row in rows)
    ]
    for name, text in (("as installed", None), ("with --text", LIBRARY)):
        pages = list(identify_pages(Pipeline.from_folder().reading(text), sources))
        show(name, rows, pages)
        unknown = [number for number, own in enumerate(titles) if not own]
        show("  of these, in no text of the library", *([it[number] for number in unknown] for it in (rows, pages)))
        show_confidence(rows, pages)
        named = [
            (it.match.title, it.match.author or "") in own for it, own in zip(pages, titles, strict=True) if it.match
        ]
        print(
            f"  {sum(named)} of {len(rows) - len(unknown)} pages in the library are named, {named.count(False)} wrongly"
        )
    recognizer = load_recognizer()
    vars(recognizer)["weights"] = replace(recognizer.weights, language=0, prior=0)
    show("without the language model", rows, list(identify_pages(Pipeline.from_folder().reading(), sources, workers=1)))


if __name__ == "__main__":
    main()
