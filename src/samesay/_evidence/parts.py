"""A long answer that is JSON, a list or code, held against its sources part by part."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from samesay._arrays import ENTAILS
from samesay._evidence.answers import Answer, Answers, with_question
from samesay._evidence.inference import Inference
from samesay._evidence.records import Alignment, is_item, leaf_text, plain_agreement
from samesay._evidence.structured import align_answers, calls_tools, code_of, compare_code, items_of
from samesay._evidence.verdicts import SUPPORTS, Verdicts
from samesay._reading import Leaf, Span
from samesay._reading.lists import asks_for_examples
from samesay._results import Notice

# JSON and lists are meant to be whole, so what one leaves out it all but denies.
_LEFT_OUT = (0.0, 0.1, 0.9)
_LONGEST_QUOTE = 200

# A claim's verdict from one source, and the source's words for it.
_Finding = tuple[Sequence[float], Span | None]


@dataclass(frozen=True)
class Omission:
    """What the response lacks, and how many of the samples that were `drawn` have it."""

    text: str
    samples: int
    drawn: int

    @property
    def risk(self) -> float:
        """As for a claim that these samples contradict."""
        return (self.samples / (self.drawn + 0.5)) ** 2

    @property
    def notice(self) -> Notice:
        have = f"{self.samples} of {self.drawn} samples have"
        return Notice("omission", f"the response lacks what {have}: {self.text}")


def compare_parts(
    found: Verdicts, owner: Answer | None, question: str, inference: Inference, gate: str
) -> None:
    """Settles the sources that have the owner's structure, and takes them out of `found.prose`."""
    if owner is None or owner.claims != owner.clauses or not _has_parts(owner, question):
        return
    comparer = _Comparer(owner, question, inference, gate != "words")
    lists = {j: items_of(source, question) for j, source in found.prose.items()}
    # A list that no other source repeats is not meant to be complete.
    repeats = Counter(() if asks_for_examples(question) else lists.values())
    known: dict[str, list[_Finding] | None] = {}
    for j, source in list(found.prose.items()):
        if source.raw not in known:
            known[source.raw] = comparer.findings(source, is_complete=repeats[lists[j]] > 1)
        for i, (verdict, quote) in enumerate(known[source.raw] or ()):
            found.prose.pop(j, None)
            found.values[i, j] = verdict
            if quote:
                found.quotes[i, j] = quote, quote


def omission(answers: Answers) -> Omission | None:
    """The key, record or item that most samples have and the response lacks, if there is one."""
    response, question = answers.response, answers.question
    if answers.form != "long" or response.kind == "code" or not _has_parts(response, question):
        return None
    if not response.leaves and asks_for_examples(question):
        return None
    lacking: dict[str, list[str]] = defaultdict(list)
    for sample in answers.samples:
        aligned = align_answers(response, sample, question, lambda first, second: 0.0)
        if aligned is None or _is_reshaped(aligned):
            continue
        for place, leaves in aligned.lacking.items():
            if response.leaves and not is_item(leaves[0]):
                lacking[place].append("; ".join(leaf.span.text for leaf in leaves))
            else:
                for name, item in {leaf_text(x).casefold(): leaf_text(x) for x in leaves}.items():
                    lacking[name].append(item)
    texts = min(map(sorted, lacking.values()), key=lambda own: (-len(own), own), default=[])
    if 2 * len(texts) <= answers.drawn:
        return None
    text = Counter(texts).most_common(1)[0][0]
    text = text if len(text) <= _LONGEST_QUOTE else f"{text[:_LONGEST_QUOTE]}…"
    return Omission(text, len(texts), answers.drawn)


def _has_parts(answer: Answer, question: str) -> bool:
    return answer.kind in ("json", "code") or len(items_of(answer, question)) > 1


def _is_reshaped(aligned: Alignment) -> bool:
    """With no key in common, the two may still say the same, and are read as text."""
    return not aligned.pairs and not any(leaf.value in ([], {}) for leaf in aligned.extra)


@dataclass(frozen=True)
class _Comparer:
    owner: Answer
    question: str
    inference: Inference
    has_nli: bool

    def findings(self, source: Answer, *, is_complete: bool) -> list[_Finding] | None:
        """For each claim, the verdict on its worst part. None if the source must be read."""
        owner, question = self.owner, self.question
        if calls_tools(owner) and not calls_tools(source):
            return [(_LEFT_OUT, None)] * len(owner.claims)
        if code := code_of(owner, question):
            theirs = code_of(source, question)
            if not theirs or not compare_code(code, theirs, question).meaning:
                return None
            whole = Span(source.text, source.clauses[0].start, source.clauses[-1].end)
            return [(SUPPORTS, whole)] * len(owner.claims)
        aligned = align_answers(owner, source, question, self._same_item)
        if aligned is None or _is_reshaped(aligned):
            return None
        parts: dict[Span, list[_Finding]] = defaultdict(list)
        for leaf, other in aligned.pairs:
            parts[leaf.span].append((self._verdict(leaf, other), other.span))
        for leaf in aligned.extra:
            parts[leaf.span].append((_LEFT_OUT, None))
        if owner.leaves:
            # Only a null that the source leaves out has no part.
            own = [parts[claim] or [(SUPPORTS, None)] for claim in owner.claims]
        else:
            own = [
                [f for span in parts if _overlap(span, c) for f in parts[span]]
                for c in owner.claims
            ]
            # "There are three of them:" holds if its items do.
            if not own[0] and all(f[0][ENTAILS] > 0.5 for each in own for f in each):
                own[0] = [(SUPPORTS, aligned.pairs[0][1].span)] if aligned.pairs else []
        if not all(own):
            return None
        worst = [min(each, key=lambda finding: finding[0][ENTAILS]) for each in own]
        is_settled = is_complete or all(verdict[ENTAILS] > 0.5 for verdict, _ in worst)
        return worst if is_settled or (owner.leaves and source.leaves) else None

    def _verdict(self, leaf: Leaf, other: Leaf) -> Sequence[float]:
        same, own, said = plain_agreement(leaf, other), leaf_text(leaf), leaf_text(other)
        if same is None and is_item(leaf):
            same = self._same_item(own, said)
        if same is not None:
            return same, 0.0, 1 - same
        if self.has_nli:
            return list(self.inference.classify([(said, own)])[0])
        terms = self.inference.terms(own).all
        held = len(terms & self.inference.terms(said).all) / max(len(terms), 1)
        return held**2, 1 - held**2, 0.0

    def _same_item(self, first: str, second: str) -> float:
        one, two = self.inference.terms(first), self.inference.terms(second)
        if not self.has_nli or one.order == two.order:
            return float(one.order == two.order != ())
        first, second = with_question(self.question, first), with_question(self.question, second)
        verdicts = self.inference.classify([(first, second), (second, first)])
        return float(verdicts[:, ENTAILS].min() > 0.5)


def _overlap(first: Span, second: Span) -> bool:
    return (first.start or 0) < (second.end or 0) and (second.start or 0) < (first.end or 0)
