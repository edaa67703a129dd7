"""Copies the main figures of the benchmark pages into the README. It measures nothing itself."""

import re

from benchmarks.pages import PAGES, page_parser, show, table

_PRESETS = ("`fast`", "`default`")

Line = dict[str, str]


def lines_of(page: str, block: str) -> list[Line]:
    """The lines of a published table, each by its column names."""
    text = (PAGES / f"{page}.md").read_text(encoding="utf-8")
    text = text.split(f"<!-- {block} -->")[1].split(f"<!-- /{block} -->")[0]
    header, _, *lines = (
        [cell.strip() for cell in line.split("|")[1:-1]]
        for line in text.splitlines()
        if line.startswith("|")
    )
    return [dict(zip(header, line, strict=True)) for line in lines]


def figure(cell: str) -> float:
    """Without its interval."""
    return float(re.split(r"[ %]", cell)[0])


def spread(cells: list[str]) -> str:
    figures = [figure(cell) for cell in cells]
    return f"{min(figures):.2f} to {max(figures):.2f}"


def chat(file: str) -> list[str]:
    own = {line["Measure"]: line for line in lines_of("risk", "chat") if line["File"] == file}
    caught, flagged = own["Errors caught"], own["True claims flagged"]
    return [f"{figure(caught[p]):.0f}% ({figure(flagged[p]):.0f}%)" for p in _PRESETS]


def aurocs(lines: list[Line]) -> list[str]:
    return [spread([line[preset] for line in lines]) for preset in _PRESETS]


def ragtruth() -> list[str]:
    lines = lines_of("context", "ragtruth")
    own = {line["Preset"]: line for line in lines if line["Measure"] == "Answer AUROC"}
    return [spread([own[p][task] for task in ("QA", "Summary", "Data-to-text")]) for p in _PRESETS]


def seconds(form: str) -> list[str]:
    own = {
        line["Set-up"]: figure(line["Seconds a row"])
        for line in lines_of("speed", "presets")
        if line["Rows"].endswith(form)
    }
    (uqlm,) = (time for name, time in own.items() if name.startswith("UQLM"))
    name = f"Seconds a {form} row with 10 samples (UQLM, with a model of the same size: {uqlm:.2g})"
    return [name, *(f"{own[preset]:.2g}" for preset in _PRESETS)]


def headline() -> str:
    long = lines_of("risk", "claims")
    short = [line for line in lines_of("short", "answers") if line["File"].startswith("`short_")]
    lines = [
        ["Chat answers: planted errors caught (true claims flagged)", *chat("`chat_planted`")],
        ["The same, where three samples often leave the fact out", *chat("`chat_topics`")],
        [f"False claims in biographies and the like: AUROC on {len(long)} files", *aurocs(long)],
        [f"Wrong short answers: AUROC on {len(short)} files", *aurocs(short)],
        ["Unfaithful RAGTruth answers: AUROC on 3 tasks", *ragtruth()],
        seconds("long"),
        seconds("short"),
    ]
    return table(["", "`--preset fast`", "default"], lines)


def main() -> None:
    show("../../README", {"headline": headline()}, write=page_parser(__doc__).parse_args().publish)


if __name__ == "__main__":
    main()
