"""A model behind a server: a request in its API's words, and the replies in samesay's."""

import json
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from samesay._completions import Choice, choices_of, field_at, read_choices, usage_of
from samesay._errors import RowError, SetupError
from samesay._llm.apis import Api
from samesay._llm.credentials import Access
from samesay._llm.failures import brief, error_object, parse_json, read_failure
from samesay._llm.replies import Completion, Reply, Unavailable, make_reply
from samesay._llm.transport import post


@dataclass(frozen=True)
class Endpoint:
    """`own_prompt` is a proxied request's, which is sent as it came in place of the messages."""

    api: Api
    access: Access
    max_bytes: int
    was_pickled: bool = False
    own_prompt: Mapping[str, Any] | None = None
    keeps_calls: bool = True

    @property
    def place(self) -> str:
        return self.access.place

    async def complete(self, body: Mapping[str, Any]) -> Completion:
        try:
            return await self._complete(body)
        except SetupError as error:
            raise self._with_advice(error) from None

    async def _complete(self, body: Mapping[str, Any]) -> Completion:
        access, secrets = self.access, self.access.secrets
        if access.lacks_key:
            raise SetupError(
                f"no model to call: set {self.api.vendor.key_variable}, name a server with "
                "--base-url, or run one here with --model hf:NAME",
                "bad-key",
            )
        try:
            reply = await post(access.url, access.headers, self._encoded(body), self.max_bytes)
        except Unavailable as failure:
            reason = secrets.hide(str(failure))
            raise type(failure)(f"no reply from {self.place}: {reason}") from None
        if not 200 <= reply.status < 300:
            raise read_failure(reply.status, reply.text, reply.headers, self.place, secrets.hide)
        completion = read_completion(reply.text, self.place, secrets.hide, body)
        replies = list(map(self._kept, completion.replies))
        return replace(completion, replies=replies, unsent=self.api.unsent(body))

    def _encoded(self, body: Mapping[str, Any]) -> bytes:
        settings = {name: value for name, value in body.items() if name != "messages"}
        try:
            prompt = self.own_prompt
            if prompt is None:
                prompt = self.api.prompt(body["messages"], list(settings.pop("tools", ())))
            sent = {**self.api.settings(settings), **prompt}
            self.api.check_harmless(sent)
            return json.dumps(sent, allow_nan=False).encode()
        except (TypeError, ValueError) as error:
            raise RowError(f"`prompt` cannot be sent as JSON: {error}") from None

    def _kept(self, reply: Reply) -> Reply:
        """Gateways that fail may write their error, and the key, as the model's answer."""
        hide = self.access.secrets.hide_in_answer
        text, ending = (each and hide(each) for each in (reply.text, reply.finish_reason))
        calls = _with_hidden(reply.tool_calls, hide) if self.keeps_calls else ()
        spelled = "".join(token[0] for token in reply.tokens or ())
        tokens = reply.tokens if text == reply.text and hide(spelled) == spelled else None
        return Reply(text, ending, tokens, tool_calls=calls or ())

    def _with_advice(self, error: SetupError) -> SetupError:
        vendor, message = self.api.vendor, error.message
        if error.code == "bad-key" and not self.access.lacks_key:
            message = f"the key was refused (set {vendor.key_variable}): {message}"
        if self.was_pickled and error.code in ("bad-key", "unknown-model"):
            message = (
                f"{message.rstrip('.')}. This LLM was given its own key, headers or URL "
                f"credentials, which a pickle leaves out: set {vendor.key_variable} and "
                f"{vendor.url_variable} to them in this process, and any headers in "
                f"{vendor.headers_variable}"
            )
        return SetupError(message, error.code)


def read_completion(
    text: str, place: str, hide: Callable[[str], str], sent: Mapping[str, Any] | None = None
) -> Completion:
    body = parse_json(text)
    good = list(filter(_is_a_draw, read_choices(body)))
    if not good:
        failed = next((choice for choice in choices_of(body) if choice.get("error")), body)
        if (error := error_object(failed)) is not failed:
            # An error inside a 200 carries its real status as its code, if at all.
            code = field_at(error, "code")
            status = code if isinstance(code, int) else 200
            raise read_failure(status, json.dumps(failed), {}, place, hide)
        raise Unavailable(f"{place} sent no completion: {brief(text, hide)}")
    replies = [make_reply(c.text, c.finish_reason, c.tokens, c.tool_calls) for c in good]
    return Completion(replies, *usage_of(body), ignored=_ignored(body, sent or {}))


def _is_a_draw(choice: Choice) -> bool:
    """Gemini's filtered choice has a finish reason, and no message."""
    has_any = choice.content is not None or choice.tool_calls or choice.finish_reason
    return bool(has_any) and not choice.has_failed


def _ignored(body: Any, sent: Mapping[str, Any]) -> frozenset[str]:
    """The settings that these servers are known to accept, and then not to apply."""
    is_ollama = field_at(body, "system_fingerprint") == "fp_ollama"
    is_thinking_deepseek = re.fullmatch(r"deepseek-[\w.-]+", str(field_at(body, "model"))) and any(
        field_at(choice, "message", "reasoning_content") for choice in choices_of(body)
    )
    found = {
        "top_k": is_ollama and "top_k" in sent,
        "temperature": is_thinking_deepseek and sent.get("temperature", 1) != 1,
    }
    return frozenset(name for name, is_ignored in found.items() if is_ignored)


def _with_hidden(value: Any, hide: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {hide(name): _with_hidden(each, hide) for name, each in value.items()}
    if isinstance(value, list):
        return [_with_hidden(each, hide) for each in value]
    return hide(value) if isinstance(value, str) else value
