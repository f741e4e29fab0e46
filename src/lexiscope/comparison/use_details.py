"""The individual uses behind a page's counts, with the features that each is counted for."""

from collections.abc import Sequence
from typing import NamedTuple

import polars as pl

from lexiscope.comparison.corpus.store import CorpusPart
from lexiscope.comparison.explanation.collocations import locate_word_indices
from lexiscope.comparison.explanation.features import extract_features
from lexiscope.comparison.results import ComparisonResults, Evidence, Tables
from lexiscope.comparison.search import compute_rates, iterate_uses
from lexiscope.language import Language
from lexiscope.language.queries.parsing import Query

_USE_KEYS = ("word", "number", "start", "end")
_SUBSAMPLE_DIVISOR = 5  # a query with no sample and too many matches gets `max_uses` / 5 of them

# The feature values that the contrasts, patterns and substitutes count.
# A word's rows are numbered from 0.
REPORTED_FEATURES_SCHEMA = dict.fromkeys(("word", "feature", "value"), pl.String)
# `words` has the sentence's words as they are counted, joined by spaces.
DETAIL_SENTENCES_SCHEMA = {"text": pl.UInt32, "sentence": pl.String, "words": pl.String}
# `sentence` is a row index, and `first` and `last` are indices among that sentence's words.
# `traits` lists the numbers of the word's reported features that the use has. A `sampled` use also
# has `group`, `pooled` and `topic`, with explanations `pattern`, `x` and `y`, and
# with word choice `substitute`.
DETAIL_USES_SCHEMA = {
    "word": pl.String,
    **dict.fromkeys(("start", "end"), pl.UInt32),
    "sampled": pl.Boolean,
    **dict.fromkeys(("sentence", "first", "last"), pl.UInt32),
    "traits": pl.List(pl.Int64),
}


class UseDetails(NamedTuple):
    """The uses of some queries. `uses` and `sentences` have no columns if there are none."""

    uses: pl.DataFrame  # DETAIL_USES_SCHEMA
    sentences: pl.DataFrame  # DETAIL_SENTENCES_SCHEMA
    features: pl.DataFrame  # REPORTED_FEATURES_SCHEMA
    rates: pl.DataFrame | None  # RATES_SCHEMA; None if the corpus was not searched
    is_complete: bool  # whether these are all the uses in the corpus


def collect_use_details(
    results: ComparisonResults, queries: Sequence[Query], max_uses: int, *, search: bool
) -> UseDetails:
    """Return the uses of `queries`, with their sentences and reported features.

    All uses are returned if `search` is set and there are at most `max_uses`. Otherwise the sampled
    uses are returned, or a pseudorandom subset of the matches if no query has a sample.
    """
    names = [query.name for query in queries]
    uses = locate_sampled_uses(results.evidence, names, max_uses)
    rates, is_complete = None, False
    if search:
        matches, rates, is_complete = _search_uses(
            results, queries, max_uses, keep_subsample=uses.is_empty()
        )
        uses = uses.join(matches, on=_USE_KEYS, how="full", coalesce=True)
    features = _list_reported_features(results.tables).filter(pl.col("word").is_in(names))
    language = results.record.settings.language
    parts = [
        _describe_part_uses(part, part_uses, features, language)
        for part, part_uses in results.corpus.partition_spans(uses)
    ]
    if not parts:
        return UseDetails(pl.DataFrame(), pl.DataFrame(), features, rates, is_complete)
    uses, sentences = (pl.concat(frames) for frames in zip(*parts, strict=True))
    uses = uses.with_columns(sentence=sentences["number"].search_sorted(uses["number"]))
    uses = uses.sort(_USE_KEYS).drop("number")
    return UseDetails(uses, sentences.drop("number"), features, rates, is_complete)


def select_sampled_uses(
    evidence: Evidence, words: list[str], max_uses: int | None = None
) -> pl.DataFrame:
    """Return the uses of `words` that the explanations count, flagged `sampled`.

    If there are more than `max_uses`, every word and group is cut at the same number of uses.
    """
    word = pl.col("word").cast(pl.String)
    uses = evidence.select_explained_uses().filter(word.is_in(words)).collect()
    if max_uses is not None and len(uses) > max_uses:
        # Within a word and group the order is random, so a prefix is a fair sample.
        position = uses.select(pl.int_range(pl.len()).over("word", "group")).to_series()
        uses = uses.filter(position < position.sort()[max_uses])
    columns = ("sentence", "start", "end", "group", "pooled", "topic", "^(pattern|x|y|substitute)$")
    return uses.select(word, *columns, sampled=True)


def locate_sampled_uses(
    evidence: Evidence, words: list[str], max_uses: int | None = None
) -> pl.DataFrame:
    """Return `select_sampled_uses`, with each sentence's corpus `number` in place of `sentence`."""
    uses = select_sampled_uses(evidence, words, max_uses)
    numbers = evidence.sentences.select(pl.col("number").gather(uses["sentence"])).collect()
    return uses.drop("sentence").with_columns(numbers["number"].cast(pl.UInt32))


def _search_uses(
    results: ComparisonResults, queries: Sequence[Query], max_uses: int, *, keep_subsample: bool
) -> tuple[pl.DataFrame, pl.DataFrame, bool]:
    """Return the uses of `queries` in the corpus, their rates, and whether the uses are complete.

    If there are more than `max_uses`, none is returned, or a subsample if `keep_subsample`. The
    rates always count all of them.
    """
    subsample_size = max_uses // _SUBSAMPLE_DIVISOR if keep_subsample else 0
    use_frames, count_frames, total_count = [], [], 0
    for part, spans in iterate_uses(results, queries):
        locations = part.sentences.select("number", "text")[spans["sentence"]]
        uses = spans.select("word", "start", "end").hstack(locations)
        count_frames.append(uses.group_by("word", "text").len("count"))
        use_frames.append(uses.select(_USE_KEYS))
        total_count += len(uses)
        if total_count > max_uses:
            random_key = pl.struct("number", "start").hash()
            use_frames = [pl.concat(use_frames).bottom_k(subsample_size, by=random_key)]
    texts = results.evidence.texts.select("text", "group", "unit").collect()
    counts = pl.concat(count_frames).join(texts, on="text")
    rates = compute_rates(counts, [query.name for query in queries], results)
    return pl.concat(use_frames), rates, total_count <= max_uses and results.has_full_corpus


def _list_reported_features(tables: Tables) -> pl.DataFrame:
    """Return the feature values of the contrasts, patterns' phrases and substitutes, sorted."""
    frames = [pl.DataFrame(schema=REPORTED_FEATURES_SCHEMA)]
    for table in tables.to_dict("contrasts", "patterns").values():
        renamed = table.rename({"phrase_feature": "feature", "phrase_value": "value"}, strict=False)
        if "feature" in renamed.columns:
            frames.append(renamed.select(*REPORTED_FEATURES_SCHEMA).drop_nulls())
    if tables.substitutes is not None:
        frames.append(
            tables.substitutes.select("word", feature=pl.lit("substitute"), value="substitute")
        )
    return pl.concat(frames).unique().sort(pl.all())


def _describe_part_uses(
    part: CorpusPart, uses: pl.DataFrame, features: pl.DataFrame, language: Language
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Add `first`, `last` and `traits` to the `uses` in `part`, and return them with sentences."""
    uses = uses.with_row_index("use")
    sentence_indices = uses["sentence"].unique().sort()
    words = part.tokens.select("sentence", "start", "end", "word").drop_nulls()
    words = words.filter(pl.col("sentence").is_in(sentence_indices.implode()))
    word_indices = locate_word_indices(uses, words)
    sentence_offsets = words["sentence"].search_sorted(word_indices["sentence"], side="left")
    word_indices = word_indices.select("use", pl.col("first", "last") - sentence_offsets)
    for table in (word_indices, _match_features(part, uses, features, language)):
        uses = uses.join(table, on="use", how="left")
    sentences = part.sentences[sentence_indices].with_columns(row=sentence_indices)
    joined_words = words.group_by(row="sentence").agg(words=pl.col("word").str.join(" "))
    sentences = sentences.join(joined_words, on="row", how="left", maintain_order="left")
    return uses.drop("use"), sentences.drop("row")


def _match_features(
    part: CorpusPart, uses: pl.DataFrame, features: pl.DataFrame, language: Language
) -> pl.DataFrame:
    """Return each `use` that has any of its word's `features`, with their numbers as `traits`."""
    uses = uses.join(features, on="word", how="semi")
    if uses.is_empty():
        return pl.DataFrame(schema={"use": pl.UInt32, "traits": pl.List(pl.Int64)})
    values = extract_features(part.tokens, uses, language).hstack(
        uses.select("use", "word", "^substitute$")
    )
    numbered = features.with_columns(traits=pl.int_range(pl.len()).over("word"))
    matches = pl.concat(
        values.join(rows, left_on=["word", feature], right_on=["word", "value"]).select(
            "use", "traits"
        )
        for (feature,), rows in numbered.group_by("feature")
    )
    return matches.sort("traits").group_by("use").agg("traits")
