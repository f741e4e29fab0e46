"""The schemas of the frames that the modules of `corpus` produce.

In a frame of sentences, `sentence` is the text. In a frame of spans (words, marks, matches and
tokens), `sentence` is a row index into the accompanying sentences. The stored tokens and marks fix
that name, and the other spans share it because they are concatenated with those.
"""

import polars as pl

from lexiscope.language.queries.matching import MATCH_SCHEMA

PARSED_SENTENCES_SCHEMA = pl.Schema(
    {
        "text": pl.UInt32(),  # a row index into the batch's texts
        "sentence": pl.String(),
    }
)

WORD_SPANS_SCHEMA = pl.Schema(
    {
        "sentence": pl.UInt32(),  # a row index into the batch's sentences
        "start": pl.UInt32(),  # character offsets in the sentence
        "end": pl.UInt32(),
        "word": pl.String(),  # the normalized form, or the lemma
    }
)

# Stored with a comparison of marked uses.
MARKS_SCHEMA = pl.Schema(
    {
        "sentence": pl.UInt32(),  # a row index into the sentences of the only batch
        "start": pl.UInt32(),
        "end": pl.UInt32(),
        "gap_start": pl.UInt32(),  # the words inside a discontinuous use; null without a gap
        "gap_end": pl.UInt32(),
        "word": pl.String(),  # the normalized label
    }
)

# The covariate columns (`COVARIATE_COLUMN_PATTERN`), and any other column that the caller added to
# the parsed texts, come between `source` and `hash`.
INDEXED_TEXTS_SCHEMA = pl.Schema(
    {
        "text": pl.UInt32(),  # the text's number: ascending, with gaps where texts were removed
        "group": pl.String(),
        "author": pl.String(),
        "topic": pl.String(),
        "source": pl.String(),
        "hash": pl.UInt64(),  # of the normalized content
        "words": pl.UInt32(),  # the number of running words
        "sentences": pl.UInt32(),  # the number of sentences that have a word
    }
)

# `key` and `passage` depend only on the text's content and on the sentence's position in it.
INDEXED_SENTENCES_SCHEMA = pl.Schema(
    {
        "text": pl.UInt32(),  # the text's number
        "sentence": pl.String(),  # empty if the text was removed
        "group": pl.String(),
        "key": pl.UInt64(),  # the hash from which the sampling key is derived
        "passage": pl.UInt64(),  # a hash that identifies the passage containing the sentence
        "wording": pl.UInt64(),  # a hash of the sentence's words, without case or punctuation
        "length": pl.UInt32(),  # in words
    }
)

COUNTS_SCHEMA = pl.Schema({"group": pl.String(), "word": pl.String(), "count": pl.UInt32()})

# The words of one batch that are in a copy of a repeated passage.
PASSAGE_COPIES_SCHEMA = pl.Schema(
    {
        "sentence_index": pl.UInt32(),  # a row index into the batch's sentences
        "start": pl.UInt32(),
    }
)

# `sentence` is a row index into the sentences of the entire corpus, and `word` is the query's name.
QUERY_MATCHES_SCHEMA = pl.Schema({**MATCH_SCHEMA, "is_passage_copy": pl.Boolean()})

# The two tables of a stored corpus part.
STORED_SENTENCES_SCHEMA = pl.Schema(
    {
        "number": pl.UInt32(),  # a row index into the sentences of the entire corpus
        "text": pl.UInt32(),  # the text's number
        "sentence": pl.String(),
    }
)
STORED_TOKENS_SCHEMA = pl.Schema(
    {
        **WORD_SPANS_SCHEMA,  # `word` is null for punctuation, numbers and ignored words
        "form": pl.String(),  # in lower case
        "capital": pl.Boolean(),  # whether the token starts with an upper-case letter
        "tag": pl.String(),  # null unless the part was tagged in advance
        "lemma": pl.String(),
    }
)
