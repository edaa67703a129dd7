"""How often `--best` picks a right answer, and what it picks among long ones.

python -m benchmarks.best [--publish] [--only NAME]
"""

import random
from collections import Counter
from statistics import fmean

import samesay
from benchmarks.data import load
from benchmarks.pages import page_parser, show, table

LABELLED = ("worked_gsm8k_qwen25", "worked_mmlupro")
LONG = "long_bios_gpt35"
LONG_ROWS, LONG_SAMPLES = 20, 5


def labels_of(row):
    return [row["correct"], *row["sample_correct"]]


def place_of(result):
    """Among the response and then the samples."""
    return 0 if result.best is None or result.best.sample is None else result.best.sample + 1


def vote(row):
    """The label of the commonest final answer, as the data's source extracted them.

    A tie goes to the earliest, which is the response if it is among them.
    """
    finals = row["source_final_answers"]
    counts = Counter(final for final in finals if final not in (None, ""))
    return labels_of(row)[finals.index(counts.most_common(1)[0][0]) if counts else 0]


def accuracy(checker, name):
    rows = load(name)
    places = list(map(place_of, checker.score_many(rows)))
    first = [row["correct"] == 1 for row in rows]
    best = [labels_of(row)[place] == 1 for row, place in zip(rows, places, strict=True)]
    shares = [first, best, [vote(row) == 1 for row in rows], [1 in labels_of(row) for row in rows]]
    changes = Counter(zip(first, best, strict=True))
    return [
        f"`{name}`",
        f"{len(rows)} × {len(rows[0]['samples'])}",
        *(f"{fmean(share):.1%}" for share in shares),
        f"{changes[False, True]} / {changes[True, False]}",
    ]


def long_answers(checker):
    rows = random.Random(0).sample(load(LONG), LONG_ROWS)
    # Without the rows' own `claims`, every answer is split in the same way.
    rows = [
        {"prompt": r["prompt"], "response": r["response"], "samples": r["samples"][:LONG_SAMPLES]}
        for r in rows
    ]
    results = [result for result in checker.score_many(rows) if result.best and result.risk]

    def line(name, texts, risks):
        sizes = [len(text.split()) for text in texts]
        shortest = (min(len(t.split()) for t in (r.response, *r.samples)) for r in results)
        least = sum(size == fewest for size, fewest in zip(sizes, shortest, strict=True))
        return [name, f"{fmean(risks):.2f}", f"{fmean(sizes):.0f}", f"{least} of {len(results)}"]

    return table(
        ["Answer", "Mean risk", "Mean words", "Is the row's shortest"],
        [
            line("The response", [r.response for r in results], [r.risk for r in results]),
            line("`--best`", [r.best_answer for r in results], [r.best.risk for r in results]),
        ],
    )


def main():
    parser = page_parser(__doc__)
    parser.add_argument("--only", choices=["accuracy", "long"])
    arguments = parser.parse_args()
    checker = samesay.Checker(best=True, method="none")
    header = ["File", "Rows × samples", "The response", "`--best`", "Majority vote"]
    header += ["Any is right", "Mended / broken"]
    blocks = {
        "accuracy": lambda: table(header, [accuracy(checker, name) for name in LABELLED]),
        "long": lambda: long_answers(checker),
    }
    for name, measure in blocks.items():
        if arguments.only in (None, name):
            show("best", {name: measure()}, write=arguments.publish)


if __name__ == "__main__":
    main()
