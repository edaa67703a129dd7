"""Whatever is written, by us or by the standard library, is read back the same."""

import csv
import io
import json
import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from samesay._errors import SetupError
from samesay._files import open_writer, read_rows
from samesay._files.cells import escape_formula, structured, unescape_formula

# Letters that mean something to CSV, JSON or a spreadsheet come up often.
LETTERS = st.sampled_from(",;|\t\"'\\\r\n[]{}=-@ é€\u2028😀") | st.characters(
    codec="utf-8", exclude_characters="\ufeff"
)
TEXT = st.text(LETTERS, max_size=12)
ROWS = st.lists(
    st.fixed_dictionaries({"response": TEXT, "samples": st.lists(TEXT, min_size=1, max_size=3)}),
    min_size=1,
    max_size=4,
)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(-1e300, 1e300) | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXT, inner, max_size=3),
    max_leaves=6,
)
ENCODINGS = st.sampled_from(["utf-8", "utf-8-sig", "utf-16"])


def read(content, name):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, name).write_bytes(content)
        return list(read_rows([Path(folder, name)]))


def answers(rows):
    return [{name: row.fields[name] for name in ("response", "samples")} for row in rows]


@given(
    ROWS, ENCODINGS, st.sampled_from(",;\t|"), st.sampled_from([json.dumps, repr]), st.booleans()
)
def test_csv_in_any_dialect(rows, encoding, separator, spell, has_title):
    text = io.StringIO()
    table = csv.writer(text, delimiter=separator)
    table.writerows([["Answers"], []] * has_title + [["Response", "Samples"]])
    table.writerows([escape_formula(row["response"]), spell(row["samples"])] for row in rows)
    assert answers(read(text.getvalue().encode(encoding), "rows.csv")) == rows


@given(ROWS, VALUES, ENCODINGS, st.sampled_from([None, 0, 2]), st.integers(65_400, 65_540))
def test_json_wherever_a_buffer_ends(rows, extra, encoding, indent, padding):
    rows = [{**row, "extra": extra} for row in rows]
    text = json.dumps({"pad": "x" * padding, "n": 1e-7, "data": rows}, indent=indent)
    assert [row.original for row in read(text.encode(encoding), "rows.json")] == rows


@pytest.mark.parametrize("suffix", ["jsonl", "json", "csv", "parquet"])
@given(ROWS, VALUES, VALUES)
def test_our_own_output(suffix, rows, first, other):
    if suffix == "parquet":
        pytest.importorskip("pyarrow")
    written = [{**row, "extra": other if n else first} for n, row in enumerate(rows)]
    with tempfile.TemporaryDirectory() as folder:
        with open_writer(path := Path(folder, f"out.{suffix}")) as writer:
            for row in written:
                writer.write(row)
        found = list(read_rows([path]))
    assert answers(found) == rows
    assert suffix == "csv" or [row.original for row in found] == written


@given(st.lists(st.none() | st.text()))
def test_a_python_list_in_a_cell(samples):
    assert structured(repr(samples)) == samples


@given(TEXT)
def test_the_formula_guard_is_undone_exactly(text):
    assert unescape_formula(escape_formula(text)) == text
    assert not escape_formula(text).lstrip().startswith(("=", "@"))


@pytest.mark.parametrize("name", ["rows.jsonl", "rows.json", "rows.csv", "rows"])
@given(st.binary(max_size=40) | st.builds(json.dumps, VALUES).map(str.encode), st.integers(0, 60))
def test_any_bytes_give_rows_or_one_line_of_refusal(name, noise, position):
    good = b'{"response": "a", "samples": ["b"]}\nresponse,samples\n'
    for content in (noise, good[:position] + noise + good[position:]):
        try:
            assert all(row.where.startswith(name) for row in read(content, name))
        except SetupError as error:
            assert error.message.startswith(name)
            assert "\n" not in error.message
