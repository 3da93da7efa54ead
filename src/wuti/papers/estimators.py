"""The papers' classifiers as scikit-learn estimators."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from wuti.document.arrays import Floats, Integers, log_softmax
from wuti.papers.bayes import Boundary, Gaussians
from wuti.papers.svms import SVMs


class _Classifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    def _training_set(self, X: Any, y: Any) -> tuple[Floats, Integers]:
        features, labels = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(labels)
        self.classes_, classes = np.unique(labels, return_inverse=True)
        if len(self.classes_) < 2:
            raise ValueError("the training set holds only one class")
        return features, classes

    def _test_set(self, X: Any) -> Floats:
        check_is_fitted(self)
        return np.asarray(validate_data(self, X, reset=False, dtype=np.float64))

    def _logits(self, features: Floats) -> Floats:
        raise NotImplementedError

    def predict_proba(self, X: Any) -> Floats:
        return np.exp(log_softmax(self._logits(self._test_set(X))))

    def predict(self, X: Any) -> Integers:
        best = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[best])


class BayesClassifier(_Classifier):
    """Gaussian classes with empirical priors. `boundary` is `linear`, `mahalanobis` or `quadratic`."""

    def __init__(self, boundary: Boundary = "linear") -> None:
        self.boundary = boundary

    def fit(self, X: Any, y: Any) -> Self:
        self.gaussians_ = Gaussians.fit(*self._training_set(X, y), self.boundary)
        return self

    def _logits(self, features: Floats) -> Floats:
        return self.gaussians_.log_posteriors(features)


class MaxWinsSVM(_Classifier):
    """One RBF SVM for each pair of classes, on standardised features. The class with most wins is chosen.

    `predict_proba` is a softmax of the wins: it ranks the classes, and is not calibrated.
    """

    def __init__(self, C: float = 2.0) -> None:
        self.C = C

    def fit(self, X: Any, y: Any) -> Self:
        self.svms_ = SVMs.fit(*self._training_set(X, y), self.C)
        return self

    def _logits(self, features: Floats) -> Floats:
        return self.svms_.wins(features)


class SelfCorrecting(_Classifier):
    """Adapts any classifier of feature rows to the set that it is asked about, so an answer depends on the whole set.

    That set joins the training set under the classifier's own labels, and the classifier is fitted again,
    `iterations` times. With `reject_below`, only samples with at least that probability join.
    """

    def __init__(self, estimator: Any, iterations: int = 1, reject_below: float = 0.0) -> None:
        self.estimator = estimator
        self.iterations = iterations
        self.reject_below = reject_below

    def fit(self, X: Any, y: Any) -> Self:
        if self.reject_below and not hasattr(self.estimator, "predict_proba"):
            raise ValueError("reject_below needs a classifier with predict_proba")
        self.features_, self.targets_ = self._training_set(X, y)
        self.estimator_ = clone(self.estimator).fit(self.features_, self.targets_)
        return self

    def adapted(self, X: Any) -> Any:
        """The classifier after adapting to these samples. Its classes are indices into `classes_`."""
        features = self._test_set(X)
        current = self.estimator_
        for _ in range(self.iterations):
            joining = np.ones(len(features), bool)
            if self.reject_below:
                joining = current.predict_proba(features).max(axis=1) >= self.reject_below
            targets = np.concatenate([self.targets_, current.predict(features)[joining]])
            current = clone(self.estimator).fit(np.vstack([self.features_, features[joining]]), targets)
        return current

    @available_if(lambda self: hasattr(self.estimator, "predict_proba"))  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Any) -> Floats:
        return np.asarray(self.adapted(X).predict_proba(self._test_set(X)))

    def predict(self, X: Any) -> Integers:
        best = self.adapted(X).predict(self._test_set(X))
        return np.asarray(self.classes_[best])
