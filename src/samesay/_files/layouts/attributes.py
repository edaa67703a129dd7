"""A span's attributes as one tree, however the exporter wrote them."""

from collections.abc import Mapping
from typing import Any

from samesay._completions.fields import first_of, objects
from samesay._files.cells import structured
from samesay._files.layouts.exchanges import Values, decoded

HOLDERS = ("attributes", "SpanAttributes", "span_attributes", "tags")
_NAMESPACES = ("llm.", "gen_ai.", "openinference.", "retrieval.", "input.", "output.")


class Attributes:
    def __init__(self, span: Mapping[str, Any]) -> None:
        # Langfuse keeps those of the span that it was sent.
        flat = pairs(first_of(structured(span.get("metadata")), "attributes"))
        for name, value in span.items():
            if name in HOLDERS:
                flat |= pairs(value)
            elif (lower := name.lower()).startswith(("attributes.", *_NAMESPACES)):
                path = name if name[0].islower() else lower
                flat[path.removeprefix("attributes.")] = value
        self.events = [
            {"event.name": event.get("name"), **pairs(first_of(event, "attributes", "fields"))}
            for event in objects(structured(first_of(span, "events", "logs")))
        ]
        for event in self.events:
            flat |= {name: value for name, value in event.items() if name.startswith("gen_ai.")}
        self._tree = nested({name: value for name, value in flat.items() if value != ""})
        self.events += objects(self.get("events"))

    def get(self, *paths: str) -> Any:
        """The first of these that is filled, decoded if it is JSON."""
        return decoded(self.raw(*paths))

    def raw(self, *paths: str) -> Any:
        for path in paths:
            value = self._tree
            for step in path.split("."):
                value = nested(structured(value)) if isinstance(value, str) else value
                value = value.get(step) if isinstance(value, dict) else None
            if value not in (None, [], {}):
                return value
        return None


def pairs(value: Any) -> Values:
    """An object, or the list of keys and values that OTLP and Jaeger write for one."""
    value = structured(value)
    if isinstance(value, dict):
        return dict(value)
    return {
        str(pair["key"]): _untyped(pair.get("value")) for pair in objects(value) if "key" in pair
    }


def nested(value: Any) -> Any:
    """`{"a.0.b": 1}` as `{"a": [{"b": 1}]}`."""
    if isinstance(value, list):
        return list(map(nested, value))
    if not isinstance(value, dict):
        return value
    leaves: Values = {}
    branches: dict[str, Values] = {}
    for name, each in value.items():
        first, dot, rest = str(name).partition(".")
        if each is None or each != each:
            continue
        if dot or isinstance(each, dict):
            branches.setdefault(first, {}).update({rest: each} if dot else each)
        else:
            leaves[first] = each
    tree = {name: nested(each) for name, each in (leaves | branches).items()}
    if tree and all(name.isdecimal() and len(name) < 9 for name in tree):
        return [tree[name] for name in sorted(tree, key=int)]
    return tree


def _untyped(value: Any) -> Any:
    """OTLP wraps each value in the name of its type."""
    if not isinstance(value, dict) or len(value) != 1:
        return value
    ((kind, inner),) = value.items()
    if not isinstance(inner, dict):
        return inner
    items = inner.get("values") or []
    return pairs(items) if kind.startswith("kvlist") else [_untyped(item) for item in items]
