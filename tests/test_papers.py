"""The papers' classifiers, votes, splits and statistics, against their worked values and scikit-learn."""

from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import make_blobs
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import check_estimator

import drawn
from wuti import papers
from wuti.study.distance_tables import PUBLISHED, pooled

X, Y = make_blobs([60, 200, 120, 90], 4, cluster_std=[2, 5, 3, 6], random_state=0)


def test_the_six_ballots_of_section_5_1():
    worst_to_best = [
        [2, 1, 3, 5, 4],
        [1, 5, 2, 4, 3],
        [1, 4, 5, 3, 2],
        [2, 1, 3, 4, 5],
        [2, 3, 4, 1, 5],
        [1, 2, 4, 5, 3],
    ]
    scores = np.argsort(worst_to_best, axis=1)
    assert papers.borda_counts(scores).tolist() == [11, 13, 22, 21, 23]
    assert papers.majority_counts(scores).tolist() == [0, 1, 2, 1, 2]
    assert papers.borda_vote(scores) + 1 == 5
    assert papers.majority_vote(scores[::-1]) + 1 == 3  # The tie goes to the first voter's preference.


@given(st.integers(1, 30), st.integers(1, 20))
def test_voters_are_distinct_and_a_short_work_gives_what_it_has(size, voters):
    panels = papers.draw_voters(size, voters, np.random.default_rng(0))
    assert panels[:, 0].tolist() == list(range(size))
    assert {len(set(panel)) for panel in panels.tolist()} == {min(size, voters)}


@pytest.mark.parametrize(
    ("shared", "mean", "count"),
    [
        ({"character": True, "work": False}, 5.866, 85_832),
        ({"character": False, "work": False}, 6.28, 34_022_603),
        ({"work": True, "script": True}, 5.77, 208_035),
        ({"work": False, "script": True}, 5.80, 7_915_294),
        ({"work": False, "script": False}, 6.42, 26_193_141),
        ({"character": True, "script": True}, 4.38, 24_570),
        ({"character": False, "script": True}, 5.79, 8_098_759),
        ({"character": True}, 5.816, 87_714),
        ({"work": False}, 6.278, 34_108_435),
        ({"script": True}, 5.791, 8_123_329),
        ({}, 6.27, 34_316_470),
    ],
)
def test_table_1_pools_into_tables_2_to_5(shared, mean, count):
    assert (pooled(PUBLISHED, **shared).mean, pooled(PUBLISHED, **shared).count) == (
        pytest.approx(mean, abs=0.015),
        count,
    )


@given(st.integers(2, 40), st.integers(0, 99))
def test_streamed_pair_statistics_equal_the_plain_ones(count, seed):
    rng = np.random.default_rng(seed)
    features, labels = rng.normal(size=(count, 3)) * [1, 10, 100], rng.integers(3, size=(count, 3))
    points, plain = features / features.std(axis=0), {}
    for a, b in combinations(range(count), 2):
        plain.setdefault(tuple(labels[a] == labels[b]), []).append(np.linalg.norm(points[a] - points[b]))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("wuti.papers.distances._BLOCK", 7)
        cells = papers.pair_distances(features, *labels.T)
    groups = [(cell, plain.get(pair_type, [])) for pair_type, cell in cells.items()]
    for cell, own in [*groups, (papers.pool(cells.values()), np.concatenate(list(plain.values())))]:
        assert cell.count == len(own)
        assert not len(own) or (cell.mean, cell.spread) == pytest.approx((np.mean(own), np.std(own)), abs=1e-4)


def test_style_distances_are_on_the_scale_of_table_7():
    published = [6.4039, 5.9483, 5.6301, 8.1491, 3.8138, 5.0519, 9.4464, 3.5119, 9.0102, 9.0931]
    vectors = papers.style_vectors(np.random.default_rng(0).random((50, 24)), np.arange(50) % 5)
    assert np.square(papers.style_distances(vectors)).sum() / 2 == pytest.approx(np.square(published).sum(), abs=0.1)


@pytest.mark.parametrize(
    ("boundary", "reference"),
    [("linear", LinearDiscriminantAnalysis()), ("quadratic", QuadraticDiscriminantAnalysis())],
)
def test_bayes_agrees_with_discriminant_analysis(boundary, reference):
    assert papers.BayesClassifier(boundary).fit(X, Y).predict_proba(X) == pytest.approx(
        reference.fit(X, Y).predict_proba(X), abs=0.03
    )


def test_mahalanobis_gives_a_shared_centre_to_neither_but_the_rest_to_the_wider_class():
    points = np.array([[-1], [1], [-4], [4]])
    assert papers.BayesClassifier("mahalanobis").fit(points, [0, 0, 1, 1]).predict_proba([[0], [1]])[
        :, 1
    ] == pytest.approx([0.5, 0.61], abs=0.01)


def test_max_wins_agrees_with_libsvm_where_there_is_no_tie():
    ours, reference = papers.MaxWinsSVM().fit(X, Y), make_pipeline(StandardScaler(), SVC(C=2, gamma=0.25)).fit(X, Y)
    assert np.mean(ours.predict(X) == reference.predict(X)) > 0.99


@pytest.mark.parametrize(
    "estimator", [papers.BayesClassifier(), papers.BayesClassifier("quadratic"), papers.MaxWinsSVM()]
)
def test_scikit_learn_accepts_the_estimators(estimator):
    assert "failed" not in {check["status"] for check in check_estimator(estimator, on_skip=None, on_fail=None)}


def test_adaptation_follows_a_shifted_test_set_unless_all_is_rejected():
    rng, labels = np.random.default_rng(0), np.array(["a", "b"]).repeat(500)
    train, test = (rng.normal(4.0 * (labels == "b") + shift, 1)[:, None] for shift in (0, 1.3))

    def accuracy(**options):
        return (
            papers.SelfCorrecting(papers.BayesClassifier(), **options)
            .fit(train[::10], labels[::10])
            .score(test, labels)
        )

    assert accuracy(iterations=0) == accuracy(reject_below=1.1) < accuracy(iterations=1) < accuracy(iterations=3)


WORKS = np.repeat(np.arange(20), np.arange(5, 25))


@pytest.mark.parametrize("split", [papers.RandomSplit, papers.WithinWorkSplit, papers.ByWorkSplit])
@pytest.mark.parametrize("share", [0.2, 0.8])
def test_splits_are_seeded_partitions_of_the_right_size(split, share):
    runs = [list(split(10, share, random_state=3).split(WORKS, WORKS % 2, WORKS)) for _ in range(2)]
    assert [train.tolist() for train, _ in runs[0]] == [train.tolist() for train, _ in runs[1]]
    assert np.mean([len(train) for train, _ in runs[0]]) / len(WORKS) == pytest.approx(share, abs=0.05)
    for train, test in runs[0]:
        assert sorted([*train, *test]) == list(range(len(WORKS)))
        if split is papers.ByWorkSplit:
            assert not set(WORKS[train]) & set(WORKS[test])
        if split is papers.WithinWorkSplit:
            assert np.bincount(WORKS[train]) == pytest.approx(share * np.bincount(WORKS), abs=0.5)


def test_a_split_by_work_says_what_it_lacks():
    with pytest.raises(ValueError, match="two works of each script, and seal has one"):
        next(papers.ByWorkSplit().split(range(3), ["seal", "running", "running"], [0, 1, 2]))
    with pytest.raises(ValueError, match="groups"):
        next(papers.ByWorkSplit().split(range(3)))


def test_the_parts_compose():
    pictures = [np.pad(glyph, 6) for style in ("hei", "cursive") for glyph in drawn.glyphs(style)]
    pipeline = make_pipeline(papers.StrokeFeatures(), papers.BayesClassifier())
    scores = cross_val_score(
        pipeline, pictures, np.repeat([0, 1], 24), groups=np.arange(48) // 4, cv=papers.ByWorkSplit(3)
    )
    assert scores.mean() > 0.85
