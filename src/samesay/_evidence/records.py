"""Pairs the leaves of two JSON answers or lists, and says whether two leaves agree."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal

from samesay._reading import Leaf
from samesay._reading.leaves import Nested, leaf_value_text
from samesay._reading.words import normalised_answer, terms_of
from samesay._values import compare_answers

# From two texts to how surely they mean the same, from 0 to 1.
SameText = Callable[[str, str], float]
Agreement = Callable[[Leaf, Leaf], float]

# A string of this many words is free text, which is never the same to the letter.
_FREE_TEXT = 5
# A tool takes a query or a command by the letter, so it needs more words to be a message.
_FREE_ARGUMENT = 9
# Items that are not written alike are compared each with each, up to this many pairs.
_MOST_PAIRS = 36
# A value that more records than this share does not tell which is which.
_COMMON = 50
_ORDERED_KEY = re.compile(
    r"steps|route|path|stops|waypoints|rank|order$|ordered|sorted|sequence|pipeline|^arg[sv]$"
    r"|command|^cmd$|messages|moves|instructions|itinerary|priorit|sort_?by|order_?by",
    re.IGNORECASE,
)
_SET_KEY = re.compile(r"(?:^|_)ids$|Ids$|years$|ports$|codes$|numbers$")
_EXACT_KEY = re.compile(
    r"(?:^|_)(?:id|key|token|password|sku|version|path|url|file(?:name)?)$|Id$"
    r"|^tool_calls\[\d+\]\.name$"
)
_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,99})(?:\.\d{1,99})?(?:[eE][-+]?\d{1,4})?")
_IDENTIFIER = re.compile(
    r"0\d++|\d++(?:\.\d++){2,}|(?=[^\s\d]*+\d)[A-Za-z#]\S*+|\S*?(?:[_@\\]|[A-Za-z][/.][A-Za-z]{2})\S*+"
)
_CODE_SIGNS = re.compile(r"[=<>{}|*\\_]|\w\(|(?:^| )(?:--?[a-z]|[/~.]+\w)")


@dataclass
class Alignment:
    """`pairs` stand in the same place. The other answer lacks `extra`, and alone has `lacking`.

    `lacking` is by where each part would stand in this answer.
    """

    pairs: list[tuple[Leaf, Leaf]] = field(default_factory=list)
    extra: list[Leaf] = field(default_factory=list)
    lacking: dict[str, list[Leaf]] = field(default_factory=dict)


def align(own: Nested, other: Nested, ordered: bool, agree: Agreement) -> Alignment:
    """Members of an object pair by key, and those of an array by likeness unless `ordered`."""
    found = Alignment()

    def visit(own: Nested, other: Nested, place: str, key: str, in_array: bool) -> None:
        if isinstance(own, dict) and isinstance(other, dict):
            for name in own:
                if name in other:
                    visit(own[name], other[name], f"{place}.{name}", name, False)
                elif not _is_empty(own[name]):
                    found.extra += leaves_of(own[name])
            for name in other:
                if name not in own and not _is_empty(other[name]):
                    found.lacking[f"{place}.{name}"] = list(leaves_of(other[name]))
        elif isinstance(own, list) and isinstance(other, list):
            in_order = key != "tool_calls" and (ordered or _is_sequence(own, key, in_array))
            partner = dict(enumerate(range(min(len(own), len(other))))) if in_order else None
            partner = partner or _partners(own, other, agree)
            for i, member in enumerate(own):
                if i in partner:
                    visit(member, other[partner[i]], f"{place}[{i}]", key, True)
                else:
                    found.extra += leaves_of(member)
            if left := sorted(set(range(len(other))) - set(partner.values())):
                found.lacking[f"{place}[]"] = list(leaves_of([other[j] for j in left]))
        elif isinstance(own, Leaf) and isinstance(other, Leaf):
            found.pairs.append((own, other))
        else:
            found.extra += leaves_of(own)
            found.lacking[place] = list(leaves_of(other))

    visit(own, other, "", "", False)
    return found


def leaves_of(node: Nested) -> Iterator[Leaf]:
    if isinstance(node, Leaf):
        yield node
    else:
        for member in node.values() if isinstance(node, dict) else node:
            yield from leaves_of(member)


def plain_agreement(leaf: Leaf, other: Leaf) -> float | None:
    """None for list items and free text, of which only their meaning can tell."""
    first, second = leaf_text(leaf), leaf_text(other)
    if first == second:
        return 1.0
    are_items = is_item(leaf) and is_item(other)
    are_strings = isinstance(leaf.value, str) and isinstance(other.value, str)
    if not are_items and are_strings and _EXACT_KEY.search(leaf.path):
        return 0.0
    if _NUMBER.fullmatch(first) and _NUMBER.fullmatch(second):
        # A program will read these, so 3.14 is not 3.14159.
        return float(Decimal(first) == Decimal(second))
    is_literal = _is_literal(first) or _is_literal(second)
    if is_literal and not are_items:
        return 0.0
    if any(isinstance(each.value, bool | list | dict | None) for each in (leaf, other)):
        return float(first.casefold() == second.casefold())
    if by_value := compare_answers(first, second):
        return float(by_value == "same")
    if first.casefold().rstrip(".") == second.casefold().rstrip("."):
        return 1.0
    if is_literal:
        return 0.0
    if are_items:
        short, long = sorted(map(normalised_answer, (first, second)), key=len)
        # "Williams" is no plural of "William".
        is_plural = long in (f"{short}s", f"{short}es") and (first.islower() or second.islower())
        return 1.0 if short == long or is_plural else None
    one, two = terms_of(first), terms_of(second)
    is_argument = leaf.path.startswith("tool_calls[")
    size = max(len(first.split()), len(second.split()))
    is_free = size >= (_FREE_ARGUMENT if is_argument else _FREE_TEXT)
    is_negation = one.negated != two.negated and len(one.all ^ two.all) <= 2
    has_rival = one.specifics - two.all and two.specifics - one.all
    # The same words in another order say who does what to whom, which a model may not notice.
    is_swap = one.all == two.all and one.order != two.order
    is_swap = is_swap and (is_argument or len(one.specifics) > 1)
    return None if is_free and not (is_negation or has_rival or is_swap) else 0.0


def agreement(leaf: Leaf, other: Leaf, same_text: SameText) -> float:
    plain = plain_agreement(leaf, other)
    return same_text(leaf_text(leaf), leaf_text(other)) if plain is None else plain


def leaf_text(leaf: Leaf) -> str:
    return " ".join(leaf_value_text(leaf.value).split())


def is_item(leaf: Leaf) -> bool:
    """Of a list, or of an array that is the whole answer."""
    return leaf.path.startswith("[") and leaf.path[1:-1].isdigit()


def _is_literal(text: str) -> bool:
    """An identifier, a path or a piece of code, in which any character may matter."""
    return bool(_IDENTIFIER.fullmatch(text[:200]) or (" " in text and _CODE_SIGNS.search(text)))


def _is_empty(node: Nested) -> bool:
    """A key that is null says no more than one that is left out."""
    return isinstance(node, Leaf) and node.value is None


def _is_sequence(members: Sequence[Nested], key: str, in_array: bool) -> bool:
    """Steps, rows and coordinates mean something else in another order. Tags and records do not."""
    if in_array or _ORDERED_KEY.search(key):
        return True
    values = [member.value for member in leaves_of(list(members))]
    is_numeric = all(type(value) in (int, float) for value in values)
    has_records = any(isinstance(member, dict) for member in members)
    # Of an array that is the whole answer, the question tells.
    is_whole = not key and all(isinstance(member, Leaf) for member in members)
    return is_numeric and not has_records and not is_whole and not _SET_KEY.search(key)


def _partners(own: Sequence[Nested], other: Sequence[Nested], agree: Agreement) -> dict[int, int]:
    """For each member, the one that it most resembles and that no closer one has taken."""
    ours, theirs = ([Counter(_marks(member)) for member in side] for side in (own, other))
    partner: dict[int, int] = {}
    free = dict.fromkeys(range(len(other)))

    def take(scores: dict[tuple[int, int], float]) -> None:
        for i, j in sorted(scores, key=lambda pair: (-scores[pair], pair)):
            if i not in partner and j in free:
                partner[i] = j
                del free[j]

    copies = defaultdict(list)
    for j in reversed(free):
        copies[frozenset(theirs[j].items())].append(j)
    for i, marks in enumerate(ours):
        if same := copies[frozenset(marks.items())]:
            take({(i, same.pop()): 1})

    holders = defaultdict(list)
    for j in free:
        for mark in theirs[j]:
            holders[mark].append(j)
    shared: dict[tuple[int, int], float] = defaultdict(float)
    for i in (i for i in range(len(own)) if i not in partner):
        for mark in ours[i]:
            for j in holders[mark] if len(holders[mark]) <= _COMMON else ():
                shared[i, j] += 1 / len(holders[mark])
    left = [i for i in range(len(own)) if i not in partner]
    if len(left) * len(free) <= _MOST_PAIRS:
        for i, j in ((i, j) for i in left for j in free):
            if score := _likeness(own[i], other[j], agree):
                shared[i, j] += score
    take(shared)
    # What is left of each stands in the place of what is left of the other.
    left = [i for i in left if i not in partner]
    return partner | dict(zip(left, free, strict=False))


def _likeness(own: Nested, other: Nested, agree: Agreement) -> float:
    if isinstance(own, Leaf) and isinstance(other, Leaf):
        return agree(own, other)
    if not isinstance(own, dict) or not isinstance(other, dict):
        return 0.0
    members = ((own[key], other[key]) for key in own if key in other)
    leaves = ((a, b) for a, b in members if isinstance(a, Leaf) and isinstance(b, Leaf))
    return sum(plain_agreement(a, b) or 0.0 for a, b in leaves)


def _marks(node: Nested, place: str = "", in_array: bool = False) -> Iterator[tuple[str, str]]:
    """Each value with the keys that lead to it, and with its position where that counts."""
    if isinstance(node, Leaf):
        yield place, leaf_text(node)
    elif isinstance(node, dict):
        for key, member in node.items():
            yield from _marks(member, f"{place}.{key}")
    else:
        in_order = _is_sequence(node, place.rpartition(".")[2], in_array or not place)
        for i, member in enumerate(node):
            yield from _marks(member, f"{place}[{i}]" if in_order else place, True)
