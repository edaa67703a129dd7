"""Where samesay keeps its files. Neither folder is made until something is written to it."""

import os
from contextlib import suppress
from pathlib import Path

import platformdirs


def cache_folder() -> Path:
    """Model graphs and results: all of it can be made again."""
    return _chosen("SAMESAY_CACHE") or platformdirs.user_cache_path("samesay", appauthor=False)


def store_folder() -> Path:
    """Replies that were paid for, kept apart so that no cleaner of caches removes them."""
    return _chosen("SAMESAY_STORE") or platformdirs.user_data_path("samesay", appauthor=False)


def _chosen(variable: str) -> Path | None:
    value = os.environ.get(variable)
    return Path(value).expanduser().absolute() if value else None


def size_of(path: Path) -> int:
    """The bytes in a folder, or in a database with its log."""
    files = path.rglob("*") if path.is_dir() else database_files(path)
    total = 0
    for file in files:
        with suppress(FileNotFoundError):  # another process may be at work there
            total += file.stat().st_size if file.is_file() else 0
    return total


def database_files(path: Path) -> list[Path]:
    """An SQLite file, its log and the log's index."""
    return [path.with_name(path.name + ending) for ending in ("", "-wal", "-shm")]
