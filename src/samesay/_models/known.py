"""One record for each model that the presets and the docs name."""

import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from samesay._models.runtime import Engine


@dataclass(frozen=True)
class ModelRecord:
    """What samesay knows of a model without reading its files."""

    repository: str
    # What the name means without `@revision`, so that a score never moves with the hub.
    revision: str
    licence: str | None = None
    # The engine on the CPU. None leaves the choice to the files.
    engine: Engine | None = None
    # Whether int8 keeps 99% of the verdicts of fp32, as benchmarks/kernels.py measures.
    int8_keeps_verdicts: bool = False
    # Whether it keeps them in `folded_deberta` too, whose fixed scales clip on some checkpoints.
    folds: bool = False
    # MiniCheck reads a pair as one text, and its two labels have no names.
    pair_format: Literal["pair", "minicheck"] = "pair"
    # What an embedder was trained to find before each text.
    prefix: str = ""
    # A low-rank adapter that is merged into the repository's weights.
    adapter: Path | None = None


_XSMALL = ModelRecord(
    "cross-encoder/nli-deberta-v3-xsmall",
    "a150876415327c80daeff35ca6f68f5ed8cf5c24",
    "Apache-2.0",
    "built",
    int8_keeps_verdicts=True,
    folds=True,
)
_STOCK = (
    _XSMALL,
    ModelRecord(
        "cross-encoder/nli-deberta-v3-small",
        "fa2804872c3b4bd748f38c0185cc85775361e735",
        "Apache-2.0",
        "built",
    ),
    ModelRecord(
        "cross-encoder/nli-deberta-v3-base",
        "6c749ce3425cd33b46d187e45b92bbf96ee12ec7",
        "Apache-2.0",
        "built",
    ),
    ModelRecord(
        "cross-encoder/nli-deberta-v3-large",
        "bab4bc7178836f731dcfd18c06ca9def0a137712",
        "Apache-2.0",
        "built",
    ),
    ModelRecord(
        "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli",
        "6f5cf0a2b59cabb106aca4c287eed12e357e90eb",
        "MIT",
        "built",
    ),
    ModelRecord(
        "MoritzLaurer/mDeBERTa-v3-base-mnli-xnli",
        "8adb042d524ecd5c26d3e3ba0e3fbcf7e2d0864c",
        "MIT",
        "built",
    ),
    ModelRecord(
        "facebook/bart-large-mnli", "d7645e127eaf1aefc7862fd59a17a5aa8558b8ce", "MIT", "torch"
    ),
    ModelRecord(
        "sentence-transformers/all-MiniLM-L6-v2",
        "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
        "Apache-2.0",
        "built",
        int8_keeps_verdicts=True,
    ),
    ModelRecord(
        "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
        "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
        "Apache-2.0",
        "built",
    ),
    # It offers both an ONNX file and safetensors, and either may be the one on disk.
    ModelRecord(
        "sentence-transformers/all-mpnet-base-v2",
        "e8c3b32edf5434bc2275fc9bab85f82640a19130",
        "Apache-2.0",
    ),
    ModelRecord(
        "intfloat/e5-small-v2",
        "ffb93f3bd4047442299a41ebb6fa998a38507c52",
        "MIT",
        "built",
        prefix="query:",
    ),
    # Its main branch has only pickled weights. This commit is the hub's own conversion of them.
    ModelRecord("openai/clip-vit-base-patch32", "c237dc49a33fc61debc9276459120b7eac67e7ef"),
)

KNOWN = {
    "samesay-judge-1": replace(
        _XSMALL, adapter=Path(__file__).parent / "adapters" / "judge-1.safetensors"
    ),
    **{record.repository: record for record in _STOCK},
}


def record_of(label: str, revision: str) -> ModelRecord:
    """The record of a repository or a folder at one revision.

    No file of a checkpoint states its input format, so for a model without a record it follows
    from the family that the label names.
    """
    known = KNOWN.get(label)
    if known and known.revision == revision:
        return known
    is_e5 = re.search(r"(^|[-_])e5[-_]", label.rpartition("/")[2].lower())
    return ModelRecord(
        label,
        revision,
        pair_format="minicheck" if "minicheck" in label.lower() else "pair",
        prefix="query:" if is_e5 else "",
    )
