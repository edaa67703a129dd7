import math
import subprocess
import sys

import numpy as np
import pytest
from scipy.linalg import block_diag, expm, logm
from sklearn.decomposition import PCA
from toy_models import CONTRADICT, ENTAIL, NEUTRAL, TableEmbedder, toy_checker

from samesay._methods import spectral

REFUSAL = "I'm sorry, I don't have any information about that."


def scores(answers, method, logprobs=None, **options):
    checker = toy_checker(method=method, form="short", **options)
    return checker.score(answers[0], answers[1:], logprobs=logprobs).scores


def graph_scores(affinity, graph):
    """The three definitions, written out with other routines than the product's."""
    m, root = len(affinity), np.diag(affinity.sum(axis=1) ** -0.5)
    values, vectors = np.linalg.eigh(np.eye(m) - root @ affinity @ root)
    kept = vectors[:, values < 0.9]
    return {
        f"{graph}-deg": np.trace(m * np.eye(m) - np.diag(affinity.sum(axis=1))) / m**2,
        f"{graph}-eigv": sum(max(0, 1 - value) for value in values),
        f"{graph}-ecc": math.sqrt(sum(column.var() * m for column in kept.T)),
    }


def assert_graph(answers, graph, affinity, **options):
    expected = graph_scores(np.array(affinity, dtype=float), graph)
    assert scores(answers, list(expected), **options) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("kind", ["normalised", "unnormalised"])
@pytest.mark.parametrize("sizes", [(5,), (3, 2), (4, 1, 1), (1, 1, 1, 1)])
def test_k_separate_groups_give_eigv_k(sizes, kind):
    affinity = block_diag(*(np.ones((size, size)) for size in sizes))
    assert spectral.eigenvalue_sum(affinity, kind) == pytest.approx(len(sizes))
    assert spectral.degree(affinity) == pytest.approx(
        1 - sum(s * s for s in sizes) / sum(sizes) ** 2
    )


def test_the_two_laplacians_on_paper():
    # With affinity w between two answers, the second eigenvalue is 2w / (1 + w), or 2w.
    options = {"embedder": TableEmbedder({"red": [1, 0], "tan": [0.28, 0.96]})}
    method = "css-eigv,css-ecc"
    assert scores(["red", "tan"], method, **options) == pytest.approx(
        {"css-eigv": 2 - 0.56 / 1.28, "css-ecc": 1}
    )
    assert scores(["red", "tan"], method, laplacian="unnormalised", **options) == pytest.approx(
        {"css-eigv": 2 - 0.56, "css-ecc": 1}
    )


@pytest.mark.parametrize(("reduction", "sharpen"), [("none", 1), ("pca", 1), ("pca", 3)])
def test_unreduced_css_is_the_clipped_cosine(reduction, sharpen):
    encoder = TableEmbedder({"red": [2, 0], "tan": [3, 4], "sky": [-0.6, 0.8]})
    cosines = np.array([[1, 0.6, 0, 1], [0.6, 1, 0.28, 0.6], [0, 0.28, 1, 0], [1, 0.6, 0, 1]])
    options = {"encoder": encoder, "reduction": reduction, "sharpen": sharpen}
    assert_graph(["red", "tan", "sky", "red"], "css", cosines**sharpen, **options)


@pytest.mark.parametrize(("width", "dimensions"), [(24, 1), (24, 4), (24, 13), (24, 14), (8, 3)])
def test_css_matches_scikit_learns_pca_over_all_pairs(width, dimensions):
    encoder = TableEmbedder(width=width)
    answers = ["red", "tan", "red", "sky", "red", "oak", "elm", "tan"]
    vectors = np.array(encoder.embed(answers))
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    features = (vectors[:, None] * vectors[None]).reshape(len(answers) ** 2, -1)
    pca = PCA(dimensions, svd_solver="full")
    affinity = pca.inverse_transform(pca.fit_transform(features)).sum(axis=1).reshape(8, 8)
    affinity[np.equal.outer(answers, answers)] = 1
    assert_graph(answers, "css", affinity.clip(0, 1), dimensions=dimensions, encoder=encoder)


@pytest.mark.filterwarnings("ignore")
def test_umap_affinity_is_the_distance_from_the_self_pairs(monkeypatch):
    # Compiling UMAP takes far longer than interpreting it on ten points.
    monkeypatch.setenv("NUMBA_DISABLE_JIT", "1")
    umap = pytest.importorskip("umap")
    answers = ["elm", "oak", "red", "sky"]
    # UMAP magnifies the last bit of its input, and these unit vectors have no rounding error.
    rows = [[1, 0, 0, 0], [0.5, 0.5, 0.5, 0.5], [0.5, -0.5, 0.5, 0.5], [0, 1, 0, 0]]
    vectors, encoder = np.array(rows), TableEmbedder(dict(zip(answers, rows, strict=True)))
    pairs = [(i, j) for i in range(4) for j in range(i, 4)]
    reducer = umap.UMAP(9, 3, init="random", random_state=0, n_jobs=1)
    points = reducer.fit_transform(np.array([vectors[i] * vectors[j] for i, j in pairs]))
    at = dict(zip(pairs, points, strict=True))
    centre = np.mean([at[i, i] for i in range(4)], axis=0)
    far = [[np.linalg.norm(at[min(i, j), max(i, j)] - centre) for j in range(4)] for i in range(4)]
    affinity = np.exp(-np.array(far) / np.median(far))
    np.fill_diagonal(affinity, 1)
    assert_graph(answers[::-1], "css", affinity, reduction="umap", dimensions=3, encoder=encoder)
    assert 0 < scores(["red", "tan"], "css-deg", reduction="umap")["css-deg"] < 0.5


def test_jaccard_graph():
    affinity = [[1, 1 / 3, 0], [1 / 3, 1, 0], [0, 0, 1]]
    assert_graph(["Red fox", "red hen.", "owl"], "jaccard", affinity)


def test_nli_graph_averages_both_directions():
    assert_graph(["red fox", "fox", "owl"], "nli", [[1, 0.45, 0.1], [0.45, 1, 0.1], [0.1, 0.1, 1]])


def test_nli_feature_graph_compares_each_pair_with_its_self_pair():
    def to_self(feature):
        return np.dot(feature, ENTAIL) / np.linalg.norm(feature) / np.linalg.norm(ENTAIL)

    near, far = (1 + to_self(NEUTRAL)) / 2, to_self(CONTRADICT)
    affinity = [[1, near, far], [near, 1, far], [far, far, 1]]
    assert_graph(["red fox", "fox", "owl"], "nli-feature", affinity)


def test_rouge_methods_count_duplicates():
    # "red fox den" and "fox red den" have a common subsequence of two words.
    found = scores(["red fox den", "red fox den", "fox red den"], "lexi-sim,snne")
    assert found["lexi-sim"] == pytest.approx(1 - (1 + 2 / 3 + 2 / 3) / 3)
    near = math.exp(2 / 3)
    assert found["snne"] == pytest.approx(
        -(2 * math.log(2 * math.e + near) + math.log(math.e + 2 * near)) / 3
    )


def test_groups_need_entailment_both_ways():
    found = scores(["red fox", "fox red", "red fox", "fox", "owl"], "num-sem,semantic-entropy")
    entropy = -(0.6 * math.log(0.6) + 0.4 * math.log(0.2))
    assert found == pytest.approx({"num-sem": 3, "semantic-entropy": entropy})


def test_groups_do_not_depend_on_where_a_chain_starts():
    class Chain:
        def classify(self, pairs):
            return [NEUTRAL if {a, b} == {"red", "sky"} else ENTAIL for a, b in pairs]

    for answers in (["red", "tan", "sky"], ["red", "sky", "tan"], ["tan", "sky", "red"]):
        assert scores(answers, "num-sem", nli=Chain()) == {"num-sem": 1}


def test_weighted_entropy_normalises_length_and_never_passes_one():
    half, quarter = math.log(0.5), math.log(0.25)
    logprobs = {"response": [half, half], "samples": [[0.0], [quarter] * 3, None]}
    method = "semantic-entropy-weighted,perplexity,length"
    assert scores(["fox", "fox", "owl", "hen"], method, logprobs) == pytest.approx(
        {
            "semantic-entropy-weighted": -(math.log(6 / 7) + math.log(1 / 7)) / 2,
            "perplexity": 2,
            "length": 3,
        }
    )


def test_vanishing_probabilities_stay_finite():
    logprobs = {"response": [-1e299], "samples": [[-9999.0]]}
    found = scores(["fox", "owl"], "semantic-entropy-weighted,perplexity", logprobs)
    assert len(found) == 2 and all(1e200 < value < math.inf for value in found.values())


def test_kle_matches_the_matrix_exponential():
    graph = np.array([[0, 1.5, 0, 1], [1.5, 0, 0, 0], [0, 0, 0, 0], [1, 0, 0, 0]])
    kernel = expm(-0.3 * (np.diag(graph.sum(axis=1)) - graph))
    kernel /= np.sqrt(np.outer(np.diag(kernel), np.diag(kernel))) * 4
    found = scores(["red fox", "fox", "owl", "red hen"], "kle")
    assert found["kle"] == pytest.approx(-np.trace(kernel @ logm(kernel)))


def test_refusals_agree_with_nothing_not_even_each_other():
    found = scores(["fox", REFUSAL, REFUSAL], "all")
    for graph in ("css", "nli", "nli-feature", "jaccard"):
        assert found[f"{graph}-deg"] == pytest.approx(2 / 3)
        assert found[f"{graph}-eigv"] == pytest.approx(3)
    assert (found["num-sem"], found["lexi-sim"]) == (3, 1)
    assert found["kle"] == found["semantic-entropy"] == pytest.approx(math.log(3))
    assert found["snne"] == pytest.approx(-math.log(math.e + 2))


def test_a_default_short_row_imports_no_heavy_library():
    script = """
import sys, samesay
result = samesay.Checker().score("Oslo", [f"Town {i}" for i in range(12)])
assert set(result.scores) == {"css-deg", "css-eigv", "css-ecc"}
assert not {"scipy", "sklearn", "ot", "torch"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)
