"""One-time conversion of a checkpoint to the description that the runtimes read.

The description is cached, so later runs do not import transformers.
"""

import json
import os
import re
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from tokenizers import Regex, Tokenizer, models, pre_tokenizers

from lexiscope.encoding.cache.entries import compute_digest, write_optional_entry
from lexiscope.encoding.models.checkpoints import (
    find_checkpoint,
    list_model_files,
    list_weight_files,
    split_commit,
)
from lexiscope.encoding.models.layouts import Architecture, detect_architecture
from lexiscope.errors import LexiscopeError, ModelError, import_extra, summarize_error
from lexiscope.support.atomic import write_atomically
from lexiscope.support.cache import ensure_cache_directory, get_cache_root, translate_cache_errors

# Increment this with any change that alters vectors. That also invalidates the cached vectors.
CONVERSION_VERSION = 2
DEFAULT_WINDOW, MAX_WINDOW = 512, 1024
_EMOJI = r"[\x{1F000}-\x{1FAFF}\x{2600}-\x{27BF}\x{2B00}-\x{2BFF}\x{FE0F}]"


@dataclass(frozen=True)
class ConvertedModel:
    """A model's description for the runtimes. The field names are serialized in the cache."""

    name: str
    revision: str
    folder: str
    weights: list[str]  # safetensors files, if `architecture` is known
    architecture: Architecture | None  # None: only PyTorch can run it
    depth: int  # the number of transformer layers
    width: int  # the hidden size
    last_width: int  # the last layer's hidden size, which OPT may reduce
    window: int  # the maximum sequence length in tokens, including `opening` and `closing`
    opening: list[int]  # the ids of the special tokens before every sequence
    closing: list[int]  # the ids of the special tokens after it
    unknown: int | None  # the id of the unknown token
    tokenizer: str  # as JSON

    @property
    def is_cased(self) -> bool:
        """Whether the tokenizer preserves letter case."""
        return not re.search(r'"lowercase":true|"type":"Lowercase"', self.tokenizer)

    @property
    def is_sentence_encoder(self) -> bool:
        """Whether the checkpoint was saved by sentence-transformers."""
        return (Path(self.folder) / "sentence_bert_config.json").is_file()

    def get_layer_width(self, layers: Iterable[int]) -> int:
        """Return the hidden size of `layers`, or raise ModelError if their sizes differ."""
        widths = {self.last_width if layer == self.depth else self.width for layer in layers}
        if len(widths) > 1:
            raise ModelError(
                f"The last layer of {self.name} is {self.last_width} wide and the others are "
                f"{self.width}, so they cannot be used together. "
                f"Use `layers={self.depth}`, or layers below it."
            )
        return widths.pop()


def load_model(name: str) -> ConvertedModel:
    """Return the description of `name`, a directory or a Hub model, without loading its weights.

    On first use, the model is downloaded if necessary, converted and cached. Raise ModelError if it
    cannot be found or converted.
    """
    cache_key = [CONVERSION_VERSION, name, split_commit(name)[1]]
    if (directory := Path(name).expanduser()).is_dir():
        files = list_model_files(directory.resolve())
        cache_key += [f"{file} {file.stat().st_size} {file.stat().st_mtime_ns}" for file in files]
    entry_path = get_cache_root() / "models" / f"{compute_digest(cache_key)}.json"
    if model := _read_entry(entry_path):
        return model
    try:
        model = _convert_checkpoint(name, entry_path.with_suffix(".safetensors"))
    except LexiscopeError:
        raise
    except Exception as error:  # transformers raises many types for an unreadable directory
        raise ModelError(f"The model {name} cannot be loaded: {summarize_error(error)}") from error
    with write_optional_entry(entry_path) as temporary_path:
        fields = asdict(model)
        temporary_path.write_text(
            json.dumps([_compute_entry_checksum(entry_path, fields), fields]), encoding="utf-8"
        )
    return model


@contextmanager
def silence_transformers() -> Iterator[Any]:
    """Yield the transformers module, with its warnings and progress bars disabled in the block.

    `TRANSFORMERS_NO_ADVISORY_WARNINGS` gets the default "1", which remains after the block.
    """
    os.environ.setdefault("TRANSFORMERS_NO_ADVISORY_WARNINGS", "1")
    import transformers

    logging = transformers.logging
    verbosity, had_progress_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield transformers
    finally:
        logging.set_verbosity(verbosity)
        if had_progress_bars:
            logging.enable_progress_bar()


def _compute_entry_checksum(entry_path: Path, fields: dict[str, Any]) -> str:
    """Return the checksum of `fields` and of the converted weights beside `entry_path`, if any."""
    weights_crc = 0
    if str(weights := entry_path.with_suffix(".safetensors")) in fields["weights"]:
        with weights.open("rb") as file:
            while block := file.read(2**20):
                weights_crc = zlib.crc32(block, weights_crc)
    return compute_digest([fields, weights_crc])


def _read_entry(path: Path) -> ConvertedModel | None:
    """Return the model cached at `path`, or None if it is corrupt or a file is missing."""
    try:
        checksum, fields = json.loads(path.read_bytes())
        if checksum != _compute_entry_checksum(path, fields):
            return None
    except OSError, ValueError, TypeError, KeyError:
        return None
    if not all(Path(file).exists() for file in [fields["folder"], *fields["weights"]]):
        return None
    architecture = fields.pop("architecture")
    return ConvertedModel(**fields, architecture=architecture and Architecture(**architecture))


def _convert_checkpoint(name: str, converted_weights: Path) -> ConvertedModel:
    """Build the description of the model `name` from its configuration and tokenizer.

    If OpenVINO supports the model, pickled weights are saved as safetensors at `converted_weights`.
    The checkpoint is downloaded if necessary. Raise ModelError if the tokenizer gives no offsets.
    """
    directory, revision = find_checkpoint(name)
    load_options = {"local_files_only": True, "trust_remote_code": False}
    with silence_transformers() as transformers:
        config = transformers.AutoConfig.from_pretrained(directory, **load_options)
        tokenizer = transformers.AutoTokenizer.from_pretrained(directory, **load_options)
    if not tokenizer.is_fast:
        raise ModelError(f"The tokenizer of {name} gives no character offsets (is_fast=False).")
    architecture = detect_architecture(config)
    weights = list_weight_files(directory) if architecture else []
    if weights and weights[0].suffix != ".safetensors":
        _convert_pickled_weights(name, weights, converted_weights)
        weights = [converted_weights]
    sample = tokenizer("a", return_special_tokens_mask=True)
    ids, special_mask = sample["input_ids"], sample["special_tokens_mask"]
    return ConvertedModel(
        name=name,
        revision=revision,
        folder=str(directory),
        weights=[str(file) for file in weights],
        architecture=architecture,
        # Each of ALBERT's steps may run several layers.
        depth=config.num_hidden_layers * getattr(config, "inner_group_num", 1),
        width=config.hidden_size,
        last_width=getattr(config, "word_embed_proj_dim", config.hidden_size),
        window=_compute_window(config, architecture),
        opening=ids[: special_mask.index(0)],
        closing=ids[len(ids) - special_mask[::-1].index(0) :],
        unknown=tokenizer.unk_token_id,
        tokenizer=_build_literal_tokenizer(tokenizer).to_str(),
    )


def _compute_window(config: Any, architecture: Architecture | None) -> int:
    """Return the maximum sequence length in tokens for `config`, at most `MAX_WINDOW`.

    It is `DEFAULT_WINDOW` if `config` states no maximum.
    """
    positions: int = getattr(config, "max_position_embeddings", 0)
    if positions <= 0:  # relative positions, as in T5
        return DEFAULT_WINDOW
    if config.model_type != "bart":  # BART's count leaves out the positions that it skips
        positions -= architecture.first_position if architecture else 2
    return min(positions, MAX_WINDOW)


def _build_literal_tokenizer(original: Any) -> Tokenizer:
    """Return a copy of the tokenizer `original` that neither truncates nor loses words.

    Padding is disabled, and emojis and literal special tokens are split from their neighbours.
    """
    tokenizer = Tokenizer.from_str(original.backend_tokenizer.to_str())
    tokenizer.no_truncation()
    tokenizer.no_padding()
    steps = [tokenizer.pre_tokenizer] if tokenizer.pre_tokenizer else []
    if isinstance(tokenizer.model, models.WordPiece):
        # An emoji would turn an adjacent word into the unknown token.
        steps.append(pre_tokenizers.Split(Regex(_EMOJI), "isolated"))
    elif isinstance(tokenizer.model, models.Unigram):
        # A Unigram vocabulary includes the special tokens, so a literal `</s>` would match one.
        special = [token for token in original.all_special_tokens if len(token) > 1]
        special_prefixes = "|".join(
            f"{re.escape(token[0])}(?={re.escape(token[1:])})" for token in special
        )
        steps.append(
            pre_tokenizers.Split(Regex(special_prefixes or "(?!)"), "merged_with_previous")
        )
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence(steps)
    return tokenizer


def _convert_pickled_weights(name: str, files: list[Path], destination: Path) -> None:
    """Convert the PyTorch `files` of the model `name` to safetensors at `destination`."""
    torch = import_extra("torch", f"{name} has its weights in PyTorch's format")
    from safetensors.torch import save_file

    ensure_cache_directory(destination.parent.name)
    tensors = {
        key: tensor.clone(memory_format=torch.contiguous_format)
        for file in files
        for key, tensor in torch.load(file, map_location="cpu", weights_only=True).items()
    }
    with translate_cache_errors(), write_atomically(destination) as temporary_path:
        save_file(tensors, temporary_path)
