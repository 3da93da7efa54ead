"""The language model, alignment and fingerprints, on made-up texts."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wuti.text.fingerprints import Fingerprints
from wuti.text.language_model import LanguageModel
from wuti.text.library import Library
from wuti.text.matching import Evidence, align
from wuti.text.variants import code_points, fold

LETTERS = code_points("山川日月天")


def random_text(seed, length):
    return "".join(map(chr, fold(np.random.default_rng(seed).integers(0x4E00, 0x9FA5, length))))


@pytest.fixture(scope="module")
def language():
    codes = np.random.default_rng(0).choice([0, *LETTERS], 300, p=[0.02, 0.5, 0.25, 0.15, 0.06, 0.02])
    return LanguageModel.learn(codes, np.ones(len(codes)), LETTERS)


def chance_of_last(language, context):
    """Where the context is fixed, the posterior of one more place is the model's own distribution."""
    options = [*(np.array([code]) for code in context), language.vocabulary]
    return language.posteriors(options, [np.ones(len(it)) for it in options], 1)[-1]


def test_forms_fold_into_one():
    assert "".join(map(chr, fold(code_points("雲云鴈雁増增峯𠮷，a")))) == "云云雁雁增增峰𠮷\0\0"


@given(st.integers(0, 999), st.integers(1, 4))
def test_posteriors_are_those_of_trying_every_text(language, seed, length):
    rng = np.random.default_rng(seed)
    options = [rng.choice(LETTERS, rng.integers(1, 4), replace=False) for _ in range(length)]
    likelihoods = [rng.random(len(it)) for it in options]
    totals = [np.zeros(len(it)) for it in options]
    for choice in product(*(range(len(it)) for it in options)):
        text, weight = [it[index] for it, index in zip(options, choice, strict=True)], 1
        for place, index in enumerate(choice):
            weight *= (
                likelihoods[place][index]
                * chance_of_last(language, text[:place])[language.vocabulary == text[place]][0]
            )
        for total, index in zip(totals, choice, strict=True):
            total[index] += weight
    for found, total in zip(language.posteriors(options, likelihoods, 1), totals, strict=True):
        assert found == pytest.approx(total / total.sum(), abs=1e-4)


def test_a_stored_model_is_nearly_the_same_and_holds_no_trigram_seen_once(language):
    stored = LanguageModel.from_arrays(*language.to_arrays().values())
    assert chance_of_last(stored, LETTERS[:2]) == pytest.approx(chance_of_last(language, LETTERS[:2]), rel=0.1)
    once = code_points(random_text(0, 200))
    assert not len(LanguageModel.learn(once, np.full(200, 5.0), once).trigrams.keys)


def seen(text):
    codes = code_points(text)[:, None]
    return Evidence(codes, np.full(codes.shape, 1000.0), np.full(len(codes), 1e-3))


@given(st.integers(5, 24), st.sampled_from(["missed", "spare", "changed"]))
def test_a_wrong_box_costs_one_character(place, fault):
    text = "".join(map(chr, range(0x4E00, 0x4E1E)))
    page = text[:place] + {"missed": "", "spare": "龍" + text[place], "changed": "龍"}[fault] + text[place + 1 :]
    boxes, places, _ = align(seen(page).scores(code_points(text)), jump=8)
    assert [page[box] for box, at in zip(boxes, places, strict=True) if page[box] == text[at]] == [
        *page.replace("龍", "")
    ]


def test_a_long_page_of_several_passages_is_found_and_chance_is_not():
    texts = [random_text(seed, 900) for seed in range(40)]
    library = Library.of(texts)
    page = texts[7][100:700] + random_text(99, 30) + texts[3][20:40] + texts[3][60:80]
    boxes, places, _ = library.find(seen(page), np.full((len(page), 1), 1e-3))
    assert boxes.tolist() == [*range(600), *range(630, 670)]
    assert library.text_at(places).tolist() == [7] * 600 + [3] * 40


def test_fingerprints_name_a_text_despite_a_misreading():
    texts = [random_text(seed, 40) for seed in range(200)]
    prints = Fingerprints.of(Library.of(texts).codes)
    assert prints.find(code_points(texts[17][:20] + "龍" + texts[17][21:])) == 17
    assert prints.find(code_points(texts[17][:5] + random_text(999, 35))) is None
    assert prints.find(code_points("山")) is None
