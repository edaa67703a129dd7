"""Compares judges on pairs from the held-out topics, and prints the table of docs/judge.md."""

import argparse
import random
from collections import defaultdict
from collections.abc import Iterable

import numpy as np
from sklearn.metrics import roc_auc_score

from samesay._arrays import CONTRADICTS, ENTAILS, Floats
from samesay._evidence.lexicon import Lexicon
from samesay._models import Runtime, open_embedder, open_nli
from training.chat import EMBEDDER, Pairs
from training.topics import INVENTED, Topic, is_held_out, read_topics

_ERRORS = ("value", "name", "meaning")
_SIZES = {"true": 800, "paraphrase": 400, "invented": 150, **dict.fromkeys(_ERRORS, 220)}


def pairs_by_kind(topics: Iterable[Topic], lexicon: Lexicon) -> dict[str, list[tuple[str, str]]]:
    """A seeded sample. An error counts only where its premise states the true fact."""
    found = defaultdict(list)
    draw = random.Random(0)
    for topic in topics:
        pairs = Pairs(topic, lexicon)
        for answer in topic.answers:
            others = [other for other in topic.answers if other is not answer]
            for pair in (pair for source in others for pair in pairs.true(answer, source)):
                found["true"].append(pair.texts)
                if pair.stated_share == 1:
                    found["paraphrase"].append(pair.texts)
            for spot in answer.spots:
                for false, _ in pairs.false(answer, spot, [draw.choice(others)]):
                    if false.stated or spot.key == INVENTED:
                        found[spot.kind].append(false.texts)
    return {
        kind: draw.sample(found[kind], min(size, len(found[kind]))) for kind, size in _SIZES.items()
    }


def figures(verdicts: dict[str, Floats]) -> dict[str, str]:
    def share(kind: str, column: int) -> str:
        return f"{np.mean(verdicts[kind][:, column] > 0.5):.1%}"

    def auroc(kinds: Iterable[str], others: str, column: int) -> str:
        scores = np.concatenate([verdicts[kind][:, column] for kind in (others, *kinds)])
        return f"{roc_auc_score(np.arange(len(scores)) >= len(verdicts[others]), scores):.3f}"

    return {
        "AUROC of contradiction, errors against true claims": auroc(_ERRORS, "true", CONTRADICTS),
        "True claims contradicted": share("true", CONTRADICTS),
        **{f"Wrong {kind}s contradicted": share(kind, CONTRADICTS) for kind in _ERRORS},
        "Paraphrases entailed": share("paraphrase", ENTAILS),
        "Invented details entailed": share("invented", ENTAILS),
        "Invented details contradicted": share("invented", CONTRADICTS),
    }


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training.measure", description=__doc__)
    parser.add_argument("judges", nargs="+", help="anything that --nli takes")
    judges = parser.parse_args().judges
    topics = [topic for topic in read_topics() if is_held_out(topic.name)]
    pairs = pairs_by_kind(topics, Lexicon(open_embedder(EMBEDDER, Runtime()).embed))
    columns = []
    for judge in judges:
        model = open_nli(judge, Runtime(precision="int8", device="cpu"))
        columns.append(figures({kind: model.classify(some) for kind, some in pairs.items()}))
    print(len(topics), "topics; pairs:", {kind: len(some) for kind, some in pairs.items()})
    print("| |", " | ".join(judges), "|")
    for name in columns[0]:
        print("|", name, "|", " | ".join(column[name] for column in columns), "|")


if __name__ == "__main__":
    main()
