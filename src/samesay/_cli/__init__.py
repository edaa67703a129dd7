"""The `samesay` command. Each subcommand is a function of its own name in `commands`."""

import atexit
import gc
import logging
import os
import sys
from importlib import import_module
from typing import Annotated

import typer

from samesay._cli.messages import Messages, forgive_stderr, say
from samesay._errors import SamesayError
from samesay._version import __version__

COMMANDS = (
    "score",
    "ask",
    "sample",
    "label",
    "evaluate",
    "fit",
    "calibrate",
    "report",
    "serve",
    "methods",
    "download",
    "cache",
)
_OBJECTS_A_COLLECTION = 10_000


def build_app(names: tuple[str, ...] = COMMANDS) -> typer.Typer:
    # Plain help: formatting it with rich would double the time that it takes to appear.
    app = typer.Typer(
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    app.callback()(_root)
    for name in names:
        module = import_module(f"samesay._cli.commands.{name}")
        app.command(name)(getattr(module, name))
    return app


def main() -> None:
    # The matrices here are tiny, and idle BLAS threads spin on the cores that the models need.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports make many objects and no garbage, and nothing needs collecting at the exit.
    gc.set_threshold(_OBJECTS_A_COLLECTION)
    atexit.register(gc.freeze)
    forgive_stderr()
    logger = logging.getLogger("samesay")
    logger.addHandler(Messages())
    logger.setLevel(logging.INFO)
    logger.propagate = False
    arguments = sys.argv[1:] or ["--help"]
    called = tuple(name for name in arguments[:1] if name in COMMANDS)
    app = build_app(called or COMMANDS)
    try:
        sys.exit(app(arguments, prog_name="samesay", standalone_mode=False))
    except typer.TyperException as error:
        see = " ".join(["samesay", *called, "--help"])
        say(f"error: {error.format_message().rstrip('.')} (see `{see}`)")
        sys.exit(2)
    except SamesayError as error:
        say(f"error: {error}")
        sys.exit(2)
    except SystemExit as ending:
        # When the reader leaves, as `head` does, Typer exits with 1, which here means failed rows.
        sys.exit(141 if isinstance(ending.__context__, BrokenPipeError) else ending.code)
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
    """Find the LLM answers, and the claims in them, not to trust, from samples or documents."""
