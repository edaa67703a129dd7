"""Patterns are compiled on first use, so a broken one would otherwise wait for a rare input."""

import gc
import importlib
import pkgutil

from samesay import _lazy, _reading, _values


def test_every_pattern_compiles():
    for package in (_reading, _values):
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            importlib.import_module(module.name)
    patterns = [each for each in gc.get_objects() if issubclass(type(each), _lazy._Regex)]
    assert len(patterns) > 400
    for pattern in patterns:
        pattern.search("")
