"""`samesay ask`."""

import logging
import os
import re
import sys
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

from samesay._cli.flags import Output, Overwrite
from samesay._cli.llm_flags import System, make_sampling, with_llm_flags
from samesay._cli.scoring_flags import with_scoring_flags
from samesay._cli.tools_flag import Tools, read_tools
from samesay._errors import SetupError
from samesay._limits import Limits

_ASK_THE_GENERATOR = {"dis-single", "dis-rating", "p-true"}
_PLACEHOLDER = "{context}"
_LIKE_A_PATH = re.compile(r"\S*|.*[^\W\d_]\.[a-z]{2,4}")


@with_scoring_flags
@with_llm_flags(sampling=True)
def ask(
    prompt: Annotated[str, typer.Argument(metavar="PROMPT", help="- is standard input.")],
    llm: dict[str, Any],
    n: Annotated[
        int | None,
        typer.Option(
            "-n", "--samples", metavar="N", help="Samples to draw. Default: 10, or the policy's."
        ),
    ] = None,
    response: Annotated[
        str | None, typer.Option(metavar="TEXT", help="Check this answer, and draw only samples.")
    ] = None,
    context: Annotated[
        list[str] | None,
        typer.Option(
            metavar="FILE",
            help="A document to hold the answer against: a text file, or the text itself. May be "
            "repeated. {context} in the prompt or in --system gives them to the model.",
        ),
    ] = None,
    system: System = None,
    tools: Tools = None,
    as_json: Annotated[
        bool | None,
        typer.Option(
            "--json/--text",
            help="Print the scored row, or the marked answer. Default: text on a terminal.",
            show_default=False,
        ),
    ] = None,
    output: Output = None,
    overwrite: Overwrite = False,
    store: Annotated[
        bool, typer.Option("--store", help="Keep the replies on disk, and reuse those kept.")
    ] = False,
    *,
    scoring: dict[str, Any],
) -> None:
    """Sample a model, score its answer, and print it with weak claims marked."""
    from samesay._checker import Checker, ask_row
    from samesay._files import check_output, open_writer
    from samesay._llm import LLM, report_usage
    from samesay._llm.loop import run
    from samesay._llm.sampler import required_prompt, with_system

    limits = Limits.raised(scoring.get("limit", {}))
    sampling = make_sampling({**llm, "tools": read_tools(tools)}, store, limits.bytes)
    # Unlike Path's, these tests take a text that is too long to be a file's name.
    check_output(output, list(filter(os.path.isfile, context or ())), overwrite, may_be_folder=True)
    question = _read_prompt() if prompt == "-" else prompt
    for role, model in scoring.items():
        if isinstance(model, LLM):
            key = sampling.llm.api_key if model.base_url == sampling.llm.base_url else None
            scoring[role] = replace(model, api_key=key, store=store)
    if _ASK_THE_GENERATOR & {name.strip() for name in scoring.get("method", "").split(",")}:
        scoring.setdefault("llm", sampling.llm)
    documents = [_read_document(given, limits) for given in context] if context else None
    if documents:
        joined = "\n\n".join(documents)
        question = question.replace(_PLACEHOLDER, joined)
        system = system and system.replace(_PLACEHOLDER, joined)
    checker = Checker(**scoring)
    if documents and checker.options.recipe == 1:
        raise SetupError("--context needs recipe 2, and this run uses recipe 1", "bad-option")
    asked = with_system(required_prompt(question), system)
    try:
        work = ask_row(checker, asked, n=n, response=response, context=documents, **vars(sampling))
        row, result = run(work)
    finally:
        report_usage([*sampling.models, *scoring.values()])

    as_json = not sys.stdout.isatty() if as_json is None else as_json
    if output is not None or as_json:
        with open_writer(output, overwrite=overwrite) as writer:
            writer.write({**row, "samesay": result.to_dict()})
    if as_json or output == "-":
        for warning in result.warnings:
            logging.getLogger("samesay").warning("%s", warning.message)
    else:
        from samesay._cli.view import print_result

        print_result(result)


def _read_document(given: str, limits: Limits) -> str:
    if not os.path.exists(given) and not _LIKE_A_PATH.fullmatch(given):  # noqa: PTH110
        return given
    try:
        with Path(given).open(encoding="utf-8-sig") as file:
            text = file.read(limits.context + 1)
    except OSError as error:
        raise SetupError(f"--context cannot read {given}: {error.strerror}", "bad-file") from None
    except UnicodeError:
        raise SetupError(f"--context takes UTF-8 text, and {given} is not", "bad-file") from None
    limits.check("context", len(text), "a --context file has at least {} characters")
    return text


def _read_prompt() -> str:
    try:
        return sys.stdin.buffer.read().decode("utf-8-sig").strip()
    except UnicodeDecodeError:
        raise SetupError("the prompt on standard input is not UTF-8 text") from None
