"""The conditions under which a policy's labelled rows were drawn and scored."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from samesay._errors import RowError
from samesay._recipe import Recipe, WeightsFile, stored_recipe
from samesay._results import Notice
from samesay._weights.copies import is_same_file


@dataclass(frozen=True, kw_only=True)
class Setup:
    scoring: dict[str, str]  # The parts of the recipe that move risk.
    samples: int  # The median number in a labelled row that has any. 0 if none has.
    max_samples: int  # The largest number, or the limit that they were scored with.
    models: tuple[str, ...]
    temperatures: tuple[float, ...]
    # The weights file, with a character for each byte. None for shipped weights.
    weights: str | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        if not 0 <= self.samples <= self.max_samples:
            raise ValueError("`samples` must be from 0 to `max_samples`")
        if (file := self.weights_file) and file.name != self.recipe.weights:
            raise ValueError("`weights` is not the file that the policy was calibrated with")

    @property
    def recipe(self) -> Recipe:
        return Recipe.from_parts(self.scoring)

    @property
    def weights_file(self) -> WeightsFile | None:
        if self.weights is None:
            return None
        stem = (self.recipe.weights or "").rpartition("@")[0]
        return WeightsFile(stem, self.weights.encode("latin-1"))

    def differences(self, signature: str) -> str:
        """What sets `signature` apart from the calibrated set-up, or "" if nothing does."""
        # A sample limit that no labelled row exceeded is the same set-up as no limit.
        budget = {"max-samples": str(self.max_samples)}
        found = stored_recipe(signature).risk_parts()
        # Without samples, a limit on them moves nothing.
        if not self.max_samples:
            found.pop("max-samples", None)
        # Release 0.1.0 stored an `extract` function's name without its fingerprint.
        if found.get("extract", "").rpartition("@")[0] == self.scoring.get("extract"):
            found["extract"] = self.scoring["extract"]
        if is_same_file(found.get("weights", ""), self.scoring.get("weights", "")):
            found["weights"] = self.scoring["weights"]
        return _describe_differences({**budget, **self.scoring}, {**budget, **found})

    def generator_warnings(self, sample_info: Iterable[Mapping[str, Any]]) -> Iterator[Notice]:
        models, temperatures = generators(sample_info)
        for name, found, known in (
            ("model", models, self.models),
            ("temperature", temperatures, self.temperatures),
        ):
            if known and (others := [value for value in found if value not in known]):
                yield Notice(
                    f"policy-{name}",
                    f"the samples have {name} {', '.join(map(str, others))}, and the policy was "
                    f"calibrated with {', '.join(map(str, known))}: its bound may not hold",
                )


def check_scored_alike(earlier: Mapping[str, str], found: Mapping[str, str]) -> None:
    """Refuse a labelled row whose recipe's parts are not those of the rows before it."""
    if differences := _describe_differences(earlier, found):
        raise RowError(
            f"it was scored differently from the rows before it ({differences}): score them "
            "all in one way",
            "policy-setup",
        )


def _describe_differences(expected: Mapping[str, str], found: Mapping[str, str]) -> str:
    return "; ".join(
        f"{part} is {found.get(part, 'not set')}, not {expected[part]}"
        if part in expected
        else f"{part} is {found[part]}, and was not set"
        for part in {**expected, **found}
        if expected.get(part) != found.get(part)
    )


def generators(
    sample_info: Iterable[Mapping[str, Any]],
) -> tuple[tuple[str, ...], tuple[float, ...]]:
    """The distinct models and temperatures that drew the samples, where they are recorded."""
    models, temperatures = set(), set()
    for info in sample_info:
        model, temperature = info.get("model"), info.get("temperature")
        if isinstance(model, str):
            models.add(model)
        if isinstance(temperature, int | float) and 0 <= temperature < 1e6:
            # Rounded, since Parquet and some servers hold it in single precision.
            temperatures.add(round(float(temperature), 4))
    return tuple(sorted(models)), tuple(sorted(temperatures))
