"""Bytes to lines of text."""

import io
import logging
import re
from collections.abc import Iterator

from samesay._errors import RowError, SetupError
from samesay._limits import Limits

_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "cp1252")
# The first line that is not ASCII decides, so a stray byte further on spoils only its own row.
_TELLING_LINE = re.compile(rb"^[^\n\x80-\xff]*+[\x80-\xff].*\n?|\Z", re.MULTILINE)
_UNDECODED = re.compile("[\udc80-\udcff]")
_FORMAT_WITHIN = 1 << 17
_PIECE = 1 << 20
_EXCERPT = 1000


class Text:
    """A stream of text. `head` is its beginning, which tells the format."""

    def __init__(self, stream: io.BufferedReader, name: str, log: logging.Logger) -> None:
        import chardet

        head = stream.peek()
        sample = next(_TELLING_LINE.finditer(head))[0]
        found = chardet.detect(sample, include_encodings=_ENCODINGS, max_bytes=len(sample) + 1)
        self.encoding = found["encoding"] or "utf-8"
        if not self.encoding.lower().startswith("utf"):
            log.warning(f"{name} is not UTF-8: it is read as {self.encoding}")
        self.name = name
        self.head = head[:_FORMAT_WITHIN].decode(self.encoding, "replace")
        if "\0" in self.head[:4]:
            raise SetupError(
                f"{name} is not text in UTF-8, Windows-1252, or UTF-16 with a byte-order mark: "
                "save it as UTF-8",
                "bad-file",
            )
        self.stream = io.TextIOWrapper(stream, self.encoding, "surrogateescape", newline="")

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
                f"the byte 0x{ord(stray[0]) - 0xDC00:02x} is not {self.encoding.upper()}, as the "
                "start of the file is: save the file as UTF-8",
                "bad-encoding",
            )
        return size_fault(len(text.encode()), limits)


def size_fault(size: int, limits: Limits) -> RowError | None:
    try:
        limits.check("bytes", size, "the row has {} bytes")
    except RowError as error:
        return error
    return None
