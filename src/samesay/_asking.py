"""From a prompt to a scored answer: draw, score, and stop once the policy has decided."""

import re
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import replace
from functools import partial
from typing import Any

from samesay._context import documents_of, prompt_documents
from samesay._errors import SetupError, check_number
from samesay._limits import Limits
from samesay._llm import as_llm
from samesay._llm.channel import metered
from samesay._llm.loop import in_thread, run_async
from samesay._llm.sampler import Sampler, Sampling, required_prompt
from samesay._options import Options
from samesay._policy import Policy
from samesay._policy.policy import Rounds
from samesay._results import Best, Notice, Result, Usage, rescorable, rescored
from samesay._rows import Prompt, answer_text

Fields = dict[str, Any]

_DEFAULT_SAMPLES = 10
_WORD = re.compile(r"\w+")
# More than a question and its instructions would share with documents that were not sent.
_MANY_WORDS = 100


def sample_budget(
    options: Options, limits: Limits, policy: Policy | None, n: int | None, *, has_context: bool
) -> int:
    """The most samples to draw for an answer. Raises if the policy or a limit rules `n` out."""
    if n is None:
        n = policy.setup.samples if policy else _DEFAULT_SAMPLES
    if n == 0 and not has_context:
        raise SetupError(
            "n must be a whole number from 1, not 0, unless there is a context with text in it "
            "(context= in Python, or --context-from prompt)",
            "bad-option",
        )
    check_number("n", n, 0 if has_context else 1, whole=True)
    n = min(n, options.max_samples or n)
    limits.check("samples", n, "n asks for {} samples")
    return policy.rounds(n)[-1] if policy else n


async def sample_and_score(
    prompt: Prompt,
    *,
    llm: object,
    n: int,
    temperature: float,
    response: str | None,
    policy: Policy | None,
    score: Callable[[Fields, bool], Awaitable[Result]],
    question: str | None = None,
    mix: object = None,
    mix_share: float = 0.5,
    context: list[str] | None = None,
    answer: Awaitable[Fields] | None = None,
) -> tuple[Fields, Result]:
    """Draw up to `n`, a `sample_budget`, and score after each round. `score` applies the policy.

    `answer` gives the `response` and its `response_info` later: the first samples do not wait for
    it. If nothing is to be drawn, `llm` may be None.
    """
    needs_response = response is None and answer is None
    if llm is None and not (n or needs_response):
        llm = "unused"  # an LLM opens no connection until it is asked
    sampling = Sampling(as_llm(llm), temperature, None if mix is None else as_llm(mix), mix_share)
    prompt = required_prompt(prompt)
    given = {
        "prompt": prompt,
        "question": answer_text(question, "question"),
        "response": answer_text(response, "response"),
        "context": context,
    }
    given = {name: value for name, value in given.items() if value is not None}
    sampler = Sampler(sampling, prompt)
    rounds = Rounds(policy, n)
    with metered() as usage:
        for count in rounds:
            drawn = len(sampler.samples)
            await run_async(sampler.draw(range(drawn, count), needs_response and not drawn))
            if answer is not None:
                given, answer = given | await answer, None
            # Early samples that all failed are no reason to give up on the later ones.
            if problem := sampler.unusable(needs_response, samples_matter=count == n):
                raise problem
            row = sampler.fill(given)
            rounds.result = await score(row, False)
        result = rounds.result
        if result.best and result.best.sample is not None:
            row = _with_response(row, result.best.sample)
            result = _as_chosen(await score(row, True), result, result.best)
    # A long context takes a while, and the loop may be a server's.
    unsent = (
        await in_thread(context_notices, prompt, context) if context and sampler.replies else []
    )
    return row, _finished(result, sampler, unsent, usage)


def _with_response(row: Fields, sample: int) -> Fields:
    """The row in which that sample and the response have changed places."""

    def swapped(fields: Fields, own: str, others: str) -> Fields:
        entries = list(fields.get(others) or [None] * len(row["samples"]))
        chosen, entries[sample] = entries[sample], fields.get(own)
        return {**fields, own: chosen, others: entries}

    row = swapped(swapped(row, "response", "samples"), "response_info", "sample_info")
    if "logprobs" in row:
        row["logprobs"] = swapped(row["logprobs"], "response", "samples")
    return row


def _as_chosen(own: Result, first: Result, best: Best) -> Result:
    """The best answer's own scores, and the decision made on it as the policy was calibrated."""
    decision = first.decision
    keep = decision.action == "answer" if decision else None
    of_policy = (warning for warning in first.warnings if warning.code.startswith("policy-"))
    return replace(
        own,
        claims=tuple(replace(claim, keep=keep) for claim in own.claims),
        best=Best(None, best.risk),
        decision=decision,
        warnings=(*own.warnings, *of_policy),
        signature=first.signature,
    )


def context_notices(prompt: Prompt, context: object) -> list[Notice]:
    """A warning if the model is asked without the documents that its answers are held against."""
    wanted = _words(documents_of(context))
    # By words, since a prompt may quote, escape or reformat its documents.
    sent = _words(prompt_documents(prompt)) if wanted else set()
    if not wanted or len(wanted & sent) >= min(len(wanted) / 2, _MANY_WORDS):
        return []
    return [
        Notice(
            "context-not-in-prompt",
            "the prompt does not seem to hold the context, so the model answered without it: put "
            "the documents in the prompt (with `samesay sample`, as {context} in --template)",
        )
    ]


def _words(texts: Iterable[str]) -> set[str]:
    # Not `findall`, which keeps every other thread waiting until it is done.
    return {word[0] for text in texts for word in _WORD.finditer(text.lower())}


def _finished(result: Result, sampler: Sampler, unsent: list[Notice], usage: Usage) -> Result:
    notices = [*sampler.notices(), *unsent]
    if error := sampler.error:
        failed = sum(reply is None for reply in sampler.samples.values())
        notices.append(Notice("failed-draws", f"{failed} samples could not be drawn: {error}"))
    codes = {notice.code for notice in notices}
    others = (warning for warning in result.warnings if warning.code not in codes)
    finished = replace(result, warnings=(*notices, *others), usage=usage)
    return rescorable(finished, partial(rescored, result))
