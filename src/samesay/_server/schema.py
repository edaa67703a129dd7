"""The OpenAPI description. It only describes: rows are checked by the code that scores them."""

from typing import Any

from pydantic import TypeAdapter

from samesay._results import RESULT_FORMAT, Result
from samesay._server.middleware import OPEN_PATHS

MAX_ROWS = 10_000

Schema = dict[str, Any]

_STATUSES = {
    401: "The token is missing or wrong.",
    403: "The Host or Origin header is not this server's.",
    408: "The body did not arrive within the deadline.",
    413: "The body is past a limit.",
    422: "The body cannot be used; the message gives the cause.",
    503: "The queue is full, or a model cannot be had for now. Retry-After says when to try again.",
    504: "The deadline passed, and the work was cancelled.",
}
_UPSTREAM_ERROR = "The upstream's own error, or 502 if it gave no usable reply."


def _ref(name: str) -> Schema:
    return {"$ref": f"#/components/schemas/{name}"}


def _object(*required: str, **properties: Schema) -> Schema:
    return {"type": "object", "required": list(required), "properties": properties}


def _list(items: Schema, **more: Any) -> Schema:
    return {"type": "array", "items": items, **more}


def _json(schema: Schema, **more: Any) -> Schema:
    return {"application/json": {"schema": schema, **more}}


def _operation(body: Schema, reply: Schema, **others: str) -> Schema:
    refusals = {
        str(status): {"description": meaning, "content": _json(_ref("Refusal"))}
        for status, meaning in _STATUSES.items()
    }
    return {
        "requestBody": {"required": True, "content": body},
        "responses": {
            "200": {"content": reply},
            **refusals,
            **{status: {"description": meaning} for status, meaning in others.items()},
        },
    }


_TEXT: Schema = {"type": "string"}
_MESSAGES = _list(_object("role", role=_TEXT), minItems=1)
_LOGPROBS = _list({"type": "number", "maximum": 0})
_DOCUMENT = {"anyOf": [_TEXT, {"type": "object", "description": "Its `text`, or else a record."}]}
_CONTEXT = {
    "anyOf": [_DOCUMENT, _list(_DOCUMENT)],
    "description": "The documents that the model was given.",
}
_ROW = _object(
    samples=_list(
        {"type": ["string", "null"]},
        description="Other answers to the same prompt. Needed unless there is a context.",
    ),
    context=_CONTEXT,
    response={**_TEXT, "description": "The answer to judge. Without it, the first sample."},
    prompt={"anyOf": [_TEXT, _MESSAGES]},
    question={**_TEXT, "description": "The part of a long prompt that the models should see."},
    id={"description": "Kept as given, like any other field."},
    claims=_list(_TEXT, description="The response's claims, in place of splitting it."),
    logprobs=_object(response=_LOGPROBS, samples=_list({"anyOf": [_LOGPROBS, {"type": "null"}]})),
    sample_info=_list({"type": ["object", "null"]}, description="One entry for each sample."),
)
_QUESTION = "What is the capital of Australia?"
_SCORED = _object("samesay", samesay=_ref("Result"))

SCORE = _operation(
    _json(
        {"anyOf": [_ref("Row"), _list(_ref("Row"), maxItems=MAX_ROWS)]},
        example={"prompt": _QUESTION, "response": "Sydney", "samples": ["Canberra", "Sydney"]},
    ),
    _json({"anyOf": [_SCORED, _list(_SCORED)]}),
)
_OWN = _object(
    context=_CONTEXT,
    n={"type": "integer", "minimum": 0, "description": "Samples to draw, up to the server's -n."},
    form={"enum": ["auto", "short", "long"]},
) | {"additionalProperties": False, "description": "Removed before the request goes upstream."}
_ASKED = [{"role": "user", "content": _QUESTION}]


def _checked(example: Schema, **required: Schema) -> Schema:
    fields = {"model": {**_TEXT, "minLength": 1}, **required}
    body = _object(*fields, **fields, stream={"type": ["boolean", "null"]}, samesay=_OWN)
    # It is absent under --shadow, and outside --share.
    reply = _object(samesay=_ref("Result"))
    return _operation(
        _json(body, example={"model": "my-model", **example}),
        {**_json(reply), "text/event-stream": {}},
        default=_UPSTREAM_ERROR,
    )


CHECKED = {
    "chat": _checked({"messages": _ASKED}, messages=_MESSAGES),
    "responses": _checked({"input": _QUESTION}),
    "messages": _checked({"messages": _ASKED, "max_tokens": 100}, messages=_MESSAGES),
}
_PASSED = {"responses": {"default": {"description": _UPSTREAM_ERROR}}}
PASSED: dict[str, Schema] = {
    "GET": _PASSED,
    "POST": {**_PASSED, "requestBody": {"required": True, "content": _json(_object())}},
}
MODEL = {
    **_PASSED,
    "parameters": [{"name": "name", "in": "path", "required": True, "schema": _TEXT}],
}


def complete(description: Schema, *, has_token: bool) -> None:
    """Add what the operations refer to, and which of them need the token."""
    description["components"] = {"schemas": _schemas()}
    if has_token:
        description["components"]["securitySchemes"] = {
            "token": {"type": "http", "scheme": "bearer"}
        }
        for path, operations in description["paths"].items():
            for operation in operations.values():
                operation["security"] = [] if path in OPEN_PATHS else [{"token": []}]


def _schemas() -> Schema:
    result = TypeAdapter(Result).json_schema(ref_template=_ref("{model}")["$ref"])
    parts = result.pop("$defs")
    stored = Result(detail={}).to_dict()
    result["properties"] = {name: result["properties"].get(name) for name in stored}
    result["properties"]["format"] = {"const": RESULT_FORMAT}
    result["required"] = list(Result().to_dict())
    refusal = _object("error", error=_ref("Notice"))
    return {**parts, "Result": result, "Row": _ROW, "Refusal": refusal}
