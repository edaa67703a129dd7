"""The largest input that samesay accepts, unless an option raises it."""

from collections.abc import Mapping
from dataclasses import dataclass, fields

from samesay._errors import RowError, check_number, unknown


@dataclass(frozen=True)
class Limits:
    samples: int = 200
    characters: int = 100_000
    claims: int = 500
    pairs: int = 20_000
    bytes: int = 32 * 1024 * 1024
    depth: int = 64
    context: int = 2_000_000

    @classmethod
    def raised(cls, changes: Mapping[str, int]) -> "Limits":
        names = [limit.name for limit in fields(cls)]
        for name, value in changes.items():
            if name not in names:
                raise unknown("limit", name, names)
            check_number(f"the {name} limit", value, 1, whole=True)
        return cls(**changes)

    def check(self, name: str, size: int, what: str) -> None:
        """Refuse a `size` past the limit `name`. `what` reads "`response` has {} characters"."""
        limit = getattr(self, name)
        if size > limit:
            raise RowError(
                f"{what.format(f'{size:,}')}, past the limit of {limit:,}: "
                f"raise it with --limit {name}=N",
                "limit",
            )
