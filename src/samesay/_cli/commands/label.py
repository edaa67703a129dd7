"""`samesay label`."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from samesay._cli.flags import (
    Columns,
    Encoding,
    Files,
    GroupBy,
    Output,
    Overwrite,
    RowsPath,
    parse_columns,
    parse_limits,
)
from samesay._cli.llm_flags import Store, with_llm_flags
from samesay._errors import SetupError, unknown

if TYPE_CHECKING:
    from samesay._llm import LLM

_WORD_RULES = ("rouge-l", "meteor", "exact", "contains")
_RULES = (*_WORD_RULES, "llm", "llm-claims")


@with_llm_flags(sampling=False)
def label(
    files: Files,
    by: Annotated[str, typer.Option(metavar="RULE", help=f"One of {', '.join(_RULES)}.")],
    output: Output = None,
    threshold: Annotated[
        float | None,
        typer.Option(metavar="0..1", help="rouge-l, meteor: correct above this. Default: 0.3."),
    ] = None,
    extract: Annotated[
        str | None,
        typer.Option(metavar="RULE", help="How to find the final answer, or none: see `score`."),
    ] = None,
    search: Annotated[
        str | None,
        typer.Option(metavar="MODULE:FUNCTION", help="llm-claims: finds passages for a claim."),
    ] = None,
    splitter: Annotated[
        str | None,
        typer.Option(metavar="MODEL", help="llm-claims: a model that makes the claims."),
    ] = None,
    *,
    llm: dict[str, Any],
    store: Store = True,
    column: Columns = None,
    group_by: GroupBy = None,
    limit: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=N", help="Raise a limit, as in `samesay score`."),
    ] = None,
    overwrite: Overwrite = False,
    encoding: Encoding = None,
    rows_path: RowsPath = None,
) -> None:
    """Add `correct` and `sample_correct`, or `claim_labels`, from each row's references.

    METEOR matches synonyms only if WordNet is installed: python -m nltk.downloader wordnet
    """
    from samesay._files import input_files, open_writer
    from samesay._labels.rows import AnswerLabeller, ClaimLabeller
    from samesay._labels.rules import make_rule
    from samesay._limits import Limits
    from samesay._reading import extractor
    from samesay._runs.labelling import label_rows
    from samesay._runs.source import Source

    _check_flags(by, llm, threshold=threshold, extract=extract, search=search, splitter=splitter)
    limits = Limits.raised(parse_limits(limit))
    final_part = None if extract is None or extract == "none" else extractor(extract)
    source = Source(
        input_files(files), parse_columns(column), group_by, limits, encoding, rows_path=rows_path
    )
    models = [] if by in _WORD_RULES else _models(llm, splitter, store, limits.bytes)
    labeller: AnswerLabeller | ClaimLabeller
    if by in _WORD_RULES:
        rule = make_rule(by, threshold)
        labeller = AnswerLabeller(rule.name, rule.grade, limits, final_part, extract is None)
    else:
        from samesay._labels.judged import answers_by_llm, claims_by_llm, imported_search

        if by == "llm":
            labeller = answers_by_llm(models[0], limits, final_part)
        else:
            finder = imported_search(search) if search else None
            labeller = claims_by_llm(models[0], limits, finder, models[1] if splitter else None)

    # The user's search may not be safe to call from threads.
    workers = models[0].width if models and not search else 1
    try:
        with open_writer(output, inputs=source.files, overwrite=overwrite) as writer:
            progress = source.progress("labelling", writer)
            failed = label_rows(source.rows(quiet=False), labeller, writer.write, progress, workers)
    finally:
        if models:
            from samesay._llm import report_usage

            report_usage(models)
    if failed:
        raise typer.Exit(1)


def _check_flags(by: str, llm: dict[str, Any], **flags: object) -> None:
    if by not in _RULES:
        raise unknown("rule", by, _RULES)
    takers = {
        "threshold": ("rouge-l", "meteor"),
        "extract": (*_WORD_RULES, "llm"),
        "search": ("llm-claims",),
        "splitter": ("llm-claims",),
    }
    for name, value in flags.items():
        if value is not None and by not in takers[name]:
            raise SetupError(f"--{name} goes with --by {' or '.join(takers[name])}", "bad-option")
    if by in _WORD_RULES and llm:
        raise SetupError(f"--by {by} asks no model: use --by llm with --model", "bad-option")
    if by not in _WORD_RULES and "model" not in llm:
        raise SetupError(f"--by {by} needs a judge: name it with --model", "bad-option")


def _models(
    settings: dict[str, Any], splitter: str | None, store: bool, max_bytes: int
) -> list["LLM"]:
    """The judge, then any splitter, which shares its server and its cap on requests."""
    from samesay._llm.model import LLM, share_budget

    settings = {**settings, "store": store, "max_bytes": max_bytes}
    models = [LLM(**settings)]
    if splitter:
        models.append(LLM(**{**settings, "model": splitter}))
        share_budget(*models)
    return models
