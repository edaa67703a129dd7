"""Turns the `method` option into methods: ours, a user's objects, or ones named for import."""

from collections.abc import Iterable
from dataclasses import dataclass

from samesay._errors import SetupError, require_extra, unknown
from samesay._imported import imported
from samesay._methods.catalogue import FIRST_METHODS, METHODS, is_ours
from samesay._methods.method import Method, lacks_in_setup
from samesay._options import Options

ENTRY_POINT_GROUP = "samesay.methods"


@dataclass(frozen=True)
class Choice:
    """`named` methods run on every row. `by_form` ones run where the row and the set-up allow."""

    named: tuple[Method, ...] = ()
    by_form: tuple[Method, ...] = ()


def choose(option: object, options: Options) -> Choice:
    choice = Choice(by_form=_defaults(options)) if option is None else _asked_for(option, options)
    for method in choice.named:
        for wanted in lacks_in_setup(method, options):
            raise SetupError(f"{method.name} needs {wanted}", "missing-part")
    if options.structure == "nli" and options.nli is None:
        raise SetupError("--structure nli needs an NLI model (--nli MODEL)", "missing-part")
    if options.detail and options.embedder is None:
        raise SetupError("--detail needs an embedder (--embedder MODEL)", "missing-part")
    if options.reduction == "umap":
        require_extra("umap", "--reduction umap", "umap")
    return choice


def all_methods() -> list[Method]:
    """Ours, then those of installed packages."""
    from importlib.metadata import entry_points

    found = sorted(entry_points(group=ENTRY_POINT_GROUP), key=lambda point: point.name)
    return _distinct([*METHODS.values(), *(_imported(p.value, p.name) for p in found)])


def _defaults(options: Options) -> tuple[Method, ...]:
    has_embedder = options.embedder is not None
    graph = "css" if has_embedder or options.encoder is not None else "jaccard"
    gauss = ["gauss", "gauss-semantic", "gauss-structural", "gauss-atomic"]
    long = gauss if has_embedder else ["selfcheck-unigram"]
    return tuple(METHODS[name] for name in [*long, f"{graph}-deg", f"{graph}-eigv", f"{graph}-ecc"])


def _asked_for(option: object, options: Options) -> Choice:
    entries: list[object] = []
    for entry in option if isinstance(option, list | tuple) else [option]:
        if isinstance(entry, str):
            entries.extend(name.strip() for name in entry.split(",") if name.strip())
        else:
            entries.append(entry)
    if not entries:
        raise SetupError("method names no method: see `samesay methods`", "bad-option")
    if "none" in entries:
        if len(entries) > 1:
            raise SetupError("method `none` cannot stand beside other methods", "bad-option")
        return Choice()
    named = _distinct(_resolve(entry) for entry in entries if entry != "all")
    rest = _distinct([*named, *all_methods()])[len(named) :] if "all" in entries else []
    if options.recipe == 1:
        rest = [method for method in rest if method.name in FIRST_METHODS or not is_ours(method)]
    return Choice(tuple(named), tuple(rest))


def _resolve(entry: object) -> Method:
    if not isinstance(entry, str):
        return _as_method(entry, getattr(entry, "__name__", ""), "method")
    if entry in FIRST_METHODS:
        return FIRST_METHODS[entry]
    if ":" in entry:
        return _imported(entry, entry.rpartition(":")[2])
    known = {method.name: method for method in all_methods()}
    if entry not in known:
        raise unknown("method", entry, ["all", "none", *known])
    return known[entry]


def _imported(reference: str, name: str) -> Method:
    return _as_method(imported(reference, "method"), name, reference)


def _as_method(found: object, name: str, source: str) -> Method:
    if isinstance(found, Method):
        return found
    if callable(found):
        return Method(name, found)
    raise SetupError(
        f"{source} must be a name, a samesay.Method or a function, not {type(found).__name__}",
        "bad-option",
    )


def _distinct(methods: Iterable[Method]) -> list[Method]:
    by_name: dict[str, Method] = {}
    for method in methods:
        taken = FIRST_METHODS.get(method.name) or by_name.get(method.name, method)
        can_yield = method.name not in FIRST_METHODS and (is_ours(taken) or is_ours(method))
        if taken != method and not can_yield:
            raise SetupError(f"two methods are named {method.name}: rename yours", "bad-option")
        by_name[method.name] = taken if is_ours(method) else method
    return list(by_name.values())
