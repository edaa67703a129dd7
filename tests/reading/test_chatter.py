"""Refusals, disclaimers, pleasantries and reasoning. All examples are model-written."""

import pytest

from samesay._reading import read_document

REFUSALS = """
I don't know
I don’t know who Ann Lee is.
Sorry, no idea.
I'm sorry, but I can't help with that.
I apologize, but I couldn't find any reliable information on Ann Lee.
I have no record of that person. She may be a private individual.
As an AI language model, I do not have access to current events. Please check a news website.
As an AI, I can't have opinions.
I cannot assist with that request. If you are struggling, please reach out to a professional.
Ann Lee doesn't appear in my training data.
After searching, I was unable to find that song.
The passage does not mention the year.
That information is not available.
Can you clarify which Ek you mean? There are several people called Ek.
Which Ek do you mean?
Do you want a biography or a list of works?
Please visit the official website for the latest information.
Answer: I don't know.
<think>It may be Oslo.</think>I'm not sure.
抱歉，我不知道。
IDK
К сожалению, я не могу ответить.
Desculpe, não sei.
Lo siento, no tengo información sobre ella.
"""

ANSWERS = """
No.
None
Unknown
I Don't Know How to Love Him
I can't help falling in love
I can't believe it's not butter
Who's Next
What's Going On?
What's going on?
Please Please Me
Here Comes the Sun
Let it be
Sorry
Of course.
Certainly not.
Help!
*
***
-
=1+1
2*3*4
42
1.
> 5
#1
[]
a_b
__init__
👍
<script>alert(1)</script> [bold]x[/] \x1b[0m
There is no such person.
Check the oil level.
Visit the admin website and click Reset.
Consult a doctor if the pain persists.
If you have a rash, ask a nurse.
The data in the cache may change.
Please provide your passport at the gate.
The model wraps its notes in a <think> tag.
"""


@pytest.mark.parametrize("text", REFUSALS.strip().split("\n"))
def test_a_refusal_has_no_claims(text):
    reading = read_document(text)
    assert (reading.kind, reading.claims) == ("refusal", ())


@pytest.mark.parametrize("text", ANSWERS.strip().split("\n"))
def test_an_answer_that_looks_like_chatter_or_markup_is_kept_as_it_is(text):
    reading = read_document(text)
    assert (reading.kind, reading.text) == ("prose", text)
    assert [(claim.text, claim.start, claim.end) for claim in reading.claims] == [
        (text, 0, len(text))
    ]


@pytest.mark.parametrize(
    "text",
    [
        "I don't have live data. However, the fair starts in May.",
        "I don't have live data, but the fair starts in May.",
        "While I can't confirm it, the fair starts in May.",
        "As an AI language model, I cannot browse. As of my last update, the fair starts in May.",
        "Sure! The fair starts in May. Let me know if you need more!",
        "Great question! The fair starts in May. Would you like the exact day?",
        "The fair starts in May. Please check the official website for the latest updates.",
        "The fair starts in May, but I'm not sure.",
        "<think>June?</think>\nThe fair starts in May.",
        "It might be June.\n</think>\n\nThe fair starts in May.",
        "The fair starts in May.\n<think>Or was it",
        "[THINK]June?[/THINK]<answer>The fair starts in May.</answer>",
    ],
)
def test_only_the_answer_is_a_claim(text):
    (claim,) = read_document(text).claims
    assert claim.text.rstrip(".") == "The fair starts in May"
    assert "he fair starts in May" in text[claim.start : claim.end]


@pytest.mark.parametrize(
    "text", ["", " \n", "<think>Perhaps Oslo", "<think>a</think>", "Sure! I hope this helps!"]
)
def test_nothing_but_reasoning_or_pleasantries_is_blank(text):
    assert read_document(text).kind == "blank"


def test_medical_advice_is_a_claim_even_after_a_disclaimer():
    text = (
        "I'm not a doctor. Take 200 mg. See a doctor if it persists. Please consult a pharmacist."
    )
    claims = [claim.text for claim in read_document(text).claims]
    assert claims == ["Take 200 mg.", "See a doctor if it persists."]


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("Sure! Oslo.", "Oslo."),
        ("Sure! Here is the answer:\n\n**Oslo**\n\nHope this helps!", "Oslo"),
        ("Here you go:\n\n**Oslo**\n\nLet me know if you need anything else.", "Oslo"),
        ("The capital is:\n\n**Oslo**\n\nIt lies on a fjord.", "The capital is Oslo"),
        ("Here is a bio:\n\n**Ann Lee**\n\nShe is a poet.", "Ann Lee is a poet."),
    ],
)
def test_a_short_answer_is_found_inside_its_frame(text, first):
    assert read_document(text).claims[0].text == first


FILLER = """
Let's go through it in order.
Here are the key differences.
Have a lovely stay in Norvik!
That's a really tricky topic.
Several factors come into play.
This is not financial advice.
Fees vary by region, so check before you go.
For your own situation, talk to a qualified adviser.
My tip: go early.
I'd pick the cheaper one.
The book is an absolute delight.
Tell me your budget and I can narrow it down.
Curious about the rest?
"""

NOT_FILLER = """
I'd pick the 1931 edition.
I recommend oak because it resists rot.
Fees change every April.
Talk to a lawyer within 30 days.
You should see a doctor for any electrical burn.
Check the current with a meter.
Here is the tallest tower in town.
Let it cool.
Happy hour starts at five.
Taste: excellent
"""


@pytest.mark.parametrize("sentence", FILLER.strip().split("\n"))
def test_filler_is_no_claim(sentence):
    fact = "The fair starts in May."
    assert [claim.text for claim in read_document(f"{fact}\n\n{sentence}").claims] == [fact]


def test_an_answer_of_nothing_but_opinion_keeps_its_sentences():
    assert len(read_document("I'd pick the cheaper one. It is a delight.").claims) == 2


@pytest.mark.parametrize("sentence", NOT_FILLER.strip().split("\n"))
def test_a_sentence_with_something_to_check_stays(sentence):
    assert read_document(f"The fair starts in May.\n\n{sentence}").claims[-1].text == sentence
