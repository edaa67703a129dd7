"""The word vectors of the default embedder, with its real weights."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import samesay
from samesay._models import Runtime, open_embedder

MINILM = "sentence-transformers/all-MiniLM-L6-v2"


@pytest.fixture(scope="module")
def words():
    return open_embedder(f"words:{MINILM}", Runtime(device="cpu", cache=False))


def test_a_word_of_the_vocabulary_has_the_embedders_vector(words):
    known = ["doctor", "Paris", "purchased", "1952"]
    exact = open_embedder(MINILM, Runtime(device="cpu", cache=False)).embed(known)
    assert_allclose(words.word_vectors(known), exact, atol=1e-3)


@pytest.mark.parametrize(
    ("rare", "related", "unrelated"),
    [("refundable", "refund", "portable"), ("snowboarders", "snowboarding", "shareholders")],
)
def test_a_word_outside_the_vocabulary_is_near_its_stem(words, rare, related, unrelated):
    assert len(words._tokeniser.encode(rare)) > 1
    own, near, far = words.word_vectors([rare, related, unrelated])
    assert own @ near > own @ far + 0.2


@pytest.mark.parametrize(
    "word", ["doctor", "PARIS", "refundable", "x" * 200, "Zürich", "don't", "##ing", "[SEP]", ""]
)
def test_a_word_that_is_looked_up_has_the_tokenizers_tokens(words, word):
    assert words._tokeniser.encode_word(word) == words._tokeniser.encode(word).tolist()


def test_a_paraphrase_is_nearer_than_a_sentence_with_the_same_function_words(words):
    own, paraphrase, other = words.embed(
        [
            "She bought a car in the autumn.",
            "Purchased an automobile, that fall",
            "She ate a pear in the garden.",
        ]
    )
    assert own @ paraphrase > own @ other + 0.3


def test_any_text_has_a_unit_vector_whatever_lies_beside_it(words):
    texts = ["", " ", "The Who", "?!", "東京", "\ud800", "x" * 500, "Marta Lind was born in Oslo."]
    for embed in (words.embed, words.word_vectors):
        together = embed(texts)
        assert_allclose(np.linalg.norm(together, axis=1), 1, atol=1e-5)
        assert_array_equal(together, [embed([text])[0] for text in texts])
        assert embed([]).shape == (0, 384)


def test_once_built_they_score_without_the_embedders_network(words):
    words.load()
    checker = samesay.Checker(embedder=f"words:{MINILM}", cache=False)
    result = checker.score("Lind was born in Oslo. She paints.", ["Lind, a painter, is from Oslo."])
    assert f"|embedder:words:{MINILM}@1110a24|" in result.signature
    assert "network" not in checker._setup.embedder._parts
