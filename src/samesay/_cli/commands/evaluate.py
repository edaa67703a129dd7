"""`samesay evaluate`."""

import logging
import sys
from pathlib import Path
from typing import Annotated

import typer

from samesay._cli.flags import Encoding, Files, Overwrite, RowsPath
from samesay._errors import SetupError, require_extra, unknown

_BY_SUFFIX = {".md": "markdown", ".csv": "csv", ".json": "json", ".txt": "table"}


def evaluate(
    files: Files,
    output: Annotated[
        str | None,
        typer.Option(
            "--output", "-o", metavar="OUT", help="Write a .md, .csv, .json or .txt file."
        ),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Short for --format json.")] = False,
    format: Annotated[
        str | None, typer.Option(metavar="table|markdown|csv|json", help="What to print or write.")
    ] = None,
    plots: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Draw the plots into this folder.")
    ] = None,
    method: Annotated[
        str | None, typer.Option(metavar="A,B", help="Compare only these, and length.")
    ] = None,
    refusals: Annotated[
        str, typer.Option(metavar="skip|riskiest", help="What becomes of rows with a null risk.")
    ] = "skip",
    against: Annotated[
        str,
        typer.Option(metavar="response|samples", help="AUARC by `correct` or by `sample_correct`."),
    ] = "response",
    draws: Annotated[
        int, typer.Option(metavar="N", help="Bootstrap draws; 0 for no intervals.")
    ] = 1000,
    confidence: Annotated[float, typer.Option(metavar="0..1", help="Of the intervals.")] = 0.95,
    seed: Annotated[int, typer.Option(metavar="N", help="Of the bootstrap.")] = 0,
    overwrite: Overwrite = False,
    encoding: Encoding = None,
    rows_path: RowsPath = None,
) -> None:
    """Measure how well each method ranks and is calibrated, on scored rows with labels.

    Several files are told apart by signature, and compared on the rows that they share.
    """
    from samesay import _evaluation
    from samesay._evaluation.formats import FORMATS
    from samesay._evaluation.scored_rows import scored_rows
    from samesay._files import check_output
    from samesay._whole_file import write_whole

    target = None if output == "-" else output
    kind = _format(format, as_json, target)
    if kind not in FORMATS:
        raise unknown("format", kind, FORMATS)
    check_output(target, files, overwrite)
    if plots:
        require_extra("plot", "--plots", "matplotlib")

    evaluation = _evaluation.evaluate(
        scored_rows(files, encoding, rows_path),
        methods=method,
        refusals=refusals,
        against=against,
        draws=draws,
        confidence=confidence,
        seed=seed,
    )
    stored, log = evaluation.to_dict(), logging.getLogger("samesay")
    for warning in stored["warnings"]:
        log.warning("%s", warning)
    if plots:
        log.info("plots in %s: %d", plots, len(evaluation.plot(plots, overwrite=overwrite)))
    if target:
        write_whole(Path(target), FORMATS[kind](stored))
    sys.stdout.write(FORMATS["table" if target and not as_json else kind](stored))
    if stored["counts"]["unusable"]:
        raise typer.Exit(1)


def _format(given: str | None, as_json: bool, target: str | None) -> str:
    by_suffix = _BY_SUFFIX.get(Path(target).suffix.lower()) if target else None
    wanted = {kind for kind in (given, "json" if as_json else None, by_suffix) if kind}
    if len(wanted) > 1:
        raise SetupError(f"choose one format, not {' and '.join(sorted(wanted))}", "bad-option")
    if target and not wanted:
        endings = ", ".join(_BY_SUFFIX)
        raise SetupError(
            f"cannot write {target}: end it in {endings}, or pass --format", "bad-output"
        )
    return wanted.pop() if wanted else "table"
