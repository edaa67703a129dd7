"""Bytes to text: what is detected, what --encoding names, and what cannot be decoded."""

import gzip
import json
import subprocess

import pytest
from mock_chat import MockChat
from support import SAMESAY, run_samesay

from samesay._errors import SetupError
from samesay._files import read_rows, read_scored

ROW = {"response": "Zürich", "samples": ["Zürich", "“Bern”"]}
LINE = json.dumps(ROW, ensure_ascii=False) + "\n"
ASCII_MEGABYTE = (json.dumps({"response": "x" * 1100}) + "\n") * 1000


@pytest.fixture
def read(tmp_path):
    def read(content, name="rows.jsonl", **options):
        (tmp_path / name).write_bytes(content)
        return list(read_rows([tmp_path / name], **options))

    return read


@pytest.mark.parametrize("reader", [read_rows, read_scored])
def test_a_guessed_encoding_is_named(tmp_path, caplog, reader):
    (tmp_path / "rows.jsonl").write_bytes(LINE.encode("cp1252"))
    assert [row.original for row in reader(tmp_path / "rows.jsonl")] == [ROW]
    assert "rows.jsonl is not UTF-8: it is read as Windows-1252" in caplog.text
    assert "--encoding" in caplog.text


@pytest.mark.parametrize("more", ["", " Zürich"])
def test_a_charset_named_in_an_answer_is_only_text(read, caplog, more):
    row = {"response": f"<meta charset='windows-1252'>{more}"}
    assert read(json.dumps(row, ensure_ascii=False).encode())[0].original == row
    assert "UTF-8" not in caplog.text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress], ids=["plain", "gzip"])
def test_the_usual_encodings_are_read_from_a_pipe(encoding, pack):
    line = json.dumps({**ROW, "references": ["“Bern”"]}, ensure_ascii=False)
    command = [*SAMESAY, "label", "-", "--by", "exact"]
    done = subprocess.run(command, input=pack(line.encode(encoding)), capture_output=True)
    assert json.loads(done.stdout).items() >= {**ROW, "sample_correct": [0, 1]}.items()


@pytest.mark.parametrize(
    ("written", "named"),
    [("cp1251", "cp1251"), ("shift_jis", "sjis"), ("utf-16-le",) * 2, ("utf-8-sig", "UTF8")],
)
def test_a_named_encoding_is_used(read, caplog, written, named):
    (row,) = read('"response",id\nМосква,1\n'.encode(written), "rows.csv", encoding=named)
    assert row.original == {"response": "Москва", "id": "1"}
    assert not caplog.text


def test_a_file_that_starts_as_ascii_is_utf8(read):
    assert read((ASCII_MEGABYTE + LINE).encode())[-1].original == ROW


@pytest.mark.parametrize(
    ("content", "encoding", "cause"),
    [
        (LINE.encode() + b'{"response": "caf\xe9"}\n', None, "0xe9 is not UTF-8"),
        (ASCII_MEGABYTE.encode() + LINE.encode("cp1252"), None, "0xfc is not UTF-8"),
        (LINE.encode("cp1252") + b'{"response": "\x81"}\n', "cp1252", "0x81 is not CP1252"),
        (
            (LINE + '{"response": "\ud83d"}').encode("utf-16", "surrogatepass"),
            "utf-16",
            "not UTF-16",
        ),
    ],
    ids=["utf-8", "late", "named", "utf-16"],
)
def test_a_stray_byte_spoils_only_its_own_row(read, content, encoding, cause):
    *good, bad = read(content, encoding=encoding)
    assert all(row.original in (ROW, {"response": "x" * 1100}) for row in good)
    assert (bad.where, bad.error.code) == (f"rows.jsonl line {len(good) + 1}", "bad-encoding")
    assert cause in bad.error.message and "--encoding" in bad.error.message


@pytest.mark.parametrize(
    ("content", "encoding", "cause"),
    [
        ("Réponse,prompt\na,b\nc,d\n".encode("cp1252"), "utf-8", "rows.csv line 1: the byte 0xe9"),
        (b"response,id\na,1\n", "utf-16", "cannot decode rows.csv"),
    ],
    ids=["header", "whole"],
)
def test_a_file_that_cannot_be_decoded_is_refused(read, content, encoding, cause):
    with pytest.raises(SetupError, match=f"{cause}.*--encoding"):
        read(content, "rows.csv", encoding=encoding)


def test_damaged_utf8_is_not_read_as_windows_1252(read):
    good = '{"response": "Le café de Zürich est très célèbre"}\n'.encode() * 50
    content = good + b'{"response": "caf\xe9"}\n' + good
    with pytest.raises(SetupError, match=r"line 51 is not.*ambiguous.*--encoding utf-8"):
        read(content)
    assert [row.where for row in read(content, encoding="utf-8") if row.error] == [
        "rows.jsonl line 51"
    ]


@pytest.mark.parametrize("text", ["„groß“", "«\xa0café\xa0»", "“CAFÉ” in Zürich"])
def test_windows_1252_that_is_partly_valid_utf8_is_read(read, text):
    (row,) = read(json.dumps({"response": text}, ensure_ascii=False).encode("cp1252"))
    assert row.original == {"response": text}


def test_files_joined_with_their_byte_order_marks_lose_nothing_and_name_the_fix(read):
    first, second, third = read((LINE.encode("utf-8-sig") * 2) + LINE.encode())
    assert first.original == third.original == ROW
    assert "BOM" in second.error.message and "side by side" in second.error.message
    assert json.loads(second.original["raw"].encode()) == ROW
    with pytest.raises(SetupError, match=r"BOM.*side by side"):
        read(json.dumps([ROW], indent=1).encode("utf-8-sig") * 2, "rows.json")


def test_tables_may_be_joined_with_their_byte_order_marks(read):
    rows = read("response,id\nZürich,1\n".encode("utf-8-sig") * 2, "rows.csv")
    assert [row.original for row in rows] == [{"response": "Zürich", "id": "1"}] * 2


def test_every_command_that_reads_rows_takes_the_flag(tmp_path):
    def run(command, text):
        (tmp_path / "in.jsonl").write_bytes(text.encode("utf-16-le"))
        done = run_samesay(*command.split(), "in.jsonl", "--encoding", "utf-16-le", cwd=tmp_path)
        assert done.returncode == 0, done.stderr
        return done.stdout

    rows = [{"prompt": "Где?", "response": a, "references": ["Осло"]} for a in ("Осло", "Рим")]
    text = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows * 20)
    with MockChat(["Осло"]) as server:
        text = run(f"sample -n 2 --no-store --model m --base-url {server.url}", text)
    text = run("score --preset fast", run("label --by exact", text))
    assert json.loads(run("evaluate --json --draws 0", text))["answers"]["risk"]["auroc"] == 1
    assert "promise" in json.loads(run("calibrate --max-error 0.3", text))
    assert "<title>in.jsonl" in run("report", text)


@pytest.mark.parametrize("name", ["klingon", "base64"])
def test_an_unknown_encoding_is_refused(name):
    done = run_samesay("label", "-", "--by", "exact", "--encoding", name, stdin=LINE)
    assert done.returncode == 2 and "--encoding takes a name such as" in done.stderr
