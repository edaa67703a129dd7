"""The response and the samples of a row, read into claims."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from samesay._errors import RowError
from samesay._evidence.inference import stop_if
from samesay._lazy import lazy
from samesay._protocols import Splitter
from samesay._reading import Document, Leaf, Span, locate
from samesay._results import Form
from samesay._rows import Row

Extractor = Callable[[str], Span | None]
# From an answer, its question and the depth limit.
ReadDocument = Callable[[str, str, int], Document]

# About 100 tokens. Questions come last in long prompts, so the end is what is kept.
_QUESTION_CHARACTERS = 400


class Answer:
    """One answer. `index` is its place in the row's `samples`; None for a given response.

    `clauses` come from the rules and serve as evidence. `claims` are the same, unless the row or
    another splitter gives them.
    """

    def __init__(
        self,
        raw: str,
        reading: Document,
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


@dataclass(frozen=True)
class Answers:
    """A row as read. `drawn` counts blank samples too; a null is a failed draw, and is left out."""

    question: str
    form: Form
    response: Answer
    samples: tuple[Answer, ...]
    drawn: int
    final_answer: str | None = None


class RowReader:
    """Reads each distinct answer of a row once. The samples wait until the response has passed."""

    def __init__(
        self,
        row: Row,
        read: ReadDocument,
        *,
        extract: Extractor | None,
        splitter: Splitter | None,
        max_depth: int,
        finds_final: bool = False,
        cancelled: Callable[[], bool] | None = None,
    ) -> None:
        self._row, self._read, self._extract = row, read, extract
        self._splitter, self._max_depth, self._cancelled = splitter, max_depth, cancelled
        self._documents: dict[str, Document] = {}
        self._question = row.question if row.has_question else _end_of(row.question)
        self._claims = row.claims if extract is None else None
        self.response = self._answer(
            row.response, row.response_index, row.response_logprobs, self._claims
        )

    def form(self, option: str) -> Form:
        if option in ("short", "long") and self._extract is None:
            return "long" if option == "long" else "short"
        return "long" if self._claims or len(self.response.claims) > 1 else "short"

    def answers(self, form: Form) -> Answers:
        row = self._row
        logprobs = row.sample_logprobs or (None,) * len(row.samples)
        texts = ((i, row.samples[i]) for i in row.drawn)
        drawn = [self._answer(raw, i, logprobs[i]) for i, raw in texts if raw is not None]
        samples = tuple(sample for sample in drawn if sample.kind != "blank")
        # An LLM splits all the answers side by side, and remembers them.
        if form == "long" and (split_all := getattr(self._splitter, "split_all", None)):
            split_all([sample.text for sample in samples if sample.kind == "prose"])
        return Answers(self._question, form, self.response, samples, len(drawn))

    def _answer(
        self,
        raw: str,
        index: int | None,
        logprobs: Sequence[float] | None,
        claims: Sequence[str] | None = None,
    ) -> Answer:
        if raw not in self._documents:
            stop_if(self._cancelled)
            try:
                self._documents[raw] = self._document(raw)
            except RowError as error:
                name = "response" if index is None else f"samples[{index}]"
                raise RowError(f"`{name}`: {error}", error.code) from None
        return Answer(
            raw,
            self._documents[raw],
            index=index,
            logprobs=logprobs,
            splitter=self._splitter,
            claims=claims,
        )

    def _document(self, raw: str) -> Document:
        """The answer, or its final answer alone. One that has none reads as blank."""
        part = self._extract(raw) if self._extract else None
        if part is not None and part.text.strip():
            return Document("prose", part.text, (part,), (part,))
        whole = self._read(raw, self._question, self._max_depth)
        return whole if self._extract is None or whole.kind == "refusal" else Document("blank")


def with_question(question: str, text: str) -> str:
    return f"{question} {text}" if question else text


def _end_of(prompt: str) -> str:
    prompt = prompt.strip()
    if len(prompt) <= _QUESTION_CHARACTERS:
        return prompt
    tail = prompt[-_QUESTION_CHARACTERS:]
    return tail.partition(" ")[2] or tail
