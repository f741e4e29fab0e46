"""The view of one word of a finished comparison."""

from dataclasses import dataclass, fields, replace
from typing import ClassVar

import polars as pl

from lexiscope.api.arguments import UserTable, convert_to_user_table
from lexiscope.comparison.explanation.collocations import MIN_COLLOCATE_CONTRAST
from lexiscope.comparison.results import ComparisonResults
from lexiscope.comparison.search import resolve_query
from lexiscope.comparison.word_concordance import build_word_concordance
from lexiscope.errors import InputError, format_suggestion
from lexiscope.output.text.word_choice_summary import describe_substitutes
from lexiscope.output.word_tables import select_word_tables

_TABLE_NAMES = (
    "keyness",
    "contrasts",
    "patterns",
    "examples",
    "collocates",
    "topics",
    "ratings",
    "substitutes",
)


@dataclass(frozen=True, repr=False)
class WordView:
    """One word's rows of a comparison's tables. Those that `report=False` skips are then empty."""

    # The `contrast` from which a collocate is reported as distinguishing the sides.
    least_contrast: ClassVar = MIN_COLLOCATE_CONTRAST
    word: str
    headline: list[str]  # what was found, for the groups together and for each
    explanation: list[str]  # how it differs, with the groups taken together
    scores: UserTable  # its rows of `words` and `pooled`
    cooccurring: UserTable  # group, collocate, count: the content words in its sentences
    sentences: UserTable  # every use in the corpus, with its origin and its grammar
    keyness: UserTable
    contrasts: UserTable
    patterns: UserTable
    examples: UserTable
    collocates: UserTable
    topics: UserTable
    ratings: UserTable
    substitutes: UserTable

    def __repr__(self) -> str:
        return f"<WordView of {self.word!r}, with {len(self.sentences):,} uses>"

    def _repr_html_(self) -> str:
        from markupsafe import Markup

        lines = "".join(
            Markup("<p>{}</p>").format(line) for line in (*self.headline, *self.explanation)
        )
        return lines + "".join(
            f"<h4>{name}</h4>{table._repr_html_()}"
            for name, table in self._get_tables().items()
            if len(table)
        )

    def _get_tables(self) -> dict[str, UserTable]:
        """Return the fields that are tables, by name."""
        return {field.name: getattr(self, field.name) for field in fields(self)[3:]}


def build_word_view(results: ComparisonResults, query_text: str) -> WordView:
    """Return the view of the word or query `query_text`, with Polars tables.

    Raise InputError if it was not compared and has no match.
    """
    query = resolve_query(results, query_text)
    word = query.name
    sentences, cooccurring = build_word_concordance(results, query)
    scores, headlines, contrast_lines, tables = select_word_tables(results, [word], _TABLE_NAMES)
    if sentences.is_empty() and scores.is_empty():
        is_corpus_searched = results.has_full_corpus and not results.record.design.marked
        scope = "the corpus" if is_corpus_searched else "the words compared"
        suggestion = format_suggestion(word, sorted(set(results.tables.all_words["word"])))
        raise InputError(f"{query_text!r} has no match in {scope}. {suggestion}")
    explanation = []
    if contrast_lines is not None:
        is_overall = pl.col("group").is_in(results.tables.overall["group"].implode())
        explanation = contrast_lines.filter(is_overall)["line"].to_list()
    if "substitutes" in tables:
        substitutes = tables["substitutes"].filter(group=results.overall_group)
        explanation += describe_substitutes(results.record, substitutes)
    return WordView(
        word,
        headlines.filter(pl.col("group").is_null())["line"].to_list(),
        explanation,
        scores,
        cooccurring,
        sentences,
        *(tables[name].drop("word") if name in tables else pl.DataFrame() for name in _TABLE_NAMES),
    )


def convert_view_tables(view: WordView, pandas: bool) -> WordView:
    """Return `view` with pandas tables if `pandas`, and otherwise with Polars tables."""
    tables = {
        name: convert_to_user_table(table, pandas) for name, table in view._get_tables().items()
    }
    return replace(view, **tables)
