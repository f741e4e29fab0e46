"""Rebuild the misfit probes from the training halves of the corrected corpora.

LEXISCOPE_DATA=DIRECTORY python scripts/misfit/build.py
"""

import numpy as np
from corpora import CORPUS_LANGUAGES
from examples import TrainingSet, encode_training_set
from safetensors.numpy import save
from sklearn.linear_model import LogisticRegression

from lexiscope.encoding import Encoder, EncoderOptions
from lexiscope.encoding.options import DISTILBERT_MODELS
from lexiscope.misfit.scorer import OTHER_LANGUAGES, Probe, get_probe_path

# JFLEG's terms do not allow weights that were trained on it.
TRAINING_CORPORA = dict(
    zip(DISTILBERT_MODELS, (["realec"], ["cowsl2h", "falko_merlin", "merlin"]), strict=True)
)
REAL_WEIGHT = 0.5  # of the teachers' labels in the loss; the rest is on synthetic errors
L2_PENALTY = 2e-3
HABIT_PENALTY = 0.05  # on the mean squared change in the logit under a habit


def fit_probe(training_sets: list[TrainingSet]) -> Probe:
    """Fit a logistic regression whose penalty also discourages reacting to writing habits.

    That penalty is quadratic, so it becomes an L2 penalty in whitened coordinates.
    """
    parts = [
        (examples, weight / len(training_sets) / len(examples.rows))
        for real, synthetic, _ in training_sets
        for examples, weight in ((real, REAL_WEIGHT), (synthetic, 1 - REAL_WEIGHT))
    ]
    vectors = np.concatenate([examples.vectors for examples, _ in parts])
    labels = np.concatenate([examples.rows["is_replaced"] for examples, _ in parts])
    weights = np.concatenate([np.full(len(examples.rows), weight) for examples, weight in parts])
    changes = np.concatenate([training_set.habit_changes for training_set in training_sets])
    variances, axes = np.linalg.eigh(changes.T @ changes / len(changes))
    whitening, mean = axes / np.sqrt(L2_PENALTY + HABIT_PENALTY * variances), vectors.mean(axis=0)
    regression = LogisticRegression(max_iter=500).fit((vectors - mean) @ whitening, labels, weights)
    coefficients = whitening @ regression.coef_[0]
    bias = regression.intercept_ - mean @ coefficients
    return Probe(coefficients.astype(np.float32), bias.astype(np.float32))


if __name__ == "__main__":
    for model, corpora in TRAINING_CORPORA.items():
        encoder = Encoder(EncoderOptions(model=model, precision="fastest"))
        sets = {CORPUS_LANGUAGES[name]: [encode_training_set(name, encoder)] for name in corpora}
        if len(sets) > 1:
            sets[OTHER_LANGUAGES] = [training_set for (training_set,) in sets.values()]
        arrays = {
            f"{lang}.{name}": array
            for lang, training_sets in sets.items()
            for name, array in fit_probe(training_sets)._asdict().items()
        }
        get_probe_path(model).write_bytes(save(arrays))
