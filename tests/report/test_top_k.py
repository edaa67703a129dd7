from itertools import accumulate
from types import SimpleNamespace

from hypothesis import given
from hypothesis import strategies as st

from samesay._report.report import TopK


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(1, 9))), st.integers(1, 8))
def test_it_keeps_what_sorting_the_whole_stream_would(offers, most):
    items = [SimpleNamespace(at=at, priority=p, size=size) for at, (p, size) in enumerate(offers)]
    top = TopK(most, 20)
    for item in items:
        top.offer(item.priority, lambda item=item: item)
    ranked = sorted(items, key=lambda item: -item.priority)[:most]
    fitting = sum(total <= 20 for total in accumulate(item.size for item in ranked))
    assert top.items() == ranked[:fitting]
