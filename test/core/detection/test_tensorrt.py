"""The rules by which TensorRT's ONNX parser takes a graph, held against the shipped network.

They are read from onnx-tensorrt 10.1: `parseNode` in ModelImporter.cpp, onnxOpImporters.cpp,
onnxOpCheckers.cpp and docs/operators.md. TensorRT itself has not run here.
"""

import numpy as np
import pytest

from drone_autonomy.core.detection.bundle import Bundle, network_file

onnx = pytest.importorskip("onnx")

FLOATS = {"float16", "float32"}
NUMBERS = FLOATS | {"int32", "int64"}
OUTPUT_TYPES = {
    **dict.fromkeys(("AveragePool", "Clip", "Conv", "Gemm", "MatMul", "Resize"), FLOATS),
    **dict.fromkeys(("Add", "Cast", "Concat", "Constant", "Div", "Flatten", "Gather"), NUMBERS),
    **dict.fromkeys(("ReduceMax", "Reshape", "Slice", "Sub", "TopK", "Transpose"), NUMBERS),
}
"""The operators that were checked. Look a new one up before it is added."""
CONSTANT_FROM = {"Clip": 1, "Conv": 1, "Resize": 1, "Reshape": 1, "Slice": 1, "TopK": 1}
"""The inputs from this one on must be known when the engine is built."""


@pytest.fixture(scope="module")
def graph():
    model = onnx.load(Bundle.open().path(network_file("float16")))
    assert [(each.domain, 9 <= each.version <= 20) for each in model.opset_import] == [("", True)]
    return onnx.shape_inference.infer_shapes(model, strict_mode=True).graph


@pytest.fixture(scope="module")
def types(graph):
    values = *graph.input, *graph.value_info, *graph.output
    codes = {each.name: each.type.tensor_type.elem_type for each in values}
    codes |= {each.name: each.data_type for each in graph.initializer}
    return {name: onnx.helper.tensor_dtype_to_np_dtype(code).name for name, code in codes.items()}


def attributes(node):
    return {each.name: onnx.helper.get_attribute_value(each) for each in node.attribute}


def test_every_operator_is_one_that_it_has_for_that_type(graph, types):
    for node in graph.node:
        assert {types[name] for name in node.output} <= OUTPUT_TYPES[node.op_type], node.name


def test_only_a_cast_reads_the_bytes(graph):
    assert {node.op_type for node in graph.node if "image" in node.input} == {"Cast"}


def test_no_operator_mixes_float_types(graph, types):
    for node in graph.node:
        inputs = node.input[:1] if node.op_type == "Resize" else node.input
        assert len({types[name] for name in inputs if name} & FLOATS) <= 1, node.name


def test_attributes_and_constants_are_within_its_limits(graph):
    values = {each.name: each for each in graph.initializer}
    values |= {n.output[0]: attributes(n)["value"] for n in graph.node if n.op_type == "Constant"}
    known = {"", *values}
    for node in graph.node:
        if all(name in known for name in node.input):
            known.update(node.output)  # ONNX Runtime folds these before TensorRT sees them
        given = attributes(node)
        assert set(node.input[CONSTANT_FROM.get(node.op_type, 99) :]) <= known, node.name
        if node.op_type == "TopK":
            assert given.get("sorted", 1) == 1
            assert onnx.numpy_helper.to_array(values[node.input[1]]) < 3840
        if node.op_type == "Resize":
            wanted = b"nearest", b"floor", b"asymmetric"
            names = "mode", "nearest_mode", "coordinate_transformation_mode"
            assert tuple(given[name] for name in names) == wanted
        if node.op_type == "AveragePool":
            assert len(given["kernel_shape"]) == 2
            assert np.all(np.equal(given.get("dilations", 1), 1))


def test_no_index_becomes_a_float_which_half_precision_would_round(graph, types):
    assert types["cells"] == "int64"
    for node in graph.node:
        if node.op_type == "Cast" and node.input[0] != "image":
            assert types[node.input[0]] in FLOATS, node.name
