from samesay._evidence.lexicon import Lexicon
from training.swaps import topic_swaps, with_asides
from training.topics import Answer, Topic

TEXTS = (
    "The mill was built by Ola Berg. Its wheel was cast in 1871. A flood later reached Kiel.",
    "The builder of the mill was Ola Berg. The wheel was cast in 1871. Grain came from Lund.",
)
TOPIC = Topic("mill", "Tell me about the mill.", tuple(Answer(text, ()) for text in TEXTS))


def test_a_swap_gives_one_claim_two_premises_that_differ_in_a_name_or_number():
    groups = list(topic_swaps(TOPIC, Lexicon(None)))
    assert len(groups) == 4
    for against, agreeing in groups:
        assert against.hypothesis == agreeing.hypothesis
        assert against.target.contradiction > 0.8 > 0.1 > agreeing.target.contradiction
        own, other, claim = (
            set(text.replace(".", "").split())
            for text in (agreeing.premise, against.premise, against.hypothesis)
        )
        assert own - other and own - other <= claim
        assert claim.isdisjoint(other - own)


def test_an_aside_is_neutral_and_about_something_else():
    groups = with_asides(list(topic_swaps(TOPIC, Lexicon(None))) * 5)
    asides = [aside for group in groups for aside in group[2:]]
    assert asides
    for premise, claim, target in asides:
        assert target.neutral > 0.9
        assert ("wheel" in premise) != ("wheel" in claim)
