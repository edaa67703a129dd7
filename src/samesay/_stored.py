"""Checks stored JSON against the dataclass that it was written from."""

from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any, TypeVar, cast

from pydantic import ConfigDict, TypeAdapter, ValidationError

from samesay._errors import RowError

T = TypeVar("T")


def validate(kind: type[T], stored: Mapping[str, Any]) -> T:
    try:
        value: T = _adapter(cast(Any, kind)).validate_python([stored])[0]
    except ValidationError as error:
        first = error.errors()[0]
        path = ".".join(str(step) for step in first["loc"][1:])
        raise RowError(f"`samesay.{path}` is damaged: {first['msg']}", "damaged") from None
    return value


def check_risks(risks: Iterable[float | None]) -> None:
    for risk in risks:
        if risk is not None and not 0 <= risk <= 1:
            raise RowError(f"a risk in `samesay` must be from 0 to 1, not {risk}", "damaged")


@cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    # A dataclass takes no configuration of its own, but inherits that of a list around it.
    return TypeAdapter(list[kind], config=ConfigDict(allow_inf_nan=False))
