"""The stroke paper's two ways to let characters vote.

Scores have the shape (..., voters, classes). Any number of voters will do.
"""

import numpy as np

from wuti.document.arrays import Floats, Integers


def majority_counts(scores: Floats) -> Integers:
    """How many voters put each class first."""
    return np.asarray((scores.argmax(axis=-1)[..., None] == np.arange(scores.shape[-1])).sum(axis=-2))


def borda_counts(scores: Floats) -> Integers:
    """Each voter gives 1 point to its last class, 2 to the one before, and so on."""
    return np.asarray((scores.shape[-1] - np.argsort(-scores, axis=-1, kind="stable").argsort(axis=-1)).sum(axis=-2))


def majority_vote(scores: Floats) -> Integers:
    return _winner(majority_counts(scores), scores)


def borda_vote(scores: Floats) -> Integers:
    return _winner(borda_counts(scores), scores)


def _winner(counts: Integers, scores: Floats) -> Integers:
    """Of tied classes, the one that the first voter prefers: it is the character being classified."""
    tied = counts == counts.max(axis=-1, keepdims=True)
    return np.asarray(np.where(tied, scores[..., 0, :], -np.inf).argmax(axis=-1))


def draw_voters(size: int, voters: int, rng: np.random.Generator) -> Integers:
    """For each character of a work: itself, then others at random, as many as are asked for and exist."""
    ring = rng.permutation(size)
    places = np.argsort(ring)[:, None] + np.arange(min(voters, size))
    return np.asarray(ring[places % size])
