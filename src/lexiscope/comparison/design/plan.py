"""The comparison plan: the groups, words and uses to compare. Building it needs no model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from lexiscope.comparison.corpus.covariates import OTHER_VALUE, Covariate, resolve_requested_columns
from lexiscope.comparison.corpus.duplicate_sentences import deduplicate_sentences
from lexiscope.comparison.corpus.index import CorpusIndex
from lexiscope.comparison.corpus.indexing import IndexingReport
from lexiscope.comparison.design.author_ids import check_author_ids
from lexiscope.comparison.design.controls import Controls
from lexiscope.comparison.design.nesting import describe_nesting
from lexiscope.comparison.design.notes import UNORDERED_GROUPS_NOTE, build_selection_notes
from lexiscope.comparison.design.sampling import Sample, draw_sample
from lexiscope.comparison.design.subgroups import split_groups
from lexiscope.comparison.design.units import Units, assign_units
from lexiscope.comparison.design.vocabulary import Vocabulary, select_vocabulary
from lexiscope.comparison.query_checks import check_listed_queries
from lexiscope.comparison.run_metadata import DesignMetadata, Subgroup
from lexiscope.comparison.settings import DEFAULT_TOP, Settings
from lexiscope.errors import InputError, format_suggestion
from lexiscope.inputs.records import CorpusSummary
from lexiscope.inputs.schema.values import compute_label_key
from lexiscope.language.queries.parsing import TermKind


@dataclass(frozen=True)
class ComparisonPlan:
    """Everything that is decided before a model loads. Groups have their display names."""

    design: DesignMetadata
    corpus_summary: CorpusSummary
    texts: pl.DataFrame  # INDEXED_TEXTS_SCHEMA; with `by`, `group` is the subgroup
    covariates: list[Covariate]  # all except the column of `by`
    counts: pl.DataFrame  # COUNTS_SCHEMA: the comparable items, also for the pooled groups
    query_matches: pl.DataFrame  # QUERY_MATCHES_SCHEMA: the listed queries that are not one word
    vocabulary: Vocabulary
    sample: Sample  # SAMPLE_SENTENCES_SCHEMA and SAMPLE_USES_SCHEMA
    units: Units
    notes: list[str]  # they follow the notes of `corpus_summary`

    @property
    def groups(self) -> list[str]:
        """The group names in the order of their indices. The first is the reference."""
        return [self.design.reference, *self.design.groups]


def build_plan(
    corpus_index: CorpusIndex, report: IndexingReport, settings: Settings
) -> ComparisonPlan:
    """Choose the groups, words, sample and group pairs for an indexed corpus.

    Raise `InputError` if the corpus and `settings` allow no comparison.
    """
    summary, runs_tests = report.corpus_summary, settings.method_spec.runs_tests
    input_groups = _order_groups(summary, settings.reference)
    _check_groups_have_texts(corpus_index, report.foreign_text_counts)
    if settings.paired is None and runs_tests:
        check_author_ids(corpus_index.texts, summary)

    control_columns, by_column = _select_requested_covariates(report.covariates, settings)
    groups, group_levels = input_groups, []
    subgroups: dict[str, Subgroup] = {}
    if by_column:
        text_groups, subgroups = split_groups(corpus_index.texts, by_column, input_groups)
        corpus_index = corpus_index.assign_groups(text_groups)
        groups = [input_groups[0], *subgroups]
        group_levels = [0, *(input_groups.index(subgroup.level) for subgroup in subgroups.values())]
    reference, pooled_name = groups[0], _choose_pooled_name(groups)
    controls = Controls(corpus_index.texts, groups, control_columns, group_levels)

    corpus_index, vocabulary = _match_and_select_words(corpus_index, groups, subgroups, settings)
    sentence_mask, duplicate_sentence_count = (
        deduplicate_sentences(corpus_index) if runs_tests else (None, 0)
    )
    sample = draw_sample(
        corpus_index,
        vocabulary.list_required_words(reference),
        groups,
        min_uses=settings.least_uses or settings.max_uses,
        max_uses=settings.max_uses,
        seed=settings.seed,
        sentence_mask=sentence_mask,
        text_mask=controls.compute_text_mask() if controls.names else None,
    )
    covariates = [column for column in report.covariates.values() if column is not by_column]
    units = assign_units(
        corpus_index,
        sample.sentences,
        groups,
        pooled_name,
        vocabulary,
        controls,
        covariates,
        settings,
    )

    pairs = units.group_pairs
    nested_columns = sorted({nesting.column for pair in pairs for nesting in pair.nestings})
    curve_levels = {
        subgroups[pair.name].level if by_column else pair.name for pair in pairs if pair.is_on_curve
    }
    is_ordered = len(curve_levels) > 1 and curve_levels <= set(summary.scale)
    notes = [
        *report.notes,
        *build_selection_notes(vocabulary, duplicate_sentence_count),
        *units.notes,
        *map(describe_nesting, nested_columns),
    ]
    if runs_tests and len(curve_levels) > 1 and not is_ordered:
        notes.append(UNORDERED_GROUPS_NOTE)
    design = DesignMetadata(
        reference=reference,
        groups=groups[1:],
        levels=[name for name in input_groups if name in curve_levels] if is_ordered else [],
        pooled=pooled_name,
        common_words=len(vocabulary.common),
        too_small=vocabulary.too_small,
        threshold=vocabulary.threshold,
        duplicate_texts=corpus_index.duplicate_text_count,
        repeated_sentences=duplicate_sentence_count,
        foreign_texts=report.foreign_text_counts,
        marked=corpus_index.marks is not None,
        unit="authors" if corpus_index.texts["author"].count() else "texts",
        topics=units.topic_source,
        topic_names=units.topic_names,
        balanced=[pair.name for pair in pairs if pair.weights is not None],
        tests_own=runs_tests,
        confounded=[pair.name for pair in pairs if pair.is_confounded_with_topic],
        controls=controls.names,
        unmatched=[pair.name for pair in pairs if not pair.has_overlap],
        nested=nested_columns,
        by=by_column.name if by_column else None,
        subgroups=subgroups,
    )
    return ComparisonPlan(
        design=design,
        corpus_summary=summary,
        texts=corpus_index.texts,
        covariates=covariates,
        counts=_append_pooled_counts(corpus_index.item_counts, reference, pooled_name),
        query_matches=corpus_index.collect_query_matches(),
        vocabulary=vocabulary,
        sample=_label_sample(sample, units.texts, units.sentence_topics),
        units=units,
        notes=notes,
    )


def _order_groups(summary: CorpusSummary, reference: str) -> list[str]:
    """Return the group names with the one that matches `reference` first.

    Raise `InputError` if no group matches, or if there is no other group.
    """
    groups = summary.groups
    if (name := summary.group_names.get(compute_label_key(reference))) is None:
        raise InputError(
            f"`reference`: there is no group {reference!r}. {format_suggestion(reference, groups)}"
        )
    if len(groups) == 1:
        raise InputError(
            f"Every text is in the group {name!r}, and a comparison needs two. "
            "Add an input as NAME=PATH, or name another column with `group`."
        )
    return [name, *(group for group in groups if group != name)]


def _check_groups_have_texts(
    corpus_index: CorpusIndex, foreign_text_counts: Mapping[str, int]
) -> None:
    """Raise `InputError` if all texts of a group were removed for being in another language."""
    language = corpus_index.language
    for group in foreign_text_counts.keys() - set(corpus_index.texts["group"]):
        raise InputError(
            f"No text of the group {group!r} is in {language.name}. Leave the group out "
            "with `where`, name the language with `lang`, or keep every text with `keep_all=True`."
        )


def _select_requested_covariates(
    covariates: Mapping[str, Covariate], settings: Settings
) -> tuple[list[Covariate], Covariate | None]:
    """Return the distinct `covariates` named by `settings.control`, and that of `settings.by`."""
    names = resolve_requested_columns(list(covariates), settings)
    by_column = covariates[names.pop()] if settings.by else None
    return [covariates[name] for name in dict.fromkeys(names)], by_column


def _choose_pooled_name(groups: Sequence[str]) -> str:
    """Return a name for all target groups together that differs from each of `groups`."""
    name = "pooled"
    while name in groups:
        name = f"({name})"
    return name


def _match_and_select_words(
    corpus_index: CorpusIndex,
    groups: Sequence[str],
    subgroups: Mapping[str, Subgroup],
    settings: Settings,
) -> tuple[CorpusIndex, Vocabulary]:
    """Return an index with the matches of the listed queries, and the words to compare.

    For marked uses, every label is compared unless `settings` has `words` or a non-default `top`.
    For running text, raise `InputError` for a query that has only numbers and punctuation.
    """
    is_marked = corpus_index.marks is not None
    listed_words = settings.normalize_queries(settings.words or (), is_marked)
    extra_words = settings.normalize_queries(settings.also, is_marked)
    if not is_marked:
        queries = settings.parse_queries([*(settings.words or ()), *settings.also])
        for query in queries:
            if all(term.kind == TermKind.SYMBOL for term in query.terms):
                option = "`words`" if query.name in listed_words else "`equivalents`"
                raise InputError(
                    f"{option}: {query.name!r} is no word. Numbers and marks are not compared."
                )
        corpus_index = corpus_index.match_queries(queries)
        check_listed_queries(corpus_index, settings)
    elif settings.words is None and settings.top == DEFAULT_TOP:
        listed_words = list(corpus_index.item_counts["word"].unique())
    return corpus_index, select_vocabulary(
        corpus_index.item_counts,
        groups,
        top=settings.top,
        listed_words=sorted(set(listed_words)) or None,
        keep_small_groups=settings.keep_all or is_marked,
        extra_words=extra_words,
        add_unshared_words=settings.method_spec.tests_word_choice,
        off_curve_groups=[
            name for name, subgroup in subgroups.items() if subgroup.value == OTHER_VALUE
        ],
    )


def _label_sample(sample: Sample, text_units: pl.DataFrame, sentence_topics: np.ndarray) -> Sample:
    """Return a drawn `sample` with `SAMPLE_SENTENCES_SCHEMA` and `SAMPLE_USES_SCHEMA`."""
    sentences = sample.sentences.drop("passage").with_columns(topic=sentence_topics)
    sentence_units = text_units[text_units["text"].search_sorted(sentences["text"])]
    labels = sentences.select(
        "topic",
        "length",
        author=sentence_units["unit"],
        control_code=sentence_units["control_code"],
    )
    uses, background = (
        frame.hstack(labels[frame["sentence"]]) for frame in (sample.uses, sample.background)
    )
    return Sample(sentences, uses, background)


def _append_pooled_counts(counts: pl.DataFrame, reference: str, pooled_name: str) -> pl.DataFrame:
    """Return `counts` followed by the sums over all groups except `reference`, as `pooled_name`."""
    pooled_counts = (
        counts.filter(pl.col("group") != reference)
        .group_by(pl.lit(pooled_name).alias("group"), "word")
        .agg(pl.sum("count"))
    )
    return pl.concat([counts, pooled_counts])
