"""What a server has shown that it will not take, and how a request is fitted to that."""

import re
import sys
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from samesay._llm.replies import Refused

# When an error names several, the first of these goes: it changes the sampling least.
_OPTIONAL = ("top_logprobs", "logprobs", "seed", "top_p", "temperature")
LIMIT_NAMES = ("max_tokens", "max_completion_tokens")
_NAMES_N = re.compile(r"(?<![\w\\/])n\b|n_cmpl|candidate", re.IGNORECASE)


@dataclass(frozen=True)
class Habits:
    most: int = sys.maxsize  # choices in one request
    refused: frozenset[str] = frozenset()

    def __or__(self, other: "Habits") -> "Habits":
        return Habits(min(self.most, other.most), self.refused | other.refused)

    def shape(self, body: Mapping[str, Any], count: int) -> dict[str, Any]:
        """The body to send for up to `count` choices."""
        sent = {name: value for name, value in body.items() if name not in self.refused}
        for name, other in (LIMIT_NAMES, LIMIT_NAMES[::-1]):
            if name in body and name in self.refused and other not in self.refused:
                sent[other] = body[name]
        if "logprobs" not in sent:
            sent.pop("top_logprobs", None)
        # Some servers reject any `n`, even 1.
        if min(count, self.most) > 1:
            sent["n"] = min(count, self.most)
        return sent

    def after(self, refusal: Refused, sent: Mapping[str, Any]) -> "Habits | None":
        """The habits to try next, or None if no parameter can be to blame."""
        said = str(refusal).partition(" answered ")[2]
        # A token limit changes its name once and is never dropped, since it caps the cost.
        limits = () if self.refused.intersection(LIMIT_NAMES) else LIMIT_NAMES
        suspects = [name for name in (*_OPTIONAL, *limits) if name in sent]
        if refusal.param in suspects:
            return replace(self, refused=self.refused | {str(refusal.param)})
        named = [name for name in suspects if re.search(rf"\b{name}\b", said, re.IGNORECASE)]
        if named and refusal.param != "n":
            return replace(self, refused=self.refused | {named[0]})
        if "n" not in sent:
            return None
        # Not every server says that `n` was the trouble, so one choice is always worth a try.
        stated = map(int, re.findall(r"\b\d{1,5}\b", said)) if _NAMES_N.search(said) else ()
        return replace(self, most=max((n for n in stated if 0 < n < sent["n"]), default=1))
