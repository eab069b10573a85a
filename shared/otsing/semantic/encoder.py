"""A BERT sentence encoder in numpy (Devlin et al. 2019; Reimers and Gurevych 2019).

The usual runtimes do not suit Lambda: torch outgrows a bundle, and onnxruntime is reported to abort
on arm64 there (microsoft/onnxruntime#10038). The model is only a few matrix products a layer.
"""

from collections.abc import Mapping, Sequence
from importlib.util import find_spec
from itertools import accumulate, pairwise
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from otsing import extras
from otsing.semantic.models import PackedModel

Floats = NDArray[np.float32]

_WORDS = "embeddings.word_embeddings.weight"
_SCALES = ".scales"  # ends the name of the tensor that holds a quantised matrix's row scales
_TOKENS_PER_PASS = 512  # enough for fast matrix products, and few enough to stay in the CPU's cache
_MAX_CHARACTERS_PER_TOKEN = 16


class Architecture(BaseModel, frozen=True):
    """What running a model takes beside its weights. The names are those of its config files."""

    model_type: Literal["bert"]
    hidden_act: Literal["gelu", "gelu_new"] = "gelu"
    position_embedding_type: Literal["absolute"] = "absolute"
    num_hidden_layers: int
    num_attention_heads: int
    layer_norm_eps: float = 1e-12
    max_seq_length: int
    pooling_mode: Literal["mean", "cls"]  # the mean of all tokens, or the first alone


def quantised(name: str, tensor: NDArray[Any]) -> dict[str, NDArray[Any]]:
    """A matrix as one byte a weight, and a scale for each row. Other tensors stay floats."""
    values = tensor.astype(np.float32)
    if values.ndim != 2:
        return {name: values}
    scales = np.maximum(values.max(axis=1), -values.min(axis=1)).clip(min=1e-12)[:, None] / 127
    values /= scales
    return {name: values.round(out=values).astype(np.int8), name + _SCALES: scales}


class Encoder:
    """Turns texts into vectors of length 1. Threads may share it."""

    def __init__(self, model: PackedModel) -> None:
        if not find_spec("tokenizers"):
            extras.activate(extras.SEMANTIC)
        from safetensors.numpy import load
        from tokenizers import Tokenizer, Truncation

        self._shape = Architecture.model_validate_json(model.architecture)
        tokenizer = Tokenizer.from_str(model.tokenizer.decode())
        tokenizer.padding, tokenizer.truncation = None, Truncation(self._shape.max_seq_length)
        self._tokenizer = tokenizer.compile()
        tensors = load(model.weights)
        # The vocabulary is most of a multilingual model, and a text reads only a few of its rows.
        self._words, self._word_scales = tensors.pop(_WORDS), tensors.pop(_WORDS + _SCALES)
        self._weights = _dequantised(tensors)

    def encode(self, texts: Sequence[str], max_tokens: int) -> Floats:
        """One row for each text, from its first tokens."""
        if not texts:
            return np.empty((0, self._words.shape[1]), np.float32)
        passes: list[list[list[int]]] = []
        for tokens in (self._tokens(text, max_tokens) for text in texts):
            if not passes or sum(map(len, passes[-1])) + len(tokens) > _TOKENS_PER_PASS:
                passes.append([])
            passes[-1].append(tokens)
        vectors = np.concatenate([self._forward(each) for each in passes])
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True).clip(min=1e-12)
        return vectors

    def _tokens(self, text: str, limit: int) -> list[int]:
        start = text[: limit * _MAX_CHARACTERS_PER_TOKEN].encode(errors="replace").decode()
        *tokens, end_mark = self._tokenizer.encode(start).ids
        return [*tokens[: limit - 1], end_mark]

    def _forward(self, texts: Sequence[list[int]]) -> Floats:
        """The texts' tokens are the rows of one matrix, so that none is spent on padding."""
        spans = [slice(*ends) for ends in pairwise(accumulate(map(len, texts), initial=0))]
        tokens = np.concatenate(texts)
        positions = np.concatenate([np.arange(len(text)) for text in texts])
        x: Floats = self._words[tokens] * self._word_scales[tokens]
        x += self._weights["embeddings.position_embeddings.weight"][positions]
        x += self._weights["embeddings.token_type_embeddings.weight"][0]
        x = self._layer_norm(x, "embeddings")
        for number in range(self._shape.num_hidden_layers):
            x = self._layer(x, spans, f"encoder.layer.{number}")
        if self._shape.pooling_mode == "cls":
            return x[[span.start for span in spans]]
        return np.stack([x[span].mean(axis=0) for span in spans])

    def _layer(self, x: Floats, spans: Sequence[slice], name: str) -> Floats:
        query, key, value = (
            self._linear(x, f"{name}.attention.self.{part}") for part in ("query", "key", "value")
        )
        heads = self._shape.num_attention_heads
        attended = np.concatenate([_attention(query[s], key[s], value[s], heads) for s in spans])
        x += self._linear(attended, f"{name}.attention.output.dense")
        x = self._layer_norm(x, f"{name}.attention.output")
        hidden = _gelu(self._linear(x, f"{name}.intermediate.dense"))
        x += self._linear(hidden, f"{name}.output.dense")
        return self._layer_norm(x, f"{name}.output")

    def _linear(self, x: Floats, name: str) -> Floats:
        y = x @ self._weights[f"{name}.weight"].T
        y += self._weights[f"{name}.bias"]
        return y

    def _layer_norm(self, x: Floats, name: str) -> Floats:
        x -= x.mean(axis=1, keepdims=True)
        x /= np.sqrt(np.vecdot(x, x)[:, None] / x.shape[1] + self._shape.layer_norm_eps)
        x *= self._weights[f"{name}.LayerNorm.weight"]
        x += self._weights[f"{name}.LayerNorm.bias"]
        return x


def _dequantised(tensors: Mapping[str, NDArray[Any]]) -> dict[str, Floats]:
    """Matrices are laid out by column, which makes `x @ matrix.T` a third faster for a query."""
    return {
        name: np.asfortranarray(tensor) * tensors[name + _SCALES] if tensor.ndim == 2 else tensor
        for name, tensor in tensors.items()
        if not name.endswith(_SCALES)
    }


def _attention(query: Floats, key: Floats, value: Floats, heads: int) -> Floats:
    """Scaled dot-product attention among the tokens of one text."""
    q, k, v = (each.reshape(len(each), heads, -1).swapaxes(0, 1) for each in (query, key, value))
    weights = (q * q.shape[2] ** -0.5) @ k.swapaxes(1, 2)
    weights -= weights.max(axis=2, keepdims=True)
    np.exp(weights, out=weights)
    mixed: Floats = weights @ v / weights.sum(axis=2, keepdims=True)
    return mixed.swapaxes(0, 1).reshape(query.shape)


def _gelu(x: Floats) -> Floats:
    """By the usual tanh approximation, since numpy has no erf. In place, which is twice as fast."""
    y = x * x
    y *= 0.044715 * 0.7978845608
    y += 0.7978845608  # the square root of 2 / pi
    y *= x
    np.tanh(y, out=y)
    y += 1
    y *= x
    y *= 0.5
    return y
