import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import drawn
from wuti.models.settings import Calibration
from wuti.stages.aggregate import decide
from wuti.stages.classify.crops import cut_crops

CALIBRATION = Calibration(sharpness=1, correlation=0.3, lapse=0.01)


@given(st.integers(1, 300), st.integers(0, 999))
def test_scores_are_probabilities_whatever_the_order(count, seed):
    scores = np.random.default_rng(seed).dirichlet(np.full(5, 0.3), count)
    verdict = decide(scores, CALIBRATION)
    assert sum(verdict.scores.values()) == pytest.approx(1)
    assert verdict.confidence == max(verdict.scores.values()) < 1
    assert decide(scores[::-1], CALIBRATION).scores == pytest.approx(verdict.scores)


def test_more_characters_convince_but_never_beyond_what_they_share():
    one, ten, thousand = (decide(np.tile([0, 0, 0.55, 0.45, 0], (n, 1)), CALIBRATION).confidence for n in (1, 10, 1000))
    assert one < ten < thousand < 0.7


def test_one_bad_crop_does_not_veto():
    assert decide(np.array([[0, 0.2, 0.8, 0, 0]] * 5 + [[0, 1, 0, 0, 0]]), CALIBRATION).script == "regular"


@pytest.mark.parametrize(
    ("scores", "also"),
    [([0, 0, 0, 0.55, 0.45], "cursive"), ([0, 0, 0, 0.95, 0.05], None), ([0.45, 0, 0, 0.55, 0], None)],
)
def test_also_names_only_a_neighbouring_script(scores, also):
    verdict = decide(np.tile(scores, (20, 1)), CALIBRATION)
    assert (verdict.script, verdict.also) == ("running", also)


def test_crops_are_the_same_for_ink_and_rubbing_at_any_contrast():
    sheet = drawn.page()
    grey, boxes = np.asarray(sheet.image.convert("L")), np.array(sheet.boxes)
    crops = cut_crops(grey, boxes).astype(int)
    assert np.abs(crops - cut_crops(255 - grey // 2, boxes)).mean() < 2
