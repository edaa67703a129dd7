import multiprocessing
import sqlite3
from contextlib import closing

import numpy as np
import pytest
from support import run_samesay

from samesay._errors import SetupError
from samesay._store.cache import ResultCache, key_of, result_cache
from samesay._store.folders import size_of
from samesay._store.replies import ReplyStore

ROOMY = 10**8


def entries(numbers, width=4):
    return {key_of(str(n)): np.full(width, n / 7, np.float32) for n in numbers}


def holds(cache, expected):
    found = cache.get(list(expected))
    return found.keys() == expected.keys() and all((found[k] == expected[k]).all() for k in found)


def test_results_come_back_exactly_in_another_connection(tmp_path):
    ResultCache(tmp_path, ROOMY).put(entries(range(1200)))
    cache = ResultCache(tmp_path, ROOMY)
    assert holds(cache, entries(range(1200)))
    assert cache.get([key_of("other")]) == {}


def test_keys_tell_apart_every_way_of_dividing_a_text():
    ways = [
        ("ab", "c"),
        ("a", "bc"),
        ("abc",),
        ("abc", ""),
        ("a\0", "bc"),
        ("\ud800",),
        ("\ud801",),
    ]
    assert len({key_of(*parts) for parts in ways}) == len(ways)


def test_the_oldest_results_make_room(tmp_path):
    cache = ResultCache(tmp_path, 500_000)
    for start in range(0, 3000, 20):
        cache.put(entries(range(start, start + 20), width=384))
    cache._database.close()
    assert size_of(cache.path) < 600_000
    assert holds(cache, entries(range(2850, 3000), width=384))
    assert cache.get(list(entries(range(2500)))) == {}


@pytest.mark.parametrize(
    "damage", [lambda data: b"junk" * 999, lambda data: data[:4096] + b"\xff" * (len(data) - 4096)]
)
def test_a_damaged_file_is_replaced(tmp_path, damage):
    cache = ResultCache(tmp_path, ROOMY)
    cache.put(entries(range(500)))
    cache._database.close()
    cache.path.write_bytes(damage(cache.path.read_bytes()))
    assert cache.get(list(entries(range(500)))) == {}
    cache.put(entries([1]))
    assert holds(cache, entries([1]))


def test_a_changed_number_is_a_miss(tmp_path):
    cache = ResultCache(tmp_path, ROOMY)
    cache.put(entries([1, 2]))
    cache._database.close()
    one, three = (np.float32(n / 7).tobytes() for n in (1, 3))
    cache.path.write_bytes(cache.path.read_bytes().replace(one, three, 1))
    assert list(cache.get(list(entries([1, 2])))) == [key_of("2")]


def test_an_unusable_folder_costs_only_the_caching(tmp_path):
    (tmp_path / "file").write_text("in the way")
    cache = ResultCache(tmp_path / "file", ROOMY)
    cache.put(entries([1]))
    assert cache.get(list(entries([1]))) == {}


def test_a_newer_format_is_refused_until_cleared(tmp_path):
    cache = ResultCache(tmp_path, ROOMY)
    with closing(sqlite3.connect(cache.path)) as connection:
        connection.execute("PRAGMA user_version = 9")
    with pytest.raises(SetupError, match="has format 9"):
        cache.get([key_of("1")])
    cache.clear()
    assert cache.count() == 0


def fill(cache, first):
    for number in range(first, first + 100):
        cache.put(entries([number]))


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("is_open", [False, True])
def test_processes_write_at_once_and_lose_nothing(tmp_path, is_open):
    cache = ResultCache(tmp_path, ROOMY)
    if is_open:
        cache.put(entries([0]))
    context = multiprocessing.get_context("fork")
    writers = [context.Process(target=fill, args=(cache, first)) for first in (0, 50, 150, 250)]
    for writer in writers:
        writer.start()
    for writer in writers:
        writer.join()
    assert holds(cache, entries(range(350)))


def test_a_bad_bound_is_named(monkeypatch):
    monkeypatch.setenv("SAMESAY_CACHE_MB", "2GB")
    with pytest.raises(SetupError, match="SAMESAY_CACHE_MB"):
        result_cache()


def test_clearing_spares_paid_replies_and_other_files_in_the_same_folder(tmp_path, monkeypatch):
    for variable in ("SAMESAY_CACHE", "SAMESAY_STORE"):
        monkeypatch.setenv(variable, str(tmp_path))
    result_cache().put(entries(range(12)))
    ReplyStore().put(b"request", {0: "paid", 1: "for"})
    (tmp_path / "graphs" / "abc-nli-int8-v1").mkdir(parents=True)
    (tmp_path / "notes.txt").write_text("mine")

    def counts(*flags):
        run = run_samesay("cache", *flags)
        assert run.returncode == 0, run.stderr
        return [line.split()[2] for line in run.stdout.splitlines()]

    assert counts() == ["12", "1", "2"]
    assert counts("--clear") == ["0", "0", "2"]
    assert (tmp_path / "notes.txt").exists()
