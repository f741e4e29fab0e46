"""Sentences on word choice: the words that fit their contexts worse, and their substitutes."""

import polars as pl

from lexiscope.comparison.methods import (
    HAS_SPECIFIC_MISFIT,
    MIN_HEADLINE_AUTHORS,
    SIGNIFICANCE_LEVEL,
)
from lexiscope.comparison.results import SubstituteKind, Tables
from lexiscope.comparison.run_metadata import RunMetadata
from lexiscope.output.text.formatting import MAX_LISTED_WORDS, format_group_names

# A substitute is put into a sentence only if this many authors have uses that are counted for it.
MIN_STATED_AUTHORS = 3
_KIND_PHRASES = {
    SubstituteKind.FORM: " (another form: grammar)",
    SubstituteKind.WORD: " (another word: vocabulary)",
    None: "",
}


def summarize_word_choice(tables: Tables, group: str) -> list[str]:
    """Return lines that count and list the words with a significant misfit in the overall `group`.

    The list is empty if no word's misfit was tested.
    """
    words = tables.overall
    if tables.substitutes is None or not (tested_count := words["misfit_p_any"].count()):
        return []
    findings = words.filter(HAS_SPECIFIC_MISFIT)
    worse_count = (words["misfit_q_any"] < SIGNIFICANCE_LEVEL).sum()
    line = (
        f"Word choice, of {tested_count:,} words tested (q < {SIGNIFICANCE_LEVEL}). Fitting their "
        f"contexts worse than in the reference: {worse_count:,}."
    )
    if words["misfit_p"].count():
        line += f" By more than the group's typical word: {len(findings):,}."
    lines = [line]
    leading = select_stated_substitutes(tables.substitutes).filter(group=group, rank=1)
    expected = dict(leading.select("word", "substitute").rows())
    listed = findings.filter(pl.col("authors") >= MIN_HEADLINE_AUTHORS)
    entries = [
        f"“{word}” (for “{expected[word]}”)" if word in expected else f"“{word}”"
        for word in listed.sort("shrunk_misfit", descending=True)["word"].head(MAX_LISTED_WORDS)
    ]
    if entries:
        lines.append(f"The worst fits, with the word that the model expects: {', '.join(entries)}.")
    return lines


def select_stated_substitutes(substitutes: pl.DataFrame) -> pl.DataFrame:
    """Return the `substitutes` with enough authors, and a larger share than in the reference."""
    is_more_frequent = pl.col("share") > pl.col("reference_share").fill_null(0)
    return substitutes.filter(pl.col("authors") >= MIN_STATED_AUTHORS, is_more_frequent)


def describe_substitutes(run: RunMetadata, substitutes: pl.DataFrame) -> list[str]:
    """Return a sentence with the counts of both sides for each of `substitutes` that is stated."""
    reference = format_group_names(run, [run.design.reference])
    return [
        f"In {format_group_names(run, [row['group']])}, “{row['word']}” stands where the model "
        f"expects “{row['substitute']}”{_KIND_PHRASES[row['kind']]} in {row['uses']:,} of "
        f"{row['of_uses']:,} uses, by {row['authors']:,} {run.design.unit}, against "
        f"{row['reference_uses']:,} of {row['reference_of_uses']:,} in {reference}."
        for row in select_stated_substitutes(substitutes).iter_rows(named=True)
    ]
