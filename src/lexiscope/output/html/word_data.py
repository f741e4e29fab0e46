"""The JSON behind a word's view, for every word of a report or for one query in the app."""

import json
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import polars as pl
import polars.selectors as cs

from lexiscope.comparison.explanation.collocations import MIN_COLLOCATE_CONTRAST
from lexiscope.comparison.results import ComparisonResults, Evidence
from lexiscope.comparison.search import resolve_query
from lexiscope.comparison.use_details import collect_use_details, select_sampled_uses
from lexiscope.language.queries.parsing import Query
from lexiscope.output.html.serialization import join_json_members, serialize_columns
from lexiscope.output.word_tables import select_word_tables

MAX_IN_MEMORY_WORDS = 2_000_000  # The largest corpus to embed in a page or keep in memory.
MAX_CONCORDANCE_LINES = 100_000  # The most lines that the app sends for one query.
MAP_RESOLUTION = 200  # Map coordinates are rounded to integers from 0 to this.
_EXPLANATION_TABLES = (
    "contrasts",
    "patterns",
    "collocates",
    "cooccurring",
    "topics",
    "ratings",
    "examples",
    "substitutes",
)


class WordData(NamedTuple):
    """The serialized data of some words, which share one table of sentences."""

    words: dict[str, str]  # Each word's tables, as a JSON object.
    sentences: str  # The sentences that those words' uses refer to, as JSON.


def is_corpus_embeddable(results: ComparisonResults) -> bool:
    """Return whether `results` has the full corpus, with at most `MAX_IN_MEMORY_WORDS` words."""
    return results.has_full_corpus and results.tables.corpus["words"].sum() <= MAX_IN_MEMORY_WORDS


def preload_for_queries[F: ComparisonResults](results: F) -> F:
    """Return `results` with the corpus and the sample decoded in memory, if the corpus is small."""
    if not is_corpus_embeddable(results):
        return results
    evidence = Evidence(*(frame.collect().lazy() for frame in results.evidence))
    return replace(results, corpus=results.corpus.load_into_memory(), evidence=evidence)


def serialize_query_result(
    results: ComparisonResults, query_text: str, *, search: bool = True
) -> str:
    """Return the JSON of the view of `query_text`, from the sample alone unless `search`.

    The number of uses is limited by `MAX_CONCORDANCE_LINES`.
    """
    query = resolve_query(results, query_text)
    data = serialize_word_data(results, [query], MAX_CONCORDANCE_LINES, search=search)
    scores = serialize_columns(results.tables.all_words.filter(word=query.name))
    return join_json_members(
        {"tables": data.words[query.name], "sentences": data.sentences, "scores": scores}
    )


def serialize_word_data(
    results: ComparisonResults,
    queries: Sequence[Query],
    max_uses: int,
    *,
    search: bool,
    quotes: bool = True,
) -> WordData:
    """Return the tables and uses of each of `queries` as JSON, with at most `max_uses` uses in all.

    If `search`, the full corpus is searched, and otherwise only the sample. Unless `quotes`, no
    sentence is included and `search` is ignored. To save space, sentence indexes are delta-encoded
    in the column `step`.
    """
    names = [query.name for query in queries]
    tables = _select_explanation_tables(results, names)
    if not quotes:
        tables["sample"] = _encode_sample(select_sampled_uses(results.evidence, names, max_uses))
        return WordData(_serialize_by_word(names, tables), "null")
    uses, sentences, features, rates, is_complete = collect_use_details(
        results, queries, max_uses, search=search
    )
    tables |= {"traits": features} | ({} if rates is None else {"rates": rates})
    if len(uses):
        uses = uses.with_columns(at=pl.int_range(pl.len()).over("word"))
        sentence_index = pl.col("sentence").cast(pl.Int64)
        tables["sample"] = _encode_sample(uses.filter("sampled"))
        tables["uses"] = uses.select(
            *("word", "start", "first", pl.col("traits").fill_null([])),
            length=pl.col("end") - pl.col("start"),
            further=pl.col("last") - pl.col("first"),
            step=pl.when(pl.col("at") > 0).then(sentence_index.diff()).otherwise(sentence_index),
        )
    sentences_json = _serialize_sentences_and_texts(sentences, results.evidence.texts, is_complete)
    return WordData(_serialize_by_word(names, tables), sentences_json)


def _select_explanation_tables(
    results: ComparisonResults, words: list[str]
) -> dict[str, pl.DataFrame]:
    """Return the headlines and explanation tables of `words`, as the page reads them.

    Derivable shares and the contrasts' sentences are omitted, and the collocates' scores are
    reduced to a flag and a rank.
    """
    _, headlines, contrast_lines, tables = select_word_tables(results, words, _EXPLANATION_TABLES)
    if contrast_lines is not None:  # The page words each contrast itself, and needs only headings.
        tables["lines"] = contrast_lines.with_columns(
            line=pl.when(pl.col("contrast").is_null()).then("line")
        )
    if "collocates" in tables:  # The page needs only the ranks, not the scores.
        rank = pl.col("contrast").rank("ordinal", descending=True).over("word")
        tables["collocates"] = tables["collocates"].select(
            pl.exclude("log_dice", "contrast"),
            is_close=pl.col("log_dice").is_not_null(),
            telling=pl.when(pl.col("contrast") >= MIN_COLLOCATE_CONTRAST).then(rank),
        )
    return {"headlines": headlines} | {
        name: _drop_derivable_shares(table) for name, table in tables.items()
    }


def _drop_derivable_shares(table: pl.DataFrame) -> pl.DataFrame:
    """Return `table` without its share columns, if the page can compute them from its counts."""
    has_counts = "of_uses" in table.columns and not table["of_uses"].has_nulls()
    return table.drop(cs.contains("share")) if has_counts else table


def _encode_sample(uses: pl.DataFrame) -> pl.DataFrame:
    """Return the sampled `uses` as small integers: group codes, and map coordinates on a grid."""
    axes = pl.col("^[xy]$")
    axis_range = (axes.max() - axes.min()).clip(1e-9)
    return uses.select(
        *("word", "^at$", pl.col("group").to_physical(), pl.col("pooled").cast(pl.UInt8), "topic"),
        pl.col("^pattern$") + 1,
        ((axes - axes.min()) / axis_range * MAP_RESOLUTION).over("word").round().cast(pl.Int32),
    )


def _serialize_sentences_and_texts(
    sentences: pl.DataFrame, all_texts: pl.LazyFrame, is_complete: bool
) -> str:
    """Return the JSON of `sentences` and of their rows in `all_texts`.

    `is_complete` is whether they hold every use in the corpus. The column `text` is renumbered to
    index the included texts.
    """
    members = {"whole": json.dumps(is_complete)}
    if len(sentences):
        text_ids = sentences["text"].unique().sort()
        origins = all_texts.select("text", "group", "author", "topic", "source")
        texts = text_ids.to_frame().join(origins.collect(), on="text", maintain_order="left")
        sentences = sentences.with_columns(text=text_ids.search_sorted(sentences["text"]))
        members |= {
            "sentences": serialize_columns(sentences),
            "texts": serialize_columns(texts.drop("text")),
        }
    return join_json_members(members)


def _serialize_by_word(words: list[str], tables: dict[str, pl.DataFrame]) -> dict[str, str]:
    """Return a JSON object for each of `words`, with its rows of each of `tables` by column."""
    wide = pl.DataFrame({"word": words}, {"word": pl.String})
    for name, table in tables.items():
        lists = table.with_columns(cs.float().fill_nan(None)).group_by("word").agg(pl.all())
        nested = lists.select("word", pl.struct(pl.exclude("word")).alias(name))
        wide = wide.join(nested, on="word", how="left", maintain_order="left")
    return dict(zip(words, wide.write_ndjson().split("\n"), strict=False))
