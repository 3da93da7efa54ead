"""Names a well-known text from a sample of its three-character runs. The texts cannot be got back from these."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from wuti.document.arrays import Integers

AS_GOOD = 0.75
"""A text with this share of the best one's votes fits a page as well: editions differ, and readings err."""
_ONE_IN, _BITS = 3, 22
"""Fewer bits than the characters themselves hold."""
_FEWEST, _LEAST_SHARE, _PLENTY = 3, 0.3, 20
"""A page is named by so many of a text's fingerprints, if they are this share of its own, or are plenty."""


def _sampled(codes: Integers) -> tuple[Integers, Integers]:
    """The places and hashes of the runs that are kept. Which are kept depends only on their characters."""
    first, second, third = (codes[start : len(codes) - 2 + start].astype(np.uint64) for start in range(3))
    mixed = (first << 42 | second << 21 | third) * np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ mixed >> 32) * np.uint64(0xD6E8FEB86659FD93)
    places = np.flatnonzero((first * second * third > 0) & ((mixed >> 20) % _ONE_IN == 0))
    return places, (mixed[places] >> 64 - _BITS).astype(np.uint32)


@dataclass(frozen=True)
class Fingerprints:
    hashes: Integers
    """Sorted, so that their order tells nothing of a text."""
    owners: Integers
    """The number of each one's text."""

    @classmethod
    def of(cls, codes: Integers) -> Self:
        """`codes` is folded text, with 0 before each text. Of two texts that fit a page equally, the first is named."""
        places, hashes = _sampled(codes)
        pairs = np.unique(hashes.astype(np.int64) << 20 | np.cumsum(codes == 0)[places] - 1)
        return cls((pairs >> 20).astype(np.uint32), (pairs & 0xFFFFF).astype(np.uint32))

    def find(self, codes: Integers) -> int | None:
        hashes = np.unique(_sampled(codes)[1]) if len(codes) > 2 else codes[:0]
        runs = map(slice, self.hashes.searchsorted(hashes), self.hashes.searchsorted(hashes, "right"))
        votes = np.bincount(np.concatenate([np.zeros(0, int), *(self.owners[run] for run in runs)]), minlength=1)
        needed = np.clip(_LEAST_SHARE * len(hashes), _FEWEST, _PLENTY) + len(hashes) // 30  # Some meet by chance.
        return int((votes >= max(needed, AS_GOOD * votes.max())).argmax()) if votes.max() >= needed else None
