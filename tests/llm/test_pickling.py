"""An `LLM` that is sent to another process, as Ray's workers get one."""

import copy
import os
import pickle
import subprocess
import sys
from base64 import b64encode

import pytest
from mock_chat import MockChat

from samesay import LLM
from samesay._llm import as_judge, as_splitter

KEY, OTHER = "sk-this-servers-key", "sk-another-providers-key"
CHILD = """
import pickle, sys, samesay
# Twice, as by way of a driver.
judge = pickle.loads(pickle.dumps(pickle.load(sys.stdin.buffer)))
try:
    print(judge.judge(["A claim."], "A passage."))
except samesay.SamesayError as error:
    print(error)
"""


def judge_in_a_child(llm, **variables):
    pickled = pickle.dumps(as_judge(llm))
    assert KEY.encode() not in pickled
    env = {name: value for name, value in os.environ.items() if not name.startswith("OPENAI_")}
    call = [sys.executable, "-c", CHILD]
    done = subprocess.run(call, input=pickled, env=env | variables, capture_output=True, check=True)
    return done.stdout.decode().strip()


def sent_keys(server):
    return [request.headers.get("authorization") for request in server.requests]


@pytest.mark.parametrize(
    ("given", "in_child", "sent"),
    [(None, KEY, KEY), (KEY, KEY, KEY), (KEY, OTHER, None), ("", OTHER, None)],
)
def test_the_childs_key_goes_only_where_it_belongs(given, in_child, sent, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    with MockChat("yes") as server:
        llm = LLM("m", server.url, api_key=given, max_tokens=7)
        as_judge(llm).judge(["In use."], "It has a connection.")
        assert judge_in_a_child(llm, OPENAI_API_KEY=in_child) == "[1]"
    assert sent_keys(server)[1:] == [sent and f"Bearer {sent}"]
    assert server.requests[1].body["max_tokens"] == 7


def test_a_missing_key_is_explained_and_the_advice_works():
    with MockChat("yes", key=OTHER) as server:
        llm = LLM("m", server.url, api_key=KEY)
        assert "which a pickle leaves out: set OPENAI_API_KEY" in judge_in_a_child(llm)
        assert judge_in_a_child(llm, OPENAI_API_KEY=OTHER, OPENAI_BASE_URL=server.url) == "[1]"


def test_a_login_in_the_url_comes_back_only_from_the_environment():
    with MockChat("yes") as server:
        url = server.url.replace("//", f"//ann:{KEY}@")
        judge_in_a_child(LLM("m", url), OPENAI_API_KEY=OTHER)
        judge_in_a_child(LLM("m", url), OPENAI_BASE_URL=url)
    assert sent_keys(server) == [None, f"Basic {b64encode(f'ann:{KEY}'.encode()).decode()}"]


def test_of_a_query_only_the_api_version_is_pickled():
    llm = LLM("m", f"http://127.0.0.1:0/v1?key={KEY}&api-version=1")
    assert pickle.loads(pickle.dumps(llm)).base_url == "http://127.0.0.1:0/v1?api-version=1"


def test_a_splitter_is_pickled_without_its_key_or_its_texts():
    with MockChat("- Ann is a poet.") as server:
        splitter = as_splitter(LLM("m", server.url, api_key=KEY))
        facts = splitter.split("Ann writes poems.")
        pickled = pickle.dumps(splitter)
        assert KEY.encode() not in pickled and b"Ann" not in pickled
        assert pickle.loads(pickled).split("Ann writes poems.") == facts


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy])
def test_a_copy_keeps_the_key(duplicate):
    with MockChat("yes", key=KEY) as server:
        llm = LLM("m", server.url, api_key=KEY)
        for judge in (as_judge(llm), as_judge(duplicate(llm)), duplicate(as_judge(llm))):
            assert judge.judge(["A claim."], "A passage.") == [1]
