"""Keeps built graphs in the cache. Each is built once, and appears whole or not at all.

Damaged weights still load, and give wrong verdicts, so each load first checks the files.
"""

import logging
import os
import shutil
import tempfile
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from samesay._store.folders import cache_folder

log = logging.getLogger("samesay")
T = TypeVar("T")

# Raise this with any change that moves a model's numbers: it is in the name of each graph's
# folder, and in the key of each result that a graph gave. Format 2 had no checksums, so neither
# its graphs nor their results can be trusted.
GRAPH_FORMAT = 3
_FILE = "model.onnx"
_CHECKSUMS = "checksums"
_CHUNK_BYTES = 2**18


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
    try:
        if not _is_whole(folder):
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
        if _is_whole(folder):  # another process built it meanwhile
            return
        if folder.exists():
            log.warning("the graph in %s was damaged, and is built afresh", folder)
            shutil.rmtree(folder)
        partial = Path(f"{folder}.partial")
        shutil.rmtree(partial, ignore_errors=True)
        partial.mkdir()
        try:
            write(partial / _FILE)
            (partial / _CHECKSUMS).write_bytes(_checksums(partial))
            for path in partial.iterdir():
                with path.open("r+b") as file:
                    os.fsync(file.fileno())
            partial.rename(folder)
        finally:
            shutil.rmtree(partial, ignore_errors=True)


def _is_whole(folder: Path) -> bool:
    try:
        return (folder / _CHECKSUMS).read_bytes() == _checksums(folder)
    except OSError:
        return False


def _checksums(folder: Path) -> bytes:
    """CRC-32, since this guards against accidents, and is paid at every start."""
    lines = []
    for path in sorted(folder.glob("[!.]*.*")):  # not the checksums, nor a file manager's notes
        checksum = 0
        with path.open("rb") as file:
            while chunk := file.read(_CHUNK_BYTES):
                checksum = zlib.crc32(chunk, checksum)
        lines.append(f"{checksum:08x} {path.stat().st_size} {path.name}\n")
    return "".join(lines).encode()
