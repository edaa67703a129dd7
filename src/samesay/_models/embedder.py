"""Sentence embedders: any text to a unit vector."""

from collections.abc import Sequence

from samesay._arrays import Floats, Ints, np, unit
from samesay._errors import SetupError
from samesay._models.model import Model
from samesay._models.runtime import Head
from samesay._models.tokens import windows
from samesay._models.weights import Weights

# sentence-transformers has named each way of pooling in two styles.
_POOLING: dict[str, Head] = {
    "mean_tokens": "mean",
    "mean": "mean",
    "mean_sqrt_len_tokens": "mean",
    "cls_token": "first",
    "cls": "first",
    "lasttoken": "last",
    "max_tokens": "max",
    "max": "max",
}


class EmbeddingModel(Model):
    def embed(self, texts: Sequence[str]) -> Floats:
        """A text too long for the model is the mean of its windows, weighted by their lengths."""
        if not texts:
            return self.embed([""])[:0]
        return self._results("embed", [(text,) for text in texts], self._embed)

    def _embed(self, items: Sequence[tuple[str]]) -> Floats:
        tokeniser = self._tokeniser
        room = tokeniser.room(1) - len(tokeniser.encode(self._checkpoint.record.prefix))
        texts = [windows(tokeniser.encode(text), room) for (text,) in items]
        pieces = [piece for text in texts for piece in text]
        lengths = np.array([[max(len(piece), 1)] for piece in pieces], np.float32)
        starts = np.cumsum([0, *map(len, texts[:-1])])
        return unit(np.add.reduceat(unit(self._pooled(pieces)) * lengths, starts))

    def _pooled(self, pieces: Sequence[Ints]) -> Floats:
        """The model's vector for each run of tokens."""
        tokeniser = self._tokeniser
        prefix = tokeniser.encode(self._checkpoint.record.prefix)
        pooled = self._run([tokeniser.join(np.concatenate([prefix, piece])) for piece in pieces])
        for weight, bias, has_tanh in self._once("dense", self._read_dense_layers):
            pooled = np.stack([weight @ row + bias for row in pooled])
            pooled = np.tanh(pooled) if has_tanh else pooled
        return pooled

    def _read_head(self) -> Head:
        for path in self._modules("Pooling"):
            settings = self._checkpoint.settings(f"{path}/config.json")
            modes = [
                key.removeprefix("pooling_mode_") if value is True else str(value)
                for key, value in settings.items()
                if key.startswith("pooling_mode") and value
            ]
            if len(modes) != 1 or modes[0] not in _POOLING:
                raise SetupError(
                    f"{self.name} pools by {modes}; samesay knows mean, cls, lasttoken and max",
                    "bad-model",
                )
            return _POOLING[modes[0]]
        return "mean"

    def _read_dense_layers(self) -> list[tuple[Floats, Floats | float, bool]]:
        layers: list[tuple[Floats, Floats | float, bool]] = []
        for path in self._modules("Dense"):
            settings = self._checkpoint.settings(f"{path}/config.json")
            activation = settings["activation_function"].rpartition(".")[2]
            if activation not in ("Tanh", "Identity"):
                raise ValueError(f"its dense layer has the unknown activation {activation}")
            weights = Weights(self._checkpoint.folder / path)
            bias = weights["linear.bias"] if settings.get("bias", True) else 0.0
            layers.append((weights["linear.weight"], bias, activation == "Tanh"))
        return layers

    def _modules(self, kind: str) -> list[str]:
        """The folders of the model's sentence-transformers modules of one kind."""
        paths = []
        for module in self._checkpoint.settings("modules.json"):
            found = module["type"].rpartition(".")[2]
            if found not in ("Transformer", "Pooling", "Dense", "Normalize"):
                raise ValueError(f"it has a {found} module, which samesay cannot run")
            if found == kind:
                paths.append(module["path"])
        return paths
