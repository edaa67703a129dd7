"""The verdict on each claim against its passages: by NLI, by an LLM, or by words alone."""

import re
from collections.abc import Sequence
from typing import cast

import numpy as np

from samesay._arrays import CONTRADICTS, ENTAILS, Floats
from samesay._evidence.context import Case, Cases, Hypothesis
from samesay._evidence.inference import Inference
from samesay._evidence.lexicon import Lexicon
from samesay._evidence.retrieval import Premise, written_premise
from samesay._evidence.verdicts import SILENT, in_other_script, with_llm_support
from samesay._options import ENGLISH_NLI, Options
from samesay._protocols import Judge
from samesay._reading import Span
from samesay._reading.passages import Passage
from samesay._reading.words import Word, WordsOf

_LARGE = re.compile(r"(?<![\d.,])(?:\d{1,3}(?:,\d{3})++|\d{4,}+)")
_SETTLED = 0.8
_FEW_WORDS = 6


def judge_cases(cases: Cases, inference: Inference, options: Options) -> Floats:
    """Claims × (entailment, neutral, contradiction). Words decide where no model can."""
    verdicts = np.array([_by_words(case, inference) for case in cases.cases])
    pairs = {
        i: (case.text, case.hypothesis.span.text)
        for i, case in enumerate(cases.cases)
        if case.text and _can_judge(case.hypothesis.span.text, options)
    }
    if pairs:
        verdicts[list(pairs)] = inference.classify(
            [_grouped_alike(*pair) for pair in pairs.values()]
        )
    again = {
        i: (_written(cases.cases[i], inference), claim)
        for i, (_, claim) in pairs.items()
        if cases.cases[i].wider and not _is_settled(verdicts[i], inference.words(claim))
    }
    if again:
        verdicts[list(again)] = inference.classify(
            [_grouped_alike(*pair) for pair in again.values()]
        )
    is_denied = [case.hypothesis.is_denied for case in cases.cases]
    verdicts[is_denied] = verdicts[is_denied, ::-1]
    if inference.judge is not None and cases.passages:
        _ask_llm(cases, verdicts, inference.judge)
    return verdicts


def lexicon_for(claims: Sequence[Hypothesis], inference: Inference, options: Options) -> Lexicon:
    """An English embedder finds all the words of another script alike."""
    has_vectors = _can_judge(" ".join(claim.span.text for claim in claims), options)
    return Lexicon(inference.embed_words if has_vectors else None, inference.words)


def _grouped_alike(premise: str, claim: str) -> tuple[str, str]:
    """The judge takes a record's 291000 and a sentence's 291,000 for different numbers."""
    wordings = {number.replace(",", ""): number for number in _LARGE.findall(claim)}
    return _LARGE.sub(lambda own: wordings.get(own[0].replace(",", ""), own[0]), premise), claim


def _is_settled(verdict: Floats, words: Sequence[Word]) -> bool:
    """More passages would only distract the judge from a plain contradiction."""
    is_plain = len(words) <= _FEW_WORDS and verdict[CONTRADICTS] > 0.5
    return bool(verdict[ENTAILS] > _SETTLED or is_plain)


def _written(case: Case, inference: Inference) -> str:
    claim = case.hypothesis.span
    return written_premise(claim, case.wider, cast(Premise, case.premise).best, inference.words)


def _can_judge(claim: str, options: Options) -> bool:
    return options.gate != "words" and not (options.nli in ENGLISH_NLI and in_other_script(claim))


def _ask_llm(cases: Cases, verdicts: Floats, judge: Judge) -> None:
    from samesay._llm import judge_passages

    claims = [
        f"It is false that: {own.span.text}" if own.is_denied else own.span.text
        for own in (case.hypothesis for case in cases.cases)
    ]
    lines = (": ".join(filter(None, [own.heading, own.text])) for own in cases.passages)
    for i, support in enumerate(judge_passages(judge, claims, ["\n".join(lines)])[0]):
        if support is not None:
            verdicts[i] = with_llm_support(verdicts[i], support)


def _by_words(case: Case, inference: Inference) -> tuple[float, float, float]:
    if case.premise is None:
        return SILENT
    premise = case.premise
    # The fields have had their say with the denial taken in, and the caller turns it round.
    against = "agrees" if case.hypothesis.is_denied else "differs"
    contradicts = 0.9 * max(case.strength(against), _clash(case, inference.words))
    entails = (0.95 - contradicts) * premise.coverage**2
    if case.hypothesis.answer_start and (rivals := _other_answers(case, inference)) is not None:
        contradicts = max(contradicts, 0.8 * (rivals and premise.coverage > 0.25))
        entails *= 0.1
    if contradicts < 0.5 and case.findings and not case.strength("unknown"):
        entails = max(entails, 0.5)
    return entails, 1 - entails - contradicts, contradicts


def _other_answers(case: Case, inference: Inference) -> bool | None:
    """Whether the closest passage has a rival for a bare answer. None if it has the answer."""
    text, best = case.hypothesis.span.text, cast(Premise, case.premise).best
    said = inference.words(f"{best.before} {best.heading}: {best.text}")
    own, others = inference.words(text), {word.term for word in said}
    others.update(part for word in said if word.value for part in word.value.parts)
    answer = [word for word in own if word.start >= case.hypothesis.answer_start]
    if not answer or any(word.term in others for word in answer):
        return None
    kinds = {"name" if text[word.start].isupper() else word.rivalry for word in answer}
    terms = {word.term for word in own}
    return any(word.rivalry in kinds - {"plain"} for word in said if word.term not in terms)


def _clash(case: Case, words_of: WordsOf) -> float:
    """How nearly the closest passage is the claim negated, or with another name or value."""
    if case.premise is None:
        return 0.0
    best, words = case.premise.best, words_of(case.hypothesis.span.text)
    terms = {word.term for word in words}

    def held(passage: Span) -> set[str]:
        said = words_of(passage.text) + words_of(passage.heading) + words_of(passage.before)
        return {word.term for word in said}

    said, others = words_of(best.text), held(best)
    rivals = {word.rivalry for word in said if word.term not in terms} - {"plain", "negation"}
    field = best.field if isinstance(best, Passage) else None
    # A field's number has its unit in the key, if anywhere.
    if field and "number" in rivals:
        rivals |= {word.rivalry for word in words if word.value}
    # A word is no change if the premise has it in another form, or in a passage as close.
    seen = set().union(*map(held, case.passages))
    kept = set().union(
        *(own for own in map(held, case.passages) if len(own & terms) >= len(others & terms))
    )
    changed = sum(
        word.rivalry in rivals and word.term not in kept and (word.term in seen or near < 0.8)
        for word, near in zip(words, case.premise.near.tolist(), strict=True)
    )
    rest = sum(word.term in others for word in words) / max(len(words) - changed, 1)
    if changed:
        # A key seldom has the sentence's own verb.
        return min((1.8 if field else 1.2) * rest, 1.0) ** 2
    own = {word.term for word in said}
    if not field and ("not" in terms) != ("not" in own):
        return len(terms & own) / max(len(terms | own) - 1, 1)
    return 0.0
