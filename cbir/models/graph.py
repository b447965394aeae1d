"""Writing an ONNX graph as if it were a calculation: `graph.Add(x, bias)`."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from onnx import ModelProto, TensorProto, helper, numpy_helper

Value = str  # the name of a tensor in the graph

_RUNTIME_DOMAIN = "com.microsoft"
_RUNTIME_OPERATORS = {"DynamicQuantizeMatMul", "FastGelu"}
_OPSETS = [helper.make_opsetid("", 18), helper.make_opsetid(_RUNTIME_DOMAIN, 1)]
_IR_VERSION = 8  # the one that goes with those; the default is too new for older runtimes


class Graph:
    """A graph from one float32 input to one output. Operators with one result are methods."""

    input: Value = "input"

    def __init__(self, *shape: int) -> None:
        self._model = helper.make_model(
            helper.make_graph([], "graph", [_declare(self.input, shape)], []),
            opset_imports=_OPSETS,
            ir_version=_IR_VERSION,
        )
        self._graph = self._model.graph

    def __getattr__(self, operator: str) -> Callable[..., Value]:
        return lambda *operands, **attributes: self.node(operator, 1, *operands, **attributes)[0]

    def node(
        self, operator: str, outputs: int, *operands: Value | ArrayLike, **attributes: Any
    ) -> list[Value]:
        """Apply an operator to values or constants, with "" for an operand that is left out."""
        inputs = [x if isinstance(x, Value) else self._constant(x) for x in operands]
        results = [f"{operator}{len(self._graph.node)}.{n}" for n in range(outputs)]
        domain = _RUNTIME_DOMAIN if operator in _RUNTIME_OPERATORS else ""
        node = helper.make_node(operator, inputs, results, domain=domain, **attributes)
        self._graph.node.append(node)
        return results

    def finish(self, output: Value) -> ModelProto:
        self._graph.output.append(_declare(output, None))
        return self._model

    def _constant(self, value: ArrayLike) -> Value:
        array = np.asarray(value)
        if array.dtype.kind == "f":
            array = array.astype(np.float32)
        name = f"constant{len(self._graph.initializer)}"
        self._graph.initializer.append(numpy_helper.from_array(array, name))
        return name


def _declare(name: Value, shape: tuple[int, ...] | None) -> Any:
    return helper.make_tensor_value_info(name, TensorProto.FLOAT, shape)
