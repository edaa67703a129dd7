"""A policy on disk: a small JSON file that names its format."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

from samesay._errors import SetupError

POLICY_FORMAT = 1
_MAX_BYTES = 1024 * 1024
_LIST_OF_NUMBERS = re.compile(r"\[\n[-+\d.e,\s]+\]")

T = TypeVar("T")


def read_policy(kind: type[T], path: Path) -> T:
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
        return TypeAdapter(kind).validate_json(json.dumps(stored), strict=True)
    except ValidationError as error:
        first = error.errors()[0]
        field = ".".join(map(str, first["loc"]))
        cause = first["msg"].removeprefix("Value error, ")
        raise _damaged(path, f"`{field}`: {cause}" if field else cause) from None


def policy_json(fields: Mapping[str, Any]) -> str:
    text = json.dumps({"format": POLICY_FORMAT, **fields}, indent=2, allow_nan=False)
    return _LIST_OF_NUMBERS.sub(lambda found: json.dumps(json.loads(found[0])), text) + "\n"


def _read_json(path: Path) -> object:
    try:
        with path.open("rb") as file:
            data = file.read(_MAX_BYTES + 1)
    except OSError as error:
        raise SetupError(f"cannot read the policy {path}: {error.strerror}", "bad-policy") from None
    if len(data) > _MAX_BYTES:
        raise _damaged(path, "it is over 1 MB")
    try:
        return json.loads(data)
    except (ValueError, RecursionError) as error:
        raise _damaged(path, f"it is not valid JSON ({error})") from None


def _damaged(path: Path, cause: str) -> SetupError:
    return SetupError(
        f"{path} is damaged or is not a policy: {cause}. Make it with `samesay calibrate`",
        "bad-policy",
    )
