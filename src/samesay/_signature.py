"""The signature of a score: `key:value` parts joined by `|`, with the version last."""

from collections.abc import Mapping

# The parts that move `risk`. The others move only `scores`.
RISK_PARTS = (
    "preset",
    "nli",
    "embedder",
    "precision",
    "gate",
    "judge",
    "splitter",
    "weights",
    "form",
    "extract",
    "max-samples",
)


def format_signature(parts: Mapping[str, object]) -> str:
    return "|".join(f"{key}:{_escape(str(value))}" for key, value in parts.items())


def parse_signature(signature: str) -> dict[str, str]:
    pairs = (part.partition(":") for part in signature.split("|") if part)
    return {key: value.replace("%7C", "|").replace("%25", "%") for key, _, value in pairs}


def risk_setup(signature: str) -> dict[str, str]:
    """The parts of a signature that a policy depends on."""
    return {key: value for key, value in parse_signature(signature).items() if key in RISK_PARTS}


def without_version(signature: str) -> dict[str, str]:
    """The set-up alone. Whatever moves a score has a part of its own, so releases may mix."""
    return {key: value for key, value in parse_signature(signature).items() if key != "version"}


def _escape(value: str) -> str:
    return value.replace("%", "%25").replace("|", "%7C")
