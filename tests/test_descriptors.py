"""Ink masks, stroke tracing and features, on shapes whose answers are known."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw, ImageOps

import drawn
from wuti.document.errors import ImageError
from wuti.document.page import PageRecord
from wuti.io.ink import character_mask
from wuti.papers import StrokeFeatures, StructureFeatures, ZoningFeatures
from wuti.papers.descriptors.skeleton import ROW, skeleton_of
from wuti.papers.descriptors.strokes import stroke_features
from wuti.papers.descriptors.structure import structure_features
from wuti.papers.descriptors.tracing import is_vertical, trace
from wuti.papers.projection import segment_by_projection

TRANSFORMERS = [StrokeFeatures(), StructureFeatures(), ZoningFeatures()]


def shape(*lines, width=20):
    """Black lines on white, with coordinates from 0 to 256."""
    image = Image.new("L", (336, 336), 255)
    for line in lines:
        ImageDraw.Draw(image).line([value + 40 for value in line], 0, width, "curve")
    return image


def named(transformer, image):
    return dict(zip(transformer.get_feature_names_out(), transformer.transform([image])[0], strict=True))


def strokes_of(image):
    return trace(skeleton_of(character_mask(np.asarray(image))))


@pytest.mark.parametrize(
    ("lines", "verticals"),
    [
        ([(0, 128, 256, 128), (128, 0, 128, 256)], [True, False]),
        ([(0, 0, 256, 0), (128, 0, 128, 256)], [False, True]),
        ([(0, 0, 256, 0, 256, 256)], [False, True]),
        ([(0, 80, 256, 80), (0, 176, 256, 176), (80, 0, 80, 256), (176, 0, 176, 256)], [True, True, False, False]),
        ([(60, 0, 196, 256), (196, 0, 60, 256)], [True, True]),
    ],
    ids=["十", "丅", "𠃍", "井", "乂"],
)
@pytest.mark.parametrize("width", [12, 30])
def test_strokes_run_whole_through_junctions_in_writing_order(lines, verticals, width):
    strokes = strokes_of(shape(*lines, width=width))
    assert [is_vertical(stroke) for stroke in strokes] == verticals
    assert min(map(len, strokes)) > 40
    assert all(s[0] // ROW < s[-1] // ROW if is_vertical(s) else s[0] % ROW < s[-1] % ROW for s in strokes)


def test_a_closed_frame_has_four_sides():
    strokes = strokes_of(shape((0, 0, 256, 0, 256, 256, 0, 256, 0, 0, 9, 0)))
    assert sorted(is_vertical(stroke) for stroke in strokes) == [False, False, True, True]


@pytest.mark.parametrize("degrees", [-20, 0, 10, 25])
def test_slopes_are_the_drawn_angles(degrees):
    rise = 100 * np.tan(np.radians(degrees))
    features = named(
        StrokeFeatures(), shape((28, 128 + rise, 228, 128 - rise), (128 - rise, 28, 128 + rise, 228), width=12)
    )
    for direction in ("horizontal", "vertical"):
        assert np.degrees(features[f"{direction}_slope_mean"]) == pytest.approx(degrees, abs=2.5)
        assert features[f"{direction}_slope_variance"] < 0.02
    assert features["vertical_share"] == pytest.approx(0.5, abs=0.03)


def test_a_bent_stroke_starts_and_ends_at_different_slopes():
    features = named(StrokeFeatures(), shape((128, 0, 128, 140, 70, 256), width=10))
    assert np.degrees([features["vertical_start_slope"], features["vertical_end_slope"]]) == pytest.approx(
        [0, -26.6], abs=6
    )
    assert features["vertical_slope_entropy"] > 0.9


def test_widths_are_the_drawn_widths():
    mask = np.zeros((64, 64), bool)
    mask[:3], mask[40:49] = True, True
    mean, spread, thinnest, thickest = stroke_features([mask])[0, 12:16] * 64
    assert [mean, spread, thinnest, thickest] == pytest.approx([6, 3, 3, 9], abs=0.6)


def test_mass_and_moments_of_a_right_triangle():
    mask = np.tri(64, dtype=bool)
    density, aspect, x, y, stress_x, stress_y, *_ = stroke_features([mask])[0, 16:]
    assert [density, aspect, x, y] == pytest.approx([0.5, 0.5, 1 / 3, 2 / 3], abs=0.01)
    # Integrating (x - 1/3)^3 (1 - x) gives 14/4860 left of the centroid and 32/4860 right of it.
    assert [stress_x, stress_y] == pytest.approx([14 / 46, 32 / 46], abs=0.01)
    assert stroke_features([np.ones((32, 64), bool)])[0, 16:] == pytest.approx([1, 2 / 3, *[0.5] * 6])


def test_structure_of_three_inked_quarters():
    mask = np.ones((64, 64), bool)
    mask[:32, 32:] = False
    features = dict(zip(StructureFeatures().get_feature_names_out(), structure_features([mask])[0], strict=True))
    expected = {
        "barycentre_x": 5 / 12,
        "offset_y": 1 / 12,
        "top_left_to_bottom_left": 1,
        "above_mean_y": 0.5,
        "middle_y": 0.75,
    }
    assert {name: features[name] for name in expected} == pytest.approx(expected)
    assert [features["top_to_bottom"], features["left_to_right"]] == pytest.approx([0.5, 2], rel=0.06)


@pytest.mark.parametrize("transformer", TRANSFORMERS)
@pytest.mark.parametrize(
    "change",
    [
        ImageOps.invert,
        lambda i: ImageOps.scale(i, 2.5),
        lambda i: ImageOps.expand(i, 60),
        lambda i: i.point(lambda v: 90 + v // 3),
    ],
    ids=["polarity", "scale", "margin", "contrast"],
)
def test_invariance(transformer, change):
    glyphs = [ImageOps.expand(glyph, 8) for glyph in drawn.glyphs("regular")]
    before, after = transformer.transform(glyphs), transformer.transform(map(change, glyphs))
    assert np.median(np.abs(after - before) / before.std(axis=0)) < 0.15


@pytest.mark.parametrize("invert", [False, True])
def test_a_tight_cut_keeps_its_polarity_and_every_stroke(invert):
    frame, rivers = np.pad(np.zeros((50, 50), np.uint8), 7, constant_values=255), np.zeros((64, 64), np.uint8)
    rivers[:, :7] = rivers[8:56, 28:35] = rivers[:, -7:] = 255
    glyphs = [frame, rivers, *(np.asarray(glyph) for style in ("regular", "hei") for glyph in drawn.glyphs(style))]
    tight, loose = (
        ZoningFeatures().transform([np.pad(g, margin) ^ np.uint8(255 * invert) for g in glyphs]) for margin in (0, 20)
    )
    assert np.abs(tight - loose).mean(axis=1).max() < 0.03


def test_bits_of_neighbours_and_specks_are_left_out():
    clean = np.asarray(shape((0, 128, 256, 128), (128, 0, 128, 256)))
    dirty = clean.copy()
    dirty[:14, 100:200] = dirty[80:83, 80:83] = 0
    assert np.array_equal(character_mask(dirty), character_mask(clean))


@pytest.mark.parametrize("transformer", TRANSFORMERS)
def test_blank_solid_and_tiny_characters_are_finite(transformer):
    dot = np.pad(np.zeros((1, 1), np.uint8), 20, constant_values=255)
    pictures = [
        np.full((40, 40), 255, np.uint8),
        np.zeros((40, 40), np.uint8),
        np.zeros((1, 1), np.uint8),
        dot,
        dot[20:21],
    ]
    features = transformer.transform(pictures)
    assert features.shape == (5, len(transformer.get_feature_names_out()))
    assert np.isfinite(features).all()
    with pytest.raises(ImageError, match=r"nowhere\.png"):
        transformer.transform(["nowhere.png"])


@given(st.integers(1, 64), st.integers(1, 64), st.floats(0, 1), st.integers(0, 999))
def test_any_mask_gives_finite_features_whatever_its_company(height, width, density, seed):
    mask = np.random.default_rng(seed).random((height, width)) < density
    for features in (stroke_features, structure_features):
        alone = features([mask])
        assert np.isfinite(alone).all()
        assert features([np.eye(9, dtype=bool), mask])[1:] == pytest.approx(alone)


@pytest.mark.parametrize(("ground", "ink"), [(drawn.PAPER, drawn.INK), (drawn.INK, drawn.PAPER)])
def test_projection_cuts_columns_and_then_characters(ground, ink):
    sheet = drawn.page(columns=4, rows=6, ground=ground, ink=ink)
    ImageDraw.Draw(sheet.image).rectangle((8, 8, sheet.image.width - 8, sheet.image.height - 8), outline=ink, width=3)
    boxes = segment_by_projection(PageRecord.of(np.asarray(sheet.image))).characters.boxes
    assert drawn.same_boxes(boxes.reshape(4, 6, 4)[::-1].reshape(-1, 4), sheet.boxes)


@pytest.mark.parametrize("size", [(1, 1), (1, 900), (300, 200)])
def test_projection_finds_nothing_on_a_blank(size):
    assert len(segment_by_projection(PageRecord.of(np.full((*size, 3), 200, np.uint8))).characters.boxes) == 0
