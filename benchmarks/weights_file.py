"""Puts refitted parts into a weights file, and keeps the others."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from samesay._weights import FOLDER, Linear


def replace_parts(path: Path, parts: Mapping[str, Any], usual: str, *, fresh: bool = False) -> None:
    """The others come from the shipped weights `usual` if the file is new, or is to be `fresh`."""
    source = path if path.exists() and not fresh else FOLDER / f"{usual}.json"
    stored = json.loads(source.read_text(encoding="utf-8")) | parts
    text = json.dumps(stored, indent=2, default=Linear.to_dict)
    path.write_text(text + "\n", encoding="utf-8")
