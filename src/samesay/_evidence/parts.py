"""The models and rules that a set of options names, opened once for all rows."""

from dataclasses import dataclass
from typing import Any

from samesay._errors import SetupError
from samesay._evidence.answers import Extractor
from samesay._limits import Limits
from samesay._options import Options
from samesay._protocols import Embedder, Judge, Nli, Splitter
from samesay._reading import extractor
from samesay._weights import Weights, weights_for


@dataclass(frozen=True)
class Parts:
    options: Options
    limits: Limits
    weights: Weights
    nli: Nli | None
    embedder: Embedder | None
    encoder: Embedder | None
    judge: Judge | None
    splitter: Splitter | None
    llm: Any
    extract: Extractor | None

    @classmethod
    def open(cls, options: Options) -> "Parts":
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
        return cls(
            options=options,
            limits=Limits.raised(options.limit or {}),
            weights=weights_for(options),
            nli=_model("nli", options.nli, options),
            embedder=embedder,
            encoder=embedder if is_embedder else _model("encoder", options.encoder, options),
            judge=judge,
            splitter=splitter,
            llm=llm,
            extract=None if options.extract is None else extractor(options.extract),
        )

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
