"""From many characters' scores to one calibrated answer."""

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


def decide(scores: Floats, calibration: Calibration) -> Verdict:
    """The script of the characters with these scores, taken as one piece of writing."""
    if not len(scores):
        return Verdict()
    chances = probabilities(evidence(scores), len(scores), calibration)
    first, second = np.argsort(-chances, kind="stable")[:2].tolist()
    between = frozenset({SCRIPTS[first], SCRIPTS[second]}) in BLENDS and (
        chances[second] > _ALSO_PROBABILITY or scores[:, second].mean() > _ALSO_SHARE
    )
    by_script = dict(zip(SCRIPTS, chances.tolist(), strict=True))
    return Verdict(SCRIPTS[first], by_script[SCRIPTS[first]], SCRIPTS[second] if between else None, by_script)
