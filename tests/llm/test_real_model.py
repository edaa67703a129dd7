"""A real model, in this process and behind a real server. Generations are few and short."""

import json

import numpy as np
import pytest
from model_server import MODEL, SAMPLING, model_server
from support import read_jsonl, run_samesay, write_jsonl
from toy_models import WordNli, toy_checker

from samesay import LLM, SamesayError
from samesay._llm.loop import run
from samesay._llm.sampler import Sampler, Sampling

pytest.importorskip("transformers")
torch = pytest.importorskip("torch")


def succeed(*arguments):
    done = run_samesay(*arguments)
    assert done.returncode == 0, done.stderr
    return done


@pytest.fixture(scope="module")
def server_flags():
    with model_server() as url:
        yield ["--model", MODEL, "--base-url", url, "--concurrency", 1]


def test_the_servers_default_is_found_not_to_be_sampling(server_flags, tmp_path):
    source = write_jsonl(tmp_path / "in.jsonl", [{"prompt": "Tell me a bio of Ada Lovelace."}])
    done = succeed("sample", source, *server_flags, "-n", 1, "--max-tokens", 16)
    assert "seems not to be sampling" in done.stderr


def test_sample_score_label_and_evaluate_against_a_real_server(server_flags, tmp_path):
    rows = [
        {"prompt": "What is the capital of France?", "response": "Paris", "references": ["Paris"]},
        {"prompt": "Which river runs through Oslo?", "references": ["Akerselva"]},
    ]
    source = write_jsonl(tmp_path / "in.jsonl", rows)
    sampled, scored, labelled = (tmp_path / f"{name}.jsonl" for name in "abc")
    sampling = ["-n", 2, "--max-tokens", 8, "--seed", 1, "--extra-body", json.dumps(SAMPLING)]
    done = succeed("sample", source, "-o", sampled, *server_flags, *sampling)
    assert "seems not to be sampling" not in done.stderr
    assert len(set(read_jsonl(sampled)[1]["samples"])) == 2
    succeed("score", sampled, "-o", scored, "--preset", "fast")

    succeed("label", scored, "-o", labelled, "--by", "contains")
    assert [row["correct"] for row in read_jsonl(labelled)] == [1, 0]
    assert "auroc" in succeed("evaluate", labelled, "--json", "--draws", 0).stdout.lower()

    wrong = {"prompt": "Capital of France?", "response": "Rome", "references": ["Paris"]}
    one = write_jsonl(tmp_path / "one.jsonl", [wrong])
    graded = json.loads(
        succeed("label", one, "--by", "llm", *server_flags, "--max-tokens", 12).stdout
    )
    assert graded["correct"] == 0
    assert MODEL in json.dumps(graded)


@pytest.fixture(autouse=True)
def _one_thread():
    """On a busy machine, several threads spend their time waiting for each other."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)


def local_row(prompt="Name a bird.", temperature=1.0, **settings):
    sampler = Sampler(Sampling(LLM(f"hf:{MODEL}", **settings), temperature), prompt)
    run(sampler.draw(range(2), True))
    if sampler.error:
        raise sampler.error
    return sampler.fill({})


def test_a_local_model_samples_repeatably_and_leaves_torch_alone():
    state = torch.get_rng_state()
    row = local_row(max_tokens=4, seed=3)
    assert len({row["response"], *row["samples"]}) > 1
    assert row["response_info"]["cut_off"]
    assert local_row(max_tokens=4, seed=3) == row
    assert torch.equal(state, torch.get_rng_state())


def test_local_logprobs_are_the_models_own():
    from samesay._llm.local import _load

    row = local_row(temperature=0, max_tokens=2, logprobs=True)
    tokenizer, model = _load(MODEL)
    chat = [{"role": "user", "content": "Name a bird."}]
    text = tokenizer.apply_chat_template(chat, add_generation_prompt=True, tokenize=False)
    with torch.no_grad():
        best = model(**tokenizer(text, return_tensors="pt")).logits[0, -1].log_softmax(-1).max()
    assert row["logprobs"]["response"][0] == pytest.approx(float(best), abs=1e-3)
    assert row["samples"] == [row["response"]] * 2


def test_token_scorers_follow_their_definitions_on_the_models_own_probabilities():
    from samesay._llm.local import _load

    row = local_row("Name a colour.", max_tokens=3, seed=5, logprobs=True)
    tokenizer, model = _load(MODEL)
    chat = [{"role": "user", "content": "Name a colour."}]
    prompt = tokenizer.apply_chat_template(chat, add_generation_prompt=True, tokenize=False)

    def probabilities(answer):
        """From one pass over the whole text, where sampling took them token by token."""
        ids = tokenizer(answer)["input_ids"]
        with torch.no_grad():
            logits = model(torch.tensor([tokenizer(prompt)["input_ids"] + ids])).logits[0]
        return logits[-len(ids) - 1 : -1].softmax(-1)[range(len(ids)), ids].numpy()

    answers = [row["response"], *row["samples"]]
    own, *_ = tokens = [probabilities(answer) for answer in answers]
    normalised = [each.prod() ** (1 / len(each)) for each in tokens]
    nli = WordNli()
    verdicts = np.array(
        [np.mean(nli.classify([(answers[0], a), (a, answers[0])]), axis=0) for a in answers[1:]]
    )
    assert len(set(answers)) == 3
    expected = {
        "min-token-probability": -np.log(own.min()),
        "sequence-probability": -np.log(own.prod()),
        "monte-carlo-probability": 1 - np.mean(normalised),
        "semantic-density": np.average(verdicts @ [0, 0.5, 1], weights=normalised[1:]),
        "cocoa": -np.log(own.prod()) * np.mean(1 - verdicts[:, 0]),
    }
    checker = toy_checker(method=list(expected), form="short", extract="none")
    result = checker.score(answers[0], answers[1:], logprobs=row["logprobs"])
    assert result.scores == pytest.approx(expected, rel=1e-2)


def test_a_local_model_refuses_what_it_cannot_take(tmp_path):
    with pytest.raises(SamesayError, match="the model takes 8,192"):
        local_row("bird " * 9000)
    with pytest.raises(SamesayError, match="cannot load"):
        LLM(f"hf:{tmp_path}").load()
