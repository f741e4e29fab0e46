"""The explanation stage: the tables that show how each word differs, for `word` and the report."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np
import polars as pl

from lexiscope.comparison.corpus.store import CorpusStore
from lexiscope.comparison.design.plan import ComparisonPlan
from lexiscope.comparison.embedding import EncodedUses
from lexiscope.comparison.explanation.annotation import annotate_sample
from lexiscope.comparison.explanation.contrasts import (
    BaselineLogOdds,
    FeatureCodes,
    compute_baseline_log_odds,
)
from lexiscope.comparison.explanation.count_tables import build_count_tables
from lexiscope.comparison.explanation.item_counts import HAS_UNSUITABLE_LENGTH
from lexiscope.comparison.explanation.schemas import (
    CONTRASTS_SCHEMA,
    EXAMPLE_USES_SCHEMA,
    USE_POSITIONS_SCHEMA,
)
from lexiscope.comparison.explanation.single_word import (
    WordExplanationInput,
    WordTestOutcome,
    explain_word,
)
from lexiscope.comparison.inference.shared_component import SharedComponent
from lexiscope.comparison.inference.word_uses import is_worth_parallelizing, iterate_words
from lexiscope.comparison.methods import SIGNIFICANCE_LEVEL, select_uses_to_explain
from lexiscope.comparison.results import IS_SIGNIFICANT, Tables
from lexiscope.comparison.settings import Settings
from lexiscope.language import Language
from lexiscope.stats.moments import VectorReader
from lexiscope.support.workers import parallel_map

_WORD_CLASS_NAMES = {
    "NOUN": "noun",
    "PROPN": "name",
    "VERB": "verb",
    "AUX": "verb",
    "ADJ": "adjective",
    "ADV": "adverb",
}


class Explanations(NamedTuple):
    """The output of the explanation stage."""

    tables: Tables  # with the explanation tables, and `word_class` in the word tables
    use_positions: pl.DataFrame  # USE_POSITIONS_SCHEMA, for each use that the tables count


def explain_words(
    tables: Tables,
    plan: ComparisonPlan,
    store: CorpusStore,
    encoded: EncodedUses,
    shared_components: Mapping[str, SharedComponent],
    settings: Settings,
) -> Explanations:
    """Find each word's contrasts, usage patterns, collocates, topics and examples.

    `tables` holds the test results, which decide whether a word has a shift to account for.
    """
    design, pairs, language = plan.design, plan.units.group_pairs, settings.language
    uses, background_words, sentence_words = annotate_sample(
        select_uses_to_explain(encoded.uses), plan.sample, store, language
    )
    word_classes = _find_modal_classes(uses)
    baselines = compute_baseline_log_odds(background_words, plan.sample, pairs, design.reference)
    word_inputs = _iterate_word_inputs(
        uses, encoded.read_vectors, tables.all_words, word_classes, baselines
    )
    explain = partial(explain_word, design.reference, pairs, shared_components)
    use_columns, contrast_rows, example_rows = zip(
        *parallel_map(explain, word_inputs, is_large=is_worth_parallelizing(uses)), strict=True
    )
    uses = uses.hstack(
        pl.concat(pl.DataFrame(columns, nan_to_null=True) for columns in use_columns)
    )

    new_tables = build_count_tables(
        uses.with_columns(pl.col("pattern") + 1),
        plan.sample.sentences,
        sentence_words,
        plan.counts,
        design,
        pairs,
        language.stop_words,
    )
    example_uses = pl.DataFrame(list(chain(*example_rows)), EXAMPLE_USES_SCHEMA, orient="row")
    new_tables["examples"] = _quote_examples(example_uses, uses, plan.sample.sentences, plan.texts)
    group_order = pl.col("^(group|against)$").cast(pl.Enum([*plan.groups, design.pooled]))
    new_tables = {
        name: table.sort("word", group_order, maintain_order=True)
        for name, table in new_tables.items()
    }
    new_tables["contrasts"] = pl.DataFrame(
        list(chain(*contrast_rows)), CONTRASTS_SCHEMA, orient="row"
    )
    for name, table in tables.to_dict("words", "pooled").items():
        new_tables[name] = _add_word_class(table, word_classes, language)
    return Explanations(replace(tables, **new_tables), uses.select(*USE_POSITIONS_SCHEMA))


def _iterate_word_inputs(
    uses: pl.DataFrame,
    read_vectors: VectorReader,
    word_table: pl.DataFrame,
    word_classes: Mapping[str, str | None],
    baselines: BaselineLogOdds,
) -> Iterator[WordExplanationInput]:
    """Yield the input of `explain_word` for each word in `uses`, which have their features.

    `word_table` has the test results of each word and group.
    """
    outcomes_by_word = (
        word_table.filter(IS_SIGNIFICANT.is_not_null())
        .select(
            "word",
            "group",
            is_significant=IS_SIGNIFICANT,
            has_specific_shift=pl.col("q") < SIGNIFICANCE_LEVEL,
        )
        .rows_by_key("word")
    )
    feature_codes = FeatureCodes(uses)
    vector_rows = uses["row"].to_numpy()
    has_unsuitable_length = uses.select(HAS_UNSUITABLE_LENGTH).to_series().to_numpy()
    rows = slice(0, 0)
    for word_uses in iterate_words("Explaining", uses, read_vectors):
        rows = slice(rows.stop, rows.stop + len(word_uses.group))
        matrix, outcomes = feature_codes.build_matrix(rows), {}
        for group, is_significant, has_specific_shift in outcomes_by_word.get(word_uses.word, ()):
            log_odds = baselines.get((group, word_classes[word_uses.word]), {})
            baseline = np.array([log_odds.get(feature, 0) for feature in matrix.features])
            outcomes[group] = WordTestOutcome(is_significant, has_specific_shift, baseline)
        yield WordExplanationInput(
            word_uses, matrix, vector_rows[rows], has_unsuitable_length[rows], outcomes
        )


def _find_modal_classes(uses: pl.DataFrame) -> dict[str, str | None]:
    """Return each word's most frequent UD class in `uses`, or None if it is untagged."""
    modal_class = pl.col("class").cast(pl.String).drop_nulls().mode().min()
    return dict(uses.group_by("word").agg(modal_class).rows())


def _add_word_class(
    word_table: pl.DataFrame, word_classes: Mapping[str, str | None], language: Language
) -> pl.DataFrame:
    """Add the column `word_class`: "function word", or the display name of the word's UD class."""

    def get_class_name(word: str, word_class: str | None) -> str | None:
        if word in language.stop_words:
            return "function word"
        return word_class and _WORD_CLASS_NAMES.get(word_class, "other")

    names = {word: get_class_name(word, word_class) for word, word_class in word_classes.items()}
    return word_table.with_columns(
        word_class=pl.col("word").replace_strict(names, default=None, return_dtype=pl.String)
    )


def _quote_examples(
    example_uses: pl.DataFrame, uses: pl.DataFrame, sentences: pl.DataFrame, texts: pl.DataFrame
) -> pl.DataFrame:
    """Replace the `row` of `example_uses` by the sentence and its origin, as in EXAMPLES_SCHEMA."""
    spans = uses[uses["row"].search_sorted(example_uses["row"])]
    quotations = sentences[spans["sentence"]].join(
        texts.select("text", "author", "source"), on="text", maintain_order="left"
    )
    return example_uses.drop("row").hstack(
        [*quotations.select("author", "source", "sentence"), *spans.select("start", "end")]
    )
