"""LaTeX and plain notation, parsed to a small tree. What is not understood is no formula.

sympy is not used: it would add 70 MB, its parsers call `eval`, and its work has no bound.
"""

import re
import unicodedata
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from samesay._lazy import regex
from samesay._values.numerals import SUPERSCRIPTS, VULGAR

MAX_LENGTH = 600
_MAX_DEPTH = 40


class FormulaError(ValueError):
    """Not a formula, or one with no value."""


class Node(NamedTuple):
    """`text` is a number's digits, a symbol's or function's name, brackets, or relations."""

    op: str
    args: tuple["Node", ...] = ()
    text: str = ""


_FUNCTION_NAMES = (
    "sin cos tan cot sec csc arcsin arccos arctan asin acos atan sinh cosh tanh ln log exp sqrt "
    "cbrt abs floor ceil"
)
FUNCTIONS = frozenset(_FUNCTION_NAMES.split())
_GREEK_NAMES = "alpha beta gamma delta epsilon theta lambda mu rho sigma tau phi omega pi"
_GREEK = dict(zip("αβγδεθλμρστφωπ", _GREEK_NAMES.split(), strict=True))
_SPELLINGS = {
    "*": r"\cdot \times × · ⋅ ∙ \ast",
    "/": r"\div ÷ ⁄",
    "-": "− –",
    "^": "**",
    "±": r"\pm +/- +-",
    "<=": r"\le \leq \leqslant ≤ ⩽",
    ">=": r"\ge \geq \geqslant ≥ ⩾",
    "<": r"\lt",
    ">": r"\gt",
    "≠": r"\ne \neq",
    "=": r"\approx ≈ ==",
    "∈": r"\in in",
    "∪": r"\cup U",
    "∞": r"\infty infinity inf oo",
    "∅": r"\emptyset \varnothing",
    "sqrt": "√",
    "cbrt": "∛",
    "frac": r"\frac \dfrac \tfrac \cfrac",
    "binom": r"\binom \dbinom \tbinom",
    "|": r"\vert \lvert \rvert \mid",
    "⟨": r"\langle",
    "⟩": r"\rangle",
    "⌊": r"\lfloor",
    "⌋": r"\rfloor",
    "⌈": r"\lceil",
    "⌉": r"\rceil",
    "or": r"\lor \vee",
    ",": ";",
    "%": r"\%",
}
_CANONICAL = {way: token for token, ways in _SPELLINGS.items() for way in ways.split()}
_CANONICAL |= _GREEK | {f"\\{name}": name for name in (*FUNCTIONS, *_GREEK.values())}
_WORDS = FUNCTIONS | {*_GREEK.values(), "or", "and"}
_RELATIONS = frozenset({"=", "<", ">", "<=", ">=", "≠", "∈"})
_TOKEN = regex(
    r"\s*(\d*\.\d*\\overline\{\d+\}|(?:\d+\.?\d*|\.\d+)(?:[eE]-?\d{1,3}(?![\d.]))?|[A-Za-z]+"
    r"|\\(?:begin|end)\{[pb]?matrix\}|\\[A-Za-z]+|\\.|\*\*|[<>=]=|\+/-|\S)"
)
_STYLE = regex(
    r"\\(?:text(?:bf|it|rm|normal)?|math(?:rm|bf|it)|mbox|operatorname|boxed|fbox)"
    r" ?\{((?:[^{}]|\{[^{}]*\})*)\}"
)
_SPACING = regex(r"(?<!\\)\\(?:(?:left|right|[bB]igg?[lr]?|displaystyle)(?![a-z])|!)")
_SET_BUILDER = regex(
    r"\A\\?\{ ?[a-z](?: ?(?:\\in|∈) ?(?:\\mathbb ?\{R\}|ℝ))? ?(?:\\mid|[|:])(.*?)\\?\}\Z"
)
_TIMES = regex(r"(?<=\d) x (?=\d)")
_ALL_REALS = regex(r"(?i:all real numbers)|\\mathbb ?\{R\}|ℝ")
_NO_SOLUTION = regex(r"(?i:no (?:real )?solutions?|(?:the )?empty set)")
_SPACE = regex(r"(?<!\\)\\(?:[,;: ]|q?quad\b)|\s")


def plain(text: str) -> str:
    """The text without the LaTeX that only sets its look."""
    if "\\" in text or "{" in text:
        text = re.sub(r"(?<=\d)(?:\{,\}|,\\!|\\,)(?=\d{3}(?!\d))", ",", text).replace("{,}", ",")
        text = _SPACE.sub(" ", _SPACING.sub("", text))
        text = re.sub(r"\^ ?(?:\\circ|\{\\circ\})|\\degree", "°", text)
        text = _STYLE.sub(r"\1", _STYLE.sub(r"\1", text)).replace("\\%", "%").replace("\\$", "$")
    return " ".join(text.split())


@lru_cache(maxsize=256)
def parse(text: str) -> Node | None:
    if len(text) > MAX_LENGTH:
        return None
    try:
        parser = _Parser(_tokens(text))
        tree = parser.items()
        parser.expect("")
    except FormulaError:
        return None
    return tree


def _tokens(text: str) -> list[str]:
    if not text.isascii():
        text = re.sub("[⁰¹²³⁴-⁹⁻⁺]+", lambda found: f"^({found[0].translate(SUPERSCRIPTS)})", text)
        text = re.sub("[₀-₉]+", lambda found: "_" + unicodedata.normalize("NFKC", found[0]), text)
        text = re.sub(f"[{VULGAR}]", _as_frac, text)
    text = _TIMES.sub("*", text.replace(" != ", " ≠ "))
    if builder := _SET_BUILDER.match(text):
        text = builder[1]
    text = _NO_SOLUTION.sub("∅", _ALL_REALS.sub("(-∞,∞)", text))
    if "," in text and re.fullmatch(r"[^(\[{]*", re.sub(r"\{[\d,]*\}", "", text)):
        text = re.sub(
            r"(?<![\d,.])[1-9]\d{0,2}(?:,\d{3})+(?![\d,])", lambda n: n[0].replace(",", ""), text
        )
    tokens: list[str] = []
    for found in _TOKEN.finditer(text):
        token = _CANONICAL.get(found[1], found[1])
        if token == found[1] and token.isascii() and token.isalpha() and token not in _WORDS:
            tokens += _letters(token, text, found.start(1), found.end())
        else:
            tokens.append(token)
    return tokens


def _as_frac(found: re.Match[str]) -> str:
    top, bottom = unicodedata.normalize("NFKC", found[0]).split("⁄")
    return rf"\frac{{{top}}}{{{bottom}}}"


def _letters(run: str, text: str, start: int, end: int) -> list[str]:
    """A run of letters is a product, unless it looks like a word or a code such as H2O."""
    if text[end : end + 1].isdigit():
        raise FormulaError
    for name in ("sin", "cos", "tan", "ln", "log", "sqrt", "pi"):
        before, found, after = run.partition(name)
        if found and len(before + after) == 1 and (before + after) in "xyrt":
            return [*before, name, *after]
    is_word = len(run) > 3 or (len(run) > 1 and not re.search(r"[\d^+=*/\\]", text))
    # Words stand apart, where the letters of "3 xy" would not.
    if is_word or (
        len(run) > 1
        and re.search(r"\w \Z", text[max(start - 2, 0) : start])
        and not text.startswith("^", end)
    ):
        raise FormulaError
    return list(run)


def _is_number(token: str) -> bool:
    return token[:1].isdecimal() or (token[:1] == "." and len(token) > 1)


def number_of(written: str) -> Fraction:
    head, repeats, digits = written.partition("\\overline{")
    if not repeats:
        return Fraction(written)
    places, digits = len(head.partition(".")[2]), digits[:-1]
    return Fraction(f"0{head}0") + Fraction(int(digits), (10 ** len(digits) - 1) * 10**places)


class _Parser:
    def __init__(self, tokens: list[str]) -> None:
        self._rest = ["", *reversed(tokens)]
        self._depth = self._bars = 0

    @property
    def _next(self) -> str:
        return self._rest[-1]

    def _take(self, *tokens: str) -> str:
        return self._rest.pop() if self._next in tokens else ""

    def expect(self, token: str) -> None:
        if self._next != token:
            raise FormulaError
        if token:
            self._rest.pop()

    def items(self) -> Node:
        """Statements joined by commas, "and" or "or"."""
        items, joins = [self._relation()], set()
        while join := self._take(",", "or", "and", "∪"):
            joins.add(self._take("or", "and") or join)
            items.append(self._relation())
        return Node("list", tuple(items), " ".join(sorted(joins))) if joins else items[0]

    def _relation(self) -> Node:
        sides, signs = [self._sum()], []
        while sign := self._take(*_RELATIONS):
            signs.append(sign)
            sides.append(self._sum())
        if "∈" in signs and sides[0].op == "number":
            raise FormulaError
        return Node("relation", tuple(sides), " ".join(signs)) if signs else sides[0]

    def _sum(self) -> Node:
        terms = [self._product()]
        while self._next in ("+", "-", "±"):
            terms.append(self._product())
        return Node("+", tuple(terms)) if terms[1:] else terms[0]

    def _product(self) -> Node:
        if sign := self._take("+", "-", "±"):
            self._deeper()
            inner = self._product()
            self._depth -= 1
            return inner if sign == "+" else Node(sign, (inner,))
        factors = [self._power()]
        while True:
            if sign := self._take("*", "/"):
                factor = self._signed_power()
                factors.append(Node("1/", (factor,)) if sign == "/" else factor)
            elif self._opens_factor():
                is_whole = factors[-1].op == "number" and factors[-1].text.isdecimal()
                is_frac = self._next == "frac"
                factor = self._power()
                if is_whole and is_frac and _is_proper(factor):
                    factors[-1] = Node("+", (factors[-1], factor))
                else:
                    factors.append(factor)
            else:
                return Node("*", tuple(factors)) if factors[1:] else factors[0]

    def _opens_factor(self) -> bool:
        token = self._next
        if token in ("(", "{", "⌊", "⌈") or (token == "|" and not self._bars):
            return True
        return token.isalpha() and token not in ("or", "and")

    def _signed_power(self) -> Node:
        return Node("-", (self._power(),)) if self._take("-") else self._power()

    def _deeper(self) -> None:
        self._depth += 1
        if self._depth > _MAX_DEPTH:
            raise FormulaError

    def _power(self) -> Node:
        self._deeper()
        node = self._atom()
        if mark := self._take("!", "%", "°"):
            node = Node(mark, (node,))
        if self._take("^"):
            node = Node("^", (node, self._signed_power()))
        self._depth -= 1
        return node

    def _argument(self) -> Node:
        """What a LaTeX command takes: a group, or one character."""
        if self._next.isdecimal() and len(self._next) > 1:
            digits = self._rest.pop()
            self._rest += [digits[1:], digits[0]]
        self._deeper()
        node = self._atom()
        self._depth -= 1
        return node

    def _atom(self) -> Node:
        if not self._next:
            raise FormulaError
        token = self._rest.pop()
        if _is_number(token):
            return Node("number", (), token)
        if token in ("(", "[", "{", "\\{", "⟨"):
            return self._bracketed(token)
        if token in ("|", "⌊", "⌈"):
            self._bars += 1
            inner = self._sum()
            self._bars -= 1
            self.expect({"|": "|", "⌊": "⌋", "⌈": "⌉"}[token])
            return Node("call", (inner,), {"|": "abs", "⌊": "floor", "⌈": "ceil"}[token])
        if token in ("frac", "binom"):
            top, bottom = self._argument(), self._argument()
            return (
                Node("*", (top, Node("1/", (bottom,))))
                if token == "frac"
                else Node(token, (top, bottom))
            )
        if token in FUNCTIONS:
            return self._call(token)
        if token.startswith("\\begin"):
            return self._matrix(token.replace("begin", "end"))
        if token in ("∞", "∅"):
            return Node("∞" if token == "∞" else "set")
        if token in _GREEK.values() or (len(token) == 1 and token.isascii() and token.isalpha()):
            return self._symbol(token)
        raise FormulaError

    def _symbol(self, name: str) -> Node:
        if self._take("_"):
            index = self._argument()
            if index.args:
                raise FormulaError
            name += f"_{index.text}"
        while self._take("'"):
            name += "'"
        # f(x) names a function, where a(x) would multiply.
        if (name[0] in "fgh" or name[0].isupper() or "'" in name) and self._next == "(":
            if len(self._rest) < 4 or self._rest[-3] != ")":
                raise FormulaError
            name += "".join(self._rest.pop() for _ in range(3))
        return Node("symbol", (), name)

    def _bracketed(self, opening: str) -> Node:
        if opening in ("{", "\\{") and self._take("}", "\\}"):
            return Node("set")
        bars, self._bars = self._bars, 0
        inner = self.items()
        self._bars = bars
        closers = {"{": ("}",), "\\{": ("\\}",), "⟨": ("⟩",)}.get(opening, (")", "]"))
        if not (closing := self._take(*closers)):
            raise FormulaError
        is_list = inner.op == "list" and inner.text == ","
        if opening == "\\{" or (opening == "{" and is_list):
            return Node("set", inner.args if is_list else (inner,))
        if is_list:
            return Node("tuple", inner.args, "()" if opening == "⟨" else opening + closing)
        if opening + closing in ("(]", "[)"):
            raise FormulaError
        return inner

    def _call(self, name: str) -> Node:
        if name in ("sqrt", "cbrt"):
            degree = Node("number", (), "2" if name == "sqrt" else "3")
            if self._take("["):
                degree = self._sum()
                self.expect("]")
            self._deeper()
            inner = self._atom()
            self._depth -= 1
            return Node("root", (inner, degree))
        base = None
        if name == "log" and self._take("_"):
            base = self._atom() if _is_number(self._next) else self._argument()
        power = None
        if self._take("^"):
            power = Node("-", (self._argument(),)) if self._take("-") else self._argument()
        if self._next in ("(", "|", "{"):
            inner = self._argument()
        else:
            factors = [self._signed_power()]
            while self._opens_factor() and self._next not in FUNCTIONS and self._next != "(":
                factors.append(self._power())
            inner = Node("*", tuple(factors))
        if power == Node("-", (Node("number", (), "1"),)):
            name, power = f"arc{name}", None
        node = Node("call", (inner,), "ln" if base else name)
        if base:
            node = Node("*", (node, Node("1/", (Node("call", (base,), "ln"),))))
        return Node("^", (node, power)) if power else node

    def _matrix(self, closing: str) -> Node:
        rows = []
        while not self._take(closing):
            cells = [self._sum()]
            while self._take("&"):
                cells.append(self._sum())
            rows.append(Node("tuple", tuple(cells), "[]") if cells[1:] else cells[0])
            if self._next != closing:
                self.expect("\\\\")
        return Node("tuple", tuple(rows), "matrix")


def _is_proper(fraction: Node) -> bool:
    if fraction.op != "*":
        return False
    top, bottom = fraction.args[0].text, fraction.args[1].args[0].text
    return top.isdecimal() and bottom.isdecimal() and int(top) < int(bottom)
