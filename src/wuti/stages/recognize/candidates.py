"""The recogniser's likeliest characters for each box."""

from typing import NamedTuple

import numpy as np

from wuti.document.arrays import Floats, Integers

TOP = 32
"""How many classes the network reports for each crop."""
NO_CHARACTER = 0
"""The class of a box that holds part of a character, two of them, or none."""


class Candidates(NamedTuple):
    """A row for each box. The forms of one character (書, 书) count together, in the first of their columns."""

    codes: Integers
    """Folded forms."""
    probabilities: Floats
    traditional: Integers
    """The likeliest traditional form of each."""
    simplified: Floats
    """The share of each one's probability that belongs to a form which is only simplified. NaN where it has none."""
    whole: Floats
    """The probability that the box holds one character."""
    rest: Floats
    """The most that any other character can have."""


def candidates(forms: Integers, outputs: Floats) -> Candidates:
    """`forms` has a row for each class, and `outputs` the best classes' log probabilities and their numbers."""
    chances, classes = np.exp(outputs[:, 0]), outputs[:, 1].astype(int)
    no_character = classes == NO_CHARACTER
    whole = np.maximum(1 - (chances * no_character).sum(axis=1), chances[:, :2].sum(axis=1, where=~no_character[:, :2]))
    chances = np.where(no_character, 0, chances) / whole[:, None]
    written, codes, is_traditional = np.moveaxis(forms[classes], 2, 0)
    same = codes[:, :, None] == codes[:, None, :]
    totals = (same @ chances[:, :, None])[..., 0]
    as_traditional = same & (is_traditional[:, None, :] > 0)
    usual = forms[forms[:, 1].searchsorted(codes)]
    traditional = np.take_along_axis(written, as_traditional.argmax(axis=2), axis=1)
    simple = (same @ (chances * (is_traditional == 0))[:, :, None])[..., 0] / (totals + 1e-30)
    has_simple = forms[forms[:, 1].searchsorted(codes, "right") - 1, 2] == 0
    return Candidates(
        codes=codes,
        probabilities=totals * (same.argmax(axis=2) == np.arange(codes.shape[1])),
        traditional=np.where(as_traditional.any(axis=2), traditional, usual[..., 0]),
        simplified=np.where(has_simple, simple, np.nan),
        whole=whole,
        rest=np.exp(outputs[:, 0, -1]) / whole,
    )
