"""Sentences to claims. All examples are model-written, about invented people and places."""

import pytest

from samesay._reading import read_document, rebuild_without
from samesay._reading.quotes import without_outer_quotes


def claims(text, question=""):
    return [claim.text for claim in read_document(text, question).claims]


def sources(text):
    return [text[claim.start : claim.end] for claim in read_document(text).claims]


# A sentence, then its claims.
SPLITS = """
Ann Lee was born in Ghent and died in Paris.
Ann Lee was born in Ghent. | Ann Lee died in Paris.

Ann Lee was born in Ghent and raised in Lille.
Ann Lee was born in Ghent. | Ann Lee was raised in Lille.

Ann Lee was elected in 1990 and appointed Minister in 1994.
Ann Lee was elected in 1990. | Ann Lee was appointed Minister in 1994.

Ann Lee has won a prize and written a play.
Ann Lee has won a prize. | Ann Lee has written a play.

Ann Lee wrote two plays, won a prize, and moved to Rome.
Ann Lee wrote two plays. | Ann Lee won a prize. | Ann Lee moved to Rome.

Born in 1850, Ann Lee studied law.
Ann Lee was born in 1850. | Ann Lee studied law.

Born on May 3, 1850, in Ghent, Belgium, Ann Lee studied law.
Ann Lee was born on May 3, 1850. | Ann Lee was born in Ghent, Belgium. | Ann Lee studied law.

Born in Ghent, Ann Lee and her family fled to Rome.
Ann Lee was born in Ghent. | Ann Lee and her family fled to Rome.

Raised in Ghent, she and her brother were sent to Rome.
She was raised in Ghent. | She and her brother were sent to Rome.

Founded in 1850, the bank and its branches employ 300 people.
The bank was founded in 1850. | The bank and its branches employ 300 people.

Born in Ghent, they moved to Rome.
They were born in Ghent. | They moved to Rome.

Founded in 1850, Salt and Rope is a bank.
Salt and Rope was founded in 1850. | Salt and Rope is a bank.

Founded in 1850, Norvik's oldest bank employs 300 people.
Norvik's oldest bank was founded in 1850. | Norvik's oldest bank employs 300 people.

Ann Lee (born 3 May 1950) is a poet.
Ann Lee was born on 3 May 1950. | Ann Lee is a poet.

Ann Lee (1850–1921) was a poet who lived in Ghent.
Ann Lee was born in 1850 and died in 1921. | Ann Lee was a poet. | Ann Lee lived in Ghent.

Ann Lee, a Belgian poet, won the Tarn Prize.
Ann Lee was a Belgian poet. | Ann Lee won the Tarn Prize.

Ann Lee is a poet best known for her sonnets.
Ann Lee is a poet. | Ann Lee is best known for her sonnets.

Tides is a film directed by Ann Lee and starring Bo Ek.
Tides is a film. | Tides was directed by Ann Lee. | Tides stars Bo Ek.

Ann Lee wrote "Salt and Rope," which won the Tarn Prize.
Ann Lee wrote "Salt and Rope". | "Salt and Rope" won the Tarn Prize.

Ann Lee attended Tarn College, where she studied law.
Ann Lee attended Tarn College. | At Tarn College, Ann Lee studied law.

Ann Lee joined the club in 2012, winning the cup and scoring ten goals.
Ann Lee joined the club in 2012. | Ann Lee won the cup. | Ann Lee scored ten goals.

Ann Lee has appeared in many films, including Tides.
Ann Lee has appeared in many films. | Ann Lee has appeared in Tides.

The capital is Halvik, and the largest city is Norvik.
The capital is Halvik. | The largest city is Norvik.

In 1901, Ann Lee left Ghent and later became a judge.
In 1901, Ann Lee left Ghent. | Ann Lee later became a judge.

According to police, Ek stole a car and fled to Ohio.
According to police, Ek stole a car. | According to police, Ek fled to Ohio.

During pregnancy, the drug is unsafe and may harm the baby.
During pregnancy, the drug is unsafe. | During pregnancy, the drug may harm the baby.

If the rent is late, the lease is void and must be signed again.
If the rent is late, the lease is void. | If the rent is late, the lease must be signed again.

The ferry is slow; the train leaves hourly.
The ferry is slow. | The train leaves hourly.

The old ferry is very slow in the stormy winter months, so the new train is a far better way in.
The old ferry is very slow in the stormy winter months. | The new train is a far better way in.
"""

WHOLE = """
Yes, it is a root vegetable.
Yes. It is a fruit.
B. Paris
Salt and Rope
Mamma Mia! Here We Go Again
Tides was written and directed by Ann Lee.
Ann Lee wrote novels and plays.
Ann Lee is known for her calm and composed manner.
Ann Lee is known for singing, writing and acting.
Ann Lee did not win the prize and moved to Rome.
Ann Lee may have won the prize and moved to Rome.
Critics said the film was long and lacked a plot.
Ann Lee wrote a novel that won a prize and sold a million copies.
Ann Lee lived in a house built in 1900 and restored in 1950.
Ann Lee is the daughter of a judge who lived in Ghent.
Ann Lee was the first woman who crossed the Tarn.
Ann Lee is the daughter of a farmer and a member of parliament.
A minor is a person who is under 18.
No one saw the theft and called the police.
The tenant is free and may leave unless the lease says otherwise.
Make sure the oven is hot and has a rack.
Do not exceed 1,200 mg a day, and avoid alcohol.
Dr. A. B. Ek wrote it at St. Anne College in the U.S. in 1998.
See Ek v. Lee, 123 F.3d 456 (9th Cir. 1999), and Cal. Civ. Code § 1950.5.
It reached No. 1 and 3.5 million ears, i.e. very many.
She sang with Panic! at the Disco in 2006.
Born on January 15, 1850, in Kiel, Germany, Brandt's work covered every genre.
Born and raised in Kiel, her work covered every genre.
Known for his sonnets, Ek’s career lasted fifty years.
The fort was built in 1450 and abandoned about a century later.
The seeds are grown in trays and sorted into five sizes.
Ann Lee was born in Ghent and brought up by her aunt.
Fat not only provides warmth but also serves as a reserve.
This helps prevent rust and promotes even wear.
Based around Ghent, its painters worked outdoors.
Blind luck is a word that has puzzled many.
If it rains, stay in; the ferry is slow.
"""


@pytest.mark.parametrize("case", SPLITS.strip().split("\n\n"), ids=lambda case: case[:50])
def test_a_sentence_is_split_into_claims_that_stand_alone(case):
    sentence, expected = case.split("\n")
    assert claims(sentence) == expected.split(" | ")


@pytest.mark.parametrize("text", WHOLE.strip().split("\n"))
def test_what_cannot_be_cut_truthfully_stays_whole(text):
    assert claims(text) == [text]


@pytest.mark.parametrize(
    ("text", "last"),
    [
        ("Ann Lee is a poet. She lives in Ghent.", "Ann Lee lives in Ghent."),
        ("Ann Lee is a poet. Her father was a baker.", "Ann Lee's father was a baker."),
        ("Ann Lee is a poet. In 1990, she retired.", "In 1990, Ann Lee retired."),
        ("Ann Lee is a poet. She is tall. Lee lives in Rome.", "Ann Lee lives in Rome."),
        ("Ann Lee is a poet. She's from Ghent.", "Ann Lee is from Ghent."),
        ("Bo Ek is a judge. Al Berg is a poet. He lives in Rome.", "He lives in Rome."),
        ("Ann Lee is a poet. Bo Ek is her husband. She won twice.", "Ann Lee won twice."),
        ("The bridge opened in 1958. It is 412 m long.", "The bridge is 412 m long."),
        ("Tides is a 1990 film. The movie won a prize.", "Tides won a prize."),
        ("Otters are mammals. They eat fish.", "Otters eat fish."),
        ('Ann Lee released "Tides" in 1990. It sold well.', "It sold well."),
        ("Cooks can mix oats and figs. They keep well.", "They keep well."),
        ("Bo Ek fought Al Berg. He fled.", "He fled."),
        ("Bo Ek is a judge. His father was a baker. He died young.", "He died young."),
        ("Bo Ek is a judge. Red Tide was released in 1990. He died.", "Bo Ek died."),
        ("Norvik released the Tarn phone. It sold well.", "It sold well."),
        ("Dr. Ek wrote it in 1998. It runs to 90 pages.", "It runs to 90 pages."),
        ("Aspirin is a drug. It is important to rest.", "It is important to rest."),
        ("1. **Bo Ek**: He is tall.\n2. **Al Berg**: He is short.", "Al Berg: He is short."),
        ("Bo Ek is a judge.\n- **Early Life**: He was poor.", "Early Life: Bo Ek was poor."),
    ],
)
def test_a_pronoun_is_replaced_only_where_its_meaning_is_clear(text, last):
    assert claims(text)[-1] == last


def test_the_question_resolves_claims_but_never_changes_the_answer():
    reading = read_document("It opened in 1912.", "When did the mill open?")
    assert reading.claims[0].text == "The mill opened in 1912."
    assert reading.text == "It opened in 1912."
    assert claims("She is a poet.", "Tell me about Ann Lee.") == ["Ann Lee is a poet."]
    assert claims("It was Ek.", "Who wrote Tides?") == ["It was Ek."]


def test_sentences_stand_alone_and_hold_their_claims():
    text = "Ann Lee is a poet. However, she was born in Ghent and died in Rome."
    assert [sentence.text for sentence in read_document(text).sentences] == [
        "Ann Lee is a poet.",
        "Ann Lee was born in Ghent and died in Rome.",
    ]
    assert sources(text)[1:] == ["However, she was born in Ghent", "died in Rome."]


@pytest.mark.parametrize(
    "sentences",
    [
        ["Ek moved to the U.S.", "He stayed there."],
        ["Take vitamin C.", "Rest well."],
        ['Ek wrote "Tides."', "The book sold well."],
        ["Ek waved 👋🏽 at 𝒳.", "Lee left."],
        ["the mill is old.", "the bridge is new."],
    ],
)
def test_sentence_ends(sentences):
    assert sources(" ".join(sentences)) == sentences


def test_chinese_is_split_at_its_own_stops():
    text = "白河塔建于1931年。塔高52米。设计者是周明。"
    assert sources(text) == ["白河塔建于1931年。", "塔高52米。", "设计者是周明。"]
    assert read_document(text).text == text


def test_no_sentence_is_lost_in_a_very_long_paragraph():
    sentences = [f"The ledger for week {week} lists salt." for week in range(400)]
    assert sources(" ".join(sentences)) == sentences


def test_a_claim_that_leans_on_the_sentence_before_carries_it():
    first = "Cooks can mix oats and figs."
    found = read_document(f"{first} They keep well. Figs are sweet. The latter dry fast.").claims
    assert [claim.before for claim in found] == ["", first, "", "Figs are sweet."]


def test_a_german_ordinal_ends_no_sentence():
    sentences = [
        "Die Miete ist am 5. Tag des Monats fällig.",
        "Das Haus ist Nummer 12.",
        "Sie ist alt.",
    ]
    assert sources(" ".join(sentences)) == sentences


@pytest.mark.parametrize(
    "sentence",
    [
        "Born in Ghent, Ann Lee and Bo Ek met in Rome.",
        "Born in Ghent, the war forced her to flee.",
        "Born in Ghent, the family of Ann Lee moved to Rome.",
        "Ann Lee and her husband, a painter, moved to Rome.",
        "Ann Lee and her husband, born in Ghent, moved to Rome.",
        "Known for her wit, strong left hand, and speed, Ann Lee won the cup.",
    ],
)
def test_a_description_stays_in_its_sentence_if_its_bearer_is_in_doubt(sentence):
    assert claims(sentence) == [sentence]


LIFE = 'Ann Lee was a poet. She wrote "Tides" at her parents\' house.\n\nShe died in Rome in 1921.'


@pytest.mark.parametrize(
    "quoted",
    [
        *(f"{marks[0]}{LIFE}{marks[1]}" for marks in ('""', "“”", "''", "‘’", "«»", "„“")),
        f'"{LIFE}',
        f'"{LIFE[:-1]}".',
        '"' + LIFE.replace("\n\n", '\n\n"') + '"',
        f'<think>Who?</think>\nHere is a short biography:\n\n"{LIFE}"\n\nI hope this helps!',
    ],
)
def test_quotation_marks_round_a_whole_answer_change_no_claim(quoted):
    assert claims(quoted) == claims(LIFE)
    assert claims(quoted)[-1] == "Ann Lee died in Rome in 1921."
    assert sources(quoted)[:2] == sources(LIFE)[:2]
    spans = read_document(quoted).claims
    trimmed = rebuild_without(quoted, spans, [True, False, True])
    assert trimmed.endswith("Ann Lee was a poet.\n\nAnn Lee died in Rome in 1921.")
    assert trimmed.startswith(("Ann", "Here"))


@pytest.mark.parametrize(
    "text",
    [
        '"Tides" is a poem by Ann Lee. Its sequel is "Salt and Rope."',
        '"To be, or not to be, that is the question."',
        'The oath reads: "I will not lie. I will not steal from the town of Norvik."',
    ],
)
def test_a_quotation_within_an_answer_keeps_its_words(text):
    assert without_outer_quotes(text) == text
