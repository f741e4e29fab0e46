"""Every use of one word in a finished comparison, with its features and co-occurring words."""

from typing import NamedTuple

import polars as pl

from lexiscope.comparison.explanation.collocations import count_cooccurring
from lexiscope.comparison.explanation.features import FEATURES, extract_features
from lexiscope.comparison.results import ComparisonResults
from lexiscope.comparison.run_metadata import DesignMetadata
from lexiscope.comparison.search import build_concordance_lines, iterate_uses, join_text_metadata
from lexiscope.comparison.use_details import locate_sampled_uses
from lexiscope.language.queries.parsing import Query

# `pattern` is numbered from 1, and is absent if the comparison has no explanations. A comparison
# with substitutes adds the string column `substitute`.
WORD_LINES_SCHEMA = {
    **dict.fromkeys(("group", "author", "topic", "source", "sentence"), pl.String),
    **dict.fromkeys(("start", "end"), pl.UInt32),
    "pattern": pl.UInt8,
    "unit": pl.UInt32,
    **dict.fromkeys(("sampled", "pooled"), pl.Boolean),
    **dict.fromkeys(FEATURES, pl.String),
}
WORD_COOCCURRING_SCHEMA = {"group": pl.String, "collocate": pl.String, "count": pl.UInt32}


class WordConcordance(NamedTuple):
    """The uses of one word in the whole corpus."""

    lines: pl.DataFrame  # WORD_LINES_SCHEMA
    cooccurring: pl.DataFrame  # WORD_COOCCURRING_SCHEMA: the content words in their sentences


def build_word_concordance(results: ComparisonResults, query: Query) -> WordConcordance:
    """Search the corpus for `query`, and join the sample's labels to the uses that it includes.

    For a marked word, only its marked uses are returned. A sampled use has the sample's topic,
    which may be induced, in place of its text's.
    """
    design, language = results.record.design, results.record.settings.language
    text_groups = results.evidence.texts.select("text", "group").collect()
    line_frames, count_frames = [], []
    for part, spans in iterate_uses(results, [query]):
        lines = build_concordance_lines(part, spans)
        line_frames.append(lines.hstack(extract_features(part.tokens, spans, language)))
        uses = lines.select("text", spans["sentence"], word=pl.lit(query.name))
        words = part.tokens.drop_nulls("word")
        count_frames.append(
            count_cooccurring(uses.join(text_groups, on="text"), words, language.stop_words)
        )

    sampled_uses = locate_sampled_uses(results.evidence, [query.name])
    topic_names = pl.Series(design.topic_names).replace("", None)
    sample_labels = sampled_uses.select(
        *("number", "start", "end", "sampled", "pooled", pl.col("^pattern$") + 1),
        "^substitute$",
        sample_topic=topic_names.gather(sampled_uses["topic"]),
    )
    lines = (
        join_text_metadata(pl.concat(line_frames), results)
        .join(sample_labels, on=["number", "start", "end"], how="left", maintain_order="left")
        .select(
            *("group", "author", pl.coalesce("sample_topic", "topic").alias("topic"), "source"),
            *("sentence", "start", "end", "^pattern$", "unit"),
            pl.col("sampled", "pooled").fill_null(False),
            *FEATURES,
            "^substitute$",
        )
    )
    has_pooled = results.tables.pooled is not None
    return WordConcordance(lines, _sum_counts(pl.concat(count_frames), design, has_pooled))


def _sum_counts(counts: pl.DataFrame, design: DesignMetadata, has_pooled: bool) -> pl.DataFrame:
    """Sum `counts` by group and collocate, and if `has_pooled` for the pooled group too."""
    if has_pooled:
        others = counts.filter(pl.col("group") != design.reference)
        counts = pl.concat([counts, others.with_columns(group=pl.lit(design.pooled))])
    group_order = pl.col("group").cast(pl.Enum([design.reference, *design.groups, design.pooled]))
    totals = counts.group_by("group", "collocate").agg(pl.sum("count"))
    return totals.sort(group_order, "count", "collocate", descending=[False, True, False])
