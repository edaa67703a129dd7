"""Numbers, amounts, times and formulas: read from text, and compared by meaning."""

from samesay._values.answers import compare_answers
from samesay._values.comparing import compare
from samesay._values.reading import read_values
from samesay._values.released import find_values, split_values, value_kind
from samesay._values.value import Value

__all__ = [
    "Value",
    "compare",
    "compare_answers",
    "find_values",
    "read_values",
    "split_values",
    "value_kind",
]
