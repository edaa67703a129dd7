"""Which files the names on a command line stand for."""

import glob
import os
from collections.abc import Iterable
from pathlib import Path

from samesay._errors import SetupError

StrPath = str | os.PathLike[str]
Paths = StrPath | Iterable[StrPath]

PARTS = "part-*.jsonl"


def input_files(paths: Paths) -> list[str]:
    """The files to read, checked before any work starts. A folder stands for its parts."""
    files = []
    for path in expanded(paths):
        if path != "-" and not Path(path).exists():
            raise SetupError(f"cannot read {path}: there is no such file", "no-file")
        found = sorted(map(str, Path(path).glob(PARTS))) if Path(path).is_dir() else [path]
        if not found:
            raise SetupError(f"{path} is a folder: name the files in it", "no-file")
        files += found
    return files


def can_read_twice(paths: Paths) -> bool:
    """False if standard input or a pipe is among the paths."""
    return all(file != "-" and Path(file).is_file() for file in input_files(paths))


def expanded(paths: Paths) -> list[str]:
    """The paths, with the wildcards that the shell left, as those of Windows do."""
    found = []
    listed = [paths] if isinstance(paths, str | os.PathLike) else paths
    for path in (os.fspath(each) for each in listed):
        is_pattern = bool({"*", "?"} & set(path)) and not os.path.lexists(path)
        # Brackets are ordinary in the names of Windows.
        matches = glob.glob(path.replace("[", "[[]"), recursive=True) if is_pattern else []  # noqa: PTH207
        found += sorted(matches) or [path]
    return found
