"""The descriptors as scikit-learn transformers."""

from collections.abc import Iterable
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin

from wuti.document.arrays import Floats, Pixels
from wuti.document.errors import ImageError
from wuti.document.methods import Method
from wuti.io.ink import whole_patch
from wuti.io.pixels import to_grey
from wuti.io.sources import Input, list_pages
from wuti.papers.descriptors.catalogue import DESCRIPTORS, ZONING, Descriptor, describe


class _Transformer(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Takes pictures of single characters: paths, bytes, PIL images or arrays, of any size and polarity."""

    descriptor: ClassVar[Descriptor]

    def fit(self, X: Iterable[Input], y: object = None) -> Self:
        return self

    def transform(self, X: Iterable[Input]) -> Floats:
        if isinstance(X, str | bytes):
            raise TypeError("expected a list of pictures, not a single one")
        return describe(map(_patch, X), self.descriptor)[0]

    def get_feature_names_out(self, input_features: object = None) -> Floats:
        return np.array(self.descriptor.names, object)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        return tags


def _patch(picture: Input) -> Pixels:
    source = next(list_pages([picture]))
    try:
        return whole_patch(to_grey(source.decode()))
    except ImageError as error:
        raise ImageError(f"{source.name}: {error}") from error


class StrokeFeatures(_Transformer):
    """The stroke paper's 24 features."""

    descriptor = DESCRIPTORS[Method.STROKES]


class StructureFeatures(_Transformer):
    """The structure paper's 18 features."""

    descriptor = DESCRIPTORS[Method.STRUCTURE]


class ZoningFeatures(_Transformer):
    """16 features made for reading characters: ink density in a 4 × 4 grid."""

    descriptor = ZONING
