"""Assembly of a comparison's main tables from its plan, its scores and its tests."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import polars as pl

from lexiscope.comparison.design.group_pairs import GroupPair
from lexiscope.comparison.design.plan import ComparisonPlan
from lexiscope.comparison.design.vocabulary import Vocabulary
from lexiscope.comparison.embedding import EncodedUses
from lexiscope.comparison.inference.accumulator import ShiftAccumulator
from lexiscope.comparison.inference.aoyama_scores import (
    explain_missing_score,
    score_groups,
    score_words,
)
from lexiscope.comparison.inference.interactions import (
    build_curve_difference_table,
    build_particular_table,
    collect_curves,
)
from lexiscope.comparison.inference.schemas import (
    LAYERS_SCHEMA,
    TREND_BY_VALUE_SCHEMA,
    TREND_SCHEMA,
)
from lexiscope.comparison.inference.shared_component import SharedComponent
from lexiscope.comparison.inference.shift_tables import (
    build_course_table,
    build_group_test_table,
    build_word_test_table,
    compute_trend_tests,
)
from lexiscope.comparison.inference.task_effects import flag_task_effects
from lexiscope.comparison.results import (
    GROUPS_SCHEMA,
    WORDS_SCHEMA,
    Tables,
    add_word_choice_columns,
    conform_to_schema,
)
from lexiscope.comparison.run_metadata import DesignMetadata
from lexiscope.comparison.settings import Settings


def build_tables(
    plan: ComparisonPlan,
    settings: Settings,
    encoded: EncodedUses,
    components: Mapping[str, SharedComponent],
) -> Tables:
    """Score the planned words, test them if the method runs tests, and return the tables.

    `components` has each group pair's shared component. The result has `corpus`, `words` and
    `groups`, and those of `pooled`, `trend`, `curves`, `particular`, `layers` and `layer_groups`
    that the design and `settings` call for. The words are in alphabetical order.
    """
    design, units, vocabulary = plan.design, plan.units, plan.vocabulary
    layer_sets = encoded.encoder.layer_sets
    shape = len(layer_sets), encoded.width
    scores = score_words(encoded.uses, encoded.read_views, design.reference, design.pooled, shape)
    frequencies = _build_frequency_table(design, vocabulary, plan.counts, plan.texts)
    words = _join_scores(frequencies, scores)
    tables = {"corpus": build_corpus_table(plan.texts, plan.groups)}

    group_tests = courses = None
    if settings.method_spec.runs_tests:
        accumulator = ShiftAccumulator.from_design(design, units, vocabulary.common, components)
        accumulator.test_words("Testing", encoded.uses, encoded.read_vectors)
        word_tests = flag_task_effects(
            build_word_test_table(accumulator),
            encoded,
            components,
            units=units,
            reference=design.reference,
            sentences=plan.sample.sentences["sentence"],
            language=settings.language,
        )
        words = _join_word_tests(words, word_tests)
        group_tests = build_group_test_table(accumulator)
        if design.has_one_curve:
            courses = build_course_table(accumulator, word_tests, design.levels[-1])
        tables |= _build_curve_tables(design, accumulator)
        if design.by:
            tables["particular"] = build_particular_table(
                design, units.pair_factory, vocabulary.pooled, encoded, settings
            )

    groups = _build_group_table(design, vocabulary, units.group_pairs, words, group_tests)
    group_sizes = tables["corpus"].select("group", "authors", "sentence_length")
    groups = groups.join(group_sizes, on="group", maintain_order="left")
    tables["groups"] = conform_to_schema(groups, GROUPS_SCHEMA)

    words = add_word_choice_columns(words.drop("group_order"))
    is_pooled = pl.col("group") == design.pooled
    tables["words"] = conform_to_schema(words.filter(~is_pooled), WORDS_SCHEMA)
    if vocabulary.pooled:
        pooled = words.filter(is_pooled).drop("common")
        if courses is not None:
            pooled = pooled.join(courses, on="word", how="left", maintain_order="left")
        tables["pooled"] = conform_to_schema(pooled, WORDS_SCHEMA)
    if layer_by_view := {view: layer for view, (layer,) in enumerate(layer_sets[1:], start=1)}:
        tables |= _build_layer_tables(frequencies, scores, layer_by_view)
    return Tables(**tables)


def build_corpus_table(texts: pl.DataFrame, groups: list[str]) -> pl.DataFrame:
    """Return the size of each of `groups` in the corpus index's `texts`, in `CORPUS_SCHEMA`."""
    author_count = pl.col("author").drop_nulls().n_unique()
    sizes = texts.group_by("group").agg(
        texts=pl.len(),
        authors=pl.when(author_count > 0).then(author_count),
        sentences=pl.sum("sentences"),
        words=pl.sum("words"),
    )
    return (
        pl.DataFrame({"group": groups})
        .join(sizes, on="group", maintain_order="left")
        .with_columns(pl.exclude("group").cast(pl.Int64))
        .with_columns(sentence_length=(pl.col("words") / pl.col("sentences")).fill_nan(None))
    )


def _build_frequency_table(
    design: DesignMetadata, vocabulary: Vocabulary, counts: pl.DataFrame, texts: pl.DataFrame
) -> pl.DataFrame:
    """Return a row for each group and word of `vocabulary`, with its frequency on both sides.

    `group_order` is the group's position in the output, and `common` is whether the row counts
    towards the group's mean. Marked uses get counts but no rates.
    """
    word_lists = vocabulary.by_group | {design.pooled: vocabulary.pooled}
    rows = [
        (group_order, group, word)
        for group_order, (group, words) in enumerate(word_lists.items())
        for word in words
    ]
    reference_counts = counts.filter(group=design.reference).select("word", reference_count="count")
    off_curve_groups = [*vocabulary.too_small, *vocabulary.off_curve_groups, design.pooled]
    is_common_word = pl.col("word").is_in(pl.Series(vocabulary.common, dtype=pl.String).implode())
    group_sizes = dict(texts.group_by("group").agg(pl.sum("words")).rows())
    group_sizes[design.pooled] = sum(group_sizes.values()) - group_sizes[design.reference]
    counts = counts.with_columns(group_size=pl.col("group").replace_strict(group_sizes))
    table = (
        pl.DataFrame(rows, ["group_order", "group", "word"], orient="row")
        .join(counts, on=["group", "word"], how="left", maintain_order="left")
        .join(reference_counts, on="word", how="left", maintain_order="left")
        .with_columns(
            pl.col("count", "reference_count").fill_null(0).cast(pl.Int64),
            common=is_common_word & ~pl.col("group").is_in(off_curve_groups),
        )
    )
    if design.marked:  # how often a word was marked is not its frequency
        return table.drop("group_size")
    rate = (1e6 * pl.col("count") / pl.col("group_size")).fill_null(0)
    reference_rate = 1e6 * pl.col("reference_count") / group_sizes[design.reference]
    return table.with_columns(
        per_million=rate,
        reference_per_million=reference_rate,
        log_ratio=pl.when(rate > 0, reference_rate > 0).then((rate / reference_rate).log(2)),
    ).drop("group_size")


def _join_scores(frequencies: pl.DataFrame, scores: pl.DataFrame) -> pl.DataFrame:
    """Add the main view's `scores` to `frequencies`, with a `note` where a score is missing."""
    main_scores = scores.filter(view=0).drop("view")
    return (
        frequencies.join(main_scores, on=["group", "word"], how="left", maintain_order="left")
        .with_columns(pl.col("uses", "reference_uses").fill_null(0))
        .with_columns(note=explain_missing_score())
    )


def _join_word_tests(words: pl.DataFrame, word_tests: pl.DataFrame) -> pl.DataFrame:
    """Add `word_tests` and the score's `noise_floor` to `words`. A test's note takes precedence."""
    return (
        words.join(word_tests, on=["group", "word"], how="left", maintain_order="left")
        .with_columns(
            note=pl.coalesce("note_right", "note"),
            noise_floor=pl.when(pl.col("intra") > 0).then(pl.col("noise") / pl.col("intra")),
        )
        .drop("note_right", "noise")
    )


def sort_word_tables(tables: Tables, sort_keys: Sequence[str | pl.Expr]) -> Tables:
    """Sort each group's rows in `words` and `pooled` by descending `sort_keys`, then by word."""
    descending = [False, *[True] * len(sort_keys), False]
    keys = (pl.col("group").rle_id(), *sort_keys, "word")
    word_tables = {
        name: table.sort(keys, descending=descending, nulls_last=True)
        for name, table in tables.to_dict("words", "pooled").items()
    }
    return replace(tables, **word_tables)


def _build_curve_tables(
    design: DesignMetadata, accumulator: ShiftAccumulator
) -> dict[str, pl.DataFrame]:
    """Return the tables `trend` and `curves` by name, omitting any that has no rows."""
    tables = {}
    trend_rows = compute_trend_tests(accumulator) if design.has_one_curve else []
    if design.by:
        curves, is_ordered = collect_curves(design, accumulator.tester.pairs), bool(design.levels)
        if is_ordered:
            for value, curve in curves.items():
                rows = compute_trend_tests(accumulator, curve)
                trend_rows += [{"by": value} | row for row in rows]
        differences = build_curve_difference_table(accumulator, curves, ordered=is_ordered)
        if differences is not None:
            tables["curves"] = differences
    if trend_rows:
        schema = TREND_BY_VALUE_SCHEMA if design.by else TREND_SCHEMA
        tables["trend"] = pl.DataFrame(trend_rows, schema)
    return tables


def _build_layer_tables(
    frequencies: pl.DataFrame, scores: pl.DataFrame, layer_by_view: dict[int, int]
) -> dict[str, pl.DataFrame]:
    """Return the tables `layers` and `layer_groups` by name, from the single layers' `scores`."""
    layer_scores = (
        frequencies.join(scores.filter(pl.col("view") > 0), on=["group", "word"])
        .with_columns(layer=pl.col("view").replace_strict(layer_by_view))
        .sort("group_order", "word", "layer")
    )
    return {
        "layers": layer_scores.select(*LAYERS_SCHEMA),
        "layer_groups": score_groups(layer_scores, ["group", "layer"]),
    }


def _build_group_table(
    design: DesignMetadata,
    vocabulary: Vocabulary,
    pairs: Sequence[GroupPair],
    words: pl.DataFrame,
    group_tests: pl.DataFrame | None,
) -> pl.DataFrame:
    """Return each non-reference group's mean score over `words`, joined with any `group_tests`.

    `note` gives the first reason for which one of the group's values is missing.
    """
    groups = pl.DataFrame({"group": design.groups}).join(
        score_groups(words, ["group"]), on="group", how="left", maintain_order="left"
    )
    size_note = f"left out of the curve: fewer than {vocabulary.threshold:,} words"
    off_curve_notes = dict.fromkeys(vocabulary.too_small, size_note)
    if design.subgroups:
        levels, values = zip(*design.subgroups.values(), strict=True)
        groups = groups.with_columns(level=pl.Series(levels), by=pl.Series(values))
        rare_value_note = "no curve: these have a rare value, or none"
        off_curve_notes |= dict.fromkeys(vocabulary.off_curve_groups, rare_value_note)
    no_score_note = "no word with a score is on every group's list"
    notes = [
        pl.col("group").replace_strict(off_curve_notes, default=None, return_dtype=pl.String),
        pl.when(pl.col("score").is_null()).then(pl.lit(no_score_note)),
    ]
    if group_tests is not None:
        groups = groups.join(group_tests, on="group", how="left", maintain_order="left")
        notes += _list_group_test_notes(pairs, design.unit)
    return groups.with_columns(note=pl.coalesce(notes))


def _list_group_test_notes(pairs: Sequence[GroupPair], unit_name: str) -> list[pl.Expr]:
    """Return the notes on a group's missing p or shift, in order of precedence."""
    skip_notes = {pair.name: pair.skip_note for pair in pairs}
    is_on_curve = pl.col("group").is_in([pair.name for pair in pairs if pair.is_on_curve])
    cause = f"no word has enough {unit_name} and topics"
    return [
        pl.col("group").replace_strict(skip_notes, return_dtype=pl.String),
        pl.col("note"),
        pl.when(pl.col("p").is_null()).then(pl.lit(f"no p: {cause}")),
        pl.when(~is_on_curve).then(pl.lit(f"left out of the curve: too few {unit_name}")),
        pl.when(pl.col("shift").is_null()).then(pl.lit(f"no shift: {cause} in every group")),
    ]
