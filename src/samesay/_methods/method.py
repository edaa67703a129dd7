"""What a method is, and what it may need of the set-up and of the row."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

from samesay._errors import SetupError, check_type, unknown
from samesay._options import Options

if TYPE_CHECKING:
    from samesay._methods.facts import Facts
else:
    # A rerun names methods and runs none. The hints of `Method` must still resolve.
    Facts = Any

FORMS = ("short", "long", "any")


def _gives_features(options: Options) -> bool:
    return isinstance(options.nli, str) or hasattr(options.nli, "features")


# Each need: whether it is met, and what to say when it is not.
_SETUP_NEEDS: dict[str, tuple[Callable[[Options], bool], str]] = {
    "embedder": (lambda o: o.embedder is not None, "an embedder (--embedder MODEL)"),
    "encoder": (
        lambda o: o.encoder is not None or o.embedder is not None,
        "a text encoder (--encoder MODEL or --embedder MODEL)",
    ),
    "nli": (lambda o: o.nli is not None, "an NLI model (--nli MODEL)"),
    "nli-features": (_gives_features, "an NLI model that gives its pooled features (--nli MODEL)"),
    "judge": (lambda o: o.judge is not None, "an LLM judge (--judge MODEL)"),
    "llm": (lambda o: o.llm is not None, "the generating model (--generator MODEL)"),
}
_ROW_NEEDS: dict[str, tuple[Callable[[Facts], bool], str]] = {
    "logprobs": (lambda f: bool(f.answers[0].logprobs), "`logprobs` of the response"),
    "sample-logprobs": (
        lambda f: sum(bool(answer.logprobs) for answer in f.answers) > 1,
        "`logprobs` of two or more answers",
    ),
}


@dataclass(frozen=True)
class Method:
    """A score: a function from the facts of one row to a number, where higher is worse.

    A `per_claim` function gives one value for each of `facts.claims`, and their mean stands for
    the answer. None means no verdict. `pairs` counts the text pairs that the function would give
    to a model, so that a row past the limit is refused before any work.
    """

    name: str
    function: Callable[[Facts], float | Iterable[float | None] | None]
    form: Literal["short", "long", "any"] = "any"
    needs: tuple[str, ...] = ()
    per_claim: bool = False
    range: str = ""
    paper: str = ""
    summary: str = ""
    pairs: Callable[[Facts], int] | None = None

    def __post_init__(self) -> None:
        well_formed = isinstance(self.name, str) and re.fullmatch(r"\w[\w.-]*", self.name)
        if not well_formed or self.name in ("all", "risk"):
            raise SetupError(
                f"{self.name!r} cannot name a method: use letters, digits and hyphens, "
                "and neither `all` nor `risk`",
                "bad-option",
            )
        if not callable(self.function):
            raise SetupError(f"the function of method {self.name} is not callable", "bad-option")
        if self.form not in FORMS:
            raise unknown("form", self.form, FORMS)
        check_type("needs", self.needs, Iterable, "a name or a tuple of names")
        check_type("per_claim", self.per_claim, bool, "True or False")
        check_type("pairs", self.pairs, Callable | None, "a function")
        if isinstance(self.needs, str):
            object.__setattr__(self, "needs", (self.needs,))
        known = [*_SETUP_NEEDS, *_ROW_NEEDS]
        for need in self.needs:
            if need not in known:
                raise unknown("need", need, known)


def lacks_in_setup(method: Method, options: Options) -> Iterator[str]:
    for need, (is_met, wanted) in _SETUP_NEEDS.items():
        if need in method.needs and not is_met(options):
            yield wanted


def lacks_in_row(method: Method, facts: Facts) -> Iterator[str]:
    for need, (is_met, wanted) in _ROW_NEEDS.items():
        if need in method.needs and not is_met(facts):
            yield wanted
