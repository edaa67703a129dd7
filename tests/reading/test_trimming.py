"""Trimmed answers. All examples are model-written."""

import itertools
import random
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from support import data_file, read_jsonl

from samesay._reading import locate, read_document, rebuild_without
from samesay._reading.words import terms_of

BIO = "Ann Lee is a poet. She was born in **Ghent** and died in *Paris*. The prize went to her."
PAGE = """<think>Or 1930?</think>
# Norvik mill

## Design
- **Height:** 22 m
- Sails
  - four, of [oak](http://example.org)

## Owners
| Name | From | To |
|---|---|---|
| Ek | 1931 | 1950 |

Let me know if you want more!"""


def trimmed(text, drop, question="", given=None):
    claims = [locate(c, text) for c in given] if given else read_document(text, question).claims
    return rebuild_without(text, claims, [i not in drop for i in range(len(claims))])


@pytest.mark.parametrize(
    ("drop", "expected"),
    [
        ([], BIO),
        ([0], "Ann Lee was born in **Ghent** and died in *Paris*. The prize went to her."),
        ([1], "Ann Lee is a poet. Ann Lee died in *Paris*. The prize went to her."),
        ([2, 3], "Ann Lee is a poet. Ann Lee was born in **Ghent**."),
        ([0, 1, 2], "The prize went to Ann Lee."),
        ([0, 1, 2, 3], ""),
    ],
)
def test_prose_keeps_its_markup_and_names_its_subject(drop, expected):
    assert trimmed(BIO, drop) == expected


@pytest.mark.parametrize(
    ("said", "named"),
    [("made her its envoy", "made Ann Lee its envoy"), ("read her odes", "read Ann Lee's odes")],
)
def test_her_as_an_object_is_no_possessive(said, named):
    assert trimmed(f"Ann Lee is a poet. The town {said}.", [0]) == f"The town {named}."


def test_an_emptied_heading_list_or_table_goes():
    assert trimmed(PAGE, [1, 2, 3]) == "# Norvik mill\n\n## Design\n\n- **Height:** 22 m"
    assert trimmed(PAGE, [0, 2, 3]).endswith("- Sails\n  - four, of [oak](http://example.org)")
    assert trimmed(PAGE, [0, 1, 2]) == (
        "# Norvik mill\n\n## Owners\n\n| Name | From | To |\n|---|---|---|\n| Ek |  | 1950 |"
    )


def test_a_sentence_that_points_into_a_dropped_one_goes_with_it():
    text = "Ek wrote Tides. It was staged in 1900. It is long. Oslo is a port."
    assert trimmed(text, [0]) == "Oslo is a port."
    assert trimmed("Ek is a judge. Ek fell. This made him famous.", [1]) == "Ek is a judge."


def test_a_pronoun_that_means_the_question_is_no_loss():
    text = "It opened in 1912. It is 30 m tall."
    assert trimmed(text, [0]) == "It is 30 m tall."
    assert trimmed(text, [0], "When did the mill open?") == "The mill is 30 m tall."


def test_a_cut_through_emphasis_leaves_no_half_of_it():
    assert trimmed("**Close it. Wait** a bit.", [0]) == "Wait a bit."


def test_disclaimers_stay():
    text = "I'm not a doctor. Aspirin is a drug. Aspirin cures flu."
    assert trimmed(text, [1]) == "I'm not a doctor. Aspirin is a drug."


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("## Section 12: notice\n- Write first.", "## Notice\n\n- Write first."),
        ("**The flood (1931)**\n- Boats sank.", "**The flood**\n\n- Boats sank."),
        ("## The lease is void\n- Write first.", "- Write first."),
        ("- **1931**\n  - The mill was opened.", "- The mill was opened."),
        ("- **1931:** The mill opened. The town grew fast.", "- The town grew fast."),
        ("The mill has three floors:\n- Gears", "- Gears"),
        ("In 1931, the town voted for:\n- Lamps", "The town voted for:\n\n- Lamps"),
        ("| Year | Event |\n|-|-|\n| 1931 | Flood |", "| Year | Event |\n|-|-|\n|  | Flood |"),
        ("- Rules: no dogs; no fires; no tents", "- Rules: no fires; no tents"),
    ],
)
def test_a_dropped_title_loses_its_wrong_words_and_keeps_what_is_under_it(text, expected):
    assert trimmed(text, [0]) == expected


def test_a_heading_stays_whole_if_it_was_kept_or_came_from_the_question():
    text = "## The flood of 1931\n- Boats sank.\n- Barns fell."
    assert trimmed(text, [1]) == "## The flood of 1931\n\n- Barns fell."
    assert trimmed(text, [0], "What happened in 1931?") == "## The flood of 1931\n\n- Barns fell."


def test_filler_goes_and_a_caveat_stays():
    text = "Let's see. Oak is hard. Pine is blue. Prices may vary. Enjoy your project!"
    assert trimmed(text, [1]) == "Oak is hard. Prices may vary."


def test_given_claims_are_cut_by_span_and_unchecked_text_goes():
    given = ["Ann Lee is a poet.", "She was born in Ghent and died in Paris."]
    assert trimmed(BIO, [0], given=given) == "Ann Lee was born in **Ghent** and died in *Paris*."


def test_reworded_claims_are_rebuilt_into_a_passage():
    given = ["Ann Lee writes poems", "She comes from Ghent", "Her death was in Paris."]
    assert trimmed(BIO, [0], given=given) == (
        "Ann Lee comes from Ghent. Ann Lee's death was in Paris."
    )


# Each # becomes a number of its own, by which its fact can be traced.
BLOCKS = [
    "Ann Lee won # prizes and wrote **# books**. She left in #, and she returned in #.",
    "Born in #, she taught at [school #](http://example.org). Her sons were born in #.",
    "## Works\n- **Poems:** #\n- She wrote # plays and won # medals.\n  - *Tides*, in #",
    "Her books include:\n\n1. Volume #\n2. Volume #",
    "| Club | Joined | Left |\n|---|---|---|\n| Tarn | # | `#` |\n| Ek | # | # |",
    "> The mill has # sails. It was built in # and restored in #.",
]


@st.composite
def answers(draw):
    blocks = ["Ann Lee was born in #.", *draw(st.lists(st.sampled_from(BLOCKS), max_size=4))]
    numbers = itertools.count(1001)
    text = re.sub("(?<!#)#(?!#)", lambda _: str(next(numbers)), "\n\n".join(blocks))
    text = text.replace("\n", draw(st.sampled_from(["\n", "\r\n"])))
    claims = read_document(text).claims
    return text, claims, draw(st.lists(st.booleans(), min_size=len(claims), max_size=len(claims)))


def numbers_in(text):
    return re.findall(r"\d{4}", text)


@settings(max_examples=300, derandomize=True, deadline=None)
@given(answers())
def test_a_trimmed_answer_holds_the_kept_facts_alone_in_sound_markdown(answer):
    text, claims, keep = answer
    result = rebuild_without(text, claims, keep)
    kept = " ".join(claim.text for claim in itertools.compress(claims, keep))
    assert numbers_in(result) == numbers_in(kept)
    assert terms_of(result).all <= terms_of(text).all

    page = MarkdownIt().enable("table").render(result)
    shown = re.sub("<[^>]+>", "", page)
    assert not re.search(r"[*`|\[\]]", shown)
    assert "<pre>" not in page
    assert not re.search(r"<li>\s*</li>|</thead>\s*</table>|(?:</h2>|:</p>)\s*(?:<h2>|$)", page)
    if pronoun := re.search(r"\b(?:[Ss]he|[Hh]er)\b", shown):
        assert "Ann Lee" in shown[: pronoun.start()]
    if "It was" in shown:
        assert "The mill" in shown[: shown.index("It was")]


@pytest.mark.parametrize("name", ["long_bios_gpt4", "long_wikibio_gpt3", "long_bios_unlabelled"])
def test_real_answers_keep_only_the_numbers_and_dates_of_their_kept_claims(name):
    chance = random.Random(0)
    for row in read_jsonl(data_file(f"{name}.jsonl")):
        text = row["samples"][0]
        claims = read_document(text).claims
        keep = [chance.random() < 0.6 for _ in claims]
        result = re.sub(r"(?m)^ *\d+\. ", "", rebuild_without(text, claims, keep))
        kept = " \n".join(claim.text for claim in itertools.compress(claims, keep))
        assert all(keep) or terms_of(result).values <= terms_of(kept).values
