"""Tokenization into words, numbers and punctuation, for queries and the tagger."""

from collections.abc import Iterator

import polars as pl
import regex

from lexiscope.language.definition import Language
from lexiscope.language.normalization.spelling import normalize_texts, normalize_word
from lexiscope.language.segmentation.words import WORD_SCHEMA, find_words

TOKEN_SCHEMA = pl.Schema(
    {
        **WORD_SCHEMA,  # `word` is null for a token that is not counted as a word
        "form": pl.String(),  # normalized, in lower case
        "capital": pl.Boolean(),  # whether it starts with an upper-case letter
        "tag": pl.String(),  # a key of `tagging.TAGS`, or null before tagging
    }
)

# Markup and invisible characters are skipped. Group 1 is a number, letters or any other character.
_NONWORD_TOKEN = regex.compile(
    r"</?[A-Za-z][^<>]*>|&nbsp;|[\s\p{Cf}]"
    r"|(\d+(?:[.,:]\d+)+|&#?\w+;|[*@]?\w(?:\w|\.(?=\w\.))*\*?|\.{2,}|-{2,}|.)"
)
_GAP_TOKEN_SCHEMA = {"gap": pl.String, "offset": pl.UInt32, "length": pl.UInt32}
IS_ALPHANUMERIC = pl.col("form").str.contains(r"[\pL\pN]")  # false for punctuation and symbols
# Letters that are not counted as a word: a placeholder, an abbreviation or an ignored word.
IS_EXCLUDED = pl.col("word").is_null() & pl.col("form").str.contains(r"^\W?\pL")


def tokenize(sentences: pl.Series, language: Language) -> pl.DataFrame:
    """Return one row of `TOKEN_SCHEMA` for each token of `sentences`, in reading order."""
    return build_tokens(sentences, find_words(sentences, language), language)


def build_tokens(sentences: pl.Series, words: pl.DataFrame, language: Language) -> pl.DataFrame:
    """Return one row of `TOKEN_SCHEMA` for each token of `sentences`, given their `words`.

    `words` has `WORD_SCHEMA`. The text between them becomes tokens whose `word` is null. Rows are
    in reading order, and `tag` is null until `add_tags` fills it. Tags and invisible characters
    between words give no tokens.
    """
    normalized = normalize_texts(sentences, language)
    nonwords = _find_nonword_tokens(sentences, words)
    parts = [
        words.with_columns(
            written=_slice_spans(normalized.texts, normalized.map_to_rewritten(words))
        ),
        nonwords.with_columns(written=_slice_spans(sentences, nonwords)),
    ]
    tokens = pl.concat(parts, how="diagonal").sort("sentence", "start", maintain_order=True)
    written = tokens.drop_in_place("written")
    distinct = written.unique()
    forms = pl.Series([normalize_word(text, language) for text in distinct], dtype=pl.String)
    return tokens.with_columns(
        form=written.replace_strict(distinct, forms, return_dtype=pl.String),
        capital=written.str.contains(r"^\p{Lu}"),
        tag=pl.lit(None, pl.String),
    )


def add_lemmas(tokens: pl.DataFrame, language: Language) -> pl.DataFrame:
    """Return `tokens` with a `lemma` column, which is null if `language` has no dictionary."""
    types = tokens.drop_nulls("word").select("form", "capital").unique()
    lemmas = [
        language.lemmatize(language.capitalize(form) if is_capitalized else form)
        if language.dictionary
        else None
        for form, is_capitalized in types.rows()
    ]
    types = types.with_columns(lemma=pl.Series(lemmas, dtype=pl.String))
    return tokens.join(types, on=["form", "capital"], how="left", maintain_order="left")


def _slice_spans(sentences: pl.Series, spans: pl.DataFrame) -> pl.Series:
    """Return the text of each of `spans` in `sentences`."""
    start = spans["start"]
    return sentences.gather(spans["sentence"]).str.slice(start, spans["end"] - start)


def _find_nonword_tokens(sentences: pl.Series, words: pl.DataFrame) -> pl.DataFrame:
    """Return the `sentence`, `start` and `end` of each token that lies between `words`."""
    sentence_ends = pl.DataFrame({"end": sentences.str.len_chars()}).with_row_index("sentence")
    zero = pl.lit(0, pl.UInt32)
    gap_starts = pl.concat(
        [sentence_ends.select("sentence", start=zero), words.select("sentence", start="end")]
    )
    gap_ends = pl.concat([words.select("sentence", end="start"), sentence_ends])
    gaps = gap_starts.sort(pl.all()).with_columns(gap_ends.sort(pl.all())["end"])
    gaps = gaps.filter(pl.col("start") < pl.col("end"))
    gaps = gaps.with_columns(gap=_slice_spans(sentences, gaps)).filter(pl.col("gap") != " ")
    gap_tokens = pl.DataFrame(
        [row for gap in gaps["gap"].unique() for row in _tokenize_gap(gap)],
        _GAP_TOKEN_SCHEMA,
        orient="row",
    )
    start = pl.col("start") + pl.col("offset")
    return gaps.join(gap_tokens, on="gap").select(
        "sentence", start.alias("start"), (start + pl.col("length")).alias("end")
    )


def _tokenize_gap(gap: str) -> Iterator[tuple[str, int, int]]:
    """Yield `(gap, offset, length)` for each token in `gap`, the text between two words."""
    return (
        (gap, match.start(), len(match[1])) for match in _NONWORD_TOKEN.finditer(gap) if match[1]
    )
