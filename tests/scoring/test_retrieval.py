"""Which passages make a claim's premise."""

import numpy as np
import pytest

from samesay._evidence.lexicon import Lexicon
from samesay._evidence.retrieval import Query
from samesay._reading import Span, read_document
from samesay._reading.words import words_of

SYNONYMS = {"physician": "doctor", "purchased": "bought", "automobile": "car"}


def one_hot(words):
    """Synonyms share a vector, and all other words are orthogonal."""
    slots = [sum(SYNONYMS.get(word, word).encode()) * 31 % 997 for word in words]
    return np.eye(997)[slots]


def premise(claim, source, embed=None):
    claim = claim if isinstance(claim, Span) else Span(claim, None, None)
    return Query([claim], "", Lexicon(embed)).premises(read_document(source).claims)[0]


def test_word_vectors_find_a_paraphrase_that_words_miss():
    source = "The nurse sold a bicycle. A physician purchased an automobile."
    found = premise("The doctor bought a car.", source, one_hot)
    assert (found.text, found.coverage) == (
        "A physician purchased an automobile.",
        pytest.approx(0.99),
    )
    assert premise("The doctor bought a car.", source).coverage == 0


def test_a_claim_gets_each_passage_that_it_needs_in_reading_order():
    source = "The mill opened in 1801. Swans nest there. Ada Rook built the mill."
    found = premise("Ada Rook built the mill that opened in 1801.", source)
    assert found.text == "The mill opened in 1801. Ada Rook built the mill."
    assert found.coverage == pytest.approx(1)


def test_a_rival_value_outranks_a_passage_without_one():
    found = premise(
        "The mill opened in 1801.", "The mill opened to visitors. The mill opened in 1844."
    )
    assert found.best.text == "The mill opened in 1844."
    assert found.near.tolist() == [1, 1, 0]


def test_a_line_keeps_the_heading_that_names_its_subject():
    source = "## Kestrel\n- Descale the element weekly.\n\n## Merlin\n- Descale the element yearly."
    found = premise("Descale the Merlin's element monthly.", source)
    assert source[found.best.start : found.best.end] == "Descale the element yearly."
    assert "Merlin: Descale the element yearly." in found.text


def test_the_judge_gets_the_sentence_that_a_pronoun_points_to():
    claim = Span("They ripen late.", None, None, before="Quinces and medlars grow here.")
    assert premise(claim, "Both ripen late.").text == f"{claim.before} Both ripen late."


def test_words_keep_their_places_and_kinds():
    text = "Note: Ada didn't pay $1,200 on 4 May."
    assert [(text[word.start : word.end], word.kind) for word in words_of(text)] == [
        ("Note", "plain"),
        ("Ada", "plain"),
        ("didn't", "negation"),
        ("pay", "plain"),
        ("$1,200", "value"),
        ("4 May", "value"),
        ("4 May", "value"),
    ]
