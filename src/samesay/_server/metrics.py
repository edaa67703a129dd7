"""What `/metrics` reports. No label is ever taken from a request's text."""

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from samesay._results import Result, Usage

_SECONDS = (0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100, 300)
_RISKS = tuple(tenth / 10 for tenth in range(1, 11))


class Metrics:
    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self.requests = Counter(
            "samesay_requests", "Finished requests.", ["route", "status"], registry=registry
        )
        self.seconds = Histogram(
            "samesay_request_seconds",
            "Time from a request's arrival to the end of its reply.",
            ["route"],
            buckets=_SECONDS,
            registry=registry,
        )
        self.accepted = Gauge(
            "samesay_requests_accepted",
            "Requests that hold a place in the queue.",
            registry=registry,
        )
        self.running = Gauge("samesay_rows_running", "Rows being scored now.", registry=registry)
        self.drift = Gauge(
            "samesay_drift", "1 while risks differ from those of the policy.", registry=registry
        )
        self.shadow_pending = Gauge(
            "samesay_shadow_pending", "Shadow checks that are under way.", registry=registry
        )
        self.shadow_dropped = Counter(
            "samesay_shadow_dropped", "Shadow checks dropped under overload.", registry=registry
        )
        self.unchecked = Counter(
            "samesay_unchecked", "Replies passed on unchecked.", ["reason"], registry=registry
        )
        self.log_failures = Counter(
            "samesay_log_failures", "Rows that --log could not write.", registry=registry
        )
        self._sample_requests = Counter(
            "samesay_sample_requests", "Requests sent upstream for samples.", registry=registry
        )
        self._sample_tokens = Counter(
            "samesay_sample_tokens", "Tokens spent on samples.", ["kind"], registry=registry
        )
        self._rows = Counter("samesay_rows", "Results given.", ["outcome"], registry=registry)
        self._decisions = Counter(
            "samesay_decisions", "What the policy decided.", ["action"], registry=registry
        )
        self._risk = Histogram(
            "samesay_risk", "The risks given.", ["form"], buckets=_RISKS, registry=registry
        )

    def spend(self, usage: Usage) -> None:
        self._sample_requests.inc(usage.requests)
        self._sample_tokens.labels("prompt").inc(usage.prompt_tokens)
        self._sample_tokens.labels("completion").inc(usage.completion_tokens)

    def count(self, result: Result) -> None:
        if result.risk is None:
            self._rows.labels("failed" if result.error else "unscored").inc()
        else:
            self._rows.labels("scored").inc()
            self._risk.labels(result.form).observe(result.risk)
        if result.decision:
            self._decisions.labels(result.decision.action).inc()
