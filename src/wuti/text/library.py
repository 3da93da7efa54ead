"""Known texts, indexed so that a page's passage is found among millions of characters."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np

from wuti.document.arrays import Floats, Integers, expand_ranges, joined, only
from wuti.text.matching import Alignment, Evidence, align
from wuti.text.variants import code_points, fold

_BLOCK = 256
"""Boxes that are looked up together, so that time grows only as the page does."""
_VOTERS, _MOST_VOTES, _BIN, _PLACES, _REACH = 5, 40_000, 32, 5, 300
_MARGIN = 7.0
"""How far, in nats, a passage must beat the best that chance would give in a library of its size."""


@dataclass(frozen=True)
class Library:
    written: Integers
    """The Chinese characters of all the texts as code points, with 0 before each text and after the last."""
    codes: Integers
    """The same, folded."""
    starts: Integers
    """Where each 0 is."""
    pairs: Integers
    """Every pair of neighbours as one number, sorted."""
    places: Integers
    """Where each of those pairs stands."""

    @classmethod
    def of(cls, texts: Iterable[str]) -> Self:
        written = code_points("".join(f"\0{text.replace(chr(0), '')}" for text in texts) + "\0")
        codes = fold(written)
        kept = (codes > 0) | (written == 0)
        written, codes = written[kept], codes[kept]
        pairs = _pair(codes[:-1], codes[1:])
        places = np.argsort(pairs, kind="stable").astype(np.uint32)
        return cls(written, codes, np.flatnonzero(codes == 0), pairs[places], places)

    def text_at(self, places: Integers) -> Integers:
        return np.asarray(self.starts.searchsorted(places) - 1)

    def shared_runs(self, codes: Integers) -> Integers:
        """For each text, how many of these characters' different runs of three it has."""
        runs = np.unique(np.column_stack([codes[:-2], codes[1:-1], codes[2:]]), axis=0)
        owners, places = self._occurrences(_pair(runs[:, 0], runs[:, 1]), _MOST_VOTES + 50 * len(runs))[:2]
        whole = self.codes.take(places + 2, mode="clip") == runs[owners, 2]
        held = np.unique(np.column_stack([self.text_at(places[whole]), owners[whole]]), axis=0)
        return np.bincount(held[:, 0], minlength=1)

    def _occurrences(self, pairs: Integers, most: int) -> tuple[Integers, Integers, Integers]:
        """Which pair stands at which place, leaving out the commonest pairs; and how common each pair is."""
        lows = self.pairs.searchsorted(pairs)
        counts = self.pairs.searchsorted(pairs, "right") - lows
        rarest = np.argsort(counts, kind="stable")
        rarest = rarest[np.cumsum(counts[rarest]) <= most]
        which, entries = expand_ranges(lows[rarest], (lows + counts)[rarest])
        return rarest[which], self.places[entries].astype(int), counts

    def find(self, evidence: Evidence, frequencies: Floats) -> Alignment:
        """The boxes that surely are part of a known text. `frequencies` are those of the evidence's characters."""
        found = [Alignment(np.zeros(0, int), np.zeros(0, int), np.zeros(0))]
        blocks = np.linspace(0, len(frequencies), -(-len(frequencies) // _BLOCK) + 1).astype(int).tolist()
        for start, stop in pairwise(blocks):
            block = evidence.part(start, stop)
            if len(places := self._likely_places(block.codes, block.ratios, frequencies[start:stop])):
                jump = np.log(len(places)) + 1
                scores = np.where(self.codes[places] > 0, block.scores(self.codes[places]), -np.inf)
                boxes, columns, gains = align(scores, jump)
                texts = np.unique(self.text_at(places[columns]), return_inverse=True)[1]
                sure = np.bincount(texts, gains)[texts] + jump > np.log(len(self.codes)) + _MARGIN
                found.append(only(Alignment(boxes + start, places[columns], gains), sure))
        return joined(found)

    def _likely_places(self, codes: Integers, ratios: Floats, frequencies: Floats) -> Integers:
        """The stretches of text for which the likeliest pairs of neighbours vote."""
        chances = ratios * frequencies
        best = np.argsort(-chances, axis=1)[:, :_VOTERS]
        codes, chances = (np.take_along_axis(table, best, axis=1) for table in (codes, chances))
        together = chances[:-1, :, None] * chances[1:, None, :]
        boxes, first, second = np.nonzero(together > 0.001)
        voters, places, counts = self._occurrences(_pair(codes[boxes, first], codes[boxes + 1, second]), _MOST_VOTES)
        weights = np.log1p(together[boxes, first, second] * 1e6 / (1 + counts * 1e6 / len(self.codes)))
        bins, which = np.unique((places - boxes[voters]) // _BIN, return_inverse=True)
        votes = np.bincount(which, weights[voters], len(bins)).astype(float)
        votes[:-1] += np.where(np.diff(bins) == 1, votes[1:], 0) / 2
        # One bin may span several short texts, so each voter in the best bins brings its own.
        winners = np.isin(which, np.argsort(-votes, kind="stable")[:_PLACES])
        texts = self.text_at(places[winners] + 1).tolist()
        origins = (bins[which[winners]] * _BIN).tolist()
        stretches = [
            np.arange(max(self.starts[text], origin - _REACH), min(self.starts[text + 1], origin + len(codes) + _REACH))
            for text, origin in set(zip(texts, origins, strict=True))
        ]
        return np.unique(np.concatenate([np.zeros(0, int), *stretches]))


def _pair(first: Integers, second: Integers) -> Integers:
    return np.asarray(first.astype(np.uint32) << 16 ^ second.astype(np.uint32))
