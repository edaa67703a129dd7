"""The main tables and ablations of the GAUSS and CSS papers: `python -m benchmarks.papers`."""

import argparse

import samesay
from benchmarks.pages import show, table
from benchmarks.paper_study import Study, rouge_labels, subset, verdict

LONG = ("long_bios_gpt35", "long_wikibio_gpt3")
TWENTY = "short_triviaqa_llama13b"
SENTENCES = "short_nq_gpt35_sac3"
GRAPH = ("eigv", "ecc", "deg")
CSS = [f"css-{score}" for score in GRAPH]
GATE_ALONE = samesay.Method("gate-alone", lambda facts: 1 - facts.gate()[:, 1:].mean(), "long")
ALPHAS = (0, 0.25, 0.75, 1)
ENCODERS = {
    "BERT": "google-bert/bert-base-uncased",
    "DeBERTa": "microsoft/deberta-v3-base",
    "CLIP": "openai/clip-vit-base-patch32",
}

# GAUSS, table 1, Bios: Spearman for Llama 3 8B, Qwen2 7B and Mistral 7B.
GAUSS_PAPER = {
    "gauss": "",
    "gauss (gauss-paper)": "-0.707, -0.692, -0.664",
    "luq-atomic": "-0.040, -0.066, 0.054",
    "centrality": "-0.642, -0.634, -0.518",
    "gen-binary": "-0.599, -0.595, -0.580",
    "dis-single": "-0.514, -0.506, -0.170",
    "dis-rating": "-0.650, -0.461, -0.468",
    **dict.fromkeys(("frequency", "selfcheck-unigram", "risk", "length"), ""),
}
# CSS, LLaMA: AUROC (table 2) and AUARC (table 1) on TriviaQA, then AUROC and AUARC on NQ.
CSS_PAPER = {
    "num-sem": (0.751, 0.733, 0.556, 0.209),
    "lexi-sim": (0.776, 0.790, 0.767, 0.357),
    "nli-eigv": (0.844, 0.807, 0.726, 0.336),
    "nli-ecc": (0.837, 0.802, 0.744, 0.343),
    "nli-deg": (0.845, 0.807, 0.740, 0.342),
    "semantic-entropy-weighted": (0.744, 0.741, 0.695, 0.290),
    "p-true": (0.551, 0.619, 0.525, 0.202),
    "css-eigv": (0.855, 0.815, 0.761, 0.368),
    "css-ecc": (0.852, 0.813, 0.758, 0.366),
    "css-deg": (0.856, 0.816, 0.758, 0.367),
}
LATER_METHODS = ("semantic-entropy", "kle", "snne", "jaccard-deg")
# CSS, LLaMA: AUROC and AUARC, by the table that they come from.
CSS_PAPER_ABLATIONS = {
    "css-ecc": "0.784, 0.808 (table 4, CoQA)",
    "css-ecc (no reduction)": "0.773, 0.802 (table 4, CoQA); 0.870, 0.837 (table 6)",
    "css-ecc (PCA 128)": "0.783, 0.805 (table 4, CoQA)",
    "css-ecc (UMAP 64)": "0.785, 0.805 (table 4, CoQA)",
    "css-ecc (UMAP 128)": "0.782, 0.800 (table 4, CoQA)",
    "css-ecc (BERT)": "0.862, 0.838 (table 6)",
    "css-ecc (DeBERTa)": "0.865, 0.836 (table 6)",
    "css-ecc (CLIP)": "0.872, 0.843 (table 6)",
    "nli-eigv": "0.849, 0.835 (table 5)",
    "nli-ecc": "0.864, 0.836 (table 5)",
    "nli-deg": "0.842, 0.846 (table 5)",
    "nli-feature-eigv": "0.850, 0.835 (table 5)",
    "nli-feature-ecc": "0.865, 0.836 (table 5)",
    "nli-feature-deg": "0.842, 0.847 (table 5)",
}


def without_claims(rows):
    return [{k: v for k, v in row.items() if k not in ("claims", "claim_labels")} for row in rows]


def gauss_main(flags):
    studies, parts = [], []
    for name in LONG:
        study = Study(name, subset(name, flags.baseline_rows), form="long", max_samples=4)
        study.add("gauss,gauss-atomic,luq-atomic,centrality,frequency,selfcheck-unigram")
        study.add("gauss,gauss-atomic", " (gauss-paper)", preset="gauss-paper")
        found = study.measured(flags.draws)
        studies.append(found)
        rows = [
            [
                method,
                found.cell(method, "spearman"),
                *(found.cell(method, m, interval=False) for m in ("pearson", "ucce", "qcce")),
                found.cell(method.replace("gauss", "gauss-atomic", 1), "auroc", "claims"),
                paper,
            ]
            for method, paper in GAUSS_PAPER.items()
        ]
        header = [
            "Method",
            "Spearman",
            "Pearson",
            "UCCE",
            "QCCE",
            "Claim AUROC",
            "Paper's Spearman",
        ]
        parts.append(f"{found.heading}, 4 samples:\n\n{table(header, rows)}")
    return studies, "\n\n".join(parts)


def gauss_ablations(flags):
    changes = {f" (α = {alpha})": {"alpha": alpha} for alpha in ALPHAS}
    changes[" (squared loss)"] = {"loss": "squared"}
    changes[" (heat kernel)"] = {"structure": "heat"}
    changes[" (word gate)"] = {"gate": "words"}
    dear = {
        " (directed NLI)": {"structure": "nli"},
        " (each anchor)": {"anchor": "each"},
        " (binary gate)": {"gate": "binary"},
    }

    def ablate(names, count, samples, variants):
        studies = []
        for name in names:
            study = Study(
                name, without_claims(subset(name, count)), form="long", max_samples=samples
            )
            study.add(["gauss", GATE_ALONE])
            for suffix, options in variants.items():
                study.add("gauss", suffix, **options)
            studies.append(study.measured(flags.draws))
        methods = ["gauss", *(f"gauss{suffix}" for suffix in variants), "gate-alone"]
        rows = [[method, *(s.cell(method, "spearman") for s in studies)] for method in methods]
        return studies, table([f"Spearman, {samples} samples", *(s.heading for s in studies)], rows)

    studies, first = ablate(LONG, flags.long_rows, 10, changes)
    return studies, f"{first}\n\n{ablate(LONG[:1], flags.baseline_rows, 2, dear)[1]}"


def css_main(flags):
    runnable = [m for m in CSS_PAPER if m not in ("semantic-entropy-weighted", "p-true")]
    studies, parts = [], []
    for name in (TWENTY, "short_nq_llama2_7b_chat", SENTENCES):
        # Whole sentences cost the NLI model most, and ROUGE-L would call them wrong for length.
        count = flags.nli_rows // 2 if name == SENTENCES else flags.nli_rows
        labels = None if name == SENTENCES else rouge_labels
        study = Study(name, subset(name, count), form="short")
        found = study.add([*runnable, *LATER_METHODS]).measured(flags.draws, labels)
        studies.append(found)
        columns = slice(0, 2) if name == TWENTY else slice(2, 4)
        rows = [
            [
                method,
                found.cell(method, "auroc"),
                found.cell(method, "auarc"),
                ", ".join(f"{figure:.3f}" for figure in CSS_PAPER.get(method, ())[columns]),
            ]
            for method in (*CSS_PAPER, *LATER_METHODS, "risk", "length")
        ]
        limits = (0.576, 0.896) if name == TWENTY else (0.193, 0.424)
        ours = (found.answers.accuracy, found.answers.oracle)
        for label, figure, paper in zip(("Accuracy", "Oracle"), ours, limits, strict=True):
            rows.append([label, "", f"{figure:.3f}", f"{paper:.3f}"])
        header = ["Method", "AUROC", "AUARC", "Paper's AUROC, AUARC"]
        answers = len(study.rows[0]["samples"]) + 1
        parts.append(f"{found.heading}, {answers} answers:\n\n{table(header, rows)}")
    return studies, "\n\n".join(parts)


def css_ablations(flags):
    cheap = {
        " (no reduction)": {"reduction": "none"},
        " (PCA 128)": {"dimensions": 128},
        " (unnormalised)": {"laplacian": "unnormalised"},
        " (sharpened 8)": {"sharpen": 8},
    }
    whole = Study(TWENTY, subset(TWENTY, flags.short_rows), form="short").add(CSS)
    for suffix, options in cheap.items():
        whole.add(CSS, suffix, **options)
    whole = whole.measured(flags.draws, rouge_labels)
    rows = [
        [suffix.strip(" ()") or "PCA 64", *(whole.cell(method + suffix, "auroc") for method in CSS)]
        for suffix in ("", *cheap)
    ]
    first = table([f"AUROC, {whole.heading}", *CSS], rows)

    part = Study(TWENTY, subset(TWENTY, flags.ablation_rows), form="short")
    part.add([method for method in CSS_PAPER_ABLATIONS if "(" not in method])
    variants = {suffix: cheap[suffix] for suffix in (" (no reduction)", " (PCA 128)")}
    variants |= {f" (UMAP {n})": {"reduction": "umap", "dimensions": n} for n in (64, 128)}
    variants |= {f" ({k})": {"encoder": v, "reduction": "none"} for k, v in ENCODERS.items()}
    for suffix, options in variants.items():
        part.add("css-ecc", suffix, **options)
    part = part.measured(flags.draws, rouge_labels)
    rows = [
        [method, part.cell(method, "auroc"), part.cell(method, "auarc"), paper]
        for method, paper in CSS_PAPER_ABLATIONS.items()
    ]
    second = table([part.heading, "AUROC", "AUARC", "Paper's AUROC, AUARC"], rows)
    return (whole, part), f"{first}\n\n{second}"


def claims_table(baselines, ablations, short, whole, part):
    ends = ["gauss (α = 0)", "gauss (α = 1)"]
    unreduced = ["css-ecc (no reduction)"]
    claims = {
        "Structure adds to the gate": (ablations, "gauss", ["gate-alone"], "spearman"),
        "A middle α is best": (ablations, "gauss", ends, "spearman"),
        "GAUSS beats LUQ and centrality": (
            baselines,
            "gauss",
            ["luq-atomic", "centrality"],
            "spearman",
        ),
        "GAUSS beats the LLM baselines": (
            baselines,
            "gauss",
            ["gen-binary", "dis-single", "dis-rating"],
            "spearman",
        ),
        "CSS beats the NLI graph": (short, "css-deg", ["nli-deg"], "auroc"),
        "PCA helps, at 20 answers": ([whole], "css-ecc", unreduced, "auroc"),
        "PCA beats UMAP": ([part], "css-ecc", ["css-ecc (UMAP 64)"], "auroc"),
        "NLI features beat NLI logits": ([part], "nli-feature-ecc", ["nli-ecc"], "auroc"),
        "CLIP beats Sentence-BERT": ([part], "css-ecc (CLIP)", unreduced, "auroc"),
    }
    rows = [[claim, *verdict(*test)] for claim, test in claims.items()]
    return table(["The paper's claim", "Here", "Paired differences"], rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for flag, default, purpose in (
        ("--long-rows", 80, "rows a file for GAUSS's cheap ablations"),
        ("--baseline-rows", 25, "rows a file for GAUSS's baselines and dear ablations"),
        ("--short-rows", 500, "rows for CSS's cheap ablations"),
        ("--nli-rows", 80, "rows a file for CSS's main table"),
        ("--ablation-rows", 40, "rows for UMAP, other encoders and NLI features"),
        ("--draws", 1000, "bootstrap draws"),
    ):
        parser.add_argument(flag, type=int, default=default, help=f"{purpose} (%(default)s)")
    parser.add_argument("--publish", action="store_true")
    flags = parser.parse_args()

    blocks = {}
    ablations, blocks["gauss-ablations"] = gauss_ablations(flags)
    baselines, blocks["gauss-main"] = gauss_main(flags)
    short, blocks["css-main"] = css_main(flags)
    (whole, part), blocks["css-ablations"] = css_ablations(flags)
    blocks["claims"] = claims_table(baselines, ablations, short, whole, part)
    show("papers", blocks, write=flags.publish)


if __name__ == "__main__":
    main()
