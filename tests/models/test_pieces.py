"""Records, windows, the count of cores, the int8 product and the graph files, each by itself."""

import os
import re
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from samesay._models import available_cores
from samesay._models.graph import Graph
from samesay._models.graph_files import built_graphs, clear_graphs, graphs_folder, load_graph
from samesay._models.known import KNOWN
from samesay._models.nli import _strongest, _weakest
from samesay._models.onnx_engine import _packs, open_session
from samesay._models.quantisation import quantise, symmetric_product
from samesay._models.tokens import windows


def test_the_manual_gives_each_known_models_licence():
    manual = (Path(__file__).parents[2] / "docs" / "models.md").read_text(encoding="utf-8")
    listed = re.findall(
        r"^\| (?:NLI|Embedder).*? \| \[?`(.+?)`.* \| (\S+) \|$", manual, re.MULTILINE
    )
    assert dict(listed) == {name: model.licence for name, model in KNOWN.items() if model.licence}


@given(st.integers(0, 2000), st.integers(4, 300), st.booleans())
def test_windows_cover_every_token(length, size, overlapping):
    overlap = size // 4 if overlapping else 0
    parts = windows(np.arange(length), size, overlap)
    assert max(map(len, parts)) <= size
    assert set(np.concatenate(parts)) == set(range(length))
    for before, after in pairwise(parts):
        assert before[-1] - after[0] + 1 >= overlap


@given(st.lists(st.integers(1, 512), min_size=1, max_size=60), st.integers(1, 16))
def test_packs_hold_every_input_once_and_are_even(lengths, threads):
    packs = _packs(lengths, threads)
    assert sorted(index for pack in packs for index in pack) == list(range(len(lengths)))
    sizes = [sum(lengths[index] for index in pack) for pack in packs]
    assert 0 < min(sizes) >= max(sizes) - max(lengths)


@pytest.mark.parametrize(("pairs", "threads", "count"), [(8, 8, 8), (20, 1, 3), (20, 2, 4)])
def test_one_call_keeps_every_thread_busy(pairs, threads, count):
    assert len(_packs([50] * pairs, threads)) == count


def test_which_window_decides():
    yes, silent, no = np.array([[0.9, 0.1, 0], [0.1, 0.9, 0], [0, 0.05, 0.95]])
    assert _strongest([no, silent, yes]) is yes
    assert _strongest([silent, no]) is no
    assert _weakest([yes, silent]) is silent
    assert _weakest([yes, no, silent]) is no


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="no CPU affinity")
def test_only_the_cores_that_the_process_may_use_are_counted():
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(allowed)})
    try:
        assert available_cores() == 1
    finally:
        os.sched_setaffinity(0, allowed)


def test_int8_sums_never_overflow(tmp_path):
    """Inputs at full scale are the worst case for a CPU that adds products in 16 bits."""
    weight = np.random.default_rng(0).normal(size=(48, 384)).astype(np.float32)
    with (tmp_path / "model.weights").open("wb") as file:
        graph = Graph(file)
        x = graph.input("x", np.float32, [None, 384])
        output = symmetric_product(graph, x, weight)
    (tmp_path / "model.onnx").write_bytes(graph.serialise(output))
    inputs = np.concatenate([np.ones((1, 384)), np.sign(weight[:7]), np.zeros((1, 384))])
    session = open_session(tmp_path / "model.onnx", optimise=False)
    steps, scale = quantise(weight)
    assert np.abs(steps).max() > 64
    [product] = session.run(None, {"x": inputs.astype(np.float32)})
    np.testing.assert_allclose(product, inputs @ steps.T * scale, atol=1e-3)


@pytest.fixture
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("SAMESAY_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def write_seven(path):
    path.write_text("7")


def read_number(path):
    return int(path.read_text())


def test_racing_builders_build_once(own_cache):
    builds = []

    def write(path):
        builds.append(path)
        write_seven(path)

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda _: load_graph("g", write, read_number), range(4))) == [7] * 4
    assert len(builds) == len(built_graphs()) == 1
    clear_graphs()
    assert not built_graphs()


def test_an_interrupted_build_leaves_no_graph(own_cache):
    def interrupted(path):
        path.write_text("1")
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        load_graph("g", interrupted, read_number)
    assert not list(graphs_folder().rglob("*.onnx"))
    assert load_graph("g", write_seven, read_number) == 7


@pytest.mark.parametrize("name", ["model.onnx", "checksums"])
@pytest.mark.parametrize("content", ["junk", "8", "", None])
def test_a_damaged_graph_is_rebuilt(own_cache, caplog, name, content):
    load_graph("g", write_seven, read_number)
    damaged = built_graphs()[0] / name
    if content is None:
        damaged.unlink()
    else:
        damaged.write_text(content)
    assert load_graph("g", write_seven, read_number) == 7
    assert load_graph("g", None, read_number) == 7
    assert caplog.text.count("was damaged") == 1


def test_a_graph_is_usable_without_a_cache_folder(own_cache):
    own_cache.write_text("a file is in the way")
    assert load_graph("g", write_seven, read_number) == 7
