"""The words that a model may propose as substitutes."""

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from lexiscope.encoding.models.conversion import ConvertedModel
from lexiscope.encoding.preprocessing.tokenization import SubwordTokenizer
from lexiscope.language import Language

LANGUAGE_WORD_COUNT = 3000  # the most frequent words of the language, by wordfreq
MAX_LETTER_RANK = 50  # a single letter that is less frequent is taken for a fragment, as in "it's"


class Candidates(NamedTuple):
    """Lower-case words that are each one token of a model."""

    words: list[str]
    token_ids: np.ndarray  # (n_words,)


def select_candidates(
    model: ConvertedModel, language: Language, corpus_words: Iterable[str]
) -> Candidates:
    """Return the frequent words of `language`, and `corpus_words`, that are one token of `model`.

    Where nouns are capitalized, a word that is one token only with a capital counts too. Of words
    with one token, as after accents are stripped, the first is kept.
    """
    frequent_words = list(islice(language.get_frequency_table("small"), LANGUAGE_WORD_COUNT))
    words = [
        word
        for rank, word in enumerate(dict.fromkeys([*frequent_words, *corpus_words]))
        if word.isalpha() and (len(word) > 1 or rank < MAX_LETTER_RANK or not word.isascii())
    ]
    spellings = [(word, word) for word in words]
    if language.capitalizes_nouns:
        spellings += [(word, language.capitalize(word)) for word in words]
    token_lists = tokenize_words(model, [spelling for _, spelling in spellings])
    word_by_token: dict[int, str] = {}
    for (word, _), token_ids in zip(spellings, token_lists, strict=True):
        if len(token_ids) == 1 and token_ids[0] != model.unknown:
            word_by_token.setdefault(token_ids[0], word)
    return Candidates(list(word_by_token.values()), np.array(list(word_by_token), np.int64))


def tokenize_words(model: ConvertedModel, words: Sequence[str]) -> list[list[int]]:
    """Return the token ids of each of `words` as it stands after a space, without that space."""
    tokens = SubwordTokenizer(model.tokenizer).tokenize([f" {word}" for word in words])
    return [[token for token in ids if token not in tokens.space_ids] for ids in tokens.ids]
