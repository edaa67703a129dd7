"""Scores one set of rows under several set-ups, and compares the results pair by pair."""

import random
import sys
from dataclasses import replace

import samesay
from benchmarks.data import load
from samesay._evaluation.formats import with_interval
from samesay._reading.rouge import rouge_l

NOT_RUN = "not run"
_ROUGE_CORRECT = 0.3


def subset(name, count):
    """A seeded draw. A smaller one is the start of a larger one, so they share model results."""
    rows = load(name)
    random.Random(0).shuffle(rows)
    return rows[:count]


def rouge_labels(row):
    def is_correct(answer):
        best = max(rouge_l(answer or "", reference) for reference in row["references"])
        return int(best > _ROUGE_CORRECT)

    correct = [is_correct(answer) for answer in (row["response"], *row["samples"])]
    return {"correct": correct[0], "sample_correct": correct[1:]}


class Study:
    """Each set-up's scores are kept under names of their own, beside the first one's `risk`."""

    def __init__(self, name, rows, **shared):
        self.name = name
        self.rows = rows
        self._shared = shared
        self._results = None

    def add(self, methods, suffix="", **options):
        """A model or an extra that cannot be had leaves its methods "not run"."""
        print(f"{self.name}, {len(self.rows)} rows: {options or 'default'}", file=sys.stderr)
        try:
            checker = samesay.Checker(recipe=1, method=methods, **{**self._shared, **options})
            results = list(checker.score_many(self.rows))
        except samesay.SamesayError as error:
            if self._results is None:
                raise
            print(f"{NOT_RUN}: {error}", file=sys.stderr)
            return self
        if failed := [result.error for result in results if result.error]:
            raise SystemExit(f"{self.name}: {len(failed)} rows failed: {failed[0].message}")
        if self._results is None:
            self._results = results
            return self
        for kept, result in zip(self._results, results, strict=True):
            claims = zip(kept.claims, result.claims, strict=False)
            for old, new in [(kept, result), *claims]:
                old.scores.update({name + suffix: value for name, value in new.scores.items()})
        return self

    def measured(self, draws, labels=None):
        rows = (
            {**row, **(labels(row) if labels else {}), "samesay": replace(result, signature="")}
            for row, result in zip(self.rows, self._results, strict=True)
        )
        evaluation = samesay.evaluate(
            rows, draws=draws, against="samples" if labels else "response"
        )
        return Measured(self.name, evaluation._comparisons)


class Measured:
    def __init__(self, name, comparisons):
        self.name = name
        self._levels = {comparison.table.level: comparison for comparison in comparisons}
        self.answers = self._levels["answers"]
        self.heading = f"`{name}` ({self.answers.rows} rows)"

    def cell(self, method, metric, level="answers", interval=True):
        comparison, column = self._find(method, level)
        if column is None:
            return NOT_RUN if level == "answers" else "-"
        figure = comparison.figure(column, metric)
        return with_interval(figure.value, figure.interval if interval else None)

    def difference(self, first, second, metric):
        columns = [self._find(method, "answers")[1] for method in (first, second)]
        return None if None in columns else self.answers.difference(*columns, metric)

    def _find(self, method, level):
        comparison = self._levels.get(level)
        columns = comparison.columns if comparison else ()
        return comparison, next((column for column in columns if column.method == method), None)


def verdict(studies, first, others, metric):
    """Whether `first` beats all the `others`: shown on some file, and reversed on none."""
    sign = -1 if metric == "spearman" else 1
    evidence, shown, reversed_ = [], False, False
    for study in studies:
        gaps = {other: study.difference(first, other, metric) for other in others}
        if not all(gap and gap.interval for gap in gaps.values()):
            continue
        ends = [[sign * end for end in gap.interval] for gap in gaps.values()]
        shown |= all(min(pair) > 0 for pair in ends)
        reversed_ |= any(max(pair) < 0 for pair in ends)
        parts = (f"{with_interval(g.value, g.interval, '+')} against {o}" for o, g in gaps.items())
        evidence.append(f"`{study.name}`: {', '.join(parts)}")
    if not evidence:
        return "**not tested**", f"{first} or its rivals were not run, or on too few rows"
    if reversed_:
        mark = "**fails**: the reverse is shown on some file"
    else:
        mark = "**holds**" if shown else "**fails**: no gain is shown"
    return mark, f"{first}, by {metric}.<br>" + "<br>".join(evidence)
