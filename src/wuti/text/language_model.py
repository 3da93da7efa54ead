"""A character trigram model, and the reading of a page that it makes likeliest."""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Self

import numpy as np

from wuti.document.arrays import Floats, Integers

_STEP = 0.1
"""Probabilities are stored as one byte each: their negative logarithm, in steps of this size."""
_DISCOUNT = 0.9
_LEAST_COUNT = 2


@dataclass(frozen=True)
class _Order:
    """The n-grams of one length. P(next | context) is an n-gram's own share, plus `backoff` times the shorter order."""

    keys: Integers
    """Sorted: the context's number, times the size of the vocabulary, plus the next character's number."""
    shares: Floats
    backoffs: Floats
    """For each context."""

    def find(self, keys: Integers) -> tuple[Integers, Integers]:
        """Which of the keys are known, and where they are."""
        places = self.keys.searchsorted(keys)
        known = (self.keys.take(places, mode="clip") == keys).nonzero()[0] if len(self.keys) else places[:0]
        return known, places[known]


@dataclass(frozen=True)
class LanguageModel:
    """Its characters are code points of folded forms."""

    ARRAYS: ClassVar = (
        *("vocabulary", "unigrams"),
        *(f"{order}_{part}" for order in ("bigram", "trigram") for part in ("steps", "shares", "backoffs")),
    )

    vocabulary: Integers
    """Sorted. The first is 0, which stands for any other character."""
    unigrams: Floats
    bigrams: _Order
    trigrams: _Order

    @cached_property
    def _numbers(self) -> Integers:
        numbers = np.zeros(int(self.vocabulary[-1]) + 2, np.int64)
        numbers[self.vocabulary] = np.arange(len(self.vocabulary))
        return numbers

    def frequencies(self, codes: Integers) -> Floats:
        return self.unigrams[self._numbers.take(codes, mode="clip")]

    def posteriors(self, options: list[Integers], likelihoods: list[Floats], weight: float) -> list[Floats]:
        """The probability of each option at each place of a text, given all the other places (forward-backward).

        `weight` is the power to which the language model's probabilities are raised.
        """
        numbers = [np.zeros(1, np.int64)] * 2 + [self._numbers.take(codes, mode="clip") for codes in options]
        # Where three places in a row have one option each, the model has nothing to decide.
        counts = np.array([len(it) for it in numbers])
        undecided = np.flatnonzero(counts[:-2] * counts[1:-1] * counts[2:] > 1).tolist()
        pairs = {at: self._pairs(*numbers[at : at + 2]) for at in {*undecided, *(place + 1 for place in undecided)}}
        forward, steps = [np.ones((1, 1))], []
        for place in undecided:
            triples = self._triples(pairs[place], pairs[place + 1], numbers[place + 2])
            steps.append((triples**weight * likelihoods[place]).astype(np.float32))  # A scroll keeps thousands.
            reached = (forward[-1][:, :, None] * steps[-1]).sum(axis=0)
            forward.append(reached / reached.sum())
        backward, found = np.ones_like(forward[-1]), [np.ones(1)] * len(options)
        for place, reached, step in zip(undecided[::-1], forward[:0:-1], steps[::-1], strict=True):
            joint = (reached * backward).sum(axis=0)
            found[place] = joint / joint.sum()
            backward = (step * backward).sum(axis=2)
            backward /= backward.sum()
        return found

    def _pairs(self, first: Integers, second: Integers) -> tuple[Floats, Integers, Integers]:
        """P(second | first) for every pair, and the known ones among them."""
        known, places = self.bigrams.find((first[:, None] * len(self.vocabulary) + second).ravel())
        table = self.bigrams.backoffs[first][:, None] * self.unigrams[second]
        table.ravel()[known] += self.bigrams.shares[places]
        return table, known, places

    def _triples(
        self, before: tuple[Floats, Integers, Integers], pairs: tuple[Floats, Integers, Integers], last: Integers
    ) -> Floats:
        (contexts, known, places), table = before, pairs[0]
        backoffs = np.ones(contexts.shape, np.float32)
        backoffs.ravel()[known] = self.trigrams.backoffs[places]
        triples = backoffs[:, :, None] * table
        if len(known):
            hits, found = self.trigrams.find((places[:, None] * len(self.vocabulary) + last).ravel())
            triples.reshape(-1, len(last))[known[hits // len(last)], hits % len(last)] += self.trigrams.shares[found]
        return np.asarray(triples)

    @classmethod
    def learn(cls, codes: Integers, weights: Floats, vocabulary: Integers) -> Self:
        """By absolute discounting. `codes` is folded text with 0 between texts, and `weights` how much each counts."""
        vocabulary = np.union1d(vocabulary, [0]).astype(np.uint32)
        numbers = np.where(np.isin(codes, vocabulary), vocabulary.searchsorted(codes), 0)
        size, orders = len(vocabulary), []
        unigrams = np.bincount(numbers, weights, size) + 3
        unigrams[0] = unigrams.min()
        contexts, context_count = np.where(numbers > 0, numbers, -1), size
        for length in (2, 3):
            usable = np.flatnonzero((contexts[:-1] >= 0) & (numbers[1:] > 0)) + 1
            keys, which, counts = np.unique(
                contexts[usable - 1] * size + numbers[usable], return_inverse=True, return_counts=True
            )
            masses = np.bincount(which, weights[usable])
            # A trigram that is seen once is left out, however much its text counts: the model must hold no text.
            kept = (masses if length == 2 else counts) >= _LEAST_COUNT
            totals = np.bincount(keys // size, masses, context_count)
            shares = (masses * (1 - _DISCOUNT / counts) + (masses - counts) * (counts == 1) / 2) / totals[keys // size]
            backoffs = 1 - np.bincount(keys[kept] // size, shares[kept], context_count)
            orders.append(_Order(keys[kept], shares[kept].astype(np.float32), backoffs.astype(np.float32)))
            contexts, context_count = np.full(len(numbers), -1), int(kept.sum())
            contexts[usable] = np.where(kept, np.cumsum(kept) - 1, -1)[which]
        return cls(vocabulary, (unigrams / unigrams.sum()).astype(np.float32), *orders)

    def to_arrays(self) -> dict[str, Floats]:
        arrays = [self.vocabulary, self.unigrams]
        for order in (self.bigrams, self.trigrams):
            arrays.append(np.diff(order.keys, prepend=0).astype(np.uint32))
            arrays += [
                np.rint(-np.log(it) / _STEP).clip(0, 255).astype(np.uint8) for it in (order.shares, order.backoffs)
            ]
        return dict(zip(self.ARRAYS, arrays, strict=True))

    @classmethod
    def from_arrays(cls, vocabulary: Integers, unigrams: Floats, *stored: Integers) -> Self:
        levels = np.exp(-_STEP * np.arange(256, dtype=np.float32))
        orders = (
            _Order(np.cumsum(steps, dtype=np.int64), levels[shares], levels[backoffs])
            for steps, shares, backoffs in (stored[:3], stored[3:])
        )
        return cls(vocabulary, unigrams, *orders)
