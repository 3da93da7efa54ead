"""Ranks calligraphers by how like their works a hand is."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from wuti.document.arrays import Floats
from wuti.hands.model import FEWEST_CHARACTERS, Gallery, Hand, HandCalibration, Reference, as_reported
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
