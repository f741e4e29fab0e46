"""Selection of the charts that a comparison's tables have data for."""

from typing import Any

import polars as pl

from lexiscope.comparison.methods import IS_WELL_ATTESTED
from lexiscope.comparison.results import IS_KEY, KEYNESS_LOG_RATIO, Tables
from lexiscope.comparison.run_metadata import RunMetadata
from lexiscope.output.charts.groups import (
    build_layer_chart,
    build_misfit_chart,
    build_score_chart,
    build_shift_chart,
    build_subgroup_chart,
)
from lexiscope.output.charts.words import build_keyness_chart, build_overview_chart
from lexiscope.output.text.formatting import get_group_column


def build_comparison_charts(run: RunMetadata, tables: Tables) -> dict[str, Any]:
    """Return, by name, each Altair chart that the `tables` of `run` have data for."""
    return _build_group_charts(run, tables) | _build_word_charts(run, tables)


def _build_group_charts(run: RunMetadata, tables: Tables) -> dict[str, Any]:
    """Return the charts "curve", "misfit", "score" and "layers", if `tables` have their data.

    "curve" plots the shifts, or the scores for a method without tests. With `by`, there is no
    separate "score" chart.
    """
    design, runs_tests = run.design, run.settings.method_spec.runs_tests
    charts, axis_title = {}, get_group_column(run) or "group"
    if design.by:
        measure = "shift" if runs_tests else "score"
        if len(points := tables.groups.drop_nulls(measure)):
            charts["curve"] = build_subgroup_chart(points, measure, design, axis_title)
    elif len(shifts := tables.groups.drop_nulls("shift")):
        charts["curve"] = build_shift_chart(
            shifts, design.reference, axis_title, is_ordered=tables.trend is not None
        )
    if tables.substitutes is not None:
        misfits = tables.groups.drop_nulls("misfit").filter(
            ~pl.col("group").is_in(design.too_small or [""])
        )
        if len(misfits):
            charts["misfit"] = (
                build_subgroup_chart(misfits, "misfit", design, axis_title)
                if design.by
                else build_misfit_chart(
                    misfits, design.reference, axis_title, is_ordered=bool(design.levels)
                )
            )
    if len(scores := tables.groups.drop_nulls("score")):
        if not design.by:
            name = "score" if runs_tests else "curve"
            charts[name] = build_score_chart(scores, design.reference, axis_title)
        if tables.layer_groups is not None:
            charts["layers"] = build_layer_chart(tables.layer_groups)
    return charts


def _build_word_charts(run: RunMetadata, tables: Tables) -> dict[str, Any]:
    """Return those of the charts "overview" and "keyness" that `tables` have data for.

    Where the measure is the shift, untested words are omitted unless no word was tested, and own
    shifts are plotted if there are any. "keyness" has only well-attested words.
    """
    charts, method = {}, run.settings.method_spec
    words = tables.overall.drop_nulls(method.measure)
    if method.measure == "shift" and words["p_plain"].count():
        # Omit untested words: the estimate from a few uses has a very high variance.
        words = words.drop_nulls("p_plain")
    specific_shifts = words.drop_nulls("own_shift")
    if method.measure == "shift" and len(specific_shifts):
        charts["overview"] = build_overview_chart(specific_shifts, "own_shift", "Own shift")
    elif len(words):
        charts["overview"] = build_overview_chart(words, method.measure, method.title)
    if tables.keyness is not None and len(specific_shifts):
        well_attested = specific_shifts.filter(IS_WELL_ATTESTED).select("group", "word", "finding")
        keyness = tables.keyness.with_columns(key=IS_KEY).filter(KEYNESS_LOG_RATIO.is_not_null())
        if len(joined_rows := keyness.join(well_attested, on=["group", "word"])):
            charts["keyness"] = build_keyness_chart(joined_rows, run.design.reference)
    return charts
