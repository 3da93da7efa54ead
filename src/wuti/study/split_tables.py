"""The stroke paper's section 4: Table 8, and its choice of boundary."""

from collections.abc import Iterator

import numpy as np
from sklearn.model_selection import cross_val_score

from wuti.document.arrays import Floats
from wuti.document.methods import Method
from wuti.papers.bayes import BOUNDARIES
from wuti.papers.estimators import BayesClassifier
from wuti.papers.splitters import ByWorkSplit, RandomSplit, WithinWorkSplit
from wuti.study.exhibits import Cell, Claim, Exhibit, Table, above_zero
from wuti.study.material import Material

_SPLITS = {"1, at random": RandomSplit, "2, within works": WithinWorkSplit, "3, by work": ByWorkSplit}
_PERCENTS = (20, 40, 60, 80)
_PUBLISHED = {
    "0 %": (34.6, None, 34.6, None, 34.6, None),
    "20 %": (68.4, 0.42, 70.6, 0.6, 68.5, 2.2),
    "40 %": (69.3, 0.53, 71.3, 0.7, 69.6, 1.3),
    "60 %": (70.1, 0.81, 71.6, 0.7, 69.8, 1.8),
    "80 %": (71.3, 0.77, 72.0, 1.1, 69.8, 2.5),
    "trained on the test set": (72.2, None, 72.2, None, 72.2, None),
}


def split_tables(material: Material) -> Iterator[Exhibit]:
    dataset, repeats = material.dataset, material.scale.repeats
    features, scripts = dataset.features[Method.STROKES], dataset.scripts

    def accuracy(classifier: BayesClassifier, split: type, percent: int) -> Floats:
        splits = split(repeats, percent / 100, material.seed)
        scores = cross_val_score(classifier, features, scripts, groups=dataset.works, cv=splits, error_score="raise")
        return np.asarray(100 * scores)

    on_itself = {
        name: 100 * BayesClassifier(name).fit(features, scripts).score(features, scripts) for name in BOUNDARIES
    }
    runs = np.array(
        [[accuracy(BayesClassifier(), split, percent) for split in _SPLITS.values()] for percent in _PERCENTS]
    )
    trials = np.stack([runs.mean(axis=2), runs.std(axis=2, ddof=1)], axis=2)
    rows: dict[str, list[Cell]] = {"0 %": [100 * float(np.bincount(scripts).max()) / len(scripts), None] * 3}
    rows |= {f"{percent} %": row.ravel().tolist() for percent, row in zip(_PERCENTS, trials, strict=True)}
    yield Table(
        "strokes-table-8",
        "Table 8. Single characters right, in %, by the share used for training and the way of splitting",
        f"{material.population}; {repeats} random splits",
        [f"method {name}: {measure}" for name in _SPLITS for measure in ("mean", "spread")],
        rows | {"trained on the test set": [on_itself["linear"], None] * 3},
        _PUBLISHED,
        note="With no training, every answer is the commonest script; the paper gives that share as the fraction 0.35. "
        "Method 3 splits each script's works in the stated share, as nearly as one work on each side allows.",
    )
    (_, spread), (within, _), (by_work, work_spread) = trials.mean(axis=0).tolist()
    yield Claim(
        "within-works",
        "Training on part of every work scores higher than testing on unseen works.",
        above_zero((runs[:, 1] - runs[:, 2]).mean(axis=0)),
        f"{within:.1f} % against {by_work:.1f} %, over the four training sizes.",
    )
    yield Claim(
        "by-work-varies",
        "Results vary far more when whole works are split.",
        above_zero(trials[:, 2, 1] - 2 * trials[:, 0, 1]),
        f"The spread is {work_spread:.1f} points, against {spread:.1f} for a random split.",
    )
    right = {name: accuracy(BayesClassifier(name), ByWorkSplit, 80) for name in BOUNDARIES}
    unseen = {name: (float(own.mean()), float(own.std(ddof=1))) for name, own in right.items()}
    yield Table(
        "strokes-boundaries",
        "The three Bayesian classifiers: single characters right, in %",
        material.population,
        ["the training set: mean", "unseen works: mean", "unseen works: spread"],
        {name: [on_itself[name], *unseen[name]] for name in BOUNDARIES},
        {"linear": (72.2, 69.8, 2.5), "quadratic": (72.6, None, None)},
    )
    yield Claim(
        "pooled-covariance",
        "A covariance for each script gains nothing over the pooled one.",
        above_zero(right["linear"] + 1 - right["quadratic"]),
        f"On unseen works, quadratic gets {unseen['quadratic'][0]:.1f} % and linear {unseen['linear'][0]:.1f} %.",
    )
