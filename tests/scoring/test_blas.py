"""BLAS has one thread while rows are scored, and the user's own setting afterwards."""

import numpy as np  # noqa: F401  (loads BLAS)
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from samesay._blas import ONE_BLAS_THREAD, _libraries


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
