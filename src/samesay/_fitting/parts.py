"""Refits one part of the weights, as freely as cross-validation shows the labels to allow."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from samesay._arrays import Bools, Floats, Ints
from samesay._evaluation.metrics import auroc
from samesay._fitting.regression import SHIFT, refit
from samesay._risk.reweighing import LIMITS, Features, risks_under
from samesay._weights import Linear
from samesay._weights.additions import LOGPROBS, METHOD

FOLDS = 5
FEWEST_TOPICS = 20
FEWEST_FOR_A_SHIFT = 10
FEWEST_OF_A_CLASS = 3

# The freedom of each weight (see `refit`). At the least, only the bias and the scale move.
_LEAST, _USUAL, _WIDE = 0.01, 0.1, 0.5
# The labels of one answer's claims, or of one prompt's answers, go together about this much.
_CORRELATION = 0.2
# A gain lowers the Brier score by this share.
_LEAST_GAIN = 0.005
# The most AUROC that a refit may cost: by cross-validation, and at two standard errors.
_AUROC_LOSS, _AUROC_LOSS_AT_WORST = 0.003, 0.0075


@dataclass(frozen=True)
class Reach:
    """How far a refit goes: whether single weights move, and what share of its step is taken."""

    is_free: bool = True
    step: float = 1.0


# Even the bias changes a ranking, by pressing risks against their limits. The last moves nothing.
REACHES = (Reach(), *(Reach(False, step) for step in (1, 0.75, 0.5, 0.25, 0)))


@dataclass(frozen=True)
class Quality:
    brier: float
    auroc: float | None


@dataclass(frozen=True)
class Trial:
    """Weights fitted on all lines, and each round's risks from weights that never saw the line."""

    model: Linear
    risks: Floats


@dataclass(frozen=True)
class Table:
    """A line for each claim or answer. `wrong` is NaN where there is no label.

    `topic` numbers each line's prompt, and `folds` holds each round's fold of each line.
    """

    features: Features
    wrong: Floats
    topic: Ints
    folds: Ints
    reach: Reach

    @property
    def known(self) -> Bools:
        return ~np.isnan(self.wrong)

    def has_enough(self, needed: int = FEWEST_TOPICS) -> bool:
        fewest = min((self.wrong == 0).sum(), (self.wrong == 1).sum())
        topics = len(np.unique(self.topic[self.known]))
        return bool(topics >= needed and fewest >= FEWEST_OF_A_CLASS)

    def unchanged(self, model: Linear) -> Trial:
        return Trial(model, np.tile(risks_under(model, self.features), (len(self.folds), 1)))

    def trial(self, prior: Linear, freedom: float) -> Trial:
        risks = np.zeros(self.folds.shape)
        for round_, held_out in self._held_out():
            model = self._fit(prior, freedom, ~held_out)
            risks[round_, held_out] = risks_under(model, self.features)[held_out]
        return Trial(self._fit(prior, freedom, self.known), risks)

    def likeliest(self, shifts: Floats, risks: Floats) -> tuple[int, Ints]:
        """The place of the most probable of the `shifts`, each of which gave a line of `risks`.

        It is chosen on all lines, and for each round and fold on the lines outside that fold.
        """
        chances = np.where(self.wrong == 1, risks, 1 - risks).clip(1e-6)
        costs = -np.log(chances) * self._mass(np.ones(len(self.wrong), bool))
        prior = (shifts / SHIFT) ** 2 / 2

        def chosen(cost: Floats) -> int:
            return int(abs(shifts - self.reach.step * shifts[(cost + prior).argmin()]).argmin())

        places = np.zeros((len(self.folds), FOLDS), int)
        for round_, fold in np.ndindex(places.shape):
            places[round_, fold] = chosen(costs @ (self.folds[round_] != fold))
        return chosen(costs.sum(axis=1)), places

    def quality(self, trial: Trial) -> Quality:
        """AUROC is taken within folds, since their biases differ and would blur the ranking."""
        wins = pairs = 0.0
        for round_, held_out in self._held_out():
            lines = held_out & self.known
            wrong = self.wrong[lines]
            if count := wrong.sum() * (1 - wrong).sum():
                wins += count * (auroc(trial.risks[round_, lines], 1 - wrong) or 0)
                pairs += count
        return Quality(float(self._errors(trial).mean()), wins / pairs if pairs else None)

    def is_clearly_better(self, trial: Trial, than: Trial, errors: float) -> bool:
        """Whether its Brier score is lower by that many standard errors, over prompts."""
        topic = np.unique(self.topic[self.known], return_inverse=True)[1]
        saved = np.bincount(topic, self._errors(than) - self._errors(trial))
        return bool(saved.mean() > errors * saved.std() / np.sqrt(len(saved)))

    def ranks_as_well(self, risks: Floats, than: Floats) -> bool:
        """A test of non-inferiority in AUROC, by DeLong's paired variance summed over prompts."""
        is_wrong = self.wrong[self.known] == 1
        if is_wrong.all() or not is_wrong.any():
            return True
        changes = _placements(risks[self.known], is_wrong) - _placements(than[self.known], is_wrong)
        change = changes[is_wrong].mean()
        influence = (changes - change) / np.where(is_wrong, is_wrong.sum(), (~is_wrong).sum())
        error = np.linalg.norm(np.bincount(self.topic[self.known], influence))
        return bool(change - 2 * error >= -_AUROC_LOSS_AT_WORST)

    def _errors(self, trial: Trial) -> Floats:
        return np.asarray(((trial.risks - self.wrong) ** 2).mean(axis=0)[self.known])

    def _held_out(self) -> Iterator[tuple[int, Bools]]:
        for round_, folds in enumerate(self.folds):
            for fold in np.unique(folds):
                yield round_, folds == fold

    def _fit(self, prior: Linear, freedom: float, lines: Bools) -> Linear:
        lines = lines & self.known
        if not lines.any():
            return prior
        features = {n: of[lines] for n, of in self.features.items() if n not in LIMITS}
        # Nothing is known of a method's weight beforehand.
        freedoms = [_WIDE if name.startswith((METHOD, LOGPROBS)) else freedom for name in features]
        wrong, mass = self.wrong[lines], self._mass(lines)
        return refit(prior, features, wrong, mass, np.array(freedoms), self.reach.step)

    def _mass(self, lines: Bools) -> Floats:
        together = np.bincount(self.topic[lines])[self.topic[lines]]
        return 1 / (1 + _CORRELATION * (together - 1))


def _placements(risks: Floats, is_wrong: Bools) -> Floats:
    """For each line, the share of the other class that it is rightly ranked against."""
    shares = np.zeros(len(risks))
    for own, signed in ((is_wrong, risks), (~is_wrong, -risks)):
        others = np.sort(signed[~own])
        below = others.searchsorted(signed[own]) + others.searchsorted(signed[own], "right")
        shares[own] = below / (2 * len(others))
    return shares


def folds_for(topics: int) -> Ints:
    """Each round's fold of each topic. Few topics get several rounds, to steady the figures."""
    generator = np.random.default_rng(0)
    return np.array(
        [generator.permutation(topics) % FOLDS for _ in range(4 if topics < 1000 else 1)]
    )


def best_trial(table: Table, prior: Linear) -> tuple[Trial, bool]:
    """The refit to take, and whether it gains on `prior`."""
    before = table.quality(table.unchanged(prior))

    def is_gain(trial: Trial) -> bool:
        after = table.quality(trial)
        return gains(after, before) and (after.auroc or 0) >= (before.auroc or 0) - _AUROC_LOSS

    if table.reach.is_free:
        usual, wide = table.trial(prior, _USUAL), table.trial(prior, _WIDE)
        for trial in (wide, usual) if table.is_clearly_better(wide, usual, 2) else (usual,):
            if is_gain(trial):
                return trial, True
    least = table.trial(prior, _LEAST)
    return least, gains(table.quality(least), before)


def trial_with_methods(table: Table, prior: Linear, plain: Trial) -> tuple[Trial, bool]:
    """The refit on a table that has methods' columns, and whether it gains on `plain`."""
    trial = best_trial(table, prior)[0]
    uses_any = any(name.startswith((METHOD, LOGPROBS)) for name in trial.model.weights)
    is_better = gains(table.quality(trial), table.quality(plain))
    return trial, uses_any and is_better and table.is_clearly_better(trial, plain, 1)


def gains(after: Quality, before: Quality) -> bool:
    return after.brier < (1 - _LEAST_GAIN) * before.brier
