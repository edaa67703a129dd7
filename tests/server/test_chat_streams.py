"""Chat streams as servers other than the mock cut them up."""

import pytest

ChatStream = pytest.importorskip("samesay._server.dialects.chat").ChatStream
Chat = pytest.importorskip("samesay._server.dialects.chat").Chat


def chunk(delta, finish=None, index=0, **more):
    choice = {"index": index, "delta": delta, "finish_reason": finish}
    return {"id": "c1", "model": "m", "choices": [choice], **more}


def piece(index, arguments, name=None):
    call = {"index": index, "id": name, "function": {"name": name, "arguments": arguments}}
    return chunk({"tool_calls": [call]})


def gathered(chunks):
    stream = ChatStream()
    sent = [each for event in chunks for each in stream.take(event)]
    return Chat().answer_of(stream.reply()), [*sent, *stream.close({"risk": 0.5})]


@pytest.mark.parametrize(
    "pieces",
    [
        [piece(0, "", "a"), piece(1, '{"y"', "b"), piece(0, '{"x": 1}'), piece(1, ": 2}")],
        [piece(0, '{"x": 1}', "a"), piece(0, '{"y": 2}', "b")],
        [piece(0, '{"x"', "a"), piece(0, ": 1}", "a"), piece(1, '{"y": 2}', "b")],
    ],
    ids=["interleaved", "all-at-index-0", "name-repeated"],
)
def test_parallel_calls_are_put_together(pieces):
    answer, _ = gathered([*pieces, chunk({}, "tool_calls")])
    calls = [
        (call["function"]["name"], call["function"]["arguments"]) for call in answer.tool_calls
    ]
    assert calls == [("a", '{"x": 1}'), ("b", '{"y": 2}')]


def test_only_the_first_choice_is_the_answer_and_all_are_sent():
    blank = {"id": "", "choices": [], "prompt_filter_results": []}
    chunks = [blank, chunk({"content": "Os"}), chunk({"content": "Lima"}, index=1)]
    chunks.append(chunk({"content": "lo"}, "stop"))
    answer, sent = gathered(chunks)
    assert (answer.text, sent[:-1], sent[-1]["id"]) == ("Oslo", chunks, "c1")


def test_counts_that_come_with_the_last_words_move_to_the_chunk_with_the_score():
    _, sent = gathered([chunk({"content": "Oslo"}, "stop", usage={"total_tokens": 3})])
    assert [(each["usage"], "samesay" in each) for each in sent] == [
        (None, False),
        ({"total_tokens": 3}, True),
    ]
