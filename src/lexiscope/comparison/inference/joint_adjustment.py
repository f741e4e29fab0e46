"""Benjamini-Hochberg adjustment of a comparison's words together with an earlier result's.

A word that is compared alone has q = p, so trying words one at a time would evade the adjustment.
"""

from dataclasses import replace

import polars as pl

from lexiscope.comparison.inference.interactions import classify_sharing
from lexiscope.comparison.inference.shift_tables import (
    COURSE_EXPRESSION,
    FINDING_EXPRESSION,
    add_q_values,
    select_top_level_status,
)
from lexiscope.comparison.results import ComparisonResults
from lexiscope.errors import InputError
from lexiscope.options import StudyOptions

# Each column of q values, and the column of p values that it adjusts.
_P_COLUMNS = {
    "q": "p",
    "q_any": "p_any",
    "q_plain": "p_plain",
    "misfit_q": "misfit_p",
    "misfit_q_any": "misfit_p_any",
    "trend_q": "trend_p",
    "others_q": "others_p",
}


def check_adjustable(options: StudyOptions, earlier: ComparisonResults) -> None:
    """Raise `InputError` unless `earlier` has the reference and the method of `options`."""
    for name in ("reference", "method"):
        actual, expected = getattr(earlier.record.settings, name), getattr(options, name)
        if actual.casefold() != expected.casefold():
            raise InputError(f"`adjust_with` has the {name} {actual!r}; expected {expected!r}.")


def adjust_jointly(results: ComparisonResults, earlier: ComparisonResults) -> ComparisonResults:
    """Return `results` with each group's q values adjusted over `earlier`'s words too.

    Findings are reclassified, and a note is added. If the method runs no tests, `results` is
    returned unchanged. Otherwise, raise `InputError` if `earlier` has other groups.
    """
    metadata, tables, earlier_tables = results.record, results.tables, earlier.tables
    if not results.method.runs_tests:
        return results
    if set(metadata.design.groups) != set(earlier.record.design.groups):
        raise InputError(
            f"`adjust_with` has the groups {earlier.record.design.groups}; "
            f"expected {metadata.design.groups}."
        )
    words = _adjust_words(tables.words, earlier_tables.words)
    tables = replace(tables, words=words)
    if tables.pooled is not None:
        earlier_pooled = earlier_tables.overall.with_columns(group=pl.lit(metadata.design.pooled))
        pooled = _adjust_words(tables.pooled, earlier_pooled)
        if "course" in pooled.columns:
            pooled = _update_courses(pooled, words, metadata.design.levels[-1])
        tables = replace(tables, pooled=pooled)
    if tables.particular is not None and earlier_tables.particular is not None:
        rows = _adjust_q_values(tables.particular, earlier_tables.particular, "by")
        rows = rows.with_columns(others_note=pl.lit(None, pl.String))
        tables = replace(tables, particular=classify_sharing(rows, rows["by"].n_unique()))
    word_count = earlier_tables.all_words["word"].n_unique()
    note = f"q is adjusted together with the {word_count:,} words of an earlier result."
    metadata = metadata.model_copy(update={"notes": [*metadata.notes, note]})
    return replace(results, tables=tables, record=metadata)


def _adjust_q_values(rows: pl.DataFrame, earlier_rows: pl.DataFrame, key: str) -> pl.DataFrame:
    """Adjust the q columns of `rows` within each value of `key`, among `earlier_rows` too.

    No q decreases, since the checks that follow a significant q have already run.
    """
    q_columns = {p: q for q, p in _P_COLUMNS.items() if q in rows.columns}
    # Where an earlier release stored q alone, it is used as p, which it never underestimates.
    other_words = earlier_rows.join(rows, on=[key, "word"], how="anti").select(
        key, "word", **{p: pl.coalesce(f"^{p}$", f"^{q}$", None) for p, q in q_columns.items()}
    )
    family = pl.concat([rows.select(key, "word", *q_columns), other_words], how="vertical_relaxed")
    adjusted = pl.concat(add_q_values(part, **q_columns) for part in family.partition_by(key))
    joint = rows.select(key, "word").join(
        adjusted, on=[key, "word"], how="left", maintain_order="left"
    )
    return rows.with_columns(pl.max_horizontal(q, joint[q]) for q in q_columns.values())


def _adjust_words(rows: pl.DataFrame, earlier_rows: pl.DataFrame) -> pl.DataFrame:
    """Adjust the q values of `rows` among `earlier_rows` too, and reclassify the findings.

    A finding that the adjustment changes loses its note, which qualified that finding.
    """
    adjusted = _adjust_q_values(rows, earlier_rows, "group")
    is_unchanged = FINDING_EXPRESSION.eq_missing(rows.select(FINDING_EXPRESSION).to_series())
    return adjusted.with_columns(
        finding=pl.when(is_unchanged).then("finding").otherwise(FINDING_EXPRESSION),
        note=pl.when(is_unchanged | pl.col("q").is_null()).then("note"),
    )


def _update_courses(pooled: pl.DataFrame, words: pl.DataFrame, top_level: str) -> pl.DataFrame:
    """Reclassify the `course` of the `pooled` words from the adjusted q values."""
    top_level_status = select_top_level_status(words, top_level)
    return (
        pooled.join(top_level_status, on="word", how="left", maintain_order="left")
        .with_columns(course=pl.when(pl.col("course").is_not_null()).then(COURSE_EXPRESSION))
        .drop("apart")
    )
