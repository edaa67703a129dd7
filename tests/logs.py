"""One conversation as other tools log it. Model-written; only the shapes follow the real tools."""

import json

SYSTEM, QUESTION, ANSWER = "Be brief.", "Who designed the Tarn bridge?", "Ilse Brandt"
DOCUMENT = 'The "Tarn" bridge,\nnear Köln, is by Ilse Brandt.'
ARGUMENTS = {"q": "bridge"}
FUNCTION = {"name": "find", "arguments": json.dumps(ARGUMENTS)}
CALL = {"id": "c1", "type": "function", "function": FUNCTION}
TOOL = {"type": "function", "function": {"name": "find", "parameters": {"type": "object"}}}
ASKED = [{"role": "system", "content": SYSTEM}, {"role": "user", "content": QUESTION}]
CHAT = [
    *ASKED,
    {"role": "assistant", "content": None, "tool_calls": [CALL]},
    {"role": "tool", "tool_call_id": "c1", "content": DOCUMENT},
]


def answers(row):
    return [row.fields["response"], *row.fields.get("samples", [])]


def completion(*texts, ending="stop"):
    choices = [
        {"index": n, "message": {"role": "assistant", "content": text}, "finish_reason": ending}
        for n, text in enumerate(texts)
    ]
    return {"model": "m", "choices": choices}


def observation(given, output, kind="GENERATION", name="o1", **more):
    cells = {"input": given, "output": output}
    cells = {k: v if v is None or isinstance(v, str) else json.dumps(v) for k, v in cells.items()}
    return {"id": name, "traceId": "t1", "type": kind, "model": "m", **cells, **more}


def dotted(value, path=""):
    """As OpenTelemetry flattens attributes."""
    if not isinstance(value, dict | list):
        return {} if value is None else {path[1:]: value}
    items = value.items() if isinstance(value, dict) else enumerate(value)
    return {k: v for key, each in items for k, v in dotted(each, f"{path}.{key}").items()}


def otlp(*attribute_sets):
    def typed(value):
        if isinstance(value, list):
            return {"arrayValue": {"values": list(map(typed, value))}}
        return {"stringValue": value}

    spans = [
        {
            "traceId": "t1",
            "spanId": f"s{n}",
            "startTimeUnixNano": "1",
            "attributes": [{"key": key, "value": typed(v)} for key, v in attributes.items()],
        }
        for n, attributes in enumerate(attribute_sets)
    ]
    return {"resourceSpans": [{"resource": {}, "scopeSpans": [{"scope": {}, "spans": spans}]}]}


def _parts(role, *parts):
    return {"role": role, "parts": list(parts)}


OPENINFERENCE_MESSAGES = [
    {"message": ASKED[0]},
    {
        "message": {
            "role": "user",
            "contents": [{"message_content": {"type": "text", "text": QUESTION}}],
        }
    },
    {
        "message": {
            "role": "model",
            "tool_calls": [{"tool_call": {"id": "c1", "function": FUNCTION}}],
        }
    },
    {"message": {"role": "tool", "content": DOCUMENT}},
]
OPENINFERENCE = {
    "openinference": {"span": {"kind": "LLM"}},
    "input": {"value": "<printed object>"},
    "llm": {
        "model_name": "m",
        "input_messages": OPENINFERENCE_MESSAGES,
        "output_messages": [{"message": {"role": "assistant", "content": ANSWER}}],
        "tools": [{"tool": {"json_schema": json.dumps(TOOL)}}],
    },
}
GEN_AI = {
    "gen_ai.operation.name": "chat",
    "gen_ai.request.model": "m",
    "gen_ai.system_instructions": json.dumps([{"type": "text", "content": SYSTEM}]),
    "gen_ai.tool.definitions": json.dumps([{"type": "function", **TOOL["function"]}]),
    "gen_ai.input.messages": json.dumps(
        [
            _parts("user", {"type": "text", "content": QUESTION}),
            _parts("assistant", {"type": "tool_call", "id": "c1", **FUNCTION}),
            _parts("tool", {"type": "tool_call_response", "id": "c1", "response": DOCUMENT}),
        ]
    ),
    "gen_ai.output.messages": json.dumps(
        [
            _parts(
                "assistant",
                {"type": "reasoning", "content": "Hm."},
                {"type": "text", "content": ANSWER},
            )
        ]
    ),
}
OPENLLMETRY = dotted(
    {
        "llm": {
            "request": {
                "type": "chat",
                "functions": [{"name": "find", "parameters": '{"type": "object"}'}],
            }
        },
        "gen_ai": {
            "request": {"model": "m"},
            "prompt": [
                *ASKED,
                {"role": "assistant", "tool_calls": [{"id": "c1", **FUNCTION}]},
                CHAT[3],
            ],
            "completion": [{"content": ANSWER, "finish_reason": "stop"}],
        },
    }
)
EVENTS = [
    {"name": "gen_ai.system.message", "attributes": {"content": SYSTEM}},
    {"name": "gen_ai.user.message", "attributes": {"content": QUESTION}},
    {"name": "gen_ai.assistant.message", "attributes": {"tool_calls": json.dumps([CALL])}},
    {"name": "gen_ai.tool.message", "attributes": {"id": "c1", "content": DOCUMENT}},
    {"name": "gen_ai.choice", "attributes": {"message": json.dumps({"content": ANSWER})}},
]
ANTHROPIC_REQUEST = {
    "model": "m",
    "system": SYSTEM,
    "tools": [{"name": "find", "input_schema": {"type": "object"}}],
    "messages": [
        ASKED[1],
        {
            "role": "assistant",
            "content": [{"type": "tool_use", "id": "c1", "name": "find", "input": ARGUMENTS}],
        },
        {
            "role": "user",
            "content": [{"type": "tool_result", "tool_use_id": "c1", "content": DOCUMENT}],
        },
    ],
}
ANTHROPIC_REPLY = {
    "role": "assistant",
    "model": "m",
    "content": [{"type": "thinking", "thinking": "Hm."}, {"type": "text", "text": ANSWER}],
    "stop_reason": "end_turn",
}
RESPONSES_INPUT = [
    ASKED[1],
    {"type": "function_call", "id": "fc", "call_id": "c1", **FUNCTION},
    {"type": "function_call_output", "call_id": "c1", "output": DOCUMENT},
]
RESPONSES_SETTINGS = {
    "model": "m",
    "instructions": SYSTEM,
    "tools": [{"type": "function", **TOOL["function"]}],
}
RESPONSES_REPLY = {
    **RESPONSES_SETTINGS,
    "object": "response",
    "status": "completed",
    "output": [
        {
            "type": "message",
            "role": "assistant",
            "content": [{"type": "output_text", "text": ANSWER}],
        }
    ],
}
_CHAT_REQUEST = {"model": "m", "messages": CHAT, "tools": [TOOL]}
_VERCEL = [
    ASKED[0],
    {"role": "user", "content": [{"type": "text", "text": QUESTION}]},
    {
        "role": "assistant",
        "content": [
            {"type": "tool-call", "toolCallId": "c1", "toolName": "find", "input": ARGUMENTS}
        ],
    },
    {
        "role": "tool",
        "content": [
            {
                "type": "tool-result",
                "toolCallId": "c1",
                "output": {"type": "text", "value": DOCUMENT},
            }
        ],
    },
]
_LANGCHAIN = [
    {"type": "system", "content": SYSTEM},
    {"lc": 1, "id": ["langchain", "HumanMessage"], "kwargs": {"content": QUESTION}},
    {"role": "assistant", "content": "", "additional_kwargs": {"tool_calls": [CALL]}},
    CHAT[3],
    {"role": "tool", "content": TOOL},
]
_SPAN = {"name": "chat", "context": {"trace_id": "t1", "span_id": "s1"}, "start_time": "0"}

# Each is the lines of a file that holds CHAT, asked with TOOL, and ANSWER.
LOGS = {
    "langfuse": [observation(_CHAT_REQUEST, completion(ANSWER))],
    "langfuse, encoded twice": [
        observation(
            json.dumps(json.dumps(ANTHROPIC_REQUEST)), json.dumps(json.dumps(ANTHROPIC_REPLY))
        )
    ],
    "langfuse, responses": [observation(RESPONSES_INPUT, RESPONSES_REPLY)],
    "langfuse, langchain": [observation(_LANGCHAIN, {"role": "assistant", "content": ANSWER})],
    "langfuse, vercel": [
        observation(
            _VERCEL, ANSWER, metadata={"attributes": {"ai.prompt.tools": [json.dumps(TOOL)]}}
        )
    ],
    "langfuse, a trace": [
        {
            "trace": {
                "id": "t1",
                "input": "q",
                "output": "a",
                "observations": [observation(None, None)],
            },
            "observations": [
                observation("q", "a", "SPAN", "o0"),
                observation(_CHAT_REQUEST, {"index": 0, "message": {"content": ANSWER}}),
            ],
        }
    ],
    "phoenix, flat": [{"span_kind": "LLM", **dotted({"attributes": OPENINFERENCE})}],
    "phoenix, a frame": [
        {
            "context.span_id": "s1",
            "span_kind": "LLM",
            "attributes.llm.input_messages": list(map(dotted, OPENINFERENCE_MESSAGES)),
            "attributes.llm.output_messages": [
                {"message.role": "assistant", "message.content": ANSWER}
            ],
            "attributes.llm.tools": [{"tool.json_schema": json.dumps(TOOL)}],
            "attributes.llm.model_name": "m",
            "attributes.retrieval.documents": None,
        }
    ],
    "phoenix, nested": [{**_SPAN, "attributes": OPENINFERENCE}],
    "otlp": [otlp({"http.route": "/ask"}, GEN_AI)],
    "otel, console": [{**_SPAN, "attributes": GEN_AI}],
    "otel, openllmetry": [{**_SPAN, "attributes": OPENLLMETRY}],
    "otel, events": [
        {
            **_SPAN,
            "attributes": {k: v for k, v in GEN_AI.items() if "messages" not in k},
            "events": EVENTS,
        }
    ],
    "otel, jaeger": [
        {
            "traceID": "t1",
            "spans": [
                {
                    "traceID": "t1",
                    "spanID": "s1",
                    "tags": [{"key": k, "value": v} for k, v in GEN_AI.items()],
                }
            ],
        }
    ],
    "batch, responses": [
        {"custom_id": "r", "body": {**RESPONSES_SETTINGS, "input": RESPONSES_INPUT}},
        {
            "custom_id": "r",
            "response": {"status_code": 200, "body": RESPONSES_REPLY},
            "error": None,
        },
    ],
    "batch, anthropic": [
        {"custom_id": "r", "params": ANTHROPIC_REQUEST},
        {"custom_id": "r", "result": {"type": "succeeded", "message": ANTHROPIC_REPLY}},
    ],
    "batch, bedrock": [
        {"recordId": "r", "modelInput": ANTHROPIC_REQUEST, "modelOutput": ANTHROPIC_REPLY}
    ],
    "a gateway's log": [
        {"input": json.dumps(_CHAT_REQUEST), "output": json.dumps(completion(ANSWER))}
    ],
    "sharegpt": [
        {
            "system": SYSTEM,
            "tools": json.dumps([TOOL["function"]]),
            "conversations": [
                {"from": "human", "value": QUESTION},
                {"from": "function_call", "value": json.dumps({"id": "c1", **FUNCTION})},
                {"from": "observation", "value": DOCUMENT},
                {"from": "gpt", "value": ANSWER},
            ],
        }
    ],
    "inspect": [
        {
            "id": 1,
            "epoch": 1,
            "input": "A solver rewrote this.",
            "target": "",
            "messages": [
                {"role": "user", "content": "attachment://a1", "source": "input", "id": "x"},
                {
                    "role": "assistant",
                    "content": "",
                    "tool_calls": [{"id": "c1", "function": "find", "arguments": ARGUMENTS}],
                },
                {**CHAT[3], "function": "find"},
                {"role": "assistant", "content": ANSWER, "source": "generate"},
            ],
            "output": {
                "model": "m",
                "choices": [{"message": {"content": ANSWER}, "stop_reason": "stop"}],
            },
            "events": [
                {
                    "event": "model",
                    "tools": [TOOL["function"]],
                    "config": {"system_message": SYSTEM},
                }
            ],
            "attachments": {"a1": QUESTION},
        }
    ],
    "promptfoo": [
        {
            "promptIdx": 0,
            "prompt": {"raw": json.dumps(_CHAT_REQUEST), "label": "{{q}}"},
            "provider": {"id": "openai:chat:m"},
            "response": {"output": ANSWER},
            "error": "Expected output to contain Eder",
        }
    ],
}
