"""`samesay calibrate`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from samesay._cli.file_flags import Files, Overwrite
from samesay._cli.messages import say
from samesay._errors import SetupError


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
) -> None:
    """Fit a policy to scored, labelled rows: when to answer, trim or abstain."""
    from samesay import _calibration
    from samesay._files import check_output

    if output != "-":
        check_output(output, files, overwrite or _holds_policy(output))
    options: dict[str, Any] = {"confidence": confidence, "level": level, "bound": bound}
    if abstain_text is not None:
        options["abstain_text"] = abstain_text
    policy = _calibration.calibrate(files, max_error, adaptive=adaptive, **options)
    if output == "-":
        say(str(policy))
        print(policy.to_json(), end="")
    else:
        policy.save(output)
        print(policy)


def _holds_policy(path: str) -> bool:
    """A new policy may replace an earlier one unasked, and no other file."""
    from samesay._policy import Policy

    try:
        return Path(path).is_file() and bool(Policy.load(path))
    except SetupError:
        return False
