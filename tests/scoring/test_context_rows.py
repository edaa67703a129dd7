"""What a context may look like, and what a result with one holds."""

import asyncio
import json
import pickle
from dataclasses import dataclass
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from shop import DOCUMENTS, FAITHFUL, MESSAGES, QUESTION, ROW, WRONG, quotes

import samesay
from samesay._context import documents_of, prompt_documents

TEXT = "Café hours: 9 to 5."


@dataclass
class Order:
    item: str
    price: int


def test_a_context_alone_finds_the_wrong_value_and_its_passage(checker):
    result = checker.score(WRONG, context=DOCUMENTS, prompt=QUESTION)
    unworn, refunds = result.claims
    assert (result.basis, result.samples_used, result.scores) == ("context", 0, {})
    assert (unworn.status, refunds.status, refunds.evidence) == ("supported", "contradicted", ())
    assert quotes(result, 1, "contradicts") == [(1, "Refunds are given within 30 days.")]
    assert result.risk == pytest.approx((unworn.risk + refunds.risk) / 2, abs=1e-6)
    assert result.risk_any > 0.5 > checker.score(FAITHFUL, context=DOCUMENTS).risk_any
    assert (
        samesay.Result.from_row(json.loads(json.dumps({**ROW, "samesay": result.to_dict()})))
        == result
    )


def test_with_samples_too_each_kind_of_evidence_stands_apart(fast_checker):
    result = fast_checker.score(WRONG, [None, WRONG], context=DOCUMENTS)
    assert (result.basis, result.samples_used) == ("both", 1)
    assert [(e.sample, e.verdict) for e in result.claims[1].evidence] == [(1, "supports")]
    assert [document for document, _ in quotes(result, 0, "supports")] == [1]
    assert result.scores


@pytest.mark.parametrize("samples", [None, ["30 days", "60 days"]])
def test_a_short_answer_is_one_claim_with_sources(fast_checker, samples):
    asked = "Within how many days are refunds given?"
    result = fast_checker.score("30 days", samples, context=DOCUMENTS, prompt=asked)
    assert (result.form, len(result.claims), bool(result.groups)) == ("short", 1, bool(samples))
    assert result.risk == result.risk_any == result.claims[0].risk


def test_every_claim_of_working_is_checked(fast_checker):
    working = "A coat costs $40.\nTwo coats cost 2 × 40 = $80.\n\nThe answer is $80."
    asked = {"prompt": "How much do 2 coats cost?"}
    assert fast_checker.score(working, [working], **asked).final_answer
    result = fast_checker.score(working, [working], context="A coat costs $45.", **asked)
    assert (result.form, result.final_answer) == ("long", None)
    assert result.claims[0].text == "A coat costs $40."


def test_a_sentence_about_the_documents_is_no_claim(fast_checker):
    aside = "The documents do not mention exchanges."
    result = fast_checker.score(f"{aside} {WRONG}", [FAITHFUL], context=DOCUMENTS)
    assert [claim.evidence[0].verdict for claim in result.claims] == ["supports", "contradicts"]
    alone = fast_checker.score(aside, context=DOCUMENTS)
    assert (alone.risk, alone.error, alone.basis) == (None, None, "context")


@pytest.mark.parametrize(
    "document",
    [
        TEXT,
        {"text": TEXT, "title": "Hours"},
        {"page_content": TEXT, "metadata": {"page": 3}, "type": "Document"},
        {"lc": 1, "type": "constructor", "id": ["Document"], "kwargs": {"page_content": TEXT}},
        {"node": {"id_": "a", "text": TEXT, "metadata": {}}, "score": 0.8},
        {"id_": "a", "text_resource": {"text": TEXT}, "metadata": {}},
        {"id": "a", "content": TEXT, "meta": {}, "score": None},
        {"role": "tool", "tool_call_id": "1", "content": TEXT},
        {"content": [{"type": "text", "text": TEXT}], "isError": False},
        SimpleNamespace(page_content=TEXT),
        SimpleNamespace(get_content=lambda: TEXT),
        (SimpleNamespace(page_content=TEXT), 0.7),
    ],
)
def test_a_document_is_its_text(document):
    assert documents_of(["", None, document]) == ("", "", TEXT)


def test_langchains_own_documents():
    documents, load = (pytest.importorskip(f"langchain_core.{n}") for n in ("documents", "load"))
    document = documents.Document(TEXT, metadata={"page": 3})
    assert documents_of([document, document.model_dump(), load.dumpd(document)]) == (TEXT,) * 3


def test_a_record_is_its_json():
    assert documents_of({"name": "Café", "wifi": None}) == ('{"name": "Café", "wifi": null}',)
    assert documents_of(
        [{"content": "Tea", "price": np.int64(3)}, Order("tea", 3), [{"a": 1}]]
    ) == (
        '{"content": "Tea", "price": 3}',
        '{"item": "tea", "price": 3}',
        '[{"a": 1}]',
    )
    assert documents_of('["a", "b"]') == ('["a", "b"]',)


def circular():
    record = {}
    record["self"] = record
    return record


@pytest.mark.parametrize(
    ("fields", "code", "message"),
    [
        ({"context": []}, "empty-context", "`context` is empty, and the row has no samples"),
        ({"context": [" ", None, {"text": ""}]}, "empty-context", "is empty"),
        ({"context": None}, "empty-context", "is empty"),
        ({"context": "", "samples": [None]}, "empty-context", "is empty"),
        ({"context": ["a", 128000]}, "bad-row", "`context[1]` must be text"),
        ({"context": b"a"}, "bad-row", "--column context="),
        ({"context": circular()}, "bad-row", "cannot be written as JSON"),
        ({"context": ["a" * 1_000_000, "b" * 1_000_001]}, "limit", "--limit context=N"),
        ({"context": "a", "response": None}, "no-response", "`response` is null"),
    ],
)
def test_an_unusable_context_is_an_error_row(fast_checker, fields, code, message):
    error = fast_checker.score_row({"response": WRONG, **fields}).error
    assert error.code == code
    assert message in error.message


def test_an_empty_context_beside_samples_is_only_a_warning(fast_checker):
    result = fast_checker.score(WRONG, [FAITHFUL], context=[])
    assert (result.basis, [w.code for w in result.warnings]) == ("samples", ["empty-context"])
    assert result.risk == fast_checker.score(WRONG, [FAITHFUL]).risk


def test_a_named_method_that_needs_samples_is_reported():
    result = samesay.Checker(preset="fast", method="lexi-sim").score_row(ROW)
    assert [warning.code for warning in result.warnings] == ["methods-left-out"]


def test_recipe_1_ignores_a_context():
    first = samesay.Checker(preset="fast", recipe=1)
    assert first.score(WRONG, [FAITHFUL], context=[7]) == first.score(WRONG, [FAITHFUL])
    assert first.score_row(ROW).error.code == "no-samples"
    with pytest.raises(samesay.SamesayError, match="--context-from needs recipe 2"):
        samesay.Checker(preset="fast", recipe=1, context_from="prompt")


def test_every_way_in_gives_the_same_result(fast_checker):
    expected = fast_checker.score(WRONG, context=DOCUMENTS, prompt=QUESTION)
    ragas = {"user_input": QUESTION, "response": WRONG, "retrieved_contexts": DOCUMENTS}
    objects = [SimpleNamespace(page_content=text) for text in DOCUMENTS]
    results = [
        asyncio.run(fast_checker.score_async(WRONG, context=objects, prompt=QUESTION)),
        pickle.loads(pickle.dumps(fast_checker)).score_row(ROW),
        fast_checker.score_row({**ragas, "samples": [], "prompt": QUESTION}),
        fast_checker.score_row({"query": QUESTION, "result": WRONG, "source_documents": objects}),
        *fast_checker.score_many([ragas]),
        *fast_checker.score_many(
            pd.DataFrame([{**ragas, "retrieved_contexts": np.array(DOCUMENTS)}])
        ),
    ]
    assert results == [expected] * 6


def test_the_prompt_as_context_keeps_each_message_in_its_place():
    checker = samesay.Checker(preset="fast", context_from="prompt")
    result = checker.score(WRONG, prompt=MESSAGES)
    assert result.context == (DOCUMENTS[0], "", DOCUMENTS[1], "")
    assert [document for document, _ in quotes(result, 0, "supports")] == [2]
    assert "context-from:prompt" in result.signature
    row = {"prompt": MESSAGES, "response": WRONG, "samesay": result.to_dict()}
    assert samesay.Result.from_row(row) == result
    error = checker.score_row({"prompt": QUESTION, "response": WRONG}).error
    assert "the prompt holds no context" in error.message


def test_documents_pasted_before_the_question_and_tool_results_in_parts_count():
    pasted = f"{TEXT}\nWhen do you open?"
    assert prompt_documents(pasted) == (pasted,)
    image = {"type": "image_url", "image_url": {"url": "data:"}}
    messages = [
        {"role": "user", "content": [{"type": "text", "text": "When do you open?"}, image]},
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "1", "content": TEXT}]},
    ]
    assert prompt_documents(messages) == ("", TEXT)


def test_ask_needs_no_samples_and_sends_the_prompt_as_it_is(fast_checker):
    asked = []

    def model(messages):
        asked.append(messages)
        return WRONG

    result = fast_checker.ask(MESSAGES, llm=model, n=0, context=DOCUMENTS)
    assert (asked, result) == ([MESSAGES], fast_checker.score_row(ROW))
    unsent = fast_checker.ask(QUESTION, llm=model, n=1, context=DOCUMENTS)
    assert (unsent.basis, unsent.warnings[0].code) == ("both", "context-not-in-prompt")
    for context in ([], [3], "a" * 2_000_001):
        with pytest.raises(samesay.SamesayError, match="context"):
            fast_checker.ask(QUESTION, llm=model, n=0, context=context)
    assert len(asked) == 3


def test_method_none_leaves_the_risk_as_it_is(fast_checker):
    bare = samesay.Checker(preset="fast", method="none").score(WRONG, [FAITHFUL])
    assert (bare.scores, bare.risk) == ({}, fast_checker.score(WRONG, [FAITHFUL]).risk)
