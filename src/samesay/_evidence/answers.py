"""The response and the samples of a row, read into claims."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from samesay._completions import is_cut_off
from samesay._errors import RowError
from samesay._evidence.inference import stop_if
from samesay._lazy import lazy
from samesay._protocols import Splitter
from samesay._reading import Document, Leaf, Span, locate
from samesay._reading.final import Final, Finder
from samesay._reading.reasoning import hide_reasoning
from samesay._reading.run_on import own_answer
from samesay._results import Form
from samesay._rows import Row, last_user_text

Extractor = Callable[[str], Span | None]
# From an answer, its question and the depth limit.
ReadDocument = Callable[[str, str, int], Document]

# About 100 tokens. Questions come last in long prompts, so the end is what is kept.
_QUESTION_CHARACTERS = 400
_TABLE_OR_HEADED_LIST = re.compile(
    r"^ *+\|? *+:?-++:? *+\||^#{1,6} (?!.*[Aa]nswer).*+\n\s*+(?:[-*•]|\d\.) ", re.MULTILINE
)


class Answer:
    """One answer. `index` is its place in the row's `samples`; None for a given response.

    `clauses` come from the rules and serve as evidence. `claims` are the same, unless the row or
    another splitter gives them.

    Given a `final` answer, that is its `text` and its one claim, and `whole` is what it was taken
    from. `choice` is the label of a chosen option, or several as in "A, C". Working that stops
    before its answer `is_unfinished`, and its `text` is its last line.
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
        final: Final | None = None,
    ) -> None:
        self.whole = reading.text
        self.choice = final.choice if final else None
        self.is_unfinished = bool(final and final.is_unfinished)
        self.is_final = bool(final and not final.is_unfinished)
        if final:
            reading, splitter = _only(final.span), None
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
    """Reads each distinct answer of a row once. The samples wait until the response has passed.

    Whether final answers are compared depends on the prompt and the response, never on a sample.
    """

    def __init__(
        self,
        row: Row,
        read: ReadDocument,
        *,
        extract: Extractor | None,
        splitter: Splitter | None,
        max_depth: int,
        finds_final: bool = False,
        recipe: int = 1,
        cancelled: Callable[[], bool] | None = None,
    ) -> None:
        self._row, self._read, self._extract = row, read, extract
        self._splitter, self._max_depth, self._cancelled = splitter, max_depth, cancelled
        self._documents: dict[str, tuple[str, Document]] = {}
        self._finals: dict[tuple[str, bool], Final | None] = {}
        self._prompt = last_user_text(row.prompt) or row.question
        self._is_first_recipe = recipe == 1
        self._finder = (
            Finder(self._prompt, row.question) if finds_final and not row.claims else None
        )
        self._question = row.question if row.has_question else _end_of(row.question)
        self._claims = row.claims if extract is None else None
        self.response = self._response(finds_final=False)
        if self.response.refuses:
            # "Not enough information" may be one of the options.
            self.response = self._response(finds_final=True)

    def form(self, option: str) -> Form:
        if option in ("short", "long") and self._extract is None:
            return "long" if option == "long" else "short"
        if self._claims:
            return "long"
        text, document = self._documents[self._row.response]
        if document.kind == "code" and not self._is_first_recipe:
            return "short"
        is_laid_out = not self._is_first_recipe and self._extract is None and "\n" in text
        is_laid_out = is_laid_out and bool(_TABLE_OR_HEADED_LIST.search(hide_reasoning(text)))
        if len(self.response.claims) <= 1 and not is_laid_out:
            return "short"
        return "short" if self._finder and self._finder.decides(text, document) else "long"

    def answers(self, form: Form) -> Answers:
        row, is_short = self._row, form == "short"
        logprobs = row.sample_logprobs or (None,) * len(row.samples)
        texts = ((i, row.samples[i]) for i in row.drawn)
        drawn = [
            self._answer(raw, i, logprobs[i], finds_final=is_short)
            for i, raw in texts
            if raw is not None
        ]
        samples = tuple(each for each in drawn if each.kind != "blank" and not each.is_unfinished)
        # An LLM splits all the answers side by side, and remembers them.
        if form == "long" and (split_all := getattr(self._splitter, "split_all", None)):
            split_all([sample.text for sample in samples if sample.kind == "prose"])
        response = self._response(finds_final=True) if is_short and self._finder else self.response
        is_extracted = self._extract is not None and not self._is_first_recipe
        final_answer = response.text if response.is_final or is_extracted else None
        return Answers(self._question, form, response, samples, len(drawn), final_answer)

    def _response(self, *, finds_final: bool) -> Answer:
        row = self._row
        return self._answer(
            row.response,
            row.response_index,
            row.response_logprobs,
            self._claims,
            finds_final=finds_final,
        )

    def _answer(
        self,
        raw: str,
        index: int | None,
        logprobs: Sequence[float] | None,
        claims: Sequence[str] | None = None,
        *,
        finds_final: bool,
    ) -> Answer:
        if raw not in self._documents:
            stop_if(self._cancelled)
            text = raw if self._is_first_recipe else own_answer(raw, self._prompt)
            try:
                self._documents[raw] = text, self._document(text)
            except RowError as error:
                name = "response" if index is None else f"samples[{index}]"
                raise RowError(f"`{name}`: {error}", error.code) from None
        return Answer(
            raw,
            self._documents[raw][1],
            index=index,
            logprobs=logprobs,
            splitter=self._splitter,
            claims=claims,
            final=self._final(raw, index) if finds_final else None,
        )

    def _final(self, raw: str, index: int | None) -> Final | None:
        if self._finder is None:
            return None
        text, document = self._documents[raw]
        # An answer that ran on was over before the limit cut it.
        cut_off = index is not None and is_cut_off(self._row.sample_info[index])
        cut_off = cut_off and len(text) == len(raw)
        if (raw, cut_off) not in self._finals:
            self._finals[raw, cut_off] = self._finder.find(text, document, cut_off=cut_off)
        return self._finals[raw, cut_off]

    def _document(self, text: str) -> Document:
        """The answer, or what `extract` takes from it. If that is nothing, it reads as blank."""
        part = self._extract(text) if self._extract else None
        if part is not None and part.text.strip():
            return _only(part)
        whole = self._read(text, self._question, self._max_depth)
        return whole if self._extract is None or whole.kind == "refusal" else Document("blank")


def _only(part: Span) -> Document:
    return Document("prose", part.text, (part,), (part,))


def with_question(question: str, text: str) -> str:
    return f"{question} {text}" if question else text


def _end_of(prompt: str) -> str:
    prompt = prompt.strip()
    if len(prompt) <= _QUESTION_CHARACTERS:
        return prompt
    tail = prompt[-_QUESTION_CHARACTERS:]
    return tail.partition(" ")[2] or tail
