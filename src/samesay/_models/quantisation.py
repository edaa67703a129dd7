"""A graph's matrix products, x @ weight.T: in fp32, or quantised to int8 as in SmoothQuant.

Xiao et al. (2023), "SmoothQuant: Accurate and Efficient Post-Training Quantization for Large
Language Models".
"""

from collections.abc import Iterator
from typing import NamedTuple, Protocol

import numpy as np

from samesay._arrays import Floats
from samesay._models.graph import Graph

INT8_MAX = 127
_MIDDLE = 128
_GELU_MIN = -0.17
_GELU_ZERO = 32


class Product(Protocol):
    def __call__(self, graph: Graph, x: str, weight: Floats) -> str: ...


def exact_product(graph: Graph, x: str, weight: Floats) -> str:
    return graph.op("MatMul", x, weight.T)


class Channels(NamedTuple):
    """What each input channel of one product held on the calibration texts."""

    mean_square: Floats
    mean: Floats
    least: Floats
    greatest: Floats


class CalibratingProduct:
    """Exact, and also outputs the rows of `Channels`."""

    def __init__(self) -> None:
        self.outputs: list[str] = []

    def __call__(self, graph: Graph, x: str, weight: Floats) -> str:
        rows = [graph.op("ReduceMean", graph.op("Mul", x, x), [0])]
        rows += [graph.op(kind, x, [0]) for kind in ("ReduceMean", "ReduceMin", "ReduceMax")]
        self.outputs.append(graph.op("Concat", *rows, axis=0))
        return exact_product(graph, x, weight)


class Int8Product:
    """Dynamic quantisation with a scale for each token, so that no text affects another."""

    def __init__(self, channels: Iterator[Channels]) -> None:
        self._channels = channels

    def __call__(self, graph: Graph, x: str, weight: Floats) -> str:
        smoothing = smoothing_factors(np.sqrt(next(self._channels).mean_square), weight)
        return symmetric_product(graph, graph.op("Mul", x, 1 / smoothing), weight * smoothing)


def symmetric_product(graph: Graph, x: str, weight: Floats) -> str:
    largest = graph.op("ReduceMax", graph.op("Abs", x), [1], keepdims=0)
    return _product_by_token(graph, x, weight, graph.op("Max", largest, _number(1e-12)), _MIDDLE)


def gelu_product(graph: Graph, x: str, weight: Floats) -> str:
    """GELU's outputs are barely negative, so most of a byte can go to the positive ones."""
    least_range = _number(-_GELU_MIN * (255 - _GELU_ZERO) / _GELU_ZERO)
    largest = graph.op("Max", graph.op("ReduceMax", x, [1], keepdims=0), least_range)
    return _product_by_token(graph, x, weight, largest, _GELU_ZERO)


def static_product(graph: Graph, x: str, weight: Floats, bias: Floats) -> str:
    """For an `x` that is already scaled to ±127. What lies beyond is clipped."""
    int8_weight, weight_scale = quantise(weight)
    one, zero_point = _number(1), np.array(_MIDDLE, np.uint8)
    quantised = graph.op("QuantizeLinear", x, one, zero_point)
    return graph.op(
        "MatMulIntegerToFloat", quantised, int8_weight.T, one, weight_scale, zero_point, "", bias
    )


def _product_by_token(graph: Graph, x: str, weight: Floats, largest: str, zero: int) -> str:
    """Each token's `largest` value becomes the byte 255, and 0 the byte `zero`."""
    int8_weight, weight_scale = quantise(weight)
    scale = graph.op("Mul", largest, _number(1 / (255 - zero)))
    zero_point = np.array(zero, np.uint8)
    zero_points = graph.op("Expand", zero_point, graph.op("Shape", scale))
    quantised = graph.op("QuantizeLinear", x, scale, zero_points, axis=0)
    product = graph.op(
        "MatMulIntegerToFloat", quantised, int8_weight.T, _number(1), weight_scale, zero_point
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
    scale = np.maximum(largest, 1e-12) / np.float32(INT8_MAX)
    return np.rint(weight / scale[:, None]).astype(np.int8), scale


def smoothing_factors(activation_scales: Floats, weight: Floats) -> Floats:
    """For each input channel, the factor that moves its activation scale into the weights.

    Otherwise a few outlier channels set a token's scale, and the rest lose most of their bits.
    """
    weight_scales = np.sqrt(np.square(weight).mean(axis=0))
    activation, stored = (
        np.maximum(scales, 0.3 * scales.mean() + 1e-12)
        for scales in (activation_scales, weight_scales)
    )
    return np.asarray(np.sqrt(activation / stored), np.float32)


def _number(value: float) -> Floats:
    return np.array(value, np.float32)


# Model-written, and run once through a model to measure its activation scales.
CALIBRATION_PAIRS = (
    (
        "Ilse Varga (born 4 May 1931) is a Hungarian sculptor. She studied in Vienna and Paris.",
        "Ilse Varga was born in 1931.",
    ),
    (
        "After retiring from football in 1987, he coached several clubs in the second division.",
        "He never worked as a coach.",
    ),
    ("The river rises in the northern hills and flows 240 km to the sea.", "The river is famous."),
    ("Which planet has the most moons? Saturn", "Which planet has the most moons? It is Jupiter."),
    ("who wrote the opening song of the film? A studio band", "who wrote the song? nobody knows"),
    (
        "Take 500 mg twice a day with food, and stop if a rash or fever appears.",
        "The usual dose is one gram a day",
    ),
    (
        "The tenant must give thirty days' written notice; otherwise the deposit is forfeited.",
        "A tenant may leave without notice and keep the deposit.",
    ),
    (
        "The album, released by a small London label in 2004, won two awards and sold poorly. "
        "Critics praised its lyrics, and the group toured Japan and Australia the next spring.",
        "The group received awards for their album",
    ),
    ("Preheat the oven, whisk the eggs with sugar, then fold in the flour.", "Add the eggs last."),
    ("def total(prices): return sum(prices) * 1.2", "The function adds 20% tax to the prices."),
    ("12 boxes of 8 make 96, and 96 - 15 = 81.", "The answer is 81"),
    (
        "Okonkwo served as Minister of Finance from 1994 to 1999 and was later elected to the "
        "Senate, where she chaired the committee on trade.",
        "Okonkwo is a politician who was known for her work on education.",
    ),
    ("Plants turn light, water and carbon dioxide into sugar.", "Photosynthesis needs light."),
    ("I'm not sure, but I think it was in the late 18th century.", "It happened around 1790."),
    ("Die Stadt liegt am Rhein und hat 80.000 Einwohner.", "La ville est au bord du Rhin."),
    (
        "The company was founded by two brothers in Ohio. It makes pumps, valves and filters.",
        "The company is based in Texas",
    ),
)
