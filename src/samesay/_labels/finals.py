"""What a rule should compare with the references, in an answer that says more than its answer."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from samesay._reading import read_document
from samesay._reading.final import Final, Finder
from samesay._reading.final.facts import without_distractors
from samesay._reading.reasoning import hide_reasoning
from samesay._reading.words import normalised_answer


@dataclass(frozen=True)
class FinalGrader:
    """`passes` tells whether a text matches any of some references."""

    finder: Finder
    passes: Callable[[str, Sequence[str]], bool]
    max_depth: int

    def grade(self, answers: Sequence[str], references: Sequence[str]) -> list[int | None]:
        finals = [self._final(reference) for reference in references]
        labels = {final.choice for final in finals if final and final.choice}
        wanted = [
            final.span.text if final and final.is_worked and not final.is_unfinished else reference
            for reference, final in zip(references, finals, strict=True)
        ]
        grades = {each: int(self._is_correct(each, wanted, labels)) for each in set(answers)}
        return [grades[answer] for answer in answers]

    def _is_correct(self, answer: str, references: Sequence[str], labels: set[str]) -> bool:
        whole, final = hide_reasoning(answer).strip(), self._final(answer)
        if final is None:
            return self.passes(whole, references)
        if final.choice and labels:
            return final.choice in labels
        if final.is_unfinished:
            return False
        if self.passes(final.span.text, references):
            return True
        if not final.is_worked:
            return self.passes(without_distractors(whole), references)
        # The final answer may be "18", where the working and the reference both say "18 rolls".
        said = f" {normalised_answer(final.span.text)} "
        return self.passes(whole, [r for r in references if said in f" {normalised_answer(r)} "])

    def _final(self, text: str) -> Final | None:
        """As scoring finds it. One plain sentence is left whole, as the rules were published."""
        document = read_document(text, "", self.max_depth)
        if len(document.claims) > 1 and document.kind == "prose":
            return self.finder.find(text, document) if self.finder.decides(text, document) else None
        final = self.finder.find(text, document)
        return final if final and (final.is_worked or without_distractors(text) != text) else None
