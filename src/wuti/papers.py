"""The two papers' methods as parts for your own experiments. Most follow scikit-learn's conventions."""

from wuti.classify.estimators import BayesClassifier, MaxWinsSVM, SelfCorrecting
from wuti.classify.votes import borda_counts, borda_vote, draw_voters, majority_counts, majority_vote
from wuti.descriptors.transformers import StrokeFeatures, StructureFeatures, ZoningFeatures
from wuti.study.distances import Distances, pair_distances, pool, style_distances, style_vectors
from wuti.study.splitters import ByWorkSplit, RandomSplit, WithinWorkSplit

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
