"""What is learnt from the corpus's texts."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from wuti.document.arrays import Floats, Integers
from wuti.io.texts import KnownText
from wuti.stages.recognize.known_texts import Titles, obscurity
from wuti.text.fingerprints import Fingerprints
from wuti.text.language_model import LanguageModel
from wuti.text.library import Library

_MOST_WEIGHT = 5
_MOST_NAMED = 3_400_000
"""Characters of text, punctuation included, whose titles are kept."""


def prominence(texts: Sequence[KnownText]) -> Floats:
    """Calligraphers copy the small anthologies far more than the complete works of a dynasty.

    So each collection counts by the square root of its size.
    """
    sizes: Counter[str] = Counter()
    for text in texts:
        sizes[text.collection] += len(text.text)
    largest = max(sizes.values())
    return np.array([(largest / max(sizes[text.collection], 1)) ** 0.5 for text in texts])


def learn_language(library: Library, weights: Floats, forms: Integers) -> LanguageModel:
    """`weights` has one for each text; a text with 0 is left out."""
    each = np.repeat([*np.minimum(weights, _MOST_WEIGHT), 0], np.diff(library.starts, append=len(library.codes)))
    return LanguageModel.learn(library.codes[each > 0], each[each > 0], forms[:, 1])


def learn_titles(texts: Sequence[KnownText]) -> tuple[Fingerprints, Titles]:
    """For the most prominent texts only."""
    ranked = [texts[number] for number in np.argsort(-prominence(texts), kind="stable")]
    chosen = ranked[: np.searchsorted(np.cumsum([len(text.text) for text in ranked]), _MOST_NAMED, "right")]
    chosen.sort(key=lambda text: obscurity(text.title, len(text.text)))
    return Fingerprints.of(Library.of(text.text for text in chosen).codes), Titles.of(chosen)
