"""The public surface is what surface.txt records: no less, and no more.

Each release keeps a copy in surfaces/, so an edit to the record cannot hide a break.
"""

import inspect
import re
from dataclasses import fields, is_dataclass
from itertools import takewhile
from pathlib import Path

import pytest
from typer.main import get_command

import samesay
from samesay._cli import build_app
from samesay._evaluation.evaluation import Evaluation
from samesay._evidence.answers import Answer
from samesay._limits import Limits
from samesay._methods.catalogue import METHODS
from samesay._options import Options
from samesay._policy.drift import DriftWatcher
from samesay._weights import FOLDER

RECORD = Path(__file__).with_name("surface.txt")
RELEASED = sorted(RECORD.with_name("surfaces").iterdir())
# Other packages of samesay use these. The docs do not describe them, so they may change.
UNDOCUMENTED = {
    "Answer": "clauses index kind leaves raw",
    "Checker": "failed limits options",
    "Facts": "agreement encode evidence has_embedder has_nli judge limits llm nli_features prompt "
    "response samples support terms terms_in warnings weights whole_nli with_question",
    "LLM": "load name width",
    "Policy": "abstain_text apply bound check_setup checker_options confidence early_rounds level "
    "max_error promise rounds rules settled setup stops summary to_json",
}
GIVEN_BACK = {kind.__name__: kind for kind in (Answer, DriftWatcher, Evaluation)}
NOT_MADE_BY_USERS = {*GIVEN_BACK, "Facts", "Policy"}
PROTOCOLS = {"Embedder", "Judge", "Nli", "Splitter"}


def parameters(function):
    found = []
    for given in inspect.signature(function).parameters.values():
        if given.kind is given.KEYWORD_ONLY and "*" not in found:
            found.append("*")
        if given.name != "self":
            found.append(str(given.replace(annotation=given.empty)).replace(" ", "_"))
    return found


def members(kind):
    names = {*vars(kind), *(field.name for field in (fields(kind) if is_dataclass(kind) else ()))}
    names.update(re.findall(r"self\.(\w+)(?::.+)? = ", inspect.getsource(kind)))
    hidden = UNDOCUMENTED.get(kind.__name__, "").split()
    return sorted(name for name in names if not name.startswith("_") and name not in hidden)


def python_surface():
    yield "samesay", sorted(samesay.__all__)
    named = {name: getattr(samesay, name) for name in samesay.__all__}
    for name, value in (named | GIVEN_BACK).items():
        if callable(value) and name not in NOT_MADE_BY_USERS | PROTOCOLS:
            yield f"{name}()", parameters(value)
        if inspect.isclass(value):
            yield name, members(value)
            for member in members(value):
                found = getattr(value, member, None)
                if inspect.isfunction(found) or inspect.ismethod(found):
                    yield f"{name}.{member}()", parameters(found)


def names_surface():
    yield "options", [option.name for option in fields(Options)]
    for option in fields(Options):
        if choices := option.metadata["choices"]:
            yield f"option {option.name}", list(choices)
    yield "limits", list(vars(Limits()))
    yield "methods", list(METHODS)
    yield "weights", sorted(path.stem for path in FOLDER.glob("*.json"))


def command_surface():
    root = get_command(build_app())
    for name, command in {"": root, **root.commands}.items():
        line = f"samesay {name}".strip()
        arguments = [p for p in command.params if p.param_type_name == "argument"]
        if arguments:
            yield f"{line} arguments()", [argument(p) for p in arguments]
        flags = [flag(p, o) for p in command.params if p not in arguments for o in spellings(p)]
        yield f"{line} flags", flags


def argument(given):
    return given.name + "..." * (given.nargs == -1) + "=None" * (not given.required)


def spellings(option):
    return [*option.opts, *option.secondary_opts]


def flag(option, spelling):
    return spelling + "=" * (not option.is_flag) + "!" * option.required


def route_surface():
    from samesay._server.app import build_app as build_server
    from samesay._server.checking import ProxySettings
    from samesay._server.settings import Settings

    settings = Settings(host="127.0.0.1", port=0, allowed_hosts=(), token=None, queue=1, deadline=1)
    proxying = ProxySettings("http://127.0.0.1:0/v1", None, 1.0, {})
    routes = build_server(samesay.Checker(preset="fast"), settings, proxying).routes
    for verb in sorted({verb for route in routes for verb in route.methods}):
        yield f"routes {verb}", [route.path for route in routes if verb in route.methods]


def surface():
    return dict([*python_surface(), *names_surface(), *command_surface(), *route_surface()])


def read_record(text):
    lines = (line for line in text.replace("\n    ", " ").splitlines() if line and line[0] != "#")
    return {key: words.split() for key, _, words in (line.partition(":") for line in lines)}


def promises(record):
    """One for each word. A parameter that can be given by position promises its position too."""
    found = set()
    for key, words in record.items():
        found |= {(key, ""), *((key, word) for word in words if word != "*")}
        if key.endswith("()"):
            by_position = takewhile(lambda word: not word.startswith("*"), words)
            found |= {(key, f"{word} in place {i}") for i, word in enumerate(by_position, 1)}
    return found


def differences(recorded, current):
    """What breaks callers of the recorded surface, and what is merely new."""
    then, now = promises(recorded), promises(current)
    required = {(key, word) for key, word in now - then if key in recorded and is_needed(key, word)}
    # A parameter that has gained a default still takes what it took.
    eased = {(key, re.sub(r"=\S*", "", word)) for key, word in now if key.endswith("()")}
    found = ((then - now - eased) | required, now - then - required)
    return tuple(sorted(f"{key} {word}".strip() for key, word in part) for part in found)


def is_needed(key, word):
    return word.isidentifier() if key.endswith("()") else word.endswith("!")


@pytest.fixture(scope="module")
def changes_since():
    pytest.importorskip("fastapi")
    current = surface()
    return lambda path: differences(read_record(path.read_text(encoding="utf-8")), current)


@pytest.mark.parametrize("record", [*RELEASED, RECORD], ids=lambda path: path.stem)
def test_nothing_public_is_removed_or_changed(changes_since, record):
    broken, _ = changes_since(record)
    assert not broken, f"removed, changed or newly required: {broken}"


def test_everything_public_is_recorded(changes_since):
    _, added = changes_since(RECORD)
    assert not added, f"make these private, or add them to surface.txt: {added}"


@pytest.mark.parametrize(
    ("now", "breaks"),
    [
        ("f(): a b=1 * c=2 d=3\ncommand: -o= --new", False),
        ("f(): a b=1 c=2\ncommand: -o=", False),
        ("f(): a=0 b=1 * c=2\ncommand: -o=", False),
        ("f(): a b * c=2\ncommand: -o=", True),
        ("f(): a * b=1 c=2\ncommand: -o=", True),
        ("f(): a z=0 b=1 * c=2\ncommand: -o=", True),
        ("f(): a b=5 * c=2\ncommand: -o=", True),
        ("f(): a b=1 * c=2 d\ncommand: -o=", True),
        ("f(): a b=1 * c=2\ncommand: -o= --new=!", True),
        ("f(): a b=1 * c=2\ncommand: -o", True),
        ("command: -o=", True),
    ],
)
def test_breaking_changes_are_told_from_additions(now, breaks):
    broken, added = differences(read_record("f(): a b=1 * c=2\ncommand: -o="), read_record(now))
    assert bool(broken) == breaks
    assert broken or added
