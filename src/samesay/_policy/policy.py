"""A calibrated policy: its decisions, its JSON file, and the rounds of its adaptive sampling."""

import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from statistics import fmean
from typing import Any, Literal

from samesay._errors import SetupError, check_type
from samesay._policy.drift import DriftWatcher
from samesay._policy.rule import (
    Rule,
    by_claim,
    claim_risks,
    has_enough,
    lacks_feature,
    language_of,
    policy_risk,
)
from samesay._policy.setup import Setup
from samesay._policy.stopping import Stop, open_range, round_sizes
from samesay._recipe import LATEST_RECIPE, stored_recipe
from samesay._results import Decision, Form, Notice, Result, rescored
from samesay._whole_file import write_whole

ABSTAIN_TEXT = "I am not sure enough to answer that."

Level = Literal["answer", "claim"]
Bound = Literal["confident", "expected"]

POLICY_FORMAT = 1
_MAX_BYTES = 64 * 1024 * 1024
_LATER_DEFAULTS = (("bases", ("samples",)), ("weights", None))
_BASES = {"samples": "samples alone", "context": "a context alone", "both": "samples and a context"}
_LIST_OF_NUMBERS = re.compile(r"\[\n[-+\d.e,\s]+\]")


@dataclass(frozen=True, kw_only=True)
class Policy:
    """Answers, trims or abstains so that the error stays under a bound. `calibrate` makes one.

    Attributes:
        promise: The guarantee, as one sentence.
        summary: What the policy did on the labelled rows, line by line.
        level: "answer" shows or withholds whole answers; "claim" also trims long ones.
        bound: "confident" holds with `confidence`; "expected" holds on average.
        max_error: The bound on the error, as a share.
        confidence: The chance that the bound holds. None for the expected bound.
        abstain_text: What is shown in place of a withheld answer.
        setup: How the labelled rows were sampled and scored.
        stops: When adaptive sampling may stop early. Empty if it never does.
        rules: The threshold and the calibration of each form of answer.
    """

    promise: str
    summary: tuple[str, ...]
    level: Level
    bound: Bound
    max_error: float
    confidence: float | None
    abstain_text: str
    setup: Setup
    stops: tuple[Stop, ...]
    rules: dict[Form, Rule]

    def __post_init__(self) -> None:
        counts = [stop.samples for stop in self.stops]
        if counts != sorted(set(counts)) or (counts and self.level == "claim"):
            raise ValueError("`stops` must be in rising order, and only at the answer level")
        if "best" in self.setup.scoring and (counts or self.level == "claim"):
            raise ValueError("a policy for `best` must be at the answer level, and have no `stops`")
        if not 1 <= self.setup.recipe.number <= LATEST_RECIPE:
            raise ValueError("its recipe is unknown to this release: upgrade samesay")
        if not self.rules:
            raise ValueError("`rules` is empty")
        if not all(0 < share < 1 for share in (self.max_error, self.confidence or 0.5)):
            raise ValueError("`max_error` and `confidence` must be between 0 and 1")

    @classmethod
    def load(cls, path: str | os.PathLike[str], *, abstain_text: str | None = None) -> "Policy":
        """Read a policy file. `abstain_text` replaces the one stored there."""
        check_type("a policy", path, str | os.PathLike, "a Policy or the path of its file")
        check_type("abstain_text", abstain_text, str | None, "text")
        policy = _read_policy(Path(path))
        return policy if abstain_text is None else replace(policy, abstain_text=abstain_text)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the policy as JSON, replacing any file at `path`."""
        check_type("path", path, str | os.PathLike, "a path")
        write_whole(Path(path), self.to_json())

    def to_json(self) -> str:
        stored = {"format": POLICY_FORMAT, **asdict(self, dict_factory=_without_defaults)}
        text = json.dumps(stored, indent=2, allow_nan=False)
        # Each list of numbers goes on one line, which keeps the file readable.
        return _LIST_OF_NUMBERS.sub(lambda found: json.dumps(json.loads(found[0])), text) + "\n"

    def __str__(self) -> str:
        return "\n".join([self.promise, "", *self.summary])

    def decide(self, result: Result) -> Decision:
        """What to show for a result. Raises if it was scored under another set-up."""
        if not isinstance(result, Result):
            raise SetupError(
                f"decide takes a Result, not {type(result).__name__}: for a row of a scored file, "
                "pass samesay.Result.from_row(row)",
                "bad-option",
            )
        return self._judge(rescored(result, self.setup.recipe.number))[0]

    def apply(self, result: Result, sample_info: Iterable[Mapping[str, Any]] = ()) -> Result:
        """The result with its decision, each claim's `keep`, and the policy's warnings."""
        decision, keep = self._judge(result)
        caution = self._uncovered(result) or self._more_samples(result)
        notices = [*([caution] if caution else []), *self.setup.generator_warnings(sample_info)]
        return replace(
            result,
            decision=decision,
            claims=tuple(replace(c, keep=k) for c, k in zip(result.claims, keep, strict=True)),
            warnings=tuple(dict.fromkeys([*result.warnings, *notices])),
        )

    def check_setup(self, signature: str) -> None:
        if (found := stored_recipe(signature).number) != (own := self.setup.recipe.number):
            raise SetupError(
                f"the policy was calibrated under another set-up: recipe is {found}, not {own}. "
                f"Score with --recipe {own} (in Python, recipe={own}), or calibrate again",
                "policy-setup",
            )
        if differences := self.setup.differences(signature):
            raise SetupError(
                f"the policy was calibrated under another set-up: {differences}. Score as the "
                "labelled rows were scored, or score them again and calibrate",
                "policy-setup",
            )

    @property
    def checker_options(self) -> dict[str, Any]:
        """The options that a `Checker` with this policy takes unless it is given others."""
        recipe = self.setup.recipe
        options: dict[str, Any] = {
            "weights": self.setup.weights_file,
            "recipe": recipe.number,
            "preset": recipe.preset,
            "max_samples": self.setup.max_samples or None,
            "context_from": self.setup.scoring.get("context-from"),
            "best": "best" in self.setup.scoring or None,
        }
        # Weights from a file are named by a hash, and release 0.1.0 stored only that name.
        if recipe.weights and "@" not in recipe.weights:
            options["weights"] = recipe.weights
        return {name: value for name, value in options.items() if value is not None}

    @property
    def early_rounds(self) -> list[int]:
        """The numbers of samples after which to ask whether the decision is `settled`."""
        return [stop.samples for stop in self.stops]

    def rounds(self, n: int) -> list[int]:
        """How many samples to have drawn by the end of each round, when `n` may be drawn."""
        if n < self.setup.samples:
            raise SetupError(
                f"the policy was calibrated with {self.setup.samples} samples a row, not {n}: "
                f"ask for {self.setup.samples}, or calibrate on rows scored with --max-samples {n}",
                "policy-setup",
            )
        return round_sizes(self.early_rounds, min(n, self.setup.max_samples))

    def settled(self, result: Result) -> bool:
        """Whether the stopping rule draws no more samples for this result."""
        if not self.stops or result.error:
            return False
        if result.risk is None:
            return any(notice.code in ("refusal", "no-claims") for notice in result.warnings)
        rule = self._rule(result)
        if rule is None or rule.threshold is None:
            return True
        low, high = open_range(self.stops, policy_risk(self.level, result), result.samples_used)
        return not low <= rule.threshold < high

    def watch_drift(self) -> DriftWatcher:
        """An object to `add` results to, whose `notice()` says when their risks have drifted."""
        return DriftWatcher(self.rules, self.level, self.setup.recipe.number)

    def _rule(self, result: Result) -> Rule | None:
        return self.rules.get(result.form) if result.form else None

    def _uncovered(self, result: Result) -> Notice | None:
        """Why the bound says nothing about a scored row, if it does not."""
        if result.risk is None:
            return None
        rule, language = self._rule(result), language_of(result)
        if rule is None:
            code, cause = "form", f"it was not calibrated on {result.form} answers"
        elif rule.threshold is None:
            code, cause = "form", f"no threshold met its bound for {result.form} answers"
        elif result.basis not in rule.bases:
            known = " or ".join(_BASES[basis] for basis in rule.bases)
            code = "basis"
            cause = f"it was calibrated on rows with {known}, not with {_BASES[result.basis]}"
        elif lacks_feature(result):
            code, cause = "features", "the row lacks a feature that its weights use"
        elif language not in rule.languages:
            code, cause = "language", f"it was not calibrated on the language {language!r}"
        elif not (
            has_enough(result.basis, result.samples_used, rule.min_samples) or self.settled(result)
        ):
            code = "samples"
            cause = f"it needs {rule.min_samples} usable samples, not {result.samples_used}"
        else:
            return None
        return Notice(f"policy-{code}", f"the policy abstains: {cause}")

    def _more_samples(self, result: Result) -> Notice | None:
        rule = self._rule(result)
        if rule is None or result.samples_used <= rule.max_samples:
            return None
        return Notice(
            "policy-budget",
            f"the row has {result.samples_used} samples, and the policy was calibrated on "
            f"{result.form} answers with up to {rule.max_samples}: its bound may not hold",
        )

    def _judge(self, result: Result) -> tuple[Decision, list[bool]]:
        """The decision, and whether each claim is kept."""
        nothing = [False] * len(result.claims)
        if (risk := policy_risk(self.level, result)) is None:
            return Decision("abstain", self.abstain_text), nothing
        self.check_setup(result.signature)
        rule = self._rule(result)
        risks = claim_risks(result) if by_claim(self.level, result.form) else [risk]
        if rule is None or not risks or self._uncovered(result):
            return Decision("abstain", self.abstain_text), nothing

        probability = round(fmean(map(rule.probability, risks)), 4)
        keep = list(map(rule.shows, risks))
        if all(keep):
            return Decision("answer", result.best_answer or "", probability), [True] * len(nothing)
        if any(keep) and (text := _trimmed(result, keep)).strip():
            return Decision("trim", text, probability), keep
        return Decision("abstain", self.abstain_text, probability), nothing


def _without_defaults(fields: list[tuple[str, Any]]) -> dict[str, Any]:
    """An unfinished run knows its policy by its text, so a released one is written as it was."""
    return {name: value for name, value in fields if (name, value) not in _LATER_DEFAULTS}


def as_policy(given: Any) -> Policy | None:
    return given if given is None or isinstance(given, Policy) else Policy.load(given)


def _trimmed(result: Result, keep: list[bool]) -> str:
    # Imported here because the Markdown parser is slow to load, and only trimming needs it.
    from samesay._reading import Span, rebuild_without
    from samesay._recipe1 import trimming

    is_recipe_1 = stored_recipe(result.signature).number == 1
    rebuild = trimming.rebuild_without if is_recipe_1 else rebuild_without
    spans = [Span(claim.text, claim.start, claim.end) for claim in result.claims]
    return rebuild(result.response or "", spans, keep)


class Rounds:
    """Yields the number of samples to score in each round, up to `samples`.

    Set `result` after each round. No round follows one that settles the policy's decision.
    """

    def __init__(self, policy: Policy | None, samples: int) -> None:
        self._policy, self._samples = policy, samples
        self.result = Result()

    def __iter__(self) -> Iterator[int]:
        for count in round_sizes(self._policy.early_rounds if self._policy else (), self._samples):
            yield count
            # Only a lack of samples is an error that another round can fix.
            is_hopeless = self.result.error and self.result.error.code != "no-samples"
            if is_hopeless or (self._policy and self._policy.settled(self.result)):
                return


def _read_policy(path: Path) -> Policy:
    # Pydantic is imported here because scoring without a policy never needs it.
    from pydantic import TypeAdapter, ValidationError

    stored = _read_json(path)
    version = stored.get("format") if isinstance(stored, dict) else None
    if type(version) is not int or version < 1:
        raise _damaged(path, "it has no `format` number")
    if version > POLICY_FORMAT:
        raise SetupError(
            f"the policy {path} has the newer format {version}, and this release reads format "
            f"{POLICY_FORMAT}: upgrade samesay",
            "newer-format",
        )
    try:
        return TypeAdapter(Policy).validate_json(json.dumps(stored), strict=True)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        cause = first["msg"].removeprefix("Value error, ")
        raise _damaged(path, f"`{place}`: {cause}" if place else cause) from None


def _read_json(path: Path) -> object:
    try:
        with path.open("rb") as file:
            data = file.read(_MAX_BYTES + 1)
    except OSError as error:
        raise SetupError(f"cannot read the policy {path}: {error.strerror}", "bad-policy") from None
    if len(data) > _MAX_BYTES:
        raise _damaged(path, "it is over 64 MB")
    try:
        return json.loads(data)
    except (ValueError, RecursionError) as error:
        raise _damaged(path, f"it is not valid JSON ({error})") from None


def _damaged(path: Path, cause: str) -> SetupError:
    return SetupError(
        f"{path} is damaged or is not a policy: {cause}. Make it with `samesay calibrate`",
        "bad-policy",
    )
