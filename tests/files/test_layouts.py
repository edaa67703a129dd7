import json
import zipfile

import pytest
from logs import answers
from support import data_file

from samesay._files import read_rows

MESSAGES = [{"role": "user", "content": "Capital of Norway?"}]


def completion(*texts):
    choices = [
        {"index": index, "message": {"content": text}, "finish_reason": "stop"}
        for index, text in enumerate(texts)
    ]
    return {"model": "m", "choices": choices}


def request(name):
    return {"custom_id": name, "method": "POST", "body": {"messages": MESSAGES}}


def result(name, *texts):
    return {"custom_id": name, "response": {"body": completion(*texts)}, "error": None}


def failure(name):
    return {"custom_id": name, "response": None, "error": {"message": "expired"}}


def test_a_batch_is_joined_by_id_in_the_order_of_its_requests(read):
    a, b, c, d = read(
        [request(name) for name in "abcd"],
        [failure("b"), failure("c")],
        [result("b", "Bergen", "Oslo"), result("a", "Oslo", None, "Oslo.")],
    )
    assert [row.original["id"] for row in (a, b, c, d)] == list("abcd")
    assert (answers(a), answers(b)) == (["Oslo", "Oslo.", None], ["Bergen", "Oslo"])
    assert a.original["prompt"] == d.original["prompt"] == MESSAGES
    assert c.error.message == "the request failed: expired"
    assert "samples" not in d.fields


def test_single_draws_of_a_batch_are_grouped_by_prompt(read):
    files = [request("a"), request("b")], [result("b", "Bergen"), result("a", "Oslo")]
    (row,) = read(*files, group_by="prompt")
    assert answers(row) == ["Oslo", "Bergen"]
    assert row.fields["sample_info"] == [{"model": "m", "finish_reason": "stop"}]


def test_batches_that_reuse_an_id_are_never_mixed(read):
    assert [answers(row) for row in read([result("a", "x")], [result("a", "y")])] == [["x"], ["y"]]
    other = {**request("a"), "body": {"prompt": "Another"}}
    (row,) = read([request("a"), other], [result("a", "x")])
    assert "different requests share" in row.error.message


def test_logged_completions_keep_their_line_and_give_their_logprobs(read):
    body = completion("Oslo", "Bergen")
    body["choices"][1]["logprobs"] = {"content": [{"token": "Bergen", "logprob": -0.5}]}
    lines = [{**body, "messages": MESSAGES}, {"request": {"messages": MESSAGES}, "response": body}]
    for line, row in zip(lines, read(lines), strict=True):
        assert (row.original, answers(row)) == (line, ["Oslo", "Bergen"])
        assert row.fields["prompt"] == MESSAGES
        assert row.fields["logprobs"] == {"response": None, "samples": [[-0.5]]}


def test_plain_rows_that_share_a_key_with_a_layout_stay_plain(read):
    plain = {"response": "a", "generations": ["b"]}
    extras = [{"model": "m", "choices": ["a", "b"]}, {"request": "x"}, {"custom_id": 1, "error": 0}]
    assert [answers(row) for row in read([plain | extra for extra in extras])] == [["a", "b"]] * 3


def test_lm_eval_repeats_are_samples_and_likelihoods_are_refused(read):
    line = {"doc_id": 3, "target": "4", "arguments": {"gen_args_0": {"arg_0": "2+2="}}}
    shapes = ([["4", "5", "4"]], [[["-1.5", "False"]], [["-0.1", "True"]]], 7)
    good, likelihoods, odd = read([{**line, "resps": resps} for resps in shapes])
    assert answers(good) == ["4", "5", "4"]
    assert (good.fields["prompt"], good.fields["references"]) == ("2+2=", ["4"])
    assert "log-likelihoods" in likelihoods.error.message
    assert "looks like lm-evaluation-harness samples" in odd.error.message


def test_inspect_epochs_are_samples_in_both_of_its_formats(tmp_path):
    def sample(epoch, content, grade):
        scores = {"match": {"value": grade}}
        line = {"id": 1, "epoch": epoch, "input": "Q", "target": "Oslo", "scores": scores}
        return {**line, "output": completion(content), "attachments": {"f0": "Bergen"}}

    parts = [{"type": "reasoning", "reasoning": "Hm."}, {"type": "text", "text": "Oslo"}]
    samples = [sample(10, "attachment://f0", "I"), sample(2, parts, "C")]
    with zipfile.ZipFile(tmp_path / "log.eval", "w") as archive:
        archive.writestr("header.json", "{}")
        for each in samples:
            archive.writestr(f"samples/1_epoch_{each['epoch']}.json", json.dumps(each))
    (tmp_path / "log.json").write_text(json.dumps({"eval": {}, "samples": samples}, indent=2))
    zipped, plain = read_rows([tmp_path / "log.eval", tmp_path / "log.json"])
    assert zipped.original == plain.original
    assert answers(plain) == ["Oslo", "Bergen"]
    assert (plain.fields["correct"], plain.fields["sample_correct"]) == (1, [0])


def test_trivia_qa_gives_every_alias_until_someone_adds_answers(read):
    gold = {"value": "Oslo", "aliases": ["Christiania", "Oslo"]}
    line = {"question": "Capital?", "question_id": "t1", "question_source": "x", "answer": gold}
    bare, answered = read([line, {**line, "generations": ["a", "b"]}])
    assert bare.fields == {"id": "t1", "prompt": "Capital?", "references": ["Oslo", "Christiania"]}
    assert (answered.fields["samples"], "response" in answered.fields) == (["a", "b"], False)


def test_coqa_turns_see_the_story_and_earlier_answers_but_not_their_own(read):
    answers = {"input_text": ["Mo", "grey"]}
    line = {"id": "s", "story": "Mo is grey.", "questions": ["Who?", "Colour?"], "answers": answers}
    assert read([line])[1].original == {
        "id": "s-2",
        "prompt": "Mo is grey.\n\nQ: Who?\nA: Mo\nQ: Colour?\nA:",
        "question": "Colour?",
        "references": ["grey"],
    }


@pytest.mark.parametrize(
    ("name", "text", "template", "prompt"),
    [
        (
            "prompt_entities.txt",
            "Ada Lovelace\nAlan Turing",
            None,
            "Tell me a bio of Ada Lovelace.",
        ),
        (
            "wild.txt",
            "Oslo\nAcme Inc.",
            None,
            "In a paragraph, could you tell me what you know about Oslo?",
        ),
        ("list.txt", "Oslo\nBergen", "Where is {entity}? {{1: 2}", "Where is Oslo? {{1: 2}"),
        ("list.txt", "Well, who is Ada?\n\nwho wrote it\n", None, "Well, who is Ada?"),
        ("list.txt", "Who is Ada?\nWho is Bo?", "Be brief. {}", "Be brief. Who is Ada?"),
    ],
)
def test_a_plain_list_holds_entities_or_prompts(tmp_path, name, text, template, prompt):
    (tmp_path / name).write_text(text)
    first, _ = read_rows([tmp_path / name], template=template)
    assert first.fields["prompt"] == prompt


@pytest.mark.parametrize(
    ("names", "rows", "samples", "present"),
    [
        ("NQ-open.dev.jsonl", 50, 0, "prompt references"),
        ("coqa-dev-v1.0.json", 12, 0, "prompt references"),
        ("triviaqa_web-train.json", 3, 0, "prompt references"),
        ("factscore_prompt_entities.txt", 50, 0, "prompt"),
        ("longfact-objects_history.jsonl", 30, 0, "prompt"),
        ("gauss_bios_10_generations.jsonl", 20, 10, "prompt"),
        ("inspect_2_epochs.eval", 2, 1, "prompt response references"),
        ("lm_eval_samples.jsonl", 10, 0, "prompt response references"),
        ("openai_batch_requests.jsonl openai_batch_output_n1.jsonl", 20, 0, "prompt response"),
        ("openai_batch_output_n10.DERIVED.jsonl", 20, 9, "response"),
        ("openai_chat_completions_n10.DERIVED.jsonl", 20, 9, "response"),
        ("uqlm_blackbox_results.json", 5, 5, "prompt response"),
        ("uqlm_frame.DERIVED.csv", 5, 5, "prompt response"),
        ("vllm_batch_output_docs.jsonl", 2, 0, "response"),
    ],
)
def test_files_as_their_makers_wrote_them(names, rows, samples, present):
    found = list(read_rows([data_file(f"native/{name}") for name in names.split()]))
    assert [len(row.fields.get("samples", [])) for row in found] == [samples] * rows
    for row in found:
        assert row.error is None
        assert [
            n for n in ("prompt", "response", "references") if row.fields.get(n)
        ] == present.split()
