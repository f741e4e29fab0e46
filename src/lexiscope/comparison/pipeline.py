"""The stages of a comparison, in order.

`run_comparison` is the entry point. Each stage below it returns new values and changes none of its
inputs. The explanation and rating stages import their modules on demand, because a run without a
report does not need them and the imports are slow.
"""

import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

import polars as pl

from lexiscope.comparison.corpus.indexing import open_corpus_index
from lexiscope.comparison.corpus.store import CorpusStore
from lexiscope.comparison.design.plan import ComparisonPlan, build_plan
from lexiscope.comparison.embedding import SENTENCE_ENCODER_NOTE, EncodedUses, encode_sample
from lexiscope.comparison.inference.confounding import build_confound_table
from lexiscope.comparison.inference.imbalance import (
    build_covariate_balance_table,
    find_imbalanced_covariates,
)
from lexiscope.comparison.inference.shared_component import (
    SharedComponent,
    describe_missing_components,
    fit_shared_components,
)
from lexiscope.comparison.inference.tables import build_tables, sort_word_tables
from lexiscope.comparison.inference.word_uses import is_worth_parallelizing
from lexiscope.comparison.keyness.significance import compute_keyness, join_own_shifts
from lexiscope.comparison.metadata_builder import Timings, build_run_metadata
from lexiscope.comparison.profiling.discriminant import fit_norms, flag_norm_uses
from lexiscope.comparison.results import ComparisonResults, Evidence, Tables
from lexiscope.comparison.settings import Settings
from lexiscope.comparison.transfer.analysis import (
    TransferPlan,
    analyze_transfer,
    build_transfer_notes,
)
from lexiscope.comparison.transfer.l1_corpus import L1Input, sample_l1_corpus
from lexiscope.comparison.transfer.learner_groups import partition_learner_groups
from lexiscope.comparison.word_choice.tables import analyze_word_choice
from lexiscope.errors import ModelError
from lexiscope.inputs.corpus import Corpus
from lexiscope.support.workers import warm_up_workers

if TYPE_CHECKING:
    from lexiscope.ratings import TrainedRater

type SharedComponents = Mapping[str, SharedComponent]  # by the name of the group pair


class PreparedCorpus(NamedTuple):
    """Everything that is derived from the inputs before a model is loaded."""

    plan: ComparisonPlan
    store: CorpusStore
    keyness: pl.DataFrame | None  # None for marked uses
    transfer_plan: TransferPlan | None  # None without a first language


class Analysis(NamedTuple):
    """The results so far. Each stage after the word tests returns an extended copy."""

    tables: Tables
    uses: pl.DataFrame  # the sampled uses that have a vector
    notes: Sequence[str]

    def add_notes(self, notes: Sequence[str]) -> Analysis:
        """Return a copy with `notes` appended."""
        return self._replace(notes=[*self.notes, *notes])

    def add_tables(self, **tables: pl.DataFrame | None) -> Analysis:
        """Return a copy in which `tables`, by field name, are set."""
        return self._replace(tables=replace(self.tables, **tables))  # type: ignore[arg-type]


def run_comparison(
    corpus: Corpus, settings: Settings, l1_input: L1Input | None = None
) -> ComparisonResults:
    """Compare each group of `corpus` with the reference group, and return the results.

    With `l1_input`, also test for transfer from that first language. Errors in the inputs are
    raised before the encoder is loaded.
    """
    start_time = time.perf_counter()
    rater = _load_report_rater(settings)
    prepared = _prepare_corpus(corpus, settings, l1_input)
    plan = prepared.plan

    with encode_sample(plan.sample, settings) as encoded:
        components = fit_shared_components(
            plan.units.group_pairs, encoded.background, encoded.read_vectors, lang=settings.lang
        )
        analysis = _test_words(prepared, encoded, components, settings)
        analysis = _test_confounds(analysis, plan, encoded, settings)
        analysis = _test_transfer(analysis, prepared, encoded, settings)
        analysis = analysis.add_notes(
            describe_missing_components(components, analysis.tables.all_words)
        )
        norms = fit_norms(analysis.uses, encoded.read_vectors)
        explanation_start_time = time.perf_counter()
        analysis = _explain_words(analysis, prepared, encoded, components, settings)
    analysis = _rate_uses(analysis, rater, plan, settings)

    evidence = _build_evidence(plan, analysis.uses)
    end_time = time.perf_counter()
    metadata = build_run_metadata(
        settings,
        plan,
        encoded,
        transfer_plan=prepared.transfer_plan,
        rater_name=rater.name if rater and analysis.tables.ratings is not None else None,
        notes=analysis.notes,
        timings=Timings(end_time - start_time, end_time - explanation_start_time),
    )
    return ComparisonResults(
        metadata, analysis.tables, evidence, prepared.store, norms, encoded.space
    )


def _load_report_rater(settings: Settings) -> TrainedRater | None:
    """Return the rater for the report, or None if there is no report or no suitable rater."""
    if not settings.explain:
        return None
    from lexiscope.comparison.explanation.ratings import choose_rater

    return choose_rater(settings)


def _prepare_corpus(corpus: Corpus, settings: Settings, l1_input: L1Input | None) -> PreparedCorpus:
    """Read and index the corpora, choose the words and uses to compare, and compute keyness.

    For a large sample that will be tested, also start the worker processes.
    """
    l1_sample = sample_l1_corpus(l1_input, settings) if l1_input else None
    with open_corpus_index(corpus, settings) as (index, report):
        plan = build_plan(index, report, settings)
        if is_worth_parallelizing(plan.sample.uses) and settings.method_spec.runs_tests:
            warm_up_workers("lexiscope.comparison.explanation.single_word")
        transfer_plan = None
        if l1_input and l1_sample:
            groups = partition_learner_groups(plan.design, l1_input.language, settings.language)
            transfer_plan = TransferPlan(l1_sample, groups)
        store = CorpusStore.from_batches(index.iterate_batches(), settings.language, index.marks)
        # The number of marked uses of a word is not its frequency.
        keyness = None if plan.design.marked else compute_keyness(index, store, plan)
    return PreparedCorpus(plan, store, keyness, transfer_plan)


def _test_words(
    prepared: PreparedCorpus, encoded: EncodedUses, components: SharedComponents, settings: Settings
) -> Analysis:
    """Score and test each word and group, and start the analysis with those tables."""
    plan = prepared.plan
    notes = [*(note.text for note in plan.corpus_summary.notes), *plan.notes]
    if dropped_count := len(plan.sample.uses) - len(encoded.uses):
        notes.append(f"{dropped_count:,} uses have no vector: the model's tokenizer drops them.")
    if encoded.encoder.model.is_sentence_encoder:
        notes.append(SENTENCE_ENCODER_NOTE)
    tables = build_tables(plan, settings, encoded, components)
    uses = flag_norm_uses(encoded.uses, plan.design.reference)
    if settings.method_spec.tests_word_choice:
        tables, substitutes = analyze_word_choice(tables, plan, encoded, settings)
        if substitutes is not None:
            uses = uses.join(substitutes, on="row", how="left", maintain_order="left")
    tables = sort_word_tables(tables, settings.method_spec.sort_keys)
    if prepared.keyness is not None:
        tables = replace(tables, keyness=join_own_shifts(prepared.keyness, tables))
    return Analysis(tables, uses, notes)


def _test_confounds(
    analysis: Analysis, plan: ComparisonPlan, encoded: EncodedUses, settings: Settings
) -> Analysis:
    """Add the tables of the covariates that are imbalanced, and of those that affect vectors."""
    covariates, controls, imbalances = plan.covariates, plan.design.controls, []
    if settings.method_spec.runs_tests:
        imbalances = find_imbalanced_covariates(covariates, controls, plan.units)
    return analysis.add_tables(
        balance=build_covariate_balance_table(
            imbalances, covariates, controls, plan.units.texts, plan.groups
        ),
        confounds=build_confound_table(
            imbalances, encoded.background, encoded.read_vectors, plan.texts, plan.sample.sentences
        ),
    )


def _test_transfer(
    analysis: Analysis, prepared: PreparedCorpus, encoded: EncodedUses, settings: Settings
) -> Analysis:
    """Add the transfer tables and their notes, if a first language was given."""
    if prepared.transfer_plan is None:
        return analysis
    plan = prepared.plan
    pulls, examples = analyze_transfer(
        prepared.transfer_plan,
        encoded,
        plan.sample.sentences,
        plan.design,
        plan.units.pair_factory,
        settings,
    )
    analysis = analysis.add_tables(transfer=pulls, transfer_examples=examples)
    return analysis.add_notes(build_transfer_notes(prepared.transfer_plan))


def _explain_words(
    analysis: Analysis,
    prepared: PreparedCorpus,
    encoded: EncodedUses,
    components: SharedComponents,
    settings: Settings,
) -> Analysis:
    """Add the explanation tables, and each use's pattern and map position, if requested."""
    if not settings.explain:
        return analysis
    from lexiscope.comparison.explanation.shared_component_examples import (
        select_shared_component_examples,
    )
    from lexiscope.comparison.explanation.tables import explain_words

    plan = prepared.plan
    tables, use_positions = explain_words(
        analysis.tables, plan, prepared.store, encoded, components, settings
    )
    if components:
        examples = select_shared_component_examples(
            components,
            encoded,
            plan.sample.sentences,
            plan.texts,
            plan.units.group_pairs,
            plan.design.reference,
        )
        tables = replace(tables, general=examples)
    uses = analysis.uses.join(use_positions, on="row", how="left", maintain_order="left")
    return analysis._replace(tables=tables, uses=uses)


def _rate_uses(
    analysis: Analysis, rater: TrainedRater | None, plan: ComparisonPlan, settings: Settings
) -> Analysis:
    """Add the table of rating differences, or a note if the model of `rater` fails."""
    if rater is None:
        return analysis
    from lexiscope.comparison.explanation.ratings import compare_ratings

    try:
        ratings = compare_ratings(
            rater,
            analysis.uses,
            plan.sample.sentences["sentence"],
            plan.units.group_pairs,
            settings,
        )
    except ModelError as error:  # the comparison itself is complete, and must not be lost
        return analysis.add_notes([f"There are no ratings. {error}"])
    return analysis.add_tables(ratings=ratings)


def _build_evidence(plan: ComparisonPlan, uses: pl.DataFrame) -> Evidence:
    """Select the columns of the texts, the sampled sentences and `uses` that are stored."""
    texts = plan.texts.select("text", "group", "author", "topic", "source")
    return Evidence(
        texts=texts.with_columns(plan.units.texts["unit"]).lazy(),
        sentences=plan.sample.sentences.lazy(),
        uses=uses.drop("row", "length", "control_code").lazy(),
    )
