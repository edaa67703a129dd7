"""Scored rows whose risks and labels are chosen by a test, and policies made from them."""

import samesay
from samesay import Claim, Result

SIGNATURE = "preset:fast|gate:words|splitter:rules-1|weights:test|version:0"


def short(risk, **changes):
    fields = {"form": "short", "kind": "prose", "language": "en", "signature": SIGNATURE}
    samples = {"samples": ("b",) * 10, "samples_used": 10}
    return Result(**{**fields, **samples, "response": "a", "risk": risk, **changes})


def long(risks, texts=None, **changes):
    texts = texts or [f"Fact {i} holds." for i in range(len(risks))]
    response = changes.pop("response", " ".join(texts))
    claims = tuple(
        Claim(text, response.index(text), response.index(text) + len(text), float(risk))
        for text, risk in zip(texts, risks, strict=True)
    )
    risk = float(sum(risks) / len(risks))
    return short(risk, form="long", response=response, claims=claims, **changes)


def row(result, **labels):
    given = {"claims": [claim.text for claim in result.claims]} if "claim_labels" in labels else {}
    texts = {"response": result.response, "samples": list(result.samples)}
    return {**texts, **given, **labels, "samesay": result.to_dict()}


def clean_rows(count=100, **fields):
    """Short rows that are right at risk 0.3 and wrong at 0.9, so the threshold is 0.3."""
    return [row(short(0.3), correct=1, **fields)] * count + [row(short(0.9), correct=0)] * count


def clean_claim_rows(count=60):
    return [row(long([0.3, 0.9]), claim_labels=[1, 0])] * count


def answer_policy(**options):
    return samesay.calibrate(clean_rows(), 0.1, **options)


def claim_policy():
    return samesay.calibrate(clean_claim_rows(), 0.1, level="claim")
