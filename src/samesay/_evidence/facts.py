"""Everything that a method may know about one row."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any, TypeVar, cast

import numpy as np

from samesay._arrays import Floats
from samesay._errors import RowError
from samesay._evidence.agreement import Agreement, agreement
from samesay._evidence.answers import Answer, read
from samesay._evidence.inference import Inference
from samesay._evidence.lazy import lazy
from samesay._evidence.parts import Parts
from samesay._evidence.support import Support, find
from samesay._reading import Reading, Span
from samesay._reading.words import Terms, merged, terms_of
from samesay._results import Form, Notice
from samesay._rows import Row

T = TypeVar("T")

# About 100 tokens. Questions come last in long prompts, so the end is what is kept.
_QUESTION_CHARACTERS = 400


class Facts:
    """The facts of one row. Each is computed when first asked for, and then remembered."""

    def __init__(self, row: Row, parts: Parts, cancelled: Callable[[], bool] | None = None) -> None:
        self.options = parts.options
        self.limits = parts.limits
        self.weights = parts.weights
        self.prompt = row.prompt
        self.question = row.question if row.has_question else _end_of(row.question)
        self.judge = parts.judge
        self.llm = parts.llm
        self.has_nli = parts.nli is not None
        self.has_embedder = parts.embedder is not None
        self.warnings: list[Notice] = []
        self._row = row
        self._parts = parts
        self._cancelled = cancelled
        self._memo: dict[Hashable, Any] = {}
        self._readings: dict[str, Reading] = {}
        self._terms: dict[str, Terms] = {}

        def inference(role: str, model: object, method: str, **shape: Any) -> Inference[Any]:
            return Inference(role, getattr(model, method, None), self._checkpoint, **shape)

        self._embed = inference("an embedder", parts.embedder, "embed", unit=True)
        self._encode = self._embed
        if parts.encoder is not parts.embedder:
            self._encode = inference("an encoder", parts.encoder, "embed", unit=True)
        self._classify = inference("an NLI model", parts.nli, "classify", width=3)
        self._features = inference("an NLI model with `features`", parts.nli, "features")

    @lazy
    def response(self) -> Answer:
        row = self._row
        claims = row.claims if self._parts.extract is None else None
        return self._answer(row.response, row.response_index, row.response_logprobs, claims)

    @lazy
    def samples(self) -> tuple[Answer, ...]:
        """Every sample that was drawn, blank ones too. A null is a failed draw, and is left out."""
        row = self._row
        logprobs = row.sample_logprobs or (None,) * len(row.samples)
        drawn = ((i, row.samples[i]) for i in row.drawn)
        return tuple(self._answer(raw, i, logprobs[i]) for i, raw in drawn if raw is not None)

    @lazy
    def answers(self) -> tuple[Answer, ...]:
        """The response, then the samples that are not blank."""
        answers = (self.response, *(sample for sample in self.samples if sample.kind != "blank"))
        # An LLM splits all the answers side by side, and remembers them.
        split_all = getattr(self._parts.splitter, "split_all", None)
        if split_all and self.form == "long":
            split_all([answer.text for answer in answers[1:] if answer.kind == "prose"])
        return answers

    @property
    def claims(self) -> tuple[Span, ...]:
        return self.response.claims

    @lazy
    def form(self) -> Form:
        if self.options.form != "auto" and self._parts.extract is None:
            return cast(Form, self.options.form)
        has_claims = self._parts.extract is None and bool(self._row.claims)
        return "long" if has_claims or len(self.claims) > 1 else "short"

    def embed(self, texts: Sequence[str]) -> Floats:
        """Unit vectors from the sentence embedder."""
        return self._embed(texts)

    def encode(self, texts: Sequence[str]) -> Floats:
        """Unit vectors from the CSS encoder."""
        return self._encode(texts)

    def classify(self, pairs: Sequence[tuple[str, str]]) -> Floats:
        """Entailment, neutral and contradiction for each (premise, hypothesis)."""
        return self._classify(pairs)

    def nli_features(self, pairs: Sequence[tuple[str, str]]) -> Floats:
        """The NLI model's pooled features for each (premise, hypothesis)."""
        return self._features(pairs)

    def terms(self, text: str) -> Terms:
        """The stemmed words, names and values of a text."""
        if text not in self._terms:
            self._terms[text] = terms_of(text)
        return self._terms[text]

    def terms_in(self, answer: Answer) -> Terms:
        """The terms of all an answer's clauses together."""
        clauses = (self.terms(clause.text) for clause in answer.clauses)
        return self.once(("terms", answer.raw), lambda: merged(clauses))

    @lazy
    def agreement(self) -> Agreement:
        """How far each other answer, taken whole, agrees with the response."""
        return agreement(self, self.response, self.answers[1:], ask=True)

    def with_question(self, text: str) -> str:
        return f"{self.question} {text}" if self.question else text

    def evidence(self, anchor: int = 0) -> Support:
        """What each other answer says of the anchor's claims."""

        def compute() -> Support:
            others = self.answers[:anchor] + self.answers[anchor + 1 :]
            own = self.answers[anchor]
            claims = [claim.text for claim in own.claims]
            return Support(find(self, claims, others, own), self.weights)

        return self.once(("evidence", anchor), compute)

    def gate(self, anchor: int = 0) -> Floats:
        """Claims of the anchor × answers: how far the answer supports the claim, from 0 to 1."""
        return np.insert(self.evidence(anchor).gate, anchor, 1.0, axis=1)

    def support(self, claims: Sequence[str], answer: int) -> Floats:
        """The gate of any claims against one answer."""
        return Support(find(self, claims, [self.answers[answer]]), self.weights).gate[:, 0]

    def whole_nli(self, hypotheses: Sequence[str], answer: int) -> Floats:
        """NLI with the whole of one answer as the premise."""
        premise = self.answers[answer]
        if premise.refuses:
            return np.tile([0.0, 1.0, 0.0], (len(hypotheses), 1))
        return self.classify([(premise.text, hypothesis) for hypothesis in hypotheses])

    @lazy
    def answer_nli(self) -> Floats:
        """[i, j]: NLI with answer i as premise and j as hypothesis, the question in front."""
        answers = self.answers
        verdicts = np.tile([0.0, 1.0, 0.0], (len(answers), len(answers), 1))
        pairs = {}
        for i, premise in enumerate(answers):
            for j, hypothesis in enumerate(answers):
                if i != j and (premise.refuses or hypothesis.refuses):
                    continue
                if premise.text == hypothesis.text:
                    verdicts[i, j] = 1.0, 0.0, 0.0
                else:
                    pairs[i, j] = premise.text, hypothesis.text
        self.limits.check("pairs", len(set(pairs.values())), "comparing all answers takes {} pairs")
        asked = [(self.with_question(a), self.with_question(b)) for a, b in pairs.values()]
        for place, verdict in zip(pairs, self.classify(asked), strict=True):
            verdicts[place] = verdict
        return verdicts

    def once(self, key: Hashable, compute: Callable[[], T]) -> T:
        """The value of `compute`, which runs only the first time that `key` is asked for."""
        if key not in self._memo:
            self._checkpoint()
            self._memo[key] = compute()
        return cast(T, self._memo[key])

    def warn(self, code: str, message: str) -> None:
        if Notice(code, message) not in self.warnings:
            self.warnings.append(Notice(code, message))

    def _checkpoint(self) -> None:
        if self._cancelled and self._cancelled():
            raise RowError("scoring was cancelled", "cancelled")

    def _answer(
        self,
        raw: str,
        index: int | None,
        logprobs: Sequence[float] | None,
        claims: Sequence[str] | None = None,
    ) -> Answer:
        if raw not in self._readings:
            self._checkpoint()
            try:
                reading = read(raw, self.question, self._parts.extract, self.limits.depth)
            except RowError as error:
                name = "response" if index is None else f"samples[{index}]"
                raise RowError(f"`{name}`: {error}", error.code) from None
            self._readings[raw] = reading
        return Answer(
            raw,
            self._readings[raw],
            index=index,
            logprobs=logprobs,
            splitter=self._parts.splitter,
            claims=claims,
        )


def _end_of(prompt: str) -> str:
    prompt = prompt.strip()
    if len(prompt) <= _QUESTION_CHARACTERS:
        return prompt
    tail = prompt[-_QUESTION_CHARACTERS:]
    return tail.partition(" ")[2] or tail
