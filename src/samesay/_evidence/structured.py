"""Whether two lists, JSON answers, tool calls or programs are the same."""

from dataclasses import dataclass
from functools import cache, lru_cache, partial

from samesay._evidence.answers import Answer
from samesay._evidence.records import Alignment, SameText, agreement, align, leaf_text, leaves_of
from samesay._reading import Document, Leaf
from samesay._reading.code import Code, find_code, read_program
from samesay._reading.leaves import Nested, nested_leaves
from samesay._reading.lists import asks_for_list, asks_for_order, is_bare, may_have_items, read_list
from samesay._reading.words import normalised_answer
from samesay._values import compare_answers

# About as many fragments as differ when one line of a program is rewritten.
_A_LINE = 30


@dataclass(frozen=True)
class Structured:
    """From 0 to 1: how much the two have in common, and how far their worst part agrees."""

    overlap: float
    meaning: float


def compare_structured(
    first: Answer, second: Answer, question: str, same_text: SameText
) -> Structured | None:
    """None if the two are not lists, JSON, tool calls or code.

    `same_text` says how surely two items, or two values that are free text, mean the same.
    """
    if calls_tools(first) != calls_tools(second):
        return Structured(0.0, 0.0)
    codes = code_of(first, question), code_of(second, question)
    if any(codes):
        # The other answer may be the same code without its fence.
        bare = Code(first.raw.strip(), ""), Code(second.raw.strip(), "")
        return compare_code(codes[0] or bare[0], codes[1] or bare[1], question)
    if not any(each.leaves or may_have_items(each.text, each.clauses) for each in (first, second)):
        return None
    same_text = cache(same_text)
    found = align_answers(first, second, question, same_text)
    if found is None:
        return None
    is_prose = not first.leaves and not second.leaves and not asks_for_order(question)
    # "x = 2 and x = 3" is one solution, and "1 hour and 5 minutes" one value.
    if is_prose and compare_answers(first.text, second.text, prompt=question) == "same":
        return Structured(1.0, 1.0)
    parts = [agreement(*pair, same_text) for pair in found.pairs]
    parts += [0.0] * (len(found.extra) + sum(map(len, found.lacking.values())))
    return Structured(sum(parts) / len(parts), min(parts)) if parts else Structured(1.0, 1.0)


def align_answers(
    own: Answer, other: Answer, question: str, same_text: SameText
) -> Alignment | None:
    """None unless both are JSON, or both are lists. A lone item may be part of a list."""
    sides: list[Nested] = []
    is_marked = False
    for answer in (own, other):
        if (side := _structure(answer, question)) is None:
            return None
        sides.append(side[0])
        is_marked |= side[1]
    agree = partial(agreement, same_text=same_text)
    is_asked, is_ordered = asks_for_list(question), asks_for_order(question)
    sizes = [_items(side) for side in sides]
    # Numbers that no "and" joins are a vector or a sequence, unless a list was asked for.
    is_vector = all(sizes) and not is_asked and all(map(_is_numeric, sides))
    if own.leaves and other.leaves:
        return align(sides[0], sides[1], is_ordered or is_vector, agree)
    if not min(sizes) or max(sizes) < 2:
        return None
    # Unasked, the "and" of "a poet and singer" or "protect and support it" joins no items.
    texts = [leaf_text(leaf) for side in sides for leaf in leaves_of(side)]
    are_lines = len(own.clauses) > 1 and len(other.clauses) > 1
    if not (is_ordered or are_lines or all(is_bare(text, is_asked) for text in texts)):
        return None
    is_ordered |= is_vector and not is_marked and max(sizes) > 2
    found = align(sides[0], sides[1], is_ordered, agree)
    agreeing = sum(agree(*pair) > 0.5 for pair in found.pairs)
    if min(sizes) == 1:
        # Otherwise the one phrase may stand for them all, as "the Baltic states" does.
        are_names = all(text[:1].isupper() and not text.split()[-1].islower() for text in texts)
        are_people = is_marked and are_names and "who" in question.lower().split()
        return found if agreeing and (is_asked or are_people) else None
    # "Austin, Texas, USA" is one place, and its parts have capitals.
    has_nouns = any(map(str.islower, texts))
    is_series = max(sizes) > 2 and (agreeing == max(sizes) or (has_nouns and agreeing > 1))
    is_list = is_marked or is_asked or is_ordered or is_series
    return found if is_list else None


def calls_tools(answer: Answer) -> bool:
    return next(iter(answer.leaves), "").startswith("tool_calls[")


# An answer is compared with each of the others.
@lru_cache(maxsize=32)
def code_of(answer: Answer, question: str) -> Code | None:
    if answer.kind not in ("code", "prose"):
        return None
    code = find_code(answer.raw, answer.kind == "code", question)
    # A final answer that was taken out of the text is compared in place of it.
    is_extracted = code and answer.kind == "prose" and 2 * len(answer.text) < len(code.source)
    return None if is_extracted else code


def compare_code(first: Code, second: Code, question: str) -> Structured:
    # A block that names no language is taken to be in that of the other.
    one, two = (
        read_program(Code(code.source, code.language or other.language), question)
        for code, other in ((first, second), (second, first))
    )
    if one.tree == two.tree:
        return Structured(1.0, 1.0)
    if not one.fragments & two.fragments:
        return Structured(0.0, 0.0)
    # Not a share: one difference breaks a long program as surely as a short one.
    differing = (one.fragments - two.fragments).total() + (two.fragments - one.fragments).total()
    return Structured(_A_LINE / (_A_LINE + max(differing, 1)), 0.0)


def items_of(answer: Answer, question: str) -> frozenset[str]:
    """The items of a list or of a flat JSON array, in one spelling. Empty for any other answer."""
    structure, _ = _structure(answer, question) or ([], False)
    leaves = leaves_of(structure) if _items(structure) else ()
    return frozenset(normalised_answer(leaf_text(leaf)) for leaf in leaves)


@lru_cache(maxsize=32)
def _structure(answer: Answer, question: str) -> tuple[Nested, bool] | None:
    """The answer's leaves or items, and whether more than commas set them apart."""
    if answer.leaves:
        return nested_leaves(answer.text, answer.leaves), True
    reading = Document("prose", answer.text, answer.sentences, answer.clauses)
    listing = read_list(answer.raw, reading, question) if answer.kind == "prose" else None
    if listing is None:
        return None
    items = enumerate(listing.items)
    return [Leaf(f"[{i}]", item.text, item) for i, item in items], listing.is_marked


def _is_numeric(node: Nested) -> bool:
    return all(leaf_text(leaf).strip("-").replace(".", "").isdigit() for leaf in leaves_of(node))


def _items(node: Nested) -> int:
    """How many a flat list has. Anything else has none."""
    members = node if isinstance(node, list) else []
    return len(members) * all(isinstance(member, Leaf) for member in members)
