"""Encode the training examples of a probe, as a comparison would encode them."""

from itertools import batched, chain, count, pairwise
from typing import NamedTuple

import numpy as np
import polars as pl
from augmentation import ErrorGenerator, apply_random_habit
from corpora import (
    CORPUS_LANGUAGES,
    Token,
    join_tokens,
    read_corrected_half,
    read_edited_sentences,
    tokenize,
)

from lexiscope.encoding import Encoder
from lexiscope.language import Language, find_words, get_language, prepare_contexts
from lexiscope.uses import Uses

MAX_LEARNER_TOKENS, MAX_CORRECTED_TOKENS = 60_000, 35_000  # per corpus
HABIT_TOKENS = {"en": 60_000, "es": 25_000, "de": 12_000, "it": 8_000}


class Examples(NamedTuple):
    """The vectors (n_words, width) of some words, and their `word` and `is_replaced` in `rows`."""

    rows: pl.DataFrame
    vectors: np.ndarray


class TrainingSet(NamedTuple):
    """The examples of one corpus."""

    real: Examples  # labelled by teachers
    synthetic: Examples
    habit_changes: np.ndarray  # (n_words, width): how a habit changes the vector of a word


def encode_training_set(corpus: str, encoder: Encoder) -> TrainingSet:
    """Encode the training half of `corpus`, and synthetic errors and habits in its language."""
    language, generator = get_language(CORPUS_LANGUAGES[corpus]), np.random.default_rng(0)
    texts = read_corrected_half(corpus, held_out=False)
    texts = [texts[index] for index in generator.permutation(len(texts))]
    learner_sentences = _split_sentences(text.tokens for text in texts)
    learner_sentences = _limit_tokens(learner_sentences, MAX_LEARNER_TOKENS)
    correct_sentences = _split_sentences(
        tokenize(" ".join(text.corrected)) if text.corrected else text.tokens
        for text in reversed(texts)
    )
    correct_sentences = _limit_tokens(correct_sentences, MAX_CORRECTED_TOKENS)
    if language.code == "en":
        correct_sentences += read_edited_sentences()
    errors = ErrorGenerator(encoder.model, language)
    synthetic_sentences = [
        errors.insert_errors(correct_sentences[index], generator)
        for index in generator.permutation(len(correct_sentences))
    ]
    return TrainingSet(
        encode_sentences(learner_sentences, encoder, language),
        encode_sentences(synthetic_sentences, encoder, language),
        _encode_habit_changes(synthetic_sentences, encoder, language, generator),
    )


def encode_sentences(
    sentences: list[list[Token]], encoder: Encoder, language: Language
) -> Examples:
    """Encode each word of `sentences`. The rows have its span and its token's labels."""
    texts, offsets = zip(
        *(join_tokens([token.text for token in tokens]) for tokens in sentences), strict=True
    )
    labels = pl.DataFrame(
        [
            (sentence_index, start, *token[1:])
            for sentence_index, starts in enumerate(offsets)
            for token, start in zip(sentences[sentence_index], starts, strict=True)
        ],
        dict.fromkeys(("sentence", "start"), pl.UInt32)
        | {"is_replaced": pl.Boolean, "replacement": pl.String, "id": pl.Int64},
        orient="row",
    )
    words = find_words(pl.Series(texts), language)
    rows = words.join(labels, on=["sentence", "start"], maintain_order="left")
    uses = Uses(pl.Series(texts), rows)
    contexts = prepare_contexts(uses, language, truecase=encoder.model.is_cased)
    vectors = encoder.encode(contexts).values
    has_vector = ~np.isnan(vectors[:, 0])
    return Examples(rows.filter(has_vector), vectors[has_vector])


def _encode_habit_changes(
    sentences: list[list[Token]],
    encoder: Encoder,
    language: Language,
    generator: np.random.Generator,
) -> np.ndarray:
    """Return the change in each word's vector when a habit is applied to pairs of `sentences`."""
    ids = count()
    sentences = [
        [token._replace(id=next(ids)) for token in tokens]
        for tokens in _limit_tokens(sentences, HABIT_TOKENS[language.code])
    ]
    altered = _split_sentences(
        apply_random_habit(list(chain(*pair)), language.code, generator)
        for pair in batched(sentences, 2, strict=False)
    )
    before, after = (encode_sentences(side, encoder, language) for side in (sentences, altered))
    matches = before.rows.with_row_index("before").join(
        after.rows.with_row_index("after"), on="id", maintain_order="left"
    )
    return after.vectors[matches["after"]] - before.vectors[matches["before"]]


def _split_sentences(texts) -> list[list[Token]]:
    """Split each of `texts`, a list of tokens, after every sentence-final mark."""
    sentences = []
    for tokens in texts:
        ends = [index + 1 for index, token in enumerate(tokens) if token.text in (".", "!", "?")]
        bounds = sorted({0, *ends, len(tokens)})
        sentences += [tokens[start:end] for start, end in pairwise(bounds)]
    return sentences


def _limit_tokens(sentences: list[list[Token]], token_count: int) -> list[list[Token]]:
    return sentences[: np.searchsorted(np.cumsum(list(map(len, sentences))), token_count)]
