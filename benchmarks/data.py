"""The labelled files that benchmarks read, and the folder that they write to."""

import json
import os
from pathlib import Path
from typing import Any

ROOT = Path(__file__).parent.parent
DATA = Path(os.environ.get("SAMESAY_DATA", ROOT.parent / "shared" / "data"))
OUT = ROOT / "benchmarks" / "out"

LONG_FILES = ("long_wikibio_gpt3", "long_bios_gpt35", "long_bios_gpt4", "long_popqa_gpt35")
SHORT_FILES = (
    "short_triviaqa_llama13b",
    "short_triviaqa_llama2_7b_chat",
    "short_nq_llama2_7b_chat",
    "short_nq_gpt35_sac3",
)


def load(name: str, folder: Path = DATA) -> list[dict[str, Any]]:
    path = folder / f"{name}.jsonl"
    if not path.exists():
        raise SystemExit(f"{path} is missing: set SAMESAY_DATA to the folder of labelled files")
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]
