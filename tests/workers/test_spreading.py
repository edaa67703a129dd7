import itertools
import os
import signal
import sys
import time

import psutil
import pytest
from run_rows import many_rows, start_scoring
from support import is_running, write_jsonl
from worker_jobs import where

import samesay
from samesay._results import rescored
from samesay._workers import spreading
from samesay._workers.spreading import Plan, Work, spread

PLAN = Plan(start=lambda: (dict, ()), cores=lambda: 2, is_over=lambda: False)


@pytest.fixture
def remote(monkeypatch):
    """Workers start at once. The list gets the number of items in each batch that one finished."""
    monkeypatch.setattr(spreading, "PATIENCE_SECONDS", 1e-6)
    counts, send = [], spreading._Run._send

    def counted(run, items):
        if future := send(run, items):
            future.add_done_callback(
                lambda done: done.cancelled() or done.exception() or counts.append(len(items))
            )
        return future

    monkeypatch.setattr(spreading._Run, "_send", counted)
    before = set(psutil.Process().children())
    yield counts
    assert set(psutil.Process().children()) <= before


def until_spread(remote, items):
    deadline = time.monotonic() + 120
    for item in items:
        if remote:
            return
        assert time.monotonic() < deadline, "no worker took a batch"
        yield item
        time.sleep(0.005)


def test_order_is_kept_through_a_death_an_unsendable_item_and_a_failing_source(remote):
    class Own:
        pass

    given, outputs = [], []

    def source():
        rest = ["deadly", *range(50), Own(), *range(50)]
        for item in itertools.chain(until_spread(remote, itertools.count()), rest):
            given.append(item)
            yield item
        raise OSError("the disk is gone")

    with pytest.raises(OSError, match="disk"):
        outputs.extend(spread(Work(where), "parent", source(), PLAN))
    assert [item for item, _ in outputs] == [item for _, (item, _) in outputs] == given
    assert len({process for _, (_, process) in outputs}) > 1


def test_an_error_comes_in_its_turn_and_large_items_are_not_hoarded(remote):
    taken, given, most_ahead = 0, [], 0

    def source():
        nonlocal taken
        for item in itertools.chain(until_spread(remote, itertools.count()), range(99), ["bad", 1]):
            taken += item != "bad"
            yield item

    with pytest.raises(KeyError):
        for item, _ in spread(Work(where, size=lambda _: 1 << 20), "parent", source(), PLAN):
            given.append(item)
            most_ahead = max(most_ahead, taken - len(given))
    assert given[-1] == 98
    assert most_ahead <= 8


def test_a_stopped_worker_holds_up_no_item(remote):
    def source():
        before = set(psutil.Process().children())
        yield from until_spread(remote, itertools.repeat("early"))
        [worker] = set(psutil.Process().children()) - before
        worker.suspend()
        yield from range(30)

    outputs = [item for _, (item, _) in spread(Work(where), "parent", source(), PLAN)]
    assert outputs[-30:] == list(range(30))


def test_many_workers_are_fed_in_order(remote):
    plan, processes, given = Plan(PLAN.start, lambda: 4, PLAN.is_over), set(), []
    deadline = time.monotonic() + 120
    items = itertools.takewhile(
        lambda _: len(processes) < 5 and time.monotonic() < deadline, itertools.count()
    )
    for _, (item, process) in spread(Work(where), "parent", items, plan):
        given.append(item)
        processes.add(process)
    assert (len(processes), given) == (5, list(range(len(given))))


def test_little_work_starts_no_worker():
    def start():
        pytest.fail("a worker was started")

    done = spread(Work(where), "parent", iter(range(3)), Plan(start, lambda: 8, lambda: False))
    assert [output for _, output in done] == [(n, os.getpid()) for n in range(3)]


class Rows:
    """At hand, as a list is, and long enough on any machine."""

    def __init__(self, remote, usual, last):
        self._rows = itertools.chain(until_spread(remote, itertools.cycle(usual)), last)
        self.given = []

    def __len__(self):
        return 1

    def __iter__(self):
        for row in self._rows:
            self.given.append(row)
            yield row


def test_workers_give_the_results_of_one_process(remote):
    checker, usual = samesay.Checker(preset="fast", threads=2), many_rows(40)
    results = list(checker.score_many(rows := Rows(remote, usual, usual)))
    alone = [checker.score_row(row) for row in usual]
    assert results == [alone[row["id"]] for row in rows.given]
    earlier = [rescored(result, 1) for result in alone if not result.error]
    assert [rescored(result, 1) for result in results[-40:] if not result.error] == earlier


def test_workers_read_the_cache_and_leave_new_rows_to_the_models_here(remote, checker, monkeypatch):
    monkeypatch.delitem(sys.modules, "torch", raising=False)
    known = {"response": "Oslo", "samples": ["It is Oslo.", "Bergen"]}
    new = {"response": f"Route {time.time_ns()}", "samples": ["Bergen"]}
    expected, again = checker.score_row(known), samesay.Checker(threads=2)
    *old, fresh, last = again.score_many(Rows(remote, [known], [new, known]))
    assert all(result == expected for result in [*old, last])
    assert fresh == checker.score_row(new)
    assert again._is_loaded


def test_a_users_own_function_stays_in_this_process(remote):
    seen = []
    own = samesay.Method("own", lambda facts: seen.append(1) or 0.5)
    checker = samesay.Checker(preset="fast", threads=2, method=own)
    results = checker.score_many([{"response": "Oslo", "samples": ["Oslo"]}] * 20)
    before = psutil.Process().children()
    assert all(psutil.Process().children() == before for _ in results)
    assert len(seen) == 20


def test_ctrl_c_ends_the_workers_and_keeps_the_work(tmp_path):
    source = write_jsonl(tmp_path / "in.jsonl", many_rows(100_000))
    process = start_scoring(source, tmp_path / "out.jsonl", "--threads", "2")
    while not (workers := psutil.Process(process.pid).children()):
        assert process.poll() is None
        time.sleep(0.02)
    process.send_signal(signal.SIGINT)
    farewell = process.communicate()[1]
    assert process.returncode == 130
    assert "the same command goes on" in farewell and "Traceback" not in farewell
    assert not any(map(is_running, workers))
