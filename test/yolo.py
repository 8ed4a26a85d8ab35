"""A small network in YOLO's formats, which takes red for a person."""

import numpy as np
import pytest

SIDE, CELL = 320, 16


def red_square_detector(path, layout="v8", names=None):
    """Write it. Each cell has one box, and the second of two classes scores its redness."""
    onnx = pytest.importorskip("onnx")
    line = np.arange(CELL / 2, SIDE, CELL)
    x, y = (each.ravel() for each in np.meshgrid(line, line))
    one = np.ones_like(x)
    rows, score_row = {
        "v5": ([x, y, CELL * one, CELL * one, one, 0 * one, 0 * one], 6),
        "v8": ([x, y, CELL * one, CELL * one, 0 * one, 0 * one], 5),
        "end to end": ([x - CELL / 2, y - CELL / 2, x + CELL / 2, y + CELL / 2, 0 * one, one], 4),
    }[layout]
    constants = {
        "kernel": np.ones((1, 3, CELL, CELL)) * np.reshape([12, -12, 0], (3, 1, 1)) / CELL**2,
        "bias": [-6],
        "fixed": [rows],
        "where": np.eye(len(rows))[:, [score_row]],
    }
    node = onnx.helper.make_node
    nodes = [
        node("Conv", ["images", "kernel", "bias"], ["odds"], strides=[CELL, CELL]),
        node("Sigmoid", ["odds"], ["map"]),
        node("Flatten", ["map"], ["scores"]),
        node("Mul", ["scores", "where"], ["placed"]),
        node("Add", ["fixed", "placed"], ["columns"]),
        node(
            "Transpose", ["columns"], ["output0"], perm=[0, 1, 2] if layout == "v8" else [0, 2, 1]
        ),
    ]
    value = onnx.helper.make_tensor_value_info
    graph = onnx.helper.make_graph(
        nodes,
        "red",
        [value("images", onnx.TensorProto.FLOAT, [1, 3, SIDE, SIDE])],
        [value("output0", onnx.TensorProto.FLOAT, None)],
        [onnx.numpy_helper.from_array(np.float32(v), name) for name, v in constants.items()],
    )
    model = onnx.helper.make_model(
        graph, ir_version=8, opset_imports=[onnx.helper.make_opsetid("", 17)]
    )
    onnx.helper.set_model_props(model, {"names": str(names or {0: "car", 1: "person"})})
    onnx.save(model, path)
    return path
