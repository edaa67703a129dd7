import math

from hypothesis import given
from hypothesis import strategies as st

from samesay._server.share import Share


@given(st.floats(0, 1), st.integers(1, 300))
def test_the_number_checked_is_always_within_one_of_the_share(share, requests):
    chooser = Share(share)
    taken = sum(chooser.takes_next() for _ in range(requests))
    assert math.floor(share * requests) <= taken <= math.ceil(share * requests)


def test_the_checks_do_not_fall_in_step_with_a_cycle():
    chooser = Share(0.1)
    assert {number % 10 for number in range(5000) if chooser.takes_next()} == set(range(10))
