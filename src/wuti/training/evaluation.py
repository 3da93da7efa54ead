"""Measures a model on the labelled pages of a corpus. Needs no PyTorch."""

from bisect import bisect
from collections.abc import Callable, Sequence
from statistics import fmean
from typing import Any

import numpy as np

from wuti.corpus.pages import CorpusPage
from wuti.document.arrays import Floats
from wuti.document.boxes import match_boxes
from wuti.document.results import PageResult, Status
from wuti.document.scripts import NONE, SCRIPTS

CONFIDENT = 0.9
_VOTERS, _DRAWS = 7, 200
_Measure = Callable[[CorpusPage, PageResult], float]

FIGURES = {
    "page": "pages whose script is right, as the mean over the scripts",
    "page_strict": "the same, accepting no second label",
    "seven": "the same, from seven random characters",
    "character": "main-text characters whose own answer is right",
    "confident_share": f"pages answered with a confidence of {CONFIDENT} or more",
    "confident_right": "how many of those are right",
    "count_exact": "pages with exactly the right number of main-text characters",
    "box_f1": "boxes matched at an intersection over union of 0.5",
    "order": "matched boxes that are in reading order",
    "none_refused": "pages without calligraphy that were refused",
}


def measure(pages: Sequence[CorpusPage], results: Sequence[PageResult]) -> dict[str, Any]:
    """The percentages of `FIGURES`, None where the corpus cannot give one, and the details behind them."""
    pairs = list(zip(pages, results, strict=True))
    written = [(page, result) for page, result in pairs if page.script]
    confident = [(page, result) for page, result in pairs if (result.confidence or 0) >= CONFIDENT]

    def by_script(of: _Measure) -> dict[str, float]:
        scripts = [script for script in SCRIPTS if any(page.script == script for page, _ in written)]
        return {
            script: fmean(of(page, result) for page, result in written if page.script == script) for script in scripts
        }

    shares = {
        "page": by_script(lambda page, result: page.accepts(result.script)),
        "page_strict": by_script(lambda page, result: page.script == result.script),
        "seven": by_script(_seven_right),
        "character": by_script(lambda page, result: _share_right(page, _main_scores(result))),
    }
    return {
        "pages": len(written),
        **{name: _percent(list(values.values())) for name, values in shares.items()},
        "confident_share": _percent([(result.confidence or 0) >= CONFIDENT for _, result in written]),
        "confident_right": _percent([page.accepts(result.script) for page, result in confident]),
        "count_exact": _percent([len(_main_scores(result)) == page.count for page, result in written if page.count]),
        **_box_figures(written),
        "none_refused": _percent([result.status == Status.NO_CALLIGRAPHY for page, result in pairs if not page.script]),
        "by_script": {
            script: {"pages": sum(page.script == script for page, _ in written)}
            | {name: _percent([values[script]]) for name, values in shares.items()}
            for script in shares["page"]
        },
        "wrong": [
            {
                "file": str(page.file),
                "label": page.script or NONE,
                "answer": result.script or result.status,
                "confidence": result.confidence,
            }
            for page, result in pairs
            if not (page.accepts(result.script) if page.script else result.status == Status.NO_CALLIGRAPHY)
        ],
    }


def _percent(values: Sequence[float]) -> float | None:
    return round(100 * fmean(values), 1) if values else None


def _main_scores(result: PageResult) -> Floats:
    return result.characters.scores[result.characters.main]


def _share_right(page: CorpusPage, scores: Floats) -> float:
    return fmean(page.accepts(SCRIPTS[best]) for best in scores.argmax(axis=1)) if len(scores) else 0.0


def _seven_right(page: CorpusPage, result: PageResult) -> float:
    votes = np.log(_main_scores(result) + 1e-6)
    draws = np.random.default_rng(0).random((_DRAWS, len(votes))).argsort(axis=1)[:, :_VOTERS]
    return _share_right(page, votes[draws].sum(axis=1)) if len(votes) else 0.0


def _box_figures(pairs: list[tuple[CorpusPage, PageResult]]) -> dict[str, float | None]:
    boxes = matches = in_order = 0
    for page, result in pairs:
        if (truth := page.true_boxes()) is not None:
            places = match_boxes(truth, result.characters.boxes, 0.5)[1].tolist()
            boxes += len(truth) + len(result.characters)
            matches += len(places)
            in_order += _longest_ascent(places)
    return {
        "box_f1": _percent([2 * matches / boxes] if boxes else []),
        "order": _percent([in_order / matches] if matches else []),
    }


def _longest_ascent(values: list[int]) -> int:
    """How many values can stay where they are when the list is sorted by moving the others."""
    piles: list[int] = []
    for value in values:
        if (pile := bisect(piles, value)) == len(piles):
            piles.append(value)
        else:
            piles[pile] = value
    return len(piles)
