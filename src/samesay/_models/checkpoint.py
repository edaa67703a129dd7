"""A model's files, in a folder or from the hub, and the name that identifies them exactly."""

import hashlib
import json
import os
import re
from collections.abc import Collection
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from samesay._errors import SetupError
from samesay._models import hub
from samesay._models.families import family_of
from samesay._models.known import KNOWN, ModelRecord, record_of
from samesay._models.weights import Adapter, Weights, read_adapter


class Checkpoint:
    """`source` is a folder, an adapter's file, a known name, or a hub name with `@revision` or not.

    An adapter is read at once, since it names its base. Nothing else is read or downloaded until
    a property needs it.
    """

    def __init__(self, source: str, *, is_embedder: bool, on_cpu: bool) -> None:
        self.source = source
        self._is_embedder = is_embedder
        path = Path(source).expanduser()
        # Unlike pathlib, os.path does not raise on a name too long for the file system.
        self._local = path.resolve() if source and os.path.isdir(path) else None  # noqa: PTH112
        self.adapter = None if self._local else _adapter_of(source)
        self._may_use_onnx = on_cpu and not self.adapter
        if self.adapter:
            self._repository, self._wanted = self.adapter.repository, self.adapter.revision
        else:
            self._repository, _, revision = source.partition("@")
            known = KNOWN.get(self._repository)
            self._wanted = revision or (known.revision if known else "main")
        is_hub_name = hub.is_repository_name(self._repository) and ".." not in self._wanted
        if not (self._local or is_hub_name):
            what = f"the base {self._repository!r}" if self.adapter else f"the model {source!r}"
            raise SetupError(
                f"{what} is neither a folder nor a hub name such as owner/model",
                "model-unavailable",
            )

    @cached_property
    def name(self) -> str:
        label = Path(self.source).stem if self.adapter else self._label
        return f"{label}@{self.fingerprint[:7]}"

    @property
    def fingerprint(self) -> str:
        """Changes whenever the weights do, so it keys built graphs and cached results."""
        return self.adapter.digest if self.adapter else self.revision

    @cached_property
    def record(self) -> ModelRecord:
        """An adapter's file has the record of its base."""
        if self.adapter and self.source in KNOWN:
            return KNOWN[self.source]
        return record_of(self._label, self.revision)

    @cached_property
    def revision(self) -> str:
        """The hub's commit, or a hash of the folder's contents."""
        if self._local:
            return _content_hash(self._local, self._weights_format(self._local, self._names))
        return self._wanted if re.fullmatch("[0-9a-f]{40}", self._wanted) else self.folder.name

    @cached_property
    def folder(self) -> Path:
        if self._local:
            return self._local
        snapshot = hub.local_snapshot(self._repository, self._wanted)
        if snapshot and self._has_essentials(snapshot):
            return snapshot
        return hub.download(self._repository, self._wanted, self._weights_format)

    @cached_property
    def weights_format(self) -> str:
        return self._weights_format(self.folder, self._names)

    @cached_property
    def config(self) -> dict[str, Any]:
        return self._config(self.folder)

    def weights(self) -> Weights:
        return Weights(self.folder, self.adapter)

    def settings(self, name: str) -> Any:
        """One of the model's optional JSON files; empty where there is none."""
        return _read_json(self.folder / name) if (self.folder / name).exists() else {}

    @property
    def _label(self) -> str:
        return self._local.name if self._local else self._repository

    @property
    def _names(self) -> list[str]:
        return _file_names(self.folder)

    def _config(self, folder: Path) -> dict[str, Any]:
        path = folder / "config.json"
        config = _read_json(path) if path.exists() else None
        if not isinstance(config, dict):
            raise SetupError(f"{folder} has no usable config.json: it is not a model", "bad-model")
        return config

    def _weights_format(self, folder: Path, names: Collection[str]) -> str:
        has_safetensors = "model.safetensors" in names or "model.safetensors.index.json" in names
        has_onnx = "onnx/model.onnx" in names or "model.onnx" in names
        can_build = family_of(self._config(folder)) is not None
        if has_safetensors and (can_build or not has_onnx or not self._may_use_onnx):
            return "safetensors"
        if has_onnx:
            return "onnx"
        raise SetupError(
            f"the model {self.source} has neither model.safetensors nor model.onnx. samesay does "
            "not load pickled weights, which can run code. Convert them, or name the revision "
            "of a pull request that does, as NAME@refs/pr/NUMBER",
            "bad-model",
        )

    def _has_essentials(self, snapshot: Path) -> bool:
        names = _file_names(snapshot)
        is_cached_or_absent = partial(hub.is_cached_or_absent, self._repository, self._wanted)
        # transformers downloads a model without the files that say how an embedder pools.
        if self._is_embedder and not is_cached_or_absent("modules.json"):
            return False
        try:
            weights = self._weights_format(snapshot, names)
            index = snapshot / "model.safetensors.index.json"
            shards = _read_json(index)["weight_map"].values() if index.exists() else ()
        except SetupError:
            return False
        if weights == "onnx" and not self._may_use_onnx and "model.safetensors" not in names:
            return is_cached_or_absent("model.safetensors")
        has_tokenizer = any(re.search(r"^tokenizer\.json|^vocab\.|\.model$", n) for n in names)
        return has_tokenizer and set(shards) <= set(names)


def _adapter_of(source: str) -> Adapter | None:
    name, _, revision = source.partition("@")
    known = KNOWN.get(name)
    if not (known and known.adapter):
        is_file = source.endswith(".safetensors")
        return read_adapter(Path(source).expanduser()) if is_file else None
    adapter = read_adapter(known.adapter, is_shipped=True)
    if (adapter.repository, adapter.revision) != (known.repository, known.revision):
        raise SetupError(f"{adapter.path} is not the adapter of {name}: reinstall", "bad-model")
    if revision:
        raise SetupError(f"{name} has no revisions: leave out @{revision}", "bad-option")
    return adapter


def _file_names(folder: Path) -> list[str]:
    paths = (*folder.glob("*"), *folder.glob("*/*"))
    return [path.relative_to(folder).as_posix() for path in paths if path.exists()]


def _content_hash(folder: Path, weights: str) -> str:
    digest = hashlib.sha256()
    for name in hub.files_to_use(_file_names(folder), weights):
        with (folder / name).open("rb") as file:
            digest.update(name.encode() + hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()


def _read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_text(encoding="utf-8"))
    except (OSError, ValueError) as error:
        raise SetupError(f"cannot read {path}: {error}", "bad-model") from error
