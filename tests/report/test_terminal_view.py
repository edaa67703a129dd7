import io
import sys
from dataclasses import replace

import pytest
from scored_rows import doubted_result, long_result, short_result

from samesay import Claim, Decision, Doubt, Group, Notice, Result
from samesay._cli.view import print_result


def shown(capsys, result, **heading):
    print_result(result, **heading)
    return " ".join(capsys.readouterr().out.split())


def test_weak_claims_are_marked_without_colour_and_explained(capsys):
    text = shown(capsys, long_result(scores={"gauss": 0.412}), title="q1", question="The bridge?")
    assert text.startswith("q1 · risk 0.50 █████░░░░░ high · 2 of 4 claims weak · 3 samples")
    assert "It opened in 1958. [Brandt designed it.]^1 " in text
    assert "samples: 3 contradict instead: “Keller designed it.” ×2 instead: “Moser drew" in text
    assert "^2 0.70 The bridge won a prize. samples: 3 silent" in text
    assert "gauss=0.41" in text


def test_doubted_words_are_marked_in_place_of_their_claim(capsys):
    text = shown(capsys, doubted_result())
    assert "high · 93% chance that something is false 3 of 4 claims weak · 3 samples" in text
    assert "in Velden. It opened in «1958»^1. «Brandt»^2 designed it. " in text
    assert "^1 0.60 unverified: It opened in 1958. “1958” → few or no samples mention this" in text
    assert "contradicted: Brandt designed it. “Brandt” → “Keller” samples: 3 contradict ^3" in text


def test_a_trimmed_claim_is_bracketed_round_its_doubts(capsys):
    result = doubted_result(decision=Decision("trim", "The bridge is in Velden."))
    claims = tuple(replace(claim, keep=claim.risk != 0.9) for claim in result.claims)
    assert "in 1958. [«Brandt» designed it.]^1" in shown(capsys, replace(result, claims=claims))


def test_doubts_may_overlap_or_lie_outside_their_claim_or_the_response(capsys):
    claims = (
        Claim("x", 6, 7, 0.9, doubts=(Doubt(0, 3, None), Doubt(2, 3, None))),
        Claim("y", None, None, 0.9, doubts=(Doubt(2, 5, None),)),
        Claim("z", 8, 9, 0.9, doubts=(Doubt(8, 99, None),)),
    )
    assert "«a b c»^1^2 d [e]^3" in shown(capsys, long_result(response="a b c d e", claims=claims))


@pytest.mark.parametrize(
    ("risk_any", "words"), [(0.0, "under 1% chance"), (1.0, "over 99% chance")]
)
def test_risk_any_is_never_shown_as_certain_nor_for_a_short_answer(capsys, risk_any, words):
    assert words in shown(capsys, long_result(risk_any=risk_any))
    assert "chance" not in shown(capsys, short_result(risk_any, risk_any=risk_any))


def test_a_policy_decides_which_claims_are_weak(capsys):
    result = long_result(decision=Decision("trim", "Brandt designed it.", 0.25))
    claims = tuple(replace(claim, keep=claim.risk != 0.3) for claim in result.claims)
    text = shown(capsys, replace(result, claims=claims))
    assert "Velden. [It opened in 1958.]^1 Brandt designed it. " in text
    assert "decision trim (calibrated risk 0.25) shown Brandt designed it." in text


def test_an_abstention_does_not_make_every_claim_weak(capsys):
    result = long_result(decision=Decision("abstain", "Not sure."))
    claims = tuple(replace(claim, keep=False) for claim in result.claims)
    assert "2 of 4 claims weak" in shown(capsys, replace(result, claims=claims))


def test_overlapping_claims_nest(capsys):
    claims = (Claim("x", 0, 5, 0.9), Claim("y", 2, 3, 0.9), Claim("z", 0, 5, 0.9))
    assert "[a [b]^2 c]^1^3" in shown(capsys, long_result(response="a b c", claims=claims))


def test_only_the_worst_claims_get_notes(capsys):
    claims = tuple(Claim(f"fact{n}.", None, None, 0.5 + n / 100) for n in range(8))
    text = shown(capsys, long_result(claims=claims))
    assert [n for n in range(8) if f"fact{n}." in text] == [3, 4, 5, 6, 7]
    assert "and 3 more weak claims" in text


def test_the_group_of_the_answer_is_always_listed(capsys):
    groups = tuple(Group(f"city{n}", 1, n == 8) for n in range(9))
    text = shown(capsys, short_result(groups=groups))
    assert "1/9 █ city4 1/9 █ city8 <- this answer and 3 more" in text


def test_errors_and_warnings(capsys):
    assert shown(capsys, Result(error=Notice("bad-row", "line 3"))) == "failed error line 3"
    refusal = Result(response="No idea.", warnings=(Notice("refusal", "a refusal"),))
    assert shown(capsys, refusal) == "no risk score answer No idea. warning a refusal"


def test_markup_and_escape_codes_stay_literal(capsys):
    text = "[red]a[/red]:smile:\x1b[2J\u202e\ud800"
    result = long_result(
        response=text,
        claims=(Claim(text, None, None, 0.9),),
        scores={text: 1.0},
        decision=Decision("abstain", text),
        warnings=(Notice("odd", text),),
    )
    literal = r"[red]a[/red]:smile:\x1b[2J\u202e\ud800"
    assert shown(capsys, result, title=text, question=text).count(literal) == 7
    assert literal in shown(capsys, short_result(groups=(Group(text, 1, True),)))
    doubting = Claim("x", None, None, 0.9, doubts=(Doubt(0, len(text), text),))
    assert shown(capsys, long_result(response=text, claims=(doubting,))).count(literal) == 3
    assert literal in shown(capsys, Result(error=Notice("odd", text)))


def test_a_terminal_without_unicode(monkeypatch):
    stream = io.TextIOWrapper(io.BytesIO(), encoding="ascii")
    monkeypatch.setattr(sys, "stdout", stream)
    print_result(long_result())
    assert stream.buffer.getvalue().startswith(b"risk 0.50 #####..... high | 2 of 4")
    print_result(doubted_result())
    assert b"<<Brandt>>^2" in stream.buffer.getvalue()
    assert b'"Brandt" -> "Keller"' in stream.buffer.getvalue()
