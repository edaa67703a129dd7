"""Describes a checker's set-up as a signature."""

from dataclasses import fields

from samesay._evidence.parts import Parts
from samesay._options import Options
from samesay._reading import SPLITTER_REVISION
from samesay._signature import format_signature
from samesay._version import __version__

# Options that change how the work is done or shown, and no number.
_UNSIGNED = {"method", "detail", "policy", "device", "threads", "cache", "limit"}


def describe(parts: Parts) -> str:
    options = parts.options
    signature: dict[str, object] = {"preset": options.preset}
    for role in ("nli", "embedder", "encoder", "judge", "llm"):
        if getattr(options, role) is not None:
            signature[role] = _name(getattr(parts, role))
    # The CSS encoder does not move `risk`, so its precision must not void a policy.
    precisions = [m.precision for m in parts.models if m in [parts.nli, parts.embedder]]
    if precisions:
        signature["precision"] = "+".join(dict.fromkeys(precisions))
    signature["gate"] = options.gate
    if options.gate == "binary":
        signature.setdefault("judge", "nli")
    signature["splitter"] = _name(parts.splitter) if parts.splitter else SPLITTER_REVISION
    signature["weights"] = parts.weights.name
    for option in fields(Options):
        key, value = option.name.replace("_", "-"), getattr(options, option.name)
        if key not in {*signature, *_UNSIGNED, "precision"} and value not in (option.default, None):
            signature[key] = _name(value) if callable(value) else value
    return format_signature({**signature, "version": __version__})


def _name(part: object) -> str:
    name = getattr(part, "name", None) or getattr(part, "__qualname__", None)
    return str(name or type(part).__qualname__)
