"""Headings, labels, lead-ins and tables. All examples are model-written."""

import pytest

from samesay._reading import read_document


def claims(text, question=""):
    return [claim.text for claim in read_document(text, question).claims]


def pairs(text, question=""):
    found = read_document(text, question).claims
    return [(claim.text, text[claim.start : claim.end]) for claim in found]


def test_a_line_keeps_the_headings_that_its_text_lacks():
    text = (
        "# Norvik mill\n## Overview\nThe sails turn slowly.\n## Visiting\n"
        "- **Tickets:** Buy them at the gate on the day of your visit, since none are sold online."
    )
    document = read_document(text)
    assert [claim.heading for claim in document.claims] == [
        "Norvik mill",
        "Norvik mill, Visiting, Tickets",
    ]
    assert [sentence.heading for sentence in document.sentences] == [
        claim.heading for claim in document.claims
    ]


@pytest.mark.parametrize(
    ("line", "claim"),
    [
        ("- **Height:** about 22 m", "The height of Norvik Mill is about 22 m"),
        ("- **Owner**: the town", "Norvik Mill (owner): the town"),
        ("- Four oak sails", "Norvik Mill: Four oak sails"),
        ("### Drawbacks\n- Steep stairs", "Norvik Mill (drawbacks): Steep stairs"),
        ("- The stairs are very steep.", "The stairs are very steep."),
        ("- Bring a warm coat.", "Bring a warm coat."),
        ("- 🎟️ **Tip:** bring cash ✨.", "Bring cash."),
        ("- It is open in May.", "Norvik Mill is open in May."),
        ("- **Children:** Entry is free.", "Children: Entry is free."),
        ("1. **Step 1:** Climb the stairs.", "Climb the stairs."),
    ],
)
def test_only_a_line_without_a_subject_takes_one_from_above(line, claim):
    assert claims(f"## Norvik Mill\n{line}", "Tell me about Norvik Mill.") == [claim]


@pytest.mark.parametrize(
    ("heading", "asserted"),
    [
        ("## Section 12: giving notice", "Section 12: giving notice"),
        ("**The flood (1931)**", "The flood (1931)"),
        ("### 2. The lease is void", "The lease is void"),
        ("## Step 1: Heat the oven to 200°C", "Heat the oven to 200°C"),
        ("## 📅 May 1931", "May 1931: Write to the owner."),
    ],
)
def test_a_heading_that_could_be_wrong_is_a_claim_apart_from_its_bullets(heading, asserted):
    (text, source), bullet, fragment = pairs(f"{heading}\n- Write to the owner.\n- Two copies")
    assert text == asserted
    assert source in heading
    assert bullet[0] == "Write to the owner."
    assert not any(map(str.isdigit, fragment[0]))
    assert "void" not in fragment[0]


@pytest.mark.parametrize(
    "heading",
    [
        "## Day 1",
        "**Step 2: Paperwork**",
        "## 5 things to know",
        "## Type 2",
        "## The fire of 1904",
    ],
)
def test_a_topic_an_ordinal_or_a_date_from_the_question_is_no_claim(heading):
    text = f"{heading}\n- Write to the owner."
    assert claims(text, "What about the 1904 fire?") == ["Write to the owner."]


def test_a_dated_label_is_in_the_first_claim_of_its_line_only():
    assert pairs("- **1931:** The mill opened. Crowds on the quay.") == [
        ("1931: The mill opened.", "**1931:** The mill opened."),
        ("Crowds on the quay.", "Crowds on the quay."),
    ]


def test_a_lead_in_that_states_something_is_a_claim():
    assert claims("The mill has three floors:\n- The top one holds the gears.") == [
        "The mill has three floors",
        "The top one holds the gears.",
    ]
    assert claims("## Choose the ferry if…\n- You have a bicycle") == [
        "Choose the ferry if you have a bicycle"
    ]


def test_bullets_belong_to_the_numbered_title_above_them_whatever_their_indent():
    for indent in ("", "  ", "    ", "\t"):
        text = f"1. **Norvik**\n{indent}- Four sails\n2. **Tarn**\n{indent}- One wheel"
        assert claims(text) == ["Norvik: Four sails", "Tarn: One wheel"]


@pytest.mark.parametrize(
    "table",
    [
        "| Mill | Height | Owner |\n|-|-|-|\n| Norvik | 22 m | Ek |\n| Tarn | 9 m | Lee |",
        "| | Height | Owner |\n|-|-|-|\n| Norvik | 22 m | Ek |\n| Tarn | 9 m | Lee |",
        "| | Norvik | Tarn |\n|-|-|-|\n| Height | 22 m | 9 m |\n| Owner | Ek | Lee |",
        "Feature | Norvik | Tarn\n-|-|-\n**Height** | 22 m | 9 m\nOwner | Ek | Lee",
    ],
)
def test_a_table_reads_the_same_either_way_round(table):
    assert sorted(claims(table)) == [
        "Norvik (owner): Ek",
        "Tarn (owner): Lee",
        "The height of Norvik is 22 m",
        "The height of Tarn is 9 m",
    ]


def test_empty_cells_keep_their_columns_and_ticks_become_words():
    table = "|Mill|Height|Restored|\n|-|-|-|\n|Norvik||✅|\n|Tarn|n/a|❌|\nBoth are old."
    assert claims(table) == ["Norvik (restored): yes", "Tarn (restored): no", "Both are old."]


def test_a_year_dates_an_event_but_only_selects_a_figure():
    assert pairs("| Year | Event |\n|-|-|\n| 1931 | The mill was opened |") == [
        ("1931: The mill was opened", "1931"),
        ("The mill was opened", "The mill was opened"),
    ]
    assert claims("| Year | Visitors |\n|-|-|\n| 1931 | 400 |") == ["1931 (Visitors): 400"]
