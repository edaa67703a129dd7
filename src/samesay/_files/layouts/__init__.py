"""The layouts that other tools write. They are tried before the usual column names."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from samesay._files.layouts import benchmarks, chats, completions, harnesses, inspect_logs, traces
from samesay._files.layouts.exchanges import Row, Values

Line = Mapping[str, Any]


@dataclass(frozen=True)
class Layout:
    """How to know a layout, and how to read it.

    `rows` gives the fields of the rows that such lines make. Lines with the same `joined_by`,
    other than None, are each `trimmed` and passed to it together. Unless `keeps_line`, the output
    has those fields in place of the line. Of a file's lines with the same `first_of`, only the
    first is read. A layout that `takes_samples` still holds once someone has added `samples`.
    One that `sifts` makes a row of some lines, and joins them only to tell which to leave out.
    `notice` gives what the user should know about a line, if anything.
    """

    name: str
    fits: Callable[[Line], bool]
    rows: Callable[[list[Values]], Sequence[Row]]
    joined_by: Callable[[Line], Any] | None = None
    trimmed: Callable[[Values], Values] = dict
    across_files: bool = False
    keeps_line: bool = False
    takes_samples: bool = False
    first_of: Callable[[Values], bytes] | None = None
    sifts: bool = False
    notice: Callable[[Values], str | None] | None = None


def _has(*keys: str) -> Callable[[Line], bool]:
    wanted = frozenset(keys)
    return lambda line: line.keys() >= wanted


TRACES = Layout(
    "traces, a row for each call of a model",
    traces.is_span,
    traces.trace_rows,
    joined_by=traces.trace_id,
    across_files=True,
    takes_samples=True,
    sifts=True,
)
LAYOUTS = (
    Layout(
        "a batch, whose requests and results are joined by their ids",
        lambda line: completions.batch_id(line) is not None,
        completions.batch,
        joined_by=completions.batch_id,
        across_files=True,
    ),
    Layout(
        "an Inspect log, epochs as samples",
        _has("id", "epoch", "input", "target", "output"),
        inspect_logs.inspect,
        joined_by=lambda line: line["id"],
        trimmed=inspect_logs.without_transcript,
    ),
    TRACES,
    Layout("a provider's replies", completions.is_logged, completions.logged, keeps_line=True),
    Layout(
        "lm-evaluation-harness samples",
        _has("doc_id", "resps"),
        harnesses.lm_eval,
        keeps_line=True,
        first_of=harnesses.lm_eval_document,
    ),
    Layout("HELM's requests", harnesses.is_helm, harnesses.helm, takes_samples=True),
    Layout(
        "promptfoo's results",
        harnesses.is_promptfoo,
        harnesses.promptfoo,
        takes_samples=True,
        notice=harnesses.thinking_notice,
    ),
    Layout(
        "promptfoo's table",
        harnesses.is_promptfoo_table,
        harnesses.promptfoo_table,
        notice=harnesses.thinking_notice,
    ),
    Layout("conversations", chats.is_conversation, chats.conversation, takes_samples=True),
    Layout(
        "MT-Bench, a row for each turn",
        chats.is_mt_bench,
        chats.mt_bench,
        joined_by=lambda line: line["question_id"],
        across_files=True,
    ),
    Layout("TriviaQA", benchmarks.is_trivia_qa, benchmarks.trivia_qa),
    Layout("CoQA, a row for each turn", _has("story", "questions", "answers"), benchmarks.coqa),
)


def find_layout(line: Line, names_response: bool = False) -> Layout | None:
    """A line that samesay has written is its own, whatever else it has kept.

    `names_response` is whether --column does, which reads a tool's lines as they stand.
    """
    if "response_info" in line:
        return None
    has_samples = "samples" in line
    is_plain = names_response or "samesay" in line or (has_samples and "response" in line)
    for layout in LAYOUTS:
        if not (is_plain if layout.takes_samples else has_samples) and layout.fits(line):
            return layout
    return None
