"""Selection of the features that explain the distance between two sides."""

import numpy as np
import pytest

from lexiscope.stats.design import Labels
from lexiscope.stats.mediation import (
    compute_log_odds,
    select_counted_features,
    select_mediating_features,
    select_secondary_features,
    select_standalone_feature,
)

AUTHOR = np.repeat(np.arange(80), 5)
SIDE = AUTHOR >= 40
LABELS = Labels(AUTHOR, np.zeros_like(AUTHOR), SIDE.astype(int))


def simulate_word(seed, shares=(0.1, 0.6)):
    """Return features and vectors. Features 0 and 1 differ, but only 0 moves the vectors."""
    generator = np.random.default_rng(seed)
    features = generator.random((len(SIDE), 40)) < 0.3
    features[:, :2] = generator.random((len(SIDE), 2)) < np.take(shares, SIDE.astype(int))[:, None]
    vectors = generator.normal(size=(len(SIDE), 16)) + 2 * features[:, :1]
    return features, vectors.astype(np.float32)


@pytest.mark.parametrize("seed", range(5))
def test_feature_that_moves_vectors_explains_distance(seed):
    features, vectors = simulate_word(seed)
    ((column, share),) = select_mediating_features(features, np.zeros(40), vectors, LABELS)
    assert column == 0
    assert share > 0.85


def test_difference_within_baseline_is_not_selected():
    features, vectors = simulate_word(0)
    baseline = np.zeros(40)
    baseline[0] = np.diff(compute_log_odds(np.array([0.1, 0.6])))[0]
    assert 0 not in dict(select_mediating_features(features, baseline, vectors, LABELS))


def test_distance_unrelated_to_features_selects_none():
    for seed in range(20):
        features, vectors = simulate_word(seed, (0.3, 0.3))
        assert not select_mediating_features(
            features, np.zeros(40), vectors + SIDE[:, None], LABELS
        )


def test_secondary_features_need_large_difference_enough_authors_and_no_redundancy():
    features, _ = simulate_word(0)
    features[:, 2], features[:, 3] = ~features[:, 0], SIDE & (np.arange(len(SIDE)) >= 340)
    assert select_secondary_features(features, list(range(10)), [0], LABELS) == [1, 3]
    assert select_secondary_features(
        features, list(range(10)), [0], LABELS._replace(author=np.minimum(AUTHOR, 68))
    ) == [1]


def test_standalone_feature_must_not_depend_on_one_topic():
    features, _ = simulate_word(0, (0.3, 0.3))
    baseline, topic = np.zeros(40), AUTHOR // 10
    assert select_standalone_feature(features, baseline, LABELS._replace(topic=topic)) == []
    features[:, 5] = topic >= 6
    assert select_standalone_feature(features, baseline, LABELS._replace(topic=AUTHOR)) == [5]
    assert select_standalone_feature(features, baseline, LABELS._replace(topic=topic)) == []
    features[:, 6] = AUTHOR < 30
    assert (
        select_standalone_feature(
            features, baseline, LABELS._replace(topic=np.where(AUTHOR < 30, 0, 1 + topic))
        )
        == []
    )
    features[:, 6], features[:, 7] = False, features[:, 7] & ~SIDE
    assert select_standalone_feature(features, baseline, LABELS._replace(topic=topic)) == [7]


def build_counts(uses, total, reference_uses, reference_total, uses_per_author=1):
    """Return one feature with these counts, and labels with `uses_per_author` consecutive uses."""
    feature = np.append(np.arange(total) < uses, np.arange(reference_total) < reference_uses)
    side = np.repeat([1, 0], [total, reference_total])
    author = 2 * (np.arange(len(side)) // uses_per_author) + side
    return feature[:, None], Labels(author, np.zeros_like(side), side)


@pytest.mark.parametrize(
    ("counts", "expected"),
    [
        ((7, 21, 2, 51), [0]),
        ((0, 6, 25, 49), [0]),
        ((7, 21, 2, 51, 7), []),  # one author
        ((7, 21, 9, 51), []),
        ((0, 3, 25, 49), []),
    ],
)
def test_counted_feature_needs_clear_difference_between_authors(counts, expected):
    features, labels = build_counts(*counts)
    assert select_counted_features(features, np.zeros(1), [], labels) == expected


def test_counted_features_exclude_redundant_and_baseline_differences():
    features, _ = simulate_word(0)
    features, baseline = np.column_stack([features[:, :2], ~features[:, 1]]), np.zeros(3)
    assert select_counted_features(features, baseline, [0], LABELS) == [1]
    baseline[1:] = np.diff(compute_log_odds(np.array([0.1, 0.6]))) * [1, -1]
    assert select_counted_features(features, baseline, [0], LABELS) == []


@pytest.mark.parametrize(
    ("counts", "expected"),
    [((25, 282, 0, 66), [0]), ((0, 66, 25, 282), [0]), ((25, 282, 0, 20), [])],
)
def test_rare_secondary_feature_needs_significant_counts(counts, expected):
    features, labels = build_counts(*counts)
    assert select_secondary_features(features, [0], [], labels) == expected
