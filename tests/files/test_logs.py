"""The logs of tracers, batch jobs and harnesses."""

import csv
import json
import logging
import random
import struct
import sys
import zipfile
import zlib

import pytest
from logs import (
    ANSWER,
    ANTHROPIC_REPLY,
    ASKED,
    CALL,
    CHAT,
    DOCUMENT,
    GEN_AI,
    LOGS,
    QUESTION,
    RESPONSES_REPLY,
    TOOL,
    answers,
    completion,
    observation,
    otlp,
)
from mock_chat import MockChat
from support import read_jsonl, write_jsonl

from samesay import Result
from samesay._cli import build_app
from samesay._errors import SetupError
from samesay._files import frame_rows, open_writer, read_rows
from samesay._limits import Limits
from samesay._rows import parse_row


def save_table(path, lines, cell):
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list({name: 0 for line in lines for name in line}))
        writer.writeheader()
        for line in lines:
            writer.writerow(
                {k: cell(v) if isinstance(v, dict | list) else v for k, v in line.items()}
            )
    return path


WHOLE_DOCUMENTS = ("langfuse, a trace", "otlp", "otel, jaeger", "inspect")


@pytest.mark.parametrize("name", LOGS)
def test_one_conversation_reads_the_same_from_every_log(tmp_path, name):
    lines = LOGS[name]
    (tmp_path / "log.json").write_text(json.dumps(lines if lines[1:] else lines[0], indent=1))
    paths = [write_jsonl(tmp_path / "log.jsonl", lines), tmp_path / "log.json"]
    if name not in WHOLE_DOCUMENTS:
        paths += [
            save_table(tmp_path / f"{n}.csv", lines, f) for n, f in enumerate([json.dumps, repr])
        ]
    for path in paths:
        (row,) = read_rows([path])
        found = [row.error, *map(row.fields.get, ("prompt", "response", "tools", "context"))]
        assert found == [None, CHAT, ANSWER, [TOOL], None], path.name
        assert row.fields.get("model", "m") == "m"


@pytest.mark.parametrize("suffix", ["jsonl", "csv"])
def test_what_was_written_from_a_log_reads_as_it_did(read, tmp_path, suffix):
    for name, lines in LOGS.items():
        (row,) = read(lines)
        with open_writer(str(tmp_path / f"out.{suffix}"), overwrite=True) as writer:
            writer.write(row.original)
        (again,) = read_rows([tmp_path / f"out.{suffix}"])
        found = [again.fields[field] for field in ("prompt", "response", "tools")]
        assert found == [CHAT, ANSWER, [TOOL]], name


def test_sample_asks_what_the_log_asked(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files = [
        write_jsonl(tmp_path / f"{name}.jsonl", LOGS[name]) for name in ("inspect", "langfuse")
    ]
    with MockChat(lambda request, draw: "Paul Eder") as server:
        flags = [
            "-n",
            "1",
            "--model",
            "m",
            "--base-url",
            server.url,
            "--no-store",
            "-o",
            "out.jsonl",
        ]
        build_app(("sample",))(["sample", *map(str, files), *flags], standalone_mode=False)
    assert [(r.body["messages"], r.body["tools"]) for r in server.requests] == [(CHAT, [TOOL])] * 2
    rows = read_jsonl(tmp_path / "out.jsonl")
    assert [(row["response"], row["samples"]) for row in rows] == [(ANSWER, ["Paul Eder"])] * 2


def test_a_damaged_line_of_any_log_is_an_error_row_at_worst(read):
    chance = random.Random(0)

    def places(value):
        for key in list(value) if isinstance(value, dict) else range(len(value)):
            yield value, key
            if isinstance(value[key], dict | list):
                yield from places(value[key])

    for lines in LOGS.values():
        damaged = json.loads(json.dumps(lines * 25))
        for line in damaged:
            holder, key = chance.choice(list(places(line)))
            holder[key] = chance.choice([None, 7, "x", "[", [], [7], [[]], {}, {"a": 1}, [{}]])
        assert read(lines + damaged)


def test_an_answer_that_never_began_is_a_failed_draw(read):
    body = completion("", "<think>Perhaps", "Oslo", "Oslo is", ending="length")
    (logged,) = read([body])
    flat = [{"id": 1, "answer": text, "finish_reason": "MAX_TOKENS"} for text in ("", "Oslo")]
    (grouped,) = read([*flat, {"id": 1, "answer": "", "finish_reason": "stop"}], group_by="id")
    assert (answers(logged), answers(grouped)) == (
        ["Oslo", None, None, "Oslo is"],
        ["Oslo", None, ""],
    )
    infos = [{"finish_reason": reason} for reason in ("length", "stop", "length")]
    plain = {"response": "Oslo", "samples": ["", "", "Oslo"], "sample_info": infos}
    assert parse_row(plain, Limits()).samples == (None, "", "Oslo")


def test_a_gemini_reply_may_give_its_ending_as_a_number(read):
    reply = {"candidates": [{"content": {"parts": [{"text": "Os"}]}, "finish_reason": 2}]}
    (row,) = read(
        [{"key": "k", "request": {"contents": QUESTION}}], [{"key": "k", "response": reply}]
    )
    assert (row.fields["prompt"], row.fields["response"]) == (ASKED[1:], "Os")
    assert row.fields["response_info"]["finish_reason"] == "length"


def test_a_failed_request_is_an_error_row_with_its_cause(read):
    error = {"type": "error", "error": {"type": "invalid_request_error", "message": "too long"}}
    lines = [
        {"custom_id": "a", "result": {"type": "errored", "error": error}},
        {"custom_id": "b", "result": {"type": "expired"}},
        observation(ASKED, None, statusMessage="timed out"),
    ]
    causes = [row.error.message.removeprefix("the request failed: ") for row in read(lines)]
    assert causes == ["too long", "expired", "timed out"]
    (silent,) = read([otlp({"gen_ai.operation.name": "chat"})])
    assert "must record the messages" in silent.error.message


def test_a_call_gets_the_retrieved_documents_that_its_prompt_holds(read, caplog):
    caplog.set_level(logging.INFO, "samesay")
    documents = [{"page_content": text, "metadata": {}} for text in ("Dropped later.", DOCUMENT)]
    shown = [{"role": "user", "content": f"{json.dumps([DOCUMENT])} {QUESTION}"}]
    rewriting, answering = read(
        [
            observation(shown, ANSWER, name="wrapper"),
            observation(ASKED, "Tarn bridge designer", name="rewriting"),
            observation(QUESTION, documents, "RETRIEVER", "search"),
            observation(shown, ANSWER, name="answering", parentObservationId="wrapper"),
        ]
    )
    assert (rewriting.fields["id"], "context" in rewriting.fields) == ("rewriting", False)
    assert (answering.fields["id"], answering.fields["context"]) == ("answering", [DOCUMENT])
    assert "a repeat of one: 2 " in caplog.text


def test_a_trace_with_no_call_gives_what_went_in_and_came_out(read):
    root = observation({"question": QUESTION}, {"answer": ANSWER, "context": [DOCUMENT]}, "CHAIN")
    inner = observation("x", "y", "CHAIN", "o2", parentObservationId="o1")
    trace = {
        "id": "t2",
        "bookmarked": False,
        "input": json.dumps(QUESTION),
        "output": f'"{ANSWER}"',
    }
    rows = read([inner, root, trace])
    assert [(r.fields["prompt"], r.fields["response"]) for r in rows] == [(ASKED[1:], ANSWER)] * 2
    assert rows[0].fields["context"] == [DOCUMENT]


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        ({"year": 1931}, ['{"year": 1931}']),
        ("[1, 2]", ["[1, 2]"]),
        ([{"type": "text", "text": "a"}], ["a"]),
        ([{"role": "assistant", "content": text} for text in "ab"], ["a", "b"]),
        ([CHAT[2], CHAT[3], {"role": "assistant", "content": "a"}], ["a"]),
        (
            {
                "generations": [
                    [{"text": "a"}, {"text": "", "generation_info": {"finish_reason": "length"}}]
                ]
            },
            ["a", None],
        ),
        ({"content": {"role": "model", "parts": [{"text": "a"}]}, "finish_reason": "STOP"}, ["a"]),
        ([{"toolCallId": "c1", "toolName": "find", "input": '{"q":"bridge"}'}], [CHAT[2]]),
        ({"role": "assistant", "tool_calls": [CALL]}, [CHAT[2]]),
        (RESPONSES_REPLY["output"], [ANSWER]),
        (ANTHROPIC_REPLY["content"], [ANSWER]),
    ],
)
def test_a_tracer_may_log_any_part_of_a_reply(read, output, expected):
    assert answers(*read([observation(ASKED, output)])) == expected


def test_json_that_was_never_asked_is_no_prompt(read):
    unknown, continued, linked = read(
        [
            observation({"ticket": 7}, ANSWER),
            observation(CHAT[3:], ANSWER),
            observation(ASKED, {**RESPONSES_REPLY, "previous_response_id": "r1"}),
        ]
    )
    assert unknown.fields["prompt"] is None
    assert continued.fields["partial_prompt"] is linked.fields["partial_prompt"] is True


def test_an_envelope_that_was_cut_short_is_never_taken_for_the_text(read):
    (row,) = read([observation(json.dumps(CHAT)[:60], json.dumps(completion(ANSWER))[:60])])
    assert (row.fields["prompt"], row.error.code) == (None, "no-response")


def test_a_frame_of_spans_may_hold_arrays_when_saved_as_csv(tmp_path):
    np = pytest.importorskip("numpy")
    (line,) = LOGS["phoenix, a frame"]
    parts = np.array([{"message_content.type": "text", "message_content.text": QUESTION}])
    turns = [{"message.role": "user", "message.contents": parts}] * 2
    line = {**line, "attributes.llm.input_messages": turns}
    (row,) = read_rows([save_table(tmp_path / "spans.csv", [line], lambda v: str(np.array(v)))])
    assert (row.fields["prompt"], row.fields["response"]) == (ASKED[1:] * 2, ANSWER)


@pytest.mark.parametrize(
    "extra",
    [
        {"custom_id": "r1"},
        {"conversation": [*ASKED, {"role": "assistant", "content": "An earlier turn."}]},
        {"contents": [{"type": "table"}]},
        {"question_id": 1, "turns": ["An earlier turn."]},
        {"type": "AGENT", "trace_id": "t1", "span_id": "s1", "tags": ["a"], "duration": 2},
        {"[Q1] Was it useful?": "Yes", "Status": "open"},
        {"spans": [{"start": 0, "end": 4}], "observations": [{"type": "note"}]},
    ],
)
@pytest.mark.parametrize("name", ["response", "answer"])
def test_a_plain_row_that_resembles_a_log_stays_plain(read, extra, name):
    line = {"question": QUESTION, name: '{"year": 1931}', "generations": ["b"], **extra}
    (row,) = read([line])
    assert (row.original, row.fields["prompt"], answers(row)) == (line, QUESTION, [line[name], "b"])


def test_naming_the_response_reads_every_span_as_it_stands(read):
    lines = [observation("q", "a", "TOOL"), observation(ASKED, "b")]
    assert [r.fields["response"] for r in read(lines, columns={"response": "output"})] == ["a", "b"]


def test_a_plain_row_may_hold_a_request_replies_or_parts(read):
    request, parts = {"model": "m", "messages": ASKED}, ANTHROPIC_REPLY["content"]
    lines = [
        {
            "input": json.dumps(request),
            "output": json.dumps(RESPONSES_REPLY),
            "samples": [completion("b")],
        },
        {"input": request, "response": parts, "samples": [parts, "b"]},
        {"messages": [*ASKED, {"role": "assistant", "content": parts}], "samples": ["b"]},
    ]
    rows = read(lines)
    assert [(r.fields["prompt"], r.fields["response"]) for r in rows] == [(ASKED, ANSWER)] * 3
    assert [row.fields["samples"] for row in rows] == [["b"], [ANSWER, "b"], ["b"]]
    for asked in ('{"model": "T-Ford", "year": 1908}', '{"contents": "A letter to translate"}'):
        assert read([{"prompt": asked}])[0].fields["prompt"] == asked


def test_samples_added_to_a_span_are_kept(read):
    assert answers(*read([{**LOGS["langfuse"][0], "samples": ["b"]}])) == [ANSWER, "b"]


def test_each_span_of_a_frame_keeps_its_place():
    lines = [
        observation("q", "a", "TOOL"),
        {"trace_id": "t2", "attributes": GEN_AI},
        observation("q", "b"),
    ]
    assert [row["response"] for row in frame_rows(lines)] == [None, ANSWER, "b"]


def test_promptfoo_keeps_its_line_and_is_grouped_by_a_path(read):
    def result(city, output):
        test = {"assert": [{"type": "equals", "value": "x"}, {"type": "contains", "value": "y"}]}
        line = {"prompt": {"raw": city}, "vars": {"city": city, "context": "c"}, "testCase": test}
        return {**line, "response": {"output": output}, "success": False}

    lines = [result("Oslo", "a"), result("Bern", {"b": 1}), result("Oslo", "c")]
    oslo, bern = read(lines, group_by="vars.city")
    assert (answers(oslo), answers(bern)) == (["a", "c"], ['{"b": 1}'])
    assert (oslo.fields["context"], oslo.fields["references"]) == ("c", ["x"])
    assert (bern.original["source_response"], bern.original["success"]) == (
        lines[1]["response"],
        False,
    )


@pytest.mark.parametrize(
    "table",
    [
        "q,[a:m] Say {{q}},[a:n] Say {{q}}\n"
        'hi,"[PASS] (1.00)\n\nHi\n\nPass Reason: ok",[ERROR] down\n',
        "q,[a:m] Say {{q}},Status,Score,[a:n] Say {{q}},Status,Score\nhi,Hi,PASS,1,down,ERROR,0\n",
    ],
)
def test_promptfoos_table_has_a_row_for_each_result(tmp_path, table):
    (tmp_path / "out.csv").write_text(table)
    good, bad = read_rows([tmp_path / "out.csv"])
    assert list(map(good.fields.get, ("prompt", "response", "model"))) == ["Say hi", "Hi", "m"]
    assert bad.error.message == "the request failed: down"


SEAL = "EqQBCgIYAhIM1gbc+/Da9GJwZA2b3h=="
CODE = "```python\nimport os\n\n\nprint(1)\n```"


@pytest.mark.parametrize(
    ("output", "answer", "is_unsure"),
    [
        (f"Thinking: Hm.\n\nBergen?\nSignature: {SEAL}\n\nOslo.\n\nYes.", "Oslo.\n\nYes.", False),
        (f"Redacted Thinking: {SEAL}\n\nThinking: Hm.\nSignature: {SEAL}\n\nOslo.", "Oslo.", False),
        ("Thinking: Hm.\n\nOslo.", "Oslo.", False),
        ("Thinking: Hm.\n\nBergen?\n\n\nOslo.", "Oslo.", False),
        ("Thinking: Hm.\n\nBergen?\n\nOslo.", "Bergen?\n\nOslo.", True),
        (f"Thinking: Hm.\n\n{CODE}", CODE, True),
        ("Thinking: Hm.\n\nDear Ola,\nSignature: ____", "Dear Ola,\nSignature: ____", False),
        ("Thinking: Fast and Slow", "Thinking: Fast and Slow", False),
        ("Oslo.\n\nThinking: no\n\nmore", "Oslo.\n\nThinking: no\n\nmore", False),
    ],
)
def test_promptfoos_thinking_is_no_part_of_the_answer(read, caplog, output, answer, is_unsure):
    result = {"prompt": {"raw": QUESTION}, "vars": {}, "response": {"output": output}}
    for line in (result, {"q": "hi", "[a:m] {{q}}": f"[PASS] (1.00)\n\n{output}"}):
        caplog.clear()
        with caplog.at_level(logging.INFO):
            (row,) = read([line])
        assert row.fields["response"] == answer
        assert ("showThinking: false" in caplog.text) == is_unsure


def test_helm_gives_the_right_letter_its_stops_and_only_real_logprobs(read):
    options = [
        {"output": {"text": "Shark"}, "tags": []},
        {"output": {"text": "Whale"}, "tags": ["correct"]},
    ]
    completions = [
        {"text": "", "finish_reason": {"reason": "length"}},
        {"text": " B", "tokens": [{"text": " B", "logprob": -0.5, "top_logprobs": {" A": -1}}]},
        {"text": " A", "tokens": [{"text": " A", "logprob": 0}]},
    ]
    line = {
        "instance": {"id": "id1", "input": {"text": "Mammal?"}, "references": options},
        "output_mapping": {"A": "Shark", "B": "Whale"},
        "request": {"model": "m", "prompt": "Mammal? A or B", "stop_sequences": ["\n"]},
        "result": {"success": True, "completions": completions},
    }
    row, scored = read([line, {**line, "request": {"prompt": "Whale", "echo_prompt": True}}])
    assert answers(row) == [" B", None, " A"]
    assert list(map(row.fields.get, ("prompt", "references", "stop"))) == [
        "Mammal? A or B",
        ["B"],
        ["\n"],
    ]
    assert row.fields["logprobs"] == {"response": [-0.5], "samples": [None, None]}
    assert "log-likelihoods" in scored.error.message


def test_lm_eval_gives_the_final_value_its_stops_and_its_label(read):
    arguments = {"gen_args_0": {"arg_1": {"until": ["Question:"]}, "arg_0": "4*6?"}}
    line = {
        "target": "4*6=24\n#### 24",
        "arguments": arguments,
        "resps": [["24"]],
        "exact_match": 1.0,
    }
    extras = [{}, {"filter": "maj@8"}, {"correct": 0}]
    rows = read([{**line, "doc_id": n, **extra} for n, extra in enumerate(extras)])
    assert (rows[0].fields["references"], rows[0].fields["stop"]) == (["24"], ["Question:"])
    assert [row.fields.get("correct") for row in rows] == [1, None, 0]


def test_mt_bench_has_a_row_for_each_turn_and_never_mixes_models(read):
    def answered(model, *choices):
        return {"question_id": 81, "model_id": model, "choices": [{"turns": c} for c in choices]}

    question = {"question_id": 81, "turns": ["Q1", "Q2"], "reference": ["", "R2"]}
    rows = read(
        [answered("m", ["a", "b"], ["c", "$ERROR$"])],
        [question],
        [answered("n", [{"content": "d"}])],
    )
    assert list(map(answers, rows)) == [["a", "c"], ["b", None], ["d"]]
    assert [turn["content"] for turn in rows[1].fields["prompt"]] == ["Q1", "a", "Q2"]
    assert [row.fields.get("references") for row in rows] == [None, ["R2"], None]
    assert [row.fields["prompt"] for row in read([question])] == [
        [{"role": "user", "content": "Q1"}]
    ]


def test_deepeval_and_ragas_carry_their_contexts(read):
    turns = [{"role": "user", "content": QUESTION, "order": 0}]
    lines = [
        {
            "input": QUESTION,
            "actualOutput": ANSWER,
            "context": ["ideal"],
            "retrievalContext": [DOCUMENT],
        },
        {
            "turns": [
                *turns,
                {"role": "assistant", "content": ANSWER, "retrievalContext": [DOCUMENT]},
            ]
        },
        {"user_input": QUESTION, "response": ANSWER, "retrieved_contexts": [DOCUMENT]},
        {
            "user_input": [
                {"type": "human", "content": QUESTION},
                {"type": "ai", "content": ANSWER},
            ],
            "retrieved_contexts": [DOCUMENT],
        },
    ]
    for row in read(lines):
        assert row.fields["prompt"] in (QUESTION, ASKED[1:])
        assert (row.fields["response"], row.fields["context"]) == (ANSWER, [DOCUMENT])


def test_a_list_under_response_is_the_samples_in_a_scored_table_too(read, tmp_path):
    (row,) = read([{"response": ["a", "b"]}])
    scored = {"response": '["a", "b"]', "samesay.json": '{"response_index": 0}'}
    (again,) = read_rows([save_table(tmp_path / "scored.csv", [scored], str)])
    (named,) = read([{"response": '["a", "b"]'}], columns={"samples": "response"})
    assert row.own_fields == again.own_fields == named.own_fields == {"samples": ["a", "b"]}


def test_an_inspect_agents_answer_is_what_it_submitted(read):
    message = {
        "content": "Done.",
        "tool_calls": [{"id": "c", "function": "submit", "arguments": {}}],
    }
    output = {"choices": [{"message": message}], "completion": ANSWER}
    (row,) = read([{**LOGS["inspect"][0], "output": output}])
    assert (row.fields["response"], "tools" in row.fields) == (ANSWER, False)


def zstandard_log(path, *frames):
    """`zipfile` cannot write method 93, so a stored member is relabelled."""
    zstd = pytest.importorskip(
        "compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd"
    )
    packed, content = b"".join(map(zstd.compress, frames)), b"".join(frames)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("samples/1_epoch_1.json", packed)
        archive.writestr("header.json", "{}")
    data = bytearray(path.read_bytes())
    for method in (8, data.index(b"PK\x01\x02") + 10):
        struct.pack_into("<H", data, method, 93)
        struct.pack_into("<3I", data, method + 6, zlib.crc32(content), len(packed), len(content))
    path.write_bytes(data)
    return path


def test_an_inspect_log_may_be_several_frames_of_zstandard(tmp_path):
    content = json.dumps(LOGS["inspect"][0]).encode()
    path = zstandard_log(tmp_path / "log.eval", content[:100], content[100:])
    assert answers(*read_rows([path])) == [ANSWER]
    data = bytearray(path.read_bytes())
    data[100] ^= 1
    path.write_bytes(data)
    with pytest.raises(SetupError, match="damaged"):
        list(read_rows([path]))


@pytest.mark.parametrize(
    "texts",
    [
        {"question": QUESTION},
        {"prompt": QUESTION, "samples": ["a", "b"]},
        {"completion": "a", "generations": ["b"]},
    ],
)
def test_a_timed_and_tagged_row_is_not_left_out_as_a_span(read, texts):
    line = {"id": 1, "tags": ["geography"], "duration_ms": 840, **texts}
    assert [row.original for row in read([line])] == [line]


def test_marked_spans_of_an_answer_are_no_trace(read):
    marked = [{"id": "m1", "start": 0, "end": 1, "tags": ["wrong"]}]
    lines = [{"answer": "a", "spans": marked}, {"generations": ["a", "b"], "spans": marked}]
    assert [row.original for row in read(lines)] == lines


def test_a_frame_of_lm_eval_keeps_a_row_for_each_filter():
    line = {"doc_id": 0, "arguments": [["4*6?", {}]], "resps": [["24", "25"]]}
    assert len([*frame_rows([{**line, "filter": name} for name in ("strict", "loose")])]) == 2


PLACE = {"type": "object", "properties": {"city": {"type": "string"}}}
AS_PLACE = {"type": "json_schema", "json_schema": {"name": "response", "schema": PLACE}}
IN_GEMINIS_WORDS = {"type": "OBJECT", "properties": {"city": {"type": "STRING"}}}


@pytest.mark.parametrize(
    ("request_", "name", "expected"),
    [
        (
            {
                "messages": ASKED,
                "output_config": {"format": {"type": "json_schema", "schema": PLACE}},
            },
            "response_format",
            AS_PLACE,
        ),
        (
            {"contents": QUESTION, "generationConfig": {"responseSchema": IN_GEMINIS_WORDS}},
            "response_format",
            AS_PLACE,
        ),
        (
            {"contents": QUESTION, "config": {"response_mime_type": "application/json"}},
            "response_format",
            {"type": "json_object"},
        ),
        (
            {
                "contents": QUESTION,
                "tools": [TOOL],
                "toolConfig": {"functionCallingConfig": {"mode": "ANY"}},
            },
            "tool_choice",
            "required",
        ),
        ({"prompt": QUESTION, "stop": "Q:"}, "stop", ["Q:"]),
    ],
)
def test_each_providers_format_and_stops_are_kept(read, request_, name, expected):
    (row,) = read([{"custom_id": "a", "body": request_}])
    assert row.fields[name] == expected


def test_promptfoos_failed_call_is_no_blank_answer_and_a_file_no_reference(read):
    asserted = [{"type": "equals", "value": value} for value in ("file://right.txt", "Oslo")]
    line = {
        "prompt": {"raw": QUESTION},
        "testCase": {"assert": asserted},
        "response": {"output": ""},
    }
    blank, failed = read([{**line, "failureReason": n, "error": "it broke"} for n in (1, 2)])
    assert (blank.error, blank.fields["references"]) == (None, ["Oslo"])
    assert failed.error.message == "the request failed: it broke"


def test_a_deepeval_run_may_list_its_prompts(read):
    cases = [{"input": QUESTION, "actualOutput": answer} for answer in "ab"]
    rows = read([{"testFile": "test_bot.py", "testCases": cases, "prompts": []}])
    assert [row.fields["response"] for row in rows] == ["a", "b"]


def test_an_instruction_is_asked_with_its_input(read):
    lines = [{"instruction": "Translate.", "input": text} for text in ("Hei", "", None, ASKED)]
    prompts = [row.fields["prompt"] for row in read(lines)]
    assert prompts == ["Translate.\n\nHei", "Translate.", "Translate.", ASKED]
    assert read(lines, columns={"prompt": "input"})[0].fields["prompt"] == "Hei"


def test_a_log_that_the_first_release_scored_keeps_the_blank_that_was_judged(read):
    warning = {"code": "no-claims", "message": "the response makes no claim"}
    now = {**Result().to_dict(), "warnings": [warning]}
    later = ("risk_any", "final_answer", "basis", "best", "features")
    then = {name: value for name, value in now.items() if name not in later}
    body = completion("", "Hello!", "Oslo", ending="length")
    rows = read([{**body, "samesay": stored} for stored in (then, now)])
    results = [Result.from_row(row.fields) for row in rows]
    assert [(each.response, *each.samples) for each in results] == [
        ("", "Hello!", "Oslo"),
        ("Hello!", None, "Oslo"),
    ]
