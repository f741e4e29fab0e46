"""Contrasts that are reported by their counts, for a shift that no feature explains."""

import numpy as np
import polars as pl
import pytest

from lexiscope.comparison.explanation.contrasts import FeatureCodes, find_contrasts
from lexiscope.comparison.explanation.features import extract_features
from lexiscope.comparison.explanation.schemas import CONTRASTS_SCHEMA
from lexiscope.language.known import ENGLISH
from lexiscope.language.segmentation.tokens import tokenize
from lexiscope.output.text.word_summary import describe_contrasts
from lexiscope.stats.design import Labels


def explain_sentences(word, learner_sentences, native_sentences, baseline_log_odds=0):
    """Return the lines on `word`, given one sentence per author and vectors that are all equal."""
    tokens = tokenize(pl.Series([*learner_sentences, *native_sentences]), ENGLISH)
    uses = extract_features(tokens, tokens.filter(word=word), ENGLISH)
    matrix = FeatureCodes(uses).build_matrix(slice(None))
    side = np.repeat([1, 0], [len(learner_sentences), len(native_sentences)])
    labels = Labels(np.arange(len(side)), np.zeros_like(side), side)
    vectors = np.zeros((len(side), 2), np.float32)
    signs = np.sign(matrix.indicators[side == 1].mean(0) - matrix.indicators[side == 0].mean(0))
    baseline = baseline_log_odds * signs
    rows = find_contrasts(word, matrix, baseline, vectors, labels)
    contrasts = pl.DataFrame(
        [(word, "learner", *row) for row in rows], CONTRASTS_SCHEMA, orient="row"
    )
    words = pl.DataFrame({"word": word, "group": "learner", "q": 0.01, "q_any": 0.01})
    return describe_contrasts(words, contrasts, "native", "authors")["line"].to_list()


# The sentences are model-written.
@pytest.mark.parametrize("baseline_log_odds", [0, 2.5])
def test_count_is_reported_when_it_explains_no_shift(baseline_log_odds):
    that, other = "I feel that it is late.", "I feel happy."
    learner, native = [that] * 7 + [other] * 14, [that] * 2 + [other] * 49
    heading, line = explain_sentences("feel", learner, native, baseline_log_odds)
    assert heading.startswith("The counts differ most in the following")
    assert line == (
        "“feel that”: native 4% (2 of 51 uses, 2 authors); learner 33% (7 of 21 uses, 7 authors)."
    )


def test_rare_clause_without_subordinator_is_named():
    bare = [f"We go even {clause}." for clause in ("I am ill", "it rains", "they want it")]
    full = "We go even if it rains."
    _, line = explain_sentences("even", (bare * 9)[:25] + [full] * 257, [full] * 66)
    assert line == (
        "“even” + subject pronoun and verb: native 0% (0 of 66 uses); "
        "learner 9% (25 of 282 uses, 25 authors)."
    )


def test_equal_counts_give_no_contrast():
    sentences = ["I feel that it is late.", "I feel happy."] * 10
    assert explain_sentences("feel", sentences, sentences) == [
        "No contrast of grammar accounts for the difference. Read the sentences."
    ]
