"""Trains the judge in six stages, which docs/judge.md describes."""

import argparse
import logging
from pathlib import Path
from typing import NamedTuple

import torch

from samesay._evidence.lexicon import Lexicon
from samesay._models import Runtime, open_embedder, open_nli
from samesay._models.checkpoint import Checkpoint
from samesay._models.known import KNOWN
from samesay._models.tokens import Tokeniser
from training import public
from training.chat import EMBEDDER, chat_drafts, clear_cases
from training.context import context_pairs
from training.examples import Group, labelled
from training.short import short_pairs
from training.student import Student
from training.swaps import public_swaps, topic_swaps, with_asides
from training.topics import Topic, is_held_out, read_topics
from training.train import save_adapter, train

log = logging.getLogger(__name__)

JUDGE = KNOWN["samesay-judge-1"]
TEACHER = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"


class Stage(NamedTuple):
    pairs: dict[str, list[Group]]
    rate: float
    decay: float


def given_premises(data: Path) -> dict[str, list[Group]]:
    sources = (public.fm2, public.fever_symmetric, public.factcheck_gpt, public.nq301)
    return {source.__name__: list(source(data)) for source in sources}


def chosen_premises(data: Path, topics: list[Topic], lexicon: Lexicon) -> dict[str, list[Group]]:
    teacher = open_nli(TEACHER, Runtime(precision="int8", device="cpu")).classify
    chat = (draft for topic in topics for draft in chat_drafts(topic, lexicon))
    sources = (
        public.refchecker,
        public.chat_technical,
        public.summedits,
        public.ragtruth,
        public.factcg,
    )
    return {
        "topics": labelled(chat, teacher),
        **{source.__name__: labelled(source(data, lexicon), teacher) for source in sources},
    }


def swaps(data: Path, topics: list[Topic], lexicon: Lexicon) -> dict[str, list[Group]]:
    return {
        "topic_swaps": [group for topic in topics for group in topic_swaps(topic, lexicon)],
        "public_swaps": list(public_swaps(data, lexicon)),
    }


def stages(data: Path, topics: list[Topic], lexicon: Lexicon) -> list[Stage]:
    """Each sees some of the earlier pairs again, so that the judge does not forget."""
    first = given_premises(data)
    second = _thinned(first, 5) | {"nq301": first["nq301"]} | chosen_premises(data, topics, lexicon)
    clear = [group for topic in topics for group in clear_cases(topic, lexicon)]
    again = [group for topic in topics for group in clear_cases(topic, lexicon, "again")]
    edits = swaps(data, topics, lexicon) | {"topics": again[::2]}
    fourth = _thinned(first, 8) | {name: list(with_asides(own)) for name, own in edits.items()}
    other_uses = {"short": list(short_pairs(data)), "context": list(context_pairs(data, lexicon))}
    fifth = {name: groups for name, groups in _thinned(fourth, 2).items() if name != "nq301"}
    return [
        Stage(first, rate=1.0, decay=0.3),
        Stage(second, rate=1.0, decay=0.7),
        Stage(_thinned(second, 2) | {"topics": clear}, rate=0.4, decay=0.8),
        Stage(fourth, rate=0.5, decay=0.8),
        Stage(fifth | other_uses, rate=0.6, decay=0.8),
        Stage(_thinned(other_uses, 4) | {"topics": again}, rate=0.35, decay=0.8),
    ]


def _thinned(pairs: dict[str, list[Group]], step: int) -> dict[str, list[Group]]:
    return {name: groups[::step] for name, groups in pairs.items()}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training", description=__doc__)
    parser.add_argument("data", type=Path, help="the public data, laid out as docs/judge.md says")
    parser.add_argument("--output", type=Path, default=JUDGE.adapter)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    logging.basicConfig(format="%(asctime)s %(message)s")
    for name in ("training", __name__):
        logging.getLogger(name).setLevel(logging.INFO)

    topics = [topic for topic in read_topics() if not is_held_out(topic.name)]
    lexicon = Lexicon(open_embedder(EMBEDDER, Runtime()).embed)
    try:
        plan = stages(arguments.data, topics, lexicon)
    except FileNotFoundError as error:
        parser.error(f"{error.filename} is missing; docs/judge.md lists the files")

    base = f"{JUDGE.repository}@{JUDGE.revision}"
    checkpoint = Checkpoint(base, is_embedder=False, on_cpu=True)
    tokeniser = Tokeniser(checkpoint)

    def encode(*pair: str) -> list[int]:
        return list(tokeniser.join(*map(tokeniser.encode, pair)).ids.tolist())

    # Twice as fast on a processor that has bf16, and ignored on others.
    torch.backends.mkldnn.matmul.fp32_precision = "bf16"
    student = Student(checkpoint.folder, rank=16, frozen_layers=3, seed=arguments.seed)
    for stage, rate, decay in plan:
        log.info("pairs: %s", {name: sum(map(len, groups)) for name, groups in stage.items()})
        groups = [group for name in sorted(stage) for group in stage[name]]
        train(student, groups, encode, rate=rate, decay=decay, seed=arguments.seed)
    save_adapter(student, base, arguments.output)


if __name__ == "__main__":
    main()
