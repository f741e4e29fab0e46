"""The transformer families that run on OpenVINO: their hyperparameters and weight names."""

from dataclasses import dataclass
from typing import Any, NamedTuple

# From transformers' name of an activation function to "relu" or OpenVINO's GELU mode.
ACTIVATIONS = {"gelu": "erf", "gelu_new": "tanh", "gelu_pytorch_tanh": "tanh", "relu": "relu"}
# The graph does not support a model whose configuration differs in any of these.
_REQUIRED_SETTINGS = {
    "position_embedding_type": "absolute",
    "is_decoder": False,
    "num_hidden_groups": 1,
    "inner_group_num": 1,
    "scale_embedding": False,
    "scale_attn_weights": True,
    "scale_attn_by_inverse_layer_idx": False,
}


class HeadLayout(NamedTuple):
    """The names of the weights of a masked-LM head."""

    dense: str
    norm: str
    decoder: str  # a checkpoint omits its matrix if that is tied to the word embeddings
    bias: str


_BERT_HEAD = HeadLayout(
    "cls.predictions.transform.dense",
    "cls.predictions.transform.LayerNorm",
    "cls.predictions.decoder",
    "cls.predictions.bias",
)
_ROBERTA_HEAD = HeadLayout("lm_head.dense", "lm_head.layer_norm", "lm_head.decoder", "lm_head.bias")


@dataclass(frozen=True, kw_only=True)
class WeightLayout:
    """The names of one model family's weights. The defaults are BERT's.

    The names from `query_key_value` to `feed_forward_norm` follow their layer's `block` prefix.
    """

    prefix: str  # precedes every name in a checkpoint that was saved with a task head
    # Alternative names: a checkpoint stores tied weights under only one of them.
    word_embeddings: tuple[str, ...] = ("embeddings.word_embeddings",)
    position_embeddings: str = "embeddings.position_embeddings"
    first_position: int | None = 0  # None: just past the padding token's id
    token_types: str | None = "embeddings.token_type_embeddings"
    embedding_norm: str | None = "embeddings.LayerNorm"
    projection: str | None = None  # from narrow embeddings to the layers' width
    final_norm: str | None = None  # if set, the model normalizes before each sublayer (pre-norm)
    causal: bool = False
    transposed: bool = False  # whether matrices have shape (n_inputs, n_outputs)
    block: str = "encoder.layer.{}."
    # A single name denotes one fused matrix for all three.
    query_key_value: tuple[str, ...] = (
        "attention.self.query",
        "attention.self.key",
        "attention.self.value",
    )
    attention_output: str = "attention.output.dense"
    attention_norm: str = "attention.output.LayerNorm"
    up_projection: str = "intermediate.dense"
    down_projection: str = "output.dense"
    feed_forward_norm: str = "output.LayerNorm"
    head: HeadLayout | None = None  # None if the family is not a masked language model


_ROBERTA = WeightLayout(prefix="roberta.", first_position=None, head=_ROBERTA_HEAD)
LAYOUTS = {
    "bert": WeightLayout(prefix="bert.", head=_BERT_HEAD),
    "electra": WeightLayout(prefix="electra.", projection="embeddings_project"),
    "roberta": _ROBERTA,
    "xlm-roberta": _ROBERTA,
    "camembert": _ROBERTA,
    "distilbert": WeightLayout(
        prefix="distilbert.",
        token_types=None,
        block="transformer.layer.{}.",
        query_key_value=("attention.q_lin", "attention.k_lin", "attention.v_lin"),
        attention_output="attention.out_lin",
        attention_norm="sa_layer_norm",
        up_projection="ffn.lin1",
        down_projection="ffn.lin2",
        feed_forward_norm="output_layer_norm",
        head=HeadLayout(
            "vocab_transform", "vocab_layer_norm", "vocab_projector", "vocab_projector.bias"
        ),
    ),
    "albert": WeightLayout(
        prefix="albert.",
        projection="encoder.embedding_hidden_mapping_in",
        block="encoder.albert_layer_groups.0.albert_layers.0.",
        query_key_value=("attention.query", "attention.key", "attention.value"),
        attention_output="attention.dense",
        attention_norm="attention.LayerNorm",
        up_projection="ffn",
        down_projection="ffn_output",
        feed_forward_norm="full_layer_layer_norm",
        head=HeadLayout(
            "predictions.dense", "predictions.LayerNorm", "predictions.decoder", "predictions.bias"
        ),
    ),
    # Only the encoder is used, because the decoder's states are shifted by one token.
    "bart": WeightLayout(
        prefix="model.",
        word_embeddings=("encoder.embed_tokens", "shared", "decoder.embed_tokens"),
        position_embeddings="encoder.embed_positions",
        first_position=2,
        token_types=None,
        embedding_norm="encoder.layernorm_embedding",
        block="encoder.layers.{}.",
        query_key_value=("self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj"),
        attention_output="self_attn.out_proj",
        attention_norm="self_attn_layer_norm",
        up_projection="fc1",
        down_projection="fc2",
        feed_forward_norm="final_layer_norm",
    ),
    "gpt2": WeightLayout(
        prefix="transformer.",
        word_embeddings=("wte",),
        position_embeddings="wpe",
        token_types=None,
        embedding_norm=None,
        final_norm="ln_f",
        causal=True,
        transposed=True,
        block="h.{}.",
        query_key_value=("attn.c_attn",),
        attention_output="attn.c_proj",
        attention_norm="ln_1",
        up_projection="mlp.c_fc",
        down_projection="mlp.c_proj",
        feed_forward_norm="ln_2",
    ),
}


@dataclass(frozen=True)
class Architecture:
    """The hyperparameters that the graph needs. The field names are serialized in the cache."""

    family: str
    heads: int
    activation: str
    epsilon: float
    first_position: int

    @property
    def layout(self) -> WeightLayout:
        return LAYOUTS[self.family]


def detect_architecture(config: Any) -> Architecture | None:
    """Return the architecture of the transformers `config`, or None if the graph cannot run it."""

    def get_setting(*names: str, default: Any = None) -> Any:
        return next((getattr(config, name) for name in names if hasattr(config, name)), default)

    layout = LAYOUTS.get(config.model_type)
    activation = ACTIVATIONS.get(get_setting("hidden_act", "activation_function", "activation"))
    is_supported = all(
        get_setting(name, default=required) == required
        for name, required in _REQUIRED_SETTINGS.items()
    )
    if layout is None or activation is None or not is_supported:
        return None
    fixed_epsilon = 1e-5 if config.model_type == "bart" else 1e-12
    first_position = (
        config.pad_token_id + 1 if layout.first_position is None else layout.first_position
    )
    epsilon = get_setting("layer_norm_eps", "layer_norm_epsilon", default=fixed_epsilon)
    return Architecture(
        config.model_type, config.num_attention_heads, activation, epsilon, first_position
    )
