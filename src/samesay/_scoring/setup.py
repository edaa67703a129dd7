"""From a checker's options to its stages, models and weights, and the recipe that names them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cache
from typing import TYPE_CHECKING, Any

from samesay._errors import SetupError
from samesay._lazy import Functions
from samesay._limits import Limits
from samesay._methods import Choice
from samesay._methods.catalogue import is_ours
from samesay._options import Options
from samesay._protocols import Embedder, Judge, Nli, Splitter
from samesay._recipe import Recipe
from samesay._scoring.fingerprint import fingerprint
from samesay._scoring.fitted import Fitted, open_fitted
from samesay._version import __version__
from samesay._weights import Weights, weights_for

if TYPE_CHECKING:
    from samesay._evidence import weighing
    from samesay._evidence.answers import Answer, Answers, Extractor, ReadDocument
    from samesay._evidence.grid import Grid
    from samesay._evidence.index import Indexes
    from samesay._evidence.inference import Inference
    from samesay._reading import Span, extractor, read_document
    from samesay._recipe1 import risk as risk1
    from samesay._recipe1 import short as short1
    from samesay._recipe1 import support as support1
    from samesay._recipe1.reading import read_answer
    from samesay._risk import claims, short
    from samesay._risk.assessment import Assessment, WholeAssessment
else:
    Indexes = Functions("samesay._evidence.index").Indexes
    weighing = Functions("samesay._evidence.weighing")
    extractor = Functions("samesay._reading.extract").extractor
    read_document = Functions("samesay._reading.document").read_document
    read_answer = Functions("samesay._recipe1.reading").read_answer
    risk1 = Functions("samesay._recipe1.risk")
    short1 = Functions("samesay._recipe1.short")
    support1 = Functions("samesay._recipe1.support")
    claims = Functions("samesay._risk.claims")
    short = Functions("samesay._risk.short")

# Options that change how the work is done or shown, and no number.
_UNSIGNED = {"method", "detail", "policy", "device", "threads", "cache", "limit"}


@dataclass(frozen=True)
class Stages:
    """What one recipe does to a row. `splitter` names its rules of reading."""

    splitter: str
    read: ReadDocument
    weigh: Callable[
        [Sequence[Span], Sequence[Answer], Answer | None, str, Inference, Options, Weights], Grid
    ]
    assess: Callable[[Answers, Grid, Inference, Weights], Assessment]
    assess_whole: Callable[[Answers, Inference, Options, Weights], WholeAssessment]


STAGES = {
    1: Stages("rules-1", read_answer, support1.weigh, risk1.assess, short1.assess_whole),
    2: Stages("rules-2", read_document, weighing.weigh, claims.assess, short.assess_whole),
}


@dataclass(frozen=True)
class Setup:
    """Opened once, for all rows."""

    options: Options
    stages: Stages
    limits: Limits
    weights: Weights
    nli: Nli | None
    embedder: Embedder | None
    encoder: Embedder | None
    judge: Judge | None
    splitter: Splitter | None
    llm: Any
    extract: Extractor | None
    indexes: Callable[[], Indexes] = field(default_factory=lambda: cache(Indexes))
    fitted: Fitted = field(default_factory=Fitted)

    @classmethod
    def open(cls, options: Options) -> Setup:
        """Cheap: a model is fetched and loaded when it is first used."""
        if options.gate != "words" and None in (options.nli, options.embedder):
            raise SetupError(
                f"gate {options.gate} needs an NLI model and an embedder, and preset "
                f"{options.preset} has none: choose another preset",
                "bad-option",
            )
        embedder = _model("embedder", options.embedder, options)
        is_embedder = options.encoder in (None, options.embedder)
        judge = splitter = llm = None
        if any(role is not None for role in (options.judge, options.splitter, options.llm)):
            from samesay._llm import as_judge, as_llm, as_splitter

            judge = None if options.judge is None else as_judge(options.judge)
            splitter = None if options.splitter is None else as_splitter(options.splitter)
            llm = None if options.llm is None else as_llm(options.llm)
        setup = cls(
            options=options,
            stages=STAGES[options.recipe],
            limits=Limits.raised(options.limit or {}),
            weights=weights_for(options),
            nli=_model("nli", options.nli, options),
            embedder=embedder,
            encoder=embedder if is_embedder else _model("encoder", options.encoder, options),
            judge=judge,
            splitter=splitter,
            llm=llm,
            extract=None if options.extract in (None, "none") else extractor(options.extract),
        )
        return replace(setup, fitted=open_fitted(setup.weights, options, setup.recipe))

    @property
    def models(self) -> list[Any]:
        """The checkpoints that samesay runs itself, as opposed to the user's objects."""
        roles = ("nli", "embedder", "encoder")
        named = (getattr(self, role) for role in roles if _is_name(getattr(self.options, role)))
        return list({id(model): model for model in named}.values())

    @property
    def has_user_objects(self) -> bool:
        given = (self.options.nli, self.options.embedder, self.options.encoder)
        return any(part is not None and not _is_name(part) for part in given)

    def is_self_contained(self, choice: Choice) -> bool:
        """Whether scoring runs only samesay's own code, and calls no LLM."""
        methods = (*choice.named, *choice.by_form, *self.fitted.methods)
        return not (
            not all(map(is_ours, methods))
            or any(part is not None for part in (self.judge, self.splitter, self.llm))
            or self.has_user_objects
            or callable(self.options.extract)
        )

    def recipe(self) -> Recipe:
        options = self.options
        roles = ("nli", "embedder", "encoder", "judge", "llm")
        names = {r: _name(getattr(self, r)) for r in roles if getattr(options, r) is not None}
        # The CSS encoder does not move `risk`, so its precision must not void a policy.
        precisions = [m.precision for m in self.models if m in [self.nli, self.embedder]]
        named = {"recipe", *_UNSIGNED, *(part.name for part in fields(Recipe))}
        changed = [
            (option.name.replace("_", "-"), fingerprint(value) if callable(value) else str(value))
            for option in fields(Options)
            if option.name not in named
            and (value := getattr(options, option.name)) not in (option.default, None)
        ]
        return Recipe(
            number=options.recipe,
            preset=options.preset,
            precision="+".join(dict.fromkeys(precisions)) or None,
            gate=options.gate,
            splitter=_name(self.splitter) if self.splitter else self.stages.splitter,
            weights=self.weights.name,
            options=tuple(changed),
            **names,
        )

    def signature(self) -> str:
        return self.recipe().signature(__version__)


def _name(part: object) -> str:
    name = getattr(part, "name", None) or getattr(part, "__qualname__", None)
    return str(name or type(part).__qualname__)


def _is_name(given: object) -> bool:
    return isinstance(given, str) or hasattr(given, "__fspath__")


def _model(role: str, given: Any, options: Options) -> Any:
    if given is None:
        return None
    if not _is_name(given):
        method = "classify" if role == "nli" else "embed"
        if not hasattr(given, method):
            raise SetupError(
                f"{role} must be a model's name, a folder, or an object with a `{method}` method",
                "bad-option",
            )
        return given
    from samesay._models import Runtime, open_embedder, open_nli

    runtime = Runtime(options.precision, options.device, options.threads, options.cache)
    return (open_nli if role == "nli" else open_embedder)(str(given), runtime)
