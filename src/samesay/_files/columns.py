"""Finds which of a row's columns hold samesay's fields, and puts the values under those names."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import Any

from samesay._completions import (
    assistant_message,
    content_text,
    field_at,
    is_reply,
    read_choices,
    read_request,
    tool_calls_of,
)
from samesay._context import may_be_context
from samesay._errors import RowError, unknown
from samesay._files.cells import number, structured

_LISTS = (
    "samples",
    "claims",
    "sample_info",
    "sample_correct",
    "claim_labels",
    "logprobs",
    "response_info",
)
_NUMBERS = ("correct", "sample_correct", "claim_labels", "factuality")
# What a layout says of how the prompt was asked. A table holds these as text too.
_SETTINGS = {"tools", "tool_choice", "stop", "response_format", "partial_prompt"}
_ABSENT = object()

# A field's own name wins. Otherwise exactly one of its aliases may be present.
_ALIASES = {
    "id": (),
    "prompt": ("prompts", "messages", "input", "query", "instruction", "user_input"),
    "question": ("questions",),
    "response": ("answer", "output", "completion", "generation", "prediction", "reply",
                 "model_answer", "model_response", "model_output", "llm_response", "llm_output",
                 "generated_text", "most_likely_answer"),
    "samples": ("sampled_responses", "responses", "generations", "completions", "outputs",
                "sampled_answers", "sampled_passages", "generated_texts", "multi_responses"),
    "claims": (),
    "logprobs": (),
    "sample_info": (),
    "response_info": (),
    "references": ("reference", "reference_answer", "reference_answers", "gold", "gold_answer",
                   "gold_answers", "ground_truth", "target", "expected", "expected_answer",
                   "correct_answer", "expected_output", "ground_truths"),
    "correct": ("is_correct",),
    "sample_correct": (),
    "claim_labels": (),
    "factuality": (),
    "context": ("retrieval_context", "retrieved_contexts", "contexts", "documents", "passages",
                "retrieved_documents", "source_documents", "source_nodes"),
}  # fmt: skip
FIELDS = tuple(_ALIASES)

_KNOWN = {
    *FIELDS,
    *(name for names in _ALIASES.values() for name in names),
    "answers",
    "entity",
    "actual_output",
}
_STEMS = "sample|samples|sampled_response|sampled_answer|response|answer|generation|completion|output|gen"  # noqa: E501
_NUMBERED = re.compile(rf"({_STEMS})_?(\d{{1,6}})")

# The columns behind each field. Only `samples` and `prompt` can have several.
Sources = dict[str, tuple[str, ...]]


def find_sources(values: Mapping[str, Any], chosen: Mapping[str, str], in_cells: bool) -> Sources:
    """The columns behind each field: those `chosen` with --column, then the usual names."""
    sources = {field: _named(values, field, name) for field, name in chosen.items()}
    taken = {name for names in sources.values() for name in names}
    names = tuple(name for name in values if name not in taken and _may_serve(name, values[name]))
    # A table holds a list as text, and a scored row knows whether its response was a sample.
    was_sample = field_at(values, "samesay", "response_index") is not None
    lists = frozenset(n for n in names if _is_list(n, values[n], in_cells, was_sample))
    if "response" in sources.get("samples", ()):
        sources.setdefault("response", ())
    sources = {**_usual_sources(names, lists, frozenset({*chosen, "context"})), **sources}
    if "prompt" not in chosen and (halves := _instruction_and_input(values, names, sources)):
        sources["prompt"] = halves
    # The documents may serve as the references too.
    others = taken - set(sources.get("references", ()))
    spare = {name: value for name, value in values.items() if name not in others}
    if "context" not in chosen and (column := context_column(spare)):
        sources["context"] = (column,)
        # What LangChain's RetrievalQA calls its answer is too common a name to count alone.
        if normal_name(column) == "source_documents" and isinstance(spare.get("result"), str):
            sources.setdefault("response", ("result",))
    return sources


def _instruction_and_input(
    values: Mapping[str, Any], names: Collection[str], sources: Sources
) -> tuple[str, ...]:
    """In Alpaca's layout, `input` is only what the instruction is about, and is often empty."""
    present = {normal_name(name): name for name in names}
    if "instruction" not in present or sources.get("prompt") != (present.get("input"),):
        return ()
    halves = present["instruction"], present["input"]
    are_texts = all(isinstance(_typed("prompt", values[name]), str | None) for name in halves)
    return halves if are_texts else ()


def context_column(values: Mapping[str, Any]) -> str | None:
    """The first of the usual columns that is filled, or failing that, the first that is there."""
    present = {normal_name(name): name for name in values}
    present |= {"context": "context"} if "context" in values else {}
    usual = [name for name in _ALIASES["context"] if name in present]
    usual = [name for name in usual if may_be_context(values[present[name]])]
    if "context" in present:
        # To deepeval, `context` is the ideal one, and `retrieval_context` what the model was given.
        is_deepeval = "actual_output" in present and "retrieval_context" in usual
        usual.insert(is_deepeval, "context")
    columns = [present[name] for name in usual]
    return next(
        (name for name in columns if not _is_blank(values[name])), next(iter(columns), None)
    )


def _is_blank(value: object) -> bool:
    return value is None or (isinstance(value, str | list) and value in ("", "[]", []))


def apply_sources(values: Mapping[str, Any], sources: Sources) -> dict[str, Any]:
    """The row with its fields added. A cell that should spell a list and does not is left as is."""
    fields = dict(values)
    for field, names in sources.items():
        cells = [_at(values, name) for name in names]
        if not names:
            fields.pop(field, None)
        elif field == "samples" and (len(names) > 1 or _is_one_of_a_series(names[0], cells[0])):
            fields[field] = _from_columns(cells)
        elif len(names) > 1:
            fields[field] = _typed(field, "\n\n".join(filter(None, cells)))
        else:
            fields[field] = _typed(field, cells[0])
    for name in fields.keys() & _SETTINGS:
        fields[name] = (
            number(fields[name]) if name == "partial_prompt" else structured(fields[name])
        )
    prompt = fields.get("prompt")
    if "response" not in fields and "response" not in sources and _ends_in_answer(prompt):
        fields.update(prompt=prompt[:-1], response=_last_answer(prompt))  # type: ignore[index]
    if prompt is None and fields.get("question") is not None:
        fields["prompt"] = fields["question"]
    return fields


def with_usual_names(fields: Mapping[Any, Any]) -> dict[str, Any]:
    """A caller's dict, with its fields added under their own names."""
    named = {name: value for name, value in fields.items() if isinstance(name, str)}
    if "response" in fields and "samples" in fields:
        column = context_column(named)
        return named if column is None else {**named, "context": named[column]}
    return apply_sources(named, find_sources(named, {}, in_cells=False))


def describe(sources: Sources) -> str:
    """The mapping, less the fields that go by their own names."""
    return ", ".join(
        f"{field} = {names[0]}" + (f" ... {names[-1]} ({len(names)} columns)" if names[1:] else "")
        for field, names in sources.items()
        if names and names != (field,)
    )


def missing_response_hint(fields: Mapping[str, Any], sources: Sources) -> str:
    """Names the spare text columns when a sample will serve, in case one is the response."""
    if "response" in fields or "response" in sources or not fields.get("samples"):
        return ""
    used = {*FIELDS, *(name for names in sources.values() for name in names)}
    spare = [name for name, value in fields.items() if isinstance(value, str) and name not in used]
    if not spare:
        return ""
    return (
        f"no column is known to hold the response. If one does ({', '.join(spare[:8])}), "
        "pass --column response=NAME"
    )


def find_column(values: Mapping[str, Any], name: str) -> str | None:
    """The column or dotted path of that name, in any case."""
    if _at(values, name) is not _ABSENT:
        return name
    return next((column for column in values if normal_name(column) == normal_name(name)), None)


def value_at(values: Mapping[str, Any], path: str) -> Any:
    return None if (value := _at(values, path)) is _ABSENT else value


def _named(values: Mapping[str, Any], field: str, name: str) -> tuple[str, ...]:
    if not name:
        return ()
    if field == "samples" and name not in values and "*" in name:
        matches = [column for column in values if fnmatchcase(column.lower(), name.lower())]
        if matches:
            return tuple(matches)
    found = []
    for part in name.split(",") if field == "samples" and name not in values else [name]:
        if (column := find_column(values, part.strip())) is None:
            raise RowError(
                f"--column {field}={name}: there is no `{part}`. "
                f"The columns are {', '.join(list(values)[:40])}",
                "no-column",
            )
        found.append(column)
    return tuple(found)


def _at(values: Mapping[str, Any], path: str) -> Any:
    if path in values:
        return values[path]
    value: Any = values
    for step in path.split("."):
        value = structured(value)
        if isinstance(value, list) and step.isdecimal() and int(step) < len(value):
            value = value[int(step)]
        elif isinstance(value, Mapping) and step in value:
            value = value[step]
        else:
            return _ABSENT
    return value


def _may_serve(name: str, value: object) -> bool:
    """An alias counts only if its value has the field's type: `input` may be a list of ids."""
    if normal_name(name) in (*FIELDS, "sample"):
        return True
    if normal_name(name) in _ALIASES["prompt"] and isinstance(value, list):
        return _are_messages(value)
    if normal_name(name) in _ALIASES["prompt"] and _messages_of(value):
        return True
    return is_known(name) and not isinstance(value, dict)


def _is_list(name: str, value: object, in_cells: bool, was_sample: bool) -> bool:
    is_gold = normal_name(name) in ("answer", "answers") and str(value).startswith(("['", '["'))
    if in_cells and (is_gold or was_sample):
        value = structured(value)
    return isinstance(value, list) and not _are_parts(value)


def _are_parts(value: object) -> bool:
    """Whether it is the content of one message."""
    parts = value if isinstance(value, list) else ()
    return any(field_at(part, "type") in ("text", "output_text") for part in parts)


def _is_one_of_a_series(name: str, cell: object) -> bool:
    return bool(re.search(r"\d\W*$", name)) and not isinstance(structured(cell), list)


def _from_columns(cells: list[Any]) -> list[Any]:
    """An empty cell is a sample that was not drawn."""
    samples = [None if cell == "" else _answer(cell) for cell in cells]
    while samples and samples[-1] is None:
        samples.pop()
    return samples


def _answer(cell: Any) -> Any:
    """A cell may hold a provider's whole reply, and a table holds a message as its JSON."""
    if _are_parts(cell):
        return content_text(cell)
    is_object = isinstance(cell, str) and cell.lstrip().startswith("{")
    value = structured(cell) if is_object else cell
    if is_reply(value) and len(choices := read_choices(value)) == 1:
        return choices[0].answer
    return value if is_object and tool_calls_of(assistant_message(value)) else cell


def _last_answer(prompt: Any) -> Any:
    return prompt[-1] if tool_calls_of(prompt[-1]) else content_text(prompt[-1].get("content"))


def _messages_of(value: Any) -> list[dict[str, Any]] | None:
    """Those of a provider's request. Any other JSON may be what was really asked."""
    is_request = isinstance(value, dict) and ("model" in value or _has_turns(value))
    request = read_request(value) if is_request else None
    return request.messages if request else None


def _has_turns(body: dict[str, Any]) -> bool:
    return _are_messages(body.get("messages")) or _are_messages(body.get("contents"))


def _typed(field: str, value: Any) -> Any:
    if field == "response":
        return _answer(value)
    if field in ("id", "context"):
        return value
    if isinstance(value, str) and not value.strip():
        return None
    if field in _LISTS:
        value = structured(value)
        if field == "samples" and isinstance(value, list):
            value = [each if isinstance(each, str) else _answer(each) for each in value]
    elif field == "prompt":
        given = structured(value)
        value = given if _are_messages(given) else _messages_of(given) or value
    elif field == "references" and value is not None:
        listed = structured(value)
        value = listed if isinstance(listed, list) else [value]
    return number(value) if field in _NUMBERS else value


def _are_messages(value: object) -> bool:
    if not isinstance(value, list) or not value:
        return False
    return all(isinstance(message, dict) and "role" in message for message in value)


def _ends_in_answer(prompt: Any) -> bool:
    return _are_messages(prompt) and prompt[-1]["role"] == "assistant"


@lru_cache(maxsize=4096)
def normal_name(name: str) -> str:
    """`Sampled Responses` and `sampledResponses` are both `sampled_responses`."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name)
    return re.sub(r"[\W_]+", "_", words).strip("_").lower()


def is_known(name: str) -> bool:
    return normal_name(name) in _KNOWN or bool(_NUMBERED.fullmatch(normal_name(name)))


def has_column(values: Mapping[str, Any], *fields: str) -> bool:
    """Whether a filled column goes by a usual name of one of these fields."""
    usual = {name for field in fields for name in (field, *_ALIASES[field])}
    return any(normal_name(name) in usual and not _is_blank(values[name]) for name in values)


def check_fields(columns: Mapping[str, str]) -> None:
    for field in columns:
        if field not in FIELDS:
            raise unknown("field in --column", field, FIELDS)


@lru_cache(maxsize=256)
def _usual_sources(
    names: tuple[str, ...], lists: frozenset[str], settled: frozenset[str]
) -> Sources:
    """The sources, by their usual names, of the fields not `settled`. `lists` hold lists."""
    sources: Sources = {}
    for field in (field for field in FIELDS if field not in settled):
        found = (
            [field] if field in names else [name for name in names if normal_name(name) == field]
        )
        found = found or _by_alias(field, names, lists)
        if len(found) > 1 and field in ("response", "samples"):
            raise _ambiguous(field, found)
        if found:
            sources[field] = (found[0],)
    if "samples" not in {*sources, *settled} and sources.get("response", ("",))[0] in lists:
        sources.update(samples=sources["response"], response=())
    if "samples" not in {*sources, *settled} and (numbered := _numbered(names)):
        sources["samples"] = numbered
    if "samples" not in {*sources, *settled}:
        for name in (name for name in lists if normal_name(name) == "answers"):
            if "response" in {*sources, *settled}:
                raise RowError(
                    f"`{name}` may hold samples or gold answers: pass --column samples={name} "
                    f"or --column references={name}",
                    "ambiguous",
                )
    return sources


def _by_alias(field: str, names: Collection[str], lists: frozenset[str]) -> list[str]:
    present = {normal_name(name): name for name in names}
    found = [present[name] for name in _ALIASES[field] if name in present]
    # To UQLM, `responses` is the one answer to judge; to most others it is the samples.
    is_uqlm = {"responses", "sampled_responses"} <= present.keys()
    if is_uqlm and field in ("response", "samples"):
        return [present["responses" if field == "response" else "sampled_responses"]]
    # A list of right answers is what NQ-open and its kin call `answer`.
    gold = [present["answer"]] if present.get("answer") in lists else []
    if field == "response":
        deepeval = [present["actual_output"]] if "actual_output" in present else []
        return [name for name in found or deepeval if name not in lists]
    if field == "samples":
        return found or [present[n] for n in _ALIASES["response"][1:] if present.get(n) in lists]
    return found + gold if field == "references" else found


def _numbered(names: Collection[str]) -> tuple[str, ...]:
    series: dict[str, list[tuple[int, str]]] = defaultdict(list)
    for name in names:
        if match := _NUMBERED.fullmatch(normal_name(name)):
            series[match[1]].append((int(match[2]), name))
        elif normal_name(name) == "sample" and f"{name}.1" in names:
            series["sample"].append((-1, name))
    if len(series) > 1:
        patterns = [re.sub(r"\d+\W*$", "*", columns[-1][1]) for columns in series.values()]
        raise _ambiguous("samples", patterns)
    return tuple(name for columns in series.values() for _, name in sorted(columns))


def _ambiguous(field: str, names: Collection[str]) -> RowError:
    listed = " and ".join(f"`{name}`" for name in names)
    return RowError(
        f"{listed} could each be the {field}: choose with --column {field}=NAME", "ambiguous"
    )
