"""The least risky of a row's answers. Each in turn takes the response's place, and is scored."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from statistics import median
from typing import TypeVar

from samesay._completions import is_cut_off
from samesay._evidence.answers import Answers
from samesay._evidence.inference import Inference
from samesay._methods import Choice
from samesay._results import Best, Form, Notice, Result
from samesay._rows import Row
from samesay._scoring import pipeline
from samesay._scoring.setup import Setup

T = TypeVar("T")

# A name or a value counts for this many other words of what an answer says.
_SPECIFIC = 3
# Answers of about the same size differ by this much in wording alone.
_FULL_SHARE = 0.8
# Under half, since working that was cut off has no final answer, and may read as prose.
_WORKING_SHARE = 1 / 3


@dataclass(frozen=True, eq=False)
class _Candidate:
    sample: int | None
    answers: Answers  # With this one as the response.
    risk: float
    copies: int


def score(row: Row, setup: Setup, choice: Choice, cancelled: Callable[[], bool] | None) -> Result:
    """The response's own result, with `best`. All turns share one reading and one `Inference`."""
    setup = replace(setup, stages=replace(setup.stages, read=cache(setup.stages.read)))
    inference = pipeline.inference_of(setup, cancelled)
    turns = _turns(row)
    read = {i: pipeline.read(turn, setup, cancelled) for i, turn in turns.items()}
    result = pipeline.score(row, setup, choice, cancelled, inference, read[None])
    answering = _finished(read, turns)
    if not answering:
        return result

    form = _shared_form(answering)
    in_form = replace(setup, options=replace(setup.options, form=form))
    for i, answers in answering.items():
        read[i] = answers if answers.form == form else pipeline.read(turns[i], in_form, cancelled)
    # Working that reads as prose by itself is seen to be unfinished only now.
    answering = _finished({i: read[i] for i in answering}, turns)
    compared = sum(len(a.response.claims) if form == "long" else 1 for a in answering.values())
    setup.limits.check("pairs", compared * len(row.drawn), "--best takes {} claim-sample pairs")
    copies = Counter([row.response, *(row.samples[i] for i in row.drawn)])
    candidates = []
    for i, answers in answering.items():
        own = result
        if i is not None or result.form != form:
            own = pipeline.score(turns[i], in_form, Choice(), cancelled, inference, answers)
        if own.risk is not None:
            candidates.append(_Candidate(i, answers, own.risk, copies[turns[i].response]))
    if not candidates:
        return result
    if form == "long":
        chosen = _of_long(candidates, inference)
    else:
        chosen = _of_short(candidates, setup, inference, has_context=bool(row.context))
    return replace(result, best=Best(chosen.sample, chosen.risk))


def _turns(row: Row) -> dict[int | None, Row]:
    """The row with each distinct answer as its response. Of copies, one that was not cut off."""
    turns: dict[int | None, Row] = {None: row}
    seen = {row.response}
    for i in sorted(row.drawn, key=lambda i: is_cut_off(row.sample_info[i])):
        if (text := row.samples[i]) is not None and text not in seen:
            seen.add(text)
            logprobs = row.sample_logprobs or (None,) * len(row.samples)
            turns[i] = replace(
                row,
                response=text,
                response_index=None,
                response_info=row.sample_info[i],
                response_logprobs=logprobs[i],
                claims=None,
                samples=_put(row.samples, i, row.response),
                sample_info=_put(row.sample_info, i, row.response_info),
                sample_logprobs=_put(logprobs, i, row.response_logprobs),
            )
    return turns


def _put(values: Sequence[T], index: int, value: T) -> tuple[T, ...]:
    return (*values[:index], value, *values[index + 1 :])


def _finished(
    read: Mapping[int | None, Answers | Notice], turns: Mapping[int | None, Row]
) -> dict[int | None, Answers]:
    """Those that give an answer and reach its end, or all that give one if none does."""
    answering = {i: answers for i, answers in read.items() if isinstance(answers, Answers)}
    finished = {
        i: answers
        for i, answers in answering.items()
        if not answers.response.is_unfinished
        and (answers.final_answer is not None or not is_cut_off(turns[i].response_info))
    }
    return finished or answering


def _shared_form(answers: Mapping[int | None, Answers]) -> Form:
    """The risks of short and long answers mean different things, so all are judged in one form."""
    finals = sum(each.final_answer is not None for each in answers.values())
    if finals >= _WORKING_SHARE * len(answers):
        return "short"
    long = [i for i, each in answers.items() if each.form == "long"]
    return "long" if None in long or len(long) > len(answers) / 2 else "short"


def _size(answers: Answers, inference: Inference) -> int:
    """How much an answer says. Repeating itself or the question adds nothing."""
    asked = {word.term for word in inference.words(answers.question)}
    words = [word for clause in answers.response.clauses for word in inference.words(clause.text)]
    specifics = {word.term for word in words if word.kind in ("name", "value")} - asked
    return len({word.term for word in words} - asked) + (_SPECIFIC - 1) * len(specifics)


def _of_long(candidates: Sequence[_Candidate], inference: Inference) -> _Candidate:
    """What an answer leaves unsaid counts as false, up to the size of a full answer.

    A full answer says as much as the usual one, and as much that is true as the response.
    """
    sizes = {each: _size(each.answers, inference) for each in candidates}
    kept = (sizes[each] * (1 - each.risk) for each in candidates if each.sample is None)
    full = max(_FULL_SHARE * median(sizes.values()), *kept, 1)
    return _ranked(candidates, lambda each: 1 - (1 - each.risk) * min(sizes[each] / full, 1))[0]


def _of_short(
    candidates: Sequence[_Candidate], setup: Setup, inference: Inference, *, has_context: bool
) -> _Candidate:
    """An answer such as "France" agrees with "Paris, France" and with "Lyon, France" alike.

    So it yields to one of those that agrees with fewer answers, if that is given as often.
    """
    by_text = {each.answers.response.text: each.answers for each in candidates}

    @cache
    def agreeing(text: str) -> frozenset[str]:
        return frozenset(other for other in by_text if other == text or agrees(other, text))

    def agrees(other: str, text: str) -> bool:
        pair = replace(by_text[text], samples=(by_text[other].response,), drawn=1)
        whole = setup.stages.assess_whole(pair, inference, setup.options, setup.weights)
        return any(group.has_response and group.count > 1 for group in whole.groups)

    def is_vaguer(own: _Candidate) -> bool:
        wide = agreeing(own.answers.response.text)
        given: Counter[frozenset[str]] = Counter()
        for each in candidates:
            # A fuller answer that the documents do not bear out is no better.
            is_rival = each is own or not (has_context and each.risk >= 0.5)
            if is_rival and (text := each.answers.response.text) in wide:
                given[agreeing(text)] += each.copies
        return any(len(others) < len(wide) and n >= given[wide] for others, n in given.items())

    ranked = _ranked(candidates, lambda each: each.risk)
    return next((each for each in ranked if not is_vaguer(each)), ranked[0])


def _ranked(
    candidates: Sequence[_Candidate], cost: Callable[[_Candidate], float]
) -> list[_Candidate]:
    """A tie goes to the response, and then by the text, so the samples' order plays no part."""
    return sorted(
        candidates,
        key=lambda each: (round(cost(each), 6), each.sample is not None, each.answers.response.raw),
    )
