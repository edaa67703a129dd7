"""Reads one version of a file, though another program may write to it meanwhile."""

import io
import os
import stat
import sys
import zlib
from typing import Any

from samesay._errors import SetupError

_PIECE = 1 << 20


def open_input(path: str, name: str) -> io.RawIOBase:
    file = io.FileIO(sys.stdin.fileno(), closefd=False) if path == "-" else io.FileIO(path)
    status = os.fstat(file.fileno())
    # What the system makes up as it is read, as under /proc, has no size.
    return WatchedFile(file, name) if stat.S_ISREG(status.st_mode) and status.st_size else file


class WatchedFile(io.RawIOBase):
    """Fails rather than join the start of a file to the end of its replacement.

    A log may grow while it is read from start to end. Once its end is reached, no more is read.
    """

    def __init__(self, file: io.FileIO, name: str) -> None:
        self._file, self._name = file, name
        self._version = self._current_version()
        self._start = self._last_start = file.tell()
        self._checksum = self._last_checksum = 0  # of all that was read, and of the last read
        self._is_in_order, self._has_changed, self._is_done = True, False, False

    def readinto(self, buffer: Any) -> int:
        if self._is_done:
            return 0
        position = self._file.tell()
        count = self._file.readinto(buffer) or 0
        if (version := self._current_version()) != self._version:
            may_have_grown = self._is_in_order and version[0] >= self._version[0]
            if (
                not may_have_grown
                or self._reread(self._last_start, position) != self._last_checksum
            ):
                raise self._changed()
            self._version, self._has_changed = version, True
            self._file.seek(position + count)
        if self._is_in_order:
            piece = memoryview(buffer)[:count]
            self._last_start, self._last_checksum = position, zlib.crc32(piece)
            self._checksum = zlib.crc32(piece, self._checksum)
            self._is_done = position + count >= version[0]
            # The whole is compared only once, since a log may grow between any two reads.
            is_due = self._is_done and self._has_changed
            if is_due and self._reread(self._start, position + count) != self._checksum:
                raise self._changed()
        return count

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        if (offset, whence) != (0, os.SEEK_CUR):
            self._is_in_order = self._is_done = False
        return self._file.seek(offset, whence)

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def close(self) -> None:
        self._file.close()
        super().close()

    def _current_version(self) -> tuple[int, int]:
        status = os.fstat(self._file.fileno())
        return status.st_size, status.st_mtime_ns

    def _reread(self, start: int, end: int) -> int:
        checksum = 0
        self._file.seek(start)
        for position in range(start, end, _PIECE):
            checksum = zlib.crc32(self._file.read(min(_PIECE, end - position)), checksum)
        return checksum

    def _changed(self) -> SetupError:
        return SetupError(
            f"{self._name} was rewritten while it was being read: run the command again",
            "changed-input",
        )
