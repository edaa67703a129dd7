"""Which of a row's columns are which of samesay's fields."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from functools import lru_cache

from samesay._errors import RowError, unknown

# A field's own name wins. Otherwise exactly one of its other names may be present.
OTHER_NAMES = {
    "id": (),
    "prompt": ("prompts", "messages", "input", "query", "instruction", "user_input"),
    "question": ("questions",),
    "response": ("answer", "output", "completion", "generation", "prediction", "reply",
                 "model_answer", "model_response", "model_output", "llm_response", "llm_output",
                 "generated_text", "most_likely_answer"),
    "samples": ("sampled_responses", "responses", "generations", "completions", "outputs",
                "sampled_answers", "sampled_passages", "generated_texts"),
    "claims": (),
    "logprobs": (),
    "sample_info": (),
    "references": ("reference", "reference_answer", "reference_answers", "gold", "gold_answer",
                   "gold_answers", "ground_truth", "target", "expected", "expected_answer",
                   "correct_answer"),
    "correct": ("is_correct",),
    "sample_correct": (),
    "claim_labels": (),
    "factuality": (),
}  # fmt: skip
FIELDS = tuple(OTHER_NAMES)

_KNOWN = {*FIELDS, *(name for names in OTHER_NAMES.values() for name in names), "answers", "entity"}
_STEMS = "sample|samples|sampled_response|sampled_answer|response|answer|generation|completion|output|gen"  # noqa: E501
_NUMBERED = re.compile(rf"({_STEMS})_?(\d{{1,6}})")

# The columns behind each field. Only `samples` can have several.
Sources = dict[str, tuple[str, ...]]


@lru_cache(maxsize=4096)
def normal(name: str) -> str:
    """`Sampled Responses` and `sampledResponses` are both `sampled_responses`."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name)
    return re.sub(r"[\W_]+", "_", words).strip("_").lower()


def is_known(name: str) -> bool:
    return normal(name) in _KNOWN or bool(_NUMBERED.fullmatch(normal(name)))


def check_fields(columns: Mapping[str, str]) -> None:
    for field in columns:
        if field not in FIELDS:
            raise unknown("field in --column", field, FIELDS)


@lru_cache(maxsize=256)
def usual_sources(
    names: tuple[str, ...], lists: frozenset[str], settled: frozenset[str]
) -> Sources:
    """The sources, by their usual names, of the fields not `settled`. `lists` hold lists."""
    sources: Sources = {}
    for field in (field for field in FIELDS if field not in settled):
        found = [field] if field in names else [name for name in names if normal(name) == field]
        found = found or _by_other_name(field, names, lists)
        if len(found) > 1 and field in ("response", "samples"):
            raise _ambiguous(field, found)
        if found:
            sources[field] = (found[0],)
    if "samples" not in {*sources, *settled} and (numbered := _numbered(names)):
        sources["samples"] = numbered
    if "samples" not in {*sources, *settled}:
        for name in (name for name in lists if normal(name) == "answers"):
            if "response" in {*sources, *settled}:
                raise RowError(
                    f"`{name}` may hold samples or gold answers: pass --column samples={name} "
                    f"or --column references={name}",
                    "ambiguous",
                )
    return sources


def _by_other_name(field: str, names: Collection[str], lists: frozenset[str]) -> list[str]:
    present = {normal(name): name for name in names}
    found = [present[name] for name in OTHER_NAMES[field] if name in present]
    # To UQLM, `responses` is the one answer to judge; to most others it is the samples.
    is_uqlm = {"responses", "sampled_responses"} <= present.keys()
    if is_uqlm and field in ("response", "samples"):
        return [present["responses" if field == "response" else "sampled_responses"]]
    # A list of right answers is what NQ-open and its kin call `answer`.
    gold = [present["answer"]] if present.get("answer") in lists else []
    if field == "response":
        return [name for name in found if name not in lists]
    if field == "samples":
        return found or [present[n] for n in OTHER_NAMES["response"][1:] if present.get(n) in lists]
    return found + gold if field == "references" else found


def _numbered(names: Collection[str]) -> tuple[str, ...]:
    series: dict[str, list[tuple[int, str]]] = defaultdict(list)
    for name in names:
        if match := _NUMBERED.fullmatch(normal(name)):
            series[match[1]].append((int(match[2]), name))
        elif normal(name) == "sample" and f"{name}.1" in names:
            series["sample"].append((-1, name))
    if len(series) > 1:
        patterns = [re.sub(r"\d+\W*$", "*", columns[-1][1]) for columns in series.values()]
        raise _ambiguous("samples", patterns)
    return tuple(name for columns in series.values() for _, name in sorted(columns))


def _ambiguous(field: str, names: Collection[str]) -> RowError:
    listed = " and ".join(f"`{name}`" for name in names)
    return RowError(
        f"{listed} could each be the {field}: choose with --column {field}=NAME", "ambiguous"
    )
