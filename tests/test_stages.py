"""The page record, and what a stage may do with it."""

from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

import drawn
from wuti.corpus.crops import cut_characters
from wuti.corpus.labels import Split
from wuti.corpus.pages import CorpusPage
from wuti.document.methods import Method
from wuti.io.sources import PageSource
from wuti.papers.descriptors.strokes import NAMES
from wuti.pipeline import Pipeline
from wuti.stages.deskew import page_with_boxes


def turned(degrees, size=70):
    """Anticlockwise."""
    return drawn.page(size=size).image.rotate(degrees, Image.Resampling.BICUBIC, expand=True, fillcolor=drawn.PAPER)


def record_of(image, region=None):
    return Pipeline.from_folder().run(PageSource("page", np.asarray(image)), region)


@pytest.mark.parametrize(("degrees", "size"), [(0, 70), (12, 70), (102, 70), (-10, 240)])
def test_deskewed_boxes_stand_in_upright_columns_and_map_back_to_the_page(degrees, size):
    page = record_of(turned(degrees, size))
    stored = page_with_boxes(page.picture, page.result.characters.boxes, page.result.rotation)
    for it in (page, stored):
        columns = (it.deskewed_boxes[:, 0] + it.deskewed_boxes[:, 2]).reshape(3, 4) / 2
        assert np.ptp(columns, axis=1).max() < 0.15 * size * it.deskewing.scale
        assert it.on_picture(it.deskewing.undo(it.deskewed_boxes)) == pytest.approx(page.result.characters.boxes)


def test_a_region_of_a_turned_page_has_its_boxes_on_the_whole_page():
    (sheet := Image.new("RGB", (900, 800), drawn.PAPER)).paste(part := turned(90), (300, 200))
    alone, within = record_of(part).result, record_of(sheet, (300, 200, 300 + part.width, 200 + part.height)).result
    assert (within.rotation, within.width, within.height) == (90, 900, 800)
    assert (within.characters.boxes - (300, 200, 300, 200)).tolist() == alone.characters.boxes.tolist()


def test_a_stage_may_drop_a_line_and_split_a_character():
    page = record_of(turned(0))
    changed = page.characters[[0, 0, 1, 2, 3, 8, 9, 10, 11]]
    changed.boxes[0, 3] = changed.boxes[1, 1] = changed.boxes[0, [1, 3]].mean()
    result = Pipeline.from_folder().stages[-1](replace(page, characters=changed)).result
    assert result.characters.lines.tolist() == [1] * 5 + [2] * 4
    assert result.characters.boxes.tolist() == changed.boxes.tolist()


@pytest.mark.parametrize("degrees", [12, 90, 180])
def test_a_corpus_is_cut_upright_however_its_pages_lie(degrees, tmp_path):
    pages = []
    for angle in (0, degrees):
        turned(angle).save(file := tmp_path / f"{angle}.png")
        pages.append(CorpusPage(file, Split.TRAIN, "regular", None, file.name, True, None, None))
    dataset = cut_characters(Pipeline.from_folder(), pages, lambda *_: None)
    measures = dataset.features[Method.STROKES][:, [NAMES.index("horizontal_slope_mean"), NAMES.index("centroid_y")]]
    upright, other = measures.reshape(2, 12, 2)
    assert (np.median(np.abs(other - upright), axis=0) < (0.06, 0.01)).all()
