"""The layouts that other tools write. They are tried before the usual column names."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from samesay._files.layouts import benchmarks, completions, harnesses

Values = dict[str, Any]


@dataclass(frozen=True)
class Layout:
    """How to know a layout, and how to read it.

    `rows` gives the fields of the rows that such lines make. Lines with the same `joined_by` are
    passed to it together. Unless `keeps_line`, the output has those fields in place of the line.
    Of a file's lines with the same `first_of`, only the first is read.
    """

    name: str
    fits: Callable[[Mapping[str, Any]], bool]
    rows: Callable[[list[Values]], list[Values]]
    joined_by: str | None = None
    across_files: bool = False
    keeps_line: bool = False
    first_of: Callable[[Values], bytes] | None = None


def _has(*keys: str) -> Callable[[Mapping[str, Any]], bool]:
    wanted = frozenset(keys)
    return lambda line: line.keys() >= wanted


LAYOUTS = (
    Layout(
        "an OpenAI or vLLM batch, joined by `custom_id`",
        completions.is_batch,
        completions.batch,
        joined_by="custom_id",
        across_files=True,
    ),
    Layout("chat completions", completions.is_logged, completions.logged, keeps_line=True),
    Layout(
        "lm-evaluation-harness samples",
        _has("doc_id", "resps"),
        harnesses.lm_eval,
        keeps_line=True,
        first_of=harnesses.lm_eval_document,
    ),
    Layout(
        "an Inspect log, epochs as samples",
        _has("id", "epoch", "input", "target", "output"),
        harnesses.inspect,
        joined_by="id",
    ),
    Layout("TriviaQA", benchmarks.is_trivia_qa, benchmarks.trivia_qa),
    Layout("CoQA, a row for each turn", _has("story", "questions", "answers"), benchmarks.coqa),
)


def find_layout(line: Mapping[str, Any]) -> Layout | None:
    """A line with `samples` is samesay's own, whatever else it has kept."""
    return None if "samples" in line else next((each for each in LAYOUTS if each.fits(line)), None)
