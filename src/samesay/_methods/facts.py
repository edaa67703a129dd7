"""What a method may know about one row."""

from collections.abc import Callable, Hashable, Sequence
from itertools import accumulate, pairwise
from typing import Any, TypeVar, cast

import numpy as np

from samesay._arrays import Floats, unit
from samesay._evidence.answers import Answer, Answers, with_question
from samesay._evidence.grid import Grid
from samesay._evidence.inference import Inference, stop_if
from samesay._lazy import lazy
from samesay._limits import Limits
from samesay._options import Options
from samesay._reading import Span
from samesay._results import Notice
from samesay._rows import Prompt

T = TypeVar("T")
# From claims, sources, and the answer whose claims they are.
Weigh = Callable[[Sequence[Span], Sequence[Answer], Answer | None], Grid]


class Facts:
    """A method's view of one row. Whatever costs model time is computed once, when first used.

    Attributes:
        answers: The response, then the samples that are not blank.
        claims: The response's claims, each with its `text`.
        question: The row's `question`, or the end of its prompt.
        form: "short" or "long".
        options: The checker's options.
    """

    def __init__(
        self,
        answers: Answers,
        weigh: Weigh,
        inference: Inference,
        *,
        prompt: Prompt | None,
        options: Options,
        limits: Limits,
        llm: Any,
    ) -> None:
        self.response = answers.response
        self.answers = (answers.response, *answers.samples)
        self.claims = answers.response.claims
        self.question = answers.question
        self.form = answers.form
        self.prompt = prompt
        self.options = options
        self.limits = limits
        self.judge = inference.judge
        self.llm = llm
        self.warnings: list[Notice] = []
        self._weigh = weigh
        self._inference = inference
        self._memo: dict[Hashable, Any] = {}

    def embed(self, texts: Sequence[str]) -> Floats:
        """Unit vectors from the sentence embedder."""
        return self._inference.embed(texts)

    def encode(self, texts: Sequence[str]) -> Floats:
        """Unit vectors from the CSS encoder."""
        return self._inference.encode(texts)

    def classify(self, pairs: Sequence[tuple[str, str]]) -> Floats:
        """Entailment, neutral and contradiction for each (premise, hypothesis)."""
        return self._inference.classify(pairs)

    def nli_features(self, pairs: Sequence[tuple[str, str]]) -> Floats:
        """The NLI model's pooled features for each (premise, hypothesis)."""
        return self._inference.features(pairs)

    def with_question(self, text: str) -> str:
        return with_question(self.question, text)

    def evidence(self, anchor: int = 0) -> Grid:
        """What each other answer says of the anchor's claims."""
        own, others = self.answers[anchor], self.answers[:anchor] + self.answers[anchor + 1 :]
        return self.once(("evidence", anchor), lambda: self._weighed(own.claims, others, own))

    def gate(self, anchor: int = 0) -> Floats:
        """Claims of the anchor × answers: how far the answer supports the claim, from 0 to 1."""
        return np.insert(self.evidence(anchor).gate, anchor, 1.0, axis=1)

    def support(self, claims: Sequence[str], answer: int) -> Floats:
        """The gate of any claims against one answer."""
        spans = [Span(claim, None, None) for claim in claims]
        return self._weighed(spans, [self.answers[answer]], None).gate[:, 0]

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
            stop_if(self._inference.cancelled)
            self._memo[key] = compute()
        return cast(T, self._memo[key])

    def warn(self, code: str, message: str) -> None:
        if Notice(code, message) not in self.warnings:
            self.warnings.append(Notice(code, message))

    def _weighed(
        self, claims: Sequence[Span], others: Sequence[Answer], own: Answer | None
    ) -> Grid:
        self.limits.check("pairs", len(claims) * len(others), "the row has {} claim-sample pairs")
        grid = self._weigh(claims, others, own)
        if grid.unreadable:
            self.warn(
                "unreadable-verdict",
                "some of the judge's verdicts could not be read, and were left out: the "
                f"{self.options.gate} gate decided those pairs",
            )
        return grid


def node_vectors(facts: Facts, claims: Sequence[str]) -> Floats:
    """Unit vectors for GAUSS's nodes.

    A table of word vectors sums each claim's words with what all words have in common left in.
    Without it, a claim and its paraphrase lie so far apart that the distances drown the gate.
    """
    inference = facts._inference
    if not inference.sums_words:
        return facts.embed(claims)
    spellings = [
        [claim[word.start : word.end] for word in inference.words(claim)] or [claim]
        for claim in claims
    ]
    table = inference.embed_words([word for words in spellings for word in words])
    ends = pairwise(accumulate(map(len, spellings), initial=0))
    sums = np.array([table[start:end].sum(axis=0) for start, end in ends], float)
    return unit(sums)
