"""Makes anyone's text safe to print, or to hand to a library that takes only UTF-8."""

import re

from samesay._lazy import regex

# Control codes, direction overrides and lone surrogates. Newline and tab are harmless.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_SURROGATE = regex("[\ud800-\udfff]")


def printable(text: str) -> str:
    """The text, with whatever a terminal would obey written out as an escape."""
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def without_surrogates(text: str) -> str:
    """Each lone surrogate becomes one replacement character, so offsets still hold."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)
