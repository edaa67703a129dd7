"""What threads that score at once could do to each other."""

import ast
import asyncio
import gc
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import samesay
from samesay import _asking
from samesay._reading.python_code import parse_python


def test_an_answers_code_is_read_though_another_parse_cuts_in():
    """A collection is where a parse lets other code run, and so other threads."""
    others = ["[[1]]"]

    def cut_in(*_):
        if others and sys._getframe(1).f_code is ast.parse.__code__:
            ast.parse(others.pop())

    gc.callbacks.append(cut_in)
    try:
        module = parse_python("x = f(g(1))\n" * 2000)
    finally:
        gc.callbacks.remove(cut_in)
    assert len(module.body) == 2000


def test_threads_load_the_models_one_at_a_time():
    loading, seen = [], []

    class Model:
        def load(self):
            loading.append(self)
            time.sleep(0.02)
            seen.append(len(loading))
            loading.pop()

    checker = samesay.Checker(preset="fast")
    checker._setup = SimpleNamespace(models=[Model()])
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(samesay.Checker.load, [checker] * 4))
    assert set(seen) == {1}


def test_a_context_is_looked_for_in_the_prompt_off_the_loop_and_only_if_sampled(monkeypatch):
    threads = []
    monkeypatch.setattr(
        _asking, "context_notices", lambda *_: threads.append(threading.current_thread()) or []
    )
    checker, given = samesay.Checker(preset="fast"), {"response": "Oslo", "context": "Oslo"}
    for n in (0, 1):
        asyncio.run(checker.ask_async("Where?", llm=lambda _: "Oslo", n=n, **given))
    assert len(threads) == 1 and threading.current_thread() not in threads
