"""A caller's request for an answer, and what its `samesay` object may ask of the check."""

from dataclasses import dataclass
from typing import Any

from samesay._asking import sample_budget
from samesay._checker import Checker
from samesay._completions import read_request
from samesay._context import documents_of
from samesay._errors import SamesayError, SetupError, check_number, check_type, unknown
from samesay._files.strict_json import dumps
from samesay._policy import Policy
from samesay._server.dialects import Dialect, Part
from samesay._server.job import Refusal

# Nothing that names a file, a pattern or an address belongs here.
_OWN_FIELDS = ("context", "n", "form")
_FORMS = ("auto", "short", "long")


@dataclass(frozen=True)
class Ask:
    """`body` is the request without its `samesay` object, and `sent` is that as it goes upstream.

    `prompt` is in chat messages, and is empty if the request holds none that can be read.
    """

    dialect: Dialect
    body: Part
    sent: bytes
    prompt: list[Part]
    has_hidden_turns: bool
    samples: int
    form: str | None
    context: list[str] | None


class AskReader:
    def __init__(self, checker: Checker, samples: int | None, *, shadow: bool) -> None:
        self._changes_replies = bool(checker.policy or checker.options.best) and not shadow
        self._options, self._limits, self._policy = checker.options, checker.limits, checker.policy
        # Any request may bring a context, so a server need not draw samples at all.
        self.samples = sample_budget(
            self._options, self._limits, self._policy, samples, has_context=self._options.recipe > 1
        )

    def read(self, dialect: Dialect, given: Any, raw: bytes) -> Ask:
        """Raises `Refusal`, so that nothing is paid for a request that cannot be honoured."""
        if not isinstance(given, dict):
            raise Refusal(422, "bad-request", "the body must be an object with a `model`")
        body = {name: value for name, value in given.items() if name != "samesay"}
        if cause := dialect.fault(body) or self._undecidable(body):
            raise Refusal(422, "bad-request", cause)
        try:
            samples, form, context = self._own(given.get("samesay"))
        except SamesayError as error:
            status, code = (413, "limit") if error.code == "limit" else (422, "bad-request")
            raise Refusal(status, code, f"`samesay`: {error.message}") from None
        request = read_request(body)
        prompt = body["messages"] if dialect.name == "chat" else request and request.messages
        return Ask(
            dialect,
            body,
            dumps(body).encode() if "samesay" in given else raw,
            prompt or [],
            bool(request and request.has_hidden_turns),
            samples,
            form,
            context,
        )

    def _undecidable(self, body: Part) -> str | None:
        if not self._changes_replies:
            return None
        decider = "policy" if self._policy else "--best"
        if body.get("n") not in (None, 1):
            return f"`n` must be 1: this server's {decider} decides on one answer for each request"
        if body.get("background") and not body.get("stream"):
            return f"`background` needs `stream`: this server's {decider} must see the answer"
        return None

    def _own(self, own: Any) -> tuple[int, str | None, list[str] | None]:
        check_type("it", own, dict | None, "an object")
        own = {name: value for name, value in (own or {}).items() if value is not None}
        for name in sorted(own.keys() - _OWN_FIELDS):
            raise unknown("field", name[:80], _OWN_FIELDS)
        samples, form = own.get("n", self.samples), own.get("form", self._options.form)
        check_number("`n`", samples, 0, self.samples, whole=True)
        if form not in _FORMS:
            raise unknown("form", str(form)[:80], _FORMS)
        form = None if form == self._options.form else form
        context = self._context(own["context"]) if "context" in own else None
        if self._policy and (samples != self.samples or form):
            name = "form" if form else "n"
            raise SetupError(f"`{name}` cannot be changed: the server's policy depends on it")
        if own.get("n") == 0 and context is None and not self._options.context_from:
            raise SetupError("`n` may be 0 only with a `context`")
        return samples, form, context

    def _context(self, given: object) -> list[str]:
        if self._options.recipe == 1:
            raise SetupError("`context` needs recipe 2, and this server has recipe 1")
        if self._policy and not _knows_own_contexts(self._policy):
            # Otherwise a caller could write the document that bears any answer out.
            raise SetupError(
                "`context` cannot be given: the server's policy was not calibrated on rows that "
                "bring their own"
            )
        documents = list(documents_of(given))
        self._limits.check("context", sum(map(len, documents)), "`context` has {} characters")
        return documents


def _knows_own_contexts(policy: Policy) -> bool:
    has_any = any(set(rule.bases) - {"samples"} for rule in policy.rules.values())
    return has_any and "context-from" not in policy.setup.scoring
