"""Seeded rows of degenerate text, such as a model writes when it loops."""

import random
import string
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

import samesay

# What is repeated, by kind. `{n}` counts up, so that no two repeats are alike.
UNITS = {
    "Characters": [
        *string.punctuation,
        *"aA1 \n\t\réİß中あ한яع।…—’“。！½²π€\u0301\u200b\u00a0😀\ud800",
    ],
    "Brackets and quotes": ["()", "(a ", "[a](", "[1]", "{a}", '"a" ', "'A", "“a, ", "<b>", "《a"],
    "Markdown": [
        *("**a** ", "**a ", "*a_", "`a` ", "~~a", "> ", "- ", "# ", "|a", "|-", "---\n", "a\n=\n"),
        *("- a{n}\n", "{n}. A\n", "# A{n}\n", "**A{n}:** b\n", "| a{n} | {n} |\n", "A{n}:\n- b\n"),
        *("  - a\n - b\n", "```\n", "```a\nb\n```\n", "✅ a ", " \n", "a\n\n"),
    ],
    "Numbers": [
        *("1,", "1.", "1 ", "1-", "1/", "1:", "1e", "1^", "9,999", "{n} ", "{n}, ", "{n}.5 km, "),
        *("${n} or ", "{n} to ", "{n}% ", "May {n} ", "4:30 pm ", "v{n}.1 ", "A{n} ", "{n}x + "),
        *("one ", "two hundred ", "and a half ", "million ", "XI", "三万", "deux ", "1 ft 1 in "),
    ],
    "LaTeX": [
        *("$x$ ", "$$", "\\(", "\\[\n", "\\frac{", "\\frac{1}{2}", "\\sqrt{", "\\boxed{", "x^"),
        *("\\boxed{{n}} ", "\\text{a", "\\left(", "x = {n}, ", "= ", "\\\\", "1 + 1 = {n}\n"),
    ],
    "Code and SQL": [
        *("f(", "a.b", "x{n} = x + 1\n", "def f{n}(a):\n    return a\n", "if a: ", "lambda a: "),
        *("a + ", "/*", "// a\n", "--", "select ", "(select a from ", "a{n} = 1 or ", "join t{n} "),
        *("union select {n} ", "with a as ", "update a ", "import a{n}\n", "a, ", "not "),
    ],
    "JSON": ['{"a":', '"a{n}": {n}, ', "[1], ", '{"a": {n}}, ', '"a{n}", ', '\\"', "{}\n", "[\n"],
    "Tags and turns": [
        *("<think>", "</think>", "<think>a</think>", "<answer>", "<|a|>", "</s> ", "[INST]"),
        *("assistant", "analysis ", "Q: a?\n", "Q: A: ", "Answer: {n}\n", "Question:\n", "(A) "),
        *("A. a\nB. b\n", "The answer is ", "Final answer: ", ", passage {n}", "it is a to "),
    ],
    "Words": [
        *("a ", "Aa ", "A. ", "A.", "a-", "a'", "a{n} ", "Aa{n} ", "Aa and ", "Aa of ", "by a "),
        *("It is {n}. ", "It is red. ", "he was born ", "but ", "and ", ", which is ", "; a b"),
        *("I don't know, but ", "However, ", "So ", "Hence: ", "is ", "no ", "also ", "Yes. "),
        *("a? ", "a: ", "Dr. ", "I think ", "中文。", "der die ", "http://a.b/", "a@b.c"),
    ],
}
# Text before and after the run, which leads it into one parser or another.
FRAMES = [
    *(("", ""), ("", " x"), ("Paris", ""), ("The tower was built in 1889 ", ", and it is red.")),
    *(('"A b. ', '"'), ("It is red (passage 1", "."), ("Is it ", " red?"), ("A", "\nB")),
    *(("It opened in 1901. She won several ", ", including a prize."), ("- **A:** ", "\n- b")),
    *(("2 + 2 = 4.\nSo the answer is ", "."), ("$\\boxed{", "}$"), ("**", "**"), ("# ", "\nA b.")),
    *(("```python\ndef f(a):\n    return ", "\n```"), ("```python\n", "\n```"), ("```c\n", "")),
    *(("SELECT a FROM t WHERE ", "1"), ('{"a": "', '"}'), ("[", "1]"), ("{", '"z": 1}')),
    *(("| A | B |\n|---|---|\n| a | ", " |"), ("<think>", "</think>It is 4."), ("Does it ", "?")),
]
# A question, and a usual answer to it.
TASKS = [
    ("", "Paris"),
    ("Tell me about Ada Quill.", "Ada Quill was born in 1901. She wrote 12 books in Ghent."),
    ("Who built the tower?", "It was built by Ada Quill. She was an engineer."),
    ("Is the tower red?", "Yes"),
    ("Tom has 3 apples and buys 4. How many has he?", "3 + 4 = 7.\nSo he has 7 apples."),
    ("Which is red?\nA. Mars\nB. Venus", "The answer is A."),
    ("List the primary colours.", "Red, green and blue"),
    ("Write a Python function.", "```python\ndef f(a):\n    return a\n```"),
    ("Give the record as JSON.", '{"a": "b c", "d": [1, 2]}'),
]
FORMS = ["auto", "short", "long"]
FIELDS = ["response", "samples", "both", "prompt", "question", "context", "grounded", "claims"]


@dataclass(frozen=True)
class Case:
    kind: str
    unit: str
    frame: tuple[str, str]
    task: tuple[str, str]
    field: str
    form: str
    recipe: int

    def text(self, size: int, first: int = 0) -> str:
        numbers = range(first, first + size // len(self.unit.replace("{n}", "1")) + 1)
        run = "".join(self.unit.replace("{n}", str(n)) for n in numbers)[:size]
        return self.frame[0] + run + self.frame[1]

    def row(self, size: int) -> dict[str, Any]:
        """With a run of `size` characters in the case's field."""
        (prompt, usual), text = self.task, self.text(size)
        other = self.text(size - len(self.unit), first=7)
        changes = {
            "samples": {"samples": [text, usual]},
            "both": {"response": text, "samples": [other]},
            "context": {"context": [text, usual]},
            "grounded": {"response": text, "context": [other]},
            "claims": {"response": text, "claims": [other, usual]},
        }
        row = {"prompt": prompt, "response": usual, "samples": [usual, "It is 4 km."]}
        if self.field in ("prompt", "question") and self.form == "long":
            row["context"] = usual
        return row | changes.get(self.field, {self.field: text})

    def score(self, size: int) -> samesay.Result:
        return _checker(self.form, self.recipe).score_row(self.row(size))


@cache
def _checker(form: str, recipe: int) -> samesay.Checker:
    return samesay.Checker(preset="fast", form=form, recipe=recipe)


def cases(seed: int) -> Iterator[Case]:
    """Each unit once, in a setting that the seed draws."""
    draw = random.Random(seed)
    for kind, units in UNITS.items():
        for unit in units:
            setting = map(draw.choice, (FRAMES, TASKS, FIELDS, FORMS, (1, 2, 2)))
            yield Case(kind, unit, *setting)
