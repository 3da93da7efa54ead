"""Whole results of font-drawn pages, against those checked in. `python tests/test_golden.py` writes them anew."""

import json
from pathlib import Path

import pytest
from PIL import Image

import drawn
import wuti

GOLDEN = Path(__file__).parent / "files" / "golden.jsonl"
PIXELS, SCORE = 2, 0.06
"""Processors round int8 sums differently."""


def tilted():
    return drawn.page("running").image.rotate(12, Image.Resampling.BICUBIC, expand=True, fillcolor=drawn.PAPER)


CASES = {
    "scroll": (lambda: drawn.EXAMPLES / "scroll.jpg", {}),
    "rubbing": (lambda: drawn.EXAMPLES / "rubbing.jpg", {}),
    "cursive": (lambda: drawn.page("cursive").image, {}),
    "print": (lambda: drawn.page("song").image, {}),
    "sideways": (lambda: drawn.page().image.rotate(90, expand=True), {}),
    "tilted": (tilted, {}),
    "rows": (lambda: drawn.page().image, {"direction": "rows-ltr"}),
    "projection": (lambda: drawn.page().image, {"segmenter": "projection"}),
    "strokes": (lambda: drawn.page().image, {"method": "strokes", "segmenter": "projection"}),
    "structure": (lambda: drawn.page().image, {"method": "structure", "segmenter": "projection"}),
}


def result_of(name):
    picture, options = CASES[name]
    return json.loads(json.dumps(wuti.identify(picture(), workers=1, **options)[0].to_dict())) | {"source": name}


def tolerant(value, key=None):
    if key == "box":
        return pytest.approx(value, abs=PIXELS)
    if isinstance(value, dict):
        return {name: tolerant(item, name) for name, item in value.items()}
    if isinstance(value, list):
        return [tolerant(item, "box" if key == "stamps" else None) for item in value]
    return pytest.approx(value, abs=SCORE) if isinstance(value, float) else value


@pytest.mark.parametrize("name", CASES)
def test_results_are_as_checked_in(name):
    found = result_of(name)
    expected = next(it for it in map(json.loads, GOLDEN.read_text("utf-8").splitlines()) if it["source"] == name)
    # A character between two scripts may tip either way. Its scores are compared all the same.
    for character in (*found["characters"], *expected["characters"]):
        del character["script"]
    assert found == tolerant(expected)


if __name__ == "__main__":
    GOLDEN.write_text("".join(json.dumps(result_of(name)) + "\n" for name in CASES), "utf-8")
