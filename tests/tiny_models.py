"""Tiny models with random weights, and a plain transformers encoder to compare results with."""

import numpy as np
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors, trainers

from lexiscope.encoding.models.checkpoints import find_checkpoint

MAX_SEQUENCE_LENGTH = 48
SPECIAL_TOKENS = ["<s>", "<pad>", "</s>", "<unk>", "[SEP]"]
# Model-written.
TEXTS = [
    "I think that people take the train to work because it is cheap.",
    "She sat on the bank of the river, and the bank was closed.",
    "However, we don't like to study English at school every day.",
    "My friend has a café near the station (it's very good).",
    "abcdefghijklmnopqrstuvwxyz ABCDEFGHIJKLMNOPQRSTUVWXYZ 0123456789 .,;:!?'\"()[]<>/-=&",
]
BERT_SIZES = {"hidden_size": 32, "num_hidden_layers": 3, "num_attention_heads": 4}
DEFAULT_CONFIG = BERT_SIZES | {
    "intermediate_size": 64,
    "max_position_embeddings": MAX_SEQUENCE_LENGTH,
}
FAMILIES = {
    "bert": ("wordpiece", DEFAULT_CONFIG),
    "electra": ("wordpiece", DEFAULT_CONFIG | {"embedding_size": 16}),
    "distilbert": (
        "wordpiece",
        BERT_SIZES | {"hidden_dim": 64, "max_position_embeddings": MAX_SEQUENCE_LENGTH},
    ),
    "albert": ("unigram", DEFAULT_CONFIG | {"embedding_size": 16}),
    "roberta": ("bytes", DEFAULT_CONFIG),
    "xlm-roberta": ("unigram", DEFAULT_CONFIG),
    "camembert": ("unigram", DEFAULT_CONFIG),
    "gpt2": ("bytes", BERT_SIZES | {"max_position_embeddings": MAX_SEQUENCE_LENGTH}),
    "bart": (
        "bytes",
        BERT_SIZES
        | {
            "max_position_embeddings": MAX_SEQUENCE_LENGTH,
            "encoder_ffn_dim": 64,
            "decoder_ffn_dim": 64,
        }
        | {"decoder_layers": 1, "decoder_attention_heads": 4},
    ),
    "mpnet": ("wordpiece", DEFAULT_CONFIG),  # which only PyTorch runs
}
# Models whose layers are not all alike, or into whose states padding leaks.
IRREGULAR_MODELS = {
    "albert+groups": ("unigram", DEFAULT_CONFIG | {"num_hidden_layers": 6, "num_hidden_groups": 3}),
    "albert+inner": ("unigram", DEFAULT_CONFIG | {"num_hidden_layers": 2, "inner_group_num": 2}),
    "longformer": ("bytes", DEFAULT_CONFIG | {"attention_window": [4, 8, 16]}),
    "opt": ("bytes", DEFAULT_CONFIG | {"ffn_dim": 64, "word_embed_proj_dim": 16}),
    "convbert": ("wordpiece", DEFAULT_CONFIG | {"embedding_size": 32}),
    "funnel": (
        "wordpiece",
        {"block_sizes": [1, 1], "d_model": 32, "d_inner": 64, "architectures": ["FunnelModel"]},
    ),
}


def build_tokenizer(kind, adds_special_tokens):
    trainer_options = {"special_tokens": SPECIAL_TOKENS, "show_progress": False}
    if kind == "wordpiece":
        words = sorted({word.strip(".,()") for text in TEXTS[:-1] for word in text.lower().split()})
        letters = sorted(set(TEXTS[-1].lower()) - {" "})
        tokens = dict.fromkeys(
            [*SPECIAL_TOKENS, *letters, *(f"##{letter}" for letter in letters), *words]
        )
        vocabulary = {token: token_id for token_id, token in enumerate(tokens)}
        tokenizer = Tokenizer(models.WordPiece(vocabulary, unk_token="<unk>"))
        tokenizer.normalizer = normalizers.BertNormalizer()
        tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    elif kind == "unigram":
        tokenizer = Tokenizer(models.Unigram())
        tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
        trainer = trainers.UnigramTrainer(vocab_size=150, unk_token="<unk>", **trainer_options)
        tokenizer.train_from_iterator(TEXTS * 5, trainer)
    else:
        tokenizer = Tokenizer(models.BPE())
        tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
        alphabet = pre_tokenizers.ByteLevel.alphabet()
        trainer = trainers.BpeTrainer(vocab_size=360, initial_alphabet=alphabet, **trainer_options)
        tokenizer.train_from_iterator(TEXTS * 5, trainer)
    if adds_special_tokens:
        tokenizer.post_processor = processors.TemplateProcessing(
            single="<s> $A </s>", special_tokens=[("<s>", 0), ("</s>", 2)]
        )
    return tokenizer


def build_model(family, directory):
    import torch
    import transformers

    has_head = family.endswith("+head")
    kind, sizes = (FAMILIES | IRREGULAR_MODELS)[family.removesuffix("+head")]
    family = family.partition("+")[0]
    tokenizer = transformers.PreTrainedTokenizerFast(
        tokenizer_object=build_tokenizer(kind, adds_special_tokens=family != "gpt2"),
        **dict(
            zip(
                ["bos_token", "pad_token", "eos_token", "unk_token", "sep_token"],
                SPECIAL_TOKENS,
                strict=True,
            )
        ),
    )
    ids = {"bos_token_id": 0, "pad_token_id": 1, "eos_token_id": 2}
    config = transformers.AutoConfig.for_model(family, vocab_size=len(tokenizer), **ids, **sizes)
    torch.manual_seed(0)
    model_class = transformers.AutoModelForMaskedLM if has_head else transformers.AutoModel
    model = model_class.from_config(config)
    with torch.no_grad():  # randomize biases and norms too, so that errors in them show
        for parameter in model.parameters():
            parameter.add_(torch.randn_like(parameter) * 0.1)
    model.save_pretrained(directory)
    tokenizer.save_pretrained(directory)


class ReferenceEncoder:
    """An encoder that runs transformers on one sentence at a time, in float32."""

    def __init__(self, name):
        import torch
        from transformers import AutoModel, AutoTokenizer

        directory = find_checkpoint(str(name)).directory
        self.tokenizer = AutoTokenizer.from_pretrained(directory)
        model = AutoModel.from_pretrained(directory, dtype=torch.float32).eval()
        self.model = model.get_encoder() if model.config.is_encoder_decoder else model

    def encode_spans(self, text, spans, layers=(-1,), first=False):
        import torch

        encoding = self.tokenizer(text, return_offsets_mapping=True, return_tensors="pt")
        with torch.no_grad():
            states = self.model(encoding["input_ids"], output_hidden_states=True).hidden_states
        mean = np.mean([states[layer][0].numpy() for layer in layers], axis=0)
        offsets = list(zip(encoding.tokens(), encoding["offset_mapping"][0].tolist(), strict=True))
        vectors = []
        for start, end in spans:
            token_indices = [
                index
                for index, (token, (low, high)) in enumerate(offsets)
                if low < end and high > start and token not in "▁Ġ"
            ]
            vectors.append(
                mean[token_indices[0] : token_indices[0 if first else -1] + 1].mean(axis=0)
            )
        return np.array(vectors)
