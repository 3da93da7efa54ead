"""`wuti.attribute`: ranks calligraphers by how like their works a hand is."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from wuti.batch import Failure
from wuti.document.arrays import Floats
from wuti.hands.encoder import HandEncoder, ModelName
from wuti.hands.model import FEWEST_CHARACTERS, Gallery, Hand, HandCalibration, Reference, as_reported
from wuti.io.sources import Input
from wuti.text.names import people

NOTE = "A similarity of manner, not an attribution: pupils, copyists and forgers write in a master's manner too."
_SHOWN_WORKS = 3


@dataclass(frozen=True)
class Candidate:
    calligrapher: str
    probability: float
    similarity: float
    works: list[str]
    """The reference works behind it, the most alike first."""


class Panel:
    """Reference works, by calligrapher however the name is spelt."""

    def __init__(self, references: Sequence[Reference]) -> None:
        person, self._members = people(it.calligrapher for it in references), defaultdict[str, list[int]](list)
        self._references = [it for it in references if it.calligrapher in person and it.hand.count >= FEWEST_CHARACTERS]
        for index, reference in enumerate(self._references):
            self._members[person[reference.calligrapher]].append(index)
        self._gallery = Gallery([it.hand for it in self._references])

    @property
    def names(self) -> list[str]:
        return list(self._members)

    def best(self, hand: Hand) -> Floats:
        """For each of `names`, the similarity of the nearest work. A master has several manners."""
        return self._best_of(self._gallery.similarities([hand])[0])

    def _best_of(self, similarity: Floats) -> Floats:
        return np.array([similarity[members].max() for members in self._members.values()])

    def rank(self, hand: Hand, calibration: HandCalibration, limit: int) -> tuple[list[Candidate], str | None]:
        """The likeliest candidates, and the first's name if it is more likely than not."""
        similarity, names, candidates = self._gallery.similarities([hand])[0], self.names, []
        best = self._best_of(similarity)
        shares = calibration.shares(best)
        for index in np.argsort(-best, kind="stable")[:limit].tolist():
            nearest = sorted(self._members[names[index]], key=lambda member: -similarity[member])
            works = list(dict.fromkeys(self._references[member].work for member in nearest))[:_SHOWN_WORKS]
            candidates.append(Candidate(names[index], round(float(shares[index]), 4), as_reported(best[index]), works))
        decided = candidates and candidates[0].probability > 0.5 and hand.count >= FEWEST_CHARACTERS
        return candidates, candidates[0].calligrapher if decided else None


@dataclass(frozen=True)
class Attribution:
    source: str
    page: int
    script: str | None = None
    characters: int = 0
    candidates: list[Candidate] = field(default_factory=list)
    verdict: str | None = None
    """Whose manner it is in, or None if it is likely none of theirs."""
    error: str | None = None


def attribute(
    source: Input | Iterable[Input],
    *,
    references: Sequence[Reference] | None = None,
    work: bool = False,
    limit: int = 5,
    model: ModelName = None,
    workers: int | None = None,
) -> list[Attribution]:
    """In whose manner each page is written, among the shipped masters. `Collection.attribute` uses a collection's.

    With `work`, the pages that have writing are taken together, and each gets that one answer.
    """
    encoder = HandEncoder.from_folder(model)
    panel = Panel(encoder.model.masters if references is None else references)
    pages = list(encoder.hands(source, workers))
    written, answers = [hand for _, hand in pages if isinstance(hand, Hand)], []
    together = Hand.pooled(written) if work and written else None
    for page, outcome in pages:
        if isinstance(outcome, Failure):
            answers.append(Attribution(page.name, page.page, error=outcome.cause))
        else:
            hand = together or outcome
            ranking = panel.rank(hand, encoder.model.calibration, limit)
            answers.append(Attribution(page.name, page.page, hand.script, hand.count, *ranking))
    return answers
