"""BLAS has one thread while rows are scored, and the user's own setting afterwards."""

import os
import subprocess
import sys

import numpy as np  # noqa: F401  (loads BLAS)
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from samesay._blas import ONE_BLAS_THREAD, _libraries
from samesay._models import available_cores


def threads():
    return {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}


@pytest.mark.skipif(not threads(), reason="this BLAS cannot be limited")
def test_the_last_of_overlapping_rows_lifts_the_limit():
    _libraries.cache_clear()
    with threadpool_limits(2, user_api="blas"):
        with ONE_BLAS_THREAD:
            with ONE_BLAS_THREAD:
                assert threads() == {1}
            assert threads() == {1}
        assert threads() == {2}


@pytest.mark.skipif(not threads(), reason="this BLAS cannot be limited")
def test_any_thread_may_set_the_limit_and_another_lift_it():
    """In a process of its own, since threadpoolctl remembers which thread set a limit."""
    program = """
from concurrent.futures import ThreadPoolExecutor
import numpy, threadpoolctl
from samesay._blas import ONE_BLAS_THREAD as one
from samesay._models import available_cores
enter, leave, other = one.__enter__, one.__exit__, ThreadPoolExecutor(1)
for first, last in [(enter, leave), (lambda: other.submit(enter).result(), leave)] * 2:
    for step in first, last:
        step()
        print(threadpoolctl.threadpool_info()[0]["num_threads"])
"""
    environment = {**os.environ, "OPENBLAS_NUM_THREADS": "2"}
    counts = subprocess.check_output([sys.executable, "-c", program], env=environment).split()
    assert counts == [b"1", str(min(2, available_cores())).encode()] * 4
