"""The two papers' methods as parts for your own experiments. Most follow scikit-learn's conventions."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from wuti.papers.descriptors.transformers import StrokeFeatures, StructureFeatures, ZoningFeatures
    from wuti.papers.distances import Distances, pair_distances, pool, style_distances, style_vectors
    from wuti.papers.estimators import BayesClassifier, MaxWinsSVM, SelfCorrecting
    from wuti.papers.splitters import ByWorkSplit, RandomSplit, WithinWorkSplit
    from wuti.papers.votes import borda_counts, borda_vote, draw_voters, majority_counts, majority_vote

__all__ = [
    "BayesClassifier",
    "ByWorkSplit",
    "Distances",
    "MaxWinsSVM",
    "RandomSplit",
    "SelfCorrecting",
    "StrokeFeatures",
    "StructureFeatures",
    "WithinWorkSplit",
    "ZoningFeatures",
    "borda_counts",
    "borda_vote",
    "draw_voters",
    "majority_counts",
    "majority_vote",
    "pair_distances",
    "pool",
    "style_distances",
    "style_vectors",
]


def __getattr__(name: str) -> object:
    # Loaded on first use, so that `--method strokes` does not wait for scikit-learn.
    if name in __all__:
        for part in ("votes", "distances", "splitters", "estimators", "descriptors.transformers"):
            if hasattr(module := import_module(f"{__name__}.{part}"), name):
                return getattr(module, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
