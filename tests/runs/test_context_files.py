"""Files with documents in place of samples, through the commands."""

import json
import logging

import pandas as pd
import pytest
from mock_chat import MockChat
from shop import DOCUMENTS, FAITHFUL, MESSAGES, QUESTION, ROW, WRONG
from support import read_jsonl, write_jsonl
from typer.testing import CliRunner

import samesay
from samesay._cli import build_app
from samesay._files import read_rows, read_scored
from samesay._runs.ray_engine import PieceScorer
from samesay._runs.score_files import Destination, score_files
from samesay._runs.source import Source
from samesay._runs.summary import Summary
from samesay._runs.tasks import score_locally

RAGAS = {"user_input": QUESTION, "response": WRONG, "retrieved_contexts": DOCUMENTS}
DEEPEVAL = {"input": QUESTION, "actual_output": WRONG, "retrieval_context": DOCUMENTS}
PRINTED = ", ".join(f"Document(metadata={{'page': 1}}, page_content={t!r})" for t in DOCUMENTS)


def run(*arguments):
    outcome = CliRunner().invoke(build_app(arguments[:1]), list(map(str, arguments)))
    assert outcome.exit_code == 0, outcome.exception
    return outcome.stdout


def scored(source, *flags, suffix="jsonl"):
    output = source.with_name(f"scored.{suffix}")
    run("score", source, "--preset", "fast", "-o", output, "--overwrite", *flags)
    return [samesay.Result.from_row(row.fields) for row in read_scored(output)]


@pytest.mark.parametrize(
    "row",
    [
        RAGAS | {"reference_contexts": ["Other."]},
        {"question": QUESTION, "answer": WRONG, "contexts": DOCUMENTS, "ground_truth": FAITHFUL},
        DEEPEVAL | {"context": None, "expected_output": FAITHFUL},
        DEEPEVAL | {"context": ["The ideal context."]},
        ROW | {"documents": ["Not these."]},
        {"Prompt": QUESTION, "Answer": WRONG, "Passages": [{"text": text} for text in DOCUMENTS]},
    ],
)
@pytest.mark.parametrize("suffix", ["jsonl", "csv", "parquet", "xlsx"])
def test_other_tools_files_score_as_they_are(row, suffix, tmp_path, fast_checker):
    pytest.importorskip({"parquet": "pyarrow", "xlsx": "openpyxl"}.get(suffix, "json"))
    source, frame = tmp_path / f"in.{suffix}", pd.DataFrame([row])
    if suffix == "jsonl":
        write_jsonl(source, [row])
    else:
        getattr(frame, f"to_{suffix.replace('xlsx', 'excel')}")(source, index=False)
    output_suffix = suffix.replace("xlsx", "json")
    assert scored(source, suffix=output_suffix) == [fast_checker.score_row(ROW)]


@pytest.mark.parametrize(
    ("cell", "context"),
    [
        (json.dumps(DOCUMENTS), DOCUMENTS),
        (f"[{PRINTED}]", DOCUMENTS),
        ("[Document(page_content=open('x'))]", "[Document(page_content=open('x'))]"),
        ('{"wifi":null}', '{"wifi":null}'),
        ("[1] Refunds take a week. [2]", "[1] Refunds take a week. [2]"),
        ("[1]", "[1]"),
    ],
)
def test_a_cell_is_a_list_only_if_it_spells_one(cell, context, tmp_path):
    pd.DataFrame([{"response": WRONG, "context": cell}]).to_csv(tmp_path / "in.csv", index=False)
    assert [row.fields["context"] for row in read_rows(tmp_path / "in.csv")] == [context]


def test_records_and_a_tools_array_of_them_stay_apart_in_a_table(tmp_path):
    records = [{"item": "coat", "price": 45}, {"item": "hat", "price": 9}]
    rows = [{"response": "A hat costs 9.", "context": c} for c in (records, json.dumps(records))]
    listed, whole = scored(write_jsonl(tmp_path / "in.jsonl", rows), suffix="csv")
    assert (listed.context, whole.context) == (
        tuple(map(json.dumps, records)),
        (json.dumps(records),),
    )


def test_a_context_can_be_ignored_or_named(tmp_path):
    row = {**ROW, "samples": [WRONG], "contexts": DOCUMENTS, "kb": "Refunds take a week."}
    source = write_jsonl(tmp_path / "in.jsonl", [row])
    assert scored(source, "--column", "context=")[0].basis == "samples"
    assert scored(source, "--column", "context=kb")[0].context == (row["kb"],)
    counts = write_jsonl(source, [{"response": WRONG, "samples": [WRONG], "documents": [4, 9]}])
    assert scored(counts)[0].basis == "samples"


def test_a_log_of_chats_is_checked_against_its_prompts(tmp_path):
    chat = [*MESSAGES, {"role": "assistant", "content": WRONG}]
    source = write_jsonl(tmp_path / "in.jsonl", [{"messages": chat}])
    refused = CliRunner().invoke(build_app(("score",)), ["score", str(source), "--preset", "fast"])
    assert "--context-from prompt" in str(refused.exception)
    (result,) = scored(source, "--context-from", "prompt", suffix="csv")
    assert (result.basis, result.context[2]) == ("context", DOCUMENTS[1])


def test_the_other_commands_take_such_rows(tmp_path):
    rows = [
        RAGAS
        | {"id": n, "user_input": f"{QUESTION} ({n})", "correct": int(n % 3 > 0)}
        | {"response": FAITHFUL if n % 3 else WRONG}
        for n in range(120)
    ]
    source, policy = write_jsonl(tmp_path / "in.jsonl", rows), tmp_path / "policy.json"
    scored(source)
    assert "risk" in run("evaluate", tmp_path / "scored.jsonl", "--draws", 20)
    assert "30 days" in run("report", tmp_path / "scored.jsonl")
    run("calibrate", tmp_path / "scored.jsonl", "--max-error", 0.2, "-o", policy)
    actions = [result.decision.action for result in scored(source, "--policy", policy)]
    assert actions[:3] == ["abstain", "answer", "answer"]


def test_sample_can_put_the_documents_in_the_prompt(tmp_path, caplog):
    source = write_jsonl(tmp_path / "in.jsonl", [RAGAS])
    with MockChat(FAITHFUL) as server, caplog.at_level(logging.WARNING, "samesay"):
        flags = ("--model", "m", "--base-url", server.url, "-n", 2, "--no-store")
        run(
            "sample",
            source,
            *flags,
            "--template",
            "{context}\n{prompt}",
            "-o",
            tmp_path / "s.jsonl",
        )
        assert "does not seem to hold the context" not in caplog.text
        run("sample", source, *flags)
        assert "does not seem to hold the context" in caplog.text
    sent = server.requests[0].body["messages"][0]["content"]
    assert sent == f"{DOCUMENTS[0]}\n\n{DOCUMENTS[1]}\n{QUESTION}"
    assert scored(tmp_path / "s.jsonl")[0].basis == "both"


def test_a_resumed_run_scores_again_the_row_whose_context_changed(tmp_path, fast_checker):
    path, output = write_jsonl(tmp_path / "in.jsonl", [RAGAS] * 3), tmp_path / "out.jsonl"
    resumed = []

    def score(stop_after):
        def engine(tasks, _):
            for position, task in enumerate(score_locally(fast_checker, tasks)):
                if position == stop_after:
                    raise KeyboardInterrupt
                resumed.append(task.is_resumed)
                yield task

        source = Source([str(path)], {}, None, fast_checker.limits)
        score_files(fast_checker, source, Destination(str(output), False, None), engine, Summary())

    with pytest.raises(KeyboardInterrupt):
        score(2)
    write_jsonl(path, [RAGAS, RAGAS | {"retrieved_contexts": [WRONG]}, RAGAS])
    score(None)
    assert resumed[2:] == [True, False, False]
    first, changed, last = (row["samesay"]["risk_any"] for row in read_jsonl(output))
    assert first == last > changed


def test_a_ray_worker_gets_the_context(tmp_path, fast_checker):
    (row,) = read_rows(write_jsonl(tmp_path / "in.jsonl", [RAGAS]))
    work = write_jsonl(tmp_path / "work", [row.own_fields])
    piece = PieceScorer({"preset": "fast"}, str(work))({"start": 0, "stop": 1})
    assert json.loads(piece["results"]) == fast_checker.score_row(ROW).to_dict()
