"""Reads safetensors files through a memory map.

The safetensors library copies each tensor that it reads. A word table is most of a model, and
a run touches few of its rows.
"""

import json
import mmap
from pathlib import Path

import numpy as np

from samesay._arrays import Floats, Ints

_TYPES = {"F64": "<f8", "F32": "<f4", "F16": "<f2", "BF16": "<u2"}
_PREFIXES = ("bert.", "roberta.", "deberta.")


class Weights:
    """Tensors by name, without the architecture's prefix, as float32."""

    def __init__(self, folder: Path) -> None:
        self._tensors: dict[str, Floats] = {}
        whole = folder / "model.safetensors"
        for path in [whole] if whole.exists() else sorted(folder.glob("model-*.safetensors")):
            self._map(path)

    def __getitem__(self, name: str) -> Floats:
        return _to_float32(self._stored(name))

    def rows(self, name: str, indices: Ints) -> Floats:
        return _to_float32(self._stored(name)[indices])

    def _stored(self, name: str) -> Floats:
        if name not in self._tensors:
            raise ValueError(f"its weights lack {name}")
        return self._tensors[name]

    def _map(self, path: Path) -> None:
        with path.open("rb") as file:
            data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        start = 8 + int.from_bytes(data[:8], "little")
        if start > len(data):
            raise ValueError(f"{path} is not a safetensors file")
        for name, about in json.loads(data[8:start]).items():
            if about.get("dtype") in _TYPES:
                begin, end = about["data_offsets"]
                if start + end > len(data):
                    raise ValueError(f"{path} is cut short: delete it, and fetch it again")
                stored = memoryview(data)[start + begin : start + end]
                tensor = np.frombuffer(stored, _TYPES[about["dtype"]]).reshape(about["shape"])
                self._tensors[_plain(name)] = tensor


def _plain(name: str) -> str:
    for prefix in _PREFIXES:
        name = name.removeprefix(prefix)
    return name.replace("LayerNorm.gamma", "LayerNorm.weight").replace("Norm.beta", "Norm.bias")


def _to_float32(tensor: Floats) -> Floats:
    if tensor.dtype.kind == "u":  # bfloat16 is the upper half of a float32
        return (tensor.astype(np.uint32) << 16).view(np.float32)
    return tensor.astype(np.float32, copy=False)
