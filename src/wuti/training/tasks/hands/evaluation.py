"""Measures the hand embedding on works that it has neither learnt from nor been calibrated on."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.metrics import roc_auc_score

from wuti.corpus.characters import load_characters
from wuti.corpus.pages import load_corpus
from wuti.corpus.provenance import name_digest
from wuti.document.arrays import Flags, Floats, Integers, Pixels
from wuti.hands.attribution import Panel
from wuti.hands.comparison import Sameness, verify
from wuti.hands.encoder import HandEncoder
from wuti.hands.model import ARRAYS, HandModel, similarities
from wuti.io.pixels import to_grey
from wuti.models.arrays import load_arrays
from wuti.text.names import spellings
from wuti.training.tasks.hands.fitting import Embedded, PairLabels, as_pages, others_than
from wuti.training.tasks.hands.samples import Sample, character_samples, page_samples, piece_of

FIGURES = {
    "same_work_first": "another page of the same work comes first",
    "same_work_first_recoloured": "the same, with the query inverted and recoloured",
    "top_3": "the right calligrapher is in the top 3, for an unseen work",
    "top_1": "the right calligrapher comes first",
    "top_1_claimed": "the mean probability that was given to the first",
    "wrong_verdicts": "a calligrapher is named though the true one is not among the references",
    "auc": "same hand, different works of one script: area under the ROC curve",
    "false_same": "`same` on different hands of one script",
    "same_in_work": "`same` on pages of one work",
    "false_different": "`different` on different works of one hand and script",
}
_RESAMPLES = 300
Figure = Callable[[Floats], float]
"""From a weight for each sample."""


def measure_hands(corpus: Path, folder: Path | None, report: Callable[[str, int, int], None]) -> dict[str, Any]:
    """Each figure as a percentage, with a 95 % interval from resampling works, and how many works it rests on."""
    encoder, seen = HandEncoder.from_folder(folder), set(load_arrays(folder, ARRAYS, "seen")[0].tolist())
    pages = [page for page in load_corpus(corpus) if page.script and name_digest(page.work) not in seen]
    plain, recoloured = (
        page_samples(encoder.pipeline, pages, lambda done, name=name: report(name, done, len(pages)), alter)  # type: ignore[misc]
        for name, alter in (("pages", None), ("recoloured pages", _recoloured))
    )
    characters = load_characters(corpus) if (corpus / "characters").is_dir() else ()
    sets = character_samples(it for it in characters if name_digest(piece_of(it)) not in seen)
    model = encoder.model
    embedded, altered = ([Embedded(it, model.embed(it.tiles)) for it in side] for side in ([*plain, *sets], recoloured))
    samples = as_pages(embedded)
    figures = _retrieval(samples, altered) | _attribution(samples, model) | _pairs(samples, model)
    pieces = np.unique([it.sample.piece for it in samples], return_inverse=True)[1]
    even, rng = 1 / np.bincount(pieces)[pieces], np.random.default_rng(0)
    draws = [even * rng.poisson(1, pieces.max() + 1)[pieces] for _ in range(_RESAMPLES)] if len(pieces) else []
    found: dict[str, Any] = dict.fromkeys(FIGURES)
    for name, (figure, involved) in figures.items():
        if not np.isnan(value := figure(even)):
            low, high = np.nanquantile([figure(weights) for weights in draws], [0.025, 0.975]).tolist()
            interval = [round(100 * low, 1), round(100 * high, 1)]
            found[name] = {"value": round(100 * value, 1), "interval": interval, "works": len(set(pieces[involved]))}
    return found


def _recoloured(picture: Pixels) -> Pixels:
    """Inverted, in pale gold and indigo."""
    return np.asarray(np.linspace((235, 205, 130), (25, 30, 80), 256).astype(np.uint8)[to_grey(picture)])


def _mean(values: Floats, weights: Floats) -> float:
    return float(values @ weights / weights.sum()) if weights.sum() else np.nan


def _over_samples(values: Sequence[float | None]) -> tuple[Figure, Flags]:
    counted = np.array([value is not None for value in values], bool)
    numbers = np.array([value for value in values if value is not None], float)
    return lambda weights: _mean(numbers, weights[counted]), counted


def _retrieval(samples: Sequence[Embedded], altered: Sequence[Embedded]) -> dict[str, tuple[Figure, Flags]]:
    """Among all the unseen pages. A page on which nothing is found counts as a miss."""
    pages, figures = samples[: len(altered)], {}
    works = [it.sample.work for it in pages]
    sizes = Counter(works)
    for name, queries in (("same_work_first", pages), ("same_work_first_recoloured", altered)):
        similarity = similarities([it.hand for it in queries], [it.hand for it in pages]) - 9 * np.eye(len(pages))
        hits = [
            float(len(query.vectors) > 0 and works[row.argmax()] == work) if sizes[work] > 1 else None
            for query, row, work in zip(queries, similarity, works, strict=True)
        ]
        figures[name] = _over_samples(hits + [None] * (len(samples) - len(pages)))
    return figures


def _attribution(samples: Sequence[Embedded], model: HandModel) -> dict[str, tuple[Figure, Flags]]:
    """Pages against the model's own references, less the page's work."""
    rows: list[dict[str, float]] = []
    masters = Panel(model.masters).names
    for it in samples:
        rows.append({})
        if it.sample.calligrapher and not it.sample.source:
            name = next(iter(spellings(it.sample.calligrapher, masters)), it.sample.calligrapher)
            strangers = Panel([master for master in model.masters if master.calligrapher != name])
            rows[-1]["wrong_verdicts"] = strangers.rank(it.hand, model.calibration, 1)[1] is not None
            if name in (panel := Panel(others_than(replace(it.sample, calligrapher=name), model.masters))).names:
                ranked = panel.rank(it.hand, model.calibration, 3)[0]
                hits = [len(it.vectors) > 0 and candidate.calligrapher == name for candidate in ranked]
                rows[-1] |= {"top_3": any(hits), "top_1": hits[0], "top_1_claimed": ranked[0].probability}
    return {
        name: _over_samples([row.get(name) for row in rows])
        for name in ("top_3", "top_1", "top_1_claimed", "wrong_verdicts")
    }


def _pairs(samples: Sequence[Embedded], model: HandModel) -> dict[str, tuple[Figure, Flags]]:
    hands, plain = [it.hand for it in samples], [it.sample for it in samples]
    pair_labels, similarity = PairLabels.of(plain, plain), similarities(hands, hands)
    pages = np.array([not it.source for it in plain], bool)

    def share(pairs: Flags, verdict: Sameness) -> tuple[Figure, Flags]:
        one, other = np.nonzero(np.triu(pairs, 1))
        given = np.array(
            [verify(hands[a], hands[b], model.calibration).verdict == verdict for a, b in zip(one, other, strict=True)],
            float,
        )
        return _over_pairs(given, one, other, plain), np.isin(range(len(plain)), [one, other])

    # Sets from one dictionary share their making, so only pages stand for works here.
    one, other = np.nonzero(np.triu((pair_labels.one_hand | pair_labels.two_hands) & np.outer(pages, pages), 1))
    truth = pair_labels.one_hand[one, other]

    def area(weights: Floats) -> float:
        both = weights[one] * weights[other]
        return (
            float(roc_auc_score(truth, similarity[one, other], sample_weight=both))
            if both[truth].any() and both[~truth].any()
            else np.nan
        )

    return {
        "auc": (area, np.isin(range(len(plain)), [one, other])),
        "false_same": share(pair_labels.two_hands, Sameness.SAME),
        "same_in_work": share(pair_labels.one_work, Sameness.SAME),
        "false_different": share(pair_labels.one_hand, Sameness.DIFFERENT),
    }


def _over_pairs(values: Floats, one: Integers, other: Integers, samples: Sequence[Sample]) -> Figure:
    """Each pair of works counts alike, and so does each work with itself."""
    pieces = np.unique([it.piece for it in samples], return_inverse=True)[1]
    sizes, apart = np.bincount(pieces)[pieces[one]], pieces[one] != pieces[other]
    return lambda weights: _mean(values, weights[one] * np.where(apart, weights[other], 1 / np.maximum(sizes - 1, 1)))
