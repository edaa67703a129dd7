"""What the mock chat server says when a test does not script it."""

import json
import re

_CITIES = ("Canberra", "Canberra", "Canberra", "Sydney", "Canberra")
_DESIGNERS = ("Ilse Brandt", "Paul Eder", "Karl Weiss", "Anna Roth", "Ilse Brandt", "Jon Marr")


def improvise(request, draw):
    """A short answer to a question, a longer one to anything else, and a verdict when asked."""
    task = quoted_data(request)
    if task is not None:
        return _verdict(task)
    if request.prompt.rstrip().endswith(("?", "A:", "Answer:")):
        return f"{_CITIES[draw % len(_CITIES)]}."
    return (
        "The Tarn bridge opened in 1958. It is 412 m long. "
        f"It was designed by {_DESIGNERS[draw % len(_DESIGNERS)]}."
    )


def quoted_data(request):
    """The JSON object in which samesay quotes the text under judgement, if there is one."""
    found = re.search(r"^\{$.*^\}$", request.prompt, re.DOTALL | re.MULTILINE)
    try:
        return json.loads(found[0]) if found else None
    except ValueError:
        return None


def _verdict(task):
    if "claims" in task:
        source = json.dumps({**task, "claims": None}, ensure_ascii=False)
        lines = (
            f"{number}: {'yes' if _covers(source, claim) else 'no'}"
            for number, claim in task["claims"].items()
        )
        return "\n".join(lines)
    if "text" in task:
        return "\n".join(f"- {sentence}" for sentence in re.split(r"(?<=\.)\s+", task["text"]))
    if "references" in task:
        return "10" if any(_covers(task["answer"], known) for known in task["references"]) else "0"
    if "claim to rate" in task:
        return "8"
    return "True"


def _covers(source, claim):
    return set(re.findall(r"\w+", claim.lower())) <= set(re.findall(r"\w+", source.lower()))
