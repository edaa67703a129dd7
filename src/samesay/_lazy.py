"""Work that waits until it is first needed."""

import re
from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import Any, Generic, TypeVar, cast

T = TypeVar("T")

_METHODS = ("match", "fullmatch", "search", "finditer", "findall", "split", "sub", "subn")
_PUT_OFF: list[str] = []


class lazy(Generic[T]):
    """A property that is computed once.

    Python 3.11's `cached_property` holds one lock for all instances, so rows on different threads
    would take turns at the models.
    """

    def __init__(self, compute: Callable[[Any], T]) -> None:
        self._compute = compute
        self.__doc__ = compute.__doc__

    def __get__(self, instance: object, owner: type | None = None) -> T:
        if instance is None:
            return self  # type: ignore[return-value]
        value = instance.__dict__[self._compute.__name__] = self._compute(instance)
        return value


class Module:
    """Stands in for a module, and imports it when the first name is looked up."""

    def __init__(self, name: str) -> None:
        self._name = name
        _PUT_OFF.append(name)

    def __getattr__(self, name: str) -> Any:
        found = vars(self)[name] = getattr(import_module(self._name), name)
        return found


class Functions(Module):
    """Stands in for a module whose functions go into a table. The first call imports it."""

    def __getattr__(self, name: str) -> Any:
        found = vars(self)[name] = partial(_call, self._name, name)
        return found


def _call(module: str, name: str, /, *arguments: Any, **named: Any) -> Any:
    return getattr(import_module(module), name)(*arguments, **named)


def import_the_rest() -> None:
    """Imports every module that has a stand-in, so that rows on threads need not."""
    for name in _PUT_OFF:
        import_module(name)


def regex(pattern: str, flags: int = 0) -> re.Pattern[str]:
    """Compiled on first use. Compiling all of ours would be a third of a warm rerun's start-up."""
    return cast(re.Pattern[str], _Uncompiled(pattern, flags))


class _Regex:
    def __init__(self, pattern: str, flags: int) -> None:
        self.pattern, self.flags = pattern, flags


class _Uncompiled(_Regex):
    def __getattr__(self, name: str) -> Any:
        compiled = re.compile(self.pattern, self.flags)
        for method in _METHODS:
            setattr(self, method, getattr(compiled, method))
        # A class with `__getattr__` is slower at every look-up.
        self.__class__ = cast(Any, _Regex)
        return getattr(self, name)
