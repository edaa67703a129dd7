"""Small contexts made from model-written kinds of record, and answers with known labels."""

import json
import random
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from samesay._results import Status

Values = dict[str, Any]


class Slot(NamedTuple):
    key: str
    values: dict[Any, str]
    statements: list[str]
    denials: list[str]
    question: str

    def said(self, name: str, value: Any, draw: random.Random) -> str:
        wording = draw.choice(self.denials if value is False else self.statements)
        return " ".join(_filled(word, name, self.values[value]) for word in wording.split())


class Kind(NamedTuple):
    names: list[str]
    slots: list[Slot]


class Made(NamedTuple):
    context: str
    question: str
    response: str
    label: Status


def read_kinds(*, held_out: bool) -> list[Kind]:
    """Every fourth kind is kept from the judge."""
    kinds: list[Kind] = []
    for line in Path(__file__).with_suffix(".txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("# "):
            kinds.append(Kind(_parts(line[2:]), []))
        elif line and not line.startswith("//"):
            key, values, statements, denials, question = map(str.strip, line.split("|"))
            options = {True: "Yes", False: "No"} if values == "flag" else _values(values)
            kinds[-1].slots.append(
                Slot(key, options, _parts(statements), _parts(denials), question)
            )
    return [kind for place, kind in enumerate(kinds) if (place % 4 == 1) == held_out]


def variants(kind: Kind, draw: random.Random) -> Iterator[Made]:
    """One answer against a context that agrees, one that differs, and one that leaves it open."""
    names = draw.sample(kind.names, draw.choice((1, 1, 2, 3)))
    records = {n: {slot.key: draw.choice([*slot.values]) for slot in kind.slots} for n in names}
    name, (slot, other) = draw.choice(names), draw.sample(kind.slots, 2)
    value, question = records[name][slot.key], ""
    response = slot.said(name, value, draw)
    if (form := draw.random()) < 0.4:
        question = slot.question.replace(" N", f" {name}")
        response = slot.values[value]
    elif form < 0.7:
        both = [response, other.said(name, records[name][other.key], draw)]
        draw.shuffle(both)
        response = f"{both[0]} and{both[1].removeprefix(name)}"
    write, seed = draw.choice((_as_json, _as_json, _as_table, _as_prose, _as_prose)), draw.random()
    changes: dict[Status, Any] = {
        "supported": value,
        "contradicted": draw.choice([rival for rival in slot.values if rival != value]),
        "unverified": None,
    }
    for label, changed in changes.items():
        records[name][slot.key] = changed
        context = write(kind, records, random.Random(seed))
        yield Made(context, question, response if question else f"{response}.", label)


def _as_json(kind: Kind, records: dict[str, Values], draw: random.Random) -> str:
    objects = []
    for name, values in records.items():
        nested: Values = {"name": name}
        for key, value in values.items():
            group, _, own = key.rpartition(".")
            (nested.setdefault(group, {}) if group else nested)[own] = value
        objects.append(nested)
    return json.dumps(objects[0] if len(objects) == 1 else {"results": objects})


def _as_table(kind: Kind, records: dict[str, Values], draw: random.Random) -> str:
    words = {"True": "Yes", "False": "No", "None": "-"}
    lines = [["Name", *(slot.key.rpartition(".")[2].replace("_", " ") for slot in kind.slots)]]
    lines.append(["---"] * len(lines[0]))
    for name, values in records.items():
        lines.append([name, *(words.get(str(value), str(value)) for value in values.values())])
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _as_prose(kind: Kind, records: dict[str, Values], draw: random.Random) -> str:
    return "\n\n".join(
        " ".join(
            f"{slot.said(name, values[slot.key], draw)}."
            for slot in kind.slots
            if values[slot.key] is not None
        )
        for name, values in records.items()
    )


def _filled(word: str, name: str, value: str) -> str:
    if word == "N":
        return name
    return word.replace("V", value) if word.strip("$%").partition("-")[0] == "V" else word


def _parts(text: str) -> list[str]:
    return [part.strip() for part in text.split(";") if part.strip()]


def _values(text: str) -> dict[Any, str]:
    """Each value as it is stored, and as it is said."""
    pairs = (part.partition("=")[::2] for part in _parts(text))
    return {
        json.loads(stored) if stored.replace(".", "").isdigit() else stored: said or stored
        for stored, said in pairs
    }
