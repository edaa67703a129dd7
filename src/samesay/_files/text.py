"""Bytes to lines of text."""

import codecs
import io
import logging
import re
from collections.abc import Iterator

from samesay._errors import RowError, SetupError
from samesay._limits import Limits

ENCODING_ADVICE = "name its encoding with --encoding, or save it as UTF-8"
# The line above and below text that was copied from a chat.
FENCE = re.compile(r"```\w*\s*")

_USUAL_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "cp1252")
_UNDECODED = re.compile("[\udc00-\udcff]")
_FORMAT_WITHIN = 1 << 17
_PIECE = 1 << 20
_EXCERPT = 1000


class Text:
    """A stream of text. `head` is its beginning, which tells the format."""

    def __init__(
        self, stream: io.BufferedReader, name: str, encoding: str | None, log: logging.Logger
    ) -> None:
        head = stream.peek()
        self.name, self.encoding, self.log = name, encoding or _detect(head), log
        if not encoding and not self.encoding.lower().startswith("utf"):
            _refuse_damaged_utf8(head, name)
            log.warning(
                f"{name} is not UTF-8: it is read as {self.encoding}. --encoding names another"
            )
        codec = "utf-8-sig" if codecs.lookup(self.encoding).name == "utf-8" else self.encoding
        self.head = head[:_FORMAT_WITHIN].decode(codec, "replace")
        if "\0" in self.head[:4]:
            raise SetupError(
                f"{name} is not text in {self.encoding}: {ENCODING_ADVICE}", "bad-file"
            )
        self.stream = io.TextIOWrapper(stream, codec, "samesay-escape", newline="")

    def lines(self, limits: Limits) -> Iterator[tuple[str, RowError | None]]:
        """Each line, and what is wrong with it. One past the limit is never held whole."""
        while line := self.stream.readline(limits.bytes + 3):
            if len(line) < limits.bytes + 3:
                yield line, self.fault(line.rstrip("\r\n"), limits)
                continue
            size, piece = len(line), line
            while piece and not piece.endswith(("\n", "\r")):
                piece = self.stream.readline(_PIECE)
                size += len(piece)
            yield line[:_EXCERPT], size_fault(size, limits)

    def fault(self, text: str, limits: Limits) -> RowError | None:
        if text.isascii():
            return size_fault(len(text), limits)
        if stray := _UNDECODED.search(text):
            return RowError(
                f"the byte 0x{ord(stray[0]) - 0xDC00:02x} is not {self.encoding.upper()}: "
                "name the file's encoding with --encoding, or save it as UTF-8",
                "bad-encoding",
            )
        return size_fault(len(text.encode()), limits)


def size_fault(size: int, limits: Limits) -> RowError | None:
    try:
        limits.check("bytes", size, "the row has {} bytes")
    except RowError as error:
        return error
    return None


def _detect(head: bytes) -> str:
    if head.isascii():
        return "utf-8"
    import chardet

    found = chardet.detect(
        head, max_bytes=len(head), include_encodings=_USUAL_ENCODINGS, no_match_encoding="utf-8"
    )
    return found["encoding"] or "utf-8"


def _refuse_damaged_utf8(head: bytes, name: str) -> None:
    """chardet rules out UTF-8 for one bad byte, and Windows-1252 would garble every accent."""
    text = head.decode("utf-8", "surrogateescape")
    damaged = len(_UNDECODED.findall(text))
    if len(text) - len(text.encode("ascii", "ignore")) > 2 * damaged:
        line = _UNDECODED.split(text, 1)[0].count("\n") + 1
        raise SetupError(
            f"{name} is mostly UTF-8, but line {line} is not, so its encoding is ambiguous: pass "
            "--encoding utf-8 to fail only the damaged rows, or name another encoding",
            "bad-file",
        )


def _escape(error: UnicodeError) -> tuple[str, int]:
    """Like `surrogateescape`, which cannot escape the bytes below 128 of damaged UTF-16."""
    assert isinstance(error, UnicodeDecodeError)
    return "".join(chr(0xDC00 + byte) for byte in error.object[error.start : error.end]), error.end


codecs.register_error("samesay-escape", _escape)
