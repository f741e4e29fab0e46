"""Each use's misfit score and expected substitute. See "Misfit" in docs/formulas.md."""

import re
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl
import scipy  # loads each part on first use
from safetensors.numpy import load_file

from lexiscope.encoding.models.checkpoints import PINNED_MODELS
from lexiscope.encoding.models.conversion import ConvertedModel
from lexiscope.encoding.models.mlm_head import MlmHead
from lexiscope.encoding.options import get_model_file_stem
from lexiscope.language import Language
from lexiscope.misfit.candidates import Candidates, tokenize_words

PROBE_DIRECTORY = Path(__file__).with_name("probes")
OTHER_LANGUAGES = "other"  # the key of a multilingual model's probe for all languages together
# Without a probe, the score is the logistic function of the head's log odds over this.
LOG_ODDS_TEMPERATURE = 2


class Probe(NamedTuple):
    """A logistic regression from a last-layer vector to whether its word needs replacing."""

    weights: np.ndarray  # (width,)
    bias: np.ndarray  # (1,)

    def score(self, vectors: np.ndarray) -> np.ndarray:
        """Return the score (n_uses,) of `vectors` (n_uses, width), between 0 and 1."""
        return scipy.special.expit(vectors @ self.weights + self.bias)


def get_probe_path(model_name: str) -> Path:
    """Return the path that the shipped probe for the published model `model_name` would have."""
    return PROBE_DIRECTORY / f"{get_model_file_stem(model_name)}.safetensors"


def load_probe(model: ConvertedModel, language: Language) -> Probe | None:
    """Return the probe for `language` and this revision of `model`, or None if none is shipped."""
    for name, pinned in PINNED_MODELS.items():
        if pinned.commit == model.revision and get_probe_path(name).is_file():
            arrays = load_file(get_probe_path(name))
            for key in (language.code, OTHER_LANGUAGES):
                if f"{key}.weights" in arrays:
                    return Probe(arrays[f"{key}.weights"], arrays[f"{key}.bias"])
    return None


class Predictions(NamedTuple):
    """The head's prediction for each use's slot. All fields are (n_uses,)."""

    substitutes: np.ndarray  # the index of the likeliest candidate other than the word itself
    probabilities: np.ndarray  # of that candidate, among those others
    scores: np.ndarray  # the misfit score that the head alone gives


class SubstitutePredictor:
    """A masked-LM head that is restricted to `candidates`."""

    def __init__(
        self, model: ConvertedModel, head: MlmHead, candidates: Candidates, spellings: pl.DataFrame
    ) -> None:
        """Prepare for uses whose spellings are the rows of `spellings`.

        Its column `form` has a use in lower case. `letters` has it as written, extended over any
        adjacent letters, since the model reads "could" in "couldn't" as the token "couldn".
        """
        self._head = head
        self._matrix, self._bias = head.select_decoder(candidates.token_ids)
        self._own_tokens = tokenize_words(model, spellings["letters"].to_list())
        index_by_word = {word: index for index, word in enumerate(candidates.words)}
        index_by_token = {token: index for index, token in enumerate(candidates.token_ids.tolist())}
        self._own_candidates = [
            [
                index
                for index in (
                    *map(index_by_word.get, re.findall(r"\w+", form)),  # "ll" is part of "'ll"
                    index_by_token.get(tokens[0]) if len(tokens) == 1 else None,
                )
                if index is not None
            ]
            for form, tokens in zip(spellings["form"], self._own_tokens, strict=True)
        ]

    def predict(self, vectors: np.ndarray, spelling_indices: np.ndarray) -> Predictions:
        """Return the predictions for `vectors` (n_uses, width) of the given rows of `spellings`."""
        states = self._head.transform(vectors)
        logits = states @ self._matrix
        logits += self._bias
        own_logits = np.empty(len(vectors), np.float32)
        for spelling in np.unique(spelling_indices):
            rows = np.flatnonzero(spelling_indices == spelling)
            logits[np.ix_(rows, np.array(self._own_candidates[spelling], np.int64))] = -np.inf
            matrix, bias = self._head.select_decoder(np.array(self._own_tokens[spelling], np.int64))
            own_logits[rows] = (states[rows] @ matrix + bias).max(axis=1, initial=-np.inf)
        best_logits = logits.max(axis=1)
        logits -= best_logits[:, None]
        substitutes = logits.argmax(axis=1)
        totals = np.exp(logits, out=logits).sum(axis=1)
        log_odds = best_logits + np.log(totals) - own_logits
        scores = scipy.special.expit(log_odds / LOG_ODDS_TEMPERATURE)
        return Predictions(substitutes, 1 / totals, scores)
