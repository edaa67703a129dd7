"""Writes a file atomically: a reader finds the old content or the new, never a part."""

import os
import shutil
import uuid
from pathlib import Path

from samesay._errors import SetupError


def write_whole(path: Path, text: str) -> None:
    try:
        if is_device(path):
            path.write_bytes(text.encode())
            return
        target = path.resolve()
        draft = target.with_name(f".samesay-{uuid.uuid4().hex}")
        try:
            draft.write_bytes(text.encode())
            put_in_place(draft, target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise SetupError(f"cannot write {path}: {error.strerror}", "bad-output") from None


def put_in_place(draft: Path, target: Path) -> None:
    with draft.open("r+b") as stream:
        os.fsync(stream.fileno())
    if target.exists():
        shutil.copymode(target, draft)
    draft.replace(target)


def is_device(path: Path) -> bool:
    """Such as /dev/null or a named pipe, which is written to and never replaced."""
    return path.is_char_device() or path.is_fifo() or str(path) == "/dev/stdout"
