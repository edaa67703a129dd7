"""Where samesay keeps its files. Neither folder is made until something is written to it."""

import os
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
