"""Collects the verdicts on claims × sources: from NLI, and from an LLM judge."""

from collections.abc import Mapping, Sequence

import numpy as np

from samesay._arrays import CONTRADICTS, Floats
from samesay._evidence.answers import Answer
from samesay._evidence.grid import Grid, leaning
from samesay._evidence.inference import Inference
from samesay._reading import Span

SUPPORTS, SILENT = (1.0, 0.0, 0.0), (0.0, 1.0, 0.0)


class Verdicts:
    """`values` holds entailment, neutral and contradiction for each pair.

    A pair is `judged` by NLI, or still to be `estimated`, or else plain from the text. `prose`
    keeps the sources that are still to be read, once those with a structure have been compared.
    """

    def __init__(
        self,
        claims: Sequence[Span],
        sources: Sequence[Answer],
        inference: Inference,
    ) -> None:
        shape = len(claims), len(sources)
        self.values = np.tile(SILENT, (*shape, 1))
        self.judged, self.estimated = np.zeros((2, *shape), dtype=bool)
        self.quotes: dict[tuple[int, int], tuple[Span, Span | None]] = {}
        self.prose = {j: source for j, source in enumerate(sources) if source.clauses and claims}
        self._claims, self.inference = [claim.text for claim in claims], inference
        self._refuses = np.array([source.refuses for source in sources], dtype=bool)
        self._unreadable = False

    def ask_nli(self, premises: Mapping[tuple[int, int], str]) -> None:
        pairs = [(premise, self._claims[i]) for (i, _), premise in premises.items()]
        for place, verdict in zip(premises, self.inference.classify(pairs), strict=True):
            self.values[place], self.judged[place], self.estimated[place] = verdict, True, False

    def ask_judge(self) -> None:
        if self.inference.judge is None:
            return
        from samesay._llm import judge_passages

        passages = [source.text for source in self.prose.values()]
        columns = judge_passages(self.inference.judge, self._claims, passages)
        for j, column in zip(self.prose, columns, strict=True):
            for i, verdict in enumerate(column):
                if verdict is None:
                    self._unreadable = True
                    continue
                self.values[i, j] = with_llm_support(self.values[i, j], verdict)
                self.estimated[i, j] = False

    def grid(self, entails: Floats, contradicts: Floats, overlap: Floats, gate: str) -> Grid:
        return Grid(
            entails=entails,
            contradicts=contradicts,
            leaning=leaning(entails, contradicts),
            overlap=overlap,
            estimated=self.estimated,
            refuses=self._refuses,
            quotes=self.quotes,
            is_binary=gate == "binary" or self.inference.judge is not None,
            unreadable=self._unreadable,
        )


def with_llm_support(verdict: Floats, support: float) -> tuple[float, float, float]:
    """An LLM judge decides support. It cannot tell silence from contradiction, so NLI does."""
    against = verdict[CONTRADICTS] * (1 - support)
    return support, 1 - support - against, against


def in_other_script(text: str) -> bool:
    """An English model's verdict on such a text is noise, and its words are the better guide."""
    letters = list(filter(str.isalpha, text))
    return 2 * sum(letter > "\u024f" for letter in letters) > len(letters)
