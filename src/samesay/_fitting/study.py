"""Refits the parts behind one kind of row: its claims or short answer, and then `risk_any`."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from samesay._arrays import Floats
from samesay._fitting.examples import Example
from samesay._fitting.parts import (
    FEWEST_FOR_A_SHIFT,
    REACHES,
    Quality,
    Reach,
    Table,
    Trial,
    best_trial,
    folds_for,
    gains,
    trial_with_methods,
)
from samesay._risk.reweighing import ANY_PARTS, any_line, risks_under, source_of, weighs_any
from samesay._weights import Linear, Weights

_SHIFTS = np.arange(-3, 3.1, 0.25)


@dataclass(frozen=True)
class Outcome:
    """One refit. `after` is None where the labels are too few. `sources` are the methods tried."""

    part: str
    labels: int
    wrong: int
    before: Quality | None
    after: Quality | None
    model: Linear
    is_taken: bool
    sources: tuple[str, ...] = ()
    by_answers: bool = False  # A part for claims that was only shifted, by the labels of answers.


class Study:
    """The examples of one part. Without a gain, a part stays as `base` has it."""

    def __init__(self, part: str, examples: Sequence[Example], base: Weights) -> None:
        self._part, self._examples, self._base = part, examples, base
        topics, self._topic = np.unique([each.topic for each in examples], return_inverse=True)
        self._folds = folds_for(len(topics))

    def plain(self) -> list[Outcome]:
        return self._plain()[0]

    def with_methods(self, sources: Collection[str]) -> list[Outcome]:
        """On the examples that have all those of `sources` that most have."""
        found = [name for each in self._examples for name in each.stored.whole]
        names = [
            name
            for name in sorted(set(found))
            if source_of(name) in sources and 2 * found.count(name) >= len(self._examples)
        ]
        having = [each for each in self._examples if each.stored.whole.keys() >= set(names)]
        if not names or not having:
            return []
        return Study(self._part, having, self._base)._with_methods(names)

    def _plain(self) -> tuple[list[Outcome], list[Trial]]:
        """The farthest refit that, with confidence, ranks as well as the shipped weights."""
        for reach in REACHES:
            outcomes, trials = self._within(reach)
            if self._ranks_as_well(*(trial.model for trial in trials)):
                break
        return outcomes, trials

    def _ranks_as_well(self, model: Linear, any_model: Linear | None = None) -> bool:
        """Both the lines and the answers, whose `risk_any` moves with the risks of their claims."""
        lines = self._lines(())
        after, before = map(lines.unchanged, (model, getattr(self._base, self._part)))
        if not lines.ranks_as_well(after.risks[0], before.risks[0]):
            return False
        if any_model is None:
            return True
        new, old = self._answers(after, ()), self._answers(before, ())
        assert new and old
        shipped = risks_under(getattr(self._base, ANY_PARTS[self._part]), old.features)
        return new.ranks_as_well(risks_under(any_model, new.features), shipped)

    def _within(self, reach: Reach) -> tuple[list[Outcome], list[Trial]]:
        prior, lines = getattr(self._base, self._part), self._lines((), reach)
        shipped = lines.unchanged(prior)
        outcome, trial = _refit(self._part, lines, shipped)
        before = self._answers(shipped, (), reach)
        if outcome.after is None and before and before.has_enough(FEWEST_FOR_A_SHIFT):
            outcome, trial = self._shifted(lines, shipped, before)
        if before is None or (answers := self._answers(trial, (), reach)) is None:
            return [outcome], [trial]
        part = ANY_PARTS[self._part]
        prior = getattr(self._base, part)
        of_any, any_trial = _refit(part, answers, answers.unchanged(prior))
        if of_any.before:
            # The claims' new risks move `risk_any` even where its own part stays.
            of_any = replace(of_any, before=before.quality(before.unchanged(prior)))
        return [outcome, of_any], [trial, any_trial]

    def _shifted(self, lines: Table, shipped: Trial, answers: Table) -> tuple[Outcome, Trial]:
        """Whole answers' labels cannot tell which claim is false, but they tell how many are.

        Without this, `risk_any` could not fall under the shipped risk of the worst claim.
        """
        any_part = getattr(self._base, ANY_PARTS[self._part])

        def risk_any(claims: Trial) -> Trial:
            return (self._answers(claims, ()) or answers).unchanged(any_part)

        bias = shipped.model.bias
        trials = [
            lines.unchanged(replace(shipped.model, bias=round(bias + by, 3)))
            for by in _SHIFTS.tolist()
        ]
        of_claims = np.array([trial.risks[0] for trial in trials])
        of_answers = np.array([risk_any(trial).risks[0] for trial in trials])
        best, places = answers.likeliest(_SHIFTS, of_answers)

        def held_out(table: Table, risks: Floats) -> Trial:
            chosen = np.take_along_axis(places, table.folds, axis=1)
            return Trial(trials[best].model, np.take_along_axis(risks, chosen, axis=0))

        before, after = answers.unchanged(any_part), held_out(answers, of_answers)
        is_gain = gains(answers.quality(after), answers.quality(before))
        outcome = _outcome(self._part, answers, before, (after, is_gain))[0]
        return replace(outcome, by_answers=True), held_out(lines, of_claims) if is_gain else shipped

    def _with_methods(self, names: Sequence[str]) -> list[Outcome]:
        plain = self._plain()[1]
        outcome, trial = self._joined(self._part, self._lines(names), plain[0], names)
        if (answers := self._answers(trial, names)) is None:
            return [outcome]
        part = ANY_PARTS[self._part]
        of_any = self._joined(part, answers, plain[1], names)[0]
        # Other claim risks need the part that was fitted on them.
        is_needed = outcome.is_taken and of_any.after is not None
        return [outcome, replace(of_any, is_taken=of_any.is_taken or is_needed)]

    def _joined(
        self, part: str, table: Table, plain: Trial, names: Sequence[str]
    ) -> tuple[Outcome, Trial]:
        sources = tuple(dict.fromkeys(map(source_of, names)))
        prior = getattr(self._base, part)
        found = trial_with_methods(table, prior, plain) if table.has_enough() else None
        outcome, trial = _outcome(part, table, plain, found)
        return replace(outcome, sources=sources), trial

    def _lines(self, extra: Sequence[str], reach: Reach = REACHES[0]) -> Table:
        features = [
            each.stored.features | {name: each.stored.extra[name] for name in extra}
            for each in self._examples
        ]
        wrong = [each.wrong for each in self._examples]
        return self._table(features, wrong, range(len(wrong)), reach)

    def _answers(
        self, claims: Trial, extra: Sequence[str], reach: Reach = REACHES[0]
    ) -> Table | None:
        """A line for each answer, from claim risks that were fitted without it."""
        ends = np.cumsum([len(each.wrong) for each in self._examples])
        features, wrong, places = [], [], []
        for place, risks in enumerate(np.split(claims.risks.mean(axis=0), ends[:-1])):
            each = self._examples[place]
            # Without `correct`, the labelled claims stand for an answer of their own. Whether that
            # one holds anything false is known, so null labels bias nothing.
            known = ~np.isnan(each.wrong) | (each.correct is not None)
            if weighs_any(self._part, known.sum()):
                whole = {name: each.stored.whole[name] for name in extra}
                features.append(any_line(risks[known], each.stored.features) | whole)
                label = each.wrong[known].max() if each.correct is None else 1 - each.correct
                wrong.append(np.array([label], dtype=float))
                places.append(place)
        return self._table(features, wrong, places, reach) if places else None

    def _table(
        self,
        features: Sequence[Mapping[str, Floats | float]],
        wrong: Sequence[Floats],
        places: Sequence[int],
        reach: Reach,
    ) -> Table:
        names = [name for name in features[0] if all(name in each for each in features)]
        columns = {name: np.hstack([each[name] for each in features]) for name in names}
        topic = np.repeat(self._topic[list(places)], [len(own) for own in wrong])
        return Table(columns, np.concatenate(wrong), topic, self._folds[:, topic], reach)


def _refit(part: str, table: Table, before: Trial) -> tuple[Outcome, Trial]:
    return _outcome(
        part, table, before, best_trial(table, before.model) if table.has_enough() else None
    )


def _outcome(
    part: str, table: Table, before: Trial, found: tuple[Trial, bool] | None
) -> tuple[Outcome, Trial]:
    """The outcome, and the trial that stands."""
    counts = int(table.known.sum()), int(np.nansum(table.wrong))
    if found is None:
        return Outcome(part, *counts, None, None, before.model, False), before
    trial, is_gain = found
    qualities = table.quality(before), table.quality(trial)
    return Outcome(part, *counts, *qualities, trial.model, is_gain), trial if is_gain else before
