"""The results of a comparison: its tables, its sample and its metadata."""

from dataclasses import dataclass, fields
from enum import StrEnum
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from lexiscope.comparison.corpus.store import CorpusStore
from lexiscope.comparison.embedding_space import EmbeddingSpace
from lexiscope.comparison.methods import IS_POOLED_FOR_EXPLANATION, SIGNIFICANCE_LEVEL, MethodSpec
from lexiscope.comparison.profiling.discriminant import Norms
from lexiscope.comparison.run_metadata import RunMetadata

# Table 1 of Aoyama's paper has no word rarer than this, and small samples inflate the score.
MIN_USES_TO_RANK = 10

WORDS_SCHEMA = {
    "group": pl.String,
    "word": pl.String,
    "uses": pl.Int64,
    "reference_uses": pl.Int64,
    **dict.fromkeys(("score", "inter", "intra", "shift", "shift_low", "shift_high"), pl.Float64),
    **dict.fromkeys(("breadth", "apd", "p", "q"), pl.Float64),
    "note": pl.String,
    **dict.fromkeys(("own_shift", "own_shift_low", "own_shift_high", "p_any", "q_any"), pl.Float64),
}
# The columns of a word table on word choice. They are null if they were not computed.
WORD_CHOICE_SCHEMA = {
    **dict.fromkeys(("misfit", "misfit_low", "misfit_high", "shrunk_misfit"), pl.Float64),
    **dict.fromkeys(("misfit_p", "misfit_q", "misfit_p_any", "misfit_q_any"), pl.Float64),
    "substitute": pl.String,
}
KEYNESS_SCHEMA = {
    **dict.fromkeys(("group", "word"), pl.String),
    **dict.fromkeys(("count", "reference_count", "authors", "reference_authors"), pl.Int64),
    **dict.fromkeys(("log_ratio", "log_ratio_low", "log_ratio_high"), pl.Float64),
    **dict.fromkeys(("log_likelihood", "p", "q", "own_shift"), pl.Float64),
    "note": pl.String,
}
IS_SIGNIFICANT = pl.min_horizontal("q", "q_any") < SIGNIFICANCE_LEVEL
LOG_LIKELIHOOD_THRESHOLD = 15.13  # p < 0.0001 if all uses were independent
# A group that has no q-value falls back on the conventional log-likelihood threshold.
IS_KEY = (
    pl.when(pl.col("q").count().over("group") > 0)
    .then((pl.col("q") < SIGNIFICANCE_LEVEL).fill_null(False))
    .otherwise(pl.col("log_likelihood") > LOG_LIKELIHOOD_THRESHOLD)
)
KEYNESS_LOG_RATIO = pl.coalesce("^controlled_log_ratio$", "log_ratio")
GROUPS_SCHEMA = {
    "group": pl.String,
    "words": pl.Int64,
    "uses": pl.Int64,
    **dict.fromkeys(("score", "shift", "shift_low", "shift_high", "p"), pl.Float64),
    "note": pl.String,
}


class Finding(StrEnum):
    """The classification of a word in the `finding` column.

    It combines the tests of the word-specific shift and misfit, the test of any difference, and the
    test without topic control.
    """

    USAGE = "usage"  # the word-specific shift is significant
    TASK = "task"  # it is, but the writing task accounts for it
    WORD_CHOICE = "word choice"  # it is not, but the word-specific misfit is
    INCONCLUSIVE = "inconclusive"  # the shift is significant, and may or may not be word-specific
    GENERAL = "general"  # the shift is significant, and is mostly the shared component
    TOPIC = "may be topic"  # significant only without the control for topic
    USAGE_OR_TOPIC = "usage or topic"  # the same, where topic cannot be controlled
    NONE = "none"


class SubstituteKind(StrEnum):
    """The relation of a substitute to the word, in the `kind` column of `substitutes`."""

    FORM = "form"  # another form of the same lemma: a matter of grammar
    WORD = "word"  # another lemma: a matter of vocabulary


class Trajectory(StrEnum):
    """The trend of a word's shift across ordered levels, in the `course` column."""

    CONVERGES = "converges"
    NARROWS = "nears, but stays apart"
    APART = "stays apart"
    DIVERGES = "diverges"
    UNCLEAR = "no clear trend"
    NEARS = "nears; untested at the top"
    UNTESTED = "untested at the top"


class Specificity(StrEnum):
    """Whether a word's difference is specific to one value of `by` or is shared by all."""

    PARTICULAR = "particular"
    SHARED = "shared by all"
    UNSURE = "differs, perhaps not alone"


class TrendTest(StrEnum):
    """The kind of a test across ordered levels, in the `test` column of `trend`."""

    LINEAR = "trend"
    LENGTH_MATCHED = "trend at matched length"
    UPTURN = "upturn"


class CurveTest(StrEnum):
    """The property in which two curves are compared, in the `test` column of `curves`."""

    HEIGHT = "height"
    SLOPE = "slope"


class ExampleKind(StrEnum):
    """The criterion by which an example was chosen, in the `kind` column of `examples`."""

    TYPICAL = "typical"  # near its own side's centroid
    DIFFERENT = "different"  # far along the difference between the sides


class TransferFinding(StrEnum):
    """The classification of a word's pull towards its first-language equivalent."""

    TRANSFER = "transfer"
    PULLED = "pulled"  # there are no other learners to compare with
    SHARED = "pulled, but not beyond other learners"
    UNSPECIFIC = "as much towards other words"
    NONE = "none"


@dataclass(frozen=True)
class Tables:
    """The result tables. Each is saved under its field's name, and docs/comparing.md describes it.

    `schemas.TABLE_SCHEMAS` lists their columns.
    """

    corpus: pl.DataFrame
    words: pl.DataFrame
    groups: pl.DataFrame
    pooled: pl.DataFrame | None = None  # with several groups
    trend: pl.DataFrame | None = None  # with levels
    keyness: pl.DataFrame | None = None  # except for marked uses
    substitutes: pl.DataFrame | None = None  # if the model has a masked-LM head
    balance: pl.DataFrame | None = None  # with imbalanced or controlled covariates
    confounds: pl.DataFrame | None = None
    curves: pl.DataFrame | None = None  # with `by`
    particular: pl.DataFrame | None = None
    transfer: pl.DataFrame | None = None  # with a first language
    layers: pl.DataFrame | None = None
    layer_groups: pl.DataFrame | None = None
    contrasts: pl.DataFrame | None = None  # this and the rest need `settings.explain`
    patterns: pl.DataFrame | None = None
    collocates: pl.DataFrame | None = None
    cooccurring: pl.DataFrame | None = None
    examples: pl.DataFrame | None = None
    topics: pl.DataFrame | None = None
    ratings: pl.DataFrame | None = None
    general: pl.DataFrame | None = None
    transfer_examples: pl.DataFrame | None = None

    def to_dict(self, *names: str) -> dict[str, pl.DataFrame]:
        """Return the tables in `names`, or all tables if `names` is empty, omitting absent ones."""
        requested = names or (field.name for field in fields(self))
        return {name: table for name in requested if (table := getattr(self, name)) is not None}

    @property
    def overall(self) -> pl.DataFrame:
        """The word table that compares all the other groups together with the reference."""
        return self.words if self.pooled is None else self.pooled

    @property
    def all_words(self) -> pl.DataFrame:
        """The rows of `words`, followed by those of `pooled` if it exists."""
        return pl.concat(self.to_dict("words", "pooled").values(), how="diagonal")


class Evidence(NamedTuple):
    """The sampled uses with their sentences and texts. The frames are lazy, as they can be large.

    `uses["sentence"]` is a row index into `sentences`, and `sentences["text"]` matches
    `texts["text"]`. `schemas.EVIDENCE_SCHEMAS` lists the columns.
    """

    texts: pl.LazyFrame
    sentences: pl.LazyFrame
    uses: pl.LazyFrame

    def select_explained_uses(self) -> pl.LazyFrame:
        """Return the uses that the explanation tables count, or all if there are no such tables.

        With such tables, `pooled` is narrowed to the pooled sample that they count.
        """
        if "pattern" not in self.uses.collect_schema():
            return self.uses
        return self.uses.drop_nulls("pattern").with_columns(IS_POOLED_FOR_EXPLANATION)


@dataclass(frozen=True, repr=False, eq=False)
class ComparisonResults:
    """Everything that `run_comparison` produces and that a saved comparison holds."""

    record: RunMetadata
    tables: Tables
    evidence: Evidence
    corpus: CorpusStore
    norms: Norms
    space: EmbeddingSpace | None  # the transform that was applied to the vectors
    directory: Path | None = None  # set if the results were loaded from disk
    has_full_corpus: bool = True  # False if `corpus` holds at most the sampled sentences

    @property
    def method(self) -> MethodSpec:
        """The specification of the method that was run."""
        return self.record.settings.method_spec

    @property
    def overall_group(self) -> str:
        """The group name of `tables.overall`, which may be empty once rare words are redacted."""
        design = self.record.design
        return design.groups[0] if self.tables.pooled is None else design.pooled

    def get_extreme_words(self, count: int = 10) -> tuple[pl.DataFrame, pl.DataFrame]:
        """Return up to `count` rows each of the most similar and the most different words.

        Words with fewer than `MIN_USES_TO_RANK` uses on a side are excluded, unless that leaves
        none. Each frame has at most half of the words, rounded up, and no word is in both. If the
        measure is `shift`, the most different words are in the order of `tables.overall`, with the
        significant ones first.
        """
        scored = self.tables.overall.drop_nulls(self.method.measure).sort(
            self.method.measure, "word"
        )
        frequent = scored.filter(pl.min_horizontal("uses", "reference_uses") >= MIN_USES_TO_RANK)
        ranked = frequent if len(frequent) else scored
        count = min(count, -(-len(ranked) // 2))
        most_different = ranked.reverse()
        if self.method.measure == "shift":  # keep the order of `words`: significant words first
            most_different = self.tables.overall.join(
                ranked, on="word", how="semi", maintain_order="left"
            )
        most_different = most_different.head(count)
        others = ranked.join(most_different, on="word", how="anti", maintain_order="left")
        return others.head(count), most_different


def conform_to_schema(table: pl.DataFrame, schema: dict[str, Any]) -> pl.DataFrame:
    """Return `table` with the columns of `schema` first, cast to their types.

    Missing columns are filled with nulls, and columns outside `schema` follow unchanged.
    """
    schema_columns = [
        (pl.col(name) if name in table.columns else pl.lit(None)).cast(dtype).alias(name)
        for name, dtype in schema.items()
    ]
    return table.select(*schema_columns, pl.exclude(*schema))


def add_word_choice_columns(words: pl.DataFrame) -> pl.DataFrame:
    """Return `words` with each missing column of `WORD_CHOICE_SCHEMA` appended, as nulls."""
    return words.with_columns(
        pl.lit(None, dtype).alias(name)
        for name, dtype in WORD_CHOICE_SCHEMA.items()
        if name not in words.columns
    )
