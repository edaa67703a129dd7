import asyncio
import pickle
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from mock_chat import MockChat
from worker_jobs import end, share_once

import samesay
from samesay._checker import blueprint, rebuilt
from samesay._cores import Cores
from samesay._errors import RowError
from samesay._weights import FOLDER
from samesay._workers.pool import Pool


def with_pool(test, workers, **options):
    async def run():
        pool = Pool(**options)
        try:
            async with asyncio.timeout(120):
                start = pickle.dumps((dict, ()))
                await asyncio.gather(*(pool.add_process(start) for _ in range(workers)))
                await test(pool)
        finally:
            await pool.close()

    asyncio.run(run())


def test_a_lone_call_has_every_core_and_two_share_them(tmp_path):
    async def test(pool):
        assert await pool.run(share_once, 5) == 5
        gate = tmp_path / "gate"
        first = asyncio.create_task(pool.run(share_once, 5, gate))
        await asyncio.sleep(0)
        assert await pool.run(share_once, 2) == 2
        gate.touch()
        assert await first == 5

    with_pool(test, 2, cores=5)


def test_a_share_limits_the_inferences_at_once():
    cores, running, seen = Cores(), set(), []
    cores.limit(2)

    def infer(number):
        with cores.one():
            running.add(number)
            time.sleep(0.01)
            seen.append(len(running))
            running.remove(number)

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(infer, range(18)))
    assert max(seen) == 2


def test_a_call_queued_behind_a_deadly_one_goes_to_the_next_worker():
    async def test(pool):
        deadly, next_one = (pool.run(end), pool.run(share_once, None))
        lost, done = await asyncio.gather(deadly, next_one, return_exceptions=True)
        assert (type(lost), lost.code, done) == (RowError, "worker-lost", None)

    with_pool(test, 1, depth=2)


def test_background_calls_leave_a_worker_free():
    async def test():
        pool, gate = Pool(), threading.Event()
        for _ in range(2):
            pool.add_thread(gate)
        slow = [asyncio.create_task(pool.run(_wait, background=True)) for _ in range(3)]
        await asyncio.sleep(0.01)
        assert (pool.busy, pool.waiting) == (1, 2)
        await asyncio.wait_for(pool.run(_open), 20)
        await asyncio.gather(*slow)
        await pool.close()

    asyncio.run(test())


def _wait(gate, cancelled):
    assert gate.wait(30)


def _open(gate, cancelled):
    gate.set()


def test_a_worker_keeps_the_weights_that_its_parent_began_with(tmp_path):
    path = tmp_path / "mine.json"
    path.write_bytes((FOLDER / "fast-2.json").read_bytes())
    checker = samesay.Checker(preset="fast", weights=path)
    path.write_text("refitted")
    twin = rebuilt(*pickle.loads(pickle.dumps(blueprint(checker))))
    assert twin.score("Oslo", ["Bergen", "Oslo"]) == checker.score("Oslo", ["Bergen", "Oslo"])
    with pytest.raises(samesay.SamesayError, match="have changed"):
        rebuilt({"preset": "fast"}, None, checker.signature)


def served(checker, row):
    scorer = pytest.importorskip("samesay._server.scorer")
    from samesay._server.metrics import Metrics

    async def score(own):
        async with own.working():
            return await own.score_round(row, False)

    return asyncio.run(score(scorer.Scorer(checker, Metrics(), 1)))


def test_a_checker_that_no_worker_can_build_is_served_on_threads(caplog):
    checker = samesay.Checker(preset="fast", extract=lambda text: text[-1])
    assert served(checker, {"response": "a 1", "samples": ["b 1"]}).final_answer == "1"
    assert "cannot start a worker" in caplog.text


def test_a_workers_judge_has_its_key_and_headers_and_sees_only_real_rows(caplog):
    row = {"response": "It opened in 1931.", "samples": ["It opened in 1950."]}
    with MockChat("1: no", key="judges-key") as upstream:
        judge = samesay.LLM("j", upstream.url, api_key="judges-key", headers={"X-Key": "second"})
        checker = samesay.Checker(preset="fast", judge=judge, method="gen-binary", form="long")
        assert served(checker, row).scores == {"gen-binary": 1.0}
    assert [request.headers["x-key"] for request in upstream.requests] == ["second"]
    assert "cannot start a worker" not in caplog.text


@pytest.mark.parametrize(
    ("cores", "gigabytes", "preset", "workers"),
    [(1, 8, "fast", 2), (16, 8, "fast", 16), (16, 64, "default", 8), (16, 2, "default", 3)],
)
def test_the_usual_workers_follow_cores_and_memory(monkeypatch, cores, gigabytes, preset, workers):
    scorer = pytest.importorskip("samesay._server.scorer")
    from samesay._server.metrics import Metrics

    monkeypatch.setattr(scorer, "_memory", lambda: gigabytes * 10**9)
    checker = samesay.Checker(preset=preset, threads=cores, device="cpu")
    assert scorer.Scorer(checker, Metrics())._usual_workers() == workers


def test_score_async_leaves_the_loop_free_and_stops_when_cancelled():
    begun, ended = threading.Event(), threading.Event()

    def endless(facts):
        begun.set()
        try:
            for step in range(6000):
                facts.once(step, lambda: time.sleep(0.01))
        finally:
            ended.set()

    async def test(checker):
        task = asyncio.create_task(checker.score_async("Oslo", ["Oslo"]))
        await asyncio.to_thread(begun.wait, 30)
        assert not ended.is_set()
        task.cancel()
        assert await asyncio.to_thread(ended.wait, 20)

    asyncio.run(test(samesay.Checker(preset="fast", method=endless)))
