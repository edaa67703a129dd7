"""Keeps built graphs in the cache. Each is built once, and appears whole or not at all."""

import logging
import os
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from samesay._store.folders import cache_folder

log = logging.getLogger("samesay")
T = TypeVar("T")

# Raise this with any change that moves a model's numbers: it is in the name of each graph's
# folder, and in the key of each cached result.
GRAPH_FORMAT = 2
_FILE = "model.onnx"


def graphs_folder() -> Path:
    return cache_folder() / "graphs"


def built_graphs() -> list[Path]:
    return [path for path in graphs_folder().glob("*-v*") if path.is_dir() and not path.suffix]


def clear_graphs() -> None:
    """Waits for any build in progress, and also removes what a killed one left."""
    from filelock import FileLock

    for folder in graphs_folder().glob("*-v*"):
        if folder.is_dir():
            with FileLock(folder.with_suffix(".lock")):
                shutil.rmtree(folder, ignore_errors=True)


def load_graph(name: str, write: Callable[[Path], None], load: Callable[[Path], T]) -> T:
    """`load` the graph of this name, first calling `write` if it is missing or damaged."""
    folder = graphs_folder() / f"{name}-v{GRAPH_FORMAT}"
    if folder.exists():
        try:
            return load(folder / _FILE)
        except MemoryError:
            raise
        except Exception:  # ONNX Runtime's errors share no base class
            log.warning("the graph in %s was damaged, and is built afresh", folder)
            shutil.rmtree(folder, ignore_errors=True)
    try:
        _build(folder, write)
    except OSError as error:
        log.warning("cannot keep a graph in %s: %s", folder.parent, error.strerror)
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            write(Path(scratch, _FILE))
            return load(Path(scratch, _FILE))
    return load(folder / _FILE)


def _build(folder: Path, write: Callable[[Path], None]) -> None:
    from filelock import FileLock

    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"):
        if folder.exists():  # another process built it meanwhile
            return
        partial = Path(f"{folder}.partial")
        partial.mkdir(exist_ok=True)
        try:
            write(partial / _FILE)
            for path in partial.iterdir():
                with path.open("r+b") as file:
                    os.fsync(file.fileno())
            partial.rename(folder)
        finally:
            shutil.rmtree(partial, ignore_errors=True)
