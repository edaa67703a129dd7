"""Draws samples for an upstream's answer, beside it or after it, and scores it against them."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from samesay._asking import sample_and_score
from samesay._checker import Checker
from samesay._completions import Choice, answer_message, is_cut_off
from samesay._errors import RowError, SamesayError, SetupError, check_number
from samesay._llm import LLM, Upstream
from samesay._llm.credentials import check_headers
from samesay._llm.sampler import Sampling
from samesay._results import Notice, Result, Usage
from samesay._server.asks import Ask
from samesay._server.dialects import Part
from samesay._server.job import Job, Refusal
from samesay._server.metrics import Metrics
from samesay._server.relay import Account
from samesay._server.replies import Checked
from samesay._server.row_log import RowLog, proxied_row
from samesay._server.scorer import Scorer

# Narrowed sampling reads as certainty.
_NARROWING = ("top_p", "top_k", "min_p", "top_a", "typical_p", "do_sample", "use_beam_search",
              "best_of", "top_n_sigma", "tfs_z", "mirostat", "dynatemp_range",
              "samplers")  # fmt: skip
_TOOL_CALL = Notice("tool-call", "the reply calls a tool, which recipe 1 does not score")
_TEXT_WITHHELD = Notice("text-withheld", "the policy withholds text that comes with a tool call")
_CUT_OFF = Notice(
    "answer-cut-off", "the answer was cut off before its end, and is scored as it stands"
)
_HIDDEN_TURNS = Notice(
    "hidden-turns", "the upstream holds earlier turns, whose documents are not in the context"
)


@dataclass(frozen=True)
class ProxySettings:
    upstream: str
    samples: int | None
    temperature: float
    extra_body: Mapping[str, Any]
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    samples_after: bool = False
    shadow: bool = False
    share: float = 1.0

    def __post_init__(self) -> None:
        if not self.upstream.strip():
            raise SetupError(
                "--upstream needs a URL, such as http://localhost:8000/v1", "bad-option"
            )
        check_headers(self.headers)
        check_number("--share", self.share, 0, 1)
        # Its checks would otherwise fail every request, rather than the start.
        Sampling(LLM("any", extra_body=self.extra_body), self.temperature)

    def check_against(self, checker: Checker) -> None:
        """Refuse flags that would quietly undo one another."""
        # A policy that was calibrated with --best brings it along, and may be tried like any other.
        if self.shadow and checker.options.best and not checker.policy:
            raise SetupError(
                "--shadow never changes a reply, so --best would do nothing: leave one out. To see "
                "what --best would have chosen, pass it to `samesay score` with the --log file",
                "bad-option",
            )
        if self.share < 1 and checker.policy and not self.shadow:
            raise SetupError(
                "--share would let the other answers past --policy unchecked: leave one out",
                "bad-option",
            )


@dataclass(frozen=True)
class Checking:
    """What all the checks of a proxy share."""

    scorer: Scorer
    settings: ProxySettings
    upstream: Upstream
    metrics: Metrics
    log: RowLog | None


class Check:
    """The check of one answer. Its samples are cancelled, and counted, when the job ends."""

    def __init__(self, shared: Checking, ask: Ask, account: Account, job: Job) -> None:
        self._shared, self._ask, self._account, self._job = shared, ask, account, job
        self._checker = shared.scorer.checker
        self._answer: asyncio.Future[Part] = asyncio.get_running_loop().create_future()
        self._task: asyncio.Task[tuple[Part, Result]] | None = None
        self._llm: LLM | None = None
        self._usage: Usage | None = None
        job.cleanup.push_async_callback(self._stop)

    def begin(self) -> None:
        """Start to draw samples while the answer is on its way, unless they may go to waste."""
        body = self._ask.body
        may_go_unscored = body.get("background") or (
            self._checker.options.recipe == 1 and (body.get("tools") or body.get("functions"))
        )
        if not (self._shared.settings.samples_after or may_go_unscored):
            self._started()

    async def finish(self, answer: Choice, reply: Part) -> Checked:
        """Never fails: the answer is paid for, so it is given, or abstained on, with the cause."""
        withholds = bool(self._checker.policy and answer.calls_tools and answer.text)
        given: Part = {
            "response": answer_message(None if withholds else answer.text, answer.tool_calls),
            "response_info": {"finish_reason": answer.finish_reason},
        }
        row, result = await self._scored(answer, given)
        is_replaced = result.best is not None and row["response"] != given["response"]
        is_cut = is_cut_off(given["response_info"]) and not is_replaced
        is_partial = self._ask.has_hidden_turns and bool(self._checker.options.context_from)
        notices = [_TEXT_WITHHELD] * withholds + [_CUT_OFF] * is_cut + [_HIDDEN_TURNS] * is_partial
        result = replace(result, warnings=(*result.warnings, *notices), usage=await self._stop())
        result = self._shared.scorer.record(result)
        if self._shared.log:
            await self._shared.log.add(proxied_row(self._ask, self._account, reply, row, result))
        return Checked(answer, result, row["response"] if is_replaced else None)

    async def _scored(self, answer: Choice, given: Part) -> tuple[Part, Result]:
        if answer.calls_tools and self._checker.options.recipe == 1:
            return given, Result(signature=self._checker.signature, warnings=(_TOOL_CALL,))
        try:
            # Text beside a call that cannot be read must not vouch for the call.
            if not (answer.tool_calls if answer.calls_tools else (answer.text or "").strip()):
                raise RowError(
                    "the reply has no text or tool call that can be judged", "no-response"
                )
            self._answer.set_result(given)
            async with self._job.in_time():
                return await self._started()
        except (SamesayError, Refusal) as error:
            return given, self._checker.failed(Notice(error.code, error.message))
        except Exception:
            return given, self._shared.scorer.crashed()

    def _started(self) -> asyncio.Task[tuple[Part, Result]]:
        self._task = self._task or asyncio.create_task(self._sample_and_score())
        return self._task

    async def _sample_and_score(self) -> tuple[Part, Result]:
        ask, settings, policy = self._ask, self._shared.settings, self._checker.policy
        if not ask.prompt:
            raise RowError("the request holds no prompt that samesay can read", "no-prompt")
        has_context = ask.context is not None or self._checker.options.context_from
        if not (ask.samples or has_context):
            raise RowError(
                "the server draws no samples, and the request has no `samesay.context`",
                "empty-context",
            )
        notices = []
        try:
            self._llm = self._sampled_model() if ask.samples else None
        except RowError as error:
            if policy or not has_context:
                raise
            notices.append(Notice(error.code, f"only the context was used: {error.message}"))
        row, result = await sample_and_score(
            ask.prompt,
            llm=self._llm,
            n=ask.samples if self._llm else 0,
            temperature=settings.temperature,
            response=None,
            answer=asyncio.shield(self._answer),
            context=ask.context,
            policy=policy,
            score=partial(self._shared.scorer.score_round, form=ask.form, shadow=settings.shadow),
        )
        return row, replace(result, warnings=(*result.warnings, *notices))

    def _sampled_model(self) -> LLM:
        body = {name: value for name, value in self._ask.body.items() if name not in _NARROWING}
        return self._shared.upstream.llm(
            {**body, **self._shared.settings.extra_body},
            self._account.key,
            self._account.headers,
            api=self._ask.dialect.name,
            keeps_calls=self._checker.options.recipe > 1,
        )

    async def _stop(self) -> Usage:
        """What the samples cost. The upstream does not say what a cancelled request did."""
        if self._task:
            self._task.cancel()
            await asyncio.gather(self._task, return_exceptions=True)
        if self._usage is None:
            self._usage = replace(self._llm.usage) if self._llm else Usage()
            self._shared.metrics.spend(self._usage)
        return self._usage
