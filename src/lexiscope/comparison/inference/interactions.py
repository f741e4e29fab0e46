"""For the option `by`: tests of whether its values' curves differ, and in which words.

See "Curves" in docs/formulas.md.
"""

from collections.abc import Collection, Iterable, Mapping
from functools import cache
from itertools import combinations

import numpy as np
import polars as pl

from lexiscope.comparison.corpus.covariates import OTHER_VALUE
from lexiscope.comparison.design.group_pairs import GroupPair
from lexiscope.comparison.design.pair_factory import GroupPairFactory, select_two_sided_uses
from lexiscope.comparison.design.subgroups import collect_group_indices
from lexiscope.comparison.embedding import EncodedUses
from lexiscope.comparison.inference.accumulator import ShiftAccumulator
from lexiscope.comparison.inference.schemas import CURVES_SCHEMA, omit_column
from lexiscope.comparison.inference.shared_component import fit_shared_components
from lexiscope.comparison.inference.shift_tables import build_word_test_table
from lexiscope.comparison.inference.word_tests import WordTester
from lexiscope.comparison.methods import SIGNIFICANCE_LEVEL
from lexiscope.comparison.results import CurveTest, Specificity
from lexiscope.comparison.run_metadata import DesignMetadata
from lexiscope.comparison.settings import Settings
from lexiscope.stats.aggregation import MeanShift, estimate_curve_differences
from lexiscope.stats.design import MIN_TEST_AUTHORS

# A particular word's word-specific shift is at least this many times that of any other value.
MIN_PARTICULAR_RATIO = 2


def collect_curves(design: DesignMetadata, pairs: Iterable[GroupPair]) -> dict[str, dict[int, str]]:
    """Return each value's curve: the names of its `pairs` on the curve, by their level's index."""
    levels = design.levels or sorted({subgroup.level for subgroup in design.subgroups.values()})
    curves: dict[str, dict[int, str]] = {}
    for pair in pairs:
        if pair.is_on_curve:
            level, value = design.subgroups[pair.name]
            curves.setdefault(value, {})[levels.index(level)] = pair.name
    return curves


def build_curve_difference_table(
    accumulator: ShiftAccumulator, curves: Mapping[str, Mapping[int, str]], *, ordered: bool
) -> pl.DataFrame | None:
    """Compare every two `curves` in height and, if the levels are `ordered`, in slope.

    Return a frame in `CURVES_SCHEMA`, or None if nothing is testable. Each comparison uses the
    levels that both curves have. `p_adjusted` has Bonferroni's correction for all the rows.
    """
    if not accumulator.mean_shifts or accumulator.tester.min_curve_authors != MIN_TEST_AUTHORS:
        return None

    def get_tested_means(value: str) -> dict[int, MeanShift]:
        return {
            position: accumulator.mean_shifts[name]
            for position, name in curves[value].items()
            if name in accumulator.overall_tests
        }

    rows = []
    for baseline_value, value in combinations(curves, 2):
        baseline_means, means = get_tested_means(baseline_value), get_tested_means(value)
        level_count = len(means.keys() & baseline_means)
        height, slope = estimate_curve_differences(means, baseline_means, ordered=ordered)
        for test, estimate in ((CurveTest.HEIGHT, height), (CurveTest.SLOPE, slope)):
            if estimate is not None:
                rows.append((test.value, value, baseline_value, level_count, *estimate.summarize()))
    if not rows:
        return None
    table = pl.DataFrame(rows, omit_column(CURVES_SCHEMA, "p_adjusted"), orient="row")
    return table.with_columns(p_adjusted=(pl.col("p") * pl.len()).clip(0, 1))


def build_particular_table(
    design: DesignMetadata,
    pair_factory: GroupPairFactory,
    words: Collection[str],
    encoded: EncodedUses,
    settings: Settings,
) -> pl.DataFrame:
    """Test `words` for each value of `by`, against the reference and against the other values.

    A value's levels are pooled, with up to `settings.max_uses` uses of a word on each side. Return
    a frame in `PARTICULAR_SCHEMA`. `OTHER_VALUE` has no rows, and is not among the others.
    """
    groups_by_value = collect_group_indices(group.value for group in design.subgroups.values())
    groups_by_value.pop(OTHER_VALUE, None)
    values = list(groups_by_value)

    def test_value(value: str, baseline_groups: list[int]) -> pl.DataFrame:
        groups, read_vectors = groups_by_value[value], encoded.read_vectors
        pair = pair_factory.create_pair(value, words, groups, baseline_groups)
        uses, background = (
            select_two_sided_uses(frame, groups, baseline_groups, settings.max_uses)
            for frame in (encoded.uses, encoded.background)
        )
        tester = WordTester(
            [pair],
            common_words=(),
            unit_name=design.unit,
            min_curve_authors=MIN_TEST_AUTHORS,
            matches_length=False,
            shared_components=fit_shared_components(
                [pair], background, read_vectors, lang=settings.lang
            ),
        )
        accumulator = ShiftAccumulator(tester).test_words(
            "Comparing the curves", uses, read_vectors
        )
        return build_word_test_table(accumulator)

    @cache
    def test_against_other_values(value: str) -> pl.DataFrame:
        groups = [group for other in values if other != value for group in groups_by_value[other]]
        return test_value(value, groups).select(
            "word", others_shift="own_shift", others_p="p", others_q="q", others_note="note"
        )

    def build_value_rows(value: str) -> pl.DataFrame:
        # With two values, one test between them serves both.
        against_others = test_against_other_values(value if len(values) > 2 else values[0])
        rows = test_value(value, [0]).rename({"group": "by"})
        rows = rows.select("by", "word", "authors", "own_shift", "p", "q", "note")
        return rows.join(against_others, on="word", how="left", maintain_order="left")

    return classify_sharing(pl.concat(map(build_value_rows, values)), len(values))


def classify_sharing(rows: pl.DataFrame, value_count: int) -> pl.DataFrame:
    """Add each row's `Specificity` as `finding`, merge `others_note` into `note`, and sort.

    `rows` has a row for each word and each of the `value_count` values of `by`. A word that is
    significant for one value and not for another need not differ between them. So it is particular
    only if `others_q` is significant too, and its shift dominates those of the other values.
    """
    is_significant, shift = pl.col("q") < SIGNIFICANCE_LEVEL, pl.col("own_shift")
    is_near_max = MIN_PARTICULAR_RATIO * shift.fill_null(-np.inf) > shift.max()
    is_dominant = (is_near_max.sum().over("word") == 1) & (shift == shift.max().over("word"))
    differs_from_others = pl.col("others_q") < SIGNIFICANCE_LEVEL
    rows = rows.with_columns(is_particular=is_significant & differs_from_others & is_dominant)
    is_significant_for_all = is_significant.sum().over("word") == value_count
    finding = (
        pl.when("is_particular")
        .then(pl.lit(Specificity.PARTICULAR.value))
        .when(is_significant_for_all, ~pl.col("is_particular").any().over("word"))
        .then(pl.lit(Specificity.SHARED.value))
        .when(is_significant)
        .then(pl.lit(Specificity.UNSURE.value))
    )
    others_note = pl.format("against the other values, {}", "others_note")
    return (
        rows.with_columns(finding=finding, note=pl.coalesce("note", others_note))
        .select(pl.exclude("note", "others_note", "is_particular"), "note")
        .sort(pl.col("finding").cast(pl.Enum(Specificity)), "p", "word", "by", nulls_last=True)
    )
