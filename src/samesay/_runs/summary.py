"""What a run says when it ends."""

import time
from collections import Counter
from collections.abc import Iterator, Mapping
from datetime import timedelta
from typing import Any


class Summary:
    """Counts by kind, with the first example of each, so its size does not grow with the run."""

    def __init__(self, threshold: float | None = None) -> None:
        self.rows = self.failed = self.above = 0
        self._threshold = threshold
        self._started = time.monotonic()
        self._risks, self._total_risk = 0, 0.0
        self._worst = (-1.0, "")
        self._actions: Counter[str] = Counter()
        self._notices: Counter[tuple[str, str]] = Counter()
        self._examples: dict[tuple[str, str], str] = {}

    def add(self, result: Mapping[str, Any], where: str) -> None:
        self.rows += 1
        if (risk := result["risk"]) is not None:
            self._risks += 1
            self._total_risk += risk
            self._worst = max(self._worst, (risk, where), key=lambda pair: pair[0])
            self.above += self._threshold is not None and risk > self._threshold
        if result["decision"]:
            self._actions[result["decision"]["action"]] += 1
        notices = {("warning", w["code"]): f"{where}: {w['message']}" for w in result["warnings"]}
        if error := result["error"]:
            self.failed += 1
            notices["error", error["code"]] = error["message"]
        for kind, example in notices.items():
            self._notices[kind] += 1
            self._examples.setdefault(kind, example)

    def lines(self) -> Iterator[str]:
        seconds = time.monotonic() - self._started
        took = f"{seconds:.1f} s" if seconds < 100 else timedelta(seconds=round(seconds))
        failed = f", {self.failed:,} failed" if self.failed else ""
        yield f"scored {counted(self.rows - self.failed)} in {took}{failed}"
        if self._risks > 1:
            mean, (worst, where) = self._total_risk / self._risks, self._worst
            yield f"  risk: mean {mean:.2f}, highest {worst:.2f} ({where})"
        if self._actions:
            yield "  decisions: " + ", ".join(f"{n:,} {a}" for a, n in self._actions.most_common())
        for (level, code), count in sorted(self._notices.items()):
            first = "first " if count > 1 else ""
            yield f"  {level} {code} on {counted(count)}, {first}at {self._examples[level, code]}"
        if self.above:
            yield f"  risk is above {self._threshold} on {counted(self.above)}"


def counted(rows: int) -> str:
    return f"{rows:,} row" + "s" * (rows != 1)
