"""The mathematics: each method is a small function of one row's facts."""

from samesay._methods.choice import Choice, all_methods, choose
from samesay._methods.detail import detail
from samesay._methods.facts import Facts
from samesay._methods.gauss import gauss_interval, gauss_samples_needed
from samesay._methods.method import Method
from samesay._methods.running import run_methods

__all__ = [
    "Choice",
    "Facts",
    "Method",
    "all_methods",
    "choose",
    "detail",
    "gauss_interval",
    "gauss_samples_needed",
    "run_methods",
]
