"""The table of the words that the model expects where a group's word fits badly."""

from collections.abc import Sequence

import polars as pl

from lexiscope.comparison.design.group_pairs import GroupPair
from lexiscope.comparison.results import SubstituteKind, conform_to_schema
from lexiscope.comparison.word_choice.schemas import SUBSTITUTES_SCHEMA
from lexiscope.language import Language

MAX_SUBSTITUTES = 3  # per word and group
MIN_SUBSTITUTE_AUTHORS = 2  # for a substitute other than the leading one


def build_substitute_table(
    uses: pl.DataFrame, pairs: Sequence[GroupPair], reference: str, language: Language
) -> pl.DataFrame:
    """Return each word's substitutes in each of `pairs`, in `SUBSTITUTES_SCHEMA`.

    `uses` has the columns of `USE_SCORES_SCHEMA`. Substitutes are ranked by their mean weight in
    the group's uses minus that in the reference's, where a use gives its `alternative` the product
    of its score and that word's probability. The counts are those of the column `substitute`.
    """
    uses = uses.with_columns(pl.col("word").cast(pl.String))
    reference_totals, reference_counts = _count_substitutes(
        uses.filter(pl.col("group").to_physical() == 0), "reference_"
    )
    tables = []
    for pair in pairs:
        is_target = pair.build_side_filters(reference)[pair.name]
        totals, counts = _count_substitutes(
            uses.filter(is_target, pl.col("word").is_in(list(pair.words))), ""
        )
        tables.append(counts.join(totals, on="word").with_columns(group=pl.lit(pair.name)))
    excess = (pl.col("weight") - pl.col("reference_weight")).round(9)
    rank = pl.int_range(1, pl.len() + 1).over("group", "word")
    group_order = pl.col("group").cast(pl.Enum([pair.name for pair in pairs]))
    table = (
        pl.concat(tables)
        .join(reference_totals, on="word", how="left")
        .join(reference_counts, on=["word", "substitute"], how="left")
        .with_columns(pl.col("^reference_.*$").fill_null(0))
        .sort("word", group_order, -excess, "substitute")
        .filter((rank == 1) | ((excess > 0) & (pl.col("authors") >= MIN_SUBSTITUTE_AUTHORS)))
        .with_columns(
            rank=rank,
            share=pl.col("uses") / pl.col("of_uses"),
            reference_share=(pl.col("reference_uses") / pl.col("reference_of_uses")).fill_nan(None),
        )
        .filter(pl.col("rank") <= MAX_SUBSTITUTES)
    )
    kinds = [
        _classify_substitute(word, substitute, language)
        for word, substitute in table.select("word", "substitute").rows()
    ]
    table = table.with_columns(kind=pl.Series(kinds, dtype=pl.String))
    return conform_to_schema(table, SUBSTITUTES_SCHEMA).select(*SUBSTITUTES_SCHEMA)


def _count_substitutes(uses: pl.DataFrame, prefix: str) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Return each word's `of_uses`, and its substitutes' `uses`, `authors` and `weight`.

    Those four names get `prefix`.
    """
    is_counted = pl.col("substitute").is_not_null()
    weight = pl.col("misfit").cast(pl.Float64) * pl.col("probability") / pl.len().over("word")
    counts = (
        uses.with_columns(weight=weight)
        .drop_nulls("alternative")
        .group_by("word", "alternative")
        .agg(
            is_counted.sum().alias(f"{prefix}uses"),
            pl.col("author").filter(is_counted).n_unique().alias(f"{prefix}authors"),
            pl.sum("weight").alias(f"{prefix}weight"),
        )
    )
    totals = uses.group_by("word").len(f"{prefix}of_uses")
    return totals, counts.rename({"alternative": "substitute"})


def _classify_substitute(word: str, substitute: str, language: Language) -> str | None:
    """Return the `SubstituteKind` of `substitute`, or None if `language` has no dictionary."""
    if not language.dictionary:
        return None
    shares_lemma = any(
        language.is_form_of(form, lemma)
        for form, other in ((word, substitute), (substitute, word))
        for lemma in {other, language.lemmatize(other)}
    )
    return (SubstituteKind.FORM if shares_lemma else SubstituteKind.WORD).value
