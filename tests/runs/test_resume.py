import hashlib
import json
import logging
import random
import signal
import sqlite3
import time
from contextlib import closing

import pytest
from run_rows import many_rows, names_in, start_scoring, wait_until_written
from support import read_jsonl, write_jsonl

import samesay
from samesay._errors import SetupError
from samesay._results import Notice
from samesay._runs.progress import Progress
from samesay._runs.score_files import Destination, score_files
from samesay._runs.source import Source
from samesay._runs.summary import Summary
from samesay._runs.tasks import score_locally


@pytest.fixture(scope="module")
def job(tmp_path_factory):
    """An input, and the bytes that an unbroken run makes of it."""
    source = write_jsonl(tmp_path_factory.mktemp("job") / "in.jsonl", many_rows(1500))
    start_scoring(source, source.with_name("whole.jsonl")).communicate()
    return source, source.with_name("whole.jsonl").read_bytes()


def finish(source, output):
    process = start_scoring(source, output)
    messages = process.communicate()[1]
    assert (process.returncode, names_in(output.parent)) == (1, [output.name]), messages
    return messages


def test_a_run_killed_at_random_points_ends_with_the_same_file(job, tmp_path):
    (source, whole), output = job, tmp_path / "out.jsonl"
    draw = random.Random(7)
    for share in sorted(draw.uniform(0, 0.7) for _ in range(4)):
        process = start_scoring(source, output)
        wait_until_written(process, output, share * len(whole))
        process.kill()
        process.communicate()
        assert not output.exists()
    assert "resuming" in finish(source, output)
    assert output.read_bytes() == whole


def test_a_second_run_is_refused_and_ctrl_c_keeps_the_work(job, tmp_path):
    (source, whole), output = job, tmp_path / "out.jsonl"
    first = start_scoring(source, output)
    wait_until_written(first, output, 1)
    first.send_signal(signal.SIGSTOP)
    second = start_scoring(source, output, "--overwrite")
    refusal = second.communicate()[1]
    first.send_signal(signal.SIGINT)
    first.send_signal(signal.SIGCONT)
    farewell = first.communicate()[1]
    assert (second.returncode, first.returncode) == (2, 130)
    assert "another run is writing" in refusal
    assert "the same command goes on" in farewell
    assert "Traceback" not in farewell
    assert "resuming" in finish(source, output)
    assert output.read_bytes() == whole


def test_a_full_disk_stops_the_run_and_loses_nothing(job, tmp_path):
    resource = pytest.importorskip("resource")
    (source, whole), output = job, tmp_path / "out.jsonl"
    process = start_scoring(
        source,
        output,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000)),
    )
    messages = process.communicate()[1]
    assert (process.returncode, output.exists()) == (2, False)
    assert messages.splitlines()[-1].startswith("error: ")
    assert "resuming" in finish(source, output)
    assert output.read_bytes() == whole


@pytest.fixture
def run(tmp_path):
    """Scores in this process, and returns the ids of the rows that had to be scored."""

    def run(rows, *, stop_at=None, unlucky=None, overwrite=False, **options):
        checker, scored = samesay.Checker(preset="fast", **options), []

        def engine(tasks, _):
            for task in score_locally(checker, tasks):
                name = task.row.fields["id"]
                if name == stop_at:
                    raise KeyboardInterrupt
                if name == unlucky:
                    task.result = checker.failed(Notice("llm-unavailable", "503")).to_dict()
                if not task.is_resumed:
                    scored.append(name)
                yield task

        source = Source([str(write_jsonl(tmp_path / "in.jsonl", rows))], {}, None, checker.limits)
        destination = Destination(str(tmp_path / "out.jsonl"), overwrite, None)
        try:
            score_files(checker, source, destination, engine, Summary())
        except KeyboardInterrupt:
            assert stop_at is not None
        return scored

    return run


def test_only_new_changed_and_failed_rows_are_scored_again(run, tmp_path, fast_checker, caplog):
    rows = many_rows(10)
    run(rows, stop_at=8, unlucky=1)
    rows[3]["response"] = "Stavanger"
    assert run(rows) == [1, 3, 5, 8, 9]
    assert "the input had changed since the earlier run: 1 row scored afresh" in caplog.text
    risks = [row["samesay"]["risk"] for row in read_jsonl(tmp_path / "out.jsonl")]
    assert risks == [fast_checker.score_row(row).risk for row in rows]


@pytest.mark.parametrize(
    "change", [{"max_samples": 2}, {"method": "lexi-sim"}, {"limit": {"samples": 9}}]
)
def test_changed_settings_are_named_and_never_mixed(run, change):
    rows = many_rows(10)
    run(rows, stop_at=4)
    with pytest.raises(SetupError, match=next(iter(change)).replace("_", "-") + "s? was"):
        run(rows, **change)
    assert run(rows, stop_at=5, overwrite=True) == [4]
    assert run(rows, overwrite=True, **change) == list(range(10))


def test_the_first_release_ignored_contexts_and_its_run_goes_on(run, tmp_path):
    more = [{"contexts": ["Oslo"]}, {"context": '["Oslo"]'}, {"expected_output": "Oslo"}, {}]
    rows = [row | extra for row, extra in zip(many_rows(6), more, strict=False)]
    run(rows, stop_at=3, recipe=1)
    journal = tmp_path / "out.jsonl.partial" / "state" / "journal.sqlite"
    with closing(sqlite3.connect(journal)) as database, database:
        for row in rows:  # Release 0.1.0 took these rows as they stand.
            digest = hashlib.blake2b(json.dumps(row).encode(), digest_size=16).digest()
            database.execute("UPDATE results SET digest=? WHERE position=?", (digest, row["id"]))
    assert run(rows, recipe=1) == [3]


def test_a_row_that_was_given_a_context_is_scored_again(run):
    rows = many_rows(6)[:3]
    run(rows, stop_at=2)
    rows[1]["contexts"] = ["Oslo is the capital."]
    assert run(rows) == [1, 2]


def test_a_damaged_journal_starts_again_and_a_newer_one_is_refused(run, tmp_path):
    rows, journal = many_rows(10), tmp_path / "out.jsonl.partial" / "state" / "journal.sqlite"
    run(rows, stop_at=4)
    journal.write_bytes(b"not a database" * 500)
    assert run(rows, stop_at=3) == [0, 1, 2]
    with closing(sqlite3.connect(journal)) as database:
        database.execute("PRAGMA user_version = 2")
    with pytest.raises(SetupError, match="has format 2"):
        run(rows)


def test_progress_tells_the_time_left_by_the_pace_of_real_work(monkeypatch, caplog):
    from samesay._runs import progress as module

    caplog.set_level(logging.INFO, "samesay")
    monkeypatch.setattr(module, "_SECONDS_A_LINE", 0.01)
    monkeypatch.setattr(module, "monotonic", lambda: now)
    now = 100.0
    with Progress("scoring", lambda: range(1000)) as progress:
        for was_work in [False] * 389 + [True] * 11:
            progress.advance(was_work=was_work)
        now = 105.0
        for _ in range(2000):
            if "scoring: 400 of 1,000 rows, 2.0 a second, 0:05:00 left" in caplog.messages:
                return
            time.sleep(0.01)
    pytest.fail(caplog.text)
