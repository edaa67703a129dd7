import pytest
from support import write_jsonl

from samesay._files import read_rows


@pytest.fixture
def read(tmp_path):
    def read(*files, **options):
        paths = [write_jsonl(tmp_path / f"{n}.jsonl", rows) for n, rows in enumerate(files)]
        return list(read_rows(paths, **options))

    return read
