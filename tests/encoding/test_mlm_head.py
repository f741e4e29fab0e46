"""The masked-LM head gives the logits of transformers."""

import numpy as np
import pytest

from lexiscope.encoding.models.conversion import load_model
from lexiscope.encoding.models.mlm_head import load_mlm_head


@pytest.mark.parametrize("family", ["bert", "distilbert", "roberta", "albert"])
def test_logits_match_transformers(tiny_model, family):
    import torch
    from transformers import AutoModelForMaskedLM

    directory = tiny_model(f"{family}+head")
    with torch.no_grad():
        model = AutoModelForMaskedLM.from_pretrained(directory).eval()
        output = model(torch.tensor([[0, 9, 20, 31, 2]]), output_hidden_states=True)
    head, token_ids = load_mlm_head(load_model(directory)), np.arange(5, 60)
    matrix, bias = head.select_decoder(token_ids)
    logits = head.transform(output.hidden_states[-1][0].numpy()) @ matrix + bias
    np.testing.assert_allclose(logits, output.logits[0, :, token_ids], atol=2e-3)


@pytest.mark.parametrize("family", ["bert", "gpt2"])
def test_checkpoint_without_head_has_none(tiny_model, family):
    assert load_mlm_head(load_model(tiny_model(family))) is None
