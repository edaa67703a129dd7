"""Labels from a language model: 1, 0, or None where it gave no readable verdict."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any

from samesay._errors import RowError, SamesayError, SetupError
from samesay._imported import imported
from samesay._labels.rows import AnswerLabeller, ClaimLabeller, Label
from samesay._limits import Limits
from samesay._llm import LLM, as_splitter, prompts
from samesay._llm.loop import call_users, run, together
from samesay._llm.questions import ask_for, judge_claims
from samesay._llm.verdicts import read_share
from samesay._reading import Span, read_document
from samesay._reading.run_on import own_answer
from samesay._reading.words import terms_of

PASS_GRADE = 0.7
# About 1,500 tokens, which leaves room in the smallest windows that servers default to.
_SOURCE_CHARACTERS = 6000
_PIECE = re.compile(r"\S.{0,999}(?:(?<=[.!?。])(?=\s)|\Z)|\S.{0,999}", re.DOTALL)
_PIECES_A_CLAIM = 5


def answers_by_llm(
    llm: LLM, limits: Limits, extract: Callable[[str], Span | None] | None
) -> AnswerLabeller:
    return AnswerLabeller(f"llm:{llm.name}", partial(grade_answers, llm), limits, extract)


def claims_by_llm(
    llm: LLM, limits: Limits, search: Callable[[str], Any] | None, splitter: LLM | None
) -> ClaimLabeller:
    by_model = as_splitter(splitter) if splitter else None

    def split(response: str, question: str) -> Sequence[str]:
        reading = read_document(own_answer(response, question), question, limits.depth)
        if by_model and reading.kind == "prose":
            return by_model.split(reading.text)
        return [claim.text for claim in reading.claims]

    def judge(claims: Sequence[str], passages: Sequence[str], question: str) -> list[Label]:
        return label_claims(llm, claims, passages=passages, search=search, question=question)

    return ClaimLabeller(f"llm:{llm.name}", split, judge, limits, needs_references=search is None)


def imported_search(reference: str) -> Callable[[str], Any]:
    search = imported(reference, "search")
    if not callable(search):
        raise SetupError(f"the search {reference} must be a function of a claim", "bad-option")
    return search


def grade_answers(
    llm: LLM, answers: Sequence[str], references: Sequence[str], question: str = ""
) -> list[int | None]:
    """Whether the model grades each answer above 0.7 against the references."""

    async def grade(answer: str) -> int | None:
        if not answer.strip():
            return 0
        data = {"question": question, "references": list(references), "answer": answer}
        share = await ask_for(llm, prompts.GRADE, data, lambda reply: read_share(reply, 1))
        return None if share is None else int(share > PASS_GRADE)

    distinct = list(dict.fromkeys(answers))
    grades = dict(zip(distinct, run(together(map(grade, distinct))), strict=True))
    return [grades[answer] for answer in answers]


def label_claims(
    llm: LLM,
    claims: Sequence[str],
    *,
    passages: Sequence[str] = (),
    search: Callable[[str], Any] | None = None,
    question: str = "",
) -> list[int | None]:
    """Whether the passages, and those that `search` finds for a claim, support each claim."""
    retriever = _Retriever(passages)
    # One search at a time, since the user's function may not be safe to call from threads.
    found = [run(_search(search, claim)) if search else [] for claim in claims]
    groups: dict[tuple[str, ...], list[str]] = {}
    for claim, more in zip(claims, found, strict=True):
        sources = (_Retriever([*passages, *more]) if more else retriever).sources_for(claim)
        if sources:
            groups.setdefault(sources, []).append(claim)
    verdicts = run(
        together(
            judge_claims(llm, prompts.FACTUALITY, {"question": question, "sources": sources}, group)
            for sources, group in groups.items()
        )
    )
    labels = {
        claim: verdict
        for group, given in zip(groups.values(), verdicts, strict=True)
        for claim, verdict in zip(group, given, strict=True)
    }
    return [labels.get(claim) for claim in claims]


class _Retriever:
    """Passages, given whole if they are short, and otherwise the pieces nearest to a claim."""

    def __init__(self, passages: Sequence[str]) -> None:
        self._whole = tuple(dict.fromkeys(passage for passage in passages if passage.strip()))
        is_long = sum(map(len, self._whole)) > _SOURCE_CHARACTERS
        self._pieces = [p for text in self._whole for p in _PIECE.findall(text)] if is_long else []
        self._terms = [terms_of(piece).all for piece in self._pieces]
        self._counts = Counter(term for terms in self._terms for term in terms)

    def sources_for(self, claim: str) -> tuple[str, ...]:
        if not self._pieces:
            return self._whole
        wanted, size = terms_of(claim).all, len(self._pieces)

        def idf_overlap(piece: int) -> float:
            shared = wanted & self._terms[piece]
            return math.fsum(math.log(1 + size / self._counts[term]) for term in shared)

        best = sorted(range(size), key=idf_overlap, reverse=True)[:_PIECES_A_CLAIM]
        return tuple(self._pieces[piece] for piece in sorted(best))


async def _search(search: Callable[[str], Any], claim: str) -> list[str]:
    try:
        found = await call_users(search, claim) or ()
        passages = (
            list(found) if isinstance(found, Iterable) and not isinstance(found, str) else [found]
        )
    except SamesayError:
        raise
    except Exception as error:
        raise RowError(f"the search raised {type(error).__name__}: {error}", "search") from error
    if isinstance(found, dict) or not all(isinstance(passage, str) for passage in passages):
        raise RowError("the search must return a list of passages, each one text", "search")
    return passages
