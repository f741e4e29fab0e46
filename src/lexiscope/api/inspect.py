"""The public function `inspect`, which reads a corpus and plans a comparison without a model."""

from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any

import polars as pl

from lexiscope.api.arguments import (
    Inputs,
    UserTable,
    contains_pandas_frame,
    convert_to_user_table,
    flatten_inputs,
)
from lexiscope.api.comparison_settings import (
    build_settings,
    check_comparison_options,
    choose_default_model,
)
from lexiscope.api.decorators import expand_options
from lexiscope.comparison.corpus.indexing import open_corpus_index
from lexiscope.comparison.design.plan import ComparisonPlan, build_plan
from lexiscope.comparison.inference.imbalance import (
    build_covariate_balance_table,
    find_imbalanced_covariates,
)
from lexiscope.comparison.inference.tables import build_corpus_table
from lexiscope.comparison.settings import Settings
from lexiscope.encoding import EncoderOptions
from lexiscope.errors import InputError
from lexiscope.inputs.corpus import Corpus
from lexiscope.inputs.stream import UngroupedPolicy
from lexiscope.language.identification import select_language
from lexiscope.listeners import rephrase_message
from lexiscope.options import InspectOptions
from lexiscope.output.text.confound_warnings import (
    OVERCONTROL_WARNING,
    append_control_advice,
    pivot_balance_table,
)
from lexiscope.output.text.summary import describe_design, list_limitations
from lexiscope.stats.design import MIN_TEST_AUTHORS

if TYPE_CHECKING:
    from lexiscope.comparison.cost_estimate import Workload

SAMPLE_LENGTH = 200
MAX_DISPLAYED_GROUPS = 5  # beyond it, only the reference and the least similar group are shown


@dataclass(frozen=True, repr=False)
class Inspection:
    """What `inspect` read."""

    inputs: list[dict[str, Any]]  # name, format, columns, texts, and what was skipped, by reason
    groups: UserTable  # with `testable_words` and `tells_topic`, against the reference
    samples: UserTable  # group, source, text: the start of a text of each group, as it was cleaned
    reference: str | None
    topics: str | None  # "given", "induced" or "none"
    notes: list[str]
    lang: str
    design: str  # the columns, the order and the language that were taken, in a line
    uneven: dict[str, UserTable]  # the texts by the values of each column that is unevenly spread
    topic_names: list[str]
    order: list[str]  # all the groups, before `by` splits them
    levels: list[str]  # those whose order means something
    covariates: list[str]  # the other columns, which `control` and `by` can take
    limits: list[str]  # what a comparison of this design cannot show
    obstacle: str | None  # why nothing can be compared, if so
    _plan_error: InputError | None = None
    _create_workload: Callable[[], Workload] | None = None

    def forecast(self, model: str | None = None) -> dict[str, Any]:
        """Estimate the `seconds` of comparing, and the megabytes of the `downloads` for `model`.

        The time is for this processor, with no vector cached. Any model other than DistilBERT is
        taken to have BERT's size.
        """
        if self._create_workload is None:
            raise self._plan_error or InputError(str(self.obstacle))
        workload = self._create_workload()
        model_name = model or workload.settings.encoder.model
        return {
            "seconds": workload.estimate_seconds(model_name),
            "downloads": workload.get_download_sizes(model_name),
        }

    def __repr__(self) -> str:
        return "\n".join([self.design, repr(self.groups), *self.notes])

    def _repr_html_(self) -> str:
        from markupsafe import Markup

        notes = "".join(Markup("<p>{}</p>").format(note) for note in (self.design, *self.notes))
        return f"{self.groups._repr_html_()}{self.samples._repr_html_()}{notes}"


@expand_options
def inspect(*inputs: Inputs, options: InspectOptions) -> Inspection:
    """Read the `inputs` as `compare` would, and say what a comparison of them could show."""
    sources = flatten_inputs(inputs)
    requested_reference = options.reference or ""
    check_comparison_options(options)
    corpus = Corpus(
        sources, options, ungrouped=UngroupedPolicy.ALLOW_INPUTS, reference=requested_reference
    )
    language = select_language(corpus.iterate_sample_texts(), options.lang)
    encoder_options = EncoderOptions(model=choose_default_model(options, language.code))
    settings = build_settings(options, lang=language.code, encoder=encoder_options)
    plan = plan_error = None
    with open_corpus_index(corpus, settings) as (corpus_index, report):
        summary = report.corpus_summary
        reference = requested_reference or _choose_default_reference(summary.groups)
        try:
            plan = build_plan(corpus_index, report, replace(settings, reference=reference))
        except InputError as error:
            if requested_reference or options.by:
                raise
            plan_error = error
        group_names = plan.groups if plan and plan.design.by else summary.groups
        texts = plan.texts if plan else corpus_index.texts
        groups = build_corpus_table(texts, group_names)
        samples = _sample_texts(texts, corpus_index.iterate_sentences(), group_names)
    if plan:
        testability = _summarize_testability(plan)
        groups = groups.join(testability, on="group", how="left", maintain_order="left")
    uneven = _tabulate_imbalances(plan) if plan and settings.method_spec.runs_tests else {}
    notes = [*summary.notes, *(plan or report).notes]
    if plan_error:
        notes.append(f"As it stands, this cannot be compared. {plan_error}")
    notes += [
        append_control_advice(f"“{name}” is spread unevenly over the groups.", name)
        for name in uneven
    ]
    notes += [OVERCONTROL_WARNING] * bool(uneven)
    as_pandas = contains_pandas_frame(sources)
    return Inspection(
        inputs=[asdict(record) for record in summary.records],
        groups=convert_to_user_table(groups, as_pandas),
        samples=convert_to_user_table(samples, as_pandas),
        reference=plan.design.reference if plan else None,
        topics=plan.design.topics if plan else None,
        notes=[rephrase_message(str(note)) for note in notes],
        lang=language.code,
        design=describe_design(
            [record.columns for record in summary.records], plan.design if plan else None, language
        ),
        uneven={name: convert_to_user_table(table, as_pandas) for name, table in uneven.items()},
        topic_names=plan.design.topic_names if plan else [],
        order=summary.groups,
        levels=summary.scale,
        covariates=list(report.covariates),
        limits=list_limitations(plan.design, settings.method_spec, groups) if plan else [],
        obstacle=str(plan_error) if plan_error else None,
        _plan_error=plan_error,
        _create_workload=partial(_estimate_workload, plan, settings) if plan else None,
    )


def _estimate_workload(plan: ComparisonPlan, settings: Settings) -> Workload:
    """Return the work that running `plan` would take."""
    from lexiscope.comparison.cost_estimate import Workload  # it imports the raters

    return Workload.from_plan(plan, settings)


def _choose_default_reference(group_names: list[str]) -> str:
    """Return the group called "native", or else the last of `group_names`."""
    return next((name for name in group_names if name.casefold() == "native"), group_names[-1])


def _tabulate_imbalances(plan: ComparisonPlan) -> dict[str, pl.DataFrame]:
    """Return, for each unevenly distributed column, a table of its values by group.

    With more than `MAX_DISPLAYED_GROUPS` groups, a table has only the reference and the least
    similar group.
    """
    covariates, controls = plan.covariates, plan.design.controls
    imbalances = find_imbalanced_covariates(covariates, controls, plan.units)
    balance = build_covariate_balance_table(
        imbalances, covariates, controls, plan.units.texts, plan.groups
    )
    if balance is None:
        return {}
    has_many_groups = len(plan.groups) > MAX_DISPLAYED_GROUPS
    return {
        imbalance.column.name: pivot_balance_table(
            balance,
            imbalance.column.name,
            [plan.groups[0], imbalance.pair.name] if has_many_groups else plan.groups,
        )
        for imbalance in imbalances
    }


def _sample_texts(
    texts: pl.DataFrame, sentence_batches: Iterable[pl.DataFrame], group_names: list[str]
) -> pl.DataFrame:
    """Return `group, source, text`: the start of the first of `texts` in each of `group_names`."""
    is_first = pl.col("group").is_first_distinct()
    first_texts = texts.filter(is_first).select("text", "group", "source")
    sentences = pl.concat(
        batch.select("text", "sentence").join(
            first_texts, on="text", how="semi", maintain_order="left"
        )
        for batch in sentence_batches
    )
    opening = pl.col("sentence").head(SAMPLE_LENGTH).str.join(" ").str.head(SAMPLE_LENGTH)
    return (
        first_texts.join(sentences.group_by("text").agg(opening), on="text")
        .sort(pl.col("group").cast(pl.Enum(group_names)))
        .select("group", "source", text="sentence")
    )


def _summarize_testability(plan: ComparisonPlan) -> pl.DataFrame:
    """Return `group, testable_words, tells_topic` for each group against the reference."""
    author_counts = (
        plan.sample.uses.group_by("word", "group")
        .agg(pl.n_unique("author"))
        .cast({"word": pl.String, "group": pl.String})
    )
    testable = author_counts.filter(pl.col("author") >= MIN_TEST_AUTHORS)
    words_by_group = {group: set(rows["word"]) for (group,), rows in testable.group_by("group")}
    reference_words = words_by_group.get(plan.design.reference, set())
    rows = []
    for pair in plan.units.group_pairs:
        shared_words = set(pair.words) & words_by_group.get(pair.name, set()) & reference_words
        word_count = len(shared_words) if pair.has_overlap else 0
        rows.append((pair.name, word_count, not pair.is_confounded_with_topic))
    return pl.DataFrame(rows, ["group", "testable_words", "tells_topic"], orient="row")
