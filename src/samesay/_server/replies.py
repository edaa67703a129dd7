"""What a result does to the caller's reply: the answer that it gets, and the `samesay` field."""

from dataclasses import dataclass, replace
from typing import Any

from samesay._completions import Choice, field_at, tool_calls_of
from samesay._results import Notice, Result
from samesay._server.dialects import Replacement

# The warnings of these codes never quote an answer. Others may, such as `omission`.
_QUOTE_NOTHING = ("policy-", "drift", "text-withheld", "answer-cut-off", "hidden-turns")
_UNSAID = "the details are withheld, since they may quote an answer"


@dataclass(frozen=True)
class Checked:
    """`better` is the sample, as a text or an assistant message, that `--best` chose."""

    answer: Choice
    result: Result
    better: object = None

    def replacement(self, *, wants_json: bool) -> Replacement | None:
        decision = self.result.decision
        if decision and decision.action == "trim" and not self.answer.calls_tools:
            return Replacement(decision.text, keeps_ending=True)
        if decision and decision.action != "answer":
            # A client that asked for JSON parses the content, unless the reply is a refusal.
            return Replacement(decision.text, is_refusal=wants_json)
        if calls := tool_calls_of(self.better):
            return Replacement(None if decision else field_at(self.better, "content"), calls)
        return None if self.better is None else Replacement(self.result.response)


def samesay_field(result: Result) -> dict[str, Any]:
    """The result with the samples that its evidence indexes, or else with nothing withheld."""
    is_whole = result.decision is None or result.decision.action == "answer"
    if is_whole and all(notice.code != "text-withheld" for notice in result.warnings):
        return {**result.to_dict(), "samples": list(result.samples)}
    kept = tuple(
        replace(claim, start=None, end=None, evidence=(), doubts=())
        for claim in result.claims
        if claim.keep
    )
    warnings = tuple(
        notice if notice.code.startswith(_QUOTE_NOTHING) else Notice(notice.code, _UNSAID)
        for notice in result.warnings
    )
    bare = replace(result, claims=kept, groups=(), detail=None, final_answer=None)
    return replace(bare, warnings=warnings).to_dict()
