"""The summary of a comparison in sentences: its design, its results and its limitations."""

from typing import Any

import polars as pl

from lexiscope.comparison.methods import (
    IS_WELL_ATTESTED,
    MIN_HEADLINE_AUTHORS,
    SIGNIFICANCE_LEVEL,
    MethodSpec,
)
from lexiscope.comparison.results import (
    IS_KEY,
    KEYNESS_LOG_RATIO,
    LOG_LIKELIHOOD_THRESHOLD,
    ComparisonResults,
    Finding,
    Tables,
)
from lexiscope.comparison.run_metadata import DesignMetadata, RunMetadata
from lexiscope.language import Language
from lexiscope.output.text.formatting import (
    MAX_LISTED_WORDS,
    format_group_names,
    format_list,
    format_quoted_list,
    get_group_column,
)
from lexiscope.output.text.transfer_summary import summarize_transfer
from lexiscope.output.text.trend_summary import summarize_trends
from lexiscope.output.text.word_choice_summary import summarize_word_choice
from lexiscope.support.cell_format import format_cell, format_labelled_p_value
from lexiscope.support.number_format import format_number, format_percent, format_range

SMALL_GROUP_UNIT_COUNT = 30  # A group with fewer authors or texts has low power.
# The findings that the summary only counts, in the order in which it lists them.
_SECONDARY_FINDING_LABELS = {
    Finding.TASK: "Words whose difference rests on one topic or fixed phrase",
    Finding.INCONCLUSIVE: "Words that differ, perhaps in their own right (inconclusive)",
    Finding.GENERAL: "Words that differ, but not clearly in their own right",
    Finding.TOPIC: "Words that differ, but by no more than topic could explain",
    Finding.USAGE_OR_TOPIC: "Words that differ, where usage cannot be told from topic",
}


def describe_comparison(run: RunMetadata, tables: Tables) -> str:
    """Return the sentences that name the compared groups and give the size of the corpus."""
    design, corpus = run.design, tables.corpus
    unit_count = (
        pl.col("authors").fill_null(pl.col("texts")) if design.unit == "authors" else "texts"
    )
    reference, *others = corpus.select(unit_count, "words").rows()
    names, column = design.groups, get_group_column(run)
    prefix = f"By “{column}”, " if column and column != "group" else ""
    groups = (
        f"{len(names)} groups ({format_list(names)}) were" if names[1:] else f"“{names[0]}” was"
    )
    return (
        f"{prefix}{groups} compared with “{design.reference}”, on "
        f"{len(tables.overall):,} words. "
        f"The reference has {reference[0]:,} {design.unit} and {reference[1]:,} words; the "
        f"rest of the corpus has {sum(words for _, words in others):,} words."
    )


def describe_run_design(run: RunMetadata) -> str:
    """Return the line of `describe_design` for the finished `run`."""
    return describe_design(
        [source.columns for source in run.inputs], run.design, run.settings.language
    )


def describe_design(
    columns: list[dict[str, str]], design: DesignMetadata | None, language: Language
) -> str:
    """Return one line with the column roles, level order and `language`, for the user to check.

    `columns` maps each role to a column name, for each input. If `design` is None, the line omits
    the order and the controls.
    """

    def format_columns(role: str) -> str:
        return ", ".join(dict.fromkeys(mapping[role] for mapping in columns if role in mapping))

    topics, levels = (design.topics, design.levels) if design else ("", [])
    topic_source = {"induced": "induced from the texts", "none": "not controlled"}.get(topics)
    parts = (
        format_columns("group") and f"groups: {format_columns('group')}",
        levels and f"order: {' < '.join(levels)}",
        design and design.by and f"a curve for each: {design.by}",
        design and design.controls and f"held constant: {', '.join(design.controls)}",
        f"authors: {format_columns('author') or 'none named, so the unit is the text'}",
        f"topics: {topic_source or format_columns('topic') or 'none named'}",
        language.name,
    )
    return f"Taken as {'; '.join(part for part in parts if part)}."


def summarize_results(results: ComparisonResults) -> list[str]:
    """Return sentences on the groups' divergence, the words, trends, transfer and keyness.

    A method without tests gets only the least similar words and the groups' divergence.
    """
    run, tables, method = results.record, results.tables, results.method
    _, divergent_rows = results.get_extreme_words(MAX_LISTED_WORDS)
    divergent_words = divergent_rows["word"].to_list()
    if not method.runs_tests:
        lines = _describe_divergence(run, tables.groups)
        if divergent_words:
            lines.insert(0, f"The least similar words are {format_quoted_list(divergent_words)}.")
        return lines
    if method.measure == "apd" and divergent_words:
        top_word_lines = [
            f"The words whose uses lie furthest apart are {format_quoted_list(divergent_words)}."
        ]
    else:
        top_word_lines = _describe_top_words(tables.overall, run.design)
    is_pooled = tables.pooled is not None
    return [
        *_describe_divergence(run, tables.groups),
        _describe_usage_count(tables.overall, run.design, is_pooled=is_pooled),
        *top_word_lines,
        *summarize_word_choice(tables, results.overall_group),
        *_describe_secondary_findings(tables.overall),
        *([] if is_pooled else _describe_group_test(tables.groups["p"][0])),
        *describe_shared_component(run.design, tables.groups),
        *summarize_trends(tables, run.design.by),
        *summarize_transfer(run.transfer, tables.transfer),
        *summarize_keyness(tables.keyness, results.overall_group),
    ]


def _describe_usage_count(words: pl.DataFrame, design: DesignMetadata, *, is_pooled: bool) -> str:
    """Return the sentence on how many `words` were tested, and how many have a usage finding."""
    pooled_clause = ", with the groups taken together" if is_pooled else ""
    if not (tested_count := words["p"].count()):
        return f"No word could be tested{pooled_clause}."
    usage_count = len(words.filter(finding=Finding.USAGE.value))
    verb, pronoun = ("is", "its") if usage_count == 1 else ("are", "their")
    qualifier = f" in {pronoun} own right" if design.tests_own else ""
    return (
        f"Of {tested_count:,} words that could be tested{pooled_clause}, {usage_count:,} "
        f"{verb} used differently{qualifier} (q < {SIGNIFICANCE_LEVEL})."
    )


def _describe_secondary_findings(words: pl.DataFrame) -> list[str]:
    """Return a count for each of `_SECONDARY_FINDING_LABELS` that occurs in `words`."""
    counts = dict(words["finding"].value_counts().rows())
    return [
        f"{label}: {counts[finding]:,}."
        for finding, label in _SECONDARY_FINDING_LABELS.items()
        if finding in counts
    ]


def _describe_group_test(p: float | None) -> list[str]:
    """Return a line on the test of a group's mean shift, or none if its `p` is None."""
    if p is None:
        return []
    outcome = "differs" if p < SIGNIFICANCE_LEVEL else "does not clearly differ"
    p_value = format_labelled_p_value(p)
    return [f"Over all its words, the group {outcome} from the reference ({p_value})."]


def _describe_divergence(run: RunMetadata, groups: pl.DataFrame) -> list[str]:
    """Return a line on the largest and smallest mean divergence in `groups`, if any has one."""
    measure = "shift" if run.settings.method_spec.runs_tests else "score"
    rows = groups.drop_nulls(measure).sort(measure, descending=True).to_dicts()
    extremes = rows[:1] + rows[1:][-1:]

    def format_group(row: dict[str, Any]) -> str:
        low, high = format_cell(row["shift_low"]), format_cell(row["shift_high"])
        interval = f" (95% interval {low} to {high})" if low else ""
        group = format_group_names(run, [row["group"]])
        return f"{format_cell(row[measure])} in {group}{interval}"

    if not extremes:
        return []
    verb = "runs from" if extremes[1:] else "is"
    word_counts = format_range(
        row["shift_words" if measure == "shift" else "words"] for row in rows
    )
    line = (
        f"The gap, as the mean {measure} of {word_counts} words, {verb} "
        f"{' to '.join(map(format_group, extremes))}."
    )
    if measure == "shift":
        distances = " and ".join(format_number(max(row["shift"], 0) ** 0.5, 2) for row in extremes)
        line += f" That puts a word's typical uses {distances} standard deviations apart."
    return [line]


def summarize_keyness(keyness: pl.DataFrame | None, group: str) -> list[str]:
    """Return a line that counts and lists the key items of `group`, or none without `keyness`.

    It lists at most `MAX_LISTED_WORDS` overused items, and as many underused ones.
    """
    if keyness is None:
        return []
    rows = keyness.filter(group=group)
    key_rows = rows.filter(IS_KEY)
    criterion = (
        f"q < {SIGNIFICANCE_LEVEL}"
        if rows["q"].count()
        else f"untested; log-likelihood > {LOG_LIKELIHOOD_THRESHOLD}"
    )
    line = f"Key words and phrases ({criterion}): {len(key_rows):,}."
    for label, sign in (("Overused", 1), ("Underused", -1)):
        key_words = key_rows.filter(KEYNESS_LOG_RATIO * sign > 0)["word"]
        if words := key_words.head(MAX_LISTED_WORDS).to_list():
            line += f" {label}: {format_quoted_list(words)}."
    return [line]


def _describe_top_words(words: pl.DataFrame, design: DesignMetadata) -> list[str]:
    """Return lines on the first well-attested `words` that have a usage finding.

    A further line counts those that are not well attested. Unless `design.tests_own`, the first
    words are listed however few authors use them.
    """
    usage = words.filter(finding=Finding.USAGE.value)
    if not design.tests_own:
        largest = usage["word"].head(MAX_LISTED_WORDS).to_list()
        return [f"The largest shifts among them: {format_quoted_list(largest)}."] if largest else []
    well_attested = usage.filter(IS_WELL_ATTESTED)["word"].to_list()
    lines = (
        [f"The best supported: {format_quoted_list(well_attested[:MAX_LISTED_WORDS])}."]
        if well_attested
        else []
    )
    if sparse_count := len(usage) - len(well_attested):
        lines.append(
            f"Of the {len(usage):,}, with fewer than {MIN_HEADLINE_AUTHORS} "
            f"{design.unit} on a side: {sparse_count:,}."
        )
    return lines


def describe_shared_component(design: DesignMetadata, groups: pl.DataFrame) -> list[str]:
    """Return a line on the share of the divergence in `groups` that all words have in common.

    The list is empty if the shared component was not estimated.
    """
    shares = groups.get_column("general_share", default=pl.Series()).drop_nulls()
    if shares.is_empty():
        return []
    low, high = map(format_percent, shares.sort()[[0, -1]])
    amount = low if low == high else f"{low} to {high}"
    prefix = "In the groups that differ, " if design.groups[1:] else ""
    line = f"{prefix}{amount} of the gap is general: all the words move in the same few ways."
    return [line]


def list_limitations(
    design: DesignMetadata, method: MethodSpec, corpus: pl.DataFrame, *, has_transfer: bool = False
) -> list[str]:
    """Return a sentence for each limitation of `design` and `method`.

    `corpus` is the table of each group's size. `has_transfer` adds the limitation of the transfer
    analysis. A method without tests gets only the general limitation and its own `caveat`.
    """
    limitations = [
        "A difference is not an error. Vectors reflect a word's sense, its grammar, and the "
        "sentence around it, so read the sentences before you say why a word differs."
    ]
    if not method.runs_tests:
        return [*limitations, method.caveat]
    if method.tests_word_choice:
        limitations.append(
            "Misfit and substitutes are a language model's expectations over many uses. They do "
            "not show that any one use is wrong."
        )
    if not design.tests_own:
        limitations.append(
            "These results come from Lexiscope 0.1.0, whose q tests for any difference, so a habit "
            "of the whole text can make a finding of any word. Compare again to test each word's "
            "own difference. Its patterns' names need not stand in their sentences, and its shares "
            "are means over authors, not counts."
        )
    if design.confounded:
        limitations.append(
            f"For {format_list(design.confounded)}, group cannot be told from topic."
        )
    if design.controls:
        limitations.append(
            "Shifts and tests compare texts that are alike in "
            f"{format_quoted_list(design.controls)}. Scores, counts and patterns do not allow for "
            "that."
        )
    if design.nested:
        limitations.append(
            f"Authors are nested in {format_quoted_list(design.nested)} within the groups, so the "
            "group cannot be told from anything that all of its values share. A difference that "
            "rests on one value is no finding."
        )
    if has_transfer:
        limitations.append(
            "A pull shows that a word's contexts are more like its equivalent's, and not why. A "
            "word without one may still be shaped by the first language."
        )
    if design.unmatched:
        limitations.append(
            f"For {format_list(design.unmatched)}, too few texts are like the reference's in that "
            "way, so nothing is tested."
        )
    limitations.append(
        {
            "given": "Topic is controlled only as finely as the corpus names its topics.",
            "induced": "Topics were induced from the texts, and may be coarser than the real ones.",
            "none": "Topic was not controlled, so any difference may be one of subject matter.",
        }[design.topics]
    )
    if design.unit == "texts":
        limitations.append(
            "Each text counts as a person, and so do its near-identical drafts together. If some "
            "people wrote several different texts, p is too small."
        )
    corpus = corpus.filter(~pl.col("group").is_in(design.too_small or [""]))
    sizes = corpus.select("group", size=pl.col("authors").fill_null(pl.col("texts")))
    if small_groups := sizes.filter(pl.col("size") < SMALL_GROUP_UNIT_COUNT)["group"].to_list():
        limitations.append(
            f"With fewer than {SMALL_GROUP_UNIT_COUNT} {design.unit} in "
            f"{format_list(small_groups)}, only large differences show: a word without a finding "
            "may still differ."
        )
    return limitations
