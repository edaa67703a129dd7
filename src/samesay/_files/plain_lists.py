"""A text file with one prompt, or one entity to ask about, on each line."""

import re
from collections.abc import Iterator

from samesay._errors import SetupError
from samesay._files.records import Record, unreadable
from samesay._files.text import Text
from samesay._limits import Limits

_REQUEST = re.compile(
    r"(who|what|when|where|which|why|how|is|are|was|were|do|does|did|can|could|tell|write|describe"
    r"|explain|name|list|give|say|summari[sz]e|translate|please) |.*[?？。:]$|\S+( \S+){2,}\.$"
    r"|(\S+ ){9}",
    re.IGNORECASE,
)


def list_records(text: Text, limits: Limits) -> Iterator[Record]:
    if "\0" in text.head:
        raise SetupError(f"{text.name} is neither text nor a format that samesay reads", "bad-file")
    top = [line.strip()[:1000] for line in text.head.splitlines()[:200] if line.strip()]
    # A few titles read like requests ("How I Met Your Mother"), so the whole list decides.
    are_prompts = 3 * sum(bool(_REQUEST.match(line)) for line in top) >= len(top)
    for number, (line, fault) in enumerate(text.lines(limits), 1):
        where = f"{text.name} line {number}"
        if fault:
            yield unreadable(line.strip(), where, fault)
        elif line.strip():
            yield Record({"prompt" if are_prompts else "entity": line.strip()}, where)
