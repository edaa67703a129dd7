"""Recipe 1's reader against what release 0.1.0 gave. The answers are model-written."""

from pathlib import Path

from support import read_jsonl

from samesay._recipe1.reading import read_answer
from samesay._recipe1.trimming import rebuild_without


def test_claims_and_trimmed_answers_are_as_released():
    rows = list(read_jsonl(Path(__file__).with_name("recipe1.jsonl")))
    assert len(rows) > 100
    for row in rows:
        document = read_answer(row["answer"], row["question"])
        claims = document.claims
        assert document.kind == row["kind"], row["answer"]
        assert [[claim.text, claim.start, claim.end] for claim in claims] == row["claims"]
        assert not any(claim.heading or claim.before for claim in claims)
        keep = [i % 3 != 0 for i in range(len(claims))]
        assert rebuild_without(row["answer"], claims, keep) == row["trimmed"]
