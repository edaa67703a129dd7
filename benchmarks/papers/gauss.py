"""GAUSS's main table, its ablations, and its convergence in the number of samples."""

from operator import methodcaller

import numpy as np
from scipy.stats import spearmanr

import samesay
from benchmarks.data import LONG_FILES
from benchmarks.pages import table
from benchmarks.papers.study import Study, cells, figure, mean_series, verdict
from samesay._methods.gauss import alignments
from samesay._options import STOCK_EMBEDDER

FACTUALITY = methodcaller("get", "factuality")
GATE_ALONE = samesay.Method("gate-alone", lambda facts: 1 - facts.gate()[:, 1:].mean(), "long")
# Table 1, Bios: Spearman for Llama 3 8B, Qwen2 7B and Mistral 7B.
MAIN = {
    "gauss": "",
    "gauss-relaxed": "",
    "gauss, `gauss-paper`": "−0.71, −0.69, −0.66",
    "luq-atomic": "−0.04, −0.07, 0.05",
    "centrality": "−0.64, −0.63, −0.52",
    **dict.fromkeys(("frequency", "selfcheck-unigram", "length", "risk"), ""),
}
ABLATIONS = {
    **{f"α = {alpha}": {"alpha": alpha} for alpha in (0, 0.25, 0.75, 1)},
    "squared loss": {"loss": "squared"},
    "heat kernel": {"structure": "heat"},
    "sentence embedder": {"embedder": STOCK_EMBEDDER},
    "word gate": {"gate": "words"},
    "the file's claims": {"given_claims": True},
    "every sample (WikiBio has 20)": {"max_samples": None},
}
SIZES = (1, 2, 5, 10)
CONFIDENCE = 0.9


def main_study(name):
    study = Study(name, form="long", max_samples=4)
    study.add(["gauss", "gauss-relaxed", "frequency", "selfcheck-unigram", "length"])
    study.add(["luq-atomic"]).add(["centrality"])
    # Its encoder takes ten times as long as a whole row of the default preset.
    if name in LONG_FILES[:2]:
        study.add(["gauss"], ", `gauss-paper`", preset="gauss-paper")
    return study


def ablation_study(name):
    study = Study(name, form="long", max_samples=10)
    study.add(["gauss", "gauss-relaxed", GATE_ALONE])
    for label, options in ABLATIONS.items():
        study.add(["gauss"], f", {label}", **options)
    return study


def main_table(studies):
    def others(method):
        if not all(study.has(method) for study in studies):
            return [""] * 3
        metrics = ("pearson", "ucce", "qcce")
        return [figure(mean_series(studies, method, name, FACTUALITY, 0)) for name in metrics]

    rows = [
        [method, *cells(studies, method, "spearman", FACTUALITY), *others(method), paper]
        for method, paper in MAIN.items()
    ]
    files = [study.heading for study in studies]
    return table(["Spearman", *files, "Mean", "Pearson", "UCCE", "QCCE", "The paper's"], rows)


def ablation_table(studies):
    methods = ["gauss", "gauss-relaxed", GATE_ALONE.name, *(f"gauss, {each}" for each in ABLATIONS)]
    rows = [[method, *cells(studies, method, "spearman", FACTUALITY)] for method in methods]
    return table(["Spearman", *(study.heading for study in studies), "Mean"], rows)


def convergence():
    """Two disjoint sets of samples give two independent scores of one response."""

    def cost_of(k):
        return samesay.Method(f"sample-{k}", lambda facts: alignments(facts, 0)[k].cost, "long")

    methods = [cost_of(k + 1) for k in range(2 * SIZES[-1])]
    study = Study(LONG_FILES[0], form="long", gate="words").add(methods)
    costs = np.array([[scores[m.name] for m in methods] for _, scores in study.answered])
    truth = [FACTUALITY(row) for row, _ in study.answered]
    rows, seen, bounds = [], [], []
    for size in SIZES:
        scores = costs.reshape(len(costs), -1, size).mean(axis=2)
        seen.append(np.quantile(abs(scores[:, ::2] - scores[:, 1::2]), CONFIDENCE) / np.sqrt(2))
        bounds.append(2 * np.sqrt(np.log(2 / (1 - CONFIDENCE)) / (2 * size)))
        rank = np.mean([spearmanr(column, truth)[0] for column in scores.T])
        rows.append([size, f"{seen[-1]:.3f}", f"{bounds[-1]:.2f}", figure([rank])])
    rate = np.polyfit(np.log(SIZES), np.log(seen), 1)[0]
    ratios = np.divide(bounds, seen)
    claim = [
        "GAUSS converges as theorem 4.2 says",
        "**holds**" if ratios.min() >= 1 and rate < 0 else "**fails**",
        f"the error falls as N^{rate:.2f}, and the bound is {ratios.min():.0f} to "
        f"{ratios.max():.0f} times as wide".replace("^-", "^−"),
    ]
    return table(
        ["Samples", "Error in 90% of rows", "The theorem's bound", "Spearman"], rows
    ), claim


def run():
    main = [main_study(name) for name in LONG_FILES]
    ablations = [ablation_study(name) for name in LONG_FILES]
    converging, converges = convergence()
    tests = {
        "GAUSS beats LUQ": (main, "gauss", ["luq-atomic"]),
        "GAUSS beats centrality": (main, "gauss", ["centrality"]),
        "Structure adds to meaning": (ablations, "gauss", ["gauss, α = 0", GATE_ALONE.name]),
        "Meaning adds to structure": (ablations, "gauss", ["gauss, α = 1"]),
    }
    claims = [[claim, *verdict(*test, "spearman", FACTUALITY)] for claim, test in tests.items()]
    unrun = ["GAUSS beats `gen-binary` and `dis-*`", "**undecided**", "not run: they need an LLM"]
    tables = {
        "gauss-main": main_table(main),
        "gauss-ablations": ablation_table(ablations),
        "convergence": converging,
    }
    return tables, [*claims, converges, unrun]
