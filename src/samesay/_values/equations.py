"""Whether two parsed answers are the same expression, equation, interval, tuple or solutions."""

from collections.abc import Sequence
from itertools import product

from samesay._values.comparing import all_same, compare_amounts
from samesay._values.formulas import Node
from samesay._values.value import Amount, Verdict
from samesay._values.working import POINTS, are_close, is_moderate, symbols, value_at

_MAX_ITEMS = 24
_INFINITY = Node("∞")
_MINUS_INFINITY = Node("-", (_INFINITY,))
_FLIPPED = {"<": ">", ">": "<", "<=": ">=", ">=": "<=", "=": "=", "≠": "≠"}
_STRUCTURES = frozenset({"list", "set", "tuple", "relation", "named"})


def compare_formulas(a: Node, b: Node) -> Verdict | None:
    if a == b:
        return "same"
    if a.op == b.op == "relation":
        verdict = _relations(a, b)
        if verdict == "same" or (
            len(symbols(a)) > 1 and symbols(a) == symbols(b) and a.args[0] != b.args[0]
        ):
            return verdict
    return _compare(_solved(a), _solved(b))


def constant(node: Node) -> Amount | None:
    """The amount that a formula without unknowns comes to, with the precision of a lone decimal."""
    number = None if symbols(node) else value_at(node, 0)
    if number is None or number.imag or (number and not is_moderate(number)):
        return None
    literal = node.args[0] if node.op == "-" else node
    is_decimal = literal.op == "number" and literal.text.replace(".", "").isdecimal()
    step = 10.0 ** -len(literal.text.partition(".")[2]) if is_decimal else 0
    return Amount(float(number.real), step)


def _solved(node: Node) -> Node:
    """One form for each way to state a solution. "named" holds what an unknown is, or lies in."""
    if node.op == "relation":
        return _solved_relation(node)
    if node.op not in ("list", "set"):
        ways = _signs(node)
        return Node("set", tuple(ways)) if ways[1:] else node
    items = [_solved(item) for item in node.args]
    names = {item.text.partition("_")[0] for item in items if item.op == "named"}
    if len(names) > 1 and all(item.op == "named" for item in items):
        ordered = sorted(items, key=lambda item: item.text)
        if "or" in node.text or len({item.text for item in items}) < len(items):
            return node
        point = Node("tuple", tuple(item.args[0] for item in ordered), "()")
        return Node("named", (point,), " ".join(item.text for item in ordered))
    if len(names) > 1:
        return node
    inner = [item.args[0] if item.op == "named" else item for item in items]
    if "and" in node.text and len(inner) == 2 and (both := _overlap(inner)):
        return Node("named", (both,), names.pop()) if names else both
    is_flat = node.op == "list" or any(map(_has_sign, node.args))
    members = [m for item in inner for m in (item.args if item.op == "set" and is_flat else [item])]
    # With nothing but commas between them, the order of the items may be the answer.
    is_sequence = node.text == "," and not names and len(members) == len(items)
    solutions = Node("list" if is_sequence else "set", tuple(members), "," if is_sequence else "")
    return Node("named", (solutions,), names.pop()) if names else solutions


def _overlap(intervals: list[Node]) -> Node | None:
    for low, high in (intervals, intervals[::-1]):
        if (
            low.op == high.op == "tuple"
            and low.args[1:] == (_INFINITY,)
            and high.args[0] == _MINUS_INFINITY
        ):
            return Node("tuple", (low.args[0], high.args[1]), low.text[0] + high.text[1])
    return None


def _has_sign(node: Node) -> bool:
    return node.op == "±" or any(map(_has_sign, node.args))


def _signs(node: Node) -> list[Node]:
    """The two things that a formula with ± stands for."""

    def chosen(part: Node, sign: str) -> Node:
        args = tuple(chosen(arg, sign) for arg in part.args)
        return Node(sign if part.op == "±" else part.op, args, part.text)

    return [chosen(node, "+"), chosen(node, "-")] if _has_sign(node) else [node]


def _is_name(node: Node) -> bool:
    if node.op == "tuple":
        return all(map(_is_name, node.args))
    return node.op == "symbol" and node.text != "pi"


def _solved_relation(node: Node) -> Node:
    signs, sides = node.text.split(), list(node.args)
    if signs in (["∈"], ["="]) and _is_name(sides[0]) and not symbols(sides[0]) & symbols(sides[1]):
        name = " ".join(part.text for part in sides[0].args) or sides[0].text
        return Node("named", (_solved(sides[1]),), name)
    if set(signs) == {"="}:
        # Working such as "x = 6/8 = 0.75" comes to its last step, if each step holds.
        steps = sides[1:] if _is_name(sides[0]) else sides
        if all(_compare(step, steps[-1]) == "same" for step in steps):
            return Node("named", (steps[-1],), sides[0].text) if _is_name(sides[0]) else steps[-1]
    is_backwards = _is_name(sides[1]) and not _is_name(sides[0]) and not symbols(sides[0])
    if node.text in _FLIPPED and is_backwards:
        return _solved_relation(Node("relation", (sides[1], sides[0]), _FLIPPED[node.text]))
    if set(signs) <= {">", ">="}:
        signs, sides = [_FLIPPED[sign] for sign in reversed(signs)], sides[::-1]
    if set(signs) <= {"<", "<="}:
        if len(sides) == 2 and _is_name(sides[0]):
            signs, sides = ["<", *signs], [_MINUS_INFINITY, *sides]
        elif len(sides) == 2:
            signs, sides = [*signs, "<"], [*sides, _INFINITY]
        if len(sides) == 3 and _is_name(sides[1]) and not symbols(sides[0]) | symbols(sides[2]):
            brackets = "(["[signs[0] == "<="] + ")]"[signs[1] == "<="]
            return Node("named", (Node("tuple", (sides[0], sides[2]), brackets),), sides[1].text)
    return node


def _compare(a: Node, b: Node) -> Verdict | None:
    if a == b:
        return "same"
    # y and f(x) name one thing.
    is_function = "y" in (a.text, b.text) and "(" in a.text + b.text
    if a.op == b.op == "named" and a.text != b.text and not is_function:
        return "different"
    if "named" in (a.op, b.op):
        a, b = (node.args[0] if node.op == "named" else node for node in (a, b))
        return _compare(a, b)
    if a.op == b.op == "relation":
        return _relations(a, b)
    if "relation" in (a.op, b.op):
        other = b if a.op == "relation" else a
        return (
            "different"
            if other.op == "tuple" and other.text != "()" and _is_equation(a, b)
            else None
        )
    if {a.op, b.op} & {"set", "list"}:
        return _collections(a, b)
    if a.op == b.op == "tuple":
        is_alike = a.text == b.text or "matrix" in (a.text, b.text)
        if not is_alike and len(a.args) > 2:
            is_alike = {a.text, b.text} == {"()", "[]"}
        return _in_order(a.args, b.args) if is_alike else "different"
    return "different" if "tuple" in (a.op, b.op) else _expressions(a, b)


def _is_equation(*nodes: Node) -> bool:
    return any(node.op == "relation" and node.text == "=" for node in nodes)


def _in_order(a: Sequence[Node], b: Sequence[Node]) -> Verdict | None:
    return all_same(map(_compare, a, b)) if len(a) == len(b) else "different"


def _collections(a: Node, b: Node) -> Verdict | None:
    if {a.op, b.op} == {"list", "tuple"}:
        verdict = _in_order(a.args, b.args)
        is_point = (a if a.op == "tuple" else b).text == "()" or len(a.args) > 2
        return verdict if is_point or verdict == "different" else None
    if a.op == b.op == "list" and _in_order(a.args, b.args) == "same":
        return "same" if a.text == b.text else None
    first, second = (node.args if node.op in ("set", "list") else (node,) for node in (a, b))
    if len(first) * len(second) > _MAX_ITEMS**2:
        return None
    grid = {(x, y): _compare(x, y) for x, y in product(first, second)}
    lines = [[grid[x, y] for y in second] for x in first]
    lines += [[grid[x, y] for x in first] for y in second]
    verdict = all_same(
        "same" if "same" in line else None if None in line else "different" for line in lines
    )
    if verdict == "same" and "list" in (a.op, b.op) and (a.op == b.op or len(first) != len(second)):
        return None
    return verdict


def _relations(a: Node, b: Node) -> Verdict | None:
    """Two sides may be moved across, and multiplied by a constant."""
    if a.text == b.text and (verdict := _in_order(a.args, b.args)) == "same":
        return verdict
    if a.text not in _FLIPPED or b.text not in _FLIPPED:
        return None
    if any(side.op in _STRUCTURES for side in a.args + b.args):
        return None
    gaps = [Node("+", (node.args[0], Node("-", (node.args[1],)))) for node in (a, b)]
    ratio = Node("*", (gaps[0], Node("1/", (gaps[1],))))
    ratios = [number for point in POINTS if (number := value_at(ratio, point))]
    if len(ratios) < 2 or not symbols(a) or not symbols(b):
        return None
    if not all(are_close(ratios[0], number) for number in ratios):
        # V = IR and I = V/R are one law, though no constant makes one of the other.
        is_rearranged = symbols(a) == symbols(b) and any(map(_divides_by_unknown, (a, b)))
        return None if is_rearranged else "different"
    return "same" if a.text == (b.text if ratios[0].real > 0 else _FLIPPED[b.text]) else "different"


def _divides_by_unknown(node: Node) -> bool:
    return (node.op in ("1/", "root") and bool(symbols(node))) or any(
        map(_divides_by_unknown, node.args)
    )


def _expressions(a: Node, b: Node) -> Verdict | None:
    infinite = [node in (_INFINITY, _MINUS_INFINITY) for node in (a, b)]
    if any(infinite):
        is_known = all(
            is_infinite or value_at(node, 0) is not None
            for is_infinite, node in zip(infinite, (a, b), strict=True)
        )
        return "different" if is_known else None
    is_constant = not symbols(a) | symbols(b)
    pairs = [
        (value_at(a, point), value_at(b, point)) for point in POINTS[: 1 if is_constant else None]
    ]
    agreed = [are_close(x, y) for x, y in pairs if x is not None and y is not None]
    if not agreed:
        return None
    if all(agreed):
        return "same" if is_constant or len(agreed) > 1 else None
    x, y = constant(a), constant(b)
    if x and y and (0 < x.step < 1 or 0 < y.step < 1) and x.number != y.number:
        return compare_amounts(x, y)
    return "different"
