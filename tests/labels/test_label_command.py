"""`samesay label`, as a user runs it."""

import json

import pytest
from mock_chat import MockChat
from support import read_jsonl, run_samesay, write_jsonl

ROW = {
    "id": 7,
    "prompt": "What is the capital of Norway?",
    "response": "It is Oslo.",
    "samples": ["Oslo", "<think>Oslo?</think>Bergen", "", None],
    "references": ["Oslo"],
}


@pytest.fixture
def label(tmp_path):
    def run(rows, *flags, env=None):
        source = write_jsonl(tmp_path / "rows.jsonl", rows)
        env = {"SAMESAY_STORE": str(tmp_path / "store"), **(env or {})}
        done = run_samesay("label", source, *flags, env=env, cwd=tmp_path)
        return done, [json.loads(line) for line in done.stdout.splitlines()]

    return run


def test_labels_are_added_and_the_rest_of_the_row_is_kept(label):
    row = {**ROW, "samesay": {"risk": 0.5}}
    done, rows = label([row], "--by", "contains")
    assert done.returncode == 0
    assert rows == [
        {**row, "correct": 1, "sample_correct": [1, 0, 0, None], "correct_by": "contains"}
    ]


def test_a_bad_row_is_kept_and_named_and_the_run_goes_on(label):
    rows = [{**ROW, "references": []}, {"samples": [7, "8"], "gold": 7, "correct": 0}]
    done, (bad, good) = label(rows, "--by", "exact")
    assert done.returncode == 1
    assert "rows.jsonl line 1 failed: the row has no `references`" in done.stderr
    assert "correct" not in bad and "references" in bad["label_error"]
    assert (good["correct"], good["sample_correct"]) == (1, [1, 0])
    assert "were replaced: 1" in done.stderr


def test_the_sample_that_score_judges_is_the_one_labelled(label):
    _, (row,) = label([{"samples": [None, "Paris", "Lyon"], "gold": "Paris"}], "--by", "exact")
    assert (row["correct"], row["sample_correct"]) == (1, [None, 1, 0])


def test_only_the_extracted_answer_is_labelled(label):
    row = {"response": r"391 or \boxed{381}", "samples": [r"\boxed{391}", "391"], "gold": "391"}
    _, (row,) = label([row], "--by", "contains", "--extract", "boxed")
    assert (row["correct"], row["sample_correct"]) == (0, [1, 0])


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--by", "rouge"], "did you mean 'rouge-l'"),
        (["--by", "llm"], "name it with --model"),
        (["--by", "exact", "--threshold", "0.5"], "goes with --by rouge-l or meteor"),
        (["--by", "exact"], "--column references=NAME"),
    ],
)
def test_an_unusable_call_gives_status_2_and_no_file(label, tmp_path, flags, message):
    done, _ = label([{"response": "Oslo"}], "-o", "out.jsonl", *flags)
    assert done.returncode == 2
    assert message in done.stderr.splitlines()[-1]
    assert not (tmp_path / "out.jsonl").exists()


def test_meteor_says_what_it_needs_for_synonyms_and_records_their_absence(label):
    nltk = pytest.importorskip("nltk")
    if any(_has_wordnet(nltk, name) for name in ("wordnet", "wordnet.zip")):
        pytest.skip("WordNet is installed")
    done, (row,) = label([ROW], "--by", "meteor")
    assert "python -m nltk.downloader wordnet" in done.stderr
    assert (row["correct"], row["correct_by"]) == (1, "meteor-without-synonyms>0.3")


def test_meteor_matches_synonyms_when_wordnet_is_there(label, tmp_path):
    pytest.importorskip("nltk")
    folder = tmp_path / "corpora" / "wordnet"
    folder.mkdir(parents=True)
    kinds = ("noun", "verb", "adj", "adv")
    names = [name.format(kind) for kind in kinds for name in ("data.{}", "index.{}", "{}.exc")]
    # A WordNet of one meaning.
    files = dict.fromkeys([*names, "index.sense", "cntlist.rev"], "") | {
        "lexnames": "00 noun.all 1\n",
        "index.noun": "auto n 1 0 1 0 00000000\ncar n 1 0 1 0 00000000\n",
        "data.noun": "00000000 00 n 02 car 0 auto 0 000 | a vehicle\n",
    }
    for name, text in files.items():
        (folder / name).write_text(text)
    row = {"response": "car", "samples": ["bus"], "references": ["auto"]}
    done, (row,) = label([row], "--by", "meteor", env={"NLTK_DATA": str(tmp_path)})
    assert (row["correct"], row["sample_correct"], row["correct_by"]) == (1, [0], "meteor>0.3")
    assert "WordNet" not in done.stderr


def _has_wordnet(nltk, name):
    try:
        return bool(nltk.data.find(f"corpora/{name}"))
    except LookupError:
        return False


def test_a_model_grades_answers_and_is_recorded(label):
    def grade(request, _):
        return (
            "Who can say?"
            if "It is" in request.prompt
            else str(int("Bergen" not in request.prompt))
        )

    with MockChat(grade) as server:
        done, (row,) = label([ROW], "--by", "llm", "--model", "judge", "--base-url", server.url)
    assert (row["correct"], row["sample_correct"]) == (None, [1, 0, 0, None])
    assert row["correct_by"].startswith("llm:judge")
    assert "labels left null" in done.stderr


def test_claims_and_their_labels_are_written_together(label, tmp_path):
    (tmp_path / "finder.py").write_text("def find(claim):\n    return ['Ann Lee is a poet.']\n")
    rows = [{"response": "Ann Lee is a poet. She won six medals."}, {"response": "I don't know."}]
    with MockChat() as server:
        flags = ["--model", "judge", "--base-url", server.url, "--search", "finder:find"]
        done, _ = label(rows, "--by", "llm-claims", "-o", "out.jsonl", *flags)
    assert done.returncode == 0
    labelled, refusal = read_jsonl(tmp_path / "out.jsonl")
    assert labelled["claims"] == ["Ann Lee is a poet.", "Ann Lee won six medals."]
    assert (labelled["claim_labels"], labelled["factuality"]) == ([1, 0], 0.5)
    assert refusal == rows[1]


def test_a_model_may_make_the_claims(label):
    row = {"response": "Ann Lee is a poet. Bo Ek is a judge.", "references": "Ann Lee is a poet."}
    with MockChat() as server:
        flags = ["--model", "judge", "--splitter", "cutter", "--base-url", server.url]
        _, (row,) = label([row], "--by", "llm-claims", *flags)
    assert [request.body["model"] for request in server.requests] == ["cutter", "judge"]
    assert row["claim_labels"] == [1, 0]
