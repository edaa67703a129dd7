"""Runs any other checkpoint with transformers, on the CPU, CUDA or MPS."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
import transformers

from samesay._arrays import Floats
from samesay._models.checkpoint import Checkpoint
from samesay._models.placement import Placement
from samesay._models.runtime import Head, Tokens
from samesay._models.weights import Weights, plain_name

# Tokens in a batch, padding included.
_BATCH_TOKENS = {"cpu": 512, "mps": 4096, "cuda": 32768}
# torch spreads one batch over all its threads, and they belong to the whole process.
_INFERENCE_LOCK = threading.Lock()


class TorchNetwork:
    def __init__(
        self, checkpoint: Checkpoint, head: Head, placement: Placement, threads: int
    ) -> None:
        self._head, self._device, self._threads = head, placement.device, threads
        self._batch_tokens = _BATCH_TOKENS[self._device]
        dtype = torch.float16 if placement.precision == "fp16" else torch.float32
        self._model = _load(checkpoint, head, dtype).to(self._device).eval()
        self._padding = getattr(self._model.config, "pad_token_id", None) or 0
        self._has_types = getattr(self._model.config, "type_vocab_size", 0) > 1
        self._features: Any = None
        if head == "classifier":
            linears = [part for part in self._model.modules() if isinstance(part, torch.nn.Linear)]
            linears[-1].register_forward_pre_hook(self._keep_features)

    def run(self, inputs: Sequence[Tokens]) -> Floats:
        order = sorted(range(len(inputs)), key=lambda index: -len(inputs[index].ids))
        outputs, done = [], 0
        with _INFERENCE_LOCK, _torch_threads(self._threads), torch.inference_mode():
            while done < len(order):
                longest = len(inputs[order[done]].ids)
                batch = order[done : done + max(1, self._batch_tokens // longest)]
                try:
                    outputs.append(self._run_batch([inputs[index] for index in batch]))
                    done += len(batch)
                except RuntimeError as error:
                    if not _is_out_of_memory(error):
                        raise
                    if len(batch) == 1:
                        raise MemoryError from error
                    self._batch_tokens = len(batch) // 2 * longest
        return np.concatenate(outputs)[np.argsort(order)]

    def _run_batch(self, batch: Sequence[Tokens]) -> Floats:
        shape = (len(batch), len(batch[0].ids))
        ids = np.full(shape, self._padding, np.int64)
        types, mask = np.zeros_like(ids), np.zeros_like(ids)
        for row, tokens in enumerate(batch):
            end = len(tokens.ids)
            ids[row, :end], types[row, :end], mask[row, :end] = tokens.ids, tokens.types, 1
        arrays = {"input_ids": ids, "attention_mask": mask}
        if self._has_types:
            arrays["token_type_ids"] = types
        feed = {name: torch.from_numpy(array).to(self._device) for name, array in arrays.items()}
        rows = self._read(self._model(**feed), feed["attention_mask"])
        result: Floats = rows.float().cpu().numpy()
        return result

    def _read(self, output: Any, mask: Any) -> Any:
        everyone, last = torch.arange(len(mask), device=mask.device), mask.sum(dim=1) - 1
        if self._head == "classifier":
            # A decoder scores every token, and its verdict is the last one's.
            features = (
                self._features[everyone, last] if self._features.ndim == 3 else self._features
            )
            return torch.cat([output.logits, features], dim=1)
        if getattr(output, "text_embeds", None) is not None:  # CLIP's end token, projected
            return output.text_embeds
        states, real = output.last_hidden_state.float(), mask[:, :, None].bool()
        if self._head == "mean":
            return states.masked_fill(~real, 0).sum(dim=1) / real.sum(dim=1)
        if self._head == "max":
            return states.masked_fill(~real, -torch.inf).amax(dim=1)
        return states[:, 0] if self._head == "first" else states[everyone, last]

    def _keep_features(self, _layer: Any, arguments: Sequence[Any]) -> None:
        self._features = arguments[0]


def _load(checkpoint: Checkpoint, head: Head, dtype: Any) -> Any:
    kind = checkpoint.config.get("model_type")
    if kind not in transformers.CONFIG_MAPPING:
        raise ValueError(
            f"transformers has no {kind!r} model, and a repository's code is never run"
        )
    config = transformers.AutoConfig.from_pretrained(checkpoint.folder, trust_remote_code=False)
    if head == "classifier":
        loader = transformers.AutoModelForSequenceClassification
    elif kind in ("clip", "clip_text_model"):
        loader = transformers.CLIPTextModelWithProjection
        if kind == "clip":
            config.text_config.projection_dim = config.projection_dim
            config = config.text_config
    elif kind in ("t5", "mt5"):
        loader = transformers.AutoModelForTextEncoding
    else:
        loader = transformers.AutoModel
    with _quiet_transformers():
        model, report = loader.from_pretrained(
            checkpoint.folder,
            config=config,
            dtype=dtype,
            use_safetensors=True,
            trust_remote_code=False,
            output_loading_info=True,
        )
    # transformers fills missing weights at random. An embedder never uses the pooler's.
    missing = [key for key in report["missing_keys"] if head == "classifier" or "pooler" not in key]
    if missing:
        raise ValueError(f"its weights lack {min(missing)}")
    if checkpoint.adapter:
        _overwrite(model, checkpoint.weights(), checkpoint.adapter.targets)
    return model


def _overwrite(model: Any, weights: Weights, names: set[str]) -> None:
    tensors = {plain_name(name): tensor for name, tensor in model.state_dict().items()}
    if unused := names - tensors.keys():
        raise ValueError(f"its adapter changes {min(unused)}, which transformers does not load")
    for name in names:
        tensors[name].copy_(torch.tensor(weights[name]))


def _is_out_of_memory(error: RuntimeError) -> bool:
    """Only CUDA has an error class for it."""
    return any(words in str(error) for words in ("out of memory", "can't allocate memory"))


@contextmanager
def _torch_threads(threads: int) -> Iterator[None]:
    before = torch.get_num_threads()
    torch.set_num_threads(threads)
    try:
        yield
    finally:
        torch.set_num_threads(before)


@contextmanager
def _quiet_transformers() -> Iterator[None]:
    """It would list every weight that goes unused, such as all of CLIP's image tower."""
    settings = transformers.utils.logging
    verbosity, has_bars = settings.get_verbosity(), settings.is_progress_bar_enabled()
    settings.set_verbosity_error()
    settings.disable_progress_bar()
    try:
        yield
    finally:
        settings.set_verbosity(verbosity)
        if has_bars:
            settings.enable_progress_bar()
