"""Gathers scored rows into runs, one for each signature, keeping only numbers and labels."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from hashlib import blake2b
from itertools import count
from typing import Any

from samesay._errors import RowError
from samesay._evaluation import labels
from samesay._evaluation.scored_rows import ScoredRow
from samesay._recipe import stored_recipe
from samesay._results import Result
from samesay._signature import parse_signature

RowKey = tuple[bytes, int]
COUNTS = ("rows", "labelled", "unlabelled", "refusals", "unscored", "unusable")
_FAULTS_SHOWN = 3


@dataclass(frozen=True)
class Item:
    """An answer or a claim, with what its labels say. A refusal has no scores."""

    scores: dict[str, float]
    correct: float | None
    factuality: float | None = None
    sample_accuracy: float | None = None
    risk_any: float | None = None  # Apart from `scores`, where a user's method may have this name.
    is_unfinished: bool = False  # Some of its claims are true, and the others are not judged.

    @property
    def names(self) -> list[str]:
        return [*self.scores, *([] if self.risk_any is None else ["risk_any"])]


@dataclass(frozen=True)
class Entry:
    form: str | None
    samples: int
    answer: Item | None
    claims: dict[int, Item]


@dataclass
class Run:
    signature: str
    label: str = ""
    files: list[str] = field(default_factory=list)
    entries: dict[RowKey, Entry] = field(default_factory=dict)


class ScoredRuns:
    """Scored rows as `runs`. Each row falls under exactly one of the `counts` after `rows`."""

    def __init__(self, sources: Iterable[ScoredRow]) -> None:
        self.counts = dict.fromkeys((*COUNTS, "labelled_claims", "unlabelled_claims"), 0)
        self.notes: list[str] = []
        self._runs: dict[str, Run] = {}
        self._repeats: Counter[tuple[str, str, bytes]] = Counter()
        self._stray_labels = self._copies = 0
        for source in sources:
            self.counts["rows"] += 1
            try:
                self.counts[self._add(source)] += 1
            except RowError as error:
                self._add_fault(source, error)
        if (hidden := self.counts["unusable"] - _FAULTS_SHOWN) > 0:
            self.notes.append(f"unusable rows not shown: {hidden:,}")
        if self._stray_labels:
            self.notes.append(
                "`claim_labels` without the row's own `claims` is ignored "
                f"(rows: {self._stray_labels:,})"
            )
        if self._copies:
            self.notes.append(
                f"{self._copies:,} rows repeat the id and content of an earlier row in their "
                "file, which makes the intervals too narrow"
            )
        self.runs = _joined_across_versions(self._runs.values())
        _name_runs(self.runs)

    def _add(self, source: ScoredRow) -> str:
        fields, result = source.fields, source.result()
        if result.error:
            return "unscored"
        self._stray_labels += labels.has_stray_claim_labels(fields)
        entry = _entry(fields, result)
        if result.risk is not None:
            self.counts["labelled_claims"] += len(entry.claims)
            self.counts["unlabelled_claims"] += len(result.claims) - len(entry.claims)
        is_labelled = bool(entry.answer or entry.claims)
        if is_labelled:
            self._keep(source, result.signature, entry)
        return "refusals" if result.risk is None else "labelled" if is_labelled else "unlabelled"

    def _add_fault(self, source: ScoredRow, error: RowError) -> None:
        kind = "unscored" if error.code == "unscored" else "unusable"
        self.counts[kind] += 1
        if kind == "unusable" and self.counts[kind] <= _FAULTS_SHOWN:
            named = error.message.startswith(source.where)
            self.notes.append(error.message if named else f"{source.where}: {error}")

    def _keep(self, source: ScoredRow, signature: str, entry: Entry) -> None:
        run = self._runs.setdefault(signature, Run(signature))
        if source.file and source.file not in run.files:
            run.files.append(source.file)
        digest = _digest(source.fields)
        place = (source.file, signature, digest)
        self._copies += self._repeats[place] > 0 and source.fields.get("id") is not None
        while True:
            key = (digest, self._repeats[place])
            self._repeats[place] += 1
            earlier = run.entries.setdefault(key, entry)
            if earlier is entry or _join(earlier, entry):
                return


def _entry(fields: Mapping[str, Any], result: Result) -> Entry:
    of_claims = None if result.risk is None else labels.claim_labels(fields, result)
    correct = labels.answer_label(fields)
    truths = correct, labels.factuality(fields, of_claims), labels.sample_accuracy(fields)
    scores: dict[str, float] = {}
    claims = {}
    if result.risk is not None:
        scores = {"risk": result.risk, **_length(result.response), **result.scores}
        for i, label in enumerate(of_claims or ()):
            if label is not None:
                claim = result.claims[i]
                claims[i] = Item({"risk": claim.risk, **_length(claim.text), **claim.scores}, label)
    is_labelled = any(truth is not None for truth in truths)
    is_unfinished = correct is None and labels.is_unfinished(of_claims or ())
    answer = Item(scores, *truths, result.risk_any, is_unfinished) if is_labelled else None
    return Entry(result.form if scores else None, result.samples_used, answer, claims)


def _length(text: str | None) -> dict[str, float]:
    return {} if text is None else {"length": len(text)}


def _digest(fields: Mapping[str, Any]) -> bytes:
    """The same for a row in two files, whatever it was scored with."""
    claims = fields.get("claims")
    identity = [str(fields.get(name)) for name in ("id", "prompt", "response")]
    # Answers that only their documents tell apart. Rows with an id match without them.
    if fields.get("id") is None and fields.get("context") is not None:
        identity.append(str(fields["context"]))
    if "response" not in fields:
        identity.append(str(fields.get("samples")))
    identity += list(map(str, claims)) if isinstance(claims, list | tuple) else []
    return blake2b(json.dumps(identity).encode(), digest_size=12).digest()


def _join(earlier: Entry, later: Entry) -> bool:
    """Add the methods of a second scoring of the same row, unless the two disagree."""
    if earlier.claims.keys() != later.claims.keys() or bool(earlier.answer) != bool(later.answer):
        return False
    pairs = [(item, later.claims[i]) for i, item in earlier.claims.items()]
    if earlier.answer and later.answer:
        pairs.append((earlier.answer, later.answer))
    for old, new in pairs:
        differs = any(abs(old.scores.get(name, x) - x) > 1e-3 for name, x in new.scores.items())
        if differs or (old.correct, old.factuality) != (new.correct, new.factuality):
            return False
    for old, new in pairs:
        old.scores.update(new.scores)
    return True


def _joined_across_versions(runs: Iterable[Run]) -> list[Run]:
    """A run that a later release finished is one run. Two scorings of the same rows stay two."""
    joined: list[Run] = []
    for run in runs:
        if first := next((other for other in joined if _continues(run, other)), None):
            first.files = list(dict.fromkeys([*first.files, *run.files]))
            for (digest, _), entry in run.entries.items():
                repeat = next(n for n in count() if (digest, n) not in first.entries)
                first.entries[digest, repeat] = entry
        else:
            joined.append(run)
    return joined


def _continues(run: Run, first: Run) -> bool:
    if stored_recipe(run.signature) != stored_recipe(first.signature):
        return False
    shared = run.entries.keys() & first.entries.keys()
    return 2 * len(shared) <= min(len(run.entries), len(first.entries))


def _name_runs(runs: list[Run]) -> None:
    """Name each run by the parts of its signature that the runs do not all share."""
    parts = [parse_signature(run.signature) for run in runs]
    for run, own in zip(runs if len(runs) > 1 else (), parts, strict=False):
        # A preset's name stands for the models that it brings, whose names are long.
        alike = [other for other in parts if other.get("preset") == own.get("preset")]
        differing = (k for k, v in own.items() if any(other.get(k) != v for other in alike))
        keys = ["preset", *differing] if len(alike) < len(parts) and "preset" in own else differing
        run.label = " ".join(f"{key}:{own[key]}" for key in keys) or "default"
    if len({run.label for run in runs}) < len(runs):
        for number, run in enumerate(runs, 1):
            run.label += f" #{number}"
