"""A formula's value at fixed points: exact while the numbers stay small, and else a float."""

import cmath
import math
import zlib
from collections.abc import Callable
from fractions import Fraction

from samesay._values.formulas import FormulaError, Node, number_of

Number = Fraction | complex

_MAX_BITS = 4096
_CONSTANTS: dict[str, Number] = {"pi": complex(math.pi), "e": complex(math.e), "i": 1j}
# Of either sign and of several sizes, to tell |x| from x; and whole, for n! and (-1)^n.
_SPANS = ((0.1, 0.9), (1.1, 2.9), (-2.9, -1.1), (-0.9, 0.9), (3, 9), (-60, -20), (20, 60))
POINTS = range(len(_SPANS) + 2)
_FUNCTIONS: dict[str, Callable[[complex], complex]] = {
    **{name: getattr(cmath, name) for name in ["sin", "cos", "tan", "sinh", "cosh", "tanh", "exp"]},
    **{
        f"{arc}{name}": getattr(cmath, f"a{name}")
        for arc in ("a", "arc")
        for name in ("sin", "cos", "tan")
    },
    "cot": lambda x: 1 / cmath.tan(x),
    "sec": lambda x: 1 / cmath.cos(x),
    "csc": lambda x: 1 / cmath.sin(x),
    "ln": cmath.log,
    "log": cmath.log10,
}


def symbols(node: Node) -> frozenset[str]:
    if node.op == "symbol":
        return frozenset() if node.text in _CONSTANTS else frozenset({node.text})
    return frozenset().union(*map(symbols, node.args))


def value_at(node: Node, point: int) -> Number | None:
    """None where it is undefined, or too large to work out."""
    try:
        return _value(node, point)
    except (ArithmeticError, ValueError):
        return None


def are_close(a: Number, b: Number) -> bool:
    if isinstance(a, Fraction) and isinstance(b, Fraction):
        return a == b
    try:
        return cmath.isclose(a, b, rel_tol=1e-11)
    except OverflowError:
        return False


def is_moderate(number: Number) -> bool:
    """Whether a float holds it with room to spare."""
    try:
        return 1e-200 < abs(complex(number)) < 1e200
    except OverflowError:
        return False


def _symbol(name: str, point: int) -> Number:
    if name in _CONSTANTS:
        return _CONSTANTS[name]
    draw = zlib.crc32(f"{name} {point} {name}".encode()) ** 2 % 9973
    if point >= len(_SPANS):
        return Fraction(2 * (draw % 6) + point - 4)
    low, high = _SPANS[point]
    return Fraction(round((low + (high - low) * draw / 9973) * 1009), 1009)


def _value(node: Node, point: int) -> Number:
    if node.op == "number":
        return number_of(node.text)
    if node.op == "symbol":
        return _symbol(node.text, point)
    args = [_value(arg, point) for arg in node.args]
    result = _bounded(_apply(node, args))
    # A square root or a logarithm of x has no value where x is negative.
    leaves_reals = isinstance(result, complex) and result.imag and not any(x.imag for x in args)
    if leaves_reals and symbols(node):
        raise FormulaError
    return result


def _bounded(number: Number) -> Number:
    if isinstance(number, Fraction):
        if max(number.numerator.bit_length(), number.denominator.bit_length()) <= _MAX_BITS:
            return number
        return _nonzero(complex(number))
    if not cmath.isfinite(number):
        raise OverflowError
    size = abs(number) * 1e-14
    return complex(*(part if abs(part) > size else 0.0 for part in (number.real, number.imag)))


def _nonzero(number: complex) -> complex:
    """What is too small for a float must not pass for zero."""
    if not number:
        raise OverflowError
    return number


def _apply(node: Node, args: list[Number]) -> Number:
    match node.op, args:
        case "+", _:
            total: Number = Fraction(0)
            for term in args:
                total = _bounded(total + term)
                if isinstance(total, complex) and abs(total) < 1e-13 * abs(complex(term)):
                    total = 0j
            return total
        case "*", _:
            total = Fraction(1)
            for factor in args:
                total = _bounded(total * factor)
            return total
        case "-", [x]:
            return -x
        case "1/", [x]:
            return 1 / x
        case "%", [x]:
            return x / 100
        case "°", [x]:
            return complex(x) * math.pi / 180
        case "^", [x, y]:
            return _power(x, y)
        case "root", [x, y]:
            return _power(x, 1 / y)
        case "!", [x]:
            return Fraction(math.factorial(_count(x)))
        case "binom", [x, y]:
            return Fraction(math.comb(_count(x), _count(y)))
        case "call", [x]:
            return _call(node.text, x)
    raise FormulaError


def _count(number: Number) -> int:
    if not isinstance(number, Fraction) or number.denominator != 1 or number > 500:
        raise FormulaError
    return int(number)


def _power(base: Number, exponent: Number) -> Number:
    if isinstance(base, Fraction) and isinstance(exponent, Fraction) and exponent.denominator == 1:
        bits = max(base.numerator.bit_length(), base.denominator.bit_length()) - 1
        if abs(exponent) <= _MAX_BITS and bits * abs(exponent) <= _MAX_BITS:
            return base ** int(exponent)
    if not base:
        return complex(base) ** complex(exponent)
    # The cube root of -8 is -2.
    is_negative = not base.imag and base.real < 0
    if is_negative and isinstance(exponent, Fraction) and exponent.denominator in (1, 3, 5, 7):
        size = _nonzero(complex(-base) ** float(exponent))
        return -size if exponent.numerator % 2 else size
    return _nonzero(complex(base) ** complex(exponent))


def _call(name: str, x: Number) -> Number:
    if name == "abs":
        return abs(x) if isinstance(x, Fraction) else complex(abs(x))
    if name in ("floor", "ceil") and not x.imag:
        real = x if isinstance(x, Fraction) else round(x.real, 10)
        return Fraction(math.floor(real) if name == "floor" else math.ceil(real))
    if name not in _FUNCTIONS:
        raise FormulaError
    result = _FUNCTIONS[name](complex(x))
    if name == "exp":
        return _nonzero(result)
    return 0j if abs(result) < 1e-14 < abs(complex(x)) else result
