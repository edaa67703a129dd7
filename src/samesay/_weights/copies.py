"""Copies of the weights files that rows were scored with, since a row names one only by hash."""

import re
from contextlib import suppress
from pathlib import Path

from samesay._errors import SetupError
from samesay._recipe import WeightsFile
from samesay._store.folders import cache_folder
from samesay._weights import Weights, load_weights
from samesay._whole_file import write_whole


def keep_copy(file: WeightsFile) -> None:
    """Where the cache cannot be written, `--weights` has to name the file later."""
    with suppress(OSError, SetupError, UnicodeDecodeError):
        if _copy(file.name) is None:
            path = _path(file.name)
            path.parent.mkdir(parents=True, exist_ok=True)
            write_whole(path, file.content.decode())


def weights_named(name: str, given: Weights | None = None) -> Weights:
    """The weights that a signature names: shipped ones, those `given`, or a copy."""
    if "@" not in name:
        return load_weights(name)
    if given and is_same_file(given.name, name):
        return given
    if file := _copy(name):
        return load_weights(file)
    raise SetupError(
        f"the rows were scored with the weights {name}, of which this machine's cache has no "
        "copy: name that file with --weights",
        "bad-weights",
    )


def is_same_file(name: str, other: str) -> bool:
    """A file keeps its hash when it is renamed."""
    return "@" in name and "@" in other and _hash(name) == _hash(other)


def _copy(name: str) -> WeightsFile | None:
    if not re.fullmatch(r"[0-9a-f]+", _hash(name)):
        return None
    try:
        file = WeightsFile(name.rpartition("@")[0], _path(name).read_bytes())
    except OSError:
        return None
    return file if file.name == name else None


def _path(name: str) -> Path:
    return cache_folder() / "weights" / f"{_hash(name)}.json"


def _hash(name: str) -> str:
    return name.rpartition("@")[2]
