"""The text of a signature: `key:value` parts joined by `|`."""

from collections.abc import Mapping


def format_signature(parts: Mapping[str, str]) -> str:
    escaped = ((key, text.replace("%", "%25").replace("|", "%7C")) for key, text in parts.items())
    return "|".join(f"{key}:{text}" for key, text in escaped)


def parse_signature(signature: str) -> dict[str, str]:
    pairs = (part.partition(":") for part in signature.split("|") if part)
    return {key: value.replace("%7C", "|").replace("%25", "%") for key, _, value in pairs}
