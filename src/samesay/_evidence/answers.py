"""The response and the samples of a row, read into claims."""

from collections.abc import Callable, Sequence

from samesay._evidence.lazy import lazy
from samesay._protocols import Splitter
from samesay._reading import Leaf, Reading, Span, locate, read_answer

Extractor = Callable[[str], Span | None]


class Answer:
    """One answer. `index` is its place in the row's `samples`; None for a given response.

    `clauses` come from the rules and serve as evidence. `claims` are the same, unless the row or
    another splitter gives them.
    """

    def __init__(
        self,
        raw: str,
        reading: Reading,
        *,
        index: int | None,
        logprobs: Sequence[float] | None = None,
        splitter: Splitter | None = None,
        claims: Sequence[str] | None = None,
    ) -> None:
        self.raw = raw
        self.index = index
        self.logprobs = logprobs
        self.text = reading.text
        self.sentences = reading.sentences
        self.clauses = reading.claims
        self.refuses = reading.kind == "refusal"
        self._reading = reading
        self._splitter = splitter
        self._given = claims

    @lazy
    def claims(self) -> tuple[Span, ...]:
        texts = self._given
        if texts is None and self._splitter and self._reading.kind == "prose":
            texts = [text for text in self._splitter.split(self.text) if text.strip()]
        if texts is None:
            return self.clauses
        # A claim that the rules would also have made has its span, even if it was reworded.
        known = {clause.text: clause for clause in self.clauses}
        return tuple(known.get(text) or locate(text, self.raw) for text in texts)

    @property
    def kind(self) -> str:
        return self._reading.kind

    @lazy
    def leaves(self) -> dict[str, Leaf]:
        return {leaf.path: leaf for leaf in self._reading.leaves}


def read(raw: str, question: str, extract: Extractor | None, max_depth: int) -> Reading:
    """The reading of an answer, or of its final answer alone. A miss reads as blank."""
    if extract is None:
        return read_answer(raw, question, max_depth)
    part = extract(raw)
    if part is not None and part.text.strip():
        return Reading(kind="prose", text=part.text, sentences=(part,), claims=(part,), leaves=())
    whole = read_answer(raw, question, max_depth)
    if whole.kind == "refusal":
        return whole
    return Reading(kind="blank", text="", sentences=(), claims=(), leaves=())
