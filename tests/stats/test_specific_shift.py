"""Word-specific shifts, when overall style moves every word along and off the shared axes."""

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from table_assertions import assert_all_true

from lexiscope.comparison.design.group_pairs import GroupPair
from lexiscope.comparison.inference.accumulator import ShiftAccumulator
from lexiscope.comparison.inference.shared_component import SharedComponent, fit_shared_components
from lexiscope.comparison.inference.shift_tables import build_word_test_table
from lexiscope.comparison.inference.word_tests import WordTester
from lexiscope.stats.design import Design, Labels
from lexiscope.stats.shift import Shift
from lexiscope.stats.specific_shift import estimate_residual_baseline

WORD_COUNT, PLANTED_COUNT, AUTHOR_COUNT, WIDTH = 120, 10, 120, 64


def simulate_word_table(shared_shift, residual_baseline, specific_shift, seed=0):
    """Return the tests of simulated words. The first `PLANTED_COUNT` have `specific_shift`."""
    generator = np.random.default_rng(seed)

    def draw_displacements(count, squared_lengths):
        directions = generator.standard_normal((count, WIDTH))
        return directions * np.sqrt(squared_lengths / (directions**2).sum(axis=1))[:, None]

    differences = draw_displacements(1, shared_shift) * generator.uniform(0.3, 1.6, (WORD_COUNT, 1))
    differences += draw_displacements(
        WORD_COUNT, residual_baseline * generator.gamma(6, 1 / 6, WORD_COUNT)
    )
    differences[:PLANTED_COUNT] += draw_displacements(PLANTED_COUNT, specific_shift)
    word, author = np.indices((WORD_COUNT, 2 * AUTHOR_COUNT)).reshape(2, -1)
    group = (author >= AUTHOR_COUNT).astype(int)
    vectors = (draw_displacements(len(word), 1) + group[:, None] * differences[word]).astype(
        np.float32
    )
    names = [f"w{index:03}" for index in range(WORD_COUNT)]
    uses = pl.DataFrame({"group": group, "author": author, "pooled": group > 0}).with_columns(
        word=pl.Series(names, dtype=pl.Enum(names)).gather(word), topic=0, length=1, control_code=0
    )
    uses, read_vectors = uses.with_row_index("row"), vectors.__getitem__
    topics = np.zeros((2, 1), int)
    pairs = [GroupPair("b", 1, names, topics, topics, None, True)]
    tester = WordTester(
        pairs, names, "authors", 5, False, fit_shared_components(pairs, uses, read_vectors)
    )
    accumulator = ShiftAccumulator(tester).test_words("Testing", uses, read_vectors)
    return build_word_test_table(accumulator)


def test_shared_component_neither_causes_nor_hides_findings():
    words = simulate_word_table(shared_shift=0.1, residual_baseline=0.02, specific_shift=0.1)
    planted, others = words[:PLANTED_COUNT], words[PLANTED_COUNT:]
    assert_all_true(planted["p"] < 0.05)
    assert (planted["finding"] == "usage").sum() >= PLANTED_COUNT - 1
    # The baseline rises with a word's shared shift, and here the simulated one does not.
    assert 0.07 < planted["own_shift"].mean() < 0.1
    assert (others["finding"] == "general").sum() >= len(others) - 3
    assert -0.01 < others["own_shift"].mean() < 0
    assert ((others["own_shift_low"] < 0) & (others["own_shift_high"] > 0)).mean() > 0.9


def test_word_that_style_moves_most_gets_higher_baseline():
    axes = [np.eye(2, 1, dtype=np.float32)]
    side = np.repeat([0, 1], 50)
    design = Design.from_labels(Labels(np.arange(100), np.zeros_like(side), side))
    component = SharedComponent({}, axes, axes[0][:, 0], 0.01, baseline_ratio=0.3, max_baseline=0.5)
    for shared_distance, expected in ((0.1, 0.01), (1, 0.3), (2, 0.5)):
        vectors = np.outer(side, [shared_distance, 0.5]).astype(np.float32)
        residual, baseline = component.split_shift("word", Shift(design, vectors, 1))
        assert (residual.value, baseline) == pytest.approx((0.25, expected), rel=1e-3)


def test_false_positive_rate_is_nominal_without_difference():
    words = pl.concat(simulate_word_table(0, 0, 0, seed) for seed in range(3))
    assert 0.01 < (words["p"] < 0.05).mean() <= 0.08


@given(st.lists(st.floats(0.1, 1e3), min_size=1, max_size=5))
def test_residual_baseline_is_robust_to_outliers(outliers):
    inliers = np.linspace(0.005, 0.015, 100)
    estimates = np.append(inliers, outliers)
    errors = np.full(len(estimates), 0.003)
    assert estimate_residual_baseline(estimates + 0.05, estimates, errors) == pytest.approx(
        (0.01, 0.2), rel=0.1
    )


def test_shifts_without_shared_component_stay_word_specific():
    words = simulate_word_table(shared_shift=0, residual_baseline=0.05, specific_shift=0)
    assert (words["finding"] == "usage").mean() > 0.9
