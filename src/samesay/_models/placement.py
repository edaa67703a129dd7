"""Chooses the engine, the device and the precision for a checkpoint."""

import shutil
import sys
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Literal

from samesay._errors import SetupError, require_extra
from samesay._models.checkpoint import Checkpoint
from samesay._models.families import family_of
from samesay._models.known import BUILT, KEEPS_VERDICTS_IN_INT8, PINNED
from samesay._models.runtime import Runtime


@dataclass(frozen=True)
class Placement:
    engine: Literal["built", "published", "torch"]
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
    repository = checkpoint.repository
    is_pinned = repository in PINNED and checkpoint.revision == PINNED[repository]
    # Known checkpoints are placed without their files, so a signature needs no download.
    if device == "cpu" and is_pinned and repository in BUILT:
        engine: Literal["built", "published", "torch"] = "built"
    elif checkpoint.weights_format == "onnx":
        if runtime.device not in ("auto", "cpu"):
            raise SetupError(
                f"{checkpoint.source} has only an ONNX file, which runs on the CPU", "bad-option"
            )
        engine, device = "published", "cpu"
    elif device == "cpu" and family_of(checkpoint.config):
        engine = "built"
    else:
        engine = "torch"
        require_extra("torch", f"the model {checkpoint.source}", "torch", "transformers")
        # Apple's GPU is used only where torch is needed anyway, to spare the others its import.
        if runtime.device == "auto" and sys.platform == "darwin" and _torch_has("mps"):
            device = "mps"

    precision = runtime.precision
    if precision == "auto":
        earned = engine == "built" and is_pinned and repository in KEEPS_VERDICTS_IN_INT8
        precision = "int8" if earned else "fp16" if device == "cuda" else "fp32"
    elif precision == "int8" and engine != "built":
        raise SetupError(
            f"int8 is for BERT, RoBERTa and DeBERTa-v3 safetensors on the CPU, not for "
            f"{checkpoint.source} on {device}",
            "bad-option",
        )
    elif precision == "fp16" and device == "cpu":
        raise SetupError("fp16 needs a GPU: on the CPU choose fp32 or int8", "bad-option")
    return Placement(engine, device, precision)


def _may_have_cuda() -> bool:
    """Rules CUDA out without importing torch, which takes seconds."""
    has_driver = Path("/dev/nvidiactl").exists() or shutil.which("nvidia-smi")
    return bool(has_driver and find_spec("torch") and find_spec("transformers"))


def _torch_has(device: str) -> bool:
    import torch

    return bool((torch.cuda if device == "cuda" else torch.backends.mps).is_available())
