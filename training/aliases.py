"""Writes the table of aliases that samesay ships, from the nouns of WordNet 3.0."""

import argparse
from collections.abc import Iterator
from pathlib import Path

from samesay._reading.aliases import TABLE, alias_key

# WordNet's files of animals, body parts, foods, groups, places, states of health and substances.
_TOPICS = {"05", "08", "13", "14", "15", "26", "27"}
_PEOPLE = "18"
# These and all their kinds lie in other files: drugs, languages, sports, currencies and awards.
_ROOTS = ("drug", "natural_language", "sport", "monetary_unit", "award", "holiday")
_TAXA = ("genus_", "family_", "order_", "suborder_", "subfamily_", "class_", "phylum_", "division_")


def entries(folder: Path) -> Iterator[list[str]]:
    """The names of each thing. One of a kind, such as a person, is listed even with one name."""
    senses = {fields[0]: fields[-int(fields[2]) :] for fields in _lines(folder / "index.noun")}
    synsets = {fields[0]: fields for fields in _lines(folder / "data.noun")}
    kinds, unseen = set(), [senses[root][0] for root in _ROOTS]
    while unseen:
        kinds.add(offset := unseen.pop())
        unseen += _pointers(synsets[offset], "~")
    for offset, fields in synsets.items():
        names = fields[4 : 4 + 2 * int(fields[3], 16) : 2]
        is_unique = bool(_pointers(fields, "@i"))
        if not is_unique:
            if (fields[1] not in _TOPICS and offset not in kinds) or _is_taxon(names):
                continue
            # A common word names a thing only in its usual sense: a "bush" is no wilderness.
            names = [n for n in names if not n.islower() or senses[n].index(offset) == 0]
        elif fields[1] == _PEOPLE:
            # People go without their middle names, unless that is someone else's name.
            plain = (f"{name.split('_')[0]}_{name.split('_')[-1]}" for name in names)
            names += [
                brief
                for brief, name in zip(plain, names, strict=True)
                if name.count("_") > 1 and name.istitle() and brief.lower() not in senses
                if not name.endswith((".", "_I"))
            ]
        keys = sorted({alias_key(name) for name in names})
        if is_unique or len(keys) > 1:
            yield ["!" * is_unique, *keys]


def _is_taxon(names: list[str]) -> bool:
    return any(name.startswith(_TAXA) for name in names)


def _pointers(fields: list[str], symbol: str) -> list[str]:
    return [fields[at + 1] for at, field in enumerate(fields) if field == symbol]


def _lines(path: Path) -> Iterator[list[str]]:
    for line in path.read_text(encoding="utf-8").splitlines():
        if not line.startswith(" "):
            yield line.partition(" | ")[0].split()


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training.aliases", description=__doc__)
    parser.add_argument("wordnet", type=Path, help="the folder of data.noun and index.noun")
    folder = parser.parse_args().wordnet
    head = (folder / "data.noun").read_text(encoding="utf-8").splitlines()[:29]
    licence = [("# " + line.strip().partition(" ")[2]).strip() for line in head]
    lines = sorted({" ".join(entry).strip() for entry in entries(folder)})
    about = "# Made by training/aliases.py. A line names one thing, and ! marks one of a kind."
    TABLE.write_text("\n".join([about, "#", *licence, *lines, ""]), encoding="utf-8")


if __name__ == "__main__":
    main()
