"""Refits the `answer` part of a weights file, from the rows that `score` stored."""

import argparse
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from scipy.optimize import LinearConstraint, minimize
from scipy.special import expit, logit

from benchmarks.short.score import FITTED_FILES, SETUPS, Scored, stored
from benchmarks.weights_file import replace_parts
from samesay._arrays import Floats
from samesay._evidence.agreement import Agreement
from samesay._fitting.regression import rounded
from samesay._options import Options
from samesay._risk.short import agreement_features
from samesay._weights import FOLDER, Linear

_PENALTY = 2e-3
# How much the fit with one bias for all files counts, beside that with one for each.
_POOLED = 0.05
# Whatever the labels say, `risk` must keep three promises at five samples, with a small margin:
# copies of the response make it low, other words for the same answer change it little, and
# another answer in nearly the same words makes it high.
_COPIES_AT_MOST, _REWORDED_AT_MOST, _CHANGED_AT_LEAST = 0.24, 0.38, 0.61
_REWORDING_ODDS = float(logit(_REWORDED_AT_MOST) - logit(_COPIES_AT_MOST))
# A file counts as its rows, up to this many. The small files are of kinds that others lack.
_FULL_FILE = 300


def fit(rows: Sequence[Scored], names: Sequence[str] | None = None) -> Linear:
    """A logistic regression with no negative weight, within the three promises.

    Each file has a bias of its own, so that the slopes come from within files.
    """
    rows = [row for row in rows if row.features and row.file in FITTED_FILES]
    names = list(names or rows[0].features)
    sizes = Counter(row.file for row in rows)
    offsets = np.array([[row.file == file for file in sizes] for row in rows], dtype=float)
    x = np.hstack([[[row.features[name] for name in names] for row in rows], offsets])
    wrong = np.array([row.wrong for row in rows], dtype=float)
    mass = np.array([min(1.0, _FULL_FILE / sizes[row.file]) for row in rows])
    mass /= mass.sum()
    width = len(names)
    # The last unknown is the shipped bias, which serves all files at once.
    own = np.column_stack([x, np.zeros(len(x))])
    pooled = np.column_stack([x[:, :width], np.zeros_like(offsets), np.ones(len(x))])
    penalty = np.pad(_PENALTY * x.var(axis=0)[:width], (0, len(sizes) + 1))

    def loss(point: Floats) -> tuple[float, Floats]:
        value, gradient = penalty @ point**2, 2 * penalty * point
        for design, part in (own, mass), (pooled, _POOLED * mass):
            odds = design @ point
            value += part @ (np.logaddexp(0, odds) - wrong * odds)
            gradient += design.T @ (part * (expit(odds) - wrong))
        return value, gradient

    def five_of(meaning: float, wording: float, kind: float) -> Floats:
        agreement = Agreement(np.full(5, meaning), np.ones(5), np.full(5, wording))
        features = agreement_features(agreement, 5)
        features |= {"unanswered": 0.0, "recalls_obscure": kind, "recalls_figure": kind}
        return np.array([*(features[name] for name in names), *[0] * len(sizes), 1])

    copies, reworded, changed = five_of(1, 1, 1), five_of(1, 0, 1), five_of(0, 1, 0)
    promises = LinearConstraint(
        [copies, reworded - copies, changed],
        [-np.inf, -np.inf, logit(_CHANGED_AT_LEAST)],
        [logit(_COPIES_AT_MOST), _REWORDING_ODDS, np.inf],
    )
    bounds = [(0, None)] * width + [(None, None)] * (len(sizes) + 1)
    start = np.zeros(len(bounds))
    found = minimize(loss, start, jac=True, bounds=bounds, constraints=promises, tol=1e-10).x
    return rounded(found[-1], names, found[:width])


def fit_without(file: str, rows: Sequence[Scored], names: Sequence[str] | None = None) -> Linear:
    """Files share questions, so the file's questions are left out of the others too."""
    topics = {row.topic for row in rows if row.file == file}
    return fit([row for row in rows if row.topic not in topics], names)


def store(setup: str, path: Path) -> None:
    """Replaces the `answer` part. The multilingual file takes all the rest from the default one."""
    rows = stored(setup)
    files = sorted({row.file for row in rows} & set(FITTED_FILES))
    parts = {"answer": fit(rows), "answer_fitted_on": files}
    if is_multilingual := setup == "multilingual":
        options = Options.resolve(SETUPS[setup])
        parts["fitted_for"] = {"nli": options.nli, "embedder": options.embedder, "only": "answer"}
    replace_parts(path, parts, "fast-2" if setup == "fast" else "default-2", fresh=is_multilingual)
    print(parts["answer"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("setup", choices=["fast", "default", "multilingual"])
    parser.add_argument("-o", "--output", type=Path, help="default: the shipped file")
    given = parser.parse_args()
    store(given.setup, given.output or FOLDER / f"{given.setup}-2.json")


if __name__ == "__main__":
    main()
