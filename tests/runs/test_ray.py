import ipaddress
import json
import os
from importlib.util import find_spec

import pytest
from run_rows import many_rows, start_scoring, wait_until_written
from support import write_jsonl

from samesay._files import read_rows
from samesay._runs.ray_engine import PieceScorer, plan_actors, score_on_ray
from samesay._runs.tasks import Task


def test_ray_resumes_a_local_run_and_equals_it_though_a_worker_dies(tmp_path):
    pytest.importorskip("ray")
    psutil = pytest.importorskip("psutil")
    source = write_jsonl(tmp_path / "in.jsonl", many_rows(3000))
    start_scoring(source, tmp_path / "local.jsonl").communicate()
    whole = (tmp_path / "local.jsonl").read_bytes()
    parts = tmp_path / "parts"
    local = start_scoring(source, f"{parts}/")
    wait_until_written(local, parts, 1)
    local.kill()
    local.communicate()

    environment = {**os.environ, "RAY_ADDRESS": "local"}
    flags = ("--engine", "ray", "--threads", "2")
    with start_scoring(source, f"{parts}/", *flags, env=environment) as driver:
        wait_until_written(driver, parts, len(whole) / 5)
        family = psutil.Process(driver.pid).children(recursive=True)
        commands = {member: " ".join(member.cmdline()) for member in family}
        next(member for member in family if "PieceScorer" in commands[member]).kill()
        listening = [
            ipaddress.ip_address(socket.laddr.ip.removeprefix("::ffff:"))
            for socket in psutil.net_connections("tcp")
            if socket.pid in {member.pid for member in family}
        ]
        messages = driver.communicate()[1]

    assert (driver.returncode, "resuming" in messages) == (1, True), messages
    assert (parts / "part-00000.jsonl").read_bytes() == whole
    assert not (tmp_path / "parts.partial").exists()
    assert listening
    assert all(address.is_loopback for address in listening)
    assert not any("UsageStatsHead" in command for command in commands.values())


def test_pieces_cover_every_row_once_wherever_they_are_cut(tmp_path, fast_checker):
    rows = many_rows(8)
    work = write_jsonl(tmp_path / "work", rows)
    scorer, size = PieceScorer({"preset": "fast"}, str(work)), work.stat().st_size
    for step in (1, work.read_text().index("\n") + 1, size):
        pieces = [scorer({"start": n, "stop": n + step}) for n in range(0, size, step)]
        results = [json.loads(line) for piece in pieces for line in piece["results"].splitlines()]
        assert results == [fast_checker.score_row(row).to_dict() for row in rows]


def test_a_row_that_keeps_killing_its_worker_becomes_an_error_row(tmp_path, monkeypatch):
    work = write_jsonl(tmp_path / "work", many_rows(6)[:3])
    scorer = PieceScorer({"preset": "fast"}, str(work))
    score_row = scorer._checker.score_row

    def deadly(row, **how):
        if row["id"] == 1:
            raise SystemExit
        return score_row(row, **how)

    monkeypatch.setattr(scorer._checker, "score_row", deadly)
    piece = {"start": 0, "stop": work.stat().st_size}
    for _ in range(3):
        with pytest.raises(SystemExit):
            scorer(piece)
    errors = [json.loads(line)["error"] for line in scorer(piece)["results"].splitlines()]
    assert [error and error["code"] for error in errors] == [None, "worker-lost", None]


def test_ray_is_stopped_only_after_its_results_have_ended(tmp_path, fast_checker, monkeypatch):
    ended = []

    def results(options, work, rows):
        yield from [{"risk": 0.5}] * rows
        ended.append(rows)

    monkeypatch.setattr("samesay._runs.ray_engine._results", results)
    source = write_jsonl(tmp_path / "rows.jsonl", many_rows(6)[:2])
    tasks = [Task(row) for row in read_rows(source)]
    assert len(list(score_on_ray(fast_checker, tasks, tmp_path))) == 2
    assert ended == [2]


def test_a_worker_without_the_shared_folder_says_so(tmp_path):
    answer = PieceScorer({"preset": "fast"}, str(tmp_path / "work"))({"start": 0, "stop": 9})
    assert "storage that every machine shares" in answer["failure"]


def test_gpus_are_taken_only_by_models_that_can_use_them():
    if not find_spec("torch"):
        pytest.skip("needs the torch extra")
    cluster = {"CPU": 32.0, "GPU": 2.0}
    assert plan_actors(cluster, {}) == (2, {"num_cpus": 4, "num_gpus": 1})
    for options in ({"preset": "fast"}, {"device": "cpu"}):
        assert plan_actors(cluster, options) == (32, {"num_cpus": 1})
