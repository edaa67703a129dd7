"""Windows, quotas, the int8 product and the graph files, each by itself."""

import math
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from samesay._models.cores import cpu_quota
from samesay._models.graph import Graph
from samesay._models.graph_files import built_graphs, clear_graphs, graphs_folder, load_graph
from samesay._models.nli import _strongest, _weakest
from samesay._models.onnx_engine import open_session
from samesay._models.products import Int8Product, quantise
from samesay._models.tokens import windows


@given(st.integers(0, 2000), st.integers(4, 300), st.booleans())
def test_windows_cover_every_token(length, size, overlapping):
    overlap = size // 4 if overlapping else 0
    parts = windows(np.arange(length), size, overlap)
    assert max(map(len, parts)) <= size
    assert set(np.concatenate(parts)) == set(range(length))
    for before, after in pairwise(parts):
        assert before[-1] - after[0] + 1 >= overlap


def test_which_window_decides():
    yes, silent, no = np.array([[0.9, 0.1, 0], [0.1, 0.9, 0], [0, 0.05, 0.95]])
    assert _strongest([no, silent, yes]) is yes
    assert _strongest([silent, no]) is no
    assert _weakest([yes, silent]) is silent
    assert _weakest([yes, no, silent]) is no


@pytest.mark.parametrize(
    ("membership", "files", "cores"),
    [
        ("0::/", {"cpu.max": "150000 100000"}, 1.5),
        ("0::/", {"cpu.max": "max 100000"}, math.inf),
        ("0::/pod/app", {"pod/cpu.max": "200000 100000", "pod/app/cpu.max": "400000 100000"}, 2),
        (
            "5:memory:/x\n4:cpu,cpuacct:/docker/abc",
            {"cpu/cpu.cfs_quota_us": "300000\n", "cpu/cpu.cfs_period_us": "100000\n"},
            3,
        ),
        ("4:cpu:/", {"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, math.inf),
        ("", {}, math.inf),
    ],
)
def test_container_quotas(tmp_path, membership, files, cores):
    for name, text in {**files, "membership": membership}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert cpu_quota(tmp_path, tmp_path / "membership") == cores


def test_int8_sums_never_overflow(tmp_path):
    """Inputs at full scale are the worst case for a CPU that adds products in 16 bits."""
    weight = np.random.default_rng(0).normal(size=(48, 384)).astype(np.float32)
    weight /= np.sqrt(np.square(weight).mean(axis=0))  # so that balancing changes nothing
    with (tmp_path / "model.weights").open("wb") as file:
        graph = Graph(file)
        x = graph.input("x", np.float32, [None, 384])
        output = Int8Product(iter([np.ones(384, np.float32)]))(graph, x, weight)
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


def test_a_damaged_graph_is_rebuilt(own_cache):
    load_graph("g", write_seven, read_number)
    (built_graphs()[0] / "model.onnx").write_text("junk")
    assert load_graph("g", write_seven, read_number) == 7


def test_a_graph_is_usable_without_a_cache_folder(own_cache):
    own_cache.write_text("a file is in the way")
    assert load_graph("g", write_seven, read_number) == 7
