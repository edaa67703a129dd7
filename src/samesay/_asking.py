"""From a prompt to a scored answer: draw, score, and stop once the policy has decided."""

from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial
from typing import Any

from samesay._errors import check_number
from samesay._limits import Limits
from samesay._llm import as_llm
from samesay._llm.loop import run_async
from samesay._llm.sampler import Sampler, Sampling, required_prompt
from samesay._options import Options
from samesay._policy import Policy
from samesay._policy.policy import Rounds
from samesay._results import Notice, Result, rescorable, rescored
from samesay._rows import Prompt, answer_text

Fields = dict[str, Any]

_DEFAULT_SAMPLES = 10


def sample_budget(options: Options, limits: Limits, policy: Policy | None, n: int | None) -> int:
    """The most samples to draw for an answer. Raises if the policy or a limit rules `n` out."""
    if n is None:
        n = policy.setup.samples if policy else _DEFAULT_SAMPLES
    check_number("n", n, 1, whole=True)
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
    score: Callable[[Fields], Awaitable[Result]],
    question: str | None = None,
    mix: object = None,
    mix_share: float = 0.5,
) -> tuple[Fields, Result]:
    """Draw up to `n`, a `sample_budget`, and score after each round. `score` applies the policy."""
    sampling = Sampling(as_llm(llm), temperature, None if mix is None else as_llm(mix), mix_share)
    prompt = required_prompt(prompt)
    given = {
        "prompt": prompt,
        "question": answer_text(question, "question"),
        "response": answer_text(response, "response"),
    }
    given = {name: value for name, value in given.items() if value is not None}
    sampler = Sampler(sampling, prompt)
    rounds = Rounds(policy, n)
    for count in rounds:
        drawn = len(sampler.samples)
        await run_async(sampler.draw(range(drawn, count), response is None and not drawn))
        # Early samples that all failed are no reason to give up on the later ones.
        if problem := sampler.unusable(response is None, samples_matter=count == n):
            raise problem
        row = sampler.fill(given)
        rounds.result = await score(row)
    return row, _with_warnings(rounds.result, sampler)


def _with_warnings(result: Result, sampler: Sampler) -> Result:
    notices = list(sampler.notices())
    if error := sampler.error:
        failed = sum(reply is None for reply in sampler.samples.values())
        notices.append(Notice("failed-draws", f"{failed} samples could not be drawn: {error}"))
    codes = {notice.code for notice in notices}
    others = (warning for warning in result.warnings if warning.code not in codes)
    return rescorable(replace(result, warnings=(*notices, *others)), partial(rescored, result))
