"""The structure paper's one-versus-one support vector machines, as plain arrays."""

from dataclasses import dataclass
from itertools import combinations
from typing import Self

import numpy as np

from wuti.document.arrays import Floats, Integers, log_softmax, spreads

_BATCH = 64


@dataclass(frozen=True)
class SVMs:
    centre: Floats
    scale: Floats
    """Standardises the features, and holds the width of the radial kernel."""
    supports: Floats
    pairs: Integers
    weights: Floats
    """A row for each support vector, and a column for each pair of classes."""
    intercepts: Floats

    @classmethod
    def fit(cls, features: Floats, classes: Integers, penalty: float = 2.0) -> Self:
        """`classes` count from 0, and each is present."""
        from sklearn.svm import SVC  # Slow to import, and shipped SVMs do not need it.

        centre, scale = features.mean(axis=0), spreads(features) * features.shape[1] ** 0.5
        points = (features - centre) / scale
        pairs = np.array(list(combinations(range(classes.max() + 1), 2)))
        weights, intercepts = np.zeros((len(points), len(pairs))), np.zeros(len(pairs))
        for column, pair in enumerate(pairs):
            rows = np.flatnonzero(np.isin(classes, pair))
            svm = SVC(C=penalty, gamma=1.0).fit(points[rows], classes[rows] == pair[0])
            weights[rows[svm.support_], column], intercepts[column] = svm.dual_coef_[0], svm.intercept_[0]
        used = weights.any(axis=1)
        return cls(centre, scale, points[used].astype(np.float32), pairs, weights[used].astype(np.float32), intercepts)

    def margins(self, features: Floats) -> Floats:
        """A column for each pair, positive where its first class wins."""
        points = ((features - self.centre) / self.scale).astype(np.float32)
        lengths = np.square(self.supports).sum(axis=1)
        margins = np.zeros((len(points), len(self.pairs)))
        for start in range(0, len(points), _BATCH):
            batch = points[start : start + _BATCH]
            kernel = np.exp(2 * batch @ self.supports.T - lengths - np.square(batch).sum(axis=1, keepdims=True))
            margins[start : start + _BATCH] = kernel @ self.weights + self.intercepts
        return margins

    def wins(self, features: Floats) -> Floats:
        """Max-wins voting: each class's duels won. Its summed margins add less than half a win, to break ties."""
        margins = self.margins(features)
        first, second = np.eye(self.pairs.max() + 1)[self.pairs.T]
        won = (margins > 0) @ first + (margins <= 0) @ second
        return np.asarray(won + 0.49 * np.tanh(margins @ (first - second) / 4))

    def scores(self, features: Floats) -> Floats:
        return np.exp(log_softmax(self.wins(features)))
