"""Sentences on one word: its test results, and the grammatical contrasts that explain them."""

from operator import itemgetter
from typing import Any

import polars as pl

from lexiscope.comparison.results import IS_SIGNIFICANT, Finding
from lexiscope.comparison.run_metadata import DesignMetadata, RunMetadata
from lexiscope.output.text.formatting import format_group_names
from lexiscope.support.cell_format import format_cell, format_labelled_p_value
from lexiscope.support.number_format import format_percent

MAJORITY_SHARE = 0.5  # Contrasts that account for this share explain "most" of a difference.
_COUNT_CAVEAT = "it may be chance, or the group's habit with all words:"
_OTHER_CONTRASTS_HEADING = f"Also counted, though {_COUNT_CAVEAT}"
_ONLY_COUNTS_HEADING = f"The counts differ most in the following, though {_COUNT_CAVEAT}"
_NO_DIFFERENCE_HEADING = "The model finds no clear difference, but this count stands out:"
_CONTRAST_LINES_SCHEMA = {
    "word": pl.String,
    "group": pl.String,
    "line": pl.String,
    "contrast": pl.UInt16,
}
# From the strongest finding to the weakest.
_FINDING_PHRASES = {
    Finding.USAGE: "differs{own}",
    Finding.TASK: "differs through one topic or fixed phrase",
    Finding.WORD_CHOICE: "fits its contexts worse, beyond the group's typical word,",
    Finding.INCONCLUSIVE: "differs, though whether in its own right is inconclusive,",
    Finding.GENERAL: "differs, but no more clearly than the group's words all do,",
    Finding.TOPIC: "differs, but by no more than topic could explain,",
    Finding.USAGE_OR_TOPIC: "differs, in usage or in topic,",
    Finding.NONE: "does not clearly differ",
    None: "could not be tested",
}
type Row = dict[str, Any]


def build_headlines(run: RunMetadata, word_rows: pl.DataFrame) -> pl.DataFrame:
    """Return the sentences that state each word's results, as `word, group, line`.

    `word_rows` are rows of `Tables.all_words`. A word's lines with a null group come first, and
    summarize all groups. If it has several rows, a line for each follows.
    """
    lines: list[tuple[str, str | None, str]] = []
    rows_by_word: dict[str, list[Row]] = {}
    for row in word_rows.iter_rows(named=True):
        rows_by_word.setdefault(row["word"], []).append(row)
    for word, group_rows in rows_by_word.items():
        lines += [(word, None, line) for line in _summarize_word(run, group_rows)]
        lines += [
            (word, row["group"], _describe_group_result(run, row))
            for row in group_rows
            if group_rows[1:]
        ]
    return pl.DataFrame(lines, dict.fromkeys(("word", "group", "line"), pl.String), orient="row")


def _summarize_word(run: RunMetadata, rows: list[Row]) -> list[str]:
    """Return the sentences that summarize one word's `rows` over all groups.

    The pooled result comes first, unless a group has a word-specific finding and it does not.
    """
    missing_groups = [
        name for name in run.design.groups if all(name != row["group"] for row in rows)
    ]
    rarity_lines = (
        [f"It is too rare to have been compared in {format_group_names(run, missing_groups)}."]
        if missing_groups
        else []
    )
    if len(rows) == 1:
        return [_describe_group_result(run, rows[0]), *rarity_lines]
    pooled_rows = [row for row in rows if row["group"] == run.design.pooled]
    group_rows = [row for row in rows if row not in pooled_rows]
    lines = [
        *(_describe_group_result(run, row) for row in pooled_rows),
        _describe_results_by_group(run, group_rows),
    ]
    ranks = [
        min((list(_FINDING_PHRASES).index(row.get("finding")) for row in subset), default=0)
        for subset in (pooled_rows, group_rows)
    ]
    if ranks[1] <= list(_FINDING_PHRASES).index(Finding.WORD_CHOICE) < ranks[0]:
        lines.reverse()
    trajectory_lines = [
        f"From level to level: {row['course']}." for row in pooled_rows if row.get("course")
    ]
    return [*lines, *rarity_lines, *trajectory_lines]


def _format_finding(design: DesignMetadata, finding: Finding | None) -> str:
    """Return the verb phrase for `finding`, which is None for an untested word."""
    return _FINDING_PHRASES[finding].format(own=" in its own right" if design.tests_own else "")


def _describe_group_result(run: RunMetadata, row: Row) -> str:
    """Return the sentences on one word in one group, from its `row`."""
    word, group = f"“{row['word']}”", format_group_names(run, [row["group"]])
    subject = f"Set against {format_group_names(run, [run.design.reference])}, {word}"
    if not run.settings.method_spec.runs_tests:
        score = "no score" if row["score"] is None else f"a score of {format_cell(row['score'])}"
        return f"{subject} has {score} in {group}{_format_note(row)}."
    statement = f"{subject} {_format_finding(run.design, row['finding'])} in {group}"
    if row["q"] is None:
        return f"{statement}{_format_note(row)}.{_describe_misfit(row)}"
    effect_sizes = [f"Its shift is {format_cell(row['shift'])}"]
    if row["own_shift"] is not None:
        effect_sizes.append(f"and its own shift {format_cell(row['own_shift'])}")
    if run.settings.method_spec.measure == "apd":
        effect_sizes.append(f"at a mean cosine distance of {format_cell(row['apd'])}")
    q_value = format_labelled_p_value(row["q"], "q")
    return (
        f"{statement}{_format_note(row)}. {', '.join(effect_sizes)} ({q_value})."
        + _describe_misfit(row)
    )


def _describe_misfit(row: Row) -> str:
    """Return a space and a sentence on the misfit in `row`, or "" if that was not tested."""
    if row["misfit_q"] is None:
        return ""
    q_value = format_labelled_p_value(row["misfit_q"], "q")
    return f" Its misfit is {format_cell(row['misfit'])} ({q_value} against the typical word's)."


def _format_note(row: Row) -> str:
    return f" ({row['note']})" if row["note"] else ""


def _describe_results_by_group(run: RunMetadata, rows: list[Row]) -> str:
    """Return a sentence that lists one word's groups by finding, or gives its range of scores."""
    opening = f"Group by group, “{rows[0]['word']}”"
    if not run.settings.method_spec.runs_tests:
        scored = sorted((row for row in rows if row["score"] is not None), key=itemgetter("score"))
        extremes = [
            f"{format_cell(row['score'])} in {format_group_names(run, [row['group']])}"
            for row in scored[:1] + scored[1:][-1:]
        ]
        return (
            f"{opening} scores {'from ' * bool(extremes[1:])}{' to '.join(extremes) or 'nothing'}."
        )
    parts = (
        f"{_format_finding(run.design, finding)} in {format_group_names(run, groups)}"
        for finding in _FINDING_PHRASES
        if (groups := [row["group"] for row in rows if row["finding"] == finding])
    )
    return f"{opening} {'; it '.join(parts)}."


def describe_contrasts(
    words: pl.DataFrame, contrasts: pl.DataFrame, reference: str, unit: str
) -> pl.DataFrame:
    """Return a sentence for each of `contrasts` under heading lines, for each row of `words`.

    The columns are `word, group, line, contrast`, where `contrast` is the row's index among its
    word's contrasts, and null for a heading. `reference` names the reference group, and `unit` is
    "authors" or "texts".
    """
    numbered = contrasts.with_columns(number=pl.int_range(pl.len()).over("word"))
    contrasts_by_key: dict[tuple[str, str], list[Row]] = {}
    for row in numbered.iter_rows(named=True):
        contrasts_by_key.setdefault((row["word"], row["group"]), []).append(row)
    lines = []
    for word, group, is_significant in (
        words.select("word", "group", IS_SIGNIFICANT).sort("word").rows()
    ):
        word_contrasts = contrasts_by_key.get((word, group), [])
        explanatory = [row for row in word_contrasts if row["accounts_for"] is not None]
        counts_heading = _OTHER_CONTRASTS_HEADING if explanatory else _ONLY_COUNTS_HEADING
        if is_significant and (explanatory or not word_contrasts):
            lines.append((word, group, _format_contrasts_heading(explanatory), None))
        for index, row in enumerate(word_contrasts):
            if index == len(explanatory):
                heading = counts_heading if is_significant else _NO_DIFFERENCE_HEADING
                lines.append((word, group, heading, None))
            lines.append((word, group, _format_contrast(row, reference, unit), row["number"]))
    return pl.DataFrame(lines, _CONTRAST_LINES_SCHEMA, orient="row")


def _format_contrasts_heading(contrasts: list[Row]) -> str:
    """Return the heading that says how much of a word's difference its `contrasts` account for."""
    if not contrasts:
        return "No contrast of grammar accounts for the difference. Read the sentences."
    subject = "These contrasts account" if contrasts[1:] else "This contrast accounts"
    if sum(row["accounts_for"] for row in contrasts) >= MAJORITY_SHARE:
        return f"{subject} for most of the difference."
    return f"{subject} for only a part of the difference. For the rest, read the sentences."


def _format_contrast(row: Row, reference: str, unit: str) -> str:
    """Return the contrast in `row` as a sentence with the counts of both groups."""

    def format_counts(prefix: str) -> str:
        uses, total, authors = (row[prefix + name] for name in ("uses", "of_uses", "authors"))
        unit_clause = f", {authors:,} {unit if authors > 1 else unit[:-1]}" if uses else ""
        return f"{format_percent(uses / total)} ({uses:,} of {total:,} uses{unit_clause})"

    sides = f"{reference} {format_counts('reference_')}; {row['group']} {format_counts('')}"
    return f"{row['contrast'][0].upper()}{row['contrast'][1:]}: {sides}."
