"""Time and memory beside UQLM and SelfCheckGPT; one row alone; reruns; start-up; and growth."""

import json
import platform
import random
import statistics
import subprocess
import sys
import tempfile
from collections import defaultdict
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.data import OUT, ROOT, load
from benchmarks.pages import page_parser, show, table
from benchmarks.processes import Bench, Row, Run, total

FILES = {"long": "long_wikibio_gpt3", "short": "short_triviaqa_llama13b"}
SAMPLES = 10


def draw(form: str, count: int, samples: int = SAMPLES) -> list[Row]:
    """Seeded, and a larger draw begins with the rows of a smaller one."""
    rows = load(FILES[form])
    kept = ("prompt", "response", "claims")
    return [
        {
            **{key: row[key] for key in kept if key in row},
            "samples": [text or "" for text in row["samples"][:samples]],
        }
        for row in (rows[place] for place in places(form, count))
    ]


def places(form: str, count: int) -> list[int]:
    order = list(range(len(load(FILES[form]))))
    random.Random(0).shuffle(order)
    return order[:count]


def spare(form: str) -> list[Row]:
    """Rows that no timed draw reaches, for warming up and for choosing a peer's batch size."""
    rows = draw(form, len(load(FILES[form])))
    return [{**rows[-1], "claims": rows[-1]["claims"][:2]}] if form == "long" else rows[-5:]


class Peak:
    """The best rate of a large matrix product so far, in each precision."""

    def __init__(self) -> None:
        self.best: dict[str, float] = defaultdict(float)

    def measure(self) -> None:
        printed = subprocess.check_output([sys.executable, "-m", "benchmarks.peak"], cwd=ROOT)
        for precision, rate in json.loads(printed).items():
            self.best[precision] = max(self.best[precision], rate)

    def share(self, operations: float, seconds: float, precision: str = "int8") -> str:
        return f"{operations / seconds / self.best[precision]:.0%}" if operations else "no model"


@dataclass
class SetUp:
    name: str
    form: str
    rows: list[Row]
    options: dict[str, Any] = field(default_factory=dict)
    runs: list[Run] = field(default_factory=list)

    @property
    def seconds_a_row(self) -> list[float]:
        return [run.seconds / len(self.rows) for run in self.runs]


def set_ups(form: str, rows: list[Row]) -> list[SetUp]:
    made = [
        SetUp("`default`", form, rows),
        SetUp("`--method none`", form, rows, {"method": "none"}),
        SetUp("`fast`", form, rows, {"preset": "fast"}),
    ]
    if form == "long":
        unsplit = [{key: row[key] for key in row if key != "claims"} for row in rows]
        made.insert(1, SetUp("`default`, own claims", form, unsplit))
    whole = draw(form, len(load(FILES[form])) - len(spare(form)))
    if form == "short":
        made.append(SetUp("`default`, the whole file", form, whole))
    return [*made, SetUp("`fast`, the whole file", form, whole, {"preset": "fast"})]


class Race:
    """samesay and its peers on rows of one form, in turn, so that the machine's drift cancels.

    In each round the peers score their next part of the rows, and samesay scores all of them.
    """

    def __init__(self, bench: Bench, peak: Peak, form: str, rows: list[Row]) -> None:
        self.bench, self.peak, self.form, self.rows = bench, peak, form, rows
        self.ours, self.warm_up = set_ups(form, rows), spare(form)
        self.about: dict[str, dict[str, Any]] = {}
        self.uqlm: list[Run] = []
        # SelfCheckGPT scores the first row of each part. Beside it is UQLM's time on that row.
        self.selfcheck: list[tuple[Run, Run]] = []

    def run(self, python: str | None, rounds: int) -> None:
        tools = ["uqlm", "selfcheckgpt"][: 2 if self.form == "long" else 1] if python else []
        command = [python, "-P", str(ROOT / "benchmarks" / "peer_worker.py")]
        start = partial(self.bench.worker, command, form=self.form, warm_up=self.warm_up)
        with ExitStack() as stack:
            peers = {tool: stack.enter_context(start(tool=tool)) for tool in tools}
            self.about = {tool: peer.about for tool, peer in peers.items()}
            for number in range(rounds):
                first, end = (len(self.rows) * n // rounds for n in (number, number + 1))
                part = self.rows[first:end]
                if "selfcheckgpt" in peers:
                    self.uqlm.append(peers["uqlm"].score(part[:1]))
                    self.selfcheck.append((peers["selfcheckgpt"].score(part[:1]), self.uqlm[-1]))
                    part = part[1:]
                if peers and part:
                    self.uqlm.append(peers["uqlm"].score(part))
                for one in self.ours:
                    one.runs.append(self.bench.score(one.rows, one.options, self.warm_up))
                self.peak.measure()

    def lines(self) -> list[list[object]]:
        count, lines = len(self.rows), []

        def line(rows: int, name: str, seconds: list[float], rival: float, work: Run) -> None:
            precision = "int8" if name.startswith("`") else "fp32"
            lines.append(
                [
                    f"{rows} {self.form}",
                    name,
                    spread([each / rows for each in seconds]),
                    spread([rival / each for each in seconds], "×") if rival else "not run",
                    f"{work.tokens / rows:,.0f}",
                    self.peak.share(work.operations, statistics.median(seconds), precision),
                    f"{work.megabytes:,.0f}",
                ]
            )

        uqlm = total(self.uqlm) if self.uqlm else Run(0)
        if self.uqlm:
            name = "UQLM {version}, batch size {batch_size}".format(**self.about["uqlm"])
            line(count, name, [uqlm.seconds], uqlm.seconds, uqlm)
        if self.selfcheck:
            own, rival = map(total, zip(*self.selfcheck, strict=True))
            name = "SelfCheckGPT {version}, NLI".format(**self.about["selfcheckgpt"])
            line(len(self.selfcheck), name, [own.seconds], rival.seconds, own)
        for one in self.ours:
            larger = size(one.rows) / size(self.rows) if len(one.rows) != count else 1
            seconds = [run.seconds for run in one.runs]
            work = max(one.runs, key=lambda run: run.megabytes)
            line(len(one.rows), one.name, seconds, uqlm.seconds * larger, work)
        return lines


def size(rows: list[Row]) -> int:
    """What UQLM's time follows: the characters of its pairs in long rows, or else the rows."""
    if "claims" not in rows[0]:
        return len(rows)
    pairs = ((claim, text) for row in rows for claim in row["claims"] for text in row["samples"])
    return sum(len(claim) + len(text) for claim, text in pairs)


def presets_table(races: list[Race], peak: Peak) -> str:
    header = ["Rows", "Set-up", "Seconds a row", "Against UQLM", "Tokens judged a row"]
    lines = [line for race in races for line in race.lines()]
    int8, fp32 = (f"{peak.best[precision] / 1e9:.0f}" for precision in ("int8", "fp32"))
    return (
        f"{table([*header, 'Share of the peak', 'Peak MB'], lines)}\n\n{machine()} Its matrix "
        f"peak was {int8} × 10⁹ operations a second in int8, and {fp32} × 10⁹ in fp32."
    )


def save(races: list[Race]) -> None:
    """For benchmarks.risk.page, which plots quality against time."""
    timings, uqlm = [], {}
    for race in races:
        for one in race.ours:
            if one.name in ("`default`", "`fast`"):
                timing = {"preset": one.name.strip("`"), "form": one.form, "claims_given": True}
                timings.append({**timing, "seconds_a_row": statistics.median(one.seconds_a_row)})
        names, count = race.uqlm[0].scores, len(race.rows)
        uqlm[race.form] = {
            "rows": count,
            "seconds_a_row": total(race.uqlm).seconds / count,
            "scores": {name: [s for run in race.uqlm for s in run.scores[name]] for name in names},
        }
    OUT.mkdir(exist_ok=True)
    saved = json.dumps({"presets": timings, "uqlm": uqlm}, indent=2)
    (OUT / "speed.json").write_text(saved, encoding="utf-8")


def alone_table(bench: Bench, peak: Peak, count: int) -> str:
    drawn = random.Random(0).sample(load("chat_real"), count + 1)
    warm_up, *rows = ({key: row[key] for key in ("prompt", "response", "samples")} for row in drawn)
    with bench.checker({"recipe": 1}, [warm_up]) as old, bench.checker({}, [warm_up]) as new:
        turns = [(old.score([row]), new.score([row])) for row in rows]
    peak.measure()
    recipes = list(zip(*turns, strict=True))
    lines = [
        [
            f"Recipe {number}",
            spread([run.seconds for run in runs]),
            f"{(whole := total(runs)).seconds / total(recipes[0]).seconds:.2f}",
            f"{whole.tokens / count:,.0f}",
            peak.share(whole.operations, whole.seconds),
        ]
        for number, runs in enumerate(recipes, 1)
    ]
    header = [f"{count} rows", "Seconds a row", "Of recipe 1's total time", "Tokens judged a row"]
    return table([*header, "Share of the peak"], lines)


def rerun_table(bench: Bench, count: int, repeats: int) -> str:
    source, cache = bench.file_of(draw("long", count)), bench.empty_cache()
    cold, *warm = (bench.command("score", source, cache=cache) for _ in range(1 + repeats))
    lines = [
        [
            name,
            spread([run.seconds for run in runs]),
            spread([cold.seconds / run.seconds for run in runs], "×"),
            f"{total(runs).megabytes:,.0f}",
        ]
        for name, runs in (("Cold", [cold]), ("Warm", warm))
    ]
    return table(
        [f"`samesay score`, {count} long rows", "Seconds", "Against cold", "Peak MB"], lines
    )


def start_table(bench: Bench, first: Run, repeats: int) -> str:
    source, lines = bench.file_of(draw("short", 1)), []
    for name, arguments in (
        ("`samesay --help`", ["--help"]),
        ("`samesay score`, one short row", ["score", source]),
        ("The same with `--preset fast`", ["score", source, "--preset", "fast"]),
    ):
        runs = [bench.command(*arguments) for _ in range(repeats)]
        lines.append([name, spread([run.seconds for run in runs]), f"{total(runs).megabytes:,.0f}"])
    name = "The first `samesay score`, which builds the graphs and the word vectors"
    lines.append([name, spread([first.seconds]), f"{first.megabytes:,.0f}"])
    return table(["Whole process", "Seconds", "Peak MB"], lines)


def scaling_table(bench: Bench, unit: int) -> str:
    """`unit` long rows stand for the small size of each input."""
    many = draw("long", 100, samples=20)
    first = many[0]
    # The data has 20 samples a row, so larger rows borrow the samples and claims of others.
    samples = [sample for row in many for sample in row["samples"]]
    claims = [claim for row in many for claim in row["claims"]]

    def with_claims(count: int) -> list[Row]:
        own = claims[:count]
        return [{"response": " ".join(own), "claims": own, "samples": first["samples"][:SAMPLES]}]

    lines = []
    for name, form, counts, make in (
        ("Short rows", "short", (10 * unit, 100 * unit), lambda n: draw("short", n)),
        ("Long rows", "long", (unit, 10 * unit), lambda n: draw("long", n)),
        (f"Samples of {unit} long rows", "long", (2, 20), lambda n: draw("long", unit, n)),
        ("Samples of a long row", "long", (20, 200), lambda n: [{**first, "samples": samples[:n]}]),
        ("Claims of a long row", "long", (3, 30, 300), with_claims),
    ):
        seconds = [bench.score(make(n), {"form": form}, spare(form)).seconds for n in counts]
        for step in range(1, len(counts)):
            small, large = seconds[step - 1 : step + 1]
            grown = f"{counts[step - 1]} to {counts[step]}"
            lines.append([name, grown, f"{small:.2f} to {large:.2f}", f"{large / small:.1f}×"])
    return table(["Input", "Count", "Seconds", "Growth"], lines)


def spread(values: list[float], unit: str = "") -> str:
    def digits(value: float) -> str:
        return f"{value:,.0f}" if value >= 100 else f"{value:#.3g}"

    middle = digits(statistics.median(values)) + unit
    return f"{middle} ({digits(min(values))} to {digits(max(values))})" if values[1:] else middle


def machine() -> str:
    from samesay._models import available_cores

    about = Path("/proc/cpuinfo")
    lines = about.read_text(encoding="utf-8").splitlines() if about.exists() else []
    names = [line.partition(":")[2].strip() for line in lines if line.startswith("model name")]
    processor = names[0] if names else platform.machine()
    return f"Measured on {available_cores()} cores of {processor}, {platform.system()}."


def main() -> None:
    parser = page_parser(__doc__)
    parts = ["presets", "alone", "rerun", "start", "scaling"]
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--peers-python", help="the Python that has uqlm and selfcheckgpt")
    parser.add_argument("--long-rows", type=int, default=18)
    parser.add_argument("--short-rows", type=int, default=120)
    parser.add_argument("--chat-rows", type=int, default=10)
    parser.add_argument("--rerun-rows", type=int, default=100)
    parser.add_argument("--scaling-rows", type=int, default=3)
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    counts = {"long": arguments.long_rows, "short": arguments.short_rows}
    if arguments.rounds > min(counts.values()):
        parser.error("every round needs a row")
    report = partial(show, "speed", write=arguments.publish)

    subprocess.run([sys.executable, "-m", "samesay", "download"], check=True, capture_output=True)
    with tempfile.TemporaryDirectory() as folder:
        bench, peak = Bench(Path(folder)), Peak()
        first = bench.command("score", bench.file_of(draw("short", 1)))
        if "presets" in arguments.only:
            races = [Race(bench, peak, form, draw(form, count)) for form, count in counts.items()]
            for race in races:
                race.run(arguments.peers_python, arguments.rounds)
            report({"presets": presets_table(races, peak)})
            if arguments.peers_python:
                save(races)
        if "alone" in arguments.only:
            report({"alone": alone_table(bench, peak, arguments.chat_rows)})
        if "rerun" in arguments.only:
            report({"rerun": rerun_table(bench, arguments.rerun_rows, arguments.rounds)})
        if "start" in arguments.only:
            report({"start": start_table(bench, first, arguments.rounds)})
        if "scaling" in arguments.only:
            report({"scaling": scaling_table(bench, arguments.scaling_rows)})


if __name__ == "__main__":
    main()
