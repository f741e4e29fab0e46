"""Resolution of a model name to its files, in a local directory or on the Hugging Face Hub.

This is the only module that downloads anything.
"""

import fnmatch
import hashlib
import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from lexiscope.encoding.models.download_errors import build_download_error
from lexiscope.errors import ModelError
from lexiscope.listeners import emit_note

# In order of preference. A pickled checkpoint is only ever read with `weights_only=True`.
WEIGHT_PATTERNS = (
    "model.safetensors",
    "model-*.safetensors",
    "pytorch_model.bin",
    "pytorch_model-*.bin",
)
_JSON_OR_TEXT_VOCABULARIES = ("tokenizer.json", "vocab.txt", "vocab.json")
VOCABULARY_PATTERNS = (*_JSON_OR_TEXT_VOCABULARIES, "*.model", "*.spm")
CONFIGURATION_PATTERNS = (
    "*config.json",
    "*.index.json",
    "special_tokens_map.json",
    "added_tokens.json",
)
_NON_WEIGHT_PATTERNS = (*VOCABULARY_PATTERNS, *CONFIGURATION_PATTERNS, "merges.txt")
_TIMEOUT_SECONDS = 30  # a firewall may never answer
# Mirrors advise an HF_HUB_ETAG_TIMEOUT of decades, and a wait on a socket overflows at 25 days.
_MAX_TIMEOUT_SECONDS = 24 * 60 * 60
_COMMIT = re.compile(r"(.+)@([0-9a-f]{40})")


class PinnedModel(NamedTuple):
    """The commit at which a published model is loaded, and the size of its weights."""

    commit: str
    megabytes: int  # the download size, which is thus known offline


# The models of the defaults and the shipped raters, at the commits that those were fitted to.
PINNED_MODELS = {
    "FacebookAI/roberta-base": PinnedModel("e2da8e2f811d1448a5b465c236feacd80ffbac7b", 499),
    "FacebookAI/xlm-roberta-large": PinnedModel("c23d21b0620b635a76227c604d44e43a9f0ee389", 2245),
    "distilbert/distilbert-base-multilingual-cased": PinnedModel(
        "45c032ab32cc946ad88a166f7cb282f58c753c2e", 542
    ),
    "distilbert/distilbert-base-uncased": PinnedModel(
        "12040accade4e8a0f71eabdb258fecc2e7e948be", 268
    ),
    "google-bert/bert-base-multilingual-cased": PinnedModel(
        "3f076fdb1ab68d5b2880cb87a0886f315b8146f8", 714
    ),
    "google-bert/bert-base-uncased": PinnedModel("86b5e0934494bd15c9632b12f734a8a67f723594", 440),
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": PinnedModel(
        "e8f8c211226b894fcb81acc59f3b34ba3efd5f42", 471
    ),
    "sentence-transformers/paraphrase-multilingual-mpnet-base-v2": PinnedModel(
        "4328cf26390c98c5e3c738b4460a05b95f4911f5", 1112
    ),
}


def split_commit(name: str) -> tuple[str, str | None]:
    """Return the repository of `name` and its commit: that of `NAME@COMMIT`, or the pinned one."""
    if match := _COMMIT.fullmatch(name):
        return match[1], match[2]
    return name, PINNED_MODELS[name].commit if name in PINNED_MODELS else None


def add_commit(name: str, revision: str) -> str:
    """Return a name that loads `revision` of the model `name`. A local model keeps its name."""
    repository, commit = split_commit(name)
    pinned_name = f"{repository}@{revision}"
    return pinned_name if commit != revision and _COMMIT.fullmatch(pinned_name) else name


class Checkpoint(NamedTuple):
    """A model's directory and its revision: a commit, or `sha256:` and a hash of local files."""

    directory: Path
    revision: str


def find_checkpoint(name: str) -> Checkpoint:
    """Return the checkpoint of `name`, a directory or a Hub model, downloading it if necessary.

    Raise ModelError if the download fails or a required file is missing.
    """
    directory = Path(name).expanduser()
    if directory.is_dir():
        _check_complete(directory, name)
        return Checkpoint(directory.resolve(), _hash_model_files(directory))
    directory = _find_cached_snapshot(name) or _download_snapshot(name)
    _check_complete(directory, name)
    return Checkpoint(directory, directory.name)


def fetch_download_size(name: str) -> int:
    """Return the size in bytes of the weights to download for `name`, or 0 if they are on disk."""
    return 0 if _is_available_offline(name) else sum(_fetch_file_list(name)[1].values())


def list_required_downloads(names: Iterable[str]) -> dict[str, int | None]:
    """Return the models in `names` that are not on disk, each with its megabytes if they are known.

    No network request is made.
    """
    sizes = {repository: model.megabytes for repository, model in PINNED_MODELS.items()}
    return {
        name: sizes.get(split_commit(name)[0]) for name in names if not _is_available_offline(name)
    }


def _is_available_offline(name: str) -> bool:
    return Path(name).expanduser().is_dir() or _find_cached_snapshot(name) is not None


def list_weight_files(directory: Path) -> list[Path]:
    """Return the files in `directory` for the first of `WEIGHT_PATTERNS` that matches any."""
    return next(filter(None, (sorted(directory.glob(pattern)) for pattern in WEIGHT_PATTERNS)), [])


def list_model_files(directory: Path) -> list[Path]:
    """Return the configuration, vocabulary and weight files in `directory`, in a fixed order."""
    non_weight_files = {
        file for pattern in _NON_WEIGHT_PATTERNS for file in directory.glob(pattern)
    }
    return [*sorted(non_weight_files), *list_weight_files(directory)]


def _find_missing_component(directory: Path) -> str | None:
    """Return a description of the first required file that `directory` lacks, or None."""
    if not (directory / "config.json").is_file():
        return "config.json"
    if not any(file for pattern in VOCABULARY_PATTERNS for file in directory.glob(pattern)):
        return "tokenizer (tokenizer.json)"
    shards = list_weight_files(directory)
    if not shards or ("-of-" in shards[0].name and len(shards) < int(shards[0].stem[-5:])):
        return "weights (model.safetensors)"
    return None


def _check_complete(directory: Path, name: str) -> None:
    """Raise ModelError if `directory` lacks a required file of the model `name`.

    A SentencePiece vocabulary must also be readable, if there is no JSON or text vocabulary.
    """
    if missing := _find_missing_component(directory):
        raise ModelError(f"{name} is not a transformers model: it has no {missing}.")
    if not any((directory / file).exists() for file in _JSON_OR_TEXT_VOCABULARIES):
        for file in directory.glob("*.model"):
            _check_sentencepiece(file, name)


def _check_sentencepiece(file: Path, name: str) -> None:
    """Raise ModelError if the SentencePiece vocabulary `file` of the model `name` cannot be read.

    transformers reports every such failure with the misleading advice to install tiktoken.
    """
    try:
        import google.protobuf  # noqa: F401
        from sentencepiece import SentencePieceProcessor

        SentencePieceProcessor(model_proto=file.read_bytes()).encode("a")
    except ImportError as error:
        raise ModelError(
            f"{name} has only a SentencePiece vocabulary, which needs sentencepiece and protobuf. "
            "Run: pip install sentencepiece protobuf"
        ) from error
    except RuntimeError as error:
        raise ModelError(f"{file} is damaged, or is not a SentencePiece vocabulary.") from error


def _hash_model_files(directory: Path) -> str:
    digest = hashlib.sha256()
    for path in list_model_files(directory):
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return f"sha256:{digest.hexdigest()}"


def _find_cached_snapshot(name: str) -> Path | None:
    """Return the directory of `name` in the Hub's cache, or None if it is absent or incomplete.

    Raise ModelError if `name` is not a valid repository name.
    """
    from huggingface_hub import try_to_load_from_cache
    from huggingface_hub.errors import HFValidationError

    repository, commit = split_commit(name)
    try:
        config = try_to_load_from_cache(repository, "config.json", revision=commit)
    except HFValidationError:
        raise ModelError(
            f"The model {name!r} is neither a directory nor a valid model name."
        ) from None
    if isinstance(config, str) and not _find_missing_component(Path(config).parent):
        return Path(config).parent
    return None


def _fetch_file_list(name: str) -> tuple[list[str], dict[str, int]]:
    """Return the non-weight file names of the Hub model `name`, and its weight files' sizes.

    Only the top-level files that loading needs are listed. Raise ModelError if a request fails or
    there are no weights. The global `HF_HUB_ETAG_TIMEOUT` is capped at `_MAX_TIMEOUT_SECONDS`.
    """
    from huggingface_hub import constants, get_hf_file_metadata, hf_hub_url, model_info

    timeout = constants.HF_HUB_ETAG_TIMEOUT = min(
        constants.HF_HUB_ETAG_TIMEOUT, _MAX_TIMEOUT_SECONDS
    )
    repository, commit = split_commit(name)

    def fetch_file_size(file: str) -> int:
        """Request the size of `file`, which a mirror may omit from its listing."""
        url = hf_hub_url(repository, file, revision=commit)
        return get_hf_file_metadata(url, timeout=timeout).size or 0

    try:
        siblings = (
            model_info(
                repository, revision=commit, files_metadata=True, timeout=_TIMEOUT_SECONDS
            ).siblings
            or []
        )
        sizes = {file.rfilename: file.size for file in siblings if "/" not in file.rfilename}
        names = next(
            filter(None, (fnmatch.filter(sizes, pattern) for pattern in WEIGHT_PATTERNS)), []
        )
        weights = {file: sizes[file] or fetch_file_size(file) for file in names}
    except Exception as error:
        raise build_download_error(name, error) from error
    if not weights:
        raise ModelError(f"{name} is not a transformers model: it has no {WEIGHT_PATTERNS[0]}.")
    non_weight_files = {
        file for pattern in _NON_WEIGHT_PATTERNS for file in fnmatch.filter(sizes, pattern)
    }
    return sorted(non_weight_files), weights


def _download_snapshot(name: str) -> Path:
    """Download the Hub model `name`, and return its directory in the Hub's cache.

    A note announces the download, and a failure raises ModelError.
    """
    from huggingface_hub import snapshot_download

    non_weight_files, weights = _fetch_file_list(name)
    size, (repository, commit) = sum(weights.values()), split_commit(name)
    emit_note(f"Downloading {name}{f' ({size / 1e6:,.0f} MB)' if size else ''}, only this once.")
    try:
        # The weights are downloaded last, so that a directory that has them is complete.
        snapshot_download(repository, revision=commit, allow_patterns=non_weight_files)
        return Path(
            snapshot_download(
                repository, revision=commit, allow_patterns=[*non_weight_files, *weights]
            )
        )
    except Exception as error:
        raise build_download_error(name, error) from error
