import logging

import pytest
from support import write_jsonl

from samesay._errors import SetupError
from samesay._files import frame_rows, read_rows


@pytest.fixture
def read(tmp_path):
    def read(*rows, **options):
        return list(read_rows([write_jsonl(tmp_path / "rows.jsonl", rows)], **options))

    return read


@pytest.mark.parametrize(
    ("row", "columns"),
    [
        ({"Answer": "a", "Generations": ["b", "c"]}, {}),
        ({"responses": "a", "sampledResponses": ["b", "c"]}, {}),
        ({"response": "a", "answer": "gold", "responses": ["b", "c"]}, {}),
        ({"answer": "a", "output": {"tokens": 3}, "samples": '["b", "c"]'}, {}),
        ({"response": "a", "sample_10": "c", "sample_2": "b", "sample_11": ""}, {}),
        ({"messages": [{"role": "assistant", "content": "a"}], "samples": ["b", "c"]}, {}),
        ({"response": "x", "bot": "a", "more": ["b", "c"]}, {"response": "bot", "samples": "more"}),
        (
            {"out": [{"text": "a"}], "t1": "b", "t2": "c"},
            {"response": "out.0.text", "samples": "t*"},
        ),
    ],
)
def test_fields_are_found_and_the_row_is_left_as_it_was(read, row, columns):
    (found,) = read(row, columns=columns)
    assert (found.fields["response"], found.fields["samples"]) == ("a", ["b", "c"])
    assert found.original == row


def test_a_list_called_answer_is_gold_and_never_the_response(read):
    (row,) = read({"question": "Who?", "answer": ["Ada"], "responses": ["Bo", "Cy"]})
    assert "response" not in row.fields
    assert (row.fields["references"], row.fields["prompt"]) == (["Ada"], "Who?")


def test_an_empty_name_turns_a_field_off(read):
    (row,) = read({"answer": "gold", "samples": ["a", "b"]}, columns={"response": ""})
    assert "response" not in row.fields


def test_the_mapping_is_told_once(read, caplog):
    caplog.set_level(logging.INFO, "samesay")
    read(*[{"id": 1, "answer": "a", "gen_1": "b", "gen_2": "c"}] * 3)
    assert caplog.messages == [
        "rows.jsonl: response = answer, samples = gen_1 ... gen_2 (2 columns)"
    ]


@pytest.mark.parametrize(
    ("row", "options", "message"),
    [
        ({"answer": "a", "output": "b"}, {}, "`answer` and `output` could each be the response"),
        ({"responses": ["a"], "generations": ["b"]}, {}, "--column samples=NAME"),
        ({"sample_1": "a", "answer_1": "b"}, {}, r"`sample_\*` and `answer_\*`"),
        ({"response": "a", "answers": ["b"]}, {}, "samples or gold answers"),
        ({"a": 1, "b": 2}, {"columns": {"response": "c"}}, "no `c`. The columns are a, b"),
        ({"a": 1}, {"columns": {"respons": "a"}}, "did you mean 'response'"),
        ({"response": "a"}, {"group_by": "q"}, "--group-by q: rows.jsonl line 1 has no such"),
        ({"a": 1}, {"template": "Who is {name}?"}, "the prompt needs `name`"),
    ],
)
def test_what_cannot_be_settled_is_refused_with_the_fix(read, row, options, message):
    with pytest.raises(SetupError, match=message):
        read(row, **options)


def test_a_later_row_that_lacks_a_named_column_fails_alone(read):
    rows = read({"bot": "a"}, {"other": "b"}, columns={"response": "bot"})
    assert [row.error and row.error.code for row in rows] == [None, "no-column"]


def test_rows_are_grouped_only_on_request_and_wherever_they_stand(read):
    lines = [
        {"q": "x", "sample": 0, "answer": "a", "correct": 1, "team": "red"},
        {"q": "y", "sample": 0, "answer": "d", "correct": 0, "team": "red"},
        {"q": "x", "sample": 1, "answer": "b", "correct": 0, "team": "red"},
        {"q": "", "sample": 0, "answer": "e", "correct": 0, "team": "red"},
        {"q": "x", "sample": 2, "answer": "a", "correct": 1, "team": "red"},
    ]
    assert len(read(*lines)) == 5
    x, y, stray = read(*lines, group_by="Q")
    assert x.original == {
        "q": "x",
        "team": "red",
        "response": "a",
        "samples": ["b", "a"],
        "correct": 1,
        "sample_correct": [0, 1],
        "grouped": {"sample": [0, 1, 2]},
    }
    assert (y.fields["response"], y.fields["samples"]) == ("d", [])
    assert (stray.original, stray.error.message) == (
        lines[3],
        "`Q` is empty, so the row has no group",
    )


@pytest.mark.parametrize(("name", "columns"), [("sample", {}), ("draw", {"samples": "draw"})])
def test_a_response_repeated_beside_each_sample_counts_once(read, name, columns):
    lines = [{"id": 1, "response": "a", name: text} for text in "bc"]
    (row,) = read(*lines, group_by="id", columns=columns)
    assert (row.fields["response"], row.fields["samples"]) == ("a", ["b", "c"])


def test_frames_and_datasets_go_by_the_same_names():
    pd = pytest.importorskip("pandas")
    pa = pytest.importorskip("pyarrow")
    table = pa.table({"Answer": ["a", None], "generations": [["b", None], ["c"]], "id": [1, 2]})
    expected = [(1, "a", ["b", None]), (2, None, ["c"])]
    for frame in (table, table.to_pandas(), table.to_pandas(types_mapper=pd.ArrowDtype)):
        assert [(r["id"], r["response"], r["samples"]) for r in frame_rows(frame)] == expected


def test_a_dataset_scores_like_its_rows(fast_checker):
    datasets = pytest.importorskip("datasets")
    dataset = datasets.Dataset.from_list([{"answer": "Oslo", "generations": ["Oslo", "Bergen"]}])
    assert list(fast_checker.score_many(dataset)) == [
        fast_checker.score("Oslo", ["Oslo", "Bergen"])
    ]
    with pytest.raises(SetupError, match="choose one split"):
        list(frame_rows(datasets.DatasetDict(test=dataset)))


def test_a_group_may_mix_lists_of_samples_with_single_ones(tmp_path):
    rows = [{"id": 1, "samples": cell} for cell in ([None, "Oslo"], "Bergen", 7, None)]
    (row,) = read_rows([write_jsonl(tmp_path / "rows.jsonl", rows)], group_by="id")
    assert row.original == {"id": 1, "response": "Oslo", "samples": [None, "Bergen", 7]}
