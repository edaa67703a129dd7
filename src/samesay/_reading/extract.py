"""The rules of `--extract`, which take the final answer out of the working."""

import json
import re
from collections.abc import Callable
from functools import partial

from samesay._errors import RowError, SetupError
from samesay._limits import Limits
from samesay._reading.leaves import json_end, json_leaves, leaf_value_text
from samesay._reading.reasoning import hide_reasoning
from samesay._reading.spans import Span

_BOX_OR_BRACE = re.compile(r"\\(?:boxed|fbox)\s*\{|\\[{}\\]|[{}]")
_TEXT_COMMAND = re.compile(r"\\(?:text|textbf|mathrm|mathbf)\{([^{}]*)\}")
_JSON_START = re.compile(r'\{\s*"|\[\s*[\[{"\d-]')
_PATH_STEP = re.compile(r'\.?([^.\[\]"]+)|\[(\d+)\]|\[("(?:[^"\\]|\\.)*")\]')
_MOST_JSON_ATTEMPTS = 100


def extractor(rule: str | Callable[[str], str | None]) -> Callable[[str], Span | None]:
    """A function from an answer to its final part, or to None if it has none."""
    if callable(rule):
        return partial(_by_function, rule)
    if not isinstance(rule, str) or not rule.strip():
        raise _bad_rule(rule, "use `boxed`, `json:PATH` or a regular expression")
    if rule == "boxed":
        return _last_box
    if rule.startswith("json:"):
        return partial(_by_path, _path_steps(rule))
    try:
        return partial(_last_match, re.compile(rule, re.MULTILINE))
    except (re.error, OverflowError) as error:
        raise _bad_rule(rule, f"it is not a regular expression ({error})") from None


def _bad_rule(rule: object, why: str) -> SetupError:
    return SetupError(f"cannot extract by {rule!r}: {why}", "bad-option")


def _stripped(text: str, start: int, end: int) -> Span | None:
    part = text[start:end]
    start += len(part) - len(part.lstrip())
    part = part.strip()
    return Span(part, start, start + len(part)) if part else None


def _by_function(rule: Callable[[str], str | None], text: str) -> Span | None:
    try:
        found = rule(text)
    except Exception as error:
        message = f"the extract function raised {type(error).__name__}: {error}"
        raise RowError(message, "extract-failed") from error
    part = "" if found is None else str(found).strip()
    if not part:
        return None
    start = text.rfind(part)
    return Span(part, None, None) if start < 0 else Span(part, start, start + len(part))


def _last_match(pattern: re.Pattern[str], text: str) -> Span | None:
    """The first group that took part in the last match, or the whole of that match."""
    visible = hide_reasoning(text)
    found = None
    for match in pattern.finditer(visible):
        groups = range(1, pattern.groups + 1)
        group = next((number for number in groups if match[number] is not None), 0)
        found = _stripped(visible, *match.span(group)) or found
    return found


def boxes(text: str) -> list[tuple[int, int]]:
    """Where the content of each closed box starts and ends. Of nested boxes, the innermost."""
    opened: list[int | None] = []
    found = [(0, 0)]
    for token in _BOX_OR_BRACE.finditer(text) if "box" in text else ():
        if token[0] == "}":
            start = opened.pop() if opened else None
            if start is not None and found[-1][0] < start < token.start():
                found.append((start, token.start()))
        elif token[0] == "{":
            opened.append(None)
        elif len(token[0]) > 2:
            opened.append(token.end())
    return found[1:]


def _last_box(text: str) -> Span | None:
    visible = hide_reasoning(text)
    places = boxes(visible)
    found = _stripped(visible, *places[-1]) if places else None
    if found is None:
        return None
    plain = _TEXT_COMMAND.sub(r"\1", found.text).replace("{,}", ",").replace("\\dfrac", "\\frac")
    return Span(plain.strip() or found.text, found.start, found.end)


def _path_steps(rule: str) -> list[str]:
    path = rule.removeprefix("json:").strip().removeprefix("$")
    steps = list(_PATH_STEP.finditer(path))
    if not steps or "".join(step[0] for step in steps) != path:
        raise _bad_rule(rule, "give a path such as json:answer or json:items[0].total")
    return [step[1] or step[2] or json.loads(step[3], strict=False) for step in steps]


def _by_path(steps: list[str], text: str) -> Span | None:
    """The value at the path, in the last piece of JSON that has one."""
    visible = hide_reasoning(text)
    found, position, failures = None, 0, 0
    while failures < _MOST_JSON_ATTEMPTS and (opening := _JSON_START.search(visible, position)):
        end = json_end(visible, opening.start(), Limits().depth)
        if end is None:
            position, failures = opening.start() + 1, failures + 1
        else:
            found, position = _value_at(steps, visible, opening.start(), end) or found, end
    return found


def _value_at(steps: list[str], text: str, start: int, end: int) -> Span | None:
    leaves = [
        leaf
        for leaf in json_leaves(text, start, end, Limits().depth)
        if _starts_with(leaf.path, steps)
    ]
    if not leaves:
        return None
    value = json.loads(text[start:end], strict=False, parse_int=_whole_number, parse_constant=str)
    try:
        for step in steps:
            value = value[int(step)] if isinstance(value, list) else value[step]
    except (LookupError, TypeError, ValueError):
        # A repeated key replaced the branch.
        return None
    if isinstance(value, dict | list):
        shown = json.dumps(value, ensure_ascii=False, sort_keys=True)
    else:
        shown = "" if value is None else leaf_value_text(leaves[-1].value).strip()
    return Span(shown, leaves[0].span.start, leaves[-1].span.end) if shown else None


def _starts_with(path: str, steps: list[str]) -> bool:
    found = (step[1] or step[2] or json.loads(step[3]) for step in _PATH_STEP.finditer(path))
    return all(step == next(found, None) for step in steps)


def _whole_number(digits: str) -> int | str:
    return int(digits) if len(digits) < 4000 else digits
