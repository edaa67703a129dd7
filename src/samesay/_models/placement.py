"""Chooses the engine, the device and the precision for a checkpoint."""

import shutil
import sys
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from samesay._errors import SetupError, require_extra
from samesay._models.checkpoint import Checkpoint
from samesay._models.families import family_of
from samesay._models.runtime import Engine, Runtime


@dataclass(frozen=True)
class Placement:
    engine: Engine
    device: str
    precision: str


def choose_device(runtime: Runtime) -> str:
    if runtime.device == "auto":
        wants_cuda = runtime.precision != "int8" and _may_have_cuda() and _torch_has("cuda")
        return "cuda" if wants_cuda else "cpu"
    if runtime.device != "cpu":
        require_extra("torch", f"the device {runtime.device}", "torch", "transformers")
        if not _torch_has(runtime.device):
            raise SetupError(f"torch finds no {runtime.device} device here", "bad-option")
    return runtime.device


def place(checkpoint: Checkpoint, runtime: Runtime, device: str) -> Placement:
    engine = _choose_engine(checkpoint, device)
    if engine == "published":
        if checkpoint.adapter:
            raise SetupError(
                f"the base of {checkpoint.source} has only an ONNX file, and an adapter needs "
                "safetensors",
                "bad-model",
            )
        if runtime.device not in ("auto", "cpu"):
            raise SetupError(
                f"{checkpoint.source} has only an ONNX file, which runs on the CPU", "bad-option"
            )
        device = "cpu"
    elif engine == "torch":
        require_extra("torch", f"the model {checkpoint.source}", "torch", "transformers")
        # Apple's GPU is used only where torch is needed anyway, to spare the others its import.
        if runtime.device == "auto" and sys.platform == "darwin" and _torch_has("mps"):
            device = "mps"

    precision = runtime.precision
    if precision == "auto":
        is_int8 = engine == "built" and checkpoint.record.int8_keeps_verdicts
        precision = "int8" if is_int8 else "fp16" if device == "cuda" else "fp32"
    elif precision == "int8" and engine != "built":
        raise SetupError(
            f"int8 is for BERT, RoBERTa and DeBERTa-v3 safetensors on the CPU, not for "
            f"{checkpoint.source} on {device}",
            "bad-option",
        )
    elif precision == "fp16" and device == "cpu":
        raise SetupError("fp16 needs a GPU: on the CPU choose fp32 or int8", "bad-option")
    return Placement(engine, device, precision)


def _choose_engine(checkpoint: Checkpoint, device: str) -> Engine:
    # A known model is placed without its files, so that a signature needs no download.
    if device == "cpu" and checkpoint.record.engine:
        return checkpoint.record.engine
    if checkpoint.weights_format == "onnx":
        return "published"
    return "built" if device == "cpu" and family_of(checkpoint.config) else "torch"


def _may_have_cuda() -> bool:
    """Rules CUDA out without importing torch, which takes seconds."""
    has_driver = Path("/dev/nvidiactl").exists() or shutil.which("nvidia-smi")
    return bool(has_driver and find_spec("torch") and find_spec("transformers"))


def _torch_has(device: str) -> bool:
    import torch

    return bool((torch.cuda if device == "cuda" else torch.backends.mps).is_available())
