"""Trains the judge in three stages: on given premises, on chosen ones, then on the clear cases."""

import argparse
import logging
from pathlib import Path

from samesay._evidence.retrieval import Lexicon
from samesay._models import Runtime, open_embedder, open_nli
from samesay._models.checkpoint import Checkpoint
from samesay._models.known import KNOWN
from samesay._models.tokens import Tokeniser
from training import public
from training.chat import EMBEDDER, chat_drafts, clear_cases
from training.examples import Group, labelled
from training.student import Student
from training.topics import Topic, is_held_out, read_topics
from training.train import save_adapter, train

log = logging.getLogger(__name__)

JUDGE = KNOWN["samesay-judge-1"]
TEACHER = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"


def given_premises(data: Path) -> dict[str, list[Group]]:
    sources = (public.fm2, public.fever_symmetric, public.factcheck_gpt, public.nq301)
    return {source.__name__: list(source(data)) for source in sources}


def repeated(given: dict[str, list[Group]]) -> dict[str, list[Group]]:
    """What the second stage sees again, so that it does not forget."""
    return {name: groups if name == "nq301" else groups[::5] for name, groups in given.items()}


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
        first = given_premises(arguments.data)
        second = repeated(first) | chosen_premises(arguments.data, topics, lexicon)
    except FileNotFoundError as error:
        parser.error(f"{error.filename} is missing; docs/judge.md lists the files")
    third = {name: groups[::2] for name, groups in second.items()}
    third["topics"] = [group for topic in topics for group in clear_cases(topic, lexicon)]

    base = f"{JUDGE.repository}@{JUDGE.revision}"
    checkpoint = Checkpoint(base, is_embedder=False, on_cpu=True)
    tokeniser = Tokeniser(checkpoint)

    def encode(*pair: str) -> list[int]:
        return list(tokeniser.join(*map(tokeniser.encode, pair)).ids.tolist())

    student = Student(checkpoint.folder, rank=16, frozen_layers=3, seed=arguments.seed)
    for stage, rate, decay in ((first, 1.0, 0.3), (second, 1.0, 0.7), (third, 0.4, 0.8)):
        log.info("pairs: %s", {name: sum(map(len, groups)) for name, groups in stage.items()})
        groups = [group for name in sorted(stage) for group in stage[name]]
        for _ in train(student, groups, encode, rate=rate, decay=decay, seed=arguments.seed):
            pass
    save_adapter(student, base, arguments.output)


if __name__ == "__main__":
    main()
