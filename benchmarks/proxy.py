"""How much longer a caller waits through the proxy than it does for the upstream alone."""

import itertools
import random
import statistics
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from benchmarks.data import ROOT, load
from benchmarks.pages import page_parser, show, table
from benchmarks.speed import machine

sys.path.insert(0, str(ROOT / "tests"))
from callers import APIS, Caller, body, is_sample
from mock_chat import MockChat
from serving import serving, wait_until

UPSTREAM_SECONDS = 2.0
# The direct call starts this much earlier, so that the two replies are not read at once.
_LEAD_SECONDS = 0.2
_WAYS = [(api, stream) for stream in (False, True) for api in APIS]
_SHORT, _LONG, _RAG = "short_triviaqa_llama13b", "long_wikibio_gpt3", "context/ragtruth_qa"


@dataclass(frozen=True)
class Case:
    answers: str
    file: str
    flags: str
    calls: int


CASES = {
    "short": Case("Short", _SHORT, "", 12),
    "after": Case("Short", _SHORT, "--samples-after", 2),
    "long": Case("Long", _LONG, "", 12),
    "five": Case("Long", _LONG, "-n 5 --method none", 6),
    "fast": Case("Long", _LONG, "--preset fast", 6),
    "chat": Case("Long chat", "chat_real", "-n 5", 6),
    "rag": Case("From documents", _RAG, "-n 0", 6),
    "shadow": Case("Long", _LONG, "--shadow", 12),
}


class Replay:
    """The upstream gives a stored row's response as the answer, and its samples as the samples."""

    def __init__(self, rows):
        self._rows = {row["prompt"]: row for row in rows}
        self._draws = {prompt: itertools.count() for prompt in self._rows}

    def __call__(self, request, _):
        row = self._rows[request.prompt]
        if not is_sample(request):
            return row["response"]
        return row["samples"][next(self._draws[request.prompt]) % len(row["samples"])]


def timed(caller, row, api, stream, **more):
    """Seconds until the official client has its final result, and what it got."""
    started = time.perf_counter()
    seen = caller.ask(api, stream, **body(api, question=row["prompt"]), **more)
    return time.perf_counter() - started, seen


def measure(case, mock):
    stored = ({"prompt": f"Write biography {row['id']}.", **row} for row in load(case.file))
    distinct = {row["prompt"]: row for row in stored if row["response"].strip()}
    rows = random.Random(0).sample(list(distinct.values()), len(distinct))[: case.calls]
    mock.reply, pairs = Replay(rows), []
    with (
        serving("--no-cache", "--upstream", mock.url, *case.flags.split(), workers=None) as server,
        Caller(server.url) as proxied,
        Caller(mock.root) as direct,
        ThreadPoolExecutor(1) as beside,
    ):
        # The clients import what they need. The proxy gets no request before the timed ones.
        mock.latency = 0
        for way in _WAYS:
            timed(direct, rows[0], *way)
        mock.latency = UPSTREAM_SECONDS
        for row, way in zip(rows, itertools.cycle(_WAYS)):
            own = {"samesay": {"context": row["context"]}} if "context" in row else None
            alone = beside.submit(timed, direct, row, *way)
            time.sleep(_LEAD_SECONDS)
            seconds, seen = timed(proxied, row, *way, extra_body=own)
            assert seen.text == alone.result()[1].text
            pairs.append((alone.result()[0], seconds))
        wait_until(lambda: server.metric("samesay_rows_total") == len(rows))
        assert server.metric("samesay_rows_total", outcome="failed") == 0
    added = [1000 * (through - alone) for alone, through in pairs]
    ratios = [through / alone for alone, through in pairs]
    return [
        case.answers,
        f"`{case.flags}`" if case.flags else "none",
        case.calls,
        f"{statistics.median(len(row['response'].split()) for row in rows):.0f}",
        f"{statistics.median(alone for alone, _ in pairs):.2f}",
        *(f"{of(added):,.0f}" for of in (statistics.median, max)),
        *(f"{of(ratios):.2f}×" for of in (statistics.median, max)),
    ]


def main():
    parser = page_parser(__doc__)
    parser.add_argument("--cases", nargs="+", choices=CASES, default=list(CASES))
    given = parser.parse_args()
    with MockChat() as mock:
        lines = [measure(CASES[name], mock) for name in given.cases]
    header = ["Answers", "Flags", "Calls", "Words", "Direct, s", "Added, ms", "Most"]
    waits = table([*header, "Against direct", "Most"], lines)
    show("proxy", {"wait": f"{waits}\n\n{machine()}"}, write=given.publish)


if __name__ == "__main__":
    main()
