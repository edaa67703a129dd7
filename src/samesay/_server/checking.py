"""Draws samples for an upstream's answer, and scores it against them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from samesay._asking import sample_and_score, sample_budget
from samesay._completions import is_cut_off
from samesay._errors import SamesayError, SetupError
from samesay._llm import LLM, Upstream
from samesay._llm.sampler import Sampling
from samesay._results import Notice, Result
from samesay._server.job import Job, Refusal
from samesay._server.relay import Account
from samesay._server.replies import UpstreamAnswer
from samesay._server.scorer import Scorer

# Narrowed sampling reads as certainty, and samples do not belong among the caller's stored replies.
_NOT_FOR_SAMPLES = ("top_p", "top_k", "min_p", "store", "metadata")
_TOOL_CALL = Notice("tool-call", "the reply calls a tool, so it was not scored")
_TEXT_WITHHELD = Notice("text-withheld", "the policy withholds text that comes with a tool call")
_CUT_OFF = Notice(
    "answer-cut-off", "the answer was cut off before its end, and is scored as it stands"
)


@dataclass(frozen=True)
class ProxySettings:
    upstream: str
    samples: int | None
    temperature: float
    extra_body: Mapping[str, Any]

    def __post_init__(self) -> None:
        if not self.upstream.strip():
            raise SetupError(
                "--upstream needs a URL, such as http://localhost:8000/v1", "bad-option"
            )
        # Its checks would otherwise fail every request, rather than the start.
        Sampling(LLM("any", extra_body=self.extra_body), self.temperature)


class AnswerChecker:
    def __init__(self, scorer: Scorer, settings: ProxySettings) -> None:
        self._scorer = scorer
        self._checker = checker = scorer.checker
        self._settings = settings
        self._samples = sample_budget(
            checker.options,
            checker.limits,
            checker.policy,
            settings.samples,
            has_context=bool(checker.options.context_from),
        )
        self._upstream = Upstream(settings.upstream)

    async def check(
        self, answer: UpstreamAnswer, body: Mapping[str, Any], account: Account, job: Job
    ) -> Result:
        """Never fails: the answer is paid for, so it is given, or abstained on, with the cause."""
        if answer.calls_tools:
            withheld = [_TEXT_WITHHELD] if self._checker.policy and answer.text else []
            result = Result(signature=self._checker.signature, warnings=(_TOOL_CALL, *withheld))
            return self._scorer.record(result)
        try:
            async with job.in_time():
                result = await self._score(answer, body, account)
        except (SamesayError, Refusal) as error:
            result = self._checker.failed(Notice(error.code, error.message))
        except Exception:
            result = self._scorer.crashed()
        is_replaced = result.best is not None and result.response != answer.text
        if is_cut_off({"finish_reason": answer.finish_reason}) and not is_replaced:
            result = replace(result, warnings=(*result.warnings, _CUT_OFF))
        return self._scorer.record(result)

    async def _score(
        self, answer: UpstreamAnswer, body: Mapping[str, Any], account: Account
    ) -> Result:
        if not answer.text.strip():
            return self._checker.failed(Notice("no-response", "the reply has no text to judge"))
        fields = {name: value for name, value in body.items() if name not in _NOT_FOR_SAMPLES}
        if self._checker.options.best and fields.get("tools"):
            # A sample may replace the answer, which is text, so it must be text too.
            fields["tool_choice"] = "none"
        _, result = await sample_and_score(
            body["messages"],
            llm=self._upstream.llm(
                {**fields, **self._settings.extra_body},
                account.key,
                account.headers,
                keeps_calls=False,
            ),
            n=self._samples,
            temperature=self._settings.temperature,
            response=answer.text,
            response_info={"finish_reason": answer.finish_reason},
            policy=self._checker.policy,
            score=self._scorer.score_round,
        )
        return result
