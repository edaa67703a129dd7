"""The word rules of `samesay label`."""

import pytest
from support import data_file, read_jsonl

from samesay._errors import SetupError
from samesay._labels.rules import load_meteor, make_rule


@pytest.mark.parametrize(
    ("answer", "reference", "exact", "contains"),
    [
        ("**The Hague.**", "hague", 1, 1),
        ("São Paulo", "Sao Paulo", 1, 1),
        ("1,000", "1000", 1, 1),
        ("1958", "1958.0", 1, 1),
        ("1958", "1958.05", 0, 0),
        ("the U.S.", "US", 1, 1),
        ("O’Neill", "ONeill", 1, 1),
        ("*", "*", 1, 1),
        ("It is Oslo, I think.", "Oslo", 0, 1),
        ("Oslo's harbour", "Oslo", 0, 1),
        ("首都是北京。", "北京", 0, 1),
        ("Москва, конечно", "МОСКВА", 0, 1),
        ("It is Parish.", "Paris", 0, 0),
        ("in 1912", "19", 0, 0),
        ("3.5", "35", 0, 0),
        ("3.5", "5", 0, 0),
        ("-5", "5", 0, 0),
        ("the 21st", "1st", 0, 0),
        ("the 21st century", "21st", 0, 1),
        ("10km", "1", 0, 0),
        ("3.5mm", "5mm", 0, 0),
        ("-5C", "5C", 0, 0),
        ("C++", "C", 0, 0),
        ("vitamin C", "vitamin A", 0, 0),
        ("It is a B", "A", 0, 0),
        ("", "Oslo", 0, 0),
    ],
)
def test_exact_and_contains(answer, reference, exact, contains):
    assert make_rule("exact").grade([answer], [reference]) == [exact]
    assert make_rule("contains").grade([answer], [reference]) == [contains]


def test_rouge_l_must_be_above_the_threshold_for_the_best_reference():
    # One word in common: F1 is 2 / (1 + the answer's length), so 1/3 and then 2/7.
    answers = ["I think it is Oslo", "I do think it is Oslo"]
    assert make_rule("rouge-l").grade(answers, ["Christiania", "Oslo"]) == [1, 0]
    assert make_rule("rouge-l", 0.5).grade(["It is Oslo", "Oslo city"], ["Oslo"]) == [0, 1]
    with pytest.raises(SetupError, match="--threshold"):
        make_rule("rouge-l", 30)


def test_meteor_follows_its_formula():
    pytest.importorskip("nltk")
    _, meteor = load_meteor()
    # Three matches (one by stem) in two chunks; four words in the answer, three in the reference.
    precision, recall = 3 / 4, 1
    mean = 10 * precision * recall / (recall + 9 * precision)
    expected = mean * (1 - 0.5 * (2 / 3) ** 3)
    assert meteor("Otters quietly eats fish.", "otters eat fish") == pytest.approx(expected)
    assert meteor("Oslo", "Oslo") == 0.5
    assert meteor("", "Oslo") == 0


def test_contains_agrees_with_the_labels_that_other_authors_made_by_containment():
    rows = read_jsonl(data_file("short_nq_llama2_7b_chat.jsonl"))
    rule = make_rule("contains")
    same = [rule.grade([row["response"]], row["references"]) == [row["correct"]] for row in rows]
    assert sum(same) / len(same) > 0.98
