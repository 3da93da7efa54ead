"""Lines, roles, sections and order, from boxes alone."""

from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wuti.document.boxes import around, match_boxes, overlapping_pairs, shared_areas
from wuti.document.detections import Detections
from wuti.document.direction import Direction
from wuti.io.scaling import Pyramid
from wuti.stages.layout.lines import find_lines
from wuti.stages.layout.sections import line_groups, script_groups, section_numbers


def block(columns, rows, right=0, top=0, size=40, inscription=0.0):
    """Rows of x, y, size and inscription, in columns from the right."""
    return [
        (right - 1.3 * size * c, top + 1.2 * size * r, size, inscription) for c in range(columns) for r in range(rows)
    ]


def detections_of(characters):
    table = np.array(characters, float).reshape(-1, 4)
    boxes = around(table[:, :2], table[:, [2, 2]])
    return Detections(boxes, np.ones(len(table)), table[:, 2], table[:, 3])


def lines_of(characters, direction=Direction.AUTO):
    """Lines as indices into `characters`, which the layout gets shuffled."""
    shuffle = np.random.default_rng(0).permutation(len(characters))
    return [shuffle[line.members].tolist() for line in find_lines(detections_of(characters)[shuffle], direction)]


def order_of(characters, direction=Direction.AUTO):
    return [index for line in lines_of(characters, direction) for index in line]


@given(st.integers(1, 8), st.integers(3, 20), st.floats(-0.3, 0.3), st.integers(0, 99))
def test_a_tilted_uneven_grid_reads_in_columns_from_the_right(columns, rows, angle, seed):
    table = np.array(block(columns, rows))
    table[:, :2] = table[:, :2] @ [[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]]
    table[:, :2] += np.random.default_rng(seed).uniform(-2, 2, (len(table), 2))
    assert lines_of(table) == np.arange(len(table)).reshape(columns, rows).tolist()


ANYWHERE = st.lists(st.tuples(st.floats(0, 400), st.floats(0, 400), st.floats(5, 90), st.floats(0, 1)), max_size=40)


@given(ANYWHERE, st.sampled_from(Direction))
def test_every_character_is_read_once_and_some_text_is_main(characters, direction):
    assert sorted(order_of(characters, direction)) == list(range(len(characters)))
    assert not characters or any(line.main for line in find_lines(detections_of(characters), direction))


@given(ANYWHERE, st.sampled_from([1, 100]))
def test_the_sweep_finds_exactly_the_overlaps(characters, few):
    boxes = np.rint(detections_of(characters).boxes)
    expected = np.argwhere(np.triu(shared_areas(boxes[:, None], boxes[None]) > 0, 1))
    with patch("wuti.document.boxes._FEW", few):
        assert sorted(np.sort(overlapping_pairs(boxes), axis=0).T.tolist()) == expected.tolist()


def test_boxes_match_one_to_one_by_best_overlap():
    first = np.array([[0, 0, 10, 10], [1, 0, 11, 10], [50, 0, 60, 10]])
    assert np.array_equal(match_boxes(first, np.array([[90, 0, 99, 9], [1, 0, 11, 10]]), 0.5), [[1], [1]])


def test_a_plaque_is_one_row_from_the_right_and_then_its_signature():
    plaque = block(4, 1, size=100) + block(1, 4, right=-490, top=-40, size=25, inscription=0.9)
    assert lines_of(plaque) == [[0, 1, 2, 3], [4, 5, 6, 7]]
    assert [line.main for line in find_lines(detections_of(plaque))] == [True, False]


def test_an_inscription_beneath_a_plaque_comes_after_it():
    assert order_of(block(4, 1, size=100) + block(9, 1, -30, 90, size=25, inscription=0.9)) == list(range(13))


def test_a_signature_follows_the_column_that_it_ends():
    text = block(2, 6) + block(1, 2, right=-104) + block(2, 5, right=-92, top=110, size=18, inscription=0.9)
    assert order_of(text) == list(range(len(text)))


def test_registers_are_read_one_after_the_other():
    assert order_of(block(4, 5) + block(4, 5, top=330)) == list(range(40))


def test_a_gap_in_a_column_does_not_break_it():
    text = block(3, 12)
    del text[15:20]
    assert [len(line) for line in lines_of(text)] == [12, 7, 12]


@pytest.mark.parametrize(
    ("direction", "expected"),
    [
        ("columns-rtl", [0, 1, 2, 3, 4, 5]),
        ("columns-ltr", [4, 5, 2, 3, 0, 1]),
        ("rows-rtl", [0, 2, 4, 1, 3, 5]),
        ("rows-ltr", [4, 2, 0, 5, 3, 1]),
    ],
)
def test_directions(direction, expected):
    assert order_of(block(3, 2), Direction(direction)) == expected


def sections_for(line_scores):
    lines = find_lines(detections_of(block(len(line_scores), 8)))
    return section_numbers(lines, script_groups(lines, np.repeat(line_scores, 8, axis=0))).tolist()


def test_alternating_scripts_make_two_sections():
    assert sections_for([[0, 0, 0.9, 0.08, 0.02], [0, 0, 0.02, 0.1, 0.88]] * 3) == [0, 1] * 3


def test_a_hand_that_drifts_between_two_scripts_is_one_section():
    assert sections_for([[0, 0, 0, share, 1 - share] for share in (0.9, 0.6, 0.5, 0.4, 0.1, 0.7)]) == [0] * 6


@pytest.mark.parametrize(
    ("second", "expected"),
    [([0, 0, 0.65, 0.2, 0.15], [0, 0, 0, 1, 1, 1]), ([0, 0, 0.52, 0.48, 0], [0] * 6)],
    ids=["plainly", "hardly"],
)
def test_passages_apart_are_sections_and_are_judged_apart_if_they_differ(second, expected):
    lines = find_lines(detections_of(block(3, 4) + block(3, 4, right=-300)))
    groups = line_groups(lines, np.repeat([[0, 0, 0.2, 0.6, 0.2], second], 12, axis=0))
    assert (groups != groups[0]).tolist() == expected
    assert section_numbers(lines, groups).tolist() == [0, 0, 0, 1, 1, 1]


@given(st.integers(10, 200))
def test_one_huge_character_is_the_main_text_beside_any_number_of_small_ones(count):
    lines = find_lines(detections_of([(600, 300, 600, 0), *block(20, 10, size=30)[:count]]))
    assert [line.members.tolist() for line in lines if line.main] == [[0]]


def test_the_two_halves_of_a_couplet_are_one_passage():
    assert [line.passage for line in find_lines(detections_of(block(1, 7) + block(1, 7, right=-300)))] == [0, 0]


@given(
    st.integers(20, 200), st.integers(20, 200), st.floats(0.02, 2), st.lists(st.floats(0, 1), min_size=4, max_size=4)
)
def test_a_window_of_a_pyramid_shows_the_part_that_it_names(width, height, scale, shares):
    columns, rows = np.meshgrid(np.arange(4 * width), np.arange(4 * height))
    picture = np.dstack([columns // 4, rows // 4, 0 * rows]).astype(np.uint8)
    window = np.sort(np.reshape(shares, (2, 2)), axis=0) * (4 * width, 4 * height)
    with patch("wuti.io.scaling._MOST_BYTES", 50_000):
        seen, (x0, y0, x1, y1) = Pyramid(picture).cut(window.ravel().tolist(), scale)
    assert seen[..., :2].mean(axis=(0, 1)) == pytest.approx([(x0 + x1) / 8, (y0 + y1) / 8], abs=1 + 0.25 / scale)
