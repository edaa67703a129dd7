"""What NLI models and embedders share: loading on first use, and computing each result once."""

import os
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

from samesay._arrays import Floats, np
from samesay._errors import RowError, SamesayError, SetupError
from samesay._models.checkpoint import Checkpoint
from samesay._models.graph_files import GRAPH_FORMAT
from samesay._models.onnx_engine import BuiltGraph, PublishedGraph
from samesay._models.placement import Placement, choose_device, place
from samesay._models.runtime import Head, Network, Runtime, Tokens, available_cores
from samesay._models.tokens import Tokeniser
from samesay._store.cache import key_of, result_cache

T = TypeVar("T")
Texts = TypeVar("Texts", bound=tuple[str, ...])

# Results are stored after this many, so an interrupted call keeps most of its work.
_ITEMS_PER_WRITE = 2048
# As GRAPH_FORMAT, for the engines that use no built graph.
_RESULT_FORMAT = 2


class Model(ABC):
    def __init__(self, source: str, runtime: Runtime, *, is_embedder: bool) -> None:
        self._runtime = runtime
        self._device = choose_device(runtime)
        self._checkpoint = Checkpoint(source, is_embedder=is_embedder, on_cpu=self._device == "cpu")
        self._cache = result_cache() if runtime.cache else None
        self._parts: dict[str, Any] = {}
        self._lock = threading.RLock()

    @property
    def name(self) -> str:
        return self._once("name", lambda: self._checkpoint.name)

    @property
    def precision(self) -> str:
        return self._placement.precision

    def load(self) -> None:
        """Download, build and load now, rather than on first use."""
        _ = self._network, self._tokeniser

    @abstractmethod
    def _read_head(self) -> Head:
        """Check that the checkpoint suits this use, and say what its network should give."""

    def _results(
        self, kind: str, items: Sequence[Texts], compute: Callable[[Sequence[Texts]], Floats]
    ) -> Floats:
        """One row for each item. Only distinct items that the cache lacks reach `compute`."""
        placement = self._placement
        version = GRAPH_FORMAT if placement.engine == "built" else _RESULT_FORMAT
        setup = repr((kind, self._checkpoint.fingerprint, self.name, placement, version))
        keys = {item: key_of(setup, *item) for item in dict.fromkeys(items)}
        known = self._cache.get(list(keys.values())) if self._cache else {}
        missing = [item for item, key in keys.items() if key not in known]
        for start in range(0, len(missing), _ITEMS_PER_WRITE):
            some = missing[start : start + _ITEMS_PER_WRITE]
            rows = compute(some).astype(np.float32, copy=False)
            fresh = {keys[item]: row for item, row in zip(some, rows, strict=True)}
            if self._cache:
                self._cache.put(fresh)
            known.update(fresh)
        return np.stack([known[keys[item]] for item in items])

    def _run(self, inputs: Sequence[Tokens]) -> Floats:
        network = self._network
        with self._explaining_failure("run"):
            output = network.run(inputs)
        if not np.isfinite(output).all():
            hint = "" if self.precision == "fp32" else ": try --precision fp32"
            raise SetupError(f"{self.name} gave numbers that are not finite{hint}", "bad-model")
        return output

    @property
    def _placement(self) -> Placement:
        return self._once("placement", lambda: place(self._checkpoint, self._runtime, self._device))

    @property
    def _tokeniser(self) -> Tokeniser:
        return self._once("tokeniser", lambda: Tokeniser(self._checkpoint))

    @property
    def _network(self) -> Network:
        return self._once("network", self._load_network)

    def _load_network(self) -> Network:
        head, placement = self._read_head(), self._placement
        threads = self._runtime.threads or available_cores()
        if placement.engine == "built":
            return BuiltGraph(self._checkpoint, head, placement.precision, threads, self._tokeniser)
        if placement.engine == "published":
            return PublishedGraph(self._checkpoint, head, threads)
        # Threads that spin while they wait lose most of their speed on a shared machine.
        os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
        from samesay._models.torch_engine import TorchNetwork

        return TorchNetwork(self._checkpoint, head, placement, threads)

    def _once(self, part: str, make: Callable[[], T]) -> T:
        if part not in self._parts:
            with self._lock, self._explaining_failure("load"):
                if part not in self._parts:
                    self._parts[part] = make()
        made: T = self._parts[part]
        return made

    @contextmanager
    def _explaining_failure(self, doing: str) -> Iterator[None]:
        """The engines and the tokenizer raise errors with no common base but Exception."""
        try:
            yield
        except SamesayError:
            raise
        except Exception as error:
            source = self._checkpoint.source
            cause = str(error).strip().partition("\n")[0] or type(error).__name__
            if isinstance(error, KeyError):
                cause = f"its settings lack {cause}"
            if doing == "run" and (isinstance(error, MemoryError) or "alloc" in cause):
                raise RowError(f"{source} ran out of memory", "out-of-memory") from error
            raise SetupError(f"cannot {doing} the model {source}: {cause}", "bad-model") from error
