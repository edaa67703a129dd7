"""The examples in the manual's tables hold."""

import re
from itertools import combinations
from pathlib import Path

from samesay._values import compare_answers

PAGE = Path(__file__).parents[2] / "docs" / "values.md"


def test_each_example_in_the_tables():
    rows = [line.split("|") for line in PAGE.read_text(encoding="utf-8").splitlines()]
    examples = [
        (a, b, verdict)
        for row in rows
        if len(row) > 3
        for cell, verdict in ((row[-3], "same"), (row[-2], "different"))
        for group in cell.split("; ")
        for a, b in combinations(re.findall("`(.+?)`", group), 2)
    ]
    assert len(examples) > 40
    assert [one for one in examples if compare_answers(*one[:2]) != one[2]] == []
