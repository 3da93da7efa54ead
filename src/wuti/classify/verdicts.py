"""From many characters' scores to one calibrated answer."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from wuti.arrays import Floats, log_softmax
from wuti.models.settings import Calibration
from wuti.results import Verdict
from wuti.scripts import BLENDS, SCRIPTS

_FLOOR = 0.02
"""Added to each score, so that one bad crop cannot veto a script."""
_ALSO_PROBABILITY, _ALSO_SHARE = 0.15, 0.3


def evidence(scores: Floats) -> Floats:
    """The mean log score of each script."""
    return np.asarray(np.log(scores + _FLOOR).mean(axis=-2))


def probabilities(evidences: Floats, counts: Floats | int, calibration: Calibration) -> Floats:
    # The design effect of a cluster sample: what this many correlated characters are worth.
    independent = counts / (1 + (counts - 1) * calibration.correlation)
    sure = np.exp(log_softmax(calibration.sharpness * independent * evidences))
    return np.asarray((1 - calibration.lapse) * sure + calibration.lapse / len(SCRIPTS))


@dataclass(frozen=True)
class Tally:
    """All that a verdict needs of some characters' scores. Tallies add up, so a work is judged from its pages'."""

    count: int = 0
    evidence: Sequence[float] = ()
    shares: Sequence[float] = ()
    """The mean score of each script."""

    @classmethod
    def of(cls, scores: Floats) -> "Tally":
        return cls(len(scores), evidence(scores).tolist(), scores.mean(axis=0).tolist()) if len(scores) else cls()

    @classmethod
    def pooled(cls, tallies: Sequence["Tally"]) -> "Tally":
        if not (tallies := [tally for tally in tallies if tally.count]):
            return cls()
        counts = [tally.count for tally in tallies]
        means = np.average([(tally.evidence, tally.shares) for tally in tallies], axis=0, weights=counts)
        return cls(sum(counts), *means.tolist())

    def verdict(self, calibration: Calibration) -> Verdict:
        if not self.count:
            return Verdict()
        chances = probabilities(np.array(self.evidence), self.count, calibration)
        first, second = np.argsort(-chances, kind="stable")[:2].tolist()
        between = frozenset({SCRIPTS[first], SCRIPTS[second]}) in BLENDS and (
            chances[second] > _ALSO_PROBABILITY or self.shares[second] > _ALSO_SHARE
        )
        by_script = dict(zip(SCRIPTS, chances.tolist(), strict=True))
        return Verdict(SCRIPTS[first], by_script[SCRIPTS[first]], SCRIPTS[second] if between else None, by_script)


def decide(scores: Floats, calibration: Calibration) -> Verdict:
    """The script of the characters with these scores, taken as one piece of writing."""
    return Tally.of(scores).verdict(calibration)
