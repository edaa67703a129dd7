"""NLI models: does a premise entail a hypothesis, contradict it, or neither?"""

import re
from collections.abc import Sequence

from samesay._arrays import CONTRADICTS, ENTAILS, NEUTRAL, Floats, Ints, np
from samesay._errors import SetupError
from samesay._models.model import Model
from samesay._models.runtime import Head, Runtime, Tokens
from samesay._models.tokens import windows

Pair = tuple[str, str]

_LABELS = {
    ENTAILS: r"entail(ment|s|ed)?|support(s|ed)?|consistent",
    NEUTRAL: r"neutral|notenoughinfo|nei|(not?|non|un|in)(entail(ment|ed)|supported|consistent)"
    r"|hallucinated",
    CONTRADICTS: r"contradict(ion|s|ed|ory)?|refute[sd]",
}
# When both texts are long, judging every window against every window would take quadratic time.
_PREMISE_WINDOWS = 4


class NliModel(Model):
    def classify(self, pairs: Sequence[Pair]) -> Floats:
        """For each (premise, hypothesis): P(entailment), P(neutral), P(contradiction)."""
        if not pairs:
            return np.zeros((0, 3), np.float32)
        return self._results("classify", _tuples(pairs), lambda some: self._judge(some)[:, :3])

    def features(self, pairs: Sequence[Pair]) -> Floats:
        """For each pair, the vector that the classifier's last layer reads."""
        if self._placement.engine == "published":
            raise SetupError(
                f"{self.name} runs from its own ONNX file, which gives verdicts but no features",
                "bad-option",
            )
        if not pairs:
            return self.features([("", "")])[:0]
        return self._results("features", _tuples(pairs), lambda some: self._judge(some)[:, 3:])

    def _judge(self, pairs: Sequence[Pair]) -> Floats:
        """Each pair's three probabilities, then its features, from the window that decides it."""
        columns = self._once("columns", self._read_columns)
        plans = [self._plan(*pair) for pair in pairs]
        output = self._run([tokens for plan in plans for part in plan for tokens in part])
        logits = output[:, : len(columns)]
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        probabilities = np.zeros((len(output), 3), np.float32)
        probabilities[:, columns] = odds / odds.sum(axis=1, keepdims=True)
        rows = iter(np.hstack([probabilities, output[:, len(columns) :]]))
        return np.stack(
            [_weakest([_strongest([next(rows) for _ in part]) for part in plan]) for plan in plans]
        )

    def _plan(self, premise: str, hypothesis: str) -> list[list[Tokens]]:
        """For each window of the hypothesis, its inputs with windows of the premise."""
        tokeniser = self._tokeniser
        premise_ids, room = tokeniser.encode(premise), tokeniser.room(2)
        parts = windows(tokeniser.encode(hypothesis), max(room // 2, room - len(premise_ids)))
        size = room - max(map(len, parts))
        passages = windows(premise_ids, size, overlap=size // 4)
        plan = []
        for part in parts:
            chosen = passages if len(parts) == 1 else _most_alike(passages, part)
            plan.append([self._join(passage, part) for passage in chosen])
        return plan

    def _join(self, premise: Ints, hypothesis: Ints) -> Tokens:
        pair = self._tokeniser.join(premise, hypothesis)
        if self._checkpoint.record.pair_format == "pair":
            return pair
        # MiniCheck was trained on one text, with a single end token between its two parts.
        end = pair.ids[-1:]
        return self._tokeniser.join(np.concatenate([premise, end, hypothesis]))

    def _read_head(self) -> Head:
        self._once("columns", self._read_columns)
        return "classifier"

    def _read_columns(self) -> list[int]:
        """Which of our three columns each of the model's outputs belongs in."""
        labels = self._checkpoint.config.get("id2label") or {}
        names = [str(labels[key]) for key in sorted(labels, key=int)]
        if self._checkpoint.record.pair_format == "minicheck" and len(names) in (0, 2):
            return [NEUTRAL, ENTAILS]
        columns = [
            column
            for name in names
            for column, pattern in _LABELS.items()
            if re.fullmatch(pattern, re.sub(r"[\W_]", "", name.lower()))
        ]
        if len(names) < 2 or len(set(columns)) != len(names) or ENTAILS not in columns:
            raise SetupError(
                f"{self._checkpoint.source} is not a usable NLI model: id2label in its config.json "
                f"gives {names[:5] or 'no labels'}, and must name entailment, neutral and "
                "contradiction, or entailment and not_entailment",
                "bad-model",
            )
        return columns


def open_nli(source: str, runtime: Runtime) -> NliModel:
    return NliModel(str(source), runtime, is_embedder=False)


def _tuples(pairs: Sequence[Pair]) -> list[Pair]:
    return [(premise, hypothesis) for premise, hypothesis in pairs]


def _most_alike(passages: Sequence[Ints], part: Ints) -> list[Ints]:
    wanted = set(part.tolist())
    ranked = sorted(passages, key=lambda passage: -len(wanted.intersection(passage.tolist())))
    return ranked[:_PREMISE_WINDOWS]


def _strongest(rows: Sequence[Floats]) -> Floats:
    """A premise entails if any window does. Otherwise its least neutral window decides."""
    best = max(rows, key=lambda row: row[ENTAILS])
    return best if best[ENTAILS] > 0.5 else min(rows, key=lambda row: row[NEUTRAL])


def _weakest(rows: Sequence[Floats]) -> Floats:
    """A hypothesis is contradicted if any window is, and entailed only if all are."""
    worst = max(rows, key=lambda row: row[CONTRADICTS])
    return worst if worst[CONTRADICTS] > 0.5 else min(rows, key=lambda row: row[ENTAILS])
