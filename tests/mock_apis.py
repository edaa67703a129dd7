"""The Responses API and Anthropic's Messages, as the mock chat server speaks them.

Each says what its real server would refuse, and rewords a chat completion's first choice.
"""

import json
import re

_RESPONSES_FIELDS = """model input instructions tools tool_choice parallel_tool_calls temperature
    top_p top_logprobs include max_output_tokens max_tool_calls text reasoning truncation store
    stream stream_options background background_options conversation previous_response_id prompt
    metadata user safety_identifier service_tier prompt_cache_key"""
_MESSAGES_FIELDS = """model messages system max_tokens tools tool_choice temperature top_p top_k
    stop_sequences thinking output_config stream metadata service_tier container mcp_servers
    cache_control"""
_ANTHROPIC_ERRORS = {
    400: "invalid_request_error",
    401: "authentication_error",
    403: "permission_error",
    404: "not_found_error",
    429: "rate_limit_error",
    529: "overloaded_error",
}


def words_of(text):
    """A word, with the space after it, stands for a token."""
    return re.findall(r"\s*\S+\s*", text) if isinstance(text, str) else []


def _halves(text):
    return [text[: len(text) // 2], text[len(text) // 2 :]]


def _parts(messages):
    lists = (m["content"] for m in messages if isinstance(m.get("content"), list))
    return [part for content in lists for part in content]


class Responses:
    @staticmethod
    def fault(request):
        """A message and the parameter that it blames, or None."""
        body = request.body
        for name in sorted(body.keys() - set(_RESPONSES_FIELDS.split())):
            return f"Unknown parameter: '{name}'.", name
        if any(t["type"] == "function" and "name" not in t for t in body.get("tools") or ()):
            return "Missing required parameter: 'tools[0].name'.", "tools[0].name"
        items = body["input"] if isinstance(body.get("input"), list) else []
        if any(item.get("role") == "tool" or "tool_calls" in item for item in items):
            return "Invalid value: 'tool'.", "input"
        if any(part["type"] in ("text", "image_url") for part in _parts(items)):
            return "Invalid value: 'text'. Supported values are: 'input_text', ...", "input"
        return None

    @staticmethod
    def error(failure):
        return failure.payload()

    @staticmethod
    def error_event(failure):
        return {"type": "error", "code": failure.code, "message": failure.message, "param": None}

    @staticmethod
    def reply(completion, body):
        choice, usage = completion["choices"][0], completion["usage"]
        message, output = choice["message"], []
        cut = {"length": "max_output_tokens", "content_filter": "content_filter"}
        reason = cut.get(choice["finish_reason"])
        status = "incomplete" if reason else "completed"
        if message.get("reasoning"):
            summary = [{"type": "summary_text", "text": message["reasoning"]}]
            output.append({"type": "reasoning", "id": "rs_1", "summary": summary})
        if message.get("content") or message.get("refusal"):
            part = {"type": "refusal", "refusal": message.get("refusal")}
            if message.get("content"):
                tokens = (choice["logprobs"] or {}).get("content", [])
                part = {"type": "output_text", "text": message["content"], "annotations": []}
                part["logprobs"] = [{"bytes": [], **token} for token in tokens]
            item = {"type": "message", "id": "msg_1", "role": "assistant", "status": status}
            output.append({**item, "content": [part]})
        for call in message.get("tool_calls") or ():
            item = {"type": "function_call", "id": f"fc_{len(output)}", "call_id": call["id"]}
            output.append({**item, **call["function"], "status": "completed"})
        return {
            "id": completion["id"].replace("chatcmpl-", "resp_"),
            "object": "response",
            "created_at": 1,
            "model": completion["model"],
            "status": status,
            "error": None,
            "incomplete_details": reason and {"reason": reason},
            "instructions": body.get("instructions"),
            "output": output,
            "parallel_tool_calls": True,
            "tool_choice": body.get("tool_choice", "auto"),
            "tools": body.get("tools", []),
            "usage": {
                "input_tokens": usage["prompt_tokens"],
                "input_tokens_details": {"cached_tokens": 0, "cache_write_tokens": 0},
                "output_tokens": usage["completion_tokens"],
                "output_tokens_details": {"reasoning_tokens": 0},
                "total_tokens": usage["total_tokens"],
            },
        }

    @staticmethod
    def events(reply):
        begun = {**reply, "status": "in_progress", "output": [], "usage": None}
        begun["incomplete_details"] = None
        events = [("created", {"response": begun}), ("in_progress", {"response": begun})]
        for index, item in enumerate(reply["output"]):
            empty = {key: type(item[key])() for key in ("content", "arguments") if key in item}
            events.append(("output_item.added", {"output_index": index, "item": item | empty}))
            place = {"item_id": item["id"], "output_index": index}
            events += [(name, {**place, **fields}) for name, fields in _item_events(item)]
            events.append(("output_item.done", {"output_index": index, "item": item}))
        events.append((reply["status"], {"response": reply}))
        return [
            {"type": f"response.{name}", "sequence_number": number, **fields}
            for number, (name, fields) in enumerate(events)
        ]


def _item_events(item):
    if item["type"] == "function_call":
        for half in _halves(item["arguments"]):
            yield "function_call_arguments.delta", {"delta": half}
        yield "function_call_arguments.done", {"arguments": item["arguments"]}
    for index, part in enumerate(item.get("content", ())):
        key = "text" if "text" in part else "refusal"
        place = {"content_index": index, **({"logprobs": []} if key == "text" else {})}
        yield "content_part.added", {"content_index": index, "part": {**part, key: ""}}
        for word in words_of(part[key]):
            yield f"{part['type']}.delta", {**place, "delta": word}
        yield f"{part['type']}.done", {**place, key: part[key]}
        yield "content_part.done", {"content_index": index, "part": part}


class Messages:
    @staticmethod
    def fault(request):
        body = request.body
        if "anthropic-version" not in request.headers:
            return "anthropic-version: header is required", None
        for name in sorted(body.keys() - set(_MESSAGES_FIELDS.split())):
            return f"{name}: Extra inputs are not permitted", None
        if "max_tokens" not in body:
            return "max_tokens: Field required", None
        if "temperature" in body and "top_p" in body:
            return "`temperature` and `top_p` cannot both be specified for this model.", None
        for message in body["messages"]:
            if message["role"] not in ("user", "assistant") or len(message) > 2:
                return 'messages: Unexpected role or field. Use the top-level "system".', None
        if any(
            p["type"] == "image_url" or p == {"type": "text", "text": ""}
            for p in _parts(body["messages"])
        ):
            return "messages: unknown or empty content block", None
        for tool in body.get("tools") or ():
            if tool.get("type") in (None, "custom", "function") and "input_schema" not in tool:
                return "tools.0.custom.input_schema: Field required", None
        return None

    @staticmethod
    def error(failure):
        kind = _ANTHROPIC_ERRORS.get(failure.status, "api_error")
        error = {"type": "error", "error": {"type": kind, "message": failure.message}}
        return error if failure.body is None else failure.body

    error_event = error

    @staticmethod
    def reply(completion, body):
        choice, usage = completion["choices"][0], completion["usage"]
        message, blocks = choice["message"], []
        if message.get("reasoning"):
            blocks.append({"type": "thinking", "thinking": message["reasoning"], "signature": "s"})
        if text := message.get("content") or message.get("refusal"):
            blocks.append({"type": "text", "text": text})
        for call in message.get("tool_calls") or ():
            name, given = call["function"]["name"], json.loads(call["function"]["arguments"])
            blocks.append({"type": "tool_use", "id": call["id"], "name": name, "input": given})
        reasons = {"stop": "end_turn", "length": "max_tokens", "tool_calls": "tool_use"}
        reasons["content_filter"] = "refusal"
        return {
            "id": completion["id"].replace("chatcmpl-", "msg_"),
            "type": "message",
            "role": "assistant",
            "model": completion["model"],
            "content": blocks,
            "stop_reason": reasons.get(choice["finish_reason"], choice["finish_reason"]),
            "stop_sequence": None,
            "usage": {
                "input_tokens": usage["prompt_tokens"],
                "cache_creation_input_tokens": 0,
                "cache_read_input_tokens": 0,
                "output_tokens": usage["completion_tokens"],
            },
        }

    @staticmethod
    def events(reply):
        usage = {**reply["usage"], "output_tokens": 1}
        begun = {**reply, "content": [], "stop_reason": None, "usage": usage}
        events = [{"type": "message_start", "message": begun}, {"type": "ping"}]
        for index, block in enumerate(reply["content"]):
            streamed = block.keys() & {"text", "thinking", "signature", "input"}
            empty = block | {key: type(block[key])() for key in streamed}
            events.append({"type": "content_block_start", "index": index, "content_block": empty})
            for delta in _deltas(block):
                events.append({"type": "content_block_delta", "index": index, "delta": delta})
            events.append({"type": "content_block_stop", "index": index})
        ending = {"stop_reason": reply["stop_reason"], "stop_sequence": None}
        made = {"output_tokens": reply["usage"]["output_tokens"]}
        last = {"type": "message_delta", "delta": ending, "usage": made}
        return [*events, last, {"type": "message_stop"}]


def _deltas(block):
    kind = block["type"]
    if kind == "tool_use":
        halves = _halves(json.dumps(block["input"]))
        return [{"type": "input_json_delta", "partial_json": half} for half in halves]
    deltas = [{"type": f"{kind}_delta", kind: word} for word in words_of(block[kind])]
    return deltas + [{"type": "signature_delta", "signature": "s"}] * (kind == "thinking")
