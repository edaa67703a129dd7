"""Traces: Langfuse's observations, Phoenix's spans and OpenTelemetry's GenAI spans.

Each call of a model is a row. A trace that shows none has a row for what went in and came out.
"""

import json
import re
from collections import defaultdict
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from samesay._completions import field_at
from samesay._completions.fields import as_text, first_of, objects
from samesay._files.cells import structured
from samesay._files.columns import has_column
from samesay._files.layouts.attributes import HOLDERS, pairs
from samesay._files.layouts.exchanges import (
    Row,
    Values,
    answer_fields,
    asked,
    beside,
    unanswered,
)
from samesay._files.layouts.span import Span

_SPAN_IDS = ("spanId", "span_id", "spanID", "SpanId", "context.span_id")
_TRACE_IDS = ("traceId", "trace_id", "traceID", "TraceId", "context.trace_id")
_PARENT_IDS = ("parentObservationId", "parent_observation_id", "parentSpanId", "parent_span_id",
               "parent_id", "parentId", "ParentSpanId")  # fmt: skip
_CONTAINERS = {"resourceSpans", "resource_spans", "batches", "scopeSpans", "scope_spans", "spans",
               "traces"}  # fmt: skip
_OBSERVATIONS = ("GENERATION", "SPAN", "EVENT", "AGENT", "TOOL", "CHAIN", "RETRIEVER", "EVALUATOR",
                 "EMBEDDING", "GUARDRAIL")  # fmt: skip
_ATTRIBUTE = re.compile(
    r"(attributes\.)?(gen_ai\.(prompt|completion|input|output|operation)|llm\.(in|out)put_messages"
    r"|openinference\b|output\.value$)",
    re.IGNORECASE,
)
_NO_LETTER = re.compile(r"\\[nrt]|\W")


def is_span(line: Mapping[str, Any]) -> bool:
    """An application's own log may name the span that wrote it, but has a column for its answer."""
    if line.keys() & {"response", "answer"}:
        return False
    if _name_attributes(tuple(line)) or _langfuse_kind(line):
        return True
    if not line.keys() & {*HOLDERS, "startTimeUnixNano"}:
        return False
    is_timed = any(name.lower().startswith(("start", "duration")) for name in line)
    has_texts = "output" in line or has_column(line, "prompt", "question", "response", "samples")
    is_span = is_timed and _span_id(line) and not has_texts
    return bool(is_span) or _name_attributes(tuple(_paths(pairs(first_of(line, *HOLDERS)))))


def spans_inside(line: Mapping[str, Any]) -> list[Values] | None:
    """The spans of an OTLP batch, a Jaeger or Langfuse trace, or a Langfuse session."""
    if isinstance(trace := line.get("trace"), dict) and "observations" in line:
        line = {**trace, "observations": line["observations"] or trace.get("observations")}
    observations = objects(line.get("observations"))
    if observations and observations[0].get("type") in _OBSERVATIONS:
        name = first_of(observations[0], *_TRACE_IDS) or line.get("id")
        whole = {key: value for key, value in line.items() if key != "observations"}
        observations += [{**whole, "type": "TRACE"}] if line.get("output") else []
        return [{"traceId": name, **span} for span in observations]
    if trace and "observations" in line and _langfuse_kind(line):
        return [dict(line)]
    for container in sorted(line.keys() & _CONTAINERS):
        spans = [span for each in objects(line[container]) for span in spans_inside(each) or [each]]
        is_row = line.keys() & {"response", "answer"} or has_column(line, "samples")
        if not is_row and any(map(is_span, spans)):
            return [span for span in spans if not span.keys() & _CONTAINERS]
    return None


def trace_id(line: Mapping[str, Any]) -> Any:
    own = line.get("id") if _langfuse_kind(line) == "TRACE" else None
    return first_of(line, *_TRACE_IDS) or _in_context(line, "trace_id") or own


def trace_rows(lines: list[Values]) -> list[Row]:
    spans = [(line, Span(line, _langfuse_kind(line))) for line in lines]
    documents = list(dict.fromkeys(text for _, span in spans for text in span.documents()))
    calls = [(line, span) for line, span in spans if span.is_call]
    if not any(span.choices for _, span in calls) and (outer := _outermost(spans)):
        return [_row(line, span, documents) for line, span in outer]
    # A framework's span round the provider's repeats its answer, which must not count twice.
    inner = defaultdict(list)
    for line, span in calls:
        if parent := first_of(line, *_PARENT_IDS):
            inner[str(parent)].append(_answers(span))
    kept = (pair for pair in calls if _answers(pair[1]) not in inner[str(_span_id(pair[0]))])
    return [_row(line, span, documents) for line, span in kept]


def _outermost(spans: list[tuple[Values, Span]]) -> list[tuple[Values, Span]]:
    """A step that names no trace may stand round a call on some other line."""
    if traces := [(line, span) for line, span in spans if span.kind == "TRACE"]:
        return traces
    steps = [(line, span) for line, span in spans if span.is_step and span.choices]
    names = {str(name) for line, _ in steps if (name := _span_id(line))}
    return [
        (line, span)
        for line, span in steps
        if str(first_of(line, *_PARENT_IDS)) not in names and (trace_id(line) or not span.kind)
    ]


def _row(line: Values, span: Span, documents: list[str]) -> Row:
    request = span.request()
    fields = {"id": line.get("id") or _span_id(line), "prompt": None}
    fields |= asked(request) if request else {}
    if span.is_call:
        documents = _shown(documents, fields["prompt"] or [])
    fields |= {"context": documents} if documents else {}
    if _in_context(line, "span_id"):
        line = {"source_context" if name == "context" else name: v for name, v in line.items()}
    if not span.choices:
        return unanswered(beside(line, fields), span.why_unanswered())
    return beside(line, fields | answer_fields(span.choices, span.model()))


def _shown(documents: list[str], messages: list[Values]) -> list[str]:
    """The documents that are in the prompt, where they may stand as JSON or as Python prints them.

    A reranker drops some, and a call that rewrites the question sees none.
    """
    if not documents:
        return []
    prompt = _NO_LETTER.sub("", " ".join(as_text(each["content"]) for each in messages))
    return [
        text
        for text in documents
        if any(_NO_LETTER.sub("", form) in prompt for form in (text[:200], json.dumps(text[:200])))
    ]


def _answers(span: Span) -> list[Any]:
    return [choice.answer for choice in span.choices]


def _span_id(line: Mapping[str, Any]) -> Any:
    return first_of(line, *_SPAN_IDS) or _in_context(line, "span_id") or line.get("id")


def _in_context(line: Mapping[str, Any], name: str) -> Any:
    """To OpenTelemetry, a span's `context` is its ids."""
    return field_at(structured(line.get("context")), name)


def _langfuse_kind(line: Mapping[str, Any]) -> str | None:
    kind, names = line.get("type"), line.keys()
    if kind in (*_OBSERVATIONS, "TRACE"):
        is_traced = names & {"traceId", "trace_id"} or (kind == "GENERATION" and "input" in names)
        return str(kind) if is_traced else None
    is_trace = names & {"bookmarked", "htmlPath", "html_path"} or names >= {"release", "tags"}
    return "TRACE" if is_trace and names >= {"input", "output"} else None


def _paths(attributes: Values) -> list[str]:
    """Of the top two levels, since Phoenix nests its attributes."""
    inner = ((name, each) for name, each in attributes.items() if isinstance(each, dict))
    return [*map(str, attributes), *(f"{name}.{key}" for name, each in inner for key in each)]


@lru_cache(maxsize=256)
def _name_attributes(names: tuple[str, ...]) -> bool:
    return any(map(_ATTRIBUTE.match, names))
