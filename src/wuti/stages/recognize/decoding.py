"""From each box's candidates to the page's text, with the language model and any known text."""

from dataclasses import dataclass

import numpy as np

from wuti.document.arrays import Floats, Integers, sigmoid
from wuti.stages.recognize.candidates import Candidates
from wuti.text.language_model import LanguageModel
from wuti.text.matching import Evidence

_MOST_OPTIONS, _LEAST_SHARE = 16, 3e-4
_PLAIN, _UNLIKE, _COMMON = 0.9, 0.002, 0.001


@dataclass(frozen=True)
class Weights:
    """How the picture, the language model and a known text are weighed. Training fits them."""

    picture: float = 0.85
    prior: float = 0.45
    """Training shows common characters more often. This power of their frequency is taken out again."""
    language: float = 0.7
    known: float = 7.0
    """What a character gains, in nats, for being the one in the known text."""
    slope: float = 0.7
    intercept: float = -0.3
    clarity: float = 0.5
    wholeness: float = 0.3
    """These four turn a posterior into a confidence: they weigh the terms of `confidence_terms`."""


def weigh(found: Candidates, language: LanguageModel, weights: Weights) -> Evidence:
    """The picture's evidence alone, freed of how often training showed each character."""
    frequencies = language.frequencies(found.codes)
    likelihoods = found.probabilities.astype(float) ** weights.picture / frequencies**weights.prior
    rest = (found.rest / 4) ** weights.picture / 1e-4**weights.prior
    chance = (likelihoods * frequencies).sum(axis=1) + rest
    return Evidence(found.codes, likelihoods / chance[:, None], rest / chance)


def unless_changed(known: Integers, found: Candidates) -> Integers:
    """A known text has no say where the picture plainly shows another character."""
    own = (found.probabilities * (found.codes == known[:, None])).sum(axis=1)
    return np.where((found.probabilities.max(axis=1) * found.whole > _PLAIN) & (own < _UNLIKE), 0, known)


def decode(
    evidence: Evidence, known: Integers, language: LanguageModel, weights: Weights, most: int
) -> tuple[Integers, Floats]:
    """Each box's likeliest characters, with their posteriors. `known` is its character in a known text, or 0."""
    is_known = evidence.codes == known[:, None]
    # In its own text, a rare character is as much to be expected as a common one.
    gains = np.exp(weights.known) * np.maximum(_COMMON / language.frequencies(known), 1) ** weights.language
    own = np.maximum((evidence.ratios * is_known).max(axis=1), evidence.rest) * gains * (known > 0)
    codes = np.column_stack([known, evidence.codes])
    likelihoods = np.column_stack([own, evidence.ratios * ~is_known])
    promise = likelihoods * language.frequencies(codes) ** weights.prior
    order = np.argsort(-promise, axis=1, kind="stable")[:, :_MOST_OPTIONS]
    codes, likelihoods, promise = (np.take_along_axis(table, order, axis=1) for table in (codes, likelihoods, promise))
    counts = (promise >= _LEAST_SHARE * promise[:, :1]).sum(axis=1).tolist()
    options = [row[:count] for row, count in zip(codes, counts, strict=True)]
    posteriors = language.posteriors(
        options, [row[:count] for row, count in zip(likelihoods, counts, strict=True)], weights.language
    )
    chances = np.zeros(codes.shape)
    chances[np.arange(codes.shape[1]) < np.array(counts)[:, None]] = np.concatenate(posteriors)
    best = np.argsort(-chances, axis=1, kind="stable")[:, :most]
    return np.take_along_axis(codes * (chances > 0), best, axis=1), np.take_along_axis(chances, best, axis=1)


def confidence_terms(posteriors: Floats, found: Candidates) -> Floats:
    """The best reading's log odds; 1; how clear the picture is by itself; and how surely it is one character."""
    best = posteriors[:, 0].clip(1e-4, 1 - _LEAST_SHARE)
    clearest = found.probabilities.max(axis=1)
    return np.column_stack([np.log(best / (1 - best)), np.ones(len(best)), np.log(clearest), np.log(found.whole)])


def calibrated(posteriors: Floats, found: Candidates, weights: Weights) -> Floats:
    """The first column is the chance that it is right. The others keep their order, and share half of any new doubt."""
    sure = sigmoid(
        confidence_terms(posteriors, found) @ [weights.slope, weights.intercept, weights.clarity, weights.wholeness]
    )
    doubt = 1 - posteriors[:, 0]
    others = posteriors[:, 1:] * (np.minimum(1 - sure, (1 - sure + doubt) / 2) / (doubt + 1e-12))[:, None]
    return np.column_stack([sure, others * np.minimum(1, sure / (others[:, 0] + 1e-12))[:, None]])
