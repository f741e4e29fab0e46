"""Parity of every runtime and precision with unmodified transformers."""

import numpy as np
import polars as pl
import pytest
from tiny_models import FAMILIES, TEXTS, ReferenceEncoder

from lexiscope import ModelError
from lexiscope.encoding import Encoder, EncoderOptions
from lexiscope.encoding.runtimes.torch_runtime import TorchRuntime
from lexiscope.language import find_words
from lexiscope.language.known import ENGLISH
from lexiscope.uses import Uses

SENTENCES = pl.Series([*TEXTS[:4], "No.", "The bank.", "It is very good."])
SPANS = find_words(SENTENCES, ENGLISH)


def compute_reference_vectors(model, **options):
    reference = ReferenceEncoder(model)
    spans = [
        SPANS.filter(sentence=index).select("start", "end").rows()
        for index in range(len(SENTENCES))
    ]
    return np.vstack(
        [
            reference.encode_spans(*sentence_and_spans, **options)
            for sentence_and_spans in zip(SENTENCES, spans, strict=True)
        ]
    )


def compute_vectors(model, runtime=None, **options):
    encoder = Encoder(
        EncoderOptions(model=model, device="cpu", **{"precision": "float32"} | options)
    )
    if runtime == "torch":
        encoder._runtime = TorchRuntime(
            encoder.model, encoder.layer_sets, encoder._runtime.precision, "cpu"
        )
    return encoder.encode(Uses(SENTENCES, SPANS)).values


def assert_vectors_close(actual, expected, tolerance):
    """Assert that the relative error of every row of `actual` is below `tolerance`."""
    errors = np.linalg.norm(actual - expected, axis=1) / np.linalg.norm(expected, axis=1)
    assert errors.max() < tolerance


@pytest.mark.parametrize("runtime", [None, "torch"])
@pytest.mark.parametrize("family", FAMILIES)
def test_each_family_matches_reference_in_each_layer(tiny_model, family, runtime):
    model = tiny_model(family)
    for layers in ([3], [0], [1, 2]):
        assert_vectors_close(
            compute_vectors(model, runtime, layers=layers),
            compute_reference_vectors(model, layers=layers),
            1e-4,
        )


@pytest.mark.parametrize(
    "family", ["albert+groups", "albert+inner", "longformer", "opt", "convbert"]
)
def test_pytorch_only_families_match_reference(tiny_model, family):
    model = tiny_model(family)
    for layers in ([-1], [0], [1], [2], [1, 2]):
        assert_vectors_close(
            compute_vectors(model, layers=layers),
            compute_reference_vectors(model, layers=layers),
            1e-4,
        )


@pytest.mark.parametrize("options", [{"layers": "2-3"}, {"each_layer": True}])
def test_layers_of_different_widths_raise(tiny_model, options):
    with pytest.raises(ModelError, match=r"16 wide and the others are 32.*`layers=3`"):
        compute_vectors(tiny_model("opt"), **options)


def test_model_that_merges_tokens_raises(tiny_model):
    with pytest.raises(ModelError, match="for each token"):
        compute_vectors(tiny_model("funnel"))


@pytest.mark.parametrize(("has_bfloat16", "precision"), [(True, "bfloat16"), (False, "float32")])
def test_pytorch_before_2_11_selects_precision(tiny_model, monkeypatch, has_bfloat16, precision):
    monkeypatch.delattr("torch.cpu.get_capabilities")
    monkeypatch.setattr("torch.cpu._is_avx512_bf16_supported", lambda: has_bfloat16)
    encoder = Encoder(EncoderOptions(model=tiny_model("mpnet"), device="cpu"))
    assert encoder.get_settings()["precision"] == precision


@pytest.mark.parametrize("family", FAMILIES)
def test_first_token_pooling_matches_reference(tiny_model, family):
    model = tiny_model(family)
    assert_vectors_close(
        compute_vectors(model, pooling="first"), compute_reference_vectors(model, first=True), 1e-4
    )


def test_only_unknown_families_need_pytorch(tiny_model):
    encoders = {
        name: Encoder(EncoderOptions(model=tiny_model(name), device="cpu")) for name in FAMILIES
    }
    assert [
        name for name, encoder in encoders.items() if encoder.get_settings()["runtime"] == "torch"
    ] == ["mpnet"]


def test_each_layer_is_concatenated_after_mean(tiny_model):
    expected = [
        compute_reference_vectors(tiny_model(), layers=layers) for layers in ([2, 3], [2], [3])
    ]
    assert_vectors_close(
        compute_vectors(tiny_model(), layers="2-3", each_layer=True), np.hstack(expected), 1e-4
    )


@pytest.mark.parametrize("runtime", [None, "torch"])
def test_reduced_precision_is_within_tolerance(tiny_model, runtime):
    vectors = compute_vectors(tiny_model(), runtime, precision="auto")
    assert_vectors_close(vectors, compute_reference_vectors(tiny_model()), 0.05)


@pytest.mark.parametrize("has_vnni", [False, True])
def test_int8_matmul_and_convolution_match_reference(
    tiny_model, has_vnni, empty_cache, monkeypatch
):
    features = {"SSE2": True, "AVX512VNNI": has_vnni}
    monkeypatch.setattr("lexiscope.encoding.runtimes.openvino_runtime.__cpu_features__", features)
    monkeypatch.setattr(
        "lexiscope.encoding.runtimes.linear_layers.Int8LinearBuilder.max_weight", 63
    )
    first = compute_vectors(tiny_model(), precision="int8")
    assert_vectors_close(first, compute_reference_vectors(tiny_model()), 0.1)
    for vectors in empty_cache.glob("*/vectors/*"):
        vectors.unlink()
    # This run loads the compiled model from the cache.
    assert (compute_vectors(tiny_model(), precision="int8") == first).all()


@pytest.mark.parametrize("family", ["bert", "albert", "gpt2", "bart"])
def test_int8_is_reproducible_from_intact_or_corrupt_cache(tiny_model, family, empty_cache):
    model = tiny_model(family)
    first = compute_vectors(model, precision="int8", layers=[1, 2])
    assert_vectors_close(first, compute_reference_vectors(model, layers=[1, 2]), 0.1)
    (ranges,), (compiled,) = (empty_cache.glob(f"*/models/*{kind}*") for kind in ("ranges", "int8"))
    for corrupted_files in ([], [ranges, compiled]):
        for file in corrupted_files:
            file.write_bytes(file.read_bytes()[:-400] + bytes(400))
        for vectors in empty_cache.glob("*/vectors/*"):
            vectors.unlink()
        assert (compute_vectors(model, precision="int8", layers=[1, 2]) == first).all()


def test_pytorch_retries_smaller_batches_after_out_of_memory(tiny_model, monkeypatch):
    import torch

    compute_states, failed_batches = TorchRuntime._compute_states, []

    def compute_with_memory_limit(self, batch, start_row, end_row):
        if len(batch.token_ids[start_row:end_row]) > 1:
            failed_batches.append(batch)
            raise torch.OutOfMemoryError
        return compute_states(self, batch, start_row, end_row)

    monkeypatch.setattr(TorchRuntime, "_compute_states", compute_with_memory_limit)
    monkeypatch.setenv("LEXISCOPE_CACHE_GB", "0")
    vectors = compute_vectors(tiny_model(), "torch", layers=[0, 3])
    assert_vectors_close(vectors, compute_reference_vectors(tiny_model(), layers=[0, 3]), 1e-4)
    assert failed_batches


def test_pickled_weights_are_converted_and_their_code_is_never_run(tiny_model, tmp_path):
    import shutil

    import torch
    from safetensors.torch import load_file

    directory = shutil.copytree(tiny_model(), tmp_path / "pickled")
    torch.save(load_file(directory / "model.safetensors"), directory / "pytorch_model.bin")
    (directory / "model.safetensors").unlink()
    assert_vectors_close(
        compute_vectors(str(directory)), compute_reference_vectors(tiny_model()), 1e-4
    )

    class DirectoryCopyPayload:
        def __reduce__(self):
            return shutil.copytree, (str(directory), str(tmp_path / "ran"))

    torch.save({"weights": DirectoryCopyPayload()}, directory / "pytorch_model.bin")
    with pytest.raises(ModelError, match="cannot be loaded"):
        compute_vectors(str(directory))
    assert not (tmp_path / "ran").exists()


OTHER_PUBLISHED_MODELS = (
    "FacebookAI/roberta-base",
    "FacebookAI/xlm-roberta-base",
    "albert/albert-base-v2",
    "google-bert/bert-base-uncased",
    "openai-community/gpt2",
    "facebook/bart-base",
)


@pytest.mark.parametrize(
    "model",
    [
        "distilbert/distilbert-base-uncased",
        *(pytest.param(model, marks=pytest.mark.slow) for model in OTHER_PUBLISHED_MODELS),
    ],
)
def test_published_models_match_reference(data_dir, model):
    expected = compute_reference_vectors(model)
    assert_vectors_close(compute_vectors(model), expected, 1e-3)
    assert_vectors_close(compute_vectors(model, precision="auto"), expected, 0.05)
    if model.endswith("/bert-base-uncased"):
        assert_vectors_close(compute_vectors(model, precision="int8"), expected, 0.25)
