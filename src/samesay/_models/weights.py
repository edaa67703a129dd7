"""A checkpoint's tensors, and the low-rank adapter (LoRA) that may be merged into them."""

import hashlib
import json
import mmap
import os
import re
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from operator import itemgetter
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, deserialize, safe_open

from samesay._arrays import Floats, np
from samesay._errors import SetupError
from samesay._lazy import lazy

ADAPTER_FORMAT = 1
_ADAPTER_TYPES = {"F16": "<f2", "F32": "<f4"}
_PREFIXES = ("bert.", "roberta.", "deberta.")
_CACHED_ROWS = 16_384


@dataclass(frozen=True, eq=False)
class Adapter:
    """Changes to the checkpoint `repository@revision`, under the `plain_name` of each tensor."""

    path: Path
    repository: str
    revision: str
    # Of the base and the tensors, since safetensors writes its metadata in no fixed order.
    digest: str
    stored: Mapping[str, Mapping[str, Any]] = field(repr=False)

    @property
    def factors(self) -> Mapping[str, tuple[Floats, Floats]]:
        """(B, A), to add B @ A to a weight matrix."""
        return self._tensors[0]

    @property
    def replacements(self) -> Mapping[str, Floats]:
        return self._tensors[1]

    @property
    def targets(self) -> set[str]:
        return self.factors.keys() | self.replacements.keys()

    @lazy
    def _tensors(self) -> tuple[dict[str, tuple[Floats, Floats]], dict[str, Floats]]:
        with _explaining_failure(self.path):
            return _sort_tensors({name: _finite(name, each) for name, each in self.stored.items()})


def read_adapter(path: Path, *, is_shipped: bool = False) -> Adapter:
    """Reads the whole file now, so that `digest` stays true if the file is later overwritten.

    The tensors of a shipped one are checked when they are first used, which a rerun never does.
    """
    if not os.path.isfile(path):  # noqa: PTH113  (pathlib raises on too long a name)
        raise SetupError(f"the adapter {path} is not a file", "model-unavailable")
    with _explaining_failure(path):
        content = path.read_bytes()
        stored = dict(sorted(deserialize(content), key=itemgetter(0)))
        header = json.loads(content[8 : 8 + int.from_bytes(content[:8], "little")])
        repository, revision = _base(path, header.get("__metadata__") or {})
        digest = hashlib.sha256(f"{repository}@{revision}".encode())
        for name, tensor in stored.items():
            if tensor["dtype"] not in _ADAPTER_TYPES:
                raise ValueError(f"{name} is {tensor['dtype']}, and must be F16 or F32")
            kind = (name, _ADAPTER_TYPES[tensor["dtype"]], tuple(tensor["shape"]))
            digest.update(repr(kind).encode() + tensor["data"])
    adapter = Adapter(path, repository, revision, digest.hexdigest(), stored)
    if not is_shipped:
        _ = adapter.targets
    return adapter


@contextmanager
def _explaining_failure(path: Path) -> Iterator[None]:
    try:
        yield
    except (SafetensorError, OSError, ValueError) as error:
        raise SetupError(f"cannot read the adapter {path}: {error}", "bad-model") from error


def _base(path: Path, metadata: Mapping[str, str]) -> tuple[str, str]:
    version = metadata.get("format", "")
    if version.isdecimal() and int(version) > ADAPTER_FORMAT:
        raise SetupError(
            f"the adapter {path} has format {version}, and this samesay reads up to "
            f"{ADAPTER_FORMAT}: upgrade samesay",
            "newer-format",
        )
    if version != str(ADAPTER_FORMAT):
        raise ValueError(
            f"its metadata lacks format={ADAPTER_FORMAT}. For a whole model, name its folder"
        )
    base = metadata.get("base", "")
    repository, _, revision = base.partition("@")
    if not re.fullmatch("[0-9a-f]{40}", revision):
        raise ValueError(f"its base is {base!r}, and must be NAME@COMMIT with all 40 digits")
    return repository, revision


def _finite(name: str, stored: Mapping[str, Any]) -> Floats:
    numbers = np.frombuffer(stored["data"], _ADAPTER_TYPES[stored["dtype"]])
    tensor: Floats = numbers.reshape(stored["shape"])
    if not np.isfinite(tensor).all():
        raise ValueError(f"{name} holds numbers that are not finite")
    return tensor


def _sort_tensors(
    tensors: Mapping[str, Floats],
) -> tuple[dict[str, tuple[Floats, Floats]], dict[str, Floats]]:
    """The low-rank factors, and the tensors that replace the checkpoint's."""
    if not tensors:
        raise ValueError("it holds no tensors")
    factors, replacements = {}, {}
    for name, tensor in tensors.items():
        if match := re.fullmatch(r"(.+)\.lora_[AB]\.weight", name):
            b, a = (tensors.get(f"{match[1]}.lora_{part}.weight") for part in "BA")
            if a is None or b is None or not (a.ndim == b.ndim == 2 and b.shape[1] == len(a)):
                raise ValueError(f"{match[1]} needs a lora_A and a lora_B matrix of one rank")
            factors[plain_name(f"{match[1]}.weight")] = (b, a)
        else:
            replacements[plain_name(name)] = tensor
    return factors, replacements


class Weights:
    """The safetensors in a folder by their `plain_name`, as float32, with the adapter merged."""

    def __init__(self, folder: Path, adapter: Adapter | None = None) -> None:
        self._adapter = adapter
        self._slices: dict[str, Any] = {}
        self._places: dict[str, tuple[Path, str]] = {}
        whole = folder / "model.safetensors"
        for path in [whole] if whole.exists() else sorted(folder.glob("model-*.safetensors")):
            try:
                file = safe_open(path, "numpy")
            except SafetensorError as error:
                raise ValueError(
                    f"{path} is not a safetensors file, or is cut short ({error}): delete it, and "
                    "fetch it again"
                ) from error
            self._slices |= {plain_name(name): file.get_slice(name) for name in file.offset_keys()}
            self._places |= {plain_name(name): (path, name) for name in file.offset_keys()}
        if any(stored.get_dtype() == "BF16" for stored in self._slices.values()):
            import ml_dtypes  # noqa: F401  (gives NumPy its bfloat16, and takes a second)
        if adapter:
            self._check_fit(adapter)

    def __getitem__(self, name: str) -> Floats:
        factors = self._adapter.factors if self._adapter else {}
        replacements = self._adapter.replacements if self._adapter else {}
        tensor = replacements[name] if name in replacements else self._stored(name)[:]
        if name in factors:
            # In float64, so that the order in which BLAS adds does not reach the float32 result.
            b, a = (factor.astype(np.float64) for factor in factors[name])
            tensor = tensor + b @ a
        return np.asarray(tensor, np.float32)

    def row_reader(self, name: str) -> Callable[[int], Floats]:
        """Reads one row a call: a word table is most of a model, and a run needs little of it."""
        if self._adapter and name in self._adapter.targets:
            return self[name].__getitem__
        stored, (path, key) = self._stored(name), self._places[name]
        with path.open("rb") as file:
            mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        data = 8 + int.from_bytes(mapped[:8], "little")
        start = data + json.loads(mapped[8:data])[key]["data_offsets"][0]
        table: Floats = np.ndarray(stored.get_shape(), stored[0].dtype, mapped, start)

        @lru_cache(_CACHED_ROWS)
        def read(row: int) -> Floats:
            vector: Floats = table[row].astype(np.float32)
            # The system maps many pages round each row, and soon the whole table would be resident.
            if sys.platform != "win32":
                mapped.madvise(mmap.MADV_DONTNEED)
            return vector

        return read

    def _stored(self, name: str) -> Any:
        if name not in self._slices:
            raise ValueError(f"its weights lack {name}")
        return self._slices[name]

    def _check_fit(self, adapter: Adapter) -> None:
        shapes = [(name, [len(b), a.shape[1]]) for name, (b, a) in adapter.factors.items()]
        shapes += [(name, list(tensor.shape)) for name, tensor in adapter.replacements.items()]
        for name, shape in shapes:
            stored = self._slices[name].get_shape() if name in self._slices else "no such tensor"
            if shape != stored:
                raise SetupError(
                    f"the adapter {adapter.path} does not fit {adapter.repository}: it has "
                    f"{shape} for {name}, and the checkpoint has {stored}",
                    "bad-model",
                )


def plain_name(name: str) -> str:
    """A tensor's name without the architecture's prefix, and with today's names for LayerNorm."""
    for prefix in _PREFIXES:
        name = name.removeprefix(prefix)
    return name.replace("LayerNorm.gamma", "LayerNorm.weight").replace("Norm.beta", "Norm.bias")
