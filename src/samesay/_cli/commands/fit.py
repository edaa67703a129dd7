"""`samesay fit`."""

from typing import Annotated

import typer

from samesay._cli.flags import Encoding, Files, Overwrite, RowsPath
from samesay._cli.messages import say

_WEIGHTS_HEADING = r'\A\{\s*"format": \d+,\s*"recipe": \d+,\s*"based_on": '


def fit(
    files: Files,
    output: Annotated[
        str, typer.Option("--output", "-o", metavar="WEIGHTS", help="The JSON file to write.")
    ] = "-",
    method: Annotated[
        str | None,
        typer.Option(
            metavar="A,B|all", help="Scored methods, or `logprobs`, that may join as features."
        ),
    ] = None,
    weights: Annotated[
        str | None,
        typer.Option(
            metavar="FILE", help="The weights file that another machine scored the rows with."
        ),
    ] = None,
    overwrite: Overwrite = False,
    encoding: Encoding = None,
    rows_path: RowsPath = None,
) -> None:
    """Refit the risk weights to scored, labelled rows, for `--weights`. No model runs."""
    from samesay import _fitting
    from samesay._evaluation.scored_rows import scored_rows
    from samesay._files import check_output, is_earlier_output

    check_output(output, files, overwrite or is_earlier_output(output, heading=_WEIGHTS_HEADING))
    fitted = _fitting.fit(scored_rows(files, encoding, rows_path), methods=method, weights=weights)
    if output == "-":
        for line in fitted.summary:
            say(line)
        print(fitted.content.decode(), end="")
    else:
        fitted.save(output)
        print(fitted)
