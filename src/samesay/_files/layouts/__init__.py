"""The layouts that other tools write. They are tried before the usual column names."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from samesay._files.layouts import benchmarks, completions, harnesses

Values = dict[str, Any]


@dataclass(frozen=True)
class Layout:
    """A line that holds all of `keys` is in this layout.

    `rows` gives the fields of the rows that such lines make. Lines with the same `joined_by` are
    passed to it together. Unless `keeps_line`, the output has those fields in place of the line.
    """

    name: str
    keys: Sequence[str]
    rows: Callable[[list[Values]], list[Values]]
    joined_by: str | None = None
    across_files: bool = False
    keeps_line: bool = False


_BATCH = "an OpenAI or vLLM batch, joined by `custom_id`"

LAYOUTS = (
    Layout(_BATCH, ["custom_id", "body"], completions.batch, "custom_id", across_files=True),
    Layout(
        _BATCH,
        ["custom_id", "response", "error"],
        completions.batch,
        "custom_id",
        across_files=True,
    ),
    Layout("chat completions", ["choices", "model"], completions.logged, keeps_line=True),
    Layout("logged chat requests", ["request", "response"], completions.logged, keeps_line=True),
    Layout(
        "lm-evaluation-harness samples", ["doc_id", "resps"], harnesses.lm_eval, keeps_line=True
    ),
    Layout(
        "an Inspect log, epochs as samples",
        ["id", "epoch", "input", "output"],
        harnesses.inspect,
        "id",
    ),
    Layout("TriviaQA", ["Question", "QuestionId"], benchmarks.trivia_qa),
    Layout("TriviaQA", ["question", "question_id", "question_source"], benchmarks.trivia_qa),
    Layout("CoQA, a row for each turn", ["story", "questions", "answers"], benchmarks.coqa),
)


def find_layout(values: Mapping[str, Any]) -> Layout | None:
    if "samples" in values:
        return None
    for layout in LAYOUTS:
        if all(key in values for key in layout.keys) and completions.fits(layout.keys, values):
            return layout
    return None
