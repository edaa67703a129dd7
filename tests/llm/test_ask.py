"""`Checker.ask`, `ask_async` and `samesay ask`."""

import asyncio
import itertools
import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from mock_chat import Failure, MockChat
from support import ROOT, read_jsonl, run_samesay

from samesay import LLM, Checker, Result, SamesayError, calibrate

BIRDS = ["raven", "dove", "wren", "heron"]


def codes(result):
    return [warning.code for warning in result.warnings]


def test_asking_is_sampling_then_scoring_and_writes_nothing(fast_checker, store):
    with MockChat(BIRDS) as server:
        llm = LLM("m", server.url)
        result = fast_checker.ask("Which bird?", llm=llm, n=4, temperature=0.7)
        again = fast_checker.ask("Which bird?", llm=llm, n=1, response="owl")
    assert result == fast_checker.score("raven", [*BIRDS[1:], "raven"], prompt="Which bird?")
    assert (again.response, again.samples) == ("owl", ("dove",))
    assert server.requests[0].body["temperature"] == 0.7
    assert not store.exists()


def test_a_function_gets_messages_of_its_own_one_call_at_a_time(fast_checker):
    birds = (bird for bird in BIRDS)

    def model(messages):
        assert messages == [{"role": "user", "content": "Which bird?"}]
        messages.append({"role": "assistant", "content": "noise"})
        return f"<think>hmm</think>{next(birds)}"

    result = fast_checker.ask("Which bird?", llm=model, n=3)
    assert [result.response, *result.samples] == BIRDS


def test_an_async_function_runs_on_its_callers_loop_and_ask_works_inside_one(fast_checker):
    loops = set()

    async def model(messages):
        loops.add(asyncio.get_running_loop())
        return "dove"

    async def notebook():
        result = await fast_checker.ask_async("Which bird?", llm=model, n=2)
        assert loops == {asyncio.get_running_loop()}
        assert fast_checker.ask("Which bird?", llm=model, n=2) == result

    asyncio.run(notebook())


def test_an_async_function_that_would_block_the_shared_loop_is_told_to_await(fast_checker):
    async def model(messages):
        return fast_checker.ask("Which bird?", llm=lambda _: "dove", n=1).response

    with pytest.raises(SamesayError, match="must await ask_async"):
        fast_checker.ask("Which bird?", llm=model, n=1)


def test_the_loop_goes_on_while_the_rate_limit_waits_and_cancelling_stops_the_draws(fast_checker):
    async def application(server):
        llm = LLM("m", server.url, requests_per_minute=1)
        asking = asyncio.create_task(fast_checker.ask_async("Which bird?", llm=llm))
        while not llm.usage.completion_tokens and not asking.done():
            await asyncio.sleep(0.01)
        asking.cancel()
        with pytest.raises(asyncio.CancelledError):
            await asking

    with MockChat(n="ignore") as server:
        asyncio.run(application(server))
    assert len(server.requests) == 1


def test_threads_share_one_model_and_its_limit(fast_checker):
    with MockChat(lambda request, draw: request.prompt, n="ignore", latency=0.01) as server:
        llm, asked = LLM("m", server.url, concurrency=2), [f"bird{i}" for i in range(8)]
        with ThreadPoolExecutor(8) as pool:
            results = list(pool.map(lambda prompt: fast_checker.ask(prompt, llm=llm, n=2), asked))
    assert [{result.response, *result.samples} for result in results] == [{a} for a in asked]
    assert server.most_at_once <= 2


def test_failed_draws_are_left_out_with_a_warning(fast_checker):
    with MockChat(["dove", "dove", Failure(500, "Down.")], n="ignore") as server:
        llm = LLM("m", server.url, retries=0, concurrency=1)
        result = fast_checker.ask("Which bird?", llm=llm, n=3)
    assert result.samples == ("dove", None, "dove")
    assert "failed-draws" in codes(result)


def test_a_server_that_does_not_sample_is_warned_of_once(fast_checker):
    result = fast_checker.ask("Tell me.", llm=lambda messages: "The bridge is long. " * 20, n=2)
    assert codes(result).count("not-sampling") == 1


def test_a_function_that_hangs_is_given_up_on(fast_checker):
    released = threading.Event()
    llm = LLM(lambda messages: released.wait(), timeout=0.05, retries=0)
    with pytest.raises(SamesayError, match="no reply"):
        fast_checker.ask("Which bird?", llm=llm, n=1)
    released.set()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ({"llm": lambda messages: 1 / 0}, "raised ZeroDivisionError"),
        ({"llm": lambda messages: next(iter(()))}, "StopIteration"),
        ({"llm": lambda messages: {"text": "x"}}, "must return text, not dict"),
        ({"llm": lambda messages: None}, "no answer for the response"),
        ({"llm": 3}, "must be a samesay.LLM or a function"),
        ({"n": 0}, "n must be a whole number from 1"),
        ({"n": 201}, "limit of 200"),
        ({"temperature": -1}, "temperature must be"),
        ({"prompt": " "}, "missing or blank"),
        ({"response": ["x"]}, "`response` must be text"),
        ({"mixx": "m"}, "did you mean 'mix'"),
    ],
)
def test_a_bad_call_is_explained(fast_checker, call, message):
    with pytest.raises(SamesayError, match=message):
        fast_checker.ask(**{"prompt": "Which bird?", "llm": lambda messages: "dove", **call})


@pytest.fixture(scope="module")
def labelled():
    return [row for row in read_jsonl(ROOT / "examples" / "labelled.jsonl") if "correct" in row]


@pytest.fixture(scope="module")
def policy(fast_checker, labelled):
    results = fast_checker.score_many(labelled)
    scored = [{**row, "samesay": r.to_dict()} for row, r in zip(labelled, results, strict=True)]
    return calibrate(scored, 0.2, adaptive=True)


def test_adaptive_sampling_stops_where_the_policy_would_on_the_same_samples(
    fast_checker, labelled, policy
):
    drawn = []
    for row in labelled[:30]:
        answers = iter([row["response"], *row["samples"]])
        result = fast_checker.ask(row["prompt"], llm=lambda _, a=answers: next(a), policy=policy)
        for count in policy.rounds(10):
            replay = fast_checker.score(
                row["response"], row["samples"][:count], prompt=row["prompt"]
            )
            if policy.settled(replay):
                break
        assert (len(list(answers)), result.decision) == (10 - count, policy.decide(replay))
        drawn.append(count)
    assert min(drawn) < max(drawn)


def test_a_first_round_that_failed_is_followed_by_the_next(fast_checker, policy):
    first = policy.rounds(10)[0]
    answers = iter([None] * first + ["dove"] * 10)
    result = fast_checker.ask("Bird?", llm=lambda _: next(answers), response="dove", policy=policy)
    assert result.samples[first - 1 : first + 1] == (None, "dove")


def test_a_policy_that_does_not_fit_fails_before_anything_is_paid(fast_checker, policy):
    calls = itertools.count()
    for checker, n in ((fast_checker, 3), (Checker(preset="fast", form="long"), 10)):
        with pytest.raises(SamesayError, match="was calibrated"):
            checker.ask("Which bird?", llm=lambda _: str(next(calls)), n=n, policy=policy)
    assert next(calls) == 0


def test_the_command_gives_a_pipe_the_row_with_its_decision(policy, tmp_path):
    policy.save(tmp_path / "policy.json")
    with MockChat("dove") as server:
        flags = ["--model", "m", "--base-url", server.url, "--policy", tmp_path / "policy.json"]
        done = run_samesay("ask", "-", *flags, stdin="Which bird?\n")
    row = json.loads(done.stdout)
    assert (row["prompt"], row["samesay"]["decision"]["text"]) == ("Which bird?", "dove")
    assert len(row["samples"]) < 10
    assert "completion tokens" in done.stderr


def test_the_command_marks_the_weak_claim_and_obeys_no_control_code(tmp_path):
    def reply(request, draw):
        return f"The bridge opened in 1958\x1b[2J. It is {400 + draw} m long."

    with MockChat(reply) as server:
        flags = ["--model", "m", "--base-url", server.url, "--preset", "fast", "--text"]
        done = run_samesay("ask", "Tell me.", *flags, "-o", tmp_path / "row.jsonl")
    assert "“400 m” → “401 m”" in " ".join(done.stdout.split())
    assert "\x1b" not in done.stdout
    assert len(read_jsonl(tmp_path / "row.jsonl")[0]["samples"]) == 10


def test_the_command_stops_on_a_bad_key_without_showing_it():
    with MockChat(key="right") as server:
        flags = ["--model", "m", "--base-url", server.url, "--preset", "fast", "--key-env", "MINE"]
        done = run_samesay("ask", "Tell me.", *flags, env={"MINE": "sk-wrong-key"})
    assert (done.returncode, done.stdout, len(server.requests)) == (2, "", 1)
    assert "the key was refused" in done.stderr
    assert "sk-wrong-key" not in done.stderr


def test_each_result_has_its_own_cost_though_the_model_is_shared(fast_checker):
    async def both(llm):
        return await asyncio.gather(
            *(fast_checker.ask_async("A bird?", llm=llm, n=n) for n in (1, 3))
        )

    with MockChat("a dove") as server:
        server.fail(503)
        llm = LLM("m", server.url, api="responses")
        few, many = (result.usage for result in asyncio.run(both(llm)))
    assert (few.prompt_tokens, few.completion_tokens) == (4, 4)
    assert (many.prompt_tokens, many.completion_tokens) == (8, 8)
    assert few.requests + many.requests == llm.usage.requests == 7


def test_the_cost_counts_verdicts_and_survives_a_file():
    with MockChat() as server:
        checker = Checker(preset="fast", method="p-true", llm=LLM("j", server.url), cache=False)
        result = checker.ask("Which city?", llm=LLM("m", server.url), n=2)
    assert result.usage.requests == len(server.requests) == 2
    assert Result.from_row({"samesay": result.to_dict()}).usage == result.usage


def test_the_command_gives_the_documents_to_the_model_and_to_the_check(tmp_path):
    (tmp_path / "terms.txt").write_text("Refunds take 30 days.", encoding="utf-8-sig")
    documents = ["Refunds take 30 days.", "Shipping is free."]
    with MockChat("Refunds take 60 days.") as server:
        command = ("ask", "{context} How long?", "--model", "m", "--base-url", server.url, "-n", 0)
        done = run_samesay(
            *(*command, "--preset", "fast", "--context", "terms.txt", "--context", documents[1]),
            cwd=tmp_path,
        )
        mistyped = run_samesay(*command, "--context", "my trems.txt", cwd=tmp_path)
    row = json.loads(done.stdout)
    assert [r.prompt for r in server.requests] == ["\n\n".join(documents) + " How long?"]
    assert (row["context"], row["samesay"]["basis"]) == (documents, "context")
    assert row["samesay"]["claims"][0]["status"] == "contradicted"
    assert row["samesay"]["usage"]["completion_tokens"] == 4
    assert (mistyped.returncode, "cannot read my trems.txt" in mistyped.stderr) == (2, True)
