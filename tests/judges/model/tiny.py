"""Tiny models with random weights, in the files and under the names that the real ones have."""

import json

import numpy as np
from safetensors.numpy import save_file

WIDTH, INNER, HEADS, LAYERS, BUCKETS = 32, 48, 4, 2, 16
LABELS = ("contradiction", "entailment", "neutral")  # not our order
SPECIAL = ("[UNK]", "[CLS]", "[SEP]")
WORDS = (
    "deploy only from the release main branch never restart during a tournament run tests before each "
    "commit texture packer is slow step players write in portuguese at weekends ."
)
VOCABULARY = {word: number for number, word in enumerate((*SPECIAL, *WORDS.split()))}
_SHARED = {
    "hidden_size": WIDTH,
    "num_attention_heads": HEADS,
    "num_hidden_layers": LAYERS,
    "layer_norm_eps": 1e-7,
    "max_position_embeddings": 512,
}


def inference_model(folder, *, always=None, **settings):
    """With `always`, it gives every pair that label. Returns its tensors."""
    tensors = _encoder(("query_proj", "key_proj", "value_proj"))
    tensors.table("encoder.rel_embeddings", 2 * BUCKETS)
    tensors.norm("encoder.LayerNorm")
    tensors.dense("pooler.dense", WIDTH, WIDTH)
    tensors.dense("classifier", len(LABELS), WIDTH)
    if always:
        tensors["classifier.weight"] *= 0
        tensors["classifier.bias"] = np.float32([8 * (label == always) for label in LABELS])
    config = {
        "model_type": "deberta-v2",
        "relative_attention": True,
        "share_att_key": True,
        "position_biased_input": False,
        "norm_rel_ebd": "layer_norm",
        "pos_att_type": ["p2c", "c2p"],
        "position_buckets": BUCKETS,
        "id2label": dict(enumerate(LABELS)),
    }
    stored = {f"deberta.{name}" if name[0] == "e" else name: value for name, value in tensors.items()}
    _save(folder, config | settings, stored)
    return tensors


def embedding_model(folder):
    tensors = _encoder(("query", "key", "value"))
    tensors.table("embeddings.position_embeddings", 512, 0.2)
    tensors.table("embeddings.token_type_embeddings", 2, 0.2)
    _save(folder, {"model_type": "bert"}, dict(tensors))
    return tensors


def both_models(folder, always=None):
    inference_model(folder, always=always)
    embedding_model(folder / "embedding")
    return str(folder)


class _Tensors(dict):
    def __init__(self):
        self._random = np.random.default_rng(7)

    def _draw(self, spread, *shape):
        return self._random.normal(0, spread, shape).astype(np.float32)

    def table(self, name, rows, spread=1):
        self[f"{name}.weight"] = self._draw(spread, rows, WIDTH)

    def dense(self, name, outputs, inputs):
        self[f"{name}.weight"] = self._draw(inputs**-0.5, outputs, inputs)
        self[f"{name}.bias"] = self._draw(0.1, outputs)

    def norm(self, name):
        self[f"{name}.weight"], self[f"{name}.bias"] = 1 + self._draw(0.1, WIDTH), self._draw(0.1, WIDTH)


def _encoder(projections):
    tensors = _Tensors()
    tensors.table("embeddings.word_embeddings", len(VOCABULARY))
    tensors.norm("embeddings.LayerNorm")
    for number in range(LAYERS):
        layer = f"encoder.layer.{number}"
        for name in (*(f"self.{part}" for part in projections), "output.dense"):
            tensors.dense(f"{layer}.attention.{name}", WIDTH, WIDTH)
        tensors.norm(f"{layer}.attention.output.LayerNorm")
        tensors.dense(f"{layer}.intermediate.dense", INNER, WIDTH)
        tensors.dense(f"{layer}.output.dense", WIDTH, INNER)
        tensors.norm(f"{layer}.output.LayerNorm")
    return tensors


def _save(folder, config, tensors):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "config.json").write_text(json.dumps(_SHARED | config))
    save_file(tensors, folder / "model.safetensors")
    tokenizer = {
        "version": "1.0",
        "added_tokens": [],
        "normalizer": {"type": "Lowercase"},
        "pre_tokenizer": {"type": "Whitespace"},
        "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 1], "sep": ["[SEP]", 2]},
        "model": {"type": "WordLevel", "vocab": VOCABULARY, "unk_token": "[UNK]"},
    }
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
