"""The three ways in which a graph multiplies its tokens by a weight matrix: x @ weight.T."""

from collections.abc import Iterator
from typing import Protocol

import numpy as np

from samesay._arrays import Floats
from samesay._models.graph import Graph

_STEPS = 127


class Product(Protocol):
    def __call__(self, graph: Graph, x: str, weight: Floats) -> str: ...


def exact_product(graph: Graph, x: str, weight: Floats) -> str:
    return graph.op("MatMul", x, weight.T)


class MeasuredProduct:
    """Exact, and also finds the mean square of each input channel, for `Int8Product`."""

    def __init__(self) -> None:
        self.outputs: list[str] = []

    def __call__(self, graph: Graph, x: str, weight: Floats) -> str:
        self.outputs.append(graph.op("ReduceMean", graph.op("Mul", x, x), [0]))
        return exact_product(graph, x, weight)


class Int8Product:
    """Each token has a scale of its own, so no text affects another."""

    def __init__(self, mean_squares: Iterator[Floats]) -> None:
        self._mean_squares = mean_squares

    def __call__(self, graph: Graph, x: str, weight: Floats) -> str:
        balance = _balance(np.sqrt(next(self._mean_squares).ravel()), weight)
        steps, weight_scale = quantise(weight * balance)
        x = graph.op("Mul", x, 1 / balance)
        largest = graph.op("ReduceMax", graph.op("Abs", x), [1], keepdims=0)
        scale = graph.op("Mul", graph.op("Max", largest, _number(1e-12)), _number(1 / _STEPS))
        middle = np.array(128, np.uint8)
        middles = graph.op("Expand", middle, graph.op("Shape", scale))
        quantised = graph.op("QuantizeLinear", x, scale, middles, axis=0)
        product = graph.op(
            "MatMulIntegerToFloat", quantised, steps.T, _number(1), weight_scale, middle
        )
        return graph.op("Mul", product, graph.op("Unsqueeze", scale, [1]))


def quantise(weight: Floats) -> tuple[np.ndarray, Floats]:
    """Signed bytes, and a scale for each row.

    x86 without VNNI adds the products of each two neighbouring weights in 16 bits, which
    overflows if the two sum to more than 128. Bounding those sums keeps most of the bit that
    halving every weight, the usual cure, gives away.
    """
    sums = weight[:, :-1:2] + weight[:, 1::2]
    largest = np.maximum(np.abs(weight).max(axis=1), np.abs(sums).max(axis=1))
    scale = np.maximum(largest, 1e-12) / np.float32(_STEPS)
    return np.rint(weight / scale[:, None]).astype(np.int8), scale


def _balance(activation_sizes: Floats, weight: Floats) -> Floats:
    """Factors that move size from loud input channels into their weights, as SmoothQuant does.

    Otherwise a few channels set a token's scale, and leave the rest with few steps.
    """
    weight_sizes = np.sqrt(np.square(weight).mean(axis=0))
    activation, stored = (
        np.maximum(sizes, 0.3 * sizes.mean() + 1e-12) for sizes in (activation_sizes, weight_sizes)
    )
    return np.asarray(np.sqrt(activation / stored), np.float32)


def _number(value: float) -> Floats:
    return np.array(value, np.float32)
