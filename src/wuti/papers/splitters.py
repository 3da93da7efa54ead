"""The stroke paper's three ways to split characters into training and test sets."""

from collections.abc import Iterator
from typing import Any, ClassVar

import numpy as np
from sklearn.model_selection import BaseCrossValidator

from wuti.document.arrays import Flags, Integers


class _Split(BaseCrossValidator):  # type: ignore[misc]
    """`n_splits` random splits, each with `train_size` of the data for training. `groups` are the works."""

    def __init__(self, n_splits: int = 20, train_size: float = 0.8, random_state: int | None = 0) -> None:
        self.n_splits = n_splits
        self.train_size = train_size
        self.random_state = random_state

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        return self.n_splits

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[tuple[Integers, Integers]]:
        if not 0 < self.train_size < 1:
            raise ValueError(f"train_size is {self.train_size}, not between 0 and 1")
        rng, works = np.random.default_rng(self.random_state), self._works(len(X), groups)
        for _ in range(self.n_splits):
            training = self._training(rng, works, np.zeros(len(X)) if y is None else np.asarray(y))
            if training.all() or not training.any():
                raise ValueError(f"{len(X)} characters are too few to split")
            yield np.flatnonzero(training), np.flatnonzero(~training)

    def _works(self, count: int, groups: Any) -> Integers:
        if groups is None:
            raise ValueError(f"{type(self).__name__} needs each character's work as `groups`")
        return np.asarray(np.unique(groups, return_inverse=True)[1])

    def _training(self, rng: np.random.Generator, works: Integers, scripts: Integers) -> Flags:
        sizes, order = np.bincount(works), np.lexsort((rng.random(len(works)), works))
        rank = np.argsort(order) - (np.cumsum(sizes) - sizes)[works]
        return np.asarray(rank < np.maximum(1, np.rint(self.train_size * sizes))[works])


class RandomSplit(_Split):
    """Method 1: characters at random, whatever their work."""

    def _works(self, count: int, groups: Any) -> Integers:
        return np.zeros(count, int)


class WithinWorkSplit(_Split):
    """Method 2: the same share of every work."""

    __metadata_request__split: ClassVar = {"groups": True}


class ByWorkSplit(_Split):
    """Method 3, the only one that measures unseen works. Given `y`, each script is split in that share.

    A script always keeps one work on each side, so with few works the share is only roughly met.
    """

    __metadata_request__split: ClassVar = {"groups": True}

    def _training(self, rng: np.random.Generator, works: Integers, scripts: Integers) -> Flags:
        script_of = scripts[np.unique(works, return_index=True)[1]]
        training = np.zeros(len(script_of), bool)
        for script in np.unique(script_of):
            own = rng.permutation(np.flatnonzero(script_of == script))
            if len(own) < 2:
                raise ValueError(f"a split by work needs two works of each script, and {script} has one")
            training[own[: np.clip(round(self.train_size * len(own)), 1, len(own) - 1)]] = True
        return np.asarray(training[works])
