"""Holds a claim against the fields of records: yes or no, left open, and weekly hours."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal

from samesay._evidence.index import stems
from samesay._reading.hours import Stated, Week, stated_hours, written_hours
from samesay._reading.passages import Field, Passage
from samesay._reading.words import tokens

_WORD = re.compile(r"[^\W_]+")
_DENIAL = re.compile(
    r"\b(?:not(?! only| just)|no|never|neither|nor|cannot|without|lack\w*|absence|non|out of"
    r"|\w+n['’]t)\b",
    re.IGNORECASE,
)
_DENIED_AFTER = re.compile(
    r"\b(?:(?:is|are|was|were|has|have)(?: \w+)?(?: not|n['’]t| un(?:available|supported))"
    r"|cannot|can['’]t)\b|^\w*(?::| is) (?:no|none|false|not)\b",
    re.IGNORECASE,
)
# Where the reach of a "not" ends.
_SCOPE = re.compile(
    r"[;.] |\b(?:but|though|although|while|whereas|however|yet|despite|because|making|which)\b"
    r"|(?:,|\band) (?=(?:it|they|there|the|is|has|have|does|do|offers?|provides?|accepts?)\b)",
    re.IGNORECASE,
)
_CONCESSION = re.compile(r"(?:While|Although|Though|Despite|Even though) .*, (?!(?:and|or|nor) )")
_LEFT_OPEN = re.compile(r"\b(?:unknown|unclear|unspecified|null|not (?:known|listed|provided))\b")
_FILLERS = stems("available enabled allowed accepts offers supports includes flag status good")
_LEAST_MENTION = 0.5


@dataclass(frozen=True)
class Finding:
    """A field that the claim speaks of. `start` and `end` are in the claim's text."""

    passage: Passage
    outcome: Literal["agrees", "differs", "unknown"]
    strength: float
    start: int
    end: int
    instead: str | None = None

    def denied(self) -> "Finding":
        """For an answer that denies the claim."""
        if self.outcome == "unknown":
            return self
        if self.outcome == "differs":
            return replace(self, outcome="agrees", instead=None)
        return replace(self, outcome="differs", instead=self.passage.text)


def check_fields(claim: str, about: str, passages: Sequence[Passage]) -> list[Finding]:
    """`about` is text that may name the record where the claim does not."""
    fields = [(passage, passage.field) for passage in passages if passage.field]
    if not fields:
        return []
    said, around, places = stems(claim), stems(about), _places(claim)

    def named(field: Field) -> tuple[float, ...]:
        names = stems(field.record), stems(field.group)
        return tuple(
            len(name & text) / max(len(name), 1) for text in (said, around) for name in names
        )

    rivals: dict[str, list[tuple[tuple[float, ...], list[Finding]]]] = {}
    for passage, field in fields:
        if field.week:
            found = [_check_hours(stated, field.week, passage) for stated in stated_hours(claim)]
        else:
            found = list(_check_state(claim, places, passage, field))
        rivals.setdefault(field.key, []).append((named(field), found))
    findings = []
    for records in rivals.values():
        best = max(name for name, _ in records)
        meant = [found for name, found in records if name == best]
        # Where the claim may mean any of several records, one that agrees is enough.
        if len(meant) == 1 or all(meant):
            findings += min(meant, key=lambda found: sum(f.outcome != "agrees" for f in found))
    return findings or list(_check_groups(claim, places, passages))


def about_own_records(claim: str, passages: Sequence[Passage]) -> tuple[int, ...]:
    """The places of all passages but the fields of other records like the one that is named.

    A value that belongs to another record must not pass for this one's.
    """
    said = stems(claim)
    fields = [passage.field for passage in passages if passage.field]
    names = {field.record: stems(field.record) for field in fields}
    meant = {record for record, name in names.items() if name and name <= said}
    # "Item 7 costs 12" has the words of Item 12 too, but not in a row.
    in_a_row = f" {' '.join(tokens(claim))} "
    meant = {name for name in meant if f" {' '.join(tokens(name))} " in in_a_row} or meant
    keys = {field.key for field in fields if field.record in meant}
    # A record may be named in part, by any word that the meant ones lack.
    own = {s for s in said.difference(*(names[record] for record in meant)) if not s.isdigit()}
    others = {f.record for f in fields if f.key in keys and names[f.record].isdisjoint(own)}
    others -= meant | {""}
    return tuple(k for k, p in enumerate(passages) if not (p.field and p.field.record in others))


def _places(claim: str) -> dict[str, tuple[int, int]]:
    """Each stem of the claim, and of two words joined, since "take-out" is "takeout"."""
    words = list(_WORD.finditer(claim))
    places: dict[str, tuple[int, int]] = {}
    for first, last in [*zip(words, words, strict=True), *pairwise(words)]:
        if not stems(first[0]):
            continue
        for stem in stems(first[0] if first is last else first[0] + last[0]):
            # A name, as in "State Street", is less likely to be the field than a plain word is.
            if stem not in places or claim[places[stem][0]].isupper():
                places[stem] = first.start(), last.end()
    return places


def _check_state(
    claim: str, places: dict[str, tuple[int, int]], passage: Passage, field: Field
) -> Iterator[Finding]:
    key = stems(field.key) - _FILLERS or stems(field.key)
    if (joined := stems(field.key.replace(" ", ""))) & places.keys():
        key = joined
    found = sorted(places[stem] for stem in key if stem in places)
    if field.state == "value" or not found:
        return
    start, end = found[0][0], found[-1][1]
    strength = (len(found) / len(key)) ** 2
    if field.group and stems(field.group).isdisjoint(places) and len(key) == 1:
        is_name = start > 0 and claim[start:end].istitle()
        strength *= 0.3 if is_name or claim[end:].startswith(" of ") else 0.8
    if strength < _LEAST_MENTION:
        return
    if field.state == "unknown":
        is_open = _LEFT_OPEN.search(claim)
        yield Finding(passage, "agrees" if is_open else "unknown", strength, start, end)
    elif _is_denied(claim, start, end) == (field.state == "no"):
        yield Finding(passage, "agrees", strength, start, end)
    else:
        yield Finding(passage, "differs", strength, start, end, passage.text)


def _check_groups(
    claim: str, places: dict[str, tuple[int, int]], passages: Sequence[Passage]
) -> Iterator[Finding]:
    """To deny a group, such as `parking`, is to deny each field in it."""
    if len({passage.field.record for passage in passages if passage.field}) > 1:
        return
    for passage in passages:
        if passage.field and passage.field.state == "yes":
            for stem in stems(passage.field.group.rpartition(" ")[2]) & places.keys():
                if _is_denied(claim, *places[stem]):
                    yield Finding(passage, "differs", 0.8, *places[stem], passage.text)


def _is_denied(claim: str, start: int, end: int) -> bool:
    if (opening := _CONCESSION.match(claim)) and opening.end() <= start:
        claim, start, end = claim[opening.end() :], start - opening.end(), end - opening.end()
    before, after = _SCOPE.split(claim[:start])[-1], _SCOPE.split(claim[end:])[0]
    return bool(_DENIAL.search(before + claim[start:end]) or _DENIED_AFTER.search(after))


def _check_hours(stated: Stated, week: Week, passage: Passage) -> Finding:
    wrong = [day for day in sorted(stated.days) if not stated.fits(week.get(day, ()))]
    if not stated.days and not any(map(stated.fits, week.values())):
        wrong = sorted(week)
    if not wrong:
        return Finding(passage, "agrees", 1.0, stated.start, stated.end)
    instead = written_hours(week[wrong[0]]) if wrong[0] in week else None
    return Finding(passage, "differs", 1.0, stated.start, stated.end, instead)
