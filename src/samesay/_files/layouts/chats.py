"""Whole conversations: ShareGPT and its kin, and MT-Bench's questions and answers."""

from collections.abc import Mapping
from typing import Any

from samesay._completions import answer_message, content_text, field_at, read_request
from samesay._completions.fields import first_of, objects
from samesay._errors import RowError
from samesay._files.cells import structured
from samesay._files.columns import has_column
from samesay._files.layouts.exchanges import Row, Values, asked, beside
from samesay._files.layouts.turns import logged_messages

# ShareGPT, WildChat, Gemini's tuning data, deepeval and ragas.
_CONVERSATIONS = ("conversations", "conversation", "contents", "turns", "user_input")


def is_conversation(line: Mapping[str, Any]) -> bool:
    return _turns(line) is not None


def conversation(lines: list[Values]) -> list[Row]:
    """The last turn is the response, if it is the model's and no column holds one."""
    (line,) = lines
    turns = _turns(line) or []
    if not (messages := logged_messages(turns)):
        raise RowError("a turn of the conversation names no known speaker")
    fields: Values = {}
    if messages[-1]["role"] == "assistant" and not has_column(line, "response"):
        last = messages.pop()
        answer = answer_message(content_text(last["content"]), last.get("tool_calls", ()))
        fields = {"response": answer, "response_info": {}}
    if context := first_of(turns[-1], "retrievalContext", "retrieval_context"):
        fields["context"] = context
    system = first_of(line, "system", "system_prompt", "systemInstruction", "system_instruction")
    body = {"messages": messages, "tools": structured(line.get("tools"))}
    has_system = any(message["role"] == "system" for message in messages)
    request = read_request(body if has_system else {**body, "system": system})
    return [beside(line, (asked(request) if request else {}) | fields)]


def _turns(line: Mapping[str, Any]) -> list[Values] | None:
    """A row that has a prompt of its own keeps it."""
    if line.keys().isdisjoint(_CONVERSATIONS):
        return None
    others = {name: value for name, value in line.items() if name not in _CONVERSATIONS}
    if has_column(others, "prompt", "question"):
        return None
    turns = objects(structured(first_of(line, *_CONVERSATIONS)))
    return turns if turns and (logged_messages(turns[:1]) or "from" in turns[0]) else None


def is_mt_bench(line: Mapping[str, Any]) -> bool:
    if "question_id" not in line:
        return False
    choices = objects(structured(line.get("choices")))
    turns = structured(choices[0].get("turns") if choices else line.get("turns"))
    return isinstance(turns, list) and not has_column(line, "prompt", "response", "samples")


def mt_bench(lines: list[Values]) -> list[Row]:
    """A row for each turn of each model. Until there are answers, only the first can be asked."""
    question = next((line for line in lines if "choices" not in line), {})
    questions = _texts(question.get("turns"))
    references = _texts(question.get("reference"))
    if any(_texts(line.get("turns")) != questions for line in lines if "choices" not in line):
        raise RowError("different questions share this `question_id`: pass one file of questions")
    rows: list[Row] = []
    for line in [line for line in lines if "choices" in line] or [question]:
        choices = [_texts(choice["turns"]) for choice in objects(structured(line.get("choices")))]
        turns = len(choices[0]) if choices else 1
        messages: list[Values] = []
        for turn in range(turns):
            name = line["question_id"]
            fields = {"id": f"{name}-{turn + 1}" if turns > 1 else name, "question_id": name}
            fields |= {"turn": turn + 1}
            fields |= {"category": question["category"]} if "category" in question else {}
            if turn < len(questions):
                messages.append({"role": "user", "content": questions[turn]})
                fields["prompt"] = list(messages)
            if turn < len(references) and references[turn]:
                fields["references"] = [references[turn]]
            if choices:
                fields |= _answers(choices, turn, line.get("model_id"))
                messages.append({"role": "assistant", "content": choices[0][turn]})
            rows.append(fields)
    return rows


def _answers(choices: list[list[Any]], turn: int, model: Any) -> Values:
    texts = (each[turn] if turn < len(each) else None for each in choices)
    # FastChat writes these in place of an answer that failed.
    answers = [None if text in ("$ERROR$", "ERROR") else text for text in texts]
    response, *samples = sorted(answers, key=lambda answer: answer is None)
    fields = {"model": model, "response": response, "response_info": {"model": model}}
    return {**fields, "samples": samples} if samples else fields


def _texts(turns: Any) -> list[Any]:
    """Arena-Hard has an object for each turn."""
    listed = structured(turns) or []
    listed = listed if isinstance(listed, list) else [listed]
    return [field_at(turn, "content") if isinstance(turn, dict) else turn for turn in listed]
