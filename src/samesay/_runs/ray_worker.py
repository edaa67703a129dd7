"""A Ray actor, which loads the models once and scores pieces of the spooled rows."""

import json
from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

from samesay._checker import Checker
from samesay._errors import SetupError
from samesay._results import Notice, Result

# Ray starts a piece again whenever its actor dies. After this many starts, the rows are suspects.
_TRUSTING_STARTS = 2


class PieceScorer:
    def __init__(self, options: Mapping[str, Any], work: str) -> None:
        self._options, self._work = options, Path(work)

    @cached_property
    def _checker(self) -> Checker:
        return Checker(**self._options)

    def __call__(self, piece: Mapping[str, int]) -> dict[str, str]:
        """A failure goes back as data, since Ray would wrap an exception in its own traceback."""
        try:
            results = [json.dumps(result.to_dict()) for result in self._score(**piece)]
        except SetupError as error:
            return {"results": "", "failure": json.dumps([error.message, error.code])}
        return {"results": "\n".join(results), "failure": ""}

    def _score(self, start: int, stop: int) -> Iterator[Result]:
        if not self._work.exists():
            raise SetupError(
                f"a Ray worker cannot see {self._work.parent}: pass -o with a path on storage "
                "that every machine shares",
                "ray",
            )
        starts = self._work.with_name(f"piece-{start}")
        with starts.open("ab") as tally:
            is_suspect = tally.tell() >= _TRUSTING_STARTS
            tally.write(b".")
        rows = dict(self._rows(start, stop))
        if is_suspect:
            yield from (self._score_suspect(offset, row) for offset, row in rows.items())
        else:
            yield from self._checker.score_many(rows.values())
        starts.unlink(missing_ok=True)

    def _score_suspect(self, offset: int, row: dict[str, Any]) -> Result:
        """A row that brings its actor down leaves its mark, and fails the next time round."""
        mark = self._work.with_name(f"row-{offset}")
        if mark.exists():
            return self._checker.failed(Notice("worker-lost", "a Ray worker died on this row"))
        mark.touch()
        result = self._checker.score_row(row)
        mark.unlink()
        return result

    def _rows(self, start: int, stop: int) -> Iterator[tuple[int, dict[str, Any]]]:
        """The lines that begin within the range, by offset."""
        with self._work.open("rb") as lines:
            if start:
                lines.seek(start - 1)
                lines.readline()
            while (offset := lines.tell()) < stop and (line := lines.readline()):
                yield offset, json.loads(line)
