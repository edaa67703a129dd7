"""Which names are known to name one thing, and which to name two. The table is WordNet's."""

from functools import cache, lru_cache
from pathlib import Path

from samesay._reading.words import normalised_answer

TABLE = Path(__file__).with_name("aliases.txt")


@lru_cache(maxsize=256)
def alias_key(name: str) -> str:
    """Without spaces, so that "H. W.", "H.W." and "HW" are one."""
    return normalised_answer(name).replace(" ", "")


def is_known(name: str) -> bool:
    return bool(_things(name))


def are_aliases(first: str, second: str) -> bool:
    return not _things(first).isdisjoint(_things(second))


def are_distinct(first: str, second: str) -> bool:
    """Whether each is the name of a person, a place or the like, and never of the same one."""
    both = _things(first), _things(second)
    are_unique = all(any(thing.startswith("!") for thing in things) for things in both)
    return are_unique and both[0].isdisjoint(both[1])


@lru_cache(maxsize=256)
def _things(name: str) -> frozenset[str]:
    key, table = alias_key(name), _table()
    found = table.get(key) or (table.get(key.removesuffix("s")) if len(key) > 4 else None)
    return frozenset(found.split("\n") if found else ())


@cache
def _table() -> dict[str, str]:
    """From a name to its lines, as one text, which the garbage collector need not walk."""
    table: dict[str, str] = {}
    for line in TABLE.read_text(encoding="utf-8").splitlines():
        if not line.startswith("#"):
            for key in line.removeprefix("!").split():
                table[key] = f"{table[key]}\n{line}" if key in table else line
    return table
