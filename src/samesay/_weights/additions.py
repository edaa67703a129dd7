"""What `samesay fit` adds to a weights file."""

import json
from dataclasses import dataclass, field

from samesay._errors import RowError, SetupError
from samesay._weights import Linear, Weights

# The start of the names of features that only fitted weights use.
METHOD, LOGPROBS = "method:", "logprobs:"
# The code of the warning on a row that lacks one.
MISSING_FEATURE = "missing-feature"


@dataclass(frozen=True)
class Additions:
    """The field names are those of the file.

    Attributes:
        based_on: The weights that these were shrunk towards. None if `fit` did not make them.
        with_methods: Parts that also use methods or logprobs, in place of the plain parts.
        method_options: The parts of the signature that those methods' scores depend on.
        rows: A hash of each labelled row that `fit` saw, with a space between them.
    """

    based_on: str | None = None
    with_methods: dict[str, dict[str, float]] = field(default_factory=dict)
    method_options: dict[str, str] = field(default_factory=dict)
    rows: str = ""

    def __post_init__(self) -> None:
        if not all("bias" in part for part in self.with_methods.values()):
            raise ValueError("a part of `with_methods` has no `bias`")

    def part(self, name: str) -> Linear | None:
        weights = dict(self.with_methods.get(name, {}))
        return Linear(weights.pop("bias"), weights) if weights else None

    def methods(self, part: str) -> list[str]:
        names = self.with_methods.get(part, {})
        return [name.removeprefix(METHOD) for name in names if name.startswith(METHOD)]


def additions_of(weights: Weights) -> Additions:
    stored = json.loads(weights.file.content) if weights.file else {}
    if "based_on" not in stored:
        return Additions()
    # Pydantic is imported here because scoring with the shipped weights never needs it.

    from samesay._stored import validate

    try:
        return validate(Additions, stored)
    except RowError as error:
        cause = error.message.replace("`samesay.` is damaged: ", "").replace("`samesay.", "`")
        raise SetupError(
            f"the weights {weights.name} are unusable: {cause}", "bad-weights"
        ) from None
