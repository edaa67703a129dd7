"""Find the LLM answers, and the claims in them, not to trust, from samples or documents."""

from importlib import import_module
from typing import TYPE_CHECKING

from samesay._version import __version__

if TYPE_CHECKING:
    from samesay._calibration import calibrate
    from samesay._checker import Checker
    from samesay._errors import SamesayError
    from samesay._evaluation import evaluate
    from samesay._fitting import fit
    from samesay._llm import LLM
    from samesay._methods import Method
    from samesay._methods.facts import Facts
    from samesay._methods.gauss import gauss_interval, gauss_samples_needed
    from samesay._policy import Policy
    from samesay._protocols import Embedder, Judge, Nli, Splitter
    from samesay._results import (
        Best,
        Claim,
        Decision,
        Doubt,
        Evidence,
        Group,
        Notice,
        Result,
        Source,
    )

# Names load on first use, so that `samesay --help` imports neither NumPy nor a model runtime.
_HOMES = {
    "_calibration": ("calibrate",),
    "_checker": ("Checker",),
    "_errors": ("SamesayError",),
    "_evaluation": ("evaluate",),
    "_fitting": ("fit",),
    "_llm": ("LLM",),
    "_methods": ("Method",),
    "_methods.facts": ("Facts",),
    "_methods.gauss": ("gauss_interval", "gauss_samples_needed"),
    "_policy": ("Policy",),
    "_protocols": ("Embedder", "Judge", "Nli", "Splitter"),
    "_results": (
        "Best",
        "Claim",
        "Decision",
        "Doubt",
        "Evidence",
        "Group",
        "Notice",
        "Result",
        "Source",
    ),
}

__all__ = [
    "LLM",
    "Best",
    "Checker",
    "Claim",
    "Decision",
    "Doubt",
    "Embedder",
    "Evidence",
    "Facts",
    "Group",
    "Judge",
    "Method",
    "Nli",
    "Notice",
    "Policy",
    "Result",
    "SamesayError",
    "Source",
    "Splitter",
    "__version__",
    "calibrate",
    "evaluate",
    "fit",
    "gauss_interval",
    "gauss_samples_needed",
]

if not TYPE_CHECKING:

    def __getattr__(name):
        for module, names in _HOMES.items():
            if name in names:
                return getattr(import_module(f"samesay.{module}"), name)
        raise AttributeError(f"module 'samesay' has no attribute {name!r}")

    def __dir__():
        return list(__all__)
