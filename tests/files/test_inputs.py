"""Which files a name stands for, and what happens when one changes while it is read."""

import json
import os
import random

import pytest
from support import write_jsonl

from samesay._errors import SetupError
from samesay._files import check_output, input_files, read_rows

# Rows of a kilobyte: more than are read at once.
MANY = 3500


def test_wildcards_that_the_shell_left_are_expanded(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("b [1].jsonl", "a [1].jsonl", "c.csv"):
        write_jsonl(tmp_path / name, [{"id": name}])
    assert input_files(["* [1].jsonl", "?.csv"]) == ["a [1].jsonl", "b [1].jsonl", "c.csv"]
    with pytest.raises(SetupError, match=r"cannot read \*\.tsv"):
        input_files(["*.tsv"])
    with pytest.raises(SetupError, match="is an input"):
        check_output("c.csv", ["*.csv"], overwrite=True)


def lines(mark, count, start=0):
    rows = ({"id": f"{mark}{n:05}", "pad": "x" * 1000} for n in range(start, start + count))
    return "".join(json.dumps(row) + "\n" for row in rows).encode()


def save(path, content, mode="wb"):
    """Moves the file's clock on, which otherwise ticks only every few milliseconds."""
    later = path.stat().st_mtime_ns + 10**10
    with path.open(mode) as file:
        file.write(content)
    os.utime(path, ns=(later, later))


@pytest.fixture
def begun(tmp_path):
    """A file, and the ids of its rows after the first, which has been read."""

    def begun(content, skipped=1):
        path = tmp_path / "in.jsonl"
        path.write_bytes(content)
        ids = (row.fields["id"] for row in read_rows(path))
        for _ in range(skipped):
            next(ids)
        return path, ids

    return begun


@pytest.mark.parametrize("count", [10, MANY, MANY + 10])
def test_a_rewritten_file_stops_the_run_before_any_new_row(begun, count):
    path, ids = begun(lines("a", MANY))
    save(path, lines("b", count))
    seen = []
    with pytest.raises(SetupError, match=r"in\.jsonl was rewritten"):
        seen.extend(ids)
    assert {name[0] for name in seen} == {"a"}


def test_edits_far_apart_are_noticed(begun):
    path, ids = begun(lines("a", MANY), skipped=2500)
    save(path, lines("b", 1) + lines("a", MANY - 2, 1) + lines("b", 1))
    with pytest.raises(SetupError, match="was rewritten"):
        list(ids)


def test_a_small_file_is_read_as_it_was(begun):
    path, ids = begun(lines("a", 3))
    save(path, lines("b", 9))
    assert list(ids) == ["a00001", "a00002"]


@pytest.mark.parametrize("more", [0, 5])
def test_a_log_may_grow(begun, more):
    path, ids = begun(lines("a", MANY))
    save(path, lines("a", more, MANY), "ab")
    assert list(ids) == [f"a{n:05}" for n in range(1, MANY + more)]


def test_a_rewritten_parquet_file_stops_the_run(tmp_path):
    pa, parquet = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
    draw, path = random.Random(0), tmp_path / "in"
    for name in ("in", "other"):
        table = pa.table({"id": [draw.randbytes(20_000).hex() for _ in range(100)]})
        parquet.write_table(table, tmp_path / name, row_group_size=10, compression="none")
    next(rows := read_rows(path))
    save(path, (tmp_path / "other").read_bytes())
    with pytest.raises(SetupError, match="in was rewritten"):
        list(rows)
