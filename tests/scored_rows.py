"""Scored rows whose every figure is chosen, so that tests of views know what must appear."""

from dataclasses import replace

from samesay import Claim, Doubt, Evidence, Group, Result, Source

# The emoji is two UTF-16 units, so a page that counts those would cut every span wrongly.
RESPONSE = "🌉 The bridge is in Velden. It opened in 1958. Brandt designed it."
SAMPLES = (
    "🌉🌉 The bridge is in Velden. Keller designed it.",
    None,
    "It opened in 1958. Keller designed it.",
    "It stands in Velden. Moser drew it.",
)


def span(text, part):
    return text.index(part), text.index(part) + len(part)


def claim(text, risk, *quotes):
    """`quotes` holds a (verdict, words) pair, or None, for each sample that was drawn."""
    evidence = tuple(
        Evidence(index, *span(SAMPLES[index], quote[1]), quote[0])
        if quote
        else Evidence(index, None, None, "silent")
        for index, quote in zip((0, 2, 3), quotes, strict=True)
    )
    where = span(RESPONSE, text) if text in RESPONSE else (None, None)
    return Claim(text, *where, risk, evidence=evidence)


def long_result(**changes):
    keller, moser = ("contradicts", "Keller designed it."), ("contradicts", "Moser drew it.")
    velden = ("supports", "The bridge is in Velden."), None, ("supports", "It stands in Velden.")
    claims = (
        claim("The bridge is in Velden.", 0.1, *velden),
        claim("It opened in 1958.", 0.3, None, ("supports", "It opened in 1958."), None),
        claim("Brandt designed it.", 0.9, keller, keller, moser),
        claim("The bridge won a prize.", 0.7, None, None, None),
    )
    fields = {"response": RESPONSE, "samples": SAMPLES, "form": "long", "risk": 0.5}
    return Result(**{**fields, "claims": claims, "samples_used": 3, **changes})


def doubted_result(**changes):
    """`long_result` with the fields that recipe 2 adds."""
    velden, opened, brandt, prize = long_result().claims
    claims = (
        replace(velden, status="supported", doubts=(Doubt(*span(RESPONSE, "Velden"), "Graz"),)),
        replace(
            claim(opened.text, 0.6, None, None, None),
            status="unverified",
            doubts=(Doubt(*span(RESPONSE, "1958"), None),),
        ),
        replace(
            brandt, status="contradicted", doubts=(Doubt(*span(RESPONSE, "Brandt"), "Keller"),)
        ),
        replace(prize, status="unverified"),
    )
    return long_result(**{"claims": claims, "risk_any": 0.93, **changes})


def short_result(risk=0.8, **changes):
    groups = (Group("Canberra", 3, False), Group("Sydney", 1, True))
    fields = {"response": "Sydney", "samples": ("Canberra",) * 3, "form": "short", "risk": risk}
    return Result(**{**fields, "groups": groups, "samples_used": 3, **changes})


def row_of(result, **fields):
    texts = {"response": result.response, "samples": list(result.samples)}
    return {**texts, **fields, "samesay": result.to_dict()}


def context_result(**changes):
    """`doubted_result`, held against two documents as well."""
    context = ("", "🌉 Keller designed the bridge. It stands in Velden.", "It is <b>long</b>.")
    velden, opened, brandt, prize = doubted_result().claims
    claims = (
        replace(
            velden, sources=(Source(1, *span(context[1], "It stands in Velden."), "supports"),)
        ),
        opened,
        replace(
            brandt,
            sources=(Source(1, *span(context[1], "Keller designed the bridge."), "contradicts"),),
        ),
        prize,
    )
    return doubted_result(**{"claims": claims, "context": context, "basis": "both", **changes})
