"""Migrations of stored comparisons, so that other modules need not know about earlier releases.

| Format | Release | Differences from the next format                                             |
| ------ | ------- | ---------------------------------------------------------------------------- |
| 1      | 0.1.0   | No word-specific test, no counts behind shares, no full corpus, no checksums |
| 2      | 0.2.0   | No redacted methods paragraph, no name key, no word choice                   |

A migration derives what it can from the stored data. What a run never computed stays absent, in a
form that the current types allow: counts are null, and `design.tests_own` and `has_full_corpus` are
False.
"""

from dataclasses import replace
from functools import cache

import polars as pl

from lexiscope.comparison.corpus.store import CorpusStore, ParquetLoader
from lexiscope.comparison.results import (
    WORDS_SCHEMA,
    ComparisonResults,
    Evidence,
    ExampleKind,
    Tables,
    add_word_choice_columns,
    conform_to_schema,
)
from lexiscope.comparison.run_metadata import RunMetadata
from lexiscope.output.redaction.aliases import Aliases, build_aliases
from lexiscope.output.redaction.run_metadata import (
    get_public_model,
    get_public_rater,
    replace_method_names,
)

# The columns of the explanation tables that format 1 lacked in whole or in part.
_COUNT_COLUMNS = ("uses", "of_uses", "authors", "other_uses", "other_of_uses", "other_authors")
_ADDED_COLUMN_TYPES = dict.fromkeys(_COUNT_COLUMNS, pl.UInt32) | {"other_share": pl.Float64}
_ADDED_COLUMNS = {
    "patterns": ("of_uses",),
    "collocates": (*_COUNT_COLUMNS, "other_share"),
    "topics": _COUNT_COLUMNS,
}


def migrate_comparison(results: ComparisonResults, version: int) -> ComparisonResults:
    """Return `results`, which were read from the format `version`, in the current format."""
    if version == 1:
        tables = _add_any_difference_tests(results.tables)
        tables = _add_against_columns(
            tables, results.record.design.reference, results.overall_group
        )
        results = replace(results, tables=tables, evidence=_add_indexes(results.evidence))
    # An old result that was opened and saved again has a later version but the same omissions, so
    # the remaining steps check the content.
    run = results.record
    if not results.has_full_corpus:
        results = replace(results, corpus=_build_sample_store(results.evidence, run))
    if not run.redacted_methods:
        paragraph = _redact_stored_methods(run, build_aliases(results, is_strict=True))
        run = run.model_copy(update={"redacted_methods": paragraph})
    word_tables = {
        name: add_word_choice_columns(table)
        for name, table in results.tables.to_dict("words", "pooled").items()
    }
    tables = _add_count_columns(replace(results.tables, **word_tables))
    return replace(results, record=run, tables=tables)


def _add_any_difference_tests(tables: Tables) -> Tables:
    """Return `tables` with `p_any` and `q_any`, and with a null `own_shift`.

    Format 1 had one test of a word, of any difference, so these are copies of `p` and `q`.
    """
    word_tables = {
        name: conform_to_schema(table.with_columns(p_any="p", q_any="q"), WORDS_SCHEMA)
        for name, table in tables.to_dict("words", "pooled").items()
    }
    return replace(tables, **word_tables)


def _add_against_columns(tables: Tables, reference: str, overall_group: str) -> Tables:
    """Return `tables` with the column `against`, the group that a row's group is contrasted with.

    In format 1, `reference` was contrasted only with `overall_group`, and each other group with
    `reference`. Typical examples are contrasted with no group.
    """
    is_reference = pl.col("group") == reference
    against = pl.when(is_reference).then(pl.lit(overall_group)).otherwise(pl.lit(reference))
    changed = {}
    for name, table in tables.to_dict("collocates", "topics", "examples").items():
        is_contrastive = (
            pl.col("kind") == ExampleKind.DIFFERENT.value if name == "examples" else True
        )
        changed[name] = table.with_columns(against=pl.when(is_contrastive).then(against))
    return replace(tables, **changed)


def _add_count_columns(tables: Tables) -> Tables:
    """Return `tables` with each of `_ADDED_COLUMNS` that is missing, filled with nulls.

    The counts cannot be derived: the shares of format 1 are means over authors.
    """
    changed = {
        name: table.with_columns(
            pl.lit(None, _ADDED_COLUMN_TYPES[column]).alias(column)
            for column in _ADDED_COLUMNS[name]
            if column not in table.columns
        )
        for name, table in tables.to_dict(*_ADDED_COLUMNS).items()
    }
    return replace(tables, **changed)


def _add_indexes(evidence: Evidence) -> Evidence:
    """Return `evidence` with each text's `unit` and each sentence's `number`.

    A unit is an author, or a text that has none.
    """
    unit_key = pl.struct("author", pl.when(pl.col("author").is_null()).then("text"))
    return evidence._replace(
        texts=evidence.texts.with_columns(unit=unit_key.rank("dense") - 1),
        sentences=evidence.sentences.with_row_index("number"),
    )


def _build_sample_store(evidence: Evidence, run: RunMetadata) -> CorpusStore:
    """Return a store of the sampled sentences, in place of the corpus that format 1 did not keep.

    The sentences are tokenized when the store is first read. Sampled uses serve as the marks.
    """

    @cache
    def tokenize_sample() -> tuple[ParquetLoader, ParquetLoader]:
        sentences, settings = evidence.sentences.collect(), run.settings
        batch = sentences, settings.find_words(sentences["sentence"])
        store = CorpusStore.from_batches([batch], settings.language, max_pretagged_tokens=0)
        return store.part_loaders[0]

    def load_sentences() -> bytes:
        return tokenize_sample()[0]()

    def load_tokens() -> bytes:
        return tokenize_sample()[1]()

    marks = evidence.uses.collect() if run.design.marked else None
    return CorpusStore([(load_sentences, load_tokens)], marks)


def _redact_stored_methods(run: RunMetadata, aliases: Aliases) -> str:
    """Return `run.methods` with `aliases`, and without the names of local models and raters.

    The paragraphs of formats 1 and 2 have names only in the contexts that are replaced here.
    """
    methods = replace_method_names(run, aliases)
    methods = methods.replace(
        f" by {run.encoder.model} (", f" by {get_public_model(run.encoder)} ("
    )
    rater = run.rater or ""
    return methods.replace(f" by {rater}.", f" by {get_public_rater(rater)}.")
