"""DeBERTa-v3 with a low-rank adapter (LoRA), written for training on a CPU.

It gives the logits of transformers' model in less time: it scores only the relative positions
that a batch can hold, has no dropout, and finishes the last layer for [CLS] alone.
"""

import json
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file
from torch.nn import functional

Tensor = Any  # torch's own types take minutes to check

_ADAPTED = (
    "attention.self.query_proj",
    "attention.self.key_proj",
    "attention.self.value_proj",
    "attention.output.dense",
    "intermediate.dense",
    "output.dense",
)
_HEAD = ("pooler.dense.weight", "pooler.dense.bias", "classifier.weight", "classifier.bias")


class Student:
    """`adapter` holds all that is trained, under the names that the adapter file gives it.

    The lowest `frozen_layers` have no adapter, which saves their backward pass.
    """

    def __init__(self, folder: Path, *, rank: int, frozen_layers: int, seed: int) -> None:
        self.config = json.loads((folder / "config.json").read_text(encoding="utf-8"))
        self._weights = load_file(folder / "model.safetensors")
        self._layers = [
            f"deberta.encoder.layer.{layer}" for layer in range(self.config["num_hidden_layers"])
        ]
        self._positions = self._norm(
            "deberta.encoder", self._weights["deberta.encoder.rel_embeddings.weight"]
        )
        random = torch.Generator().manual_seed(seed)
        self.adapter = {name: self._weights[name].clone() for name in _HEAD}
        for module in (f"{at}.{part}" for at in self._layers[frozen_layers:] for part in _ADAPTED):
            outputs, inputs = self._weights[f"{module}.weight"].shape
            down = torch.randn(rank, inputs, generator=random) / math.sqrt(inputs)
            self.adapter[f"{module}.lora_A.weight"] = down
            self.adapter[f"{module}.lora_B.weight"] = torch.zeros(outputs, rank)
        for tensor in self.adapter.values():
            tensor.requires_grad_()

    def logits(self, inputs: Sequence[Sequence[int]]) -> Tensor:
        """One row for each list of token ids, in the checkpoint's order of labels."""
        ids = torch.nn.utils.rnn.pad_sequence(
            [torch.tensor(tokens) for tokens in inputs], batch_first=True, padding_value=-1
        )
        padding = torch.where(ids < 0, -math.inf, 0.0)[:, None, :]
        words = self._weights["deberta.embeddings.word_embeddings.weight"]
        states = self._norm("deberta.embeddings", words[ids.clamp(min=0)])
        positions = self._positions[self._buckets(ids.shape[1])]
        for layer in self._layers:
            mixed = self._attend(f"{layer}.attention.self", states, positions, padding)
            if layer == self._layers[-1]:
                states, mixed = states[:, 0], mixed[:, 0]
            states = self._add(f"{layer}.attention.output", states, mixed)
            inner = functional.gelu(self._linear(f"{layer}.intermediate.dense", states))
            states = self._add(f"{layer}.output", states, inner)
        return self._linear("classifier", functional.gelu(self._linear("pooler.dense", states)))

    def _attend(self, module: str, states: Tensor, positions: Tensor, padding: Tensor) -> Tensor:
        """Disentangled attention: content to content, content to position, position to content."""
        heads = self.config["num_attention_heads"]

        def project(name: str, inputs: Tensor) -> Tensor:
            outputs = self._linear(f"{module}.{name}_proj", inputs)
            return outputs.unflatten(-1, (heads, -1)).movedim(-2, 0).contiguous()

        def by_distance(content: Tensor, position: Tensor) -> Tensor:
            return _skew((content.flatten(1, 2) @ position.mT).unflatten(1, content.shape[1:3]))

        query, key, value = (project(name, states) for name in ("query", "key", "value"))
        scores = query @ key.mT
        scores += by_distance(query, project("key", positions[:-1].flip(0)))
        scores += by_distance(key, project("query", positions[1:])).mT
        weights = torch.add(padding, scores, alpha=(3 * query.shape[-1]) ** -0.5).softmax(-1)
        return (weights @ value).movedim(0, -2).flatten(-2)

    def _buckets(self, length: int) -> Tensor:
        """The rows of the position table for the distances from -length to length."""
        span = self.config["position_buckets"]
        exact, longest = span // 2, self.config["max_position_embeddings"]
        distances = torch.arange(-length, length + 1)
        share = (distances.abs() / exact).log() / math.log((longest - 1) / exact)
        far = distances.sign() * ((share * (exact - 1)).ceil() + exact)
        buckets = torch.where(distances.abs() <= exact, distances, far).long()
        return (buckets + span).clamp(0, 2 * span - 1)

    def _linear(self, module: str, inputs: Tensor) -> Tensor:
        tensors = self.adapter if f"{module}.weight" in self.adapter else self._weights
        rows = inputs.flatten(0, -2)
        outputs = functional.linear(rows, tensors[f"{module}.weight"], tensors[f"{module}.bias"])
        if (down := self.adapter.get(f"{module}.lora_A.weight")) is not None:
            outputs.addmm_(rows @ down.T, self.adapter[f"{module}.lora_B.weight"].T)
        return outputs.unflatten(0, inputs.shape[:-1])

    def _add(self, module: str, states: Tensor, inputs: Tensor) -> Tensor:
        return self._norm(module, states + self._linear(f"{module}.dense", inputs))

    def _norm(self, module: str, states: Tensor) -> Tensor:
        weight, bias = (self._weights[f"{module}.LayerNorm.{name}"] for name in ("weight", "bias"))
        return functional.layer_norm(
            states, weight.shape, weight, bias, self.config["layer_norm_eps"]
        )


def _skew(scores: Tensor) -> Tensor:
    """From n × 2n scores by distance to n × n: cell (a, b) is column b - a + n - 1 of row a."""
    size = scores.shape[-2]
    return scores.flatten(-2)[..., size - 1 : -1].unflatten(-1, (size, -1))[..., :size]
