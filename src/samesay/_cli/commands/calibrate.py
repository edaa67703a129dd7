"""`samesay calibrate`."""

from typing import Annotated, Any

import typer

from samesay._cli.flags import Encoding, Files, Overwrite, RowsPath
from samesay._cli.messages import say

_POLICY_HEADING = r'\A\{\s*"format": \d+,\s*"promise": '


def calibrate(
    files: Files,
    max_error: Annotated[
        float, typer.Option(metavar="0..1", help="The highest share of errors to allow.")
    ],
    confidence: Annotated[
        float | None,
        typer.Option(metavar="0..1", help="How sure to be of that. Default: 0.9."),
    ] = None,
    level: Annotated[
        str,
        typer.Option(metavar="answer|claim", help="Abstain on whole answers, or drop claims."),
    ] = "answer",
    bound: Annotated[
        str,
        typer.Option(
            metavar="confident|expected",
            help="expected needs fewer labels, holds only on average, and counts an emptied "
            "answer as no error.",
        ),
    ] = "confident",
    adaptive: Annotated[
        bool,
        typer.Option(
            "--adaptive", help="Draw samples in rounds, and stop once the decision is settled."
        ),
    ] = False,
    abstain_text: Annotated[
        str | None, typer.Option(metavar="TEXT", help="What to show in place of an answer.")
    ] = None,
    output: Annotated[
        str, typer.Option("--output", "-o", metavar="POLICY", help="The JSON file to write.")
    ] = "-",
    overwrite: Overwrite = False,
    encoding: Encoding = None,
    rows_path: RowsPath = None,
    fit: Annotated[
        bool, typer.Option("--fit", help="First refit the risk weights, on a third of the labels.")
    ] = False,
    method: Annotated[
        str | None,
        typer.Option(metavar="A,B|all", help="With --fit: methods, or `logprobs`, as features."),
    ] = None,
    weights: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="Calibrate under these weights from `samesay fit`."),
    ] = None,
) -> None:
    """Fit a policy to scored, labelled rows: when to answer, trim or abstain."""
    from samesay import _calibration
    from samesay._evaluation.scored_rows import scored_rows
    from samesay._files import check_output, is_earlier_output

    check_output(output, files, overwrite or is_earlier_output(output, heading=_POLICY_HEADING))
    options: dict[str, Any] = {"confidence": confidence, "level": level, "bound": bound}
    options |= {"fit": fit, "methods": method, "weights": weights}
    if abstain_text is not None:
        options["abstain_text"] = abstain_text
    policy = _calibration.calibrate(
        scored_rows(files, encoding, rows_path), max_error, adaptive=adaptive, **options
    )
    if output == "-":
        say(str(policy))
        print(policy.to_json(), end="")
    else:
        policy.save(output)
        print(policy)
