"""The specifications of the comparison methods `robust`, `aoyama` and `change`."""

from dataclasses import dataclass

import polars as pl

SIGNIFICANCE_LEVEL = 0.05  # the threshold for p-values and q-values
MIN_HEADLINE_AUTHORS = 10  # per side, for a word to be listed first
MAX_EXPLAINED_USES = 300  # per word and group, in explanations and norms
IS_POOLED_FOR_EXPLANATION = pl.col("pooled") & (pl.col("rank") < 2 * MAX_EXPLAINED_USES)


def select_uses_to_explain(uses: pl.DataFrame) -> pl.DataFrame:
    """Keep the first `MAX_EXPLAINED_USES` of each word and group, and a capped pooled sample."""
    is_within_limit = pl.int_range(pl.len()).over("word", "group") < MAX_EXPLAINED_USES
    return uses.with_columns(IS_POOLED_FOR_EXPLANATION).filter(is_within_limit | pl.col("pooled"))


@dataclass(frozen=True, eq=False)
class MethodSpec:
    """The parameters that distinguish one comparison method from the others."""

    measure: str  # the column that holds a word's effect size
    title: str  # the display name of `measure`
    sort_keys: tuple[str | pl.Expr, ...]  # words are sorted by these, descending
    # Significance tests need independent uses: a repeated sentence counts once, drafts are one
    # unit, topics are controlled, and letter case is normalized.
    runs_tests: bool = True
    min_uses: int | None = 100  # per word and group, however many sentences must be encoded
    max_uses: int | None = 300  # the same, from sentences that are encoded anyway
    # The first and last layer, as fractions of the depth of an encoder that has no sense model.
    # None selects the last layer.
    layer_fractions: tuple[float, float] | None = None
    standardizes: bool = False  # whether each dimension is z-scored over running words
    # Whether it scores misfit and substitutes, with DistilBERT as the default encoder.
    tests_word_choice: bool = False
    allows_int8: bool = False  # whether it was validated in int8 with the default encoders
    ranking: str = ""  # a sentence for the methods paragraph
    caveat: str = ""  # a warning that accompanies the results


IS_WELL_ATTESTED = pl.min_horizontal("authors", "reference_authors") >= MIN_HEADLINE_AUTHORS
HAS_SPECIFIC_SHIFT = (pl.col("q") < SIGNIFICANCE_LEVEL).fill_null(False)
HAS_SPECIFIC_MISFIT = (pl.col("misfit_q") < SIGNIFICANCE_LEVEL).fill_null(False)
# The test of misfit needs few uses in the reference, so only the group's authors count for it.
IS_WELL_SUPPORTED = (HAS_SPECIFIC_SHIFT & IS_WELL_ATTESTED) | (
    HAS_SPECIFIC_MISFIT & (pl.col("authors") >= MIN_HEADLINE_AUTHORS)
)
_ROBUST_SORT_KEYS = (
    HAS_SPECIFIC_SHIFT | HAS_SPECIFIC_MISFIT,
    pl.col("finding").is_in(["usage", "word choice"]).fill_null(False),
    IS_WELL_SUPPORTED.fill_null(False),
    pl.max_horizontal("shrunk_shift", "shrunk_misfit"),
    "shift",
)
METHODS = {
    "robust": MethodSpec(
        "shift", "Shift", _ROBUST_SORT_KEYS, tests_word_choice=True, allows_int8=True
    ),
    "aoyama": MethodSpec(
        "score",
        "Score",
        ("score",),
        runs_tests=False,
        min_uses=None,
        max_uses=None,
        caveat="The score tests nothing. Small samples and different topics raise it, and a group "
        "compared with itself does not score zero. The default method allows for both.",
    ),
    "change": MethodSpec(
        "apd",
        "Mean cosine distance (APD)",
        ("apd",),
        layer_fractions=(1 / 3, 2 / 3),
        standardizes=True,
        ranking="Words were ranked by the mean cosine distance between the groups' uses (APD), "
        "with each dimension standardized over running words.",
    ),
}
