"""The word choice stage, which extends the word and group tables and adds `substitutes`."""

from dataclasses import replace
from typing import NamedTuple

import polars as pl

from lexiscope.comparison.design.plan import ComparisonPlan
from lexiscope.comparison.embedding import EncodedUses
from lexiscope.comparison.inference.shift_tables import FINDING_EXPRESSION
from lexiscope.comparison.methods import select_uses_to_explain
from lexiscope.comparison.results import WORD_CHOICE_SCHEMA, Finding, Tables
from lexiscope.comparison.settings import Settings
from lexiscope.comparison.word_choice.misfit_tests import (
    build_group_misfit_table,
    build_misfit_table,
)
from lexiscope.comparison.word_choice.notes import (
    NO_HEAD_NOTE,
    NOT_LAST_LAYER_NOTE,
    PHRASE_NOTE,
    UNKNOWN_LANGUAGE_NOTE,
)
from lexiscope.comparison.word_choice.scoring import score_uses
from lexiscope.comparison.word_choice.substitutes import build_substitute_table
from lexiscope.encoding.models.mlm_head import load_mlm_head
from lexiscope.misfit.candidates import select_candidates
from lexiscope.misfit.scorer import load_probe

CORPUS_CANDIDATE_COUNT = 1000  # the corpus's most frequent words, which may be substitutes too
MIN_CANDIDATE_COUNT = 20


class WordChoice(NamedTuple):
    """The output of the word choice stage."""

    tables: Tables
    use_substitutes: pl.DataFrame | None = None  # each use's `row` and `substitute`


def analyze_word_choice(
    tables: Tables, plan: ComparisonPlan, encoded: EncodedUses, settings: Settings
) -> WordChoice:
    """Fill the null columns of `WORD_CHOICE_SCHEMA` in `tables`, and reclassify the findings.

    If the encoder cannot give them, each word gets a note with the reason.
    """
    model, pairs = encoded.encoder.model, plan.units.group_pairs
    head = load_mlm_head(model)

    def report_skip_reason(note: str) -> WordChoice:
        results = tables.all_words.select("group", "word", note=pl.lit(note))
        return WordChoice(_update_word_tables(tables, results))

    if head is None:
        return report_skip_reason(NO_HEAD_NOTE)
    if encoded.encoder.layer_sets[0] != (model.depth,):
        return report_skip_reason(NOT_LAST_LAYER_NOTE)
    totals = plan.counts.group_by("word").agg(pl.sum("count"))
    corpus_words = totals.sort("count", "word", descending=[True, False])["word"]
    candidates = select_candidates(model, settings.language, corpus_words[:CORPUS_CANDIDATE_COUNT])
    if len(candidates.words) < MIN_CANDIDATE_COUNT:
        return report_skip_reason(UNKNOWN_LANGUAGE_NOTE)

    probe = load_probe(model, settings.language)
    scored = score_uses(encoded, head, probe, candidates, plan.sample.sentences["sentence"])
    uses, background = scored.uses, scored.background
    counted_uses = select_uses_to_explain(uses) if settings.explain else uses
    substitutes = build_substitute_table(
        counted_uses, pairs, plan.design.reference, settings.language
    )
    phrases = uses.group_by(pl.col("word").cast(pl.String)).agg(pl.count("misfit"))
    phrase_rows = tables.all_words.join(phrases.filter(misfit=0), on="word", how="semi")
    results = pl.concat(
        [
            build_misfit_table(uses, background, pairs, has_probe=probe is not None),
            phrase_rows.select("group", "word", note=pl.lit(PHRASE_NOTE)),
        ],
        how="diagonal",
    )
    leading = substitutes.filter(rank=1).select("group", "word", "substitute")
    tables = _update_word_tables(tables, results.join(leading, on=["group", "word"], how="left"))
    groups = tables.groups.join(
        build_group_misfit_table(background, pairs), on="group", how="left", maintain_order="left"
    )
    tables = replace(tables, groups=groups, substitutes=substitutes)
    return WordChoice(tables, uses.select("row", "substitute"))


def _update_word_tables(tables: Tables, results: pl.DataFrame) -> Tables:
    """Return `tables` with `results`, which have `group`, `word`, `note` and any other columns.

    A note follows the word's own, and `authors` is used where the word has no count of them.
    """
    keys = ["group", "word"]
    values = results.select(*keys, *(name for name in WORD_CHOICE_SCHEMA if name in results))
    is_task = pl.col("finding") == Finding.TASK.value
    note = pl.concat_str("note", "note_right", separator="; ", ignore_nulls=True).replace("", None)
    word_tables = {
        name: table.update(values, on=keys)
        .join(results.select(*keys, "^(note|authors)$"), on=keys, how="left", maintain_order="left")
        .with_columns(
            note=note,
            authors=pl.coalesce("^authors(_right)?$"),
            finding=pl.when(is_task).then("finding").otherwise(FINDING_EXPRESSION),
        )
        .select(table.columns)
        for name, table in tables.to_dict("words", "pooled").items()
    }
    return replace(tables, **word_tables)
