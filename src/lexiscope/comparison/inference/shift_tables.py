"""The robust method's tables of words, groups and trends, built from a `ShiftAccumulator`."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl

from lexiscope.comparison.design.nesting import NO_P_FOR_CLUSTER
from lexiscope.comparison.inference.accumulator import ShiftAccumulator
from lexiscope.comparison.inference.schemas import (
    GROUP_TESTS_SCHEMA,
    WORD_TEST_ROW_SCHEMA,
    WORD_TREND_SCHEMA,
)
from lexiscope.comparison.methods import (
    HAS_SPECIFIC_MISFIT,
    HAS_SPECIFIC_SHIFT,
    IS_WELL_ATTESTED,
    MIN_HEADLINE_AUTHORS,
    SIGNIFICANCE_LEVEL,
)
from lexiscope.comparison.results import Finding, Trajectory, TrendTest, add_word_choice_columns
from lexiscope.stats.aggregation import Estimate, Inference, compute_slope_weights, estimate_upturn
from lexiscope.stats.design import MIN_TEST_AUTHORS
from lexiscope.stats.shift import adjust_benjamini_hochberg

# A difference is general only if at most this share of the shift is word-specific.
MAX_GENERAL_SPECIFIC_SHARE = 0.5
_IS_GENERAL = (pl.col("p") >= SIGNIFICANCE_LEVEL) & (
    pl.col("own_shift") <= MAX_GENERAL_SPECIFIC_SHARE * pl.col("shift")
)
# A word's `Finding`, from its q values. It is null if the word was not tested.
FINDING_EXPRESSION = (
    pl.when(HAS_SPECIFIC_SHIFT)
    .then(pl.lit(Finding.USAGE.value))
    .when(HAS_SPECIFIC_MISFIT)
    .then(pl.lit(Finding.WORD_CHOICE.value))
    .when(pl.col("q_any") < SIGNIFICANCE_LEVEL, _IS_GENERAL)
    .then(pl.lit(Finding.GENERAL.value))
    .when(pl.col("q_any") < SIGNIFICANCE_LEVEL)
    .then(pl.lit(Finding.INCONCLUSIVE.value))
    .when(pl.col("q_plain") < SIGNIFICANCE_LEVEL, pl.col("q").is_null())
    .then(pl.lit(Finding.USAGE_OR_TOPIC.value))
    .when(pl.col("q_plain") < SIGNIFICANCE_LEVEL)
    .then(pl.lit(Finding.TOPIC.value))
    .when(pl.coalesce("q", "misfit_q").is_not_null())
    .then(pl.lit(Finding.NONE.value))
)
_HAS_TREND = pl.col("trend_q") < SIGNIFICANCE_LEVEL
_IS_FALLING = _HAS_TREND & (pl.col("trend") < 0)
# A word's `Trajectory`, from `trend`, `trend_q` and the `apart` of `select_top_level_status`.
COURSE_EXPRESSION = (
    pl.when(_IS_FALLING & pl.col("apart"))
    .then(pl.lit(Trajectory.NARROWS.value))
    .when(_IS_FALLING & pl.col("apart").is_null())
    .then(pl.lit(Trajectory.NEARS.value))
    .when(_IS_FALLING)
    .then(pl.lit(Trajectory.CONVERGES.value))
    .when(_HAS_TREND)
    .then(pl.lit(Trajectory.DIVERGES.value))
    .when("apart")
    .then(pl.lit(Trajectory.APART.value))
    .when(pl.col("apart").is_null())
    .then(pl.lit(Trajectory.UNTESTED.value))
    .otherwise(pl.lit(Trajectory.UNCLEAR.value))
)


def build_word_test_table(accumulator: ShiftAccumulator) -> pl.DataFrame:
    """Return a row for each group pair and word, in `WORD_TESTS_SCHEMA`.

    The q values are adjusted within each pair, and `finding` classifies them. A significant word
    with fewer than `MIN_HEADLINE_AUTHORS` authors on a side gets a note that says so, before any
    other.
    """
    rows = pl.DataFrame(accumulator.rows, WORD_TEST_ROW_SCHEMA)
    group_tables = [
        add_q_values(group_rows, p="q", p_any="q_any", p_plain="q_plain")
        for group_rows in rows.partition_by("group") or [rows]
    ]
    is_weak_finding = (pl.col("q") < SIGNIFICANCE_LEVEL) & ~IS_WELL_ATTESTED
    note = f"rests on fewer than {MIN_HEADLINE_AUTHORS} {accumulator.tester.unit_name} on one side"
    combined_note = pl.concat_str(pl.lit(note), "note", separator="; ", ignore_nulls=True)
    table = pl.concat(group_tables)
    return table.with_columns(
        note=pl.when(is_weak_finding).then(combined_note).otherwise("note"),
        finding=add_word_choice_columns(table).select(FINDING_EXPRESSION).to_series(),
    )


def build_group_test_table(accumulator: ShiftAccumulator) -> pl.DataFrame:
    """Return each group pair's mean shifts and overall p, in `GROUP_TESTS_SCHEMA`.

    A pair whose difference depends on clusters gets a note, and no p or intervals.
    """
    rows = []
    for name in (pair.name for pair in accumulator.tester.pairs):
        row: dict[str, Any] = {"group": name}
        test = accumulator.get_group_test(name)
        if accumulator.depends_on_clusters(name):
            test, row["note"] = None, NO_P_FOR_CLUSTER
        if test:
            row["p"] = test.compute_p()
            row["general_share"] = _compute_shared_fraction(accumulator, name)
        if mean := accumulator.mean_shifts.get(name):
            row |= {"shift": mean.total / mean.word_count, "shift_words": mean.word_count}
            if test and accumulator.has_interval(name):
                row["shift_low"], row["shift_high"] = mean.compute_interval(test)
        if matched_mean := accumulator.matched_mean_shifts.get(name):
            estimate = Estimate.from_mean_shifts([matched_mean], [1])
            row |= {"matched_shift": estimate.value, "matched_words": matched_mean.word_count}
            if test and accumulator.has_interval(name):
                row["matched_low"], row["matched_high"] = estimate.compute_interval()
        rows.append(row)
    return pl.DataFrame(rows, GROUP_TESTS_SCHEMA)


def _compute_shared_fraction(accumulator: ShiftAccumulator, name: str) -> float | None:
    """Return the fraction of the pair's summed shifts that lies along the shared axes.

    It is None without a shared component, or without a significant difference to divide by.
    """
    if name not in accumulator.tester.shared_components or not accumulator.is_significant(name):
        return None
    fraction = accumulator.shared_totals[name] / accumulator.overall_tests[name].total
    return float(np.clip(fraction, 0, 1))


def compute_trend_tests(
    accumulator: ShiftAccumulator, curve: Mapping[int, str] | None = None
) -> list[dict[str, Any]]:
    """Test a curve's slope and its upturn at the top level, and return rows of `TREND_SCHEMA`.

    `curve` maps each level's position to its pair's name, and defaults to all the pairs on the
    curve. There are no rows unless it has two or more levels, and all of them are testable.
    """
    tester = accumulator.tester
    curve = curve or dict(enumerate(pair.name for pair in tester.pairs if pair.is_on_curve))
    names = list(curve.values())
    has_enough_authors = tester.min_curve_authors >= MIN_TEST_AUTHORS
    are_all_tested = all(name in accumulator.overall_tests for name in names)
    if len(names) < 2 or not has_enough_authors or not are_all_tested:
        return []

    def build_row(test: TrendTest, start_index: int, inference: Inference) -> dict[str, Any]:
        return {
            "test": test.value,
            "from": names[start_index],
            "to": names[-1],
            **inference._asdict(),
        }

    rows = []
    slope_weights = compute_slope_weights(np.array(list(curve)))
    for test, means in (
        (TrendTest.LINEAR, accumulator.mean_shifts),
        (TrendTest.LENGTH_MATCHED, accumulator.matched_mean_shifts),
    ):
        if means:
            slope = Estimate.from_mean_shifts([means[name] for name in names], slope_weights)
            rows.append(build_row(test, 0, slope.summarize()))
    if accumulator.mean_shifts and len(names) > 2:
        levels = [accumulator.mean_shifts[name] for name in names]
        rows.append(build_row(TrendTest.UPTURN, *estimate_upturn(levels)))
    return rows


def build_course_table(
    accumulator: ShiftAccumulator, word_tests: pl.DataFrame, top_level: str
) -> pl.DataFrame:
    """Return each word's slope over the levels and its `Trajectory`, in `COURSES_SCHEMA`.

    The trajectory also depends on the word's q in `word_tests` for the group `top_level`.
    """
    trends = add_q_values(pl.DataFrame(accumulator.trends, WORD_TREND_SCHEMA), trend_p="trend_q")
    return trends.join(
        select_top_level_status(word_tests, top_level), on="word", how="left"
    ).select("word", "trend", "trend_p", "trend_q", course=COURSE_EXPRESSION)


def select_top_level_status(words: pl.DataFrame, top_level: str) -> pl.DataFrame:
    """Return `word`, and as `apart` whether its q in `top_level` is significant (null if no q)."""
    return words.filter(group=top_level).select("word", apart=pl.col("q") < SIGNIFICANCE_LEVEL)


def add_q_values(rows: pl.DataFrame, **q_columns: str) -> pl.DataFrame:
    """Return `rows` with Benjamini-Hochberg q values over all its rows.

    Each keyword names a column of p values, and its value names the new column.
    """
    return rows.with_columns(
        pl.Series(q_column, adjust_benjamini_hochberg(rows[p_column].to_numpy()), nan_to_null=True)
        for p_column, q_column in q_columns.items()
    )
