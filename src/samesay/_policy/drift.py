"""Notices when new risks no longer resemble those that a policy was fitted on."""

import math
import threading
from bisect import bisect_left, bisect_right
from collections import Counter, deque
from collections.abc import Mapping

from samesay._policy.rule import Rule, policy_risk
from samesay._results import Form, Notice, Result, rescored

# Risks are compared to this many places, so that another machine's rounding does not split a tie.
PLACES = 3
_RECENT_ROWS = 500
_FALSE_ALARM = 0.001
_SMALLEST_GAP = 0.1


class DriftWatcher:
    """A two-sample Kolmogorov-Smirnov test for each form, on all rows and on the latest."""

    def __init__(self, rules: Mapping[Form, Rule], level: str, recipe: int) -> None:
        self._level, self._recipe = level, recipe
        self._counts = {form: _RiskCounts(rule) for form, rule in rules.items()}
        self._lock = threading.Lock()

    def add(self, result: Result) -> None:
        result = rescored(result, self._recipe)
        risk = policy_risk(self._level, result)
        if risk is not None and result.form in self._counts:
            with self._lock:
                self._counts[result.form].add(risk)

    def notice(self) -> Notice | None:
        with self._lock:
            found = [(form, counts.drift()) for form, counts in self._counts.items()]
        changes = [f"{form} answers score {change}" for form, change in found if change]
        if not changes:
            return None
        return Notice(
            "drift",
            f"scores have drifted: {'; '.join(changes)}. The policy's bound may no longer hold: "
            "label recent rows and calibrate again",
        )


class _RiskCounts:
    def __init__(self, rule: Rule) -> None:
        self._rule = rule
        self._usual = Counter(map(self._bin, rule.usual_risks))
        self._all: Counter[int] = Counter()
        self._recent: deque[int] = deque(maxlen=_RECENT_ROWS)

    def add(self, risk: float) -> None:
        bin_ = self._bin(round(risk, PLACES))
        self._all[bin_] += 1
        self._recent.append(bin_)

    def drift(self) -> str | None:
        if not self._recent:
            return None
        return self._test(Counter(self._recent)) or self._test(self._all)

    def _bin(self, risk: float) -> int:
        """There is one bin for each calibration quantile, and one for each gap between them."""
        usual = self._rule.usual_risks
        return bisect_left(usual, risk) + bisect_right(usual, risk)

    def _test(self, seen: Counter[int]) -> str | None:
        rows, points = seen.total(), self._usual.total()
        gap = widest = 0.0
        for bin_ in sorted(seen.keys() | self._usual.keys()):
            gap += self._usual[bin_] / points - seen[bin_] / rows
            widest = max(widest, gap, key=abs)
        critical = math.sqrt(math.log(2 / _FALSE_ALARM) / 2 * (1 / rows + 1 / self._rule.rows))
        # The quantiles approximate the calibration rows' distribution to within half a step.
        if abs(widest) <= max(critical + 0.5 / points, _SMALLEST_GAP):
            return None
        return (
            f"{'higher' if widest > 0 else 'lower'} than when the policy was fitted "
            f"(the distributions are {abs(widest):.0%} apart over {rows:,} rows)"
        )
