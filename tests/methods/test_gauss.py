import math

import numpy as np
import pytest
from scipy.linalg import expm
from toy_models import TableEmbedder, WordJudge, WordNli, toy_checker

import samesay

A, B, C = "Ada paints walls.", "Bo sails boats.", "Cy bakes bread."
VECTORS = {A: [1, 0], B: [0, 1], C: [0.6, 0.8]}
REFUSAL = "I'm sorry, I don't have any information about that."


def score(response, samples, claims=None, **options):
    options = {"embedder": TableEmbedder(VECTORS), "judge": WordJudge(), "form": "long", **options}
    return toy_checker(**options).score(response, samples, claims=claims)


def atomic(result):
    return [claim.scores["gauss-atomic"] for claim in result.claims]


@pytest.mark.parametrize(("loss", "structural"), [("absolute", 0.3), ("squared", 0.18)])
@pytest.mark.parametrize("alpha", [0, 0.5, 0.8])
def test_two_claims_on_paper(alpha, loss, structural):
    # A meets A at no cost, and B's gate is closed. The edges, 1 and 0.4, carry half of the mass.
    result = score(f"{A} {B}", [f"{C} {A}"], alpha=alpha, loss=loss)
    assert result.scores == pytest.approx(
        {
            "gauss": (1 - alpha) * 0.5 + alpha * structural,
            "gauss-atomic": (1 - alpha) * 0.5 + alpha * structural,
            "gauss-semantic": 0.5,
            "gauss-structural": structural,
        },
        abs=1e-6,
    )
    expected = [alpha * structural, 1 - alpha + alpha * structural]
    assert atomic(result) == pytest.approx(expected, abs=1e-6)


def test_a_refusal_is_a_copy_with_closed_gates():
    result = score(f"{A} {B} {C}", [REFUSAL, f"{C} {B} {A}"], alpha=0.3)
    assert result.scores["gauss-semantic"] == pytest.approx(0.5, abs=1e-6)
    assert result.scores["gauss-structural"] == pytest.approx(0, abs=1e-6)
    assert atomic(result) == pytest.approx([0.35] * 3, abs=1e-6)


def test_each_anchor_is_the_mean_over_anchors_that_answer():
    answers = [f"{A} {B}", f"{A} {C}", C, REFUSAL]
    singly = [score(answers[i], answers[:i] + answers[i + 1 :]).scores["gauss"] for i in range(3)]
    result = score(answers[0], answers[1:], anchor="each")
    assert result.scores["gauss"] == pytest.approx(np.mean(singly))
    assert result.scores["gauss-atomic"] == pytest.approx(singly[0])


def test_heat_structure_on_paper():
    kernel = expm(-math.log(2) * (np.eye(2) - np.array([[1, 0.6], [0.6, 1]]) / 1.6))
    edge = 1 - kernel[0, 1] / kernel[0, 0]
    result = score(f"{A} {C}", [A], structure="heat")
    assert result.scores["gauss-structural"] == pytest.approx(edge / 2, abs=1e-6)


def test_nli_structure_is_directed():
    longer = "Ada paints walls red."
    result = score(f"{longer} {A}", [B], [longer, A], structure="nli", detail=True)
    assert np.array(result.detail["edges"]) == pytest.approx(np.array([[0, 1, 0.2], [1, 0, 0.9]]))
    assert result.scores["gauss-structural"] == pytest.approx((0.2 + 0.9) / 4, abs=1e-6)


def test_detail_indexes_claims_and_samples_as_given():
    result = score(f"{B} {A}", ["", f"{C} {A}", REFUSAL], detail=True)
    assert result.detail["edges"] == [[0, 1, 1.0]]
    answered, refused = result.detail["samples"]
    assert answered == {
        "sample": 1,
        "cost": 0.4,
        "claims": [{"text": C, "start": 0, "end": 15}, {"text": A, "start": 16, "end": 33}],
        "edges": [[0, 1, 0.4]],
        "plan": [[0, 0, 0.5], [1, 1, 0.5]],
    }
    assert refused == {"sample": 2, "cost": 0.5, "claims": [], "edges": [], "plan": []}


def test_a_copy_of_the_response_shares_its_given_claims():
    text = "Ada paints walls and Bo sails boats."
    assert score(text, [text], [A, B, A]).scores["gauss"] == pytest.approx(0, abs=1e-6)


@pytest.mark.parametrize("options", [{"anchor": "each"}, {"structure": "nli"}])
def test_dearer_options_are_refused_before_any_model_work(options):
    nli = WordNli()
    with pytest.raises(samesay.SamesayError, match="--limit pairs"):
        score(f"{A} {B}", [f"{A} {C}"], method="gauss", nli=nli, limit={"pairs": 3}, **options)
    assert nli.calls == 0


def test_a_sample_too_large_to_align_costs_the_row_only_its_gauss():
    sample = " ".join(f"Bo sails boat {i}." for i in range(17))
    result = score(f"{A} {B}", [sample], limit={"claims": 2})
    assert result.risk is not None and result.scores == {}
    assert any("17 claims, past the 16" in warning.message for warning in result.warnings)


ANCHOR = [
    "Mira Holt was born in Bergen.",
    "Mira Holt studied chemistry in Oslo.",
    "Mira Holt founded a paint company.",
    "Mira Holt won the Nordic Design Prize.",
]
REWORDED = (
    "Mira Holt was born in the city of Bergen. Mira Holt studied chemistry while in Oslo. "
    "Mira Holt started a paint company. Mira Holt received the Nordic Design Prize."
)
REGROUPED = (
    "Mira Holt is a Bergen-born winner of the Nordic Design Prize. Mira Holt studied in Oslo. "
    "The subject of Mira Holt's studies was chemistry. Mira Holt founded a company. "
    "The company makes paint."
)
CONTRADICTING = (
    "Mira Holt was born in Lisbon. Mira Holt never went to university. "
    "Mira Holt played football for Porto. Mira Holt keeps bees."
)


def test_cost_rises_from_identical_to_reworded_to_regrouped_to_contradicting(checker):
    response = " ".join(ANCHOR)
    references = (response, REWORDED, REGROUPED, CONTRADICTING)
    results = [checker.score(response, [reference]) for reference in references]
    costs = [result.scores["gauss"] for result in results]
    assert costs[0] < 0.02
    assert min(np.diff(costs)) > 0.01
    for result in results:
        assert np.mean(atomic(result)) == pytest.approx(result.scores["gauss"], abs=1e-9)


@pytest.mark.parametrize("gate", ["graded", "binary", "words"])
def test_the_interval_s_costs_are_independent_under_the_gates_that_it_names(gate):
    """Then `gauss` is the mean of each sample's cost alone, as Hoeffding's bound assumes."""
    checker = samesay.Checker(gate=gate, method="gauss", form="long")
    response = "Ida Brandt was born in Kiel in 1901. She built bridges for the railway."
    samples = [
        "Ida Brandt, a native of Kiel, was an engineer. She designed railway bridges.",
        "Brandt was born in Bremen in 1899. She painted harbours.",
        "She came into the world in 1901. Her bridges still carry trains.",
    ]
    alone = [checker.score(response, [sample]).scores["gauss"] for sample in samples]
    assert len(set(alone)) == 3
    assert checker.score(response, samples).scores["gauss"] == pytest.approx(
        np.mean(alone), abs=1e-4
    )


def test_interval_of_theorem_4_2():
    assert samesay.gauss_interval(1.0, 10) == pytest.approx((1 - 0.77404, 1 + 0.77404), abs=1e-4)
    assert samesay.gauss_interval(0.1, 1, bound=3) == (0, 3)
    needed = samesay.gauss_samples_needed(0.1, 0.95)
    assert needed == 738
    assert samesay.gauss_interval(1, needed, 0.95)[1] <= 1.1
    assert samesay.gauss_interval(1, needed - 1, 0.95)[1] > 1.1


@pytest.mark.parametrize("arguments", [(0.5, 0), (math.nan, 5), (2.5, 5), (0.5, 5, 90)])
def test_interval_refuses_impossible_arguments(arguments):
    with pytest.raises(samesay.SamesayError, match="must be"):
        samesay.gauss_interval(*arguments)


def test_relaxed_transport_does_not_charge_for_what_else_a_sample_says():
    scores = score(f"{A} {B}", [f"{A} {C} {B}"], method="gauss,gauss-relaxed").scores
    assert scores["gauss"] > 0.1
    assert scores["gauss-relaxed"] == pytest.approx(0, abs=1e-9)


def test_relaxed_transport_on_paper():
    # C's gate is closed. It joins A, where its edge of 0.4 is off by 0.4, and not by B's 0.6.
    result = score(f"{A} {C}", [f"{B} {A}"], method="gauss-relaxed")
    assert [claim.scores["gauss-relaxed"] for claim in result.claims] == pytest.approx([0.1, 0.6])


def test_silence_closes_the_gate_and_recipe_1_left_it_half_open():
    def semantic(recipe):
        options = {"embedder": TableEmbedder({A: [1, 0], "Ada naps.": [1, 0]}), "gate": "graded"}
        checker = toy_checker(form="long", recipe=recipe, **options)
        return checker.score(A, ["Ada naps."]).scores["gauss-semantic"]

    # The toy model is neutral here: entailment and contradiction are 0.1 each.
    assert (semantic(2), semantic(1)) == pytest.approx((0.9, 0.5))


def test_a_node_is_the_sum_of_its_words_in_a_table_of_word_vectors():
    class Table(TableEmbedder):
        def word_vectors(self, words):
            return np.array([[1.0, 0.0] if word.lower() == "red" else [0.0, 1.0] for word in words])

    # (1, 1) against (1, 2), with an open gate.
    result = score("The walls are red.", ["The walls are old, red."], embedder=Table(), alpha=0)
    assert result.scores["gauss"] == pytest.approx(1 - 3 / math.sqrt(10), abs=1e-6)
