"""Row labellers whose judge is a language model."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from samesay._errors import SetupError
from samesay._imported import imported
from samesay._labels.judged import grade_answers, label_claims
from samesay._labels.rows import AnswerLabeller, ClaimLabeller, Label
from samesay._limits import Limits
from samesay._llm import LLM, as_splitter
from samesay._reading import Span, read_answer


def answers_by_llm(
    llm: LLM, limits: Limits, extract: Callable[[str], Span | None] | None
) -> AnswerLabeller:
    return AnswerLabeller(f"llm:{llm.name}", partial(grade_answers, llm), limits, extract)


def claims_by_llm(
    llm: LLM, limits: Limits, search: Callable[[str], Any] | None, splitter: LLM | None
) -> ClaimLabeller:
    by_model = as_splitter(splitter) if splitter else None

    def split(response: str, question: str) -> Sequence[str]:
        reading = read_answer(response, question, limits.depth)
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
