"""The mathematics: each method is a small function of one row's facts."""

from samesay._methods.choice import Choice, all_methods, choose
from samesay._methods.method import Method

__all__ = ["Choice", "Method", "all_methods", "choose"]
