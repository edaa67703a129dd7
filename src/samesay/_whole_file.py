"""Writes a file all at once or not at all."""

import uuid
from pathlib import Path

from samesay._errors import SetupError


def write_whole(path: Path, text: str) -> None:
    """Whoever reads the file meanwhile finds the old text or the new, never a part."""
    try:
        # A device or a pipe, such as /dev/stdout, is written to and never replaced.
        if path.exists() and not path.is_file():
            path.write_bytes(text.encode())
            return
        target = path.resolve()
        draft = target.with_name(f".samesay-{uuid.uuid4().hex}")
        try:
            draft.write_bytes(text.encode())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise SetupError(f"cannot write {path}: {error.strerror}", "bad-output") from None
