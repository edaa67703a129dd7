import pytest

from training.topics import FOLDER, is_held_out, planted_rows, read_topics

TEA = """How do I brew green tea?
=====
Use water at [[v1|80 °C|100 °C]].[[+| A 2019 trial agrees.]] Read [[n1|`a[0]`|b[1]]] first.
=====
| Heat | [[m1|Below|Above]] boiling |
"""


def test_each_spot_becomes_a_row_with_one_error(tmp_path):
    (tmp_path / "tea.txt").write_text(TEA, encoding="utf-8")
    true, *planted, other, _ = planted_rows(read_topics(tmp_path))

    assert true == {
        "id": "tea-0-true",
        "source_id": "tea",
        "prompt": "How do I brew green tea?",
        "samples": ["| Heat | Below boiling |"],
        "response": "Use water at 80 °C. Read `a[0]` first.",
        "correct": 1,
        "false_spans": [],
    }
    assert other["samples"] == [true["response"]]
    assert planted[0]["response"] == "Use water at 100 °C. Read `a[0]` first."
    assert [
        (row["correct"], row["source_error"], row["response"][slice(*row["false_spans"][0])])
        for row in planted
    ] == [(0, "value", "100 °C"), (0, "invented", "A 2019 trial agrees."), (0, "name", "b[1]")]


@pytest.mark.parametrize(
    "mark",
    ["[[v1|one]]", "[[v1|a|b|c]]", "[[v1|a|a]]", "[[x1|a|b]]", "[[v1|a|b]", "[[+|a [[v1|a|b]]"],
)
def test_a_malformed_file_is_named_and_left_out(tmp_path, mark):
    (tmp_path / "good.txt").write_text(TEA, encoding="utf-8")
    (tmp_path / "bad.txt").write_text(f"Why?\n=====\nIt is {mark}.\n=====\nNo.", encoding="utf-8")

    with pytest.warns(UserWarning, match=r"bad\.txt is left out: .*\[\["):
        assert [topic.name for topic in read_topics(tmp_path)] == ["good"]


def test_the_held_out_topics_are_fixed():
    assert [name for name in "abcdefgh" if is_held_out(name)] == ["d", "f"]


@pytest.mark.filterwarnings("error")
def test_every_topic_of_the_project_is_well_formed():
    assert len(read_topics()) == len(list(FOLDER.iterdir())) > 100
