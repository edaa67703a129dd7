"""The rule-based splitter against FActScore's atomic facts, and its speed.

python -m benchmarks.splitter [--rows N] [--publish]
"""

import time
from collections.abc import Callable, Iterator, Sequence
from statistics import fmean
from typing import Any

from benchmarks.data import load
from benchmarks.pages import page_parser, show, table
from samesay._reading import read_document
from samesay._reading.rouge import rouge_l
from samesay._reading.words import terms_of, tokens

Row = dict[str, Any]

PRONOUNS = frozenset({"he", "she", "it", "they", "his", "her", "its", "their"})
HOSTILE = {
    "one sentence": "She won a prize and ",
    "short sentences": "A b. ",
    "open marks": '*a [b ("c `d $e ',
    "list items": "- a\n",
    "table cells": "|a|b|\n|-|-|\n|c|d|\n",
    "dated headings": "# 1969\n- a\n",
    "disclaimers": "I don't know, but ",
}


def by_rules(row: Row) -> list[str]:
    """The sentence is read after those before it, as it would be in an answer."""
    before = " ".join(row["previous_sentences"])
    text = f"{before}\n\n{row['sentence']}"
    claims = read_document(text, f"Tell me a bio of {row['entity']}.").claims
    return [claim.text for claim in claims if (claim.start or 0) >= len(before)]


SPLITTERS: dict[str, Callable[[Row], list[str]]] = {
    "Whole sentences": lambda row: [row["sentence"]],
    "samesay's rules": by_rules,
    "The file's `model_claims` (an LLM)": lambda row: row["model_claims"],
}


def without_subject(text: str, row: Row) -> str:
    """The annotators write "He" where a splitter writes the name: neither is an error."""
    subject = PRONOUNS | {"s", *tokens(row["entity"])}
    return " ".join(token for token in tokens(text) if token not in subject)


def content(text: str, row: Row) -> frozenset[str]:
    return terms_of(text).all - terms_of(row["entity"]).all


def closest(texts: Sequence[str], others: Sequence[str]) -> list[float]:
    return [max((rouge_l(text, other) for other in others), default=0.0) for text in texts]


def separable(row: Row, claims: Sequence[str]) -> Iterator[bool]:
    """For each true fact beside a false one: whether the two fall into different claims."""
    if not {"S", "NS"} <= set(row["claim_labels"]):
        return
    terms = [content(claim, row) for claim in claims]
    homes: dict[str, list[int | None]] = {"S": [], "NS": []}
    for fact, label in zip(row["claims"], row["claim_labels"], strict=True):
        shared = [len(content(fact, row) & words) for words in terms]
        homes.setdefault(label, []).append(shared.index(max(shared)) if shared else None)
    yield from (home not in homes["NS"] for home in homes["S"])


def quality(rows: Sequence[Row], split: Callable[[Row], list[str]]) -> list[str]:
    precision: list[float] = []
    recall: list[float] = []
    apart: list[bool] = []
    covered: list[bool] = []
    new: list[bool] = []
    bare: list[bool] = []
    for row in rows:
        claims = split(row)
        ours = [without_subject(claim, row) for claim in claims]
        facts = [without_subject(fact, row) for fact in row["claims"]]
        precision += closest(ours, facts)
        recall += closest(facts, ours)
        apart += separable(row, claims)
        words = content(" \n".join(claims), row)
        covered += [word in words for word in content(row["sentence"], row)]
        source = content(" ".join([*row["previous_sentences"], row["sentence"]]), row)
        new += [word not in source for word in words]
        bare += [not PRONOUNS.isdisjoint(tokens(claim)[:1]) for claim in claims]
    return [
        f"{len(precision) / len(rows):.2f}",
        *(f"{fmean(values):.3f}" for values in (precision, recall)),
        *(f"{fmean(values):.1%}" for values in (apart, covered, new, bare)),
    ]


def quality_table(size: int | None) -> str:
    rows = [row for row in load("claims_factscore_chatgpt") if row["claims"]][:size]
    header = ["Splitter", "Claims a sentence", "Precision", "Recall", "Separated"]
    header += ["Words kept", "New words", "Open with a pronoun"]
    lines = [[name, *quality(rows, split)] for name, split in SPLITTERS.items()]
    facts = fmean(len(row["claims"]) for row in rows)
    note = f"{len(rows):,} sentences, in which the annotators found {facts:.2f} facts each."
    return f"{note}\n\n{table(header, lines)}"


def seconds_each(texts: Sequence[str]) -> float:
    times = []
    for _ in range(3):
        start = time.process_time()
        for text in texts:
            read_document(text)
        times.append(time.process_time() - start)
    return min(times) / len(texts)


def speed_table(size: int | None) -> str:
    lines = []
    for name in ("short_triviaqa_llama13b", "short_nq_gpt35_sac3", "long_bios_gpt4", "chat_real"):
        texts = [text for row in load(name)[:size] for text in row["samples"][:5] if text]
        lines.append([f"`{name}`", f"{fmean(map(len, texts)):,.0f}", seconds_each(texts)])
    hostile = {kind: seconds_each([(unit * 100_000)[:100_000]]) for kind, unit in HOSTILE.items()}
    worst = max(hostile, key=hostile.__getitem__)
    lines.append([f"Slowest of {len(hostile)} hostile texts ({worst})", "100,000", hostile[worst]])
    rows = [[name, length, f"{seconds * 1000:,.3f}"] for name, length, seconds in lines]
    return table(["Answers", "Characters", "CPU ms an answer"], rows)


def main() -> None:
    parser = page_parser(__doc__)
    parser.add_argument("--rows", type=int, help="use only the first N rows of each file")
    arguments = parser.parse_args()
    for block, make in (("quality", quality_table), ("speed", speed_table)):
        show("splitter", {block: make(arguments.rows)}, write=arguments.publish)


if __name__ == "__main__":
    main()
