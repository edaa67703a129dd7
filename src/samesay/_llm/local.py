"""A transformers model that runs in this process."""

import threading
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from samesay._errors import RowError, SetupError, first_line, require_extra
from samesay._llm.loop import in_thread
from samesay._llm.replies import Completion, Messages, Reply, Token, make_reply

BATCH = 8
_DEFAULT_TOKENS = 512
_OWN_FIELDS = {"model", "messages", "n", "seed", "stop", "max_tokens", "logprobs", "top_logprobs"}
# Generation uses every core and torch's one random state.
_one_at_a_time = threading.Lock()


class Local:
    place = "transformers"

    def __init__(self, name: str) -> None:
        require_extra("torch", f"the local model {name}", "torch", "transformers")
        self._name = name

    def load(self) -> None:
        with _one_at_a_time:
            _load(self._name)

    async def complete(self, body: Mapping[str, Any]) -> Completion:
        abandoned = threading.Event()
        try:
            return await in_thread(self._complete, body, abandoned)
        finally:
            abandoned.set()

    def _complete(self, body: Mapping[str, Any], abandoned: threading.Event) -> Completion:
        import torch

        with _one_at_a_time, torch.inference_mode(), torch.random.fork_rng():
            tokenizer, model = _load(self._name)
            inputs = _encode(tokenizer, body["messages"]).to(model.device)
            size = inputs["input_ids"].shape[1]
            torch.manual_seed(body["seed"]) if "seed" in body else torch.seed()
            settings = _settings(body, _room(model, size))
            try:
                output = model.generate(
                    input_ids=inputs["input_ids"],
                    attention_mask=inputs["attention_mask"],
                    tokenizer=tokenizer,
                    pad_token_id=tokenizer.pad_token_id or tokenizer.eos_token_id,
                    stopping_criteria=[lambda *_, **__: abandoned.is_set()],
                    **settings,
                )
            except (MemoryError, torch.OutOfMemoryError):
                raise RowError(f"{self._name} ran out of memory", "out-of-memory") from None
            except (TypeError, ValueError) as error:
                raise SetupError(f"{self._name} cannot generate: {first_line(error)}") from None
            ends = model.generation_config.eos_token_id or tokenizer.eos_token_id
            made = output.sequences[:, 1 if model.config.is_encoder_decoder else size :].tolist()
            made = [_until(ids, ends if isinstance(ends, list) else [ends]) for ids in made]
            replies = [
                _reply(tokenizer, ids, [step[i] for step in output.logits or ()], body, settings)
                for i, ids in enumerate(made)
            ]
        return Completion(replies, size, sum(map(len, made)))


@lru_cache(maxsize=2)
def _load(name: str) -> tuple[Any, Any]:
    import torch
    import transformers

    transformers.logging.disable_progress_bar()
    try:
        config = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
        kind = "AutoModelForSeq2SeqLM" if config.is_encoder_decoder else "AutoModelForCausalLM"
        on_gpu = torch.cuda.is_available()
        model = getattr(transformers, kind).from_pretrained(
            name,
            trust_remote_code=False,
            use_safetensors=True,
            dtype="auto" if on_gpu else torch.float32,
        )
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
    except (OSError, ValueError) as error:
        raise SetupError(f"cannot load hf:{name}: {first_line(error)}", "unknown-model") from None
    return tokenizer, model.to("cuda" if on_gpu else "cpu").eval()


def _encode(tokenizer: Any, messages: Messages) -> Any:
    from jinja2 import TemplateError

    if not all(isinstance(message.get("content"), str) for message in messages):
        raise RowError("a local model takes only messages whose `content` is text")
    try:
        if tokenizer.chat_template:
            return tokenizer.apply_chat_template(
                list(messages), add_generation_prompt=True, return_dict=True, return_tensors="pt"
            )
        return tokenizer("\n\n".join(m["content"] for m in messages), return_tensors="pt")
    except (TemplateError, TypeError) as error:
        raise RowError(f"the model cannot take these messages: {first_line(error)}") from None


def _room(model: Any, size: int) -> int | None:
    """The tokens left in the model's window after the prompt."""
    window = getattr(model.config, "max_position_embeddings", None)
    if window is not None and size >= window:
        raise RowError(
            f"the prompt has {size:,} tokens, and the model takes {window:,}", "llm-refused"
        )
    return None if window is None else int(window - size)


def _settings(body: Mapping[str, Any], room: int | None) -> dict[str, Any]:
    wanted = body.get("max_tokens", _DEFAULT_TOKENS)
    settings = {
        "max_new_tokens": min(wanted, room or wanted),
        "output_logits": bool(body.get("logprobs")),
        "return_dict_in_generate": True,
    }
    if stop := body.get("stop"):
        settings["stop_strings"] = [stop] if isinstance(stop, str) else stop
    given = {name: value for name, value in body.items() if name not in _OWN_FIELDS}
    if given.get("temperature") == 0:
        return {**settings, **given, "do_sample": False, "temperature": None, "top_p": None}
    # The checkpoint's own top-k would narrow the sampling unseen.
    sampling = {"do_sample": True, "top_k": 0, "num_return_sequences": body.get("n", 1)}
    return {**settings, **sampling, **given}


def _until(ids: list[int], ends: list[int]) -> list[int]:
    return ids[: next((i for i, token in enumerate(ids) if token in ends), len(ids))]


def _reply(
    tokenizer: Any,
    ids: list[int],
    logits: list[Any],
    body: Mapping[str, Any],
    settings: Mapping[str, Any],
) -> Reply:
    whole = text = tokenizer.decode(ids, skip_special_tokens=True)
    for stop in settings.get("stop_strings", ()):
        text = text.partition(stop)[0]
    tokens: list[Token] = []
    for token, step in zip(ids, logits, strict=False):
        if token in tokenizer.all_special_ids:
            continue
        logprobs = step.float().log_softmax(-1)
        top = logprobs.topk(body.get("top_logprobs", 0)).indices.tolist()
        rivals = {tokenizer.decode([rival]): float(logprobs[rival]) for rival in reversed(top)}
        tokens.append((tokenizer.decode([token]), float(logprobs[token]), rivals))
    ran_out = text == whole and len(ids) >= settings["max_new_tokens"]
    return make_reply(text, "length" if ran_out else "stop", tokens)
