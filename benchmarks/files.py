"""Memory and processor time of the `samesay` command on large rows, and on rows past the limit."""

import multiprocessing
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.pages import page_parser, show, table
from benchmarks.usage import peak_megabytes

ROWS, ROW_BYTES = 1000, 300_000
CASES = {
    "repeated.parquet": "One text in every row, as pyarrow writes it by default",
    "grouped.parquet": "Distinct texts, in row groups of 50",
    "out-grouped.parquet": "What samesay wrote of those",
    "one-page.parquet": "Distinct texts, as pyarrow writes them by default: one page of 300 MB",
    "cell.parquet": "One Parquet row of 200 MB, refused",
    "wide.xlsx": "One Excel row, then 500 with a formatted cell in the last column",
}


def write_inputs(folder: Path) -> None:
    import openpyxl
    import pyarrow as pa
    import pyarrow.parquet as pq

    def write(name: str, notes: list[str], **options: object) -> None:
        answers = {"response": ["Oslo"] * len(notes), "samples": [["Oslo", "Bergen"]] * len(notes)}
        pq.write_table(pa.table({**answers, "notes": notes}), folder / name, **options)

    text = random.Random(0).randbytes(ROW_BYTES // 2).hex()
    distinct = [f"{number:04}{text[4:]}" for number in range(ROWS)]
    write("repeated.parquet", [text] * ROWS)
    write("grouped.parquet", distinct, row_group_size=50)
    write("one-page.parquet", distinct)
    write("cell.parquet", ["x" * 200_000_000])

    workbook = openpyxl.Workbook()
    workbook.active.append(["response", "sample_1"])
    workbook.active.append(["Oslo", "Bergen"])
    for row in range(3, 503):
        workbook.active[f"XFD{row}"].number_format = "0.0"
    workbook.save(folder / "wide.xlsx")


def score(source: Path) -> tuple[str, str]:
    output = source.with_name(f"out-{source.stem}.parquet")
    flags = ("--preset", "fast", "--no-cache", "-o", str(output))
    process = subprocess.Popen([sys.executable, "-m", "samesay", "score", str(source), *flags])
    _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) != (source.name == "cell.parquet"):
        raise SystemExit(f"{source.name} gave the wrong exit status")
    return f"{usage.ru_utime + usage.ru_stime:.1f} s", f"{peak_megabytes(usage):,.0f} MB"


def main() -> None:
    arguments = page_parser(__doc__).parse_args()
    with tempfile.TemporaryDirectory() as name:
        # In a process of its own, since a child starts with the peak memory of its parent.
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            pool.apply(write_inputs, [Path(name)])
        rows = [(case, *score(Path(name, file))) for file, case in CASES.items()]
    header = ("Input", "Processor time", "Peak memory")
    show("files", {"large-rows": table(header, rows)}, write=arguments.publish)


if __name__ == "__main__":
    main()
