"""The options of an encoder: its model, and the layers whose hidden states form a vector."""

import re
from collections.abc import Sequence

from lexiscope.errors import InputError
from lexiscope.options import ModelOptions

# Each pair is an English and a multilingual model.
BERT_MODELS = ("google-bert/bert-base-uncased", "google-bert/bert-base-multilingual-cased")
DISTILBERT_MODELS = (
    "distilbert/distilbert-base-uncased",
    "distilbert/distilbert-base-multilingual-cased",
)
DEFAULT_MODELS = (*BERT_MODELS, *DISTILBERT_MODELS)


def get_default_model(lang: str, *, distilled: bool = False) -> str:
    """Return the name of BERT for the language code `lang`, or of DistilBERT if `distilled`."""
    english, multilingual = DISTILBERT_MODELS if distilled else BERT_MODELS
    return english if lang == "en" else multilingual


def get_model_file_stem(model: str) -> str:
    """Return the file name stem of the data files that are shipped for the published `model`."""
    return model.replace("/", "--")


class EncoderOptions(ModelOptions):
    """`ModelOptions` with the model's name resolved. `layers` is validated on creation."""

    model: str
    each_layer: bool = False  # append each selected layer (by default, all) after their mean

    def __post_init__(self) -> None:
        super().__post_init__()
        self._parse_layer_ranges()

    def resolve_layer_sets(self, depth: int) -> tuple[tuple[int, ...], ...]:
        """Return the sets of layers whose means, concatenated, form a vector.

        The first set is `layers`, or by default the last of the model's `depth` layers. With
        `each_layer`, one set for each single layer follows. Layer 0 is the embedding layer. Raise
        InputError if a layer is out of range.
        """
        selected: set[int] = set()
        for endpoints in self._parse_layer_ranges():
            if not all(-depth - 1 <= endpoint <= depth for endpoint in endpoints):
                raise InputError(
                    f"`layers` {self.layers}: {self.model} has layers 0 (embeddings) to {depth}."
                )
            first, last = sorted(endpoint % (depth + 1) for endpoint in endpoints)
            selected.update(range(first, last + 1))
        single_layers = sorted(selected) or range(1, depth + 1) if self.each_layer else ()
        return (tuple(sorted(selected)) or (depth,), *((layer,) for layer in single_layers))

    def _parse_layer_ranges(self) -> list[tuple[int, int]]:
        """Return the inclusive ranges in `layers`, whose endpoints may be negative.

        "all" is (1, -1), which excludes the embedding layer. Raise InputError for invalid syntax.
        """
        if self.layers is None:
            return []
        layers = self.layers if isinstance(self.layers, Sequence) else [self.layers]
        text = layers if isinstance(layers, str) else ",".join(map(str, layers))
        layer_ranges = []
        for part in text.replace(" ", "").split(","):
            if part == "all":
                layer_ranges.append((1, -1))
            elif match := re.fullmatch(r"(-?\d+)(?:-(-?\d+))?", part):
                layer_ranges.append((int(match[1]), int(match[2] or match[1])))
            else:
                raise InputError(
                    f"`layers` takes layers such as 12, -1, 9-12, 4,8 or all, not {self.layers!r}."
                )
        return layer_ranges
