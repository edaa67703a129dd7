"""Time and memory of each preset beside UQLM, start-up, and how time grows with the input."""

import argparse
import json
import os
import platform
import random
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.data import OUT, ROOT, load
from benchmarks.pages import show, table

Row = dict[str, Any]

FILES = {"long": "long_wikibio_gpt3", "short": "short_triviaqa_llama13b"}
SAMPLES = 10
SAMESAY = [sys.executable, "-m", "samesay"]


@dataclass(frozen=True)
class Run:
    seconds: float
    megabytes: float
    output: str


class Bench:
    """Runs commands with the models on disk and their graphs built, but no result cached."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.cache = folder / "cache"

    def run(self, command: list[str], stdin: str = "") -> Run:
        for stored in self.cache.glob("results.sqlite*"):
            stored.unlink()
        (self.folder / "stdin").write_text(stdin, encoding="utf-8")
        with (self.folder / "stdin").open() as source, tempfile.TemporaryFile("w+") as errors:
            start = time.perf_counter()
            process = subprocess.Popen(
                command,
                stdin=source,
                stdout=subprocess.PIPE,
                stderr=errors,
                text=True,
                cwd=ROOT,
                env={**os.environ, "SAMESAY_CACHE": str(self.cache)},
            )
            output = process.stdout.read()
            _, status, usage = os.wait4(process.pid, 0)
            seconds = time.perf_counter() - start
            if status:
                errors.seek(0)
                raise SystemExit(f"{' '.join(command)} failed:\n{errors.read()}")
        bytes_a_unit = 1 if sys.platform == "darwin" else 1024
        return Run(seconds, usage.ru_maxrss * bytes_a_unit / 1e6, output)

    def score(self, rows: list[Row], form: str, preset: str = "default") -> Run:
        """The time is that of scoring alone, after loading and one small row, as for UQLM."""
        warm_up = {
            "response": "The tower is red. It was built in 1901.",
            "samples": ["It is a blue tower from 1921.", "The tower dates from 1901. It is tall."],
        }
        job = {"options": {"preset": preset, "form": form}, "warm_up": [warm_up], "rows": rows}
        run = self.run([sys.executable, "-m", "benchmarks.speed_worker"], json.dumps(job))
        return Run(float(run.output), run.megabytes, "")


def draw(form: str, count: int, samples: int = SAMPLES) -> list[Row]:
    """Seeded, and a larger draw begins with the rows of a smaller one."""
    rows = load(FILES[form])
    kept = ("prompt", "response", "claims")
    return [
        {**{key: row[key] for key in kept if key in row}, "samples": row["samples"][:samples]}
        for row in (rows[place] for place in places(form, count))
    ]


def places(form: str, count: int) -> list[int]:
    order = list(range(len(load(FILES[form]))))
    random.Random(0).shuffle(order)
    return order[:count]


def time_uqlm(bench: Bench, python: str, form: str, rows: list[Row]) -> dict[str, Any]:
    source, output = bench.folder / "rows.jsonl", bench.folder / "uqlm.json"
    source.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    driver = [python, "-P", str(ROOT / "benchmarks" / "uqlm_driver.py")]
    run = bench.run([*driver, str(source), "--form", form, "-o", str(output)])
    result = json.loads(output.read_text(encoding="utf-8"))
    return {
        "version": result["uqlm"],
        "batch_size": result["batch_size"],
        "rows": len(rows),
        "seconds_a_row": result["seconds"] / len(rows),
        "megabytes": run.megabytes,
        "scores": result["scores"],
    }


def time_presets(
    bench: Bench, rows: dict[str, list[Row]], presets: list[str], repeats: int
) -> list[dict[str, Any]]:
    unsplit = [{key: row[key] for key in row if key != "claims"} for row in rows["long"]]
    cases = [(preset, form, True, rows[form]) for form in FILES for preset in presets]
    cases += [("default", "long", False, unsplit)] * ("default" in presets)
    timings = []
    for preset, form, given, scored in cases:
        is_slow = preset == "thorough"
        scored = scored[: max(2, len(scored) // 5)] if is_slow else scored
        runs = [bench.score(scored, form, preset) for _ in range(1 if is_slow else repeats)]
        each = [run.seconds / len(scored) for run in runs]
        timings.append(
            {
                "preset": preset,
                "form": form,
                "claims_given": given,
                "rows": len(scored),
                "seconds_a_row": statistics.median(each),
                "repeats": each,
                "megabytes": max(run.megabytes for run in runs),
            }
        )
    return timings


def presets_table(timings: list[dict[str, Any]], uqlm: dict[str, Any]) -> str:
    lines = []
    for form in FILES:
        rival = uqlm.get(form)
        if rival:
            name = f"UQLM {rival['version']}, batch size {rival['batch_size']}"
            cells = [spread([rival["seconds_a_row"]]), "1×", f"{rival['megabytes']:,.0f}"]
            lines.append([f"{rival['rows']} {form}", name, *cells])
        for timing in (timing for timing in timings if timing["form"] == form):
            name = f"`{timing['preset']}`" + ("" if timing["claims_given"] else ", own claims")
            ratios = [rival["seconds_a_row"] / each for each in timing["repeats"]] if rival else []
            lines.append(
                [
                    f"{timing['rows']} {form}",
                    name,
                    spread(timing["repeats"]),
                    spread(ratios, "×") if rival else "not run",
                    f"{timing['megabytes']:,.0f}",
                ]
            )
    header = ["Rows", "Set-up", "Seconds a row", "Against UQLM", "Peak MB"]
    return f"{table(header, lines)}\n\n{machine()}"


def start_table(bench: Bench, first: Run, repeats: int) -> str:
    row = json.dumps(draw("short", 1)[0]) + "\n"
    lines = []
    for name, arguments in (
        ("`samesay --help`", ["--help"]),
        ("`samesay score`, one short row", ["score", "-"]),
        ("The same with `--preset fast`", ["score", "-", "--preset", "fast"]),
    ):
        runs = [bench.run([*SAMESAY, *arguments], row) for _ in range(repeats + 2)]
        peak = max(run.megabytes for run in runs)
        lines.append([name, spread([run.seconds for run in runs]), f"{peak:,.0f}"])
    name = "The first `samesay score`, which builds the graphs"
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
    for name, form, sizes, make in (
        ("Short rows", "short", (10 * unit, 100 * unit), lambda n: draw("short", n)),
        ("Long rows", "long", (unit, 10 * unit), lambda n: draw("long", n)),
        (f"Samples of {unit} long rows", "long", (2, 20), lambda n: draw("long", unit, n)),
        ("Samples of a long row", "long", (20, 200), lambda n: [{**first, "samples": samples[:n]}]),
        ("Claims of a long row", "long", (3, 30, 300), with_claims),
    ):
        seconds = [bench.score(make(size), form).seconds for size in sizes]
        for step in range(1, len(sizes)):
            small, large = seconds[step - 1 : step + 1]
            grown = f"{sizes[step - 1]} to {sizes[step]}"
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
    parser = argparse.ArgumentParser(description=__doc__)
    parts = ["uqlm", "presets", "start", "scaling"]
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--uqlm-python", help="time UQLM afresh; otherwise its last timing serves")
    parser.add_argument("--presets", nargs="+", default=["fast", "default", "thorough"])
    parser.add_argument("--long-rows", type=int, default=20)
    parser.add_argument("--short-rows", type=int, default=150)
    parser.add_argument("--scaling-rows", type=int, default=3)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--publish", action="store_true")
    arguments = parser.parse_args()
    rows = {"long": draw("long", arguments.long_rows), "short": draw("short", arguments.short_rows)}
    OUT.mkdir(exist_ok=True)
    kept = OUT / "speed-uqlm.json"
    report = partial(show, "speed", write=arguments.publish)

    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder))
        if arguments.uqlm_python and "uqlm" in arguments.only:
            fresh = {
                form: time_uqlm(bench, arguments.uqlm_python, form, rows[form]) for form in rows
            }
            kept.write_text(json.dumps(fresh, indent=2), encoding="utf-8")
        stored = json.loads(kept.read_text(encoding="utf-8")) if kept.exists() else {}
        uqlm = {
            form: timing for form, timing in stored.items() if timing["rows"] == len(rows[form])
        }
        if arguments.only == ["uqlm"]:
            print(presets_table([], uqlm))
            return
        subprocess.run([*SAMESAY, "download"], check=True, capture_output=True)
        first = bench.run([*SAMESAY, "score", "-"], json.dumps(rows["short"][0]))
        if "presets" in arguments.only:
            timings = time_presets(bench, rows, arguments.presets, arguments.repeats)
            saved = json.dumps({"presets": timings, "uqlm": uqlm}, indent=2)
            (OUT / "speed.json").write_text(saved, encoding="utf-8")
            report({"presets": presets_table(timings, uqlm)})
        if "start" in arguments.only:
            report({"start": start_table(bench, first, arguments.repeats)})
        if "scaling" in arguments.only:
            report({"scaling": scaling_table(bench, arguments.scaling_rows)})


if __name__ == "__main__":
    main()
