"""Knows a job's own earlier output, which a rerun may replace unasked."""

from collections.abc import Callable, Iterable
from pathlib import Path

from samesay._errors import SamesayError
from samesay._files.reading import Paths, can_read_twice, read_scored
from samesay._files.records import SourceRow
from samesay._files.strict_json import dumps


def is_earlier_output(
    path: str | Path | None,
    inputs: Paths,
    rows: Callable[[], Iterable[SourceRow]],
    was_written: Callable[[SourceRow], bool],
    *,
    adds_only: str | None = None,
) -> bool:
    """Whether each row of `path` is the input's row with something added, and `was_written`.

    `rows` reads the `inputs` afresh. They may have grown since. A job that `adds_only` one key
    disowns an output in which anything else was added or edited, such as labels.
    """
    if path is None or not (Path(path).is_file() or Path(path).is_dir()):
        return False
    if not can_read_twice(inputs):
        return False
    try:
        sources, matched = iter(rows()), 0
        for output in read_scored(path):
            source = next(sources, None)
            if source is None or not was_written(output) or not _grew_from(output, source):
                return False
            if adds_only and not _holds_no_more(output, source, adds_only):
                return False
            matched += 1
    except SamesayError:
        return False
    return matched > 0


def _grew_from(output: SourceRow, source: SourceRow) -> bool:
    if source.error:
        return True
    given, kept = _texts(source), _texts(output)
    return all(text is None or kept.get(name) == text for name, text in given.items())


def _holds_no_more(output: SourceRow, source: SourceRow, added: str) -> bool:
    cells = ((value, source.original.get(n)) for n, value in output.original.items() if n != added)
    return all(
        kept in (None, "", given) or _spelled(kept) == _spelled(given) for kept, given in cells
    )


def _spelled(value: object) -> str:
    return value if isinstance(value, str) else dumps(value)


def _texts(row: SourceRow) -> dict[object, str | None]:
    """As text, since a CSV file does not tell 7 from "7"."""
    samples = row.fields.get("samples")
    values: dict[object, object] = dict(enumerate(samples)) if isinstance(samples, list) else {}
    values.update({name: row.fields.get(name) for name in ("id", "prompt", "response")})
    return {
        key: None if value in (None, "") else str(value).lower() for key, value in values.items()
    }
