import json

import numpy as np
import pytest

from samesay._evidence.lexicon import Lexicon
from training import public
from training.chat import chat_drafts
from training.examples import NEUTRAL, Example, Unlabelled, labelled
from training.topics import read_topics

BRIDGE = """Tell me about the Forth Bridge.
=====
The bridge opened in [[v1|1890|1912]].[[+| A poet once counted its rivets.]]
=====
Trains first crossed the bridge in [[v1|1890|1875]].
"""


def teacher_that_always_contradicts(pairs):
    return np.tile([0.0, 0.0, 1.0], (len(pairs), 1))


def write(path, *rows):
    path.parent.mkdir(exist_ok=True)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")


def test_chat_labels_follow_from_the_marks_whatever_the_teacher_says(tmp_path):
    (tmp_path / "bridge.txt").write_text(BRIDGE, encoding="utf-8")
    drafts = chat_drafts(read_topics(tmp_path)[0], Lexicon(None))
    targets = {
        example[:2]: example.target
        for group in labelled(drafts, teacher_that_always_contradicts)
        for example in group
    }
    premise = "Trains first crossed the bridge in 1890."

    assert targets[premise, "The bridge opened in 1912."].contradiction > 0.8
    assert targets[premise, "The bridge opened in 1890."].contradiction < 0.05
    assert targets[premise, "The bridge opened in 1890."].entailment > 0.35
    assert targets[premise, "A poet once counted its rivets."].neutral > 0.9
    assert [sum(target) for target in targets.values()] == pytest.approx([1] * len(targets))


def test_the_teacher_sees_only_pairs_without_a_label():
    def teacher(pairs):
        assert pairs == [("c", "d"), ("e", "f")]
        return np.array([[1.0, 0, 0], [0, 0, 1.0]])

    drafts = [
        [Example("a", "b", NEUTRAL), Unlabelled("c", "d", tuple)],
        [Unlabelled("e", "f", tuple)],
    ]
    assert labelled(drafts, teacher) == [
        [("a", "b", NEUTRAL), ("c", "d", (1, 0, 0))],
        [("e", "f", (0, 0, 1))],
    ]


def test_short_answers_to_a_benchmark_question_are_left_out(tmp_path):
    row = {"response": "Paris", "references": ["Paris, France"], "correct": 1}
    questions = ["where is the louvre", "where is the seine", "where is the sorbonne"]
    write(tmp_path / "support/nq301.jsonl", *({"prompt": text, **row} for text in questions))
    write(tmp_path / "short_nq.jsonl", {"prompt": "Where is the Louvre?"})
    write(tmp_path / "chatty_evouna_nq.jsonl", {"prompt": "where is the seine"})

    assert [example[:2] for group in public.nq301(tmp_path) for example in group] == [
        ("where is the sorbonne Paris, France", "where is the sorbonne Paris")
    ]


def test_answers_that_repeat_a_benchmark_question_are_left_out(tmp_path):
    rows = (
        {
            "id": play,
            "source_set": "nq",
            "source_question_id": play,
            "response": f"Shakespeare wrote {play}.",
            "samples": [f"Marlowe wrote {play}."],
        }
        for play in ("Hamlet", "Macbeth")
    )
    write(tmp_path / "support/refchecker.jsonl", *rows)
    write(tmp_path / "chatty_evouna_nq.jsonl", {"prompt": "who wrote hamlet"})

    assert [draft[0][:2] for draft in public.refchecker(tmp_path, Lexicon(None))] == [
        ("Marlowe wrote Macbeth.", "Shakespeare wrote Macbeth.")
    ]
