"""The input of a run, as the command line describes it."""

import shlex
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

from samesay._errors import SetupError
from samesay._files import SourceRow, can_read_twice, input_files, read_rows
from samesay._files.formats import stated_length
from samesay._files.json_files import rows_path
from samesay._files.records import size_of
from samesay._files.writers import Writer
from samesay._limits import Limits
from samesay._options import Options
from samesay._runs.progress import Progress

_LOOK_AHEAD, _LOOK_AHEAD_BYTES = 1000, 64 << 20
_FOR_A_CONTEXT = "To check against documents, pass --column context=NAME or --context-from prompt"


@dataclass(frozen=True)
class Source:
    files: Sequence[str]
    columns: Mapping[str, str]
    group_by: str | None
    limits: Limits
    encoding: str | None = None
    template: str | None = None
    rows_path: str | None = None

    def rows(self, *, quiet: bool = True) -> Iterator[SourceRow]:
        return read_rows(
            self.files,
            columns=self.columns,
            group_by=self.group_by,
            template=self.template,
            encoding=self.encoding,
            rows_path=self.rows_path,
            limits=self.limits,
            quiet=quiet,
        )

    def progress(self, verb: str, writer: Writer, *, is_viewed: bool = False) -> Progress:
        """With a bar, unless the rows or their view go to the terminal."""
        has_bar = not is_viewed and (bool(writer.folder) or not sys.stdout.isatty())
        counted = self._rows_to_count if can_read_twice(self.files) else None
        return Progress(verb, counted, has_bar=has_bar)

    def _rows_to_count(self) -> Iterable[object]:
        """A Parquet file states its length, and a second reader would double its memory."""
        lengths = [stated_length(file) for file in input_files(self.files)]
        return (
            self.rows() if self.group_by or None in lengths else range(sum(filter(None, lengths)))
        )

    def rows_to_score(self, options: Options) -> Iterator[SourceRow]:
        """Refuses, before any work, a file that has no rows, or neither samples nor a context."""
        enough = (
            {"samples"}
            if options.recipe == 1
            else {"samples", options.context_from or "context", "context"}
        )
        rows, first, size = self.rows(quiet=False), [], 0
        for row in islice(rows, _LOOK_AHEAD):
            first.append(row)
            if enough & row.fields.keys():
                return chain(first, rows)
            if (size := size + size_of(row.original)) > _LOOK_AHEAD_BYTES:
                break
        names = ", ".join("standard input" if file == "-" else file for file in self.files)
        if not first:
            raise SetupError(f"there are no rows in {names}", "no-rows")
        readable = [row for row in first if not row.error]
        if readable:
            advice = self._advice(readable)
            if options.recipe > 1:
                advice = f"{_FOR_A_CONTEXT}. {advice}"
            raise SetupError(f"there are no samples in {names}. {advice}", "no-samples")
        # Rows that are known for what they are, such as failed requests, become error rows.
        if all(row.error and row.error.code in ("bad-json", "bad-encoding") for row in first):
            cause = first[0].error.message if first[0].error else ""
            raise SetupError(f"no row can be read; {first[0].where}: {cause}", "bad-file")
        return chain(first, rows)

    def _advice(self, rows: Sequence[SourceRow]) -> str:
        fields = rows[0].fields
        if not fields.keys() & {"prompt", "response"} and (path := rows_path(rows[0].original)):
            path = f"{self.rows_path}.{path}" if self.rows_path else path
            return f"If the rows are in `{path}`, pass --rows {shlex.quote(path)}"
        if "response_info" in fields and not fields.get("prompt"):
            return "Each request has one answer: pass the file of requests too, for the prompts"
        needs = "" if fields.get("prompt") else " (it needs each row's prompt)"
        advice = f"To draw them{needs}, run: {self._sample_command()}"
        if "response" in fields and (repeated := _repeated_field(rows)):
            return f"If each row is one sample, pass --group-by {repeated}. {advice}"
        columns = ", ".join(list(rows[0].original)[:20])
        return f"If a column holds them ({columns}), pass --column samples=NAME. {advice}"

    def _sample_command(self) -> str:
        stem = Path(self.files[0]).name.partition(".")[0].lstrip("-")
        words = ["samesay", "sample", *self.files, "-o", f"{stem}.sampled.jsonl".lstrip(".")]
        for field, name in self.columns.items():
            words += ["--column", f"{field}={name}"]
        flags = {"--rows": self.rows_path, "--group-by": self.group_by, "--encoding": self.encoding}
        for flag, value in flags.items():
            words += [flag, value] if value else []
        return shlex.join([*words, "--model", "MODEL"])


def _repeated_field(rows: Sequence[SourceRow]) -> str | None:
    for name in ("id", "prompt"):
        values = [str(row.fields[name]) for row in rows if row.fields.get(name) is not None]
        if len(set(values)) < len(values):
            return name
    return None
