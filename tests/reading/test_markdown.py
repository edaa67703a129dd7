"""Markdown, JSON and code. All examples are model-written."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from support import data_file, read_jsonl

from samesay._errors import RowError
from samesay._reading import read_document


def pairs(text):
    return [(claim.text, text[claim.start : claim.end]) for claim in read_document(text).claims]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_items_are_joined_to_their_heading_and_chatter_is_left_out(newline):
    text = (
        "<think>1931? Hmm.</think>\nCertainly! Here is a summary:\n\n## Norvik mill 🌬️\n"
        "- **Built:** 1931\n- **Height:** 22 m\n\nHope this helps!"
    ).replace("\n", newline)
    assert pairs(text) == [
        ("Norvik mill (built): 1931", "**Built:** 1931"),
        ("The height of Norvik mill is 22 m", "**Height:** 22 m"),
    ]


def test_nested_items_take_their_parents_labels():
    text = "**Treatment**\n1. **Lifestyle changes**\n   - Walk daily.\n2. Surgery"
    assert pairs(text) == [
        ("Walk daily.", "Walk daily."),
        ("Treatment: Surgery", "Surgery"),
    ]
    assert read_document(text).claims[0].heading == "Treatment, Lifestyle changes"


def test_items_complete_their_lead_in():
    text = "Ann Lee is a poet. Her books include:\n\n• Tides\n• Salt"
    assert pairs(text)[1:] == [
        ("Ann Lee's books include Tides", "Tides"),
        ("Ann Lee's books include Salt", "Salt"),
    ]


def test_a_lead_in_that_says_nothing_is_no_heading():
    assert pairs("Here is a simple method:\n1. Heat the water.")[0][0] == "Heat the water."
    assert pairs("Here are 2 signs of flu:\n- Fever")[0][0] == "Signs of flu: Fever"


def test_each_cell_is_a_claim_about_its_row_and_column():
    text = (
        "| Mill | Built | Height |\n|:--|--:|---|\n| Norvik | **1931** | - |\n| Tarn | 1902 | 9 m |"
    )
    assert pairs(text) == [
        ("Norvik (built): 1931", "Norvik | **1931**"),
        ("Tarn (built): 1902", "Tarn | 1902"),
        ("The height of Tarn is 9 m", "9 m"),
    ]


def test_a_wrapped_line_is_joined_and_separate_lines_are_not():
    wrapped = "> The mill at Norvik was built\n> in 1931."
    assert pairs(wrapped) == [("The mill at Norvik was built in 1931.", wrapped[2:])]
    assert [text for text, _ in pairs("Oslo\nBergen")] == ["Oslo", "Bergen"]


@pytest.mark.parametrize(
    "text",
    [
        "The *old* mill is **very _tall_** today.",
        "The ***old*** mill is **very *tall*** today.",
        "See the [old *mill*](http://example.org/a_(b)) or ![the tower](t.png).",
        "Call `a*b*c` with 2 * 3 * 4 and snake_case_name.",
        r"The mark \*a\* is plain.",
    ],
)
def test_inline_markup_is_removed_as_commonmark_would(text):
    (inline,) = MarkdownIt().parseInline(text)
    assert pairs(text) == [("".join(token.content for token in inline.children), text)]


def test_mathematics_is_never_cut_and_prices_are_not_mathematics():
    assert pairs(r"It equals $n! \cdot A. B$ here.")[0][0] == r"It equals n! \cdot A. B here."
    assert pairs("It costs $5 or $10.")[0][0] == "It costs $5 or $10."
    assert pairs("The sum is:\n$$\na_1 * b_1\n$$") == [("a_1 * b_1", "a_1 * b_1")]
    assert pairs(r"So $\boxed{381}$.")[0][0] == "So 381."


@pytest.mark.parametrize("text", ["**1912**", "# 1912", "1. 1912", '"1912"', "Answer: 1912"])
def test_markup_round_a_short_answer_is_removed(text):
    reading = read_document(text)
    assert (reading.kind, reading.text, len(reading.claims)) == ("prose", "1912", 1)


@pytest.mark.parametrize(
    "wrapper", ["{}", "```json\n{}\n```", "Here is the JSON:\n{}\nHope this helps!", "\ufeff{}\n"]
)
def test_json_has_one_claim_a_leaf(wrapper):
    body = '{"seller": {"name": "Ek \\"AS\\""}, "a.b": [1.0, null], "paid": true, "notes": []}'
    text = wrapper.format(body)
    reading = read_document(text)
    assert reading.kind == "json"
    assert [(leaf.path, leaf.value) for leaf in reading.leaves] == [
        ("seller.name", 'Ek "AS"'),
        ('["a.b"][0]', 1),
        ('["a.b"][1]', None),
        ("paid", True),
        ("notes", []),
    ]
    assert pairs(text)[3] == ("paid is true", '"paid": true')


def test_json_numbers_that_python_cannot_hold_stay_text():
    values = [leaf.value for leaf in read_document(f"[1e999, NaN, {'7' * 5000}]").leaves]
    assert values == ["1e999", "NaN", "7" * 5000]


@pytest.mark.parametrize("depth", [65, 50_000])
def test_json_past_the_depth_limit_is_refused_by_name(depth):
    with pytest.raises(RowError, match="--limit depth=N"):
        read_document("[" * depth + "1" + "]" * depth)
    assert read_document("[" * 64 + "1" + "]" * 64).kind == "json"


def test_code_has_one_claim_a_line():
    code = "def f(x):\n    # add one\n    return x + 1"
    for text in (code, f"Here you go:\n```python\n{code}\n```"):
        assert read_document(text).kind == "code"
        assert [source for _, source in pairs(text)] == ["def f(x):", "return x + 1"]


def test_a_short_command_among_prose_leaves_it_prose():
    text = "The tool lists every file in the folder.\n```sh\nls -a\n```\nHidden files come first."
    assert read_document(text).kind == "prose"
    assert pairs(text)[1] == ("ls -a", "ls -a")


def check_spans(text):
    reading = read_document(text)
    assert bool(reading.claims) == (reading.kind not in ("refusal", "blank"))
    end = 0
    for claim in sorted(reading.claims, key=lambda claim: claim.start):
        assert end <= claim.start < claim.end <= len(text)
        assert claim.text.strip()
        end = claim.end


FRAGMENTS = (
    "She ¦It ¦Ann Lee ¦was ¦born ¦in 1901¦ and ¦won ¦a prize¦, ¦. ¦\n¦\n\n¦\r\n¦- ¦  ¦1. ¦**¦*¦`"
    "¦```¦# ¦|¦|---|¦\"¦(¦)¦: ¦I don't know¦but ¦Sure! ¦who ¦is a poet ¦[a](b)¦$¦\\(¦\\)¦😀¦塔。"
    '¦<think>¦</think>¦{"a":1}¦[1]¦Answer: ¦?¦\\¦\ud800¦İ¦> ¦---¦Born on May 3, 1901, ¦\xa0¦<b>'
    "¦</b>¦\\boxed{¦}¦; ¦:\n¦Step 1¦ – ¦\n|a|b|\n|-|-|\n¦|1901|¦\n- ¦\n  - ¦\n## ¦$$¦===¦\x00¦\r¦✅"
    "¦include¦\n```md\n"
)


@settings(max_examples=500, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(FRAGMENTS.split("¦")), max_size=16).map("".join) | st.text())
def test_spans_lie_in_the_text_and_never_overlap(text):
    check_spans(text)


LEAVES = st.none() | st.booleans() | st.integers() | st.text('ab ,:]{"\\é', max_size=5)
TREES = st.recursive(
    LEAVES,
    lambda inner: (
        st.lists(inner, min_size=1, max_size=3)
        | st.dictionaries(st.text("ab.[ ", max_size=2), inner, min_size=1, max_size=3)
    ),
)


@settings(max_examples=100, derandomize=True, deadline=None)
@given(TREES, st.sampled_from([None, 2]))
def test_json_leaves_are_the_values_in_order(tree, indent):
    def values(node):
        children = node.values() if isinstance(node, dict) else node
        is_branch = isinstance(node, dict | list)
        return [value for child in children for value in values(child)] if is_branch else [node]

    reading = read_document(json.dumps([tree], indent=indent))
    assert [leaf.value for leaf in reading.leaves] == values(tree)


@pytest.mark.parametrize(
    "name", ["long_bios_unlabelled", "long_popqa_gpt35", "short_nq_gpt35_sac3"]
)
def test_spans_hold_on_real_answers(name):
    for row in read_jsonl(data_file(f"{name}.jsonl")):
        check_spans(row["samples"][0])


@pytest.mark.parametrize(
    "unit", ["> # a\nb\n", "- ", "**a** ", "a: ", "It is; ", "`a` 😀 ", "(1 ", "|a", "$$\n", "{ "]
)
def test_a_long_hostile_text_is_read_to_its_end(unit):
    text = f"# {unit * 1500}\n\n{unit * 1500}\n\nThe mill is old."
    check_spans(text)
    assert read_document(text).claims[-1].end == len(text)


def test_fences_round_prose_are_no_code_and_code_may_be_indented_anyhow():
    assert pairs("```markdown\n# Mills\nThe mill is old.\n```") == [("The mill is old.",) * 2]
    text = "1. List every file in the folder.\n   ```sh\nls -a\n   ```\n2. Read the first name."
    assert [source for _, source in pairs(text)][1:] == ["ls -a", "Read the first name."]
