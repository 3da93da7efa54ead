"""After the network: the metric, what its similarities are worth, and the masters' reference vectors."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
from sklearn.linear_model import LogisticRegression

from wuti.document.arrays import Flags, Floats
from wuti.hands.attribution import Panel
from wuti.hands.model import Hand, HandCalibration, Reference, evidence_terms, similarities
from wuti.training.tasks.hands.samples import Sample

_A_PAGE, _PAGES_FROM_A_SET, _FEWEST_OF_A_MASTER = 24, 4, 30
_SHRINKAGE, _SCRIPT_DAMPING = 2.0, 0.5
_FALSE_SAME = 0.007
"""Well under the 2 % that is promised, since it is measured on few hands."""
_THIN = (1, 2, 4, 8, 16, None, None, None)


@dataclass(frozen=True)
class Embedded:
    sample: Sample
    vectors: Floats

    @property
    def hand(self) -> Hand:
        return Hand.of(self.vectors, self.sample.script)


def as_pages(embedded: Sequence[Embedded]) -> list[Embedded]:
    """A set of single characters stands in as a few pages' worth."""
    pages = []
    for it in embedded:
        count = min(_PAGES_FROM_A_SET, max(1, len(it.vectors) // _A_PAGE))
        cuts = [it.vectors[start::count][:: max(1, len(it.vectors) // (count * _A_PAGE))] for start in range(count)]
        pages += [replace(it, vectors=cut) for cut in cuts] if it.sample.source else [it]
    return pages


def fit_metric(training: Sequence[Embedded]) -> tuple[Floats, Floats]:
    """The centre, and the projection that `HandModel` describes."""
    pages, hands, scripts = [it for it in as_pages(training) if len(it.vectors)], defaultdict(list), defaultdict(list)
    for page in pages:
        hands[page.sample.script, page.sample.hand].append(page.vectors.mean(axis=0))
    for (script, _), means in hands.items():
        scripts[script].append(np.mean(means, axis=0))
    middles = np.array([np.mean(means, axis=0) for means in scripts.values()])
    centre = middles.mean(axis=0)
    within = sum(np.cov(np.transpose(means)) for means in hands.values() if len(means) > 1) + 1e-9 * np.eye(len(centre))
    spreads, axes = np.linalg.eigh(within / np.trace(within) * len(centre))
    projection = axes / np.sqrt(spreads + _SHRINKAGE)
    between = np.linalg.svd((middles - centre) @ projection, full_matrices=False)[2][: len(middles) - 1]
    projection -= _SCRIPT_DAMPING * projection @ between.T @ between
    noise = np.mean([(it.vectors @ projection).var(axis=0, ddof=1).sum() for it in pages if len(it.vectors) > 1])
    return centre.astype(np.float32), (projection / np.sqrt(noise + 1e-12)).astype(np.float32)


def references_of(embedded: Sequence[Embedded]) -> list[Reference]:
    """Each named work or set, for calligraphers of whom there is enough."""
    pieces, amounts = defaultdict(list), Counter[str]()
    for it in embedded:
        if it.sample.calligrapher and len(it.vectors):
            pieces[it.sample.calligrapher, it.sample.title, it.sample.script].append(it.hand)
            amounts[it.sample.calligrapher] += len(it.vectors)
    return [
        Reference(calligrapher, title, Hand.pooled(hands))
        for (calligrapher, title, _), hands in pieces.items()
        if amounts[calligrapher] >= _FEWEST_OF_A_MASTER
    ]


@dataclass(frozen=True)
class PairLabels:
    """For pairs of samples in one script, a row for each of the first. Only named hands can be known to differ."""

    one_work: Flags
    one_hand: Flags
    two_hands: Flags
    weights: Floats
    """So that a long work counts as much as a short one."""

    @classmethod
    def of(cls, first: Sequence[Sample], second: Sequence[Sample]) -> "PairLabels":
        def same(name: str) -> Flags:
            return np.asarray(
                np.equal.outer(*(np.array([getattr(it, name) for it in side], object) for side in (first, second))),
                bool,
            )

        def shares(side: Sequence[Sample]) -> list[float]:
            sizes = Counter(it.piece for it in side)
            return [1 / sizes[it.piece] for it in side]

        named = same("script") & np.outer(
            [bool(it.calligrapher) for it in first], [bool(it.calligrapher) for it in second]
        )
        pages = np.outer([not it.source for it in first], [not it.source for it in second])
        return cls(
            one_work=same("piece") & same("script") & pages,
            one_hand=named & same("calligrapher") & ~same("piece"),
            two_hands=named & ~same("calligrapher"),
            weights=np.outer(shares(first), shares(second)),
        )


def fit_calibration(held: Sequence[Embedded], training: Sequence[Embedded], seed: int) -> HandCalibration | None:
    """From works that the network has not seen, against those and all others. None if there are too few."""
    rng = np.random.default_rng(seed)
    first, others = ([page for page in as_pages(side) if len(page.vectors)] for side in (held, training))
    second = first + [page for page in others if page.sample.calligrapher]
    pair_labels = PairLabels.of([it.sample for it in first], [it.sample for it in second])
    # Pages of one work and works of one hand count alike as "the same", and together as much as "different".
    kinds = [
        (pair_labels.one_work & ~np.eye(len(first), len(second), dtype=bool), 1, 1),
        (pair_labels.one_hand, 1, 1),
        (pair_labels.two_hands, 0, 2),
    ]
    if not all(pairs.any() for pairs, *_ in kinds):
        return None
    terms, labels, weights = [], [], []
    for most in _THIN:
        ours = [Hand.of(rng.permutation(it.vectors)[:most]) for it in first]
        theirs = [Hand.of(rng.permutation(it.vectors)[: rng.choice([most or 10**6, 10**6])]) for it in second]
        table = _terms(ours, theirs)
        for pairs, label, weight in kinds:
            terms.append(table[pairs])
            labels.append(np.full(pairs.sum(), label))
            weights.append(weight * pair_labels.weights[pairs] / pair_labels.weights[pairs].sum())
    fit = LogisticRegression(C=300, fit_intercept=False).fit(
        np.vstack(terms), np.concatenate(labels), np.concatenate(weights)
    )
    calibration = HandCalibration(fit.coef_[0], 1, *_fit_attribution(first, references_of([*held, *training])))
    whole = [[it.hand for it in side] for side in (first, second)]
    counts = [np.array([hand.count for hand in side]) for side in whole]
    chances = calibration.same_hand(similarities(*whole), counts[0][:, None], counts[1])[pair_labels.two_hands]
    sure = np.quantile(
        chances, 1 - _FALSE_SAME, weights=pair_labels.weights[pair_labels.two_hands], method="inverted_cdf"
    )
    return replace(calibration, sure=max(0.8, float(sure)))


def _terms(first: Sequence[Hand], second: Sequence[Hand]) -> Floats:
    counts = [np.array([hand.count for hand in side]) for side in (first, second)]
    return evidence_terms(similarities(first, second), counts[0][:, None], counts[1])


def others_than(sample: Sample, references: Sequence[Reference]) -> list[Reference]:
    return [it for it in references if (it.calligrapher, it.work) != (sample.calligrapher, sample.title)]


def _fit_attribution(pages: Sequence[Embedded], references: Sequence[Reference]) -> tuple[float, float]:
    """Each page is asked about twice: with its calligrapher's other works among the references, and without."""
    trials: dict[bool, list[tuple[Floats, int, float]]] = {True: [], False: []}
    named = [page for page in pages if page.sample.calligrapher]
    sizes = Counter(page.sample.piece for page in named)
    for page in named:
        panel, name = Panel(others_than(page.sample, references)), page.sample.calligrapher
        best, weight = panel.best(page.hand), 1 / sizes[page.sample.piece]
        trials[False].append((best[np.array(panel.names) != name], -1, weight))
        if name in panel.names:
            trials[True].append((best, panel.names.index(name), weight))

    def surprise(setting: tuple[float, float]) -> float:
        calibration, total = HandCalibration(np.zeros(0), 1, *setting), 0.0
        for kind in filter(None, trials.values()):
            chances = [
                np.append(shares := calibration.shares(best), 1 - shares.sum())[truth] for best, truth, _ in kind
            ]
            total -= np.average(np.log(np.add(chances, 1e-3)), weights=[weight for *_, weight in kind])
        return total

    return min(product(np.arange(4.0, 25, 2).tolist(), np.arange(0.3, 1.1, 0.02).tolist()), key=surprise)
