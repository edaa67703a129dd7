"""What one span of a trace asked, answered and retrieved."""

import re
from contextlib import suppress
from dataclasses import replace
from typing import Any

from samesay._completions import Choice, Request, field_at, read_choices, read_request
from samesay._completions.fields import first_of, objects
from samesay._context import documents_of
from samesay._errors import RowError
from samesay._files.cells import structured
from samesay._files.layouts.attributes import Attributes, nested
from samesay._files.layouts.exchanges import Values, decoded, failure, model_of
from samesay._files.layouts.turns import (
    ended,
    logged_choices,
    logged_messages,
    offered_tool,
    text_choice,
)

# Each convention's name for the same thing: OpenInference, OpenTelemetry, OpenLLMetry, Vercel.
_INPUTS = ("llm.input_messages", "gen_ai.input.messages", "gen_ai.prompt", "ai.prompt.messages")
_OUTPUTS = ("llm.output_messages", "gen_ai.output.messages", "gen_ai.completion")
_TOOLS = ("llm.tools", "gen_ai.tool.definitions", "llm.request.functions", "ai.prompt.tools")
_MODELS = ("llm.model_name", "gen_ai.response.model", "gen_ai.request.model", "ai.model.id")
_ENDINGS = ("llm.finish_reason", "gen_ai.response.finish_reasons", "ai.response.finishReason")
_SETTINGS = ("instructions", "system_instruction", "tools", "stop", "stop_sequences",
             "response_format", "text", "output_config", "output_format", "response_schema",
             "response_mime_type", "tool_choice", "tool_config",
             "previous_response_id")  # fmt: skip

_CALLS = ("GENERATION", "LLM", "CHAT", "COMPLETION", "TEXT_COMPLETION", "GENERATE_CONTENT")
_STEPS = ("TRACE", "SPAN", "CHAIN", "AGENT", "INVOKE_AGENT", "INVOKE_WORKFLOW", "")
# What applications call their question, their answer and their documents.
_QUESTIONS = ("prompt", "question", "query", "query_str", "input", "user_input", "message", "args")
_ANSWERS = ("answer", "response", "output", "result", "completion", "content", "text")
_DOCUMENTS = ("documents", "context", "source_documents", "docs")
# Text that opens as a request or a reply does, but is no JSON: tracers cut long values short.
_CUT_SHORT = re.compile(
    r"[\[{].{0,500}?[\"'.](?:role|messages|contents|choices|candidates)[\"']\s*:", re.DOTALL
)


class Span:
    """A call of a model, a step of the application round such calls, or neither."""

    def __init__(self, line: Values, kind: str | None) -> None:
        """`kind` is given by a tracer that has it outside the attributes."""
        self._line, self._attributes = line, Attributes(line)
        self._input = decoded(first_of(line, "input") or self._attributes.raw("input.value"))
        self._output = first_of(line, "output")
        if self._output is None:
            self._output = self._attributes.raw("output.value", "ai.response.text")
        self.kind = (kind or self._kind()).upper()
        self.is_call, self.is_step = self.kind in _CALLS, self.kind in _STEPS
        self.choices = self._choices() if self.is_call or self.is_step else []

    def model(self) -> Any:
        named = first_of(self._line, "model", "provided_model_name", "providedModelName")
        return named or self._attributes.raw(*_MODELS) or model_of(decoded(self._output))

    def request(self) -> Request | None:
        """Attributes are capped in number, and a framework's input may lack the system prompt."""
        listed = _request(self._messages(_INPUTS, "message"))
        # Text that stands beside messages may be anything, such as printed objects.
        given = None if listed and isinstance(self._input, str) else _request(self._input)
        found = [each for each in (given, listed) if each]
        fullest = max(found, key=lambda each: len(each.messages), default=None)
        if not (request := fullest or _request(self._attributes.get("llm.prompts"))):
            return None
        for other in filter(None, [*found, *map(_settings, self._settings())]):
            has_system = request.messages[0]["role"] in ("system", "developer")
            system = [each for each in other.messages[:1] if each["role"] == "system"]
            request = Request(
                request.messages if has_system else [*system, *request.messages],
                request.tools or other.tools,
                request.stop or other.stop,
                request.has_hidden_turns or other.has_hidden_turns,
                request.response_format or other.response_format,
                request.tool_choice or other.tool_choice,
            )
        roles = [each["role"] for each in request.messages if each["role"] != "system"]
        return replace(request, has_hidden_turns=True) if roles[:1] == ["tool"] else request

    def documents(self) -> list[str]:
        """Those that were retrieved here, or that the application passed on."""
        listed = nested(self._attributes.get("retrieval.documents", "gen_ai.retrieval.documents"))
        found = [field_at(each, "document", "content") or each for each in objects(listed)]
        if not found and (self.is_step or self.kind == "RETRIEVER"):
            output = decoded(self._output)
            found = first_of(output, *_DOCUMENTS) or first_of(self._input, *_DOCUMENTS)
            is_document = any("page_content" in each for each in objects(output))
            found = found or (output if self.kind == "RETRIEVER" or is_document else [])
        with suppress(RowError):
            texts = documents_of(found) if isinstance(found, str | list) else ()
            return [text for text in texts if text.strip()]
        return []

    def why_unanswered(self) -> RowError:
        cause = first_of(self._line, "statusMessage", "status_message", "StatusMessage")
        cause = cause or first_of(structured(self._line.get("status")), "message", "description")
        if cause := cause or self._attributes.raw("error.type"):
            return failure(cause)
        return RowError(
            "the span holds no answer: the tracer must record the messages in its spans, uncut",
            "no-response",
        )

    def _kind(self) -> str:
        attributes = self._attributes
        kind = attributes.raw("openinference.span.kind") or self._line.get("span_kind")
        # Some exports give OpenTelemetry's own kind of span under that name.
        if not kind or str(kind).upper() in ("UNKNOWN", "CLIENT", "INTERNAL", "SERVER"):
            kind = attributes.raw("gen_ai.operation.name", "llm.request.type")
        if not kind and (attributes.raw(*_INPUTS, *_OUTPUTS) or self._events("choice")):
            return "LLM"
        return str(kind or "")

    def _choices(self) -> list[Choice]:
        """The provider's own reply comes first, since it says most about how the answer ended."""
        output = decoded(self._output)
        is_whole = read_choices(output) or field_at(output, "generations")
        listed = self._messages((*_OUTPUTS, "ai.response.toolCalls"), "choice")
        if isinstance(listed, list):
            listed = [_from_assistant(each) for each in objects(listed)]
        choices = (not is_whole and logged_choices(listed)) or logged_choices(output)
        if not choices:
            answer = self._attributes.raw(*_OUTPUTS) if self._output is None else self._output
            if self.is_step and (named := first_of(output, *_ANSWERS)) is not None:
                answer = named
            inner = decoded(answer)
            if inner is None or (isinstance(inner, str) and _CUT_SHORT.match(inner)):
                return []
            choices = logged_choices(inner) or [
                text_choice(inner if isinstance(inner, str) else answer)
            ]
        endings = self._attributes.get(*_ENDINGS)
        endings = endings if isinstance(endings, list) else [endings]
        if len(endings) == len(choices):
            choices = list(map(ended, choices, endings))
        # Few tracers record why a reply ended, and a blank one has hardly ever ended well.
        return [c if c.content or c.finish_reason else replace(c, content=None) for c in choices]

    def _messages(self, paths: tuple[str, ...], event: str) -> Any:
        found = self._attributes.get(*paths)
        # Within OpenInference's lists, the keys are paths again.
        return (nested(found) if self._attributes.raw(paths[0]) else found) or self._events(event)

    def _events(self, kind: str) -> list[Values]:
        """OpenTelemetry's older form has an event for each message and each choice."""
        found = []
        for event in self._attributes.events:
            name = str(event.get("event.name")).split(".")
            if name[0] == "gen_ai" and name[-1] == kind:
                body = decoded(first_of(event, "gen_ai.event.content", "body"))
                body = body if isinstance(body, dict) else event
                message = decoded(body.get("message"))
                said = message if isinstance(message, dict) else {"text": body.get("message")}
                role = "assistant" if kind == "choice" else name[1]
                found.append({"role": role, "tool_call_id": body.get("id"), **body, **said})
        return found

    def _settings(self) -> list[Any]:
        """The parts of a request that a span keeps apart from its messages."""
        attributes = self._attributes
        listed = attributes.get(*_TOOLS)
        tools = [_tool(each) for each in listed] if isinstance(listed, list) else []
        system = attributes.get("gen_ai.system_instructions")
        turns = logged_messages({"role": "system", "content": system}) if system else None
        own = {
            "instructions": turns and turns[0]["content"],
            "tools": [*tools, *filter(None, map(offered_tool, objects(self._input)))],
            "stop": attributes.get("gen_ai.request.stop_sequences"),
        }
        parameters = first_of(self._line, "modelParameters", "model_parameters")
        # A reply of the Responses API repeats what it was asked with.
        output = decoded(self._output)
        echoed = output if field_at(output, "object") == "response" else None
        return [own, echoed, decoded(parameters), attributes.get("llm.invocation_parameters")]


def _request(value: Any) -> Request | None:
    """None for JSON that holds no prompt, since the JSON itself was never asked."""
    body = value if isinstance(value, dict) else {}
    if "contents" in body or body.keys() >= {"input", "model"}:
        return read_request(body)
    given = body.get("messages") or value
    if not (messages := logged_messages(given)):
        given = first_of(body, *_QUESTIONS) or given
        given = given[0] if isinstance(given, list) and len(given) == 1 else given
        is_text = isinstance(given, str) and given.strip() and not _CUT_SHORT.match(given)
        messages = [{"role": "user", "content": given}] if is_text else logged_messages(given)
    return read_request({**body, "messages": messages}) if messages else None


def _settings(value: Any) -> Request | None:
    settings = {name: field_at(value, name) for name in _SETTINGS}
    settings |= {name: structured(settings[name]) for name in _SETTINGS[2:]}
    return read_request({**settings, "input": "?"})


def _tool(listed: Any) -> Any:
    tool = decoded(field_at(nested(listed), "tool", "json_schema") or listed)
    is_text = isinstance(field_at(tool, "parameters"), str)
    return {**tool, "parameters": decoded(tool["parameters"])} if is_text else tool


def _from_assistant(message: Values) -> Values:
    """Some tracers give an answer no role."""
    is_message = message.keys() & {"content", "parts", "tool_calls", "finish_reason"}
    return {"role": "assistant", **message} if is_message and "message" not in message else message
