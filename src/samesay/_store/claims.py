"""Lets one process at a time draw the replies to a request, so that the others find them stored.

A claim is the system's lock on one byte of an empty file. It ends with its process, however that
ends, and leaves nothing to clear up.
"""

import errno
import os
import sys
from functools import cache
from pathlib import Path


def try_claim(path: Path, request: bytes) -> bool:
    """False if another process holds the request. Call this and `release` from one thread."""
    try:
        _set_lock(path, request, held=True)
    except OSError as error:
        if error.errno in (errno.EACCES, errno.EAGAIN) and error.filename is None:
            return False
        raise
    return True


def release(path: Path, request: bytes) -> None:
    _set_lock(path, request, held=False)


def _set_lock(path: Path, request: bytes, *, held: bool) -> None:
    file, offset = _descriptor(path), int.from_bytes(request[:5])
    if sys.platform == "win32":
        import msvcrt

        os.lseek(file, offset, os.SEEK_SET)
        msvcrt.locking(file, msvcrt.LK_NBLCK if held else msvcrt.LK_UNLCK, 1)
    else:
        import fcntl

        fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB if held else fcntl.LOCK_UN, 1, offset)


@cache
def _descriptor(path: Path) -> int:
    """Never closed, since closing any descriptor of a file ends all the process's locks on it."""
    return os.open(path, os.O_RDWR | os.O_CREAT, 0o666)
