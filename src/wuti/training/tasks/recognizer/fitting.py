"""Fits the decoder's weights and confidence to works that the recogniser has not seen.

No person has transcribed those. But where a page is plainly part of a known text, that text is its truth.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.optimize import minimize
from sklearn.linear_model import LogisticRegression

from wuti.document.arrays import Floats, Integers, members_of, only
from wuti.document.scripts import SCRIPTS
from wuti.models.runtime import Network
from wuti.stages.recognize.candidates import Candidates, candidates
from wuti.stages.recognize.decoding import Weights, confidence_terms, decode, weigh
from wuti.text.language_model import LanguageModel
from wuti.text.library import Library
from wuti.text.variants import fold
from wuti.training.tasks.recognizer.datasets import PageCrops
from wuti.training.tasks.recognizer.self_training import trusted_text
from wuti.training.tasks.recognizer.texts import learn_language

_MOST_FROM_PAGE, _FEWEST, _RUN = 60, 300, 4


class _Page(NamedTuple):
    found: Candidates
    truth: Integers
    """0 where it is not known."""
    script: int


def fit_weights(
    network: Network, forms: Integers, library: Library, prominence: Floats, held: PageCrops
) -> tuple[Weights, int]:
    """And how many characters they rest on. With too few, the weights are the usual ones."""
    language = learn_language(library, prominence, forms)
    pages = [page for page in _pages(network, forms, library, language, held) if page.truth.any()]
    truth = np.concatenate([np.zeros(0, np.uint32), *(page.truth for page in pages)])
    if (count := int(np.count_nonzero(truth))) < _FEWEST:
        return Weights(), count
    # Users' pages are not all known texts, so each page is also read by a model that has never met its text.
    languages = language, learn_language(replace(library, codes=_without(library.codes, truth)), prominence, forms)
    scripts = np.concatenate([np.full(len(page.truth), page.script) for page in pages])
    shares = np.tile((truth > 0) / np.bincount(scripts, truth > 0)[scripts] ** 0.5, len(languages))
    truth = np.tile(truth, len(languages))

    def surprise(values: Sequence[float]) -> float:
        codes, posteriors, _ = _read(pages, languages, Weights(*values))
        return -float(np.average(np.log((posteriors * (codes == truth[:, None])).sum(axis=1) + 0.01), weights=shares))

    start = Weights().picture, Weights().prior, Weights().language
    weights = Weights(*minimize(surprise, start, method="COBYLA", options={"rhobeg": 0.15, "maxiter": 30}).x.tolist())
    codes, _, terms = _read(pages, languages, weights)
    right = codes[:, 0] == truth
    fitted = LogisticRegression(fit_intercept=False).fit(terms, right, shares / shares[shares > 0].mean())
    slope, intercept, clarity, wholeness = fitted.coef_[0].tolist()
    return replace(weights, slope=slope, intercept=intercept, clarity=clarity, wholeness=wholeness), count


def _pages(
    network: Network, forms: Integers, library: Library, language: LanguageModel, held: PageCrops
) -> Iterator[_Page]:
    for rows in filter(len, members_of(held.pages)):
        scripts = np.eye(len(SCRIPTS), dtype=np.float32)[held.scripts[rows]]
        found = candidates(forms, network(held.crops[rows, None].astype(np.float32), scripts))
        truth = fold(trusted_text(found, weigh(found, language, Weights()), language, library))
        first = np.arange(min(len(rows), _MOST_FROM_PAGE))
        yield _Page(only(found, first), truth[first], held.scripts[rows[0]])


def _read(pages: Sequence[_Page], languages: Sequence[LanguageModel], weights: Weights) -> list[Floats]:
    rows = []
    for language in languages:
        for found, truth, _ in pages:
            codes, posteriors = decode(weigh(found, language, weights), np.zeros_like(truth), language, weights, 10)
            rows.append((codes, posteriors, confidence_terms(posteriors, found)))
    return [np.concatenate(column) for column in zip(*rows, strict=True)]


def _without(codes: Integers, passages: Integers) -> Integers:
    """The text with blanks wherever it shares a run of characters with the passages."""
    runs, unwanted = (
        sliding_window_view(it.astype(np.int64), _RUN) @ 40_009 ** np.arange(_RUN) for it in (codes, passages)
    )
    return np.asarray(codes * (np.convolve(np.isin(runs, unwanted), np.ones(_RUN, bool)) == 0))
