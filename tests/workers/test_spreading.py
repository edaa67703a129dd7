import itertools
import os
import signal
import sys
import time
from types import SimpleNamespace

import psutil
import pytest
from run_rows import many_rows, start_scoring
from support import is_running, write_jsonl
from worker_jobs import where

import samesay
from samesay._errors import RowError
from samesay._results import rescored
from samesay._scoring import borrowing as borrowed
from samesay._workers import backlog, on_threads, spreading
from samesay._workers.backlog import Backlog
from samesay._workers.spreading import Plan, Work

PLAN = Plan(start=lambda: (dict, ()), cores=lambda: 2, is_over=lambda: False)


def spread(work, state, items, plan):
    return spreading.spread(work, state, Backlog(items, work.size), plan)


@pytest.fixture
def remote(monkeypatch):
    """Workers start at once. The list gets the number of items in each batch that one finished."""
    monkeypatch.setattr(backlog, "PATIENCE_SECONDS", 1e-6)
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


@pytest.mark.parametrize(
    ("left", "size", "saved", "starts"),
    [
        (100, 0, 0.2, True),  # 20 ms an item, so 2 s are left
        (50, 0, 0.2, False),
        (100, 1 << 20, 0.2, False),  # too large to hold
        (10_000, 0, 0.05, False),  # too early to tell
        (0, 0, 1.0, True),
    ],
)
def test_workers_start_early_if_enough_is_left(left, size, saved, starts):
    items = Backlog(iter(range(left)), lambda _: size)
    assert items.repays_workers(saved, 10) == starts
    assert list(items) == list(range(left))


def test_a_failure_met_while_looking_ahead_comes_in_its_turn():
    items, given = Backlog((1 // n for n in (1, 1, 0)), lambda _: 0), []
    assert not items.repays_workers(0.5, 10)
    with pytest.raises(ZeroDivisionError):
        given.extend(items)
    assert given == [1, 1]


@pytest.mark.parametrize(("elsewhere", "workers", "leaves"), [(0, 2, 1), (3, 2, 0), (3, 8, 1)])
def test_threads_give_way_only_where_python_is_the_bound(monkeypatch, elsewhere, workers, leaves):
    """Each item takes 50 ms of Python, and `elsewhere` times as much in a model."""
    clock = SimpleNamespace(python=0.0)
    clock.thread_time = lambda: clock.python
    clock.process_time = lambda: clock.python * (1 + elsewhere)
    monkeypatch.setattr(on_threads, "time", clock)

    def take_time(state, cancelled, item):
        clock.python += 0.05

    items = Backlog(iter(range(300)), lambda _: 0)
    done = [item for item, _ in on_threads.on_threads(Work(take_time), None, items, 1, workers)]
    assert items.has_more() == leaves
    assert done + list(items) == list(range(300))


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


@pytest.fixture
def borrowing(remote, monkeypatch):
    """Threads give way to workers at once."""
    monkeypatch.delitem(sys.modules, "torch", raising=False)
    monkeypatch.setattr(on_threads, "_WARM_UP_SECONDS", 0)
    monkeypatch.setattr(on_threads, "_PIPES", 0)
    return remote


OSLO = {"response": "Oslo", "samples": ["Oslo"]}
JUDGED = [
    {"prompt": "What does he drive?", "response": "A car", "samples": ["An automobile", "A van"]},
    {"response": "Ann is a nurse. She was born in Oslo.", "samples": ["Ann works in a clinic."]},
    {"response": "The shop shuts at noon.", "context": "It is open until the evening."},
]


@pytest.mark.parametrize("options", [{}, {"recipe": 1, "method": "all"}])
def test_workers_borrow_the_networks_and_give_the_same_results(borrowing, monkeypatch, options):
    answered, lend = [], borrowed.lend
    monkeypatch.setattr(borrowed, "lend", lambda *given: answered.append(1) or lend(*given))
    checker = samesay.Checker(threads=2, cache=False, **options)
    checker.load()
    alone = [checker.score_row(row) for row in JUDGED]
    results = list(checker.score_many(rows := Rows(borrowing, JUDGED[:2], JUDGED * 3)))
    assert results == [alone[JUDGED.index(row)] for row in rows.given]
    assert answered


def test_a_model_that_fails_for_a_worker_fails_as_it_does_here(borrowing, monkeypatch):
    def fail(pairs):
        raise RowError("no room", "out-of-memory")

    checker = samesay.Checker(threads=2, cache=False)
    checker.load()
    monkeypatch.setattr(checker._setup.nli, "classify", fail)
    results = list(checker.score_many(Rows(borrowing, [OSLO], [JUDGED[1], OSLO] * 9)))
    assert [result.error and result.error.code for result in results[-18:]] == [
        "out-of-memory",
        None,
    ] * 9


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
