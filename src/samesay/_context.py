"""A row's context, as the texts that `sources` index. Other libraries' objects are duck-typed."""

import dataclasses
import json
import re
from collections.abc import Mapping, Sequence
from typing import Any

from samesay._completions import content_text
from samesay._completions.fields import is_null, plain
from samesay._errors import RowError

# LangChain's name for a document's text, then everyone else's.
_TEXT_KEYS = ("page_content", "pageContent", "text")
# Serialised documents keep the document itself under one of these: LangChain's, then LlamaIndex's.
_WRAPPERS = {"kwargs": "lc", "node": "score", "__data__": "__type__", "text_resource": "id_"}
# Beside only these, `content` is a document's or a tool result's text. Otherwise it is one field of
# a record, and the others hold facts too.
_BESIDE_CONTENT = {"content", "id", "meta", "metadata", "score", "embedding", "sparse_embedding",
                   "blob", "source", "url", "role", "type", "name", "tool_call_id", "tool_use_id",
                   "is_error", "isError"}  # fmt: skip
_GIVING_ROLES = ("system", "developer", "tool", "function", "user")
_SECOND_SENTENCE = re.compile(r"(?:[.!?:]\s|[。！？\n])\s*+\S")


def documents_of(value: Any) -> tuple[str, ...]:
    """One text for each document. A null one is blank, so that the others keep their places."""
    value = value.tolist() if hasattr(value, "tolist") else value
    if is_null(value):
        return ()
    named = [("context", value)]
    if isinstance(value, list | tuple):
        named = [(f"context[{i}]", each) for i, each in enumerate(value)]
    return tuple(_checked_text(each, name) for name, each in named)


def prompt_documents(prompt: str | Sequence[Mapping[str, Any]] | None) -> tuple[str, ...]:
    """One text for each message. The model's own turns, and a bare question, are blank."""
    messages = [{"role": "user", "content": prompt}] if isinstance(prompt, str) else prompt or ()
    texts = [
        _checked_text(_parts(message.get("content")), f"prompt[{i}].content")
        if message["role"] in _GIVING_ROLES
        else ""
        for i, message in enumerate(messages)
    ]
    asking = [i for i, message in enumerate(messages) if _is_user_text(message)]
    if asking and not _SECOND_SENTENCE.search(texts[asking[-1]].strip()):
        texts[asking[-1]] = ""
    return tuple(texts)


def may_be_context(value: object) -> bool:
    """False for what another tool's `documents` may also be: a count, or a list of ids."""
    items = value if isinstance(value, list | tuple) else [value]
    return not any(isinstance(item, int | float) and not is_null(item) for item in items)


def has_records(value: object) -> bool:
    """Whether it is a list with a record in it: an object that has no text of its own."""
    items = value if isinstance(value, list) else ()
    try:
        return any(isinstance(item, dict) and _own_text(item) is None for item in items)
    except (TypeError, ValueError, RecursionError):
        return False


def _checked_text(value: object, name: str) -> str:
    try:
        return _text(value)
    except (TypeError, ValueError, RecursionError):
        kind = "a number" if isinstance(value, int | float) else f"a {type(value).__name__}"
        cause = "cannot be written as JSON" if isinstance(value, Mapping | list) else f"is {kind}"
        ignore = ". To ignore the field, pass --column context=" * name.startswith("context")
        raise RowError(
            f"`{name}` must be text, an object with `text` or a JSON record, and {cause}{ignore}"
        ) from None


def _text(value: Any) -> str:
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, str):
        return value
    if is_null(value):
        return ""
    if isinstance(value, Mapping):
        return _of_mapping(value)
    if isinstance(value, list | tuple):
        # Vector stores give (document, score), and one list of passages for each query.
        if len(value) == 2 and isinstance(value[1], float) and may_be_context(value[0]):
            return _text(value[0])
        return "\n\n".join(value) if all(isinstance(v, str) for v in value) else _json(value)
    if callable(getattr(value, "get_content", None)):
        return _text(value.get_content())
    for name in (*_TEXT_KEYS, "content"):
        if isinstance(text := getattr(value, name, None), str):
            return text
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return _json(dataclasses.asdict(value))
    if hasattr(value, "model_dump"):
        return _of_mapping(value.model_dump())
    raise TypeError


def _of_mapping(value: Mapping[str, Any]) -> str:
    return _json(dict(value)) if (text := _own_text(value)) is None else text


def _own_text(value: Mapping[str, Any]) -> str | None:
    for name in _TEXT_KEYS:
        if isinstance(text := value.get(name), str):
            return text
    for name, sign in _WRAPPERS.items():
        if isinstance(value.get(name), Mapping) and (sign in value or len(value) == 1):
            return _of_mapping(value[name])
    if "content" in value and value.keys() <= _BESIDE_CONTENT and may_be_context(value["content"]):
        return _text(_parts(value["content"]))
    is_empty = all(is_null(each) for each in value.values())
    return "" if is_empty and value.keys() <= {*_TEXT_KEYS} else None


def _parts(content: Any) -> Any:
    """The text of content that comes in typed parts. Some providers send tool results so."""
    if not isinstance(content, list) or not all(
        isinstance(part, dict) and "type" in part for part in content
    ):
        return json.dumps(content) if isinstance(content, bool | int | float) else content
    texts = (
        content_text(part.get("content") if part["type"] == "tool_result" else [part])
        for part in content
    )
    joined = "\n".join(text for text in texts if isinstance(text, str) and text)
    is_media = all(re.search("image|audio|file|text|result", str(p["type"])) for p in content)
    return joined if joined or is_media else content


def _is_user_text(message: Mapping[str, Any]) -> bool:
    content = message.get("content")
    parts = content if isinstance(content, list) else ()
    is_result = any(isinstance(p, dict) and p.get("type") == "tool_result" for p in parts)
    return message["role"] == "user" and not is_result


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, default=plain)
