"""Rewrites the quantised graph to do the same sums with ONNX Runtime's faster CPU kernels."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import onnx
from numpy.typing import ArrayLike
from onnx import NodeProto, helper, numpy_helper

from drone_autonomy.core.detection.layout import FEATURE_WIDTH, MID_GREY, PIXEL_SPREAD


def streamlined(model: onnx.ModelProto) -> onnx.ModelProto:
    graph = _Graph(model.graph)
    _read_bytes(graph)
    for node in graph.of_type("Resize"):
        _double_by_copying(graph, node)
    for node in graph.of_type("QLinearAveragePool"):
        _pool_by_convolution(graph, node)
    for node in graph.of_type("Gather"):
        _pick_before_dequantising(graph, node)
    names = [[value.name for value in values] for values in (model.graph.input, model.graph.output)]
    return onnx.utils.Extractor(model).extract_model(*names)  # drops what nothing reads any more


class _Graph:
    """Finds and replaces nodes."""

    def __init__(self, graph: onnx.GraphProto) -> None:
        self._graph = graph
        self.constants = {each.name: numpy_helper.to_array(each) for each in graph.initializer}
        self.makers = {name: node for node in graph.node for name in node.output}

    def of_type(self, op_type: str) -> list[NodeProto]:
        return [node for node in self._graph.node if node.op_type == op_type]

    def constant(self, value: ArrayLike) -> str:
        name = f"constant_{len(self._graph.initializer)}"
        self._graph.initializer.append(numpy_helper.from_array(np.asarray(value), name))
        return name

    def replace(self, old: NodeProto, source: str, chain: Sequence[NodeProto]) -> None:
        """Pass `source` through the chain, as the first input of each node, in place of `old`."""
        place = list(self._graph.node).index(old)
        for count, node in enumerate(chain):
            node.input.insert(0, source)
            source = old.output[0] if node is chain[-1] else f"{old.output[0]}_{count}"
            node.output.append(source)
            self._graph.node.insert(place + count, node)
        self._graph.node.remove(old)


def _step(op_type: str, *more_inputs: str, **attributes: Any) -> NodeProto:
    return helper.make_node(op_type, more_inputs, [], **attributes)


def _read_bytes(graph: _Graph) -> None:
    """Feed the first layer the camera's bytes: they already are its quantised input."""
    inputs = graph.of_type("QLinearConv")[0].input
    scale, bias = graph.constants[inputs[1]], graph.constants[inputs[8]]
    inputs[0] = next(n for n in graph.of_type("Transpose") if n.input[0] == "image").output[0]
    inputs[1] = graph.constant(np.float32(1 / PIXEL_SPREAD))
    inputs[2] = graph.constant(np.uint8(MID_GREY))
    inputs[8] = graph.constant((bias * scale * PIXEL_SPREAD).round().astype(np.int32))


def _double_by_copying(graph: _Graph, resize: NodeProto) -> None:
    """`Resize` moves a byte at a time. `Expand` moves all of a cell's channels at once."""
    chain = [
        _step("Transpose", perm=(2, 0, 3, 1)),
        _step("Unsqueeze", graph.constant([3])),
        _step("Expand", graph.constant([1, 2, 1, 2, 1])),  # rows, 2, columns, 2, channels
        _step("Reshape", graph.constant([0, 0, -1, FEATURE_WIDTH])),
        _step("Reshape", graph.constant([1, -1, 0, 0])),
        _step("Transpose", perm=(0, 3, 1, 2)),
    ]
    graph.replace(resize, resize.input[0], chain)


def _pool_by_convolution(graph: _Graph, pool: NodeProto) -> None:
    """Average in bytes. The quantised pool works in floats."""
    window = helper.get_node_attr_value(pool, "kernel_shape")
    ones = np.ones((FEATURE_WIDTH, 1, *window), np.int8)
    scale, zero = np.float32(1 / ones[0].size), np.int8(0)
    kernel = graph.constant(ones), graph.constant(scale), graph.constant(zero)
    inputs = *pool.input[1:3], *kernel, *pool.input[3:]
    convolution = _step("QLinearConv", *inputs, group=FEATURE_WIDTH, strides=window)
    graph.replace(pool, pool.input[0], [convolution])


def _pick_before_dequantising(graph: _Graph, gather: NodeProto) -> None:
    """Turn to floats only the cells that are picked, and not their whole map."""
    path = [gather]
    while path[0].op_type in {"Gather", "Flatten", "Transpose"}:
        path.insert(0, graph.makers.get(path[0].input[0], NodeProto()))
    first = path[0]
    if first.op_type != "DequantizeLinear":
        return
    chain = [NodeProto(op_type=n.op_type, input=n.input[1:], attribute=n.attribute) for n in path]
    graph.replace(gather, first.input[0], [*chain[1:], chain[0]])
