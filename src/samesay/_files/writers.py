"""Writes rows in the format that the output's name asks for, all at once or not at all."""

import os
import shutil
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from samesay._errors import SetupError
from samesay._files.output_formats import PARTS, converter
from samesay._files.strict_json import dumps

StrPath = str | os.PathLike[str]


class Writer:
    """What a run puts in `folder` lasts until the output is finished. A stream has no folder."""

    def __init__(self, stream: IO[bytes], folder: Path | None = None) -> None:
        self._stream = stream
        self.folder = folder

    def write(self, row: Mapping[str, Any]) -> None:
        self._stream.write(dumps(row).encode() + b"\n")
        if self.folder is None:
            self._stream.flush()


@contextmanager
def open_writer(
    path: StrPath | None, *, inputs: Iterable[StrPath] = (), overwrite: bool = False
) -> Iterator[Writer]:
    """The output appears when the block ends without an error. `-` or None is standard output."""
    if path is None or str(path) == "-":
        yield Writer(sys.stdout.buffer)
        return
    check_output(path, inputs, overwrite, may_be_folder=True)
    if _is_device(Path(path)):
        with Path(path).open("wb") as stream:
            yield Writer(stream)
        return
    convert, target = converter(path), Path(path).resolve()
    with _work_folder(target, str(path)) as folder:
        spool, finished, state = folder / "rows", folder / "finished", folder / "state"
        try:
            state.mkdir(exist_ok=True)
            with spool.open("wb") as stream:
                yield Writer(stream, state)
            convert(spool, finished, target)
            shutil.rmtree(state)
        except OSError as error:
            # A failed write does not know the name of its file.
            error.filename = error.filename or str(path)
            raise
        finally:
            spool.unlink(missing_ok=True)
            finished.unlink(missing_ok=True)
            with suppress(OSError):
                state.rmdir()


def check_output(
    path: StrPath | None, inputs: Iterable[StrPath], overwrite: bool, *, may_be_folder: bool = False
) -> None:
    """Refuse to write over an input, or over any other file without `overwrite`."""
    if path is None or str(path) == "-" or _is_device(target := Path(path)):
        return
    if not target.parent.is_dir():
        raise SetupError(f"cannot write {path}: there is no folder {target.parent}", "bad-output")
    if not target.exists():
        return
    if target.is_dir() and not may_be_folder:
        raise SetupError(f"cannot write {path}: it is a folder", "bad-output")
    replaced = list(target.glob(PARTS)) if target.is_dir() else [target]
    if any(_is_same(file, source) for source in inputs for file in {target, *replaced}):
        raise SetupError(f"{path} is an input: choose another name for the output", "bad-output")
    if not overwrite and any(file.stat().st_size for file in replaced):
        raise SetupError(f"{path} exists: pass --overwrite to replace it", "output-exists")


@contextmanager
def _work_folder(target: Path, name: str) -> Iterator[Path]:
    from filelock import FileLock, Timeout

    folder = target.with_name(target.name + ".partial")
    folder.mkdir(exist_ok=True)
    lock = FileLock(folder / "lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise SetupError(f"another run is writing {name}: wait for it to end", "locked") from None
    try:
        yield folder
    finally:
        lock.release()
        # What a run keeps in order to resume holds the folder in place.
        with suppress(OSError):
            if {file.name for file in folder.iterdir()} <= {"lock"}:
                (folder / "lock").unlink(missing_ok=True)
                folder.rmdir()


def _is_device(path: Path) -> bool:
    """Such as /dev/null or a named pipe: written to, never replaced."""
    return path.is_char_device() or path.is_fifo() or str(path) == "/dev/stdout"


def _is_same(file: Path, source: StrPath) -> bool:
    try:
        status = os.fstat(sys.stdin.fileno()) if str(source) == "-" else Path(source).stat()
    except OSError:
        return False
    return os.path.samestat(file.stat(), status)
