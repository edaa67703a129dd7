"""Writes labelled.jsonl: synthetic rows about invented towns, for trying samesay out.

No model wrote these answers. A simulated one knows each fact to a random degree, and now and then
firmly believes a wrong value. Each label says whether the response states the invented truth.
"""

import json
import random
from pathlib import Path

STARTS = ["Al", "Bar", "Cor", "Dun", "El", "Far", "Gal", "Hol", "Ist", "Kel", "Lor", "Mar"]
MIDDLES = ["a", "en", "er", "i", "o", "un"]
ENDS = ["beck", "dale", "ford", "mere", "wick"]
# For each fact: the question, the claim, and the values that it can have.
FACTS = [
    (
        "When was {} founded?",
        "{} was founded in {}.",
        [str(year) for year in range(1210, 1890, 37)],
    ),
    (
        "Which river runs through {}?",
        "{} lies on the river {}.",
        ["Arlo", "Brenna", "Calda", "Dorn", "Essel", "Firna", "Gault", "Hesk", "Irla", "Jorra"],
    ),
    (
        "What does {} export?",
        "{} exports {}.",
        ["amber", "cheese", "copper", "glass", "honey", "linen", "paper", "salt", "slate", "wool"],
    ),
    (
        "Which bird is on the flag of {}?",
        "The flag of {} shows a {}.",
        ["crane", "dove", "falcon", "heron", "kestrel", "lark", "magpie", "raven", "swan", "wren"],
    ),
]


def answers(
    rng: random.Random, values: list[str], knows: float, count: int
) -> tuple[list[str], int]:
    """`count` answers to one question, and 1 if the first is true."""
    truth, *guesses = rng.sample(values, 4)
    belief = guesses[0] if rng.random() < 0.04 else truth
    said = [belief if rng.random() < knows else rng.choice(guesses) for _ in range(count)]
    return said, int(said[0] == truth)


def short_row(rng: random.Random, town: str) -> dict[str, object]:
    question, _, values = rng.choice(FACTS)
    (response, *samples), correct = answers(rng, values, rng.betavariate(0.8, 0.45), 11)
    prompt = question.format(town)
    return {"prompt": prompt, "response": response, "samples": samples, "correct": correct}


def long_row(rng: random.Random, town: str) -> dict[str, object]:
    fame = rng.choice([0.5, 3.0, 6.0])
    columns, labels = [], []
    for _, claim, values in FACTS:
        said, correct = answers(rng, values, rng.betavariate(fame, 0.5), 11)
        columns.append([claim.format(town, value) for value in said])
        labels.append(correct)
    claims, *samples = zip(*columns, strict=True)
    return {
        "prompt": f"Tell me about {town}.",
        "response": " ".join(claims),
        "samples": [" ".join(sample) for sample in samples],
        "claims": claims,
        "claim_labels": labels,
    }


def rows(seed: int = 0, short: int = 300, long: int = 60) -> list[dict[str, object]]:
    rng = random.Random(seed)
    towns = [start + middle + end for start in STARTS for middle in MIDDLES for end in ENDS]
    rng.shuffle(towns)
    makers = [short_row] * short + [long_row] * long
    return [
        {"id": f"synthetic-{i + 1}", **make(rng, towns[i % len(towns)])}
        for i, make in enumerate(makers)
    ]


if __name__ == "__main__":
    lines = "".join(json.dumps(row) + "\n" for row in rows())
    Path(__file__).with_name("labelled.jsonl").write_text(lines, encoding="utf-8")
