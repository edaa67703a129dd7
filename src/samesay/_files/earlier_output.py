"""Knows a job's own earlier output, which a rerun may replace unasked."""

from collections.abc import Callable, Iterable
from pathlib import Path

from samesay._errors import SamesayError
from samesay._files.reading import Paths, can_read_twice, read_scored
from samesay._files.records import SourceRow


def is_earlier_output(
    path: str | Path | None,
    inputs: Paths,
    rows: Callable[[], Iterable[SourceRow]],
    was_written: Callable[[SourceRow], bool],
) -> bool:
    """Whether each row of `path` is the input's row with something added, and `was_written`.

    `rows` reads the `inputs` afresh. They may have grown since.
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
            matched += 1
    except SamesayError:
        return False
    return matched > 0


def _grew_from(output: SourceRow, source: SourceRow) -> bool:
    if source.error:
        return True
    given, kept = _texts(source), _texts(output)
    return all(text is None or kept.get(name) == text for name, text in given.items())


def _texts(row: SourceRow) -> dict[object, str | None]:
    """As text, since a CSV file does not tell 7 from "7"."""
    samples = row.fields.get("samples")
    values: dict[object, object] = dict(enumerate(samples)) if isinstance(samples, list) else {}
    values.update({name: row.fields.get(name) for name in ("id", "prompt", "response")})
    return {
        key: None if value in (None, "") else str(value).lower() for key, value in values.items()
    }
