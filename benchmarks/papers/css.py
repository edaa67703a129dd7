"""CSS's tables: against its baselines under three kinds of label, and its ablations."""

from functools import cache
from operator import methodcaller
from statistics import fmean

from benchmarks.data import SHORT_FILES
from benchmarks.pages import table
from benchmarks.papers.study import Study, cells, figure, mean_series, verdict
from samesay._labels.rules import make_rule
from samesay._options import STOCK_EMBEDDER

GRADED = methodcaller("get", "correct")
BY_WORDS = SHORT_FILES[:3]
BY_GRADERS = (SHORT_FILES[3], "chatty_evouna_nq", "short_wordmath_gemma3_12b")
# The NLI model reads every pair of answers, so a file gives at most this many rows.
SUBSET = 320

CSS = ["css-deg", "css-eigv", "css-ecc"]
WORDS = ["lexi-sim", "jaccard-deg", "snne", "exact-match", "length"]
NLI = ["nli-deg", "nli-eigv", "nli-ecc", "num-sem", "semantic-entropy", "kle", "non-contradiction"]
SENTENCES = ", sentence embedder"
# Tables 2 and 1: AUROC and AUARC for LLaMA on TriviaQA.
PAPER = {
    "css-deg": "0.856, 0.816",
    "css-eigv": "0.855, 0.815",
    "css-ecc": "0.852, 0.813",
    "nli-deg": "0.845, 0.807",
    "nli-eigv": "0.844, 0.807",
    "nli-ecc": "0.837, 0.802",
    "num-sem": "0.751, 0.733",
    "lexi-sim": "0.776, 0.790",
}
SHOWN = [*CSS, f"css-deg{SENTENCES}", *NLI, *WORDS, "risk"]
# Each changes the sentence embedder's set-up, which is the nearest to the paper's.
ABLATIONS = {
    "no reduction": {"reduction": "none"},
    "PCA 128": {"dimensions": 128},
    "UMAP 64": {"reduction": "umap"},
    "BERT, no reduction": {"encoder": "google-bert/bert-base-uncased", "reduction": "none"},
    "L = D − W": {"laplacian": "unnormalised"},
}


@cache
def labels_by(rule_name):
    """Two truths: the response's label, and the share of all the answers that are right."""
    rule = make_rule(rule_name)

    @cache
    def grade(answers, references):
        return rule.grade([answer or "" for answer in answers], references)

    def grades(row):
        return grade((row["response"], *row["samples"]), tuple(row["references"]))

    return (lambda row: grades(row)[0]), (lambda row: fmean(grades(row)))


def without_nli(name, count=None):
    study = Study(name, count, form="short").add([*CSS, *WORDS])
    return study.add(CSS, SENTENCES, encoder=STOCK_EMBEDDER)


def pairwise_study(name):
    return without_nli(name, SUBSET).add(NLI)


def ablation_study():
    study = Study(SHORT_FILES[0], SUBSET, form="short").add(CSS, encoder=STOCK_EMBEDDER).add(NLI)
    for label, options in ABLATIONS.items():
        study.add(CSS, f", {label}", **{"encoder": STOCK_EMBEDDER, **options})
    return study.add(["nli-feature-deg", "nli-feature-eigv", "nli-feature-ecc"])


def against_baselines(studies, right, share, paper):
    rows = [
        [
            method,
            *cells(studies, method, "auroc", right),
            figure(mean_series(studies, method, "auarc", share, 0)),
            *([paper.get(method, "")] if paper else []),
        ]
        for method in SHOWN
    ]
    header = ["AUROC", *(study.heading for study in studies), "Mean", "Mean AUARC"]
    return table(header + ["The paper's AUROC, AUARC"] * bool(paper), rows)


def on_every_row(studies):
    methods = [*CSS, *(method + SENTENCES for method in CSS), "jaccard-deg"]
    rows = [[method, *cells(studies, method, "auroc", GRADED)] for method in methods]
    return table(["AUROC", *(study.heading for study in studies), "Mean"], rows)


def by_criterion(study):
    truths = [labels_by(rule) for rule in ("rouge-l", "meteor")]
    rows = [
        [
            method,
            *(
                figure(study.series(method, metric, truth, 0))
                for pair in truths
                for metric, truth in zip(("auroc", "auarc"), pair, strict=True)
            ),
        ]
        for method in (f"css-ecc{SENTENCES}", "nli-ecc")
    ]
    columns = [
        f"{metric}, {rule}" for rule in ("ROUGE-L", "METEOR") for metric in ("AUROC", "AUARC")
    ]
    return table([study.heading, *columns], rows)


def ablation_table(study, right):
    variants = {
        "PCA 64": "css-{}",
        **{label: f"css-{{}}, {label}" for label in ABLATIONS},
        "NLI logits": "nli-{}",
        "NLI features": "nli-feature-{}",
    }
    scores = ("deg", "eigv", "ecc")
    rows = [
        [label, *(figure(study.series(name.format(s), "auroc", right, 0)) for s in scores)]
        for label, name in variants.items()
    ]
    return table([f"AUROC, {study.heading}", *scores], rows)


def run():
    whole = [without_nli(name) for name in SHORT_FILES]
    by_words, graded = ([pairwise_study(name) for name in each] for each in (BY_WORDS, BY_GRADERS))
    ablated = ablation_study()
    right, share = labels_by("rouge-l")
    css, nli = f"css-deg{SENTENCES}", ["nli-deg"]
    tests = {
        "CSS beats the NLI graph (tables 1, 2)": (by_words, css, nli, "auroc", right),
        "So it does by graders' labels (table 3)": (graded, css, nli, "auarc", GRADED),
        "So it does by METEOR (table 7)": (
            by_words[:1],
            f"css-ecc{SENTENCES}",
            ["nli-ecc"],
            "auroc",
            labels_by("meteor")[0],
        ),
        "CSS beats `num-sem`": (by_words, css, ["num-sem"], "auroc", right),
        "CSS beats `lexi-sim`": (by_words, css, ["lexi-sim"], "auroc", right),
    }
    for claim, first, other in (
        ("PCA helps (table 4)", "css-ecc", "css-ecc, no reduction"),
        ("PCA beats UMAP (table 4)", "css-ecc", "css-ecc, UMAP 64"),
        ("NLI features beat NLI logits (table 5)", "nli-feature-ecc", "nli-ecc"),
        (
            "Sentence-BERT beats BERT (table 6)",
            "css-ecc, no reduction",
            "css-ecc, BERT, no reduction",
        ),
    ):
        tests[claim] = ([ablated], first, [other], "auroc", right)
    claims = [[claim, *verdict(*test)] for claim, test in tests.items()]
    unrun = [
        ["CLIP beats Sentence-BERT (table 6)", "**undecided**", "not run"],
        [
            "CSS beats weighted semantic entropy and `p-true`",
            "**undecided**",
            "not run: no logprobs",
        ],
    ]
    tables = {
        "css-main": against_baselines(by_words, right, share, PAPER),
        "css-graded": against_baselines(graded, GRADED, GRADED, None),
        "css-criteria": by_criterion(by_words[0]),
        "css-whole": on_every_row(whole),
        "css-ablations": ablation_table(ablated, right),
    }
    return tables, [*claims, *unrun]
