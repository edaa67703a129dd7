"""Makes a page that stands alone: a template with its styles and scripts inlined."""

import base64
import hashlib
import json
import re
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING, Any

from samesay._report.marks import LEVELS
from samesay._results import Result
from samesay._version import __version__

if TYPE_CHECKING:
    from jinja2 import Template

_SHARED_STYLES = ("colours", "base", "markdown", "result", "transport")
_IMPORT = re.compile(r'^import \{[^}]*\} from "\./(\w+)\.js";\n', re.MULTILINE)
_EXPORT = re.compile(r"^export ", re.MULTILINE)


@cache
def template(name: str) -> "Template":
    from jinja2 import Environment, PackageLoader, StrictUndefined

    environment = Environment(
        loader=PackageLoader("samesay._report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
    )
    return environment.get_template(f"{name}.html")


def render_page(name: str, styles: tuple[str, ...], *, connect: str, **values: Any) -> str:
    """The page `name`. `connect` is where its script may send requests, as a CSP source."""
    script = "".join(_modules(name, {}).values())
    style = "\n".join(_asset("styles", f"{sheet}.css") for sheet in (*_SHARED_STYLES, *styles))
    # Should markup ever get into the page, the browser would still run and load none of it.
    security_policy = (
        f"default-src 'none'; script-src {_hash(script)}; style-src {_hash(style)}; "
        f"img-src data:; connect-src {connect}; base-uri 'none'; form-action 'none'"
    )
    return template(name).render(
        script=script,
        style=style,
        security_policy=security_policy,
        levels=LEVELS,
        version=__version__,
        **values,
    )


def paste_page() -> str:
    """The server's page, where answers are pasted in."""
    return render_page("paste", ("paste",), connect="'self'")


def with_layouts(scored: bytes) -> bytes:
    """A scored row's JSON, with the `layouts` from which the paste page draws its Markdown."""
    from samesay._report.layout import Answers

    row = json.loads(scored)
    answers = Answers.marked_up(Result.from_row(row))
    return json.dumps({**row, "layouts": answers.layouts() if answers else None}).encode()


def _modules(name: str, found: dict[str, str]) -> dict[str, str]:
    """A script after all that it imports. Joined, they share one scope, so names must differ."""
    if name not in found:
        source = _asset("scripts", f"{name}.js")
        for imported in _IMPORT.findall(source):
            _modules(imported, found)
        found[name] = _EXPORT.sub("", _IMPORT.sub("", source))
    return found


def _asset(folder: str, name: str) -> str:
    return (files("samesay._report") / folder / name).read_text(encoding="utf-8")


def _hash(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
