"""The `samesay` command. Each subcommand is a function of its own name in `commands`."""

import logging
import os
import sys
from importlib import import_module
from typing import Annotated

import typer

from samesay._cli.messages import Messages, say
from samesay._errors import SamesayError
from samesay._version import __version__

COMMANDS = (
    "score",
    "ask",
    "sample",
    "label",
    "evaluate",
    "calibrate",
    "report",
    "serve",
    "methods",
    "download",
    "cache",
)


def build_app(names: tuple[str, ...] = COMMANDS) -> typer.Typer:
    # Plain help: formatting it with rich would double the time that it takes to appear.
    app = typer.Typer(
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    app.callback()(_root)
    for name in names:
        app.command(name)(getattr(import_module(f"samesay._cli.commands.{name}"), name))
    return app


def main() -> None:
    # The matrices here are tiny, and idle BLAS threads spin on the cores that the models need.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    logger = logging.getLogger("samesay")
    logger.addHandler(Messages())
    logger.setLevel(logging.INFO)
    logger.propagate = False
    called = tuple(name for name in sys.argv[1:2] if name in COMMANDS)
    try:
        build_app(called or COMMANDS)(prog_name="samesay")
    except SamesayError as error:
        say(f"error: {error}")
        sys.exit(2)
    except BrokenPipeError:
        # The reader left, as `head` does. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(141)
    except OSError as error:
        say(f"error: {error.filename}: {error.strerror}" if error.filename else f"error: {error}")
        sys.exit(2)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"samesay {__version__}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Find the LLM answers, and the claims in them, not to trust, from sampled answers alone."""
