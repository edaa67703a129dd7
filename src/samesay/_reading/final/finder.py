"""Decides from the prompt and the response whether a row has a final answer, and finds each."""

import re
from dataclasses import dataclass

from samesay._lazy import lazy, regex
from samesay._reading.final import choices, facts, working
from samesay._reading.final.marks import Mark, find_marks
from samesay._reading.final.question import Question
from samesay._reading.final.sentence import CONCLUDES, Sentence
from samesay._reading.lists import is_list
from samesay._reading.reasoning import hide_reasoning
from samesay._reading.spans import Document, Span
from samesay._values import read_values

# A lone heading over prose is only a title.
_SECTIONS = regex(r"\n[ \t]*+(?:#{1,6} |\|.*\|)|\A#{1,6} .*+\n\s*+(?:[-*•]|\d\.) ")
_ITEM = regex(r"^[ \t]*+(?:[-*•]|\d{1,2}[.)]) ", re.MULTILINE)
_PERSONAL = regex(r"\b(?:i|we|my|our|me)\b")
# A name, a number or a formula, with no sentence around it.
_BARE = regex(r"[^\s*\\<#:：，。]*+(?: [A-Z\d][^\s*\\<#:]*+){0,4}")
_WORDY = regex(r"[^\W\d]{2} \(?[^\W\d]{2}|[^\x00-\u2e7f]|\w, | \w\w+ \S+ ")
_SECOND_THOUGHTS = regex(r"\b(?:wait|actually|correction|oops|mistake|re-?c[a-z]+)\b", re.I)
_CONCLUDING_LEAD = regex(r"\b(?:So|Therefore|Thus|Hence)\b[^\n]*:[\s$\\\[]*$")
_SOURCE_CODE = regex(r"```(?!python|output|\s|$)")
_NAMES_RESULT = regex(
    r"""(?:\bis|\bgives(?: us)?|\bget|:) (["'“][^"'“”]{1,40}["'”]|\S{1,40}?)\.?$"""
)
_FACTS = ("number", "time", "person", "place", "thing", "stance")
# Beyond these, an answer has so much else to say that it is checked claim by claim.
_LONGEST_CHAT = 1000
_LONGEST_YES_OR_NO = 700
_MOST_SENTENCES = 10
_MOST_NEW_TERMS = 10
_SHORTEST_WORKING = 30
_LONGEST_MARKED = 120
_LONGEST_CLOSING = 400


@dataclass(frozen=True)
class Final:
    """`choice` is the label of the option. An unfinished answer's `span` is where it stopped."""

    span: Span
    choice: str | None = None
    is_unfinished: bool = False
    is_worked: bool = False  # marked, or the result of working, as opposed to picked out of chat


@dataclass(frozen=True)
class _Reply:
    raw: str
    document: Document

    @lazy
    def visible(self) -> str:
        return hide_reasoning(self.raw)

    @lazy
    def marks(self) -> list[Mark]:
        return find_marks(self.raw, self.visible)

    @lazy
    def mark(self) -> Mark | None:
        """The last mark, unless the working goes on after it, as after "Answer: First add ..."."""
        if not self.marks or self.marks[-1].sentence is None:
            return self.marks[-1] if self.marks else None
        said = self.marks[-1].span
        after = self.visible[said.end :]
        is_opening = said.text.count(" ") > 3 or bool(_SECOND_THOUGHTS.search(after))
        goes_on = is_opening and working.has_calculation(after)
        return None if goes_on or len(said.text) > _LONGEST_MARKED else self.marks[-1]

    @lazy
    def sentences(self) -> list[Sentence]:
        spans = self.document.sentences
        return [Sentence(self.visible, span.start or 0, span.end or 0) for span in spans]

    @lazy
    def calculates(self) -> bool:
        return working.has_calculation(self.visible)

    @lazy
    def concludes(self) -> bool:
        """A lead-in such as "So the area is:" is no sentence, so it is sought before the last."""
        if len(self.sentences) < 2:
            return False
        last = self.sentences[-1]
        is_led = _CONCLUDING_LEAD.search(self.visible, max(last.start - 200, 0), last.start)
        return bool(CONCLUDES.match(last.text) or is_led)

    @lazy
    def stops_short(self) -> bool:
        is_several = len(self.sentences) > 1 or "\n" in self.visible.strip()
        return (
            is_several
            and len(self.visible) > _SHORTEST_WORKING
            and working.stops_short(self.visible)
        )

    @lazy
    def is_list(self) -> bool:
        """Whether the answer is the list that it opens with, and not a fact with notes below."""
        first, item = self.sentences[0], _ITEM.search(self.visible)
        if item and (first.start >= item.start() or first.text.endswith(":")):
            return not self.concludes
        lines = [line.strip() for line in self.visible.strip().split("\n")[:3]]
        return len(lines) > 1 and all(line[-1:].isalnum() and len(line) < 60 for line in lines)


class Finder:
    """For the answers to one prompt. Each comes as its text and its reading."""

    def __init__(self, prompt: str, question: str = "") -> None:
        self._question = Question(prompt, question)

    def decides(self, raw: str, document: Document) -> bool:
        """Whether a response of several claims is to be judged by its final answer alone."""
        reply, question = _Reply(raw, document), self._question
        if document.kind != "prose" or question.has_parts:
            return False
        if question.options and self._chosen(reply):
            return not question.wants_essay or reply.mark is not None
        if self._is_marked(reply):
            return True
        if self._is_plain_list(reply):
            return False
        if self._is_working(reply) or (question.options and reply.stops_short):
            final = self.find(raw, document)
            return final is not None and self._is_result(final, reply)
        return self._is_chat(reply)

    def find(self, raw: str, document: Document, *, cut_off: bool = False) -> Final | None:
        """None if the answer is to be compared whole."""
        question, reply = self._question, _Reply(raw, document)
        if document.kind in ("json", "blank"):
            return None
        if question.options and (chosen := self._chosen(reply, cut_off=cut_off)):
            text = "; ".join(f"{option.label}. {option.text}" for option in chosen.options)
            labels = ", ".join(option.label for option in chosen.options)
            return Final(Span(text, chosen.start, chosen.end), labels, is_worked=True)
        if document.kind == "refusal" or _BARE.fullmatch(raw.strip()):
            return None
        if reply.mark and (document.kind == "prose" or self._follows_code(reply)):
            return Final(self._narrowed(reply.mark, reply), is_worked=True)
        if document.kind == "code" or self._is_plain_list(reply):
            return None
        if (question.options or question.is_problem) and (
            reply.stops_short or (cut_off and not reply.concludes)
        ):
            return self._unfinished(reply)
        span = self._unmarked(reply)
        if cut_off and span and not (question.news(span.text) or question.wants == "stance"):
            return Final(span, is_unfinished=True)
        if span is None or not span.text.strip() or span.text == document.text.rstrip(".!。"):
            return None
        return Final(span, is_worked=self._is_working(reply))

    def _unfinished(self, reply: _Reply) -> Final:
        end = working.before_closing(reply.visible, self._question)
        done = [each for each in reply.sentences if each.end <= (end or 0)]
        has_result = done and "=" in done[-1].text and not self._question.options
        if has_result and (span := working.value_in(done[-1], self._question)):
            return Final(span, is_worked=True)
        return Final(working.last_line(reply.visible), is_unfinished=True)

    def _unmarked(self, reply: _Reply) -> Span | None:
        question, sentences = self._question, reply.sentences
        if question.wants == "stance":
            if said := facts.stance(sentences):
                return said
            concluded = reply.concludes and self._restates(sentences[-1])
            clause = facts.main_clause(sentences[-1 if concluded else 0], question)
            return clause.sentence.part(clause.start, clause.end) if len(sentences) > 1 else None
        if len(sentences) == 1 and not _WORDY.search(sentences[0].text):
            is_chain = (
                question.is_problem
                and "=" in sentences[0].text
                and re.match(r"\W*\d", sentences[0].text)
            )
            return working.value_in(sentences[0], question) if is_chain else None
        if self._is_working(reply):
            is_value = question.wants in ("number", "unknown", "open") or sentences[-1].values()
            if is_value and not (question.wants == "time" and "what day" in question.asked):
                return working.result(sentences, question)
            return facts.answering(sentences[-1:], question).span
        if question.wants in _FACTS and not reply.is_list:
            return facts.answering(sentences, question).span
        return self._concluded(reply)

    def _concluded(self, reply: _Reply) -> Span | None:
        """For a task that is no question: the "x" of a closing 'So the word is "x".'"""
        if self._question.wants != "unknown" or not self._question.prompt or not reply.concludes:
            return None
        last = reply.sentences[-1]
        found = _NAMES_RESULT.search(last.text)
        return last.part(*found.span(1)) if found else None

    def _is_plain_list(self, reply: _Reply) -> bool:
        is_steps = reply.calculates or reply.concludes
        return not is_steps and is_list(reply.raw, reply.document, self._question.asked)

    def _is_working(self, reply: _Reply) -> bool:
        question = self._question
        if not question.prompt:
            return reply.calculates and "=" in reply.visible
        is_worked_out = reply.concludes and reply.calculates
        if question.wants == "number" and (is_worked_out or question.is_mathematics):
            return True
        if question.wants in ("number", "time") and question.has_premises:
            return question.is_problem and (question.wants == "number" or len(reply.sentences) > 1)
        if question.wants in ("thing", "unknown") and is_worked_out:
            return question.has_premises or question.is_problem
        return question.is_problem and (reply.calculates or reply.concludes)

    def _is_result(self, final: Final, reply: _Reply) -> bool:
        """Whether unmarked working surely comes to this, as opposed to ending in a discussion."""
        question = self._question
        is_asked = question.wants in ("number", "time") or bool(question.options)
        if final.is_unfinished:
            return is_asked or (question.asked.endswith("?") and "=" in reply.visible)
        if is_asked and len(reply.document.text) <= _LONGEST_CLOSING:
            return True
        span, last = final.span, reply.sentences[-1]
        if span.text.count(" ") > _MOST_NEW_TERMS or _SOURCE_CODE.search(reply.raw):
            return False
        if reply.stops_short or (is_asked and reply.sentences[0].end >= (span.end or 0)):
            return is_asked or reply.stops_short
        values = read_values(span.text)
        is_new = not values or not all(map(question.gives, values))
        is_stated = reply.concludes or (is_new and (is_asked or "=" in last.text))
        return is_stated and len(reply.visible[span.end :].strip()) <= _LONGEST_CLOSING // 2

    def _follows_code(self, reply: _Reply) -> bool:
        """A mark below a program that was only the way to the answer."""
        start = reply.mark.span.start if reply.mark else 0
        fences = reply.visible.count("```", 0, start)
        return fences > 0 and fences % 2 == 0 and not self._question.wants_essay

    def _is_marked(self, reply: _Reply) -> bool:
        question, mark = self._question, reply.mark
        if mark is None:
            return False
        if mark.sentence is None:
            boxed = {each.span.text for each in reply.marks if each.sentence is None}
            return len(boxed) == 1 or question.wants != "open"
        after = reply.visible[mark.span.end :].strip()
        if question.wants == "open":
            return len(after) < 10 and mark.span.text.count(" ") < 4 and not question.wants_essay
        is_last = len(after) <= _LONGEST_CLOSING
        return is_last or self._is_working(reply) or self._is_chat(reply)

    def _is_chat(self, reply: _Reply) -> bool:
        question, sentences = self._question, reply.sentences
        if question.wants not in _FACTS:
            return len(reply.document.text) <= _LONGEST_CLOSING and bool(self._concluded(reply))
        is_reasoned = reply.concludes and question.has_premises
        is_long = len(reply.document.text) > _LONGEST_CHAT or len(sentences) > _MOST_SENTENCES
        if (is_long or _SECTIONS.search(reply.visible.lstrip())) and not is_reasoned:
            return False
        if question.wants == "stance":
            if len(sentences) == 1 or facts.stance(sentences):
                return is_reasoned or len(reply.document.text) <= _LONGEST_YES_OR_NO
            # Advice to the asker has more to it than a yes or a no, unless it says one.
            restates = self._restates(sentences[0]) or (
                reply.concludes and self._restates(sentences[-1])
            )
            return restates and not _PERSONAL.search(question.asked)
        if (
            reply.is_list
            or "```" in reply.raw
            or (len(sentences) > 1 and facts.is_buried(sentences[0], question))
        ):
            return False
        span, is_narrow = facts.answering(sentences, question)
        most = _MOST_NEW_TERMS * (1 if span.text.isascii() else 3)
        return is_narrow or len(sentences) == 1 or len(question.news(span.text)) <= most

    def _restates(self, sentence: Sentence) -> bool:
        asked = self._question.terms
        return 3 * len(asked & self._question.terms_in(sentence.text)) >= 2 * len(asked) > 0

    def _narrowed(self, mark: Mark, reply: _Reply) -> Span:
        """A marked sentence, such as "Answer: Tom gets $29 in change", is cut to its fact."""
        question, sentence = self._question, mark.sentence
        if sentence is None or " " not in mark.span.text:
            return mark.span
        if question.wants == "stance":
            return facts.stance([sentence]) or mark.span
        if question.wants == "number" or self._is_working(reply):
            is_wordy = _WORDY.search(sentence.text) or re.match(r"\W*\d[^=]*= ", sentence.text)
            return (working.value_in(sentence, question) if is_wordy else None) or mark.span
        return facts.answering([sentence], question).span if question.wants in _FACTS else mark.span

    def _chosen(self, reply: _Reply, *, cut_off: bool = False) -> choices.Chosen | None:
        question, options = self._question, self._question.options
        for mark in reversed(reply.marks):
            if chosen := choices.by_mark(mark.span, options):
                return chosen
        if reply.mark:
            said = self._narrowed(reply.mark, reply)
            return choices.by_value(said, question) or choices.by_mention([said], question)
        text = reply.visible.strip()
        start = reply.visible.find(text)
        if chosen := choices.by_value(Span(text, start, start + len(text)), question):
            return chosen
        is_unfinished = cut_off or reply.stops_short
        if chosen := choices.by_label(reply.visible, options, is_unfinished=is_unfinished):
            return chosen
        if is_unfinished or not reply.sentences:
            return None
        if reply.calculates and (value := working.result(reply.sentences, question)):
            return choices.by_value(value, question) or choices.by_mention([value], question)
        ends = reply.sentences[:_MOST_SENTENCES] + reply.sentences[_MOST_SENTENCES:][-2:]
        spans = [sentence.whole for sentence in ends]
        return choices.by_mention(spans, question) or choices.by_wording(spans[-1], question)
