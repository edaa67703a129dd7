"""The label fields that one row gets."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from samesay._context import documents_of
from samesay._errors import RowError
from samesay._labels.finals import FinalGrader
from samesay._limits import Limits
from samesay._reading import Span
from samesay._reading.final import Finder
from samesay._reading.reasoning import hide_reasoning
from samesay._reading.run_on import own_answer
from samesay._rows import (
    answer_text,
    answer_texts,
    last_user_text,
    parse_prompt,
    question_of,
    response_index,
)

Label = int | None
Fields = Mapping[str, Any]


@dataclass(frozen=True)
class Labelled:
    """`unjudged` counts the null labels that stand for a missing verdict."""

    fields: dict[str, Any]
    labels: Sequence[Label]
    unjudged: int


@dataclass(frozen=True)
class AnswerLabeller:
    """`grade` takes the answers, the references and the question.

    With `finds_final`, a rule sees an answer's final answer where scoring would.
    """

    name: str
    grade: Callable[[Sequence[str], Sequence[str], str], Sequence[Label]]
    limits: Limits
    extract: Callable[[str], Span | None] | None = None
    finds_final: bool = False

    def __call__(self, fields: Fields) -> Labelled:
        samples = _texts(fields, "samples", self.limits)
        self.limits.check("samples", len(samples), "the row has {} samples")
        answers = [_response(fields, self.limits), *samples]
        if all(answer is None for answer in answers):
            raise RowError("the row has no `response` and no `samples` to label", "no-response")
        references = _references(fields, self.limits)
        if not references:
            raise RowError("the row has no `references` to compare with", "no-references")
        grades = list(self._grades([a for a in answers if a is not None], references, fields))
        in_turn = iter(grades)
        correct, *sample_correct = [None if answer is None else next(in_turn) for answer in answers]
        added: dict[str, Any] = {"correct": correct}
        if samples:
            added["sample_correct"] = sample_correct
        return Labelled({**added, "correct_by": self.name}, [correct], grades.count(None))

    def _grades(self, answers: list[str], references: list[str], fields: Fields) -> Sequence[Label]:
        question = question_of(fields)
        prompt = last_user_text(parse_prompt(fields.get("prompt"))) or question
        answers = [own_answer(answer, prompt) for answer in answers]
        if extract := self.extract:
            # A reference may be working too, or the bare answer.
            references = [found.text if (found := extract(r)) else r for r in references]
            answers = [found.text if (found := extract(a)) else "" for a in answers]
        elif self.finds_final:

            def passes(text: str, wanted: Sequence[str]) -> bool:
                return bool(self.grade([text], wanted, question)[0])

            grader = FinalGrader(Finder(prompt, question), passes, self.limits.depth)
            return grader.grade(answers, references)
        return self.grade([hide_reasoning(a).strip() for a in answers], references, question)


@dataclass(frozen=True)
class ClaimLabeller:
    """`split` takes the response and the question; `judge` the claims, passages and question."""

    name: str
    split: Callable[[str, str], Sequence[str]]
    judge: Callable[[Sequence[str], Sequence[str], str], Sequence[Label]]
    limits: Limits
    needs_references: bool = True

    def __call__(self, fields: Fields) -> Labelled:
        passages, question = _references(fields, None), question_of(fields)
        if self.needs_references and not passages:
            passages = [text for text in documents_of(fields.get("context")) if text.strip()]
        if self.needs_references and not passages:
            raise RowError(
                "the row has no `references` or `context`, and no --search", "no-references"
            )
        claims = self._claims(fields, question)
        if not claims:
            return Labelled({}, [], 0)
        self.limits.check("claims", len(claims), "the row has {} claims")
        labels = list(self.judge(claims, passages, question))
        known = [label for label in labels if label is not None]
        added = {
            "claims": claims,
            "claim_labels": labels,
            "factuality": sum(known) / len(known) if known else None,
            "claim_labels_by": self.name,
        }
        return Labelled(added, labels, len(labels) - len(known))

    def _claims(self, fields: Fields, question: str) -> list[str]:
        if fields.get("claims") is not None:
            given = _texts(fields, "claims", self.limits)
            if not all(claim and claim.strip() for claim in given):
                raise RowError("every entry of `claims` must be text, and one is blank")
            return [claim for claim in given if claim]
        response = _response(fields, self.limits)
        if response is None:
            raise RowError("the row has no `response` and no `claims` to label", "no-response")
        return list(self.split(response, question))


def _response(fields: Fields, limits: Limits) -> str | None:
    if (index := response_index(fields)) is not None:
        return _texts(fields, "samples", limits)[index]
    response = answer_text(fields.get("response"), "response")
    limits.check("characters", len(response or ""), "`response` has {} characters")
    return response


def _references(fields: Fields, limits: Limits | None) -> list[str]:
    """Passages may be whole articles, so only reference answers are held to a limit."""
    given = fields.get("references")
    listed = {"references": given if isinstance(given, list | tuple) else [given]}
    return [text for text in _texts(listed, "references", limits) if text and text.strip()]


def _texts(fields: Fields, name: str, limits: Limits | None) -> list[str | None]:
    texts = answer_texts(fields.get(name), name)
    if limits:
        for i, text in enumerate(texts):
            limits.check("characters", len(text or ""), f"`{name}[{i}]` has {{}} characters")
    return texts
