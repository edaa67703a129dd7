"""This machine's matrix peak, and the operations that a model needs. Prints the peak as JSON."""

import json
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

from samesay._models import available_cores
from samesay._models.onnx_engine import open_session

PRECISIONS = ("int8", "fp32")


def peak_meter(precision: str, folder: Path) -> Callable[[], float]:
    """Operations a second in one large matrix product, run on every core at once."""
    from samesay._models.graph import Graph, write_graph

    size, rows, calls = 768, 384, 20
    x = np.ones((rows, size), np.uint8 if precision == "int8" else np.float32)

    def product(graph: Graph) -> list[str]:
        given, one = graph.input("x", x.dtype.type, x.shape), np.array(1, np.float32)
        if precision == "fp32":
            return [graph.op("MatMul", given, np.ones((size, size), np.float32))]
        return [graph.op("MatMulIntegerToFloat", given, np.ones((size, size), np.int8), one, one)]

    write_graph(path := folder / f"{precision}.onnx", product)
    session, cores = open_session(path, optimise=False), available_cores()

    def work(_: int) -> None:
        for _ in range(calls):
            session.run(None, {"x": x})

    def measure() -> float:
        with ThreadPoolExecutor(cores) as pool:
            start = time.perf_counter()
            list(pool.map(work, range(cores)))
            return 2 * rows * size * size * calls * cores / (time.perf_counter() - start)

    return measure


def operations_a_token(config: dict[str, Any], *, first_only: bool) -> float:
    """Those of the weight matrices alone, so attention and all the rest count as overhead.

    With `first_only`, most of the last layer is left out, as in a built classifier.
    """
    width, inner = config["hidden_size"], config["intermediate_size"]
    projections, rest = 3 * width * width, width * width + 2 * width * inner
    return float(2 * (config["num_hidden_layers"] * (projections + rest) - first_only * rest))


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        meters = {precision: peak_meter(precision, Path(folder)) for precision in PRECISIONS}
        print(json.dumps({name: max(meter() for _ in range(8)) for name, meter in meters.items()}))


if __name__ == "__main__":
    main()
