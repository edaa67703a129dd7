"""A model that is any Python function from messages to text, or to an assistant message."""

import inspect
from collections.abc import Callable, Mapping
from copy import deepcopy
from typing import Any

from samesay._completions import assistant_message, content_text, tool_calls_of
from samesay._errors import RowError, SetupError
from samesay._llm.loop import call_users
from samesay._llm.replies import Completion, make_reply


class Function:
    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        self.name = str(
            getattr(function, "name", None)
            or getattr(function, "__name__", type(function).__name__)
        )
        self.place = f"{getattr(function, '__module__', '')}.{self.name}"
        self.is_async = any(map(inspect.iscoroutinefunction, (function, type(function).__call__)))

    async def complete(self, body: Mapping[str, Any]) -> Completion:
        try:
            # A copy, since chat code often appends to the list that it is given.
            text = await call_users(self._function, deepcopy(body["messages"]))
        except Exception as error:
            reason = " ".join(f"{type(error).__name__}: {error}".split())
            raise RowError(f"{self.name} raised {reason}", "llm-failed") from error
        if message := assistant_message(text):
            content = content_text(message.get("content"))
            content = content if isinstance(content, str) else None
            return Completion([make_reply(content, None, tool_calls=tool_calls_of(message))])
        if text is not None and not isinstance(text, str):
            raise SetupError(f"{self.name} must return text, not {type(text).__name__}")
        return Completion([make_reply(text, None)])
