"""The options of a multiple-choice prompt."""

import re
from typing import NamedTuple

from samesay._lazy import regex

_LABEL = regex(
    r"(?<![^\s,;:?：？])(?:\*\*)?(?:\(([A-Za-z\d])\)[.:]?|\[([A-Z])\]|([A-Za-z\d])(?:[.):](?=[\s*])"
    r"|[．、）：])|([A-Z])\.(?=[^\x00-\u2e7f]))(?:\*\*)?"
)
_PART_OF_A_TASK = regex(
    r"(?:find|calculate|compute|show|prove|determine|explain|describe|write|give|list|derive"
    r"|what|how|why)\b",
    re.IGNORECASE,
)
_OFFERS = regex(r"\b(?:which|choose|select|pick|options?|choices?)\b", re.IGNORECASE)
_SEPARATOR = regex(r"(?:[,;]|,? or|\n[^\S\n]*+[-*])$")
_PROMPT_END = 20_000
_LONGEST_CLOSING = 600


class Option(NamedTuple):
    label: str
    text: str


def find_options(prompt: str) -> tuple[str, tuple[Option, ...]]:
    """The prompt without its options, and they: the last run of A, B, C or of 1, 2, 3."""
    prompt = prompt[-_PROMPT_END:]
    labels = list(_LABEL.finditer(prompt))
    if len(labels) < 2:
        return prompt, ()
    on_own_lines = [each for each in labels if _opens_line(prompt, each.start())]
    for first in "Aa1" if _OFFERS.search(prompt) else "Aa":
        run = _last_run(on_own_lines, first) or _last_run(labels, first)
        if not run:
            continue
        end = prompt.find("\n", run[-1].end() + 2)
        end = len(prompt) if end < 0 else end
        ends = [*(label.start() for label in run[1:]), end]
        texts = [prompt[label.end() : stop].strip() for label, stop in zip(run, ends, strict=True)]
        texts = [" ".join(_SEPARATOR.sub("", text).split()).strip("*?") for text in texts]
        are_tasks = all(map(_PART_OF_A_TASK.match, texts)) and not _OFFERS.search(prompt)
        if all(texts) and not are_tasks and len(prompt) - end <= _LONGEST_CLOSING:
            options = (Option(_name(a).upper(), b) for a, b in zip(run, texts, strict=True))
            return prompt[: run[0].start()] + prompt[end:], tuple(options)
    return prompt, ()


def _name(label: re.Match[str]) -> str:
    return label[label.lastindex or 0]


def _opens_line(prompt: str, position: int) -> bool:
    return not prompt[max(position - 8, 0) : position].rpartition("\n")[2].strip(" \t-*")


def _last_run(labels: list[re.Match[str]], first: str) -> list[re.Match[str]]:
    best: list[re.Match[str]] = []
    run: list[re.Match[str]] = []
    for label in labels:
        if _name(label) == first:
            run = [label]
        elif run and ord(_name(label)) == ord(first) + len(run):
            run.append(label)
            best = run
    return best
