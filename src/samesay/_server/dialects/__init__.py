"""The three APIs that the proxy checks: how each streams a reply, and how one is rewritten."""

from samesay._server.dialects.base import Dialect, Part, Replacement, Stream
from samesay._server.dialects.chat import Chat
from samesay._server.dialects.messages import Messages
from samesay._server.dialects.responses import Responses

DIALECTS: tuple[Dialect, ...] = (Chat(), Responses(), Messages())

__all__ = ["DIALECTS", "Dialect", "Part", "Replacement", "Stream"]
