"""Synthetic errors that a probe must detect, and writing habits that it must ignore."""

from collections import defaultdict

import numpy as np
from corpora import Token

from lexiscope.encoding.models.conversion import ConvertedModel
from lexiscope.encoding.models.mlm_head import load_mlm_head
from lexiscope.language import Language
from lexiscope.misfit.candidates import select_candidates
from lexiscope.support.arrays import normalize_rows

ERROR_RATE = 0.12  # of the words that are candidates
NEIGHBOUR_COUNT, FORM_COUNT, FORM_VOCABULARY_SIZE = 10, 5, 30_000
NEIGHBOUR_SHARE, FORM_SHARE = 0.55, 0.3  # the other errors are random words
FREQUENCY_EXPONENT = 0.5  # a wrong word is drawn in proportion to its frequency to this power
FILLER_RATE, TYPO_RATE = 0.15, 0.3
ARTICLES = {
    "en": "a an the",
    "es": "el la los las un una unos unas",
    "de": "der die das den dem des ein eine einen einem einer",
    "it": "il lo la i gli le un uno una",
}
FILLERS = {"en": "um uh er mm", "es": "eh em mmm", "de": "äh ähm hm", "it": "ehm eh mm"}


class ErrorGenerator:
    """A source of wrong words: neighbours in a model's embeddings, other forms, or any word."""

    def __init__(self, model: ConvertedModel, language: Language) -> None:
        self._language, frequencies = language, language.get_frequency_table()
        candidates = select_candidates(model, language, ())
        self._words = candidates.words
        self._indices = {word: index for index, word in enumerate(self._words)}
        self._weights = np.array([frequencies[word] for word in self._words]) ** FREQUENCY_EXPONENT
        embeddings = load_mlm_head(model).output_embeddings[candidates.token_ids]
        embeddings = normalize_rows(embeddings - embeddings.mean(axis=0))
        self._neighbours = np.argsort(-embeddings @ embeddings.T)[:, 1 : NEIGHBOUR_COUNT + 1]
        self._forms = defaultdict(list)
        for word in filter(str.isalpha, list(frequencies)[:FORM_VOCABULARY_SIZE]):
            self._forms[language.lemmatize(word)].append(word)

    def insert_errors(self, tokens: list[Token], generator: np.random.Generator) -> list[Token]:
        """Return `tokens` with `ERROR_RATE` of the correct ones replaced, and labelled so."""
        return [
            self._draw_error(token, generator)
            if not token.is_replaced and generator.random() < ERROR_RATE
            else token
            for token in tokens
        ]

    def _draw_error(self, token: Token, generator: np.random.Generator) -> Token:
        word, kind = token.text.lower(), generator.random()
        forms = self._forms.get(self._language.lemmatize(word), [])[:FORM_COUNT]
        if kind < FORM_SHARE and (other_forms := [form for form in forms if form != word]):
            return Token(str(generator.choice(other_forms)), True)
        if word not in self._indices:
            return token
        indices = np.arange(len(self._words))
        if kind < FORM_SHARE + NEIGHBOUR_SHARE:
            indices = self._neighbours[self._indices[word]]
        weights = self._weights[indices]
        wrong_word = self._words[generator.choice(indices, p=weights / weights.sum())]
        return token if wrong_word == word else Token(wrong_word, True)


def apply_random_habit(
    tokens: list[Token], lang: str, generator: np.random.Generator
) -> list[Token]:
    """Return `tokens` with run-ons, no commas, no articles, fillers or misspellings.

    A filler or a misspelt word has no `id`.
    """
    dropped = {"run_on": ". ! ?", "no_commas": ",", "no_articles": ARTICLES[lang]}
    habit = generator.choice([*dropped, "run_on", "fillers", "typos"])
    result = []
    for token in tokens[:-1]:
        text = token.text
        if habit == "fillers" and generator.random() < FILLER_RATE:
            result.append(Token(str(generator.choice(FILLERS[lang].split()))))
        if habit == "typos" and len(text) > 3 and generator.random() < TYPO_RATE:
            cut = generator.integers(1, len(text) - 1)
            result.append(Token(text[:cut] + text[cut + 1] + text[cut] + text[cut + 2 :]))
        elif text.lower() not in dropped.get(habit, "").split():
            result.append(token)
    return [*result, tokens[-1]]
