"""What the mock chat server says when a test does not script it."""

import json
import re

_CITIES = ("Canberra", "Canberra", "Canberra", "Sydney", "Canberra")
_DESIGNERS = ("Ilse Brandt", "Paul Eder", "Karl Weiss", "Anna Roth", "Ilse Brandt", "Jon Marr")


def improvise(request, draw):
    """A short answer to a question, a longer one to anything else, and a verdict when asked."""
    task = quoted_data(request)
    if task is not None:
        return _verdict(task, request.prompt)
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


def _verdict(task, prompt):
    source = " ".join([task.get("passage", ""), *task.get("sources", ())])

    def supported(claim):
        return "yes" if _covers(source, claim) else "no"

    if "claims" in task:
        return "\n".join(
            f"{number}: {supported(claim)}" for number, claim in task["claims"].items()
        )
    if source:
        return supported(task["claim"])
    if "text" in task:
        return "\n".join(f"- {sentence}" for sentence in re.split(r"(?<=\.)\s+", task["text"]))
    if "references" in task:
        return "1" if any(_covers(task["answer"], known) for known in task["references"]) else "0"
    return "8" if prompt.endswith("0 to 10.") else "True"


def _covers(source, claim):
    return set(re.findall(r"\w+", claim.lower())) <= set(re.findall(r"\w+", source.lower()))
