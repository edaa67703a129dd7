"""Parquet goes in batches that are bounded in bytes, and keeps the limit on a row's size."""

import pytest

from samesay._files import open_writer, read_rows
from samesay._files.formats import stated_length
from samesay._limits import Limits

pa = pytest.importorskip("pyarrow")
parquet = pytest.importorskip("pyarrow.parquet")


def test_rows_that_repeat_one_large_text_are_unpacked_a_few_at_a_time(tmp_path):
    repeated = pa.DictionaryArray.from_arrays([0] * 300, ["x" * 3_000_000])
    parquet.write_table(pa.table({"context": repeated}), tmp_path / "in", store_schema=False)
    before = pa.total_allocated_bytes()
    rows = read_rows(tmp_path / "in")
    assert len(next(rows).fields["context"]) == 3_000_000
    assert pa.total_allocated_bytes() - before < 40_000_000
    assert stated_length(str(tmp_path / "in")) == 300


@pytest.mark.parametrize("rows_a_group", [1, 3])
@pytest.mark.parametrize(
    "kind", [pa.string(), pa.large_string(), pa.dictionary(pa.int8(), pa.string())], ids=str
)
def test_a_row_past_the_limit_fails_alone(tmp_path, kind, rows_a_group):
    texts = pa.array(["a", "x" * 9_000_000, "c"], kind)
    table = pa.table({"id": [1, 2, 3], "samples": [["s"]] * 3, "response": texts})
    parquet.write_table(table, tmp_path / "in", row_group_size=rows_a_group, compression="zstd")
    first, bad, last = read_rows(tmp_path / "in", limits=Limits(bytes=1_000_000))
    assert (first.fields["response"], last.fields["response"]) == ("a", "c")
    assert (bad.where, bad.error.code, bad.original["raw"]["id"]) == ("in row 2", "limit", 2)
    assert len(str(bad.original)) < 1000
    assert [row.error for row in read_rows(tmp_path / "in")] == [None] * 3


def test_cells_that_pass_the_limit_only_together_fail_their_row(tmp_path):
    parquet.write_table(pa.table({"a": ["x" * 600, "x"], "b": ["é" * 300] * 2}), tmp_path / "in")
    bad, good = read_rows(tmp_path / "in", limits=Limits(bytes=1000))
    assert (bad.error.code, good.error) == ("limit", None)


def test_large_rows_are_written_in_small_groups(tmp_path):
    rows = [{"id": n, "text": str(n) * 1_500_000} for n in range(7)]
    with open_writer(tmp_path / "out.parquet") as writer:
        for row in rows:
            writer.write(row)
    footer = parquet.read_metadata(tmp_path / "out.parquet")
    assert [footer.row_group(n).num_rows for n in range(footer.num_row_groups)] == [3, 3, 1]
    assert [row.original for row in read_rows(tmp_path / "out.parquet")] == rows
