"""Writes an ONNX graph node by node, streaming its weights to a file beside it."""

from collections.abc import Callable, Sequence
from itertools import count
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from onnx import TensorProto, helper, numpy_helper

# A value in the graph by its name, or a constant.
Value = str | np.ndarray[Any, Any] | list[int] | int

_FUSED = (
    "BiasGelu",
    "DynamicQuantizeMatMul",
    "FastGelu",
    "FusedMatMul",
    "Gelu",
    "MatMulIntegerToFloat",
)
_INLINE_BYTES = 1024
_ALIGNMENT = 64


def write_graph(path: Path, build: Callable[["Graph"], Sequence[str]]) -> None:
    """`build` adds the nodes, and names the outputs."""
    with path.with_suffix(".weights").open("wb") as weights_file:
        graph = Graph(weights_file)
        outputs = build(graph)
    path.write_bytes(graph.serialise(*outputs))


class Graph:
    def __init__(self, weights_file: BinaryIO) -> None:
        self._file = weights_file
        self._names = (f"v{number}" for number in count())
        self._inputs: list[Any] = []
        self._nodes: list[Any] = []
        self._constants: list[Any] = []

    def input(self, name: str, dtype: type, shape: Sequence[int | None]) -> str:
        kind = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
        self._inputs.append(helper.make_tensor_value_info(name, kind, shape))
        return name

    def op(self, kind: str, /, *inputs: Value, **attributes: Any) -> str:
        """Add a node with one output, and give that output's name."""
        output = next(self._names)
        names = [value if isinstance(value, str) else self.constant(value) for value in inputs]
        domain = "com.microsoft" if kind in _FUSED else ""
        self._nodes.append(helper.make_node(kind, names, [output], domain=domain, **attributes))
        return output

    def split(self, x: str, sizes: list[int], axis: int = 0) -> list[str]:
        outputs = [next(self._names) for _ in sizes]
        self._nodes.append(helper.make_node("Split", [x, self.constant(sizes)], outputs, axis=axis))
        return outputs

    def constant(self, value: Value) -> str:
        array = value if isinstance(value, np.ndarray) else np.array(value, np.int64)
        name = next(self._names)
        if array.nbytes <= _INLINE_BYTES:
            self._constants.append(numpy_helper.from_array(array, name))
            return name
        self._file.write(bytes(-self._file.tell() % _ALIGNMENT))
        tensor = TensorProto(
            name=name,
            dims=array.shape,
            data_type=helper.np_dtype_to_tensor_dtype(array.dtype),
            data_location=TensorProto.EXTERNAL,
        )
        place = {
            "location": Path(self._file.name).name,
            "offset": self._file.tell(),
            "length": array.nbytes,
        }
        for key, entry in place.items():
            tensor.external_data.add(key=key, value=str(entry))
        self._file.write(array.tobytes())
        self._constants.append(tensor)
        return name

    def for_each(self, times: str, body: Callable[[str], str]) -> str:
        """Run `body(index)` that many times, and join its results along their first axis."""
        outer = self._nodes, self._constants
        self._nodes, self._constants = [], []
        index, going, so_far = next(self._names), next(self._names), next(self._names)
        extended = self.op("SequenceInsert", so_far, body(index))
        still_going = self.op("Identity", going)

        def flag(name: str) -> Any:
            return helper.make_tensor_value_info(name, TensorProto.BOOL, [])

        def results(name: str) -> Any:
            return helper.make_tensor_sequence_value_info(name, TensorProto.FLOAT, None)

        counter = helper.make_tensor_value_info(index, TensorProto.INT64, [])
        loop = helper.make_graph(
            self._nodes,
            next(self._names),
            [counter, flag(going), results(so_far)],
            [flag(still_going), results(extended)],
            self._constants,
        )
        self._nodes, self._constants = outer
        every = self.op("Loop", times, "", self.op("SequenceEmpty"), body=loop)
        return self.op("ConcatFromSequence", every, axis=0)

    def serialise(self, *outputs: str) -> bytes:
        results = [
            helper.make_tensor_value_info(name, TensorProto.FLOAT, [None, None]) for name in outputs
        ]
        graph = helper.make_graph(self._nodes, "model", self._inputs, results, self._constants)
        opsets = [helper.make_opsetid("", 18), helper.make_opsetid("com.microsoft", 1)]
        return bytes(
            helper.make_model(graph, opset_imports=opsets, ir_version=9).SerializeToString()
        )
