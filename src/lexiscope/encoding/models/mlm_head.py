"""The masked-LM head of a model, which gives each token's logit from a last-layer vector."""

from dataclasses import dataclass

import numpy as np
import scipy  # loads each part on first use

from lexiscope.encoding.models.conversion import ConvertedModel
from lexiscope.encoding.models.layouts import Architecture
from lexiscope.encoding.models.weights import Weights


@dataclass(frozen=True)
class MlmHead:
    """A dense layer with an activation and a layer norm, followed by the output embeddings."""

    architecture: Architecture
    dense: tuple[np.ndarray, np.ndarray]  # the matrix (n_outputs, width) and the bias
    norm: tuple[np.ndarray, np.ndarray]  # the gain and the bias, both (n_outputs,)
    output_embeddings: np.ndarray  # (n_tokens, n_outputs), memory-mapped in the stored precision
    output_bias: np.ndarray  # (n_tokens,)

    def transform(self, vectors: np.ndarray) -> np.ndarray:
        """Return the states (n_uses, n_outputs) of last-layer `vectors` (n_uses, width)."""
        states = vectors @ self.dense[0].T + self.dense[1]
        if self.architecture.activation == "relu":
            states = np.maximum(states, 0)
        else:  # GELU, whose tanh form differs by under 0.001
            states *= scipy.special.ndtr(states)
        states -= states.mean(axis=1, keepdims=True)
        states /= np.sqrt(states.var(axis=1, keepdims=True) + self.architecture.epsilon)
        return states * self.norm[0] + self.norm[1]

    def select_decoder(self, token_ids: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the matrix (n_outputs, n_ids) and bias that give the logits of `token_ids`."""
        matrix = self.output_embeddings[token_ids].T
        return matrix.astype(np.float32), self.output_bias[token_ids].astype(np.float32)


def load_mlm_head(model: ConvertedModel) -> MlmHead | None:
    """Return the head of `model`, or None if its family or its checkpoint has no known one."""
    if model.architecture is None or (names := model.architecture.layout.head) is None:
        return None
    layout = model.architecture.layout
    weights = Weights(model, layout.prefix)
    if f"{names.dense}.weight" not in weights:
        return None

    def read_layer(name: str) -> tuple[np.ndarray, np.ndarray]:
        matrix, bias = weights[f"{name}.weight"], weights[f"{name}.bias"]
        return matrix.astype(np.float32), bias.astype(np.float32)

    def read_tied(name: str, alternative: str) -> np.ndarray:
        return weights[name if name in weights else alternative]

    return MlmHead(
        model.architecture,
        read_layer(names.dense),
        read_layer(names.norm),
        read_tied(f"{names.decoder}.weight", f"{layout.word_embeddings[0]}.weight"),
        read_tied(f"{names.decoder}.bias", names.bias),
    )
