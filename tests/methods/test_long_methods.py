import math

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score
from support import data_file, read_jsonl
from toy_models import TableEmbedder, WordJudge, toy_checker

from samesay._evaluation.metrics import auroc
from samesay._methods.centrality import closeness, frequency

A, B, C = "Ada paints walls.", "Bo sails boats.", "Cy bakes bread."
REFUSAL = "I'm sorry, I don't have any information about that."
# c / (c + e) of the toy model's verdicts.
ENTAILED, CONTRADICTED = 0.05 / 0.85, 0.7 / 0.8


def score(response, samples, method, claims=None, **options):
    return toy_checker(method=method, form="long", **options).score(
        response, samples, claims=claims
    )


def of_claims(result, method):
    values = [claim.scores[method] for claim in result.claims]
    assert result.scores[method] == pytest.approx(np.mean(values))
    return values


@pytest.mark.parametrize("method", ["luq-atomic", "selfcheck-nli"])
def test_claims_against_whole_samples(method):
    result = score(f"{A} {B}", [f"{C} {A}", "Bo rows.", REFUSAL], method)
    expected = [(ENTAILED + CONTRADICTED + 1) / 3, (CONTRADICTED + 0.5 + 1) / 3]
    assert of_claims(result, method) == pytest.approx(expected)


def test_luq_makes_every_answer_the_anchor():
    response = ((ENTAILED + CONTRADICTED) / 2 + 1) / 2
    expected = (response + (ENTAILED + 1) / 2 + 1) / 3
    assert score(f"{A} {B}", [A, REFUSAL], "luq").scores["luq"] == pytest.approx(expected)


def test_unigram_takes_the_rarest_word():
    method = "selfcheck-unigram"
    result = score(f"{A} {B}", [A, f"{A} Bo rows."], method, [A, B, "Ada swims."])
    assert of_claims(result, method) == pytest.approx(
        [math.log(14 / 3), math.log(14), math.log(14)]
    )
    assert of_claims(score(A, [REFUSAL], method), method) == pytest.approx([math.log(6)])


def test_frequency_counts_the_response():
    result = score(f"{A} {B}", [A, f"{A} {C}", REFUSAL], "frequency", judge=WordJudge())
    assert of_claims(result, "frequency") == [0.25, 0.75]


def test_centrality_merges_claims_that_entail_each_other():
    # Four answers and three claims: A with its paraphrase, B and C. The refusal is isolated.
    again = "Walls Ada paints."
    embedder = TableEmbedder({A: [1, 0, 0], again: [1, 0.1, 0], B: [0, 1, 0], C: [0, 0, 1]})
    samples = [again, f"{A} {C}", REFUSAL]
    result = score(f"{A} {B}", samples, "centrality", embedder=embedder, judge=WordJudge())
    from_a, from_b = 1 + 1 + 1 + 2 + 2, 1 + 2 + 3 + 3 + 4
    expected = [-(5 / from_a) * (5 / 6), -(5 / from_b) * (5 / 6)]
    assert of_claims(result, "centrality") == pytest.approx(expected)


def test_closeness_of_a_split_graph():
    edges = np.array([[1, 1, 0, 0], [0, 0, 1, 0]], dtype=bool)
    assert closeness(edges) == pytest.approx([2 / 3 * 2 / 5, 2 / 3 * 2 / 5, 1 / 5, 0])


@pytest.mark.parametrize("name", ["long_bios_gpt4", "long_popqa_gpt35"])
def test_closeness_and_frequency_reproduce_the_authors_values(name):
    for row in read_jsonl(data_file(f"{name}.jsonl")):
        graph = row["source_graph"]
        edges = np.array(graph["edges"], dtype=bool)
        assert closeness(edges) == pytest.approx(graph["closeness"], abs=1e-9)
        assert frequency(edges) == pytest.approx(graph["frequency"], abs=1e-9)


@pytest.mark.parametrize(("method", "published"), [(closeness, 0.8425), (frequency, 0.8125)])
def test_the_published_aurocs_follow(method, published):
    graphs = [row["source_graph"] for row in read_jsonl(data_file("long_bios_gpt4.jsonl"))]
    values = np.concatenate([method(np.array(graph["edges"], dtype=bool)) for graph in graphs])
    labels = np.concatenate([np.array(graph["labels"], dtype=float) for graph in graphs])
    values, labels = values[~np.isnan(labels)], labels[~np.isnan(labels)]
    assert auroc(-values, labels) == pytest.approx(roc_auc_score(labels, values))
    assert auroc(-values, labels) == pytest.approx(published, abs=1e-4)
