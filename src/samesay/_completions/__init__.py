"""Reads a provider's request and reply, for the client, the proxy and log files alike.

Chat completions are the common form: the Responses API, Anthropic Messages and Gemini are put in
its terms.
"""

from samesay._completions.answers import Token, is_failed_draw, without_reasoning
from samesay._completions.conversations import chat_messages
from samesay._completions.endings import are_long_copies, is_cut_off
from samesay._completions.fields import field_at
from samesay._completions.messages import (
    CALLS_OPENING,
    answer_message,
    assistant_message,
    content_text,
    message_text,
    tool_calls_of,
)
from samesay._completions.replies import (
    Choice,
    choices_of,
    is_reply,
    message_of,
    read_choice,
    read_choices,
    reply_api,
    usage_of,
)
from samesay._completions.requests import Request, read_request

__all__ = [
    "CALLS_OPENING",
    "Choice",
    "Request",
    "Token",
    "answer_message",
    "are_long_copies",
    "assistant_message",
    "chat_messages",
    "choices_of",
    "content_text",
    "field_at",
    "is_cut_off",
    "is_failed_draw",
    "is_reply",
    "message_of",
    "message_text",
    "read_choice",
    "read_choices",
    "read_request",
    "reply_api",
    "tool_calls_of",
    "usage_of",
    "without_reasoning",
]
