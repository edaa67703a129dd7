"""Finds the user's own code from a `module:attribute` on the command line."""

import sys
from importlib import import_module
from pathlib import Path

from samesay._errors import SamesayError, SetupError


def imported(reference: str, what: str) -> object:
    module, _, attribute = reference.partition(":")
    if not module or not attribute:
        raise SetupError(f"name the {what} as MODULE:NAME, not {reference!r}", "bad-option")
    # An installed command does not look in the working folder, where a user's module lies.
    folder = str(Path.cwd())
    if folder not in sys.path:
        sys.path.append(folder)
    try:
        found: object = import_module(module.removesuffix(".py"))
        for step in attribute.split("."):
            found = getattr(found, step)
    except SamesayError:
        raise
    except Exception as error:
        raise SetupError(
            f"cannot import the {what} {reference}: {type(error).__name__}: {error}", "bad-option"
        ) from error
    return found
