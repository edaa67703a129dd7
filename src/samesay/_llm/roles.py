"""A language model as the splitter of atomic facts, and as the judge of support."""

from collections.abc import Awaitable, Callable, Hashable, Sequence
from typing import Any, Generic, TypeVar

from samesay._errors import RowError
from samesay._llm import prompts
from samesay._llm.loop import run, together
from samesay._llm.model import LLM, as_llm
from samesay._llm.questions import ask_for, judge_claims
from samesay._llm.verdicts import read_facts
from samesay._protocols import Judge, Splitter

T = TypeVar("T")

_CACHED = 512


class _Role(Generic[T]):
    """Caches its latest answers, which several methods and rounds of sampling ask for."""

    def __init__(self, llm: LLM) -> None:
        self.name = f"{llm.name}@{prompts.REVISION}"
        self._llm = llm
        self._recent: dict[Hashable, T] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        """Copies and pickles leave the cache behind, since it holds the users' texts."""
        return type(self), (self._llm,)

    async def _each(self, keys: Sequence[Any], ask: Callable[[Any], Awaitable[T]]) -> list[T]:
        known = {key: self._recent[key] for key in keys if key in self._recent}
        new = [key for key in dict.fromkeys(keys) if key not in known]
        known.update(zip(new, await together(map(ask, new)), strict=True))
        self._recent.update(known)
        for key in list(self._recent)[:-_CACHED]:
            del self._recent[key]
        return [known[key] for key in keys]


class LlmSplitter(_Role[tuple[str, ...]]):
    def split(self, text: str) -> Sequence[str]:
        return self.split_all([text])[0]

    def split_all(self, texts: Sequence[str]) -> list[tuple[str, ...]]:
        """The facts of each text, asked for at once."""
        return run(self._each(texts, self._split))

    async def _split(self, text: str) -> tuple[str, ...]:
        # Facts repeat their subject, so they take up to about a token for each character.
        facts = await ask_for(self._llm, prompts.SPLIT, {"text": text}, read_facts, len(text) + 32)
        if facts is None:
            raise RowError(
                f"the splitter {self._llm.name} twice gave no whole list of facts: "
                "use a stronger model, or none",
                "unreadable",
            )
        return facts


class LlmJudge(_Role[list[int | None]]):
    def judge(self, claims: Sequence[str], passage: str) -> Sequence[float | None]:
        return self.judge_all(claims, [passage])[0]

    def judge_all(self, claims: Sequence[str], passages: Sequence[str]) -> list[list[int | None]]:
        """The verdicts against each passage, asked for at once."""
        return run(self._each([(tuple(claims), passage) for passage in passages], self._judge))

    async def _judge(self, case: tuple[Sequence[str], str]) -> list[int | None]:
        claims, passage = case
        return await judge_claims(self._llm, prompts.SUPPORT, {"passage": passage}, claims)


def as_splitter(given: object) -> Splitter:
    # Strings have a `split` method too.
    if isinstance(given, Splitter) and not isinstance(given, str | bytes):
        return given
    return LlmSplitter(as_llm(given))


def as_judge(given: object) -> Judge:
    return given if isinstance(given, Judge) else LlmJudge(as_llm(given))


def judge_passages(
    judge: Judge, claims: Sequence[str], passages: Sequence[str]
) -> Sequence[Sequence[float | None]]:
    """For each passage, a verdict from 0 to 1 on each claim, or None where there is none."""
    if isinstance(judge, LlmJudge):
        return judge.judge_all(claims, passages)
    verdicts = [list(judge.judge(claims, passage)) for passage in passages]
    for given in verdicts:
        if len(given) != len(claims) or not all(v is None or 0 <= v <= 1 for v in given):
            raise RowError(
                f"the judge must give 1, 0 or None for each of the {len(claims)} claims",
                "bad-judge",
            )
    return verdicts
