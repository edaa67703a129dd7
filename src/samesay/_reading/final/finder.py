"""Decides from the prompt and the response whether a row has a final answer, and finds each."""

import re
from dataclasses import dataclass

from samesay._lazy import lazy
from samesay._reading.final import choices, facts, working
from samesay._reading.final.facts import Sentence
from samesay._reading.final.marks import marked
from samesay._reading.final.question import Question
from samesay._reading.reasoning import hide_reasoning
from samesay._reading.spans import Document, Span
from samesay._reading.words import terms_of

_LAID_OUT = re.compile(r"^[ \t]*+(?:#{1,6} |\|.*\|)", re.MULTILINE)
_LISTED = re.compile(r"^[ \t]*+(?:[-*•]|\d{1,2}[.)]) ", re.MULTILINE)
_PERSONAL = re.compile(r"\b(?:i|we|my|our|me)\b")
_BARE = re.compile(r"[^\s*\\<#:：，。]*+(?: [A-Z\d][^\s*\\<#:]*+){0,4}")
_WORDY = re.compile(r"[^\W\d]{2,}+ [^\W\d]{2}|[^\x00-\u2e7f]|\w, | \w{2,} \S+ ")
_FACTS = ("number", "time", "person", "place", "thing", "stance")
# Beyond these, an answer has so much else to say that it is checked claim by claim.
_LONGEST_CHAT = 900
_MOST_SENTENCES = 8
_MOST_NEW_TERMS = 8
_LONGEST_MARKED = 120
_LONGEST_CLOSING = 400


@dataclass(frozen=True)
class Final:
    """`choice` is the label of the option. An unfinished answer's `span` is where it stopped."""

    span: Span
    choice: str | None = None
    is_unfinished: bool = False


@dataclass(frozen=True)
class _Reply:
    raw: str
    document: Document

    @lazy
    def visible(self) -> str:
        return hide_reasoning(self.raw)

    @lazy
    def marks(self) -> list[Span]:
        return marked(self.raw, self.visible)

    @lazy
    def sentences(self) -> list[Sentence]:
        spans = ((span.start or 0, span.end or 0) for span in self.document.sentences)
        found = (Sentence(self.visible, *span) for span in spans)
        return [sentence for sentence in found if sentence.text.strip()]

    @lazy
    def calculates(self) -> bool:
        return working.has_calculation(self.visible)


class Finder:
    """For the answers to one prompt. Each comes as its text and its reading."""

    def __init__(self, prompt: str, question: str = "") -> None:
        self._question = Question(prompt, question)

    def decides(self, raw: str, document: Document) -> bool:
        """Whether a response of several claims is to be judged by its final answer alone."""
        reply, question = _Reply(raw, document), self._question
        if document.kind not in ("prose", "code") or not reply.sentences:
            return False
        if question.has_parts:
            return False
        if question.options and not question.wants_essay and self._chosen(reply):
            return True
        if self._is_marked(reply):
            return True
        if document.kind == "code" or question.wants == "open":
            return False
        if self._is_working(reply):
            return self.find(raw, document) is not None
        return self._is_chat(reply)

    def find(self, raw: str, document: Document, *, cut_off: bool = False) -> Final | None:
        """None if the answer is to be compared whole."""
        question, reply = self._question, _Reply(raw, document)
        if document.kind in ("json", "blank"):
            return None
        if question.options and (chosen := self._chosen(reply, cut_off=cut_off)):
            text = "; ".join(f"{option.label}. {option.text}" for option in chosen.options)
            labels = ", ".join(option.label for option in chosen.options)
            return Final(Span(text, chosen.start, chosen.end), labels)
        if document.kind == "refusal" or _BARE.fullmatch(raw.strip()) or not reply.sentences:
            return None
        if mark := self._mark(reply):
            return Final(self._narrowed(mark, reply))
        if document.kind == "code":
            return None
        is_problem = bool(question.options) or self._is_problem
        if is_problem and (cut_off or self._stops_short(reply)):
            return Final(working.last_line(reply.visible), is_unfinished=True)
        span = self._unmarked(reply)
        return Final(span) if span and span.text != document.text.rstrip(".!。") else None

    def _unmarked(self, reply: _Reply) -> Span | None:
        question, sentences = self._question, reply.sentences
        if question.wants == "stance":
            return facts.stance(sentences) or facts.answering(sentences[:1], question)[0]
        if len(sentences) == 1 and not _WORDY.search(sentences[0].text) and not reply.calculates:
            return None
        if self._is_working(reply):
            return working.result(sentences, question)
        if question.wants in _FACTS and not _is_list(reply):
            return facts.answering(sentences, question)[0]
        return None

    @lazy
    def _is_problem(self) -> bool:
        """Whether the prompt gives figures to work with."""
        question = self._question
        if question.wants not in ("number", "time", "thing", "unknown"):
            return False
        figures = len(facts.quantities(question.text))
        return figures > 1 or (figures == 1 and question.wants == "number")

    def _is_working(self, reply: _Reply) -> bool:
        if self._question.wants == "number" and self._is_problem:
            figures = len(facts.quantities(self._question.text))
            return reply.calculates or figures > 1
        if not self._question.prompt:
            return reply.calculates and "=" in reply.visible
        return reply.calculates and self._is_problem

    def _stops_short(self, reply: _Reply) -> bool:
        return len(reply.sentences) > 1 and working.is_cut_off(reply.visible)

    def _mark(self, reply: _Reply) -> Span | None:
        """The last mark, unless it only opens the working, as "Answer: First add ..." does."""
        if not reply.marks:
            return None
        mark = reply.marks[-1]
        goes_on = working.has_calculation(reply.visible[mark.end :]) and mark.text.count(" ") > 3
        is_long = len(mark.text) > _LONGEST_MARKED and not reply.visible.endswith(
            "{", 0, mark.start
        )
        return None if goes_on or is_long else mark

    def _is_marked(self, reply: _Reply) -> bool:
        question, mark = self._question, self._mark(reply)
        if mark is None:
            return False
        after = reply.visible[mark.end :].strip()
        is_boxed = reply.visible.endswith("{", 0, mark.start)
        if is_boxed:
            others = {
                each.text for each in reply.marks if reply.visible.endswith("{", 0, each.start)
            }
            return len(others) == 1 or question.wants != "open"
        if reply.document.kind == "code" and "```" not in reply.visible[: mark.start]:
            return False
        if question.wants == "open":
            is_brief = mark.text.count(" ") < 4 or reply.calculates
            return is_brief and len(after) < 10 and not question.wants_essay
        return len(after) <= _LONGEST_CLOSING or self._is_working(reply)

    def _is_chat(self, reply: _Reply) -> bool:
        question, sentences = self._question, reply.sentences
        if question.wants not in _FACTS or _LAID_OUT.search(reply.visible):
            return False
        if len(reply.document.text) > _LONGEST_CHAT or len(sentences) > _MOST_SENTENCES:
            return False
        if question.wants == "stance":
            asked, said = terms_of(question.asked).all, terms_of(sentences[0].text).all
            restates = 3 * len(asked & said) >= 2 * len(asked) > 0
            # Advice to the asker has more to it than a yes or a no, unless it says one.
            is_plain = restates and not _PERSONAL.search(question.asked)
            return is_plain or len(sentences) == 1 or facts.stance(sentences) is not None
        if _is_list(reply):
            return False
        span, is_narrow = facts.answering(sentences, question)
        if len(sentences) > 1 and facts.is_buried(span, sentences[0], question):
            return False
        most = _MOST_NEW_TERMS * (1 if span.text.isascii() else 3)
        return (
            is_narrow
            or len(sentences) == 1
            or len(terms_of(span.text).all - question.terms) <= most
        )

    def _narrowed(self, mark: Span, reply: _Reply) -> Span:
        """A marked sentence, such as "Answer: Tom gets $29 in change", is cut to its fact."""
        question = self._question
        if " " not in mark.text or reply.visible.endswith("{", 0, mark.start):
            return mark
        sentence = Sentence(reply.visible, mark.start or 0, mark.end or 0)
        if question.wants == "stance":
            return facts.stance([sentence]) or mark
        if question.wants == "number" or self._is_working(reply):
            return working.value_in(sentence, question) or mark
        return facts.answering([sentence], question)[0]

    def _chosen(self, reply: _Reply, *, cut_off: bool = False) -> choices.Chosen | None:
        question, options = self._question, self._question.options
        for mark in reversed(reply.marks):
            if chosen := choices.by_mark(mark, options):
                return chosen
        if last := self._mark(reply):
            narrowed = self._narrowed(last, reply)
            return choices.by_mark(narrowed, options) or choices.by_mention([narrowed], question)
        text = reply.visible.strip()
        start = reply.visible.find(text)
        if len(reply.sentences) <= 1 and "\n" not in text and len(text) < _LONGEST_CHAT:
            whole = Span(text, start, start + len(text))
            if chosen := choices.by_text(whole, options):
                return chosen
        if chosen := choices.by_label(reply.visible, options):
            return chosen
        if cut_off or not reply.sentences or self._stops_short(reply):
            return None
        if reply.calculates and (value := working.result(reply.sentences, question)):
            return choices.by_text(value, options) or choices.by_mention([value], question)
        spans = [sentence.part(0, len(sentence.text)) for sentence in reply.sentences]
        return choices.by_mention(spans[:_MOST_SENTENCES] + spans[_MOST_SENTENCES:][-2:], question)


def _is_list(reply: _Reply) -> bool:
    """Whether the answer is the list that it opens with, as opposed to a fact with notes below."""
    item = _LISTED.search(reply.visible)
    return (
        item is not None
        and reply.sentences[0].end >= item.start() - 3
        and (reply.sentences[0].start >= item.start() or reply.sentences[0].text.endswith(":"))
    )
