"""The stroke paper's Bayesian classifiers, as plain arrays."""

from dataclasses import dataclass
from typing import Literal, Self, get_args

import numpy as np

from wuti.document.arrays import Floats, Integers, log_softmax

Boundary = Literal["linear", "mahalanobis", "quadratic"]
BOUNDARIES: tuple[Boundary, ...] = get_args(Boundary)
_RIDGE = 1e-3
"""This share of each feature's variance is added to it, so that a small class can be inverted."""


@dataclass(frozen=True)
class Gaussians:
    means: Floats
    whitenings: Floats
    """For each class, the matrix that turns Mahalanobis distance into plain distance."""
    offsets: Floats

    @classmethod
    def fit(cls, features: Floats, classes: Integers, boundary: Boundary = "linear") -> Self:
        """`classes` count from 0, and each is present. The priors are their shares.

        `linear` pools the covariance. `quadratic` gives each class its own, and `mahalanobis` does too
        but leaves out the term for its volume.
        """
        if boundary not in BOUNDARIES:
            raise ValueError(f"boundary is {boundary!r}, not one of {', '.join(BOUNDARIES)}")
        priors = np.bincount(classes) / len(classes)
        members = [features[classes == index] for index in range(len(priors))]
        covariances = np.array([np.atleast_2d(np.cov(own.T, bias=True)) for own in members])
        if boundary == "linear":
            covariances[:] = np.average(covariances, axis=0, weights=priors)
        roots = np.linalg.cholesky(covariances + np.diag(_RIDGE * features.var(axis=0) + 1e-12))
        volumes = np.log(np.diagonal(roots, axis1=1, axis2=2)).sum(axis=1)
        means = np.array([own.mean(axis=0) for own in members])
        return cls(means, np.linalg.inv(roots).mT, np.log(priors) - volumes * (boundary == "quadratic"))

    def log_posteriors(self, features: Floats) -> Floats:
        distances = np.square((features - self.means[:, None]) @ self.whitenings).sum(axis=2).T
        return log_softmax(self.offsets - distances / 2)

    def scores(self, features: Floats) -> Floats:
        return np.exp(self.log_posteriors(features))
