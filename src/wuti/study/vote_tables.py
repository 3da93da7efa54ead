"""The stroke paper's section 5: Tables 9 and 10, its warning on rejection, and its galleries."""

from collections import defaultdict
from collections.abc import Callable, Iterator

import numpy as np
from sklearn.metrics import confusion_matrix

from wuti.corpus.crops import CropDataset
from wuti.document.arrays import Floats, Integers, members_of
from wuti.document.methods import Method
from wuti.document.scripts import SCRIPTS
from wuti.papers.estimators import BayesClassifier, SelfCorrecting
from wuti.papers.splitters import ByWorkSplit
from wuti.papers.votes import borda_vote, draw_voters, majority_vote
from wuti.study.exhibits import Ballot, Claim, Exhibit, Gallery, Table, Voter, above_zero
from wuti.study.material import Material

Vote = Callable[[Floats], Integers]
VOTERS = (1, 4, 7, 10, 15)
_USUAL, _MOST_WRONG_SHOWN = 7, 8
_ADAPTATIONS = {
    "one iteration": SelfCorrecting(BayesClassifier()),
    "two iterations": SelfCorrecting(BayesClassifier(), iterations=2),
    "three iterations": SelfCorrecting(BayesClassifier(), iterations=3),
    **{f"rejecting below {least}": SelfCorrecting(BayesClassifier(), reject_below=least) for least in (0.5, 0.7, 0.9)},
}
_RULES: dict[str, tuple[str, Vote]] = {
    "majority": ("none", majority_vote),
    "Borda count": ("none", borda_vote),
    "Borda count and adaptation": ("one iteration", borda_vote),
}
_PUBLISHED_VOTES = (
    (69.5, 1.9, 69.5, 1.9, 67.8, 1.5),
    (82.8, 2.1, 84.0, 2.1, 84.8, 1.8),
    (87.4, 2.1, 88.9, 2.2, 89.9, 1.7),
    (90.2, 2.1, 91.1, 2.2, 92.5, 1.6),
    (92.3, 1.7, 92.8, 2.1, 93.8, 1.7),
)
_PUBLISHED_CONFUSION = (
    (566, 0, 13, 3, 17),
    (1, 807, 42, 0, 0),
    (0, 51, 504, 4, 2),
    (7, 2, 8, 129, 54),
    (30, 10, 50, 96, 361),
)


def panels_of(works: Integers, rng: np.random.Generator) -> list[Integers]:
    """For each work, a row for each of its characters: that character, then its fellow voters."""
    return [members[draw_voters(len(members), max(VOTERS), rng)] for members in members_of(works)]


def elect(scores: Floats, panels: list[Integers], voters: int, vote: Vote) -> Integers:
    answers = np.zeros(len(scores), int)
    for panel in panels:
        answers[panel[:, 0]] = vote(scores[panel[:, :voters]])
    return answers


def vote_tables(material: Material) -> Iterator[Exhibit]:
    dataset, rng, repeats = material.dataset, material.rng(), max(3, material.scale.repeats // 2)
    features = dataset.features[Method.STROKES]
    right: dict[tuple[str, Vote, int], list[float]] = defaultdict(list)
    trials = [(*rule, voters) for rule in _RULES.values() for voters in VOTERS]
    trials += [(name, borda_vote, voters) for name in list(_ADAPTATIONS)[1:] for voters in (1, _USUAL)]
    matrices = []
    for train, rows in ByWorkSplit(repeats, 2 / 3, material.seed).split(features, dataset.scripts, dataset.works):
        test, classifiers = dataset[rows], {"none": BayesClassifier()} | _ADAPTATIONS
        scores = {
            name: c.fit(features[train], dataset.scripts[train]).predict_proba(features[rows])
            for name, c in classifiers.items()
        }
        panels = panels_of(test.works, rng)
        for name, vote, voters in trials:
            answers = elect(scores[name], panels, voters, vote)
            right[name, vote, voters].append(100 * float(np.mean(answers == test.scripts)))
        answers = elect(scores["one iteration"], panels, _USUAL, borda_vote)
        matrices.append(confusion_matrix(test.scripts, answers, labels=range(len(SCRIPTS))))
    mean = {trial: float(np.mean(values)) for trial, values in right.items()}
    population = f"{material.population}; {repeats} splits by work, with a third of the works for testing"
    yield Table(
        "strokes-table-9",
        "Table 9. Characters right, in %, by the number of voters from the same work",
        population,
        [f"{name}: {measure}" for name in _RULES for measure in ("mean", "spread")],
        {
            str(n): [v for rule in _RULES.values() for v in (mean[*rule, n], float(np.std(right[*rule, n], ddof=1)))]
            for n in VOTERS
        },
        dict(zip(map(str, VOTERS), _PUBLISHED_VOTES, strict=True)),
        note="A work with too few characters votes with those that it has.",
    )
    yield Table(
        "strokes-adaptation",
        "Adaptation with more iterations, and with a reject threshold: characters right, in %",
        population,
        ["one character", "seven, by Borda count"],
        {name: [mean[name, borda_vote, voters] for voters in (1, _USUAL)] for name in ("none", *_ADAPTATIONS)},
        {"none": (69.5, 88.9), "one iteration": (67.8, 89.9)},
    )
    yield from _claims({trial: np.array(values) for trial, values in right.items()})
    # The last split is shown in detail.
    yield from _confusion(np.array(matrices))
    yield from _galleries(test, scores["one iteration"].argmax(axis=1), panels, material)


def _claims(right: dict[tuple[str, Vote, int], Floats]) -> Iterator[Claim]:
    majority, borda, adapted = (right[*rule, _USUAL] for rule in _RULES.values())
    single, iterated = right["none", borda_vote, 1], right["three iterations", borda_vote, _USUAL]
    rejecting = np.array([right[name, borda_vote, _USUAL] for name in _ADAPTATIONS if name.startswith("rejecting")])
    claims = {
        "voting": (
            "Seven voters gain ten points or more on one.",
            borda - single - 10,
            f"{borda.mean():.1f} % against {single.mean():.1f} %.",
        ),
        "ninety": ("Seven voters with adaptation reach about 90 %.", adapted - 88, f"{adapted.mean():.1f} %."),
        "borda": (
            "The Borda count beats the majority.",
            borda - majority,
            f"{borda.mean():.1f} % against {majority.mean():.1f} %, with seven voters.",
        ),
        "adaptation": (
            "Adaptation helps.",
            adapted - borda,
            f"{adapted.mean():.1f} % against {borda.mean():.1f} %, with seven voters.",
        ),
        "first-iteration": (
            "Iterations after the first add less than it does.",
            (adapted - borda) - (iterated - adapted),
            f"{borda.mean():.1f} % with none, {adapted.mean():.1f} % with one, {iterated.mean():.1f} % with three.",
        ),
        "rejection": (
            "Adapting only on confident characters always does worse.",
            (adapted - rejecting).T,
            f"{rejecting.mean(axis=1).min():.1f} to {rejecting.mean(axis=1).max():.1f} % with a threshold, "
            f"and {adapted.mean():.1f} % with none.",
        ),
    }
    return (Claim(name, claim, above_zero(margins), evidence) for name, (claim, margins, evidence) in claims.items())


def _confusion(matrices: Integers) -> Iterator[Exhibit]:
    def with_totals(cells: Integers) -> dict[str, list[int]]:
        rows = [*cells.tolist(), cells.sum(axis=0).tolist()]
        return {name: [*row, sum(row)] for name, row in zip((*SCRIPTS, "total"), rows, strict=True)}

    yield Table(
        "strokes-table-10",
        "Table 10. True script, by row, against the script assigned by seven voters with adaptation",
        f"The {matrices[-1].sum():,} test characters of the last of those splits",
        [*SCRIPTS, "total"],
        with_totals(matrices[-1]),
        with_totals(np.array(_PUBLISHED_CONFUSION)),
        note="The paper's totals are added up afresh: for running it prints 210 and 242, ten more than its cells.",
    )
    matrix = matrices.sum(axis=0)
    if matrix.trace() == matrix.sum():
        return
    by_split = 100 * matrices.diagonal(axis1=1, axis2=2) / matrices.sum(axis=2)
    recalls = ", ".join(f"{script} {it:.0f} %" for script, it in zip(SCRIPTS, by_split.mean(axis=0), strict=True))
    yield Claim(
        "flowing-scripts",
        "Seal, clerical and regular are easier than running and cursive.",
        above_zero(by_split[:, :3, None] - by_split[:, None, 3:]),
        f"{recalls.capitalize()}.",
    )
    pairs = (matrices + matrices.transpose(0, 2, 1))[:, *np.triu_indices(len(SCRIPTS), 1)]
    both_ways = np.triu(matrix + matrix.T, 1)
    one, other = (SCRIPTS[index] for index in divmod(int(both_ways.argmax()), len(SCRIPTS)))
    yield Claim(
        "running-cursive",
        "Running and cursive are confused most.",
        above_zero(pairs[:, -1:] - pairs[:, :-1]),  # Theirs is the last pair.
        f"In all splits, the worst pair is {one} and {other}, with {both_ways.max():,} of {both_ways.sum():,} errors.",
    )


def _galleries(test: CropDataset, votes: Integers, panels: list[Integers], material: Material) -> Iterator[Exhibit]:
    right: dict[int, Ballot] = {}
    wrong: list[Ballot] = []
    for panel in (panels[index][:, :_USUAL] for index in material.rng().permutation(len(panels))):
        unanimous = panel[(votes[panel] == votes[panel[:, :1]]).all(axis=1)]
        if panel.shape[1] < _USUAL or not len(unanimous):
            continue
        row = unanimous[0]
        label, pages = int(test.scripts[row[0]]), [material.pages[page] for page in test.pages[row]]
        voters = [
            Voter(page.file, tuple(test.boxes[i].tolist()), SCRIPTS[votes[i]])
            for page, i in zip(pages, row, strict=True)
        ]
        ballot = Ballot(pages[0].work, SCRIPTS[label], voters)
        if votes[row[0]] == label:
            right.setdefault(label, ballot)
        else:
            wrong.append(ballot)
    population = "Seven voters from one work, in the split of Table 10. Select a character to see it on its page"
    yield Gallery(
        "strokes-unanimous", "Figures 3 and 4. Every voter right", population, [right[label] for label in sorted(right)]
    )
    yield Gallery("strokes-wrong", "Figure 5. Every voter agreed, and was wrong", population, wrong[:_MOST_WRONG_SHOWN])
