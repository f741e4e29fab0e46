"""The schemas of a comparison's stored frames, by file name. docs/comparing.md explains them.

Each subpackage defines the schemas of the frames that it builds, and this module collects those
that are stored. In the result tables and in `sentences`, the column `sentence` is a string. In
`uses` it is a row index into `sentences`.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

import polars as pl

from lexiscope.comparison.explanation import schemas as explanation
from lexiscope.comparison.inference import schemas as inference
from lexiscope.comparison.results import (
    GROUPS_SCHEMA,
    KEYNESS_SCHEMA,
    WORD_CHOICE_SCHEMA,
    WORDS_SCHEMA,
)
from lexiscope.comparison.transfer import schemas as transfer
from lexiscope.comparison.word_choice import schemas as word_choice


class StoredSchema(NamedTuple):
    """The columns of a stored frame, each with its Polars data type."""

    required: Mapping[str, Any]  # in the order in which they are stored
    optional: Mapping[str, Any] = {}  # present only with some methods, options or inputs


_WORD_TABLE = StoredSchema(
    required={
        **WORDS_SCHEMA,
        **dict.fromkeys(("count", "reference_count"), pl.Int64),
        **WORD_CHOICE_SCHEMA,
    },
    optional={
        "common": pl.Boolean,  # not in `pooled`
        # Except for marked uses:
        **dict.fromkeys(("per_million", "reference_per_million", "log_ratio"), pl.Float64),
        # With a method that runs tests:
        **dict.fromkeys(("authors", "reference_authors"), pl.Int64),
        **dict.fromkeys(("shrunk_shift", "p_plain", "q_plain", "noise_floor"), pl.Float64),
        "finding": pl.String,
        # In `pooled`, with ordered levels:
        **dict.fromkeys(("trend", "trend_p", "trend_q"), pl.Float64),
        "course": pl.String,
        "word_class": pl.String,  # with explanations
    },
)

# A schema for each field of `Tables`.
TABLE_SCHEMAS = {
    "corpus": StoredSchema(inference.CORPUS_SCHEMA),
    "words": _WORD_TABLE,
    "groups": StoredSchema(
        required={**GROUPS_SCHEMA, "authors": pl.Int64, "sentence_length": pl.Float64},
        optional={
            # With a method that runs tests:
            **dict.fromkeys(("noise_floor", "general_share"), pl.Float64),
            **dict.fromkeys(("matched_shift", "matched_low", "matched_high"), pl.Float64),
            **dict.fromkeys(("shift_words", "matched_words"), pl.Int64),
            **dict.fromkeys(("level", "by"), pl.String),  # with `by`
            **word_choice.GROUP_MISFIT_SCHEMA,  # with `substitutes`
        },
    ),
    "pooled": _WORD_TABLE,
    "trend": StoredSchema(inference.TREND_SCHEMA, optional={"by": pl.String}),
    "keyness": StoredSchema(KEYNESS_SCHEMA, optional={"controlled_log_ratio": pl.Float64}),
    "substitutes": StoredSchema(word_choice.SUBSTITUTES_SCHEMA),
    "balance": StoredSchema(inference.BALANCE_SCHEMA),
    "confounds": StoredSchema(inference.CONFOUNDS_SCHEMA),
    "curves": StoredSchema(inference.CURVES_SCHEMA),
    "particular": StoredSchema(inference.PARTICULAR_SCHEMA),
    "transfer": StoredSchema(transfer.TRANSFER_SCHEMA),
    "layers": StoredSchema(inference.LAYERS_SCHEMA),
    "layer_groups": StoredSchema(inference.LAYER_GROUPS_SCHEMA),
    "contrasts": StoredSchema(explanation.CONTRASTS_SCHEMA),
    "patterns": StoredSchema(explanation.PATTERNS_SCHEMA),
    "collocates": StoredSchema(explanation.COLLOCATES_SCHEMA),
    "cooccurring": StoredSchema(explanation.COOCCURRING_SCHEMA),
    "examples": StoredSchema(explanation.EXAMPLES_SCHEMA),
    "topics": StoredSchema(explanation.TOPICS_SCHEMA),
    "ratings": StoredSchema(explanation.RATINGS_SCHEMA),
    "general": StoredSchema(explanation.SHARED_COMPONENT_EXAMPLES_SCHEMA),
    "transfer_examples": StoredSchema(transfer.TRANSFER_EXAMPLES_SCHEMA),
}

# A schema for each field of `Evidence`.
EVIDENCE_SCHEMAS = {
    "texts": StoredSchema(
        {
            "text": pl.UInt32,  # the text's number, which has gaps where texts were excluded
            **dict.fromkeys(("group", "author", "topic", "source"), pl.String),
            "unit": pl.UInt32,  # the index of the sampling unit: an author, or a text with none
        }
    ),
    "sentences": StoredSchema(
        {
            "text": pl.UInt32,
            "sentence": pl.String,
            "length": pl.UInt32,  # in words
            "number": pl.UInt32,  # the sentence's index in the whole corpus
            "topic": pl.UInt32,  # an index into `DesignMetadata.topic_names`
        }
    ),
    "uses": StoredSchema(
        required={
            "sentence": pl.UInt32,  # a row index into `sentences`
            **dict.fromkeys(("start", "end"), pl.UInt32),  # character offsets in that sentence
            **dict.fromkeys(("word", "group"), pl.Enum),  # the reference is group 0
            "rank": pl.UInt32,  # in the random order of the word's uses on its side
            "pooled": pl.Boolean,  # whether it is in the pooled sample of the other groups
            "topic": pl.UInt32,
            "author": pl.UInt32,  # the `unit` of its text
            "in_norms": pl.Boolean,
        },
        optional={
            "gap_edges": pl.List(pl.UInt32),  # the bounds of the segments of a match with gaps
            **dict.fromkeys(("gap_start", "gap_end"), pl.UInt32),  # the gap in a marked phrase
            "substitute": pl.String,  # with `substitutes`; null for a use that fits its context
            # With explanations, and null for a use that they do not count:
            "pattern": pl.UInt8,  # numbered from 0
            **dict.fromkeys(("x", "y"), pl.Float32),
        },
    ),
}
