"""Lines up the methods of all runs on the rows that every one of them scored."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from samesay._arrays import Bools, Floats, Ints
from samesay._evaluation.runs import Item, RowKey, Run

Level = Literal["answers", "claims"]
Items = dict[tuple[RowKey, int], Item]
BOTH_FORMS = "all"


@dataclass(frozen=True, eq=False)
class Column:
    """`predicts` names the table's truth that the scores are probabilities of error for, if any."""

    run: Run
    method: str
    scores: Floats
    predicts: str | None = None

    @property
    def name(self) -> str:
        return f"{self.method} [{self.run.label}]" if self.run.label else self.method


@dataclass(frozen=True, eq=False)
class Table:
    """`row` numbers each item's row. In `truths`, NaN marks an item that lacks the label."""

    level: Level
    form: str
    columns: list[Column]
    row: Ints
    truths: dict[str, Floats]
    left_out: int
    notes: list[str]

    @property
    def title(self) -> str:
        if self.form == BOTH_FORMS:
            return f"{self.level} of both forms"
        return (
            f"{self.form} answers" if self.level == "answers" else f"claims of {self.form} answers"
        )


def build_tables(
    runs: Sequence[Run], methods: Collection[str] | None, refusals: str, against: str
) -> Iterator[Table]:
    forms = Counter(entry.form for run in runs for entry in run.entries.values() if entry.form)
    by_size = sorted(forms, key=lambda form: (-forms[form], form))
    levels: tuple[Level, ...] = ("answers", "claims")
    for level in levels:
        for form in [*by_size, BOTH_FORMS]:
            # A refusal has no form, so it joins the commonest.
            with_refusals = refusals == "riskiest" and form in (*by_size[:1], BOTH_FORMS)
            members = [(run, _items(run, level, form, with_refusals)) for run in runs]
            for cohort in _cohorts([member for member in members if member[1]]):
                if table := _table(level, form, cohort, methods, against):
                    yield table


def _items(run: Run, level: Level, form: str, with_refusals: bool) -> Items:
    items: Items = {}
    forms = set()
    for key, entry in run.entries.items():
        if not (form in (entry.form, BOTH_FORMS) if entry.form else with_refusals):
            continue
        found = entry.claims if level == "claims" else {0: entry.answer} if entry.answer else {}
        items.update({(key, i): item for i, item in found.items()})
        if found and entry.form:
            forms.add(entry.form)
    return items if len(forms) >= (2 if form == BOTH_FORMS else 1) else {}


def _cohorts(members: list[tuple[Run, Items]]) -> list[list[tuple[Run, Items]]]:
    """Runs that share most of the smaller one's rows are compared; others stand apart."""
    cohorts: list[list[tuple[Run, Items]]] = []
    for run, items in members:
        for cohort in cohorts:
            shared = set(items).intersection(*(others for _, others in cohort))
            if 2 * len(shared) > min(len(items), *(len(others) for _, others in cohort)):
                cohort.append((run, items))
                break
        else:
            cohorts.append([(run, items)])
    return cohorts


def _table(
    level: Level,
    form: str,
    cohort: list[tuple[Run, Items]],
    methods: Collection[str] | None,
    against: str,
) -> Table | None:
    # Sorted, so that the order of rows in a file does not move an interval.
    keys = sorted(set().union(*(items for _, items in cohort)))
    columns = [column for run, items in cohort for column in _columns(run, items, keys, methods)]
    if form == BOTH_FORMS:
        columns = [column for column in columns if _scores_both_forms(column, keys)]
    notes = []
    while columns and not (common := _common(columns)).any():
        sparsest = max(columns, key=lambda column: np.isnan(column.scores).sum())
        columns.remove(sparsest)
        notes.append(f"{sparsest.name} is left out, since no row has it and all the others")
    if not columns:
        return None
    if left_out := int((~common).sum()):
        lacking = [column.name for column in columns if np.isnan(column.scores).any()]
        notes.append(f"{left_out:,} labelled {level} are left out for lack of {_some(lacking)}")

    kept = [key for key, is_common in zip(keys, common, strict=True) if is_common]
    labelled = next(items for run, items in cohort if run is columns[0].run)
    truths = _truths([labelled[key] for key in kept], against if level == "answers" else "response")
    unfinished = sum(labelled[key].is_unfinished for key in kept)
    if unfinished and any(column.predicts == "wholly_true" for column in columns):
        notes.append(
            f"the ECE and Brier score of risk_any leave out {unfinished:,} answers with null claim "
            "labels and no false one, so the rest hold more than their share of errors"
        )
    starts = [i == 0 or key[0] != kept[i - 1][0] for i, key in enumerate(kept)]
    columns = [replace(c, scores=_riskiest(c.scores[common], c.predicts)) for c in columns]
    return Table(level, form, columns, np.cumsum(starts) - 1, truths, left_out, notes)


def _columns(
    run: Run, items: Items, keys: list[tuple[RowKey, int]], methods: Collection[str] | None
) -> Iterator[Column]:
    """A missing score is NaN, and a refusal's is infinite."""
    names = dict.fromkeys(name for item in items.values() for name in item.scores)
    found = [items.get(key) for key in keys]
    for name in names:
        if methods is None or name in methods or name == "length":
            scores = [_score(item, item.scores.get(name)) if item else np.nan for item in found]
            yield Column(run, name, np.array(scores, float), "share" if name == "risk" else None)
    if methods is None:
        # A short answer's `risk_any` is its `risk`, which would be the same line twice.
        is_wanted = any(i.risk_any not in (None, i.scores.get("risk")) for i in items.values())
    else:
        is_wanted = "risk_any" in methods and any(i.risk_any is not None for i in items.values())
    if is_wanted and "risk_any" not in names:
        scores = [_score(item, item.risk_any) if item else np.nan for item in found]
        yield Column(run, "risk_any", np.array(scores, float), "wholly_true")


def _score(item: Item, value: float | None) -> float:
    return value if value is not None else np.nan if item.scores else np.inf


def _scores_both_forms(column: Column, keys: list[tuple[RowKey, int]]) -> bool:
    scored = np.flatnonzero(np.isfinite(column.scores))
    return len({column.run.entries[keys[i][0]].form for i in scored}) > 1


def _common(columns: list[Column]) -> Bools:
    return np.asarray(~np.isnan([column.scores for column in columns]).any(axis=0))


def _riskiest(scores: Floats, predicts: str | None) -> Floats:
    """Put refusals just above every other score."""
    top = float(np.nextafter(scores[np.isfinite(scores)].max(initial=-1e300), np.inf))
    return np.where(np.isinf(scores), max(top, 1.0) if predicts else top, scores)


def _truths(items: list[Item], against: str) -> dict[str, Floats]:
    correct, factuality, of_samples = np.array(
        [(item.correct, item.factuality, item.sample_accuracy) for item in items], dtype=float
    ).T
    is_binary = np.isin(factuality[~np.isnan(factuality)], (0, 1)).all()
    accuracy = _first_known(correct, factuality, of_samples)
    whole = np.where([item.is_unfinished for item in items], np.nan, np.floor(factuality))
    return {
        "class": _first_known(correct, whole) if is_binary else correct,
        "share": _first_known(factuality, correct, of_samples),
        "wholly_true": _first_known(correct, whole),
        "accuracy": of_samples if against == "samples" else accuracy,
    }


def _first_known(first: Floats, *others: Floats) -> Floats:
    for other in others:
        first = np.where(np.isnan(first), other, first)
    return first


def _some(names: list[str]) -> str:
    return ", ".join(names[:4]) + (f" or {len(names) - 4} more" if len(names) > 4 else "")
