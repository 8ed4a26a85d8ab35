"""The network as ONNX files: a frame's bytes in, the best boxes and the scene's features out."""

import copy
import tempfile
import warnings
from collections.abc import Iterable
from pathlib import Path

import onnx
import torch
from onnxruntime import quantization
from torch import Tensor, nn
from torch.nn import functional

from drone_autonomy.core.detection.input_buffer import NETWORK_OUTPUTS, InputBuffer
from drone_autonomy.core.detection.layout import BEST_CELLS, BOX_OUTPUTS, SMALLEST_SIDE_PX
from drone_autonomy.core.types.frames import Image
from drone_autonomy.lab.training.network import Network
from drone_autonomy.lab.training.streamlining import streamlined


def _rows(features: Tensor) -> Tensor:
    """Turn one image's map into a row for each cell."""
    return features.permute(0, 2, 3, 1).flatten(0, 2)


class BoxHead(nn.Module):
    """One box head, run only on the cells where a person is likeliest."""

    def __init__(self, head: nn.Conv2d, level: int) -> None:
        super().__init__()
        self.cells, self.boxes = BEST_CELLS[level], head.out_channels // BOX_OUTPUTS
        self.head = nn.Linear(head.in_channels, head.out_channels)
        self.odds = nn.Conv2d(head.in_channels, self.boxes, 1)
        for name, values in head.state_dict().items():
            by_output = values.unflatten(0, (BOX_OUTPUTS, self.boxes))
            getattr(self.head, name).data = by_output.transpose(0, 1).flatten(0, 1).squeeze()
            getattr(self.odds, name).data = by_output[0] - by_output[1]

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        cells = _rows(self.odds(features)).amax(1).topk(self.cells).indices
        picked = _rows(features)[cells].float()
        return cells, self.head(picked).view(self.cells * self.boxes, BOX_OUTPUTS), picked


class Onboard(nn.Module):
    """The network as the aircraft runs it. `NETWORK_OUTPUTS` says what it returns."""

    def __init__(self, network: Network, dtype: torch.dtype) -> None:
        super().__init__()
        self.dtype = dtype
        self.network = copy.deepcopy(network)
        from_bgra = functional.pad(network.conv_stem.weight.data.flip(1), (0, 0, 0, 0, 0, 1))
        self.network.conv_stem.weight.data = from_bgra
        self.fine = BoxHead(network.h8, 0)
        self.coarse = BoxHead(network.h16, 1)
        for dense in (self.network, self.fine.odds, self.coarse.odds):
            dense.to(dtype)

    def forward(self, image: Tensor, region_weights: Tensor) -> tuple[Tensor, ...]:
        if self.dtype == torch.float16:
            image = image.half()  # TensorRT lets nothing but a cast read bytes
        features = self.network.features(image.permute(0, 3, 1, 2).to(self.dtype))
        levels = zip(self.fine(features.fine), self.coarse(features.coarse), strict=True)
        return (
            *(torch.cat(pair) for pair in levels),
            _rows(self.network.judge_regions(features.regions)).float(),
            region_weights @ _rows(features.regions).float(),
        )


def export_float(network: Network, path: Path, dtype: torch.dtype = torch.float16) -> None:
    """Write the network for frames of any size."""
    example = InputBuffer(SMALLEST_SIDE_PX, SMALLEST_SIDE_PX).inputs
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # the tracer's notes on the constants above
        torch.onnx.export(
            Onboard(network, dtype).eval(),
            tuple(torch.from_numpy(array) for array in example.values()),
            path,
            input_names=list(example),
            output_names=list(NETWORK_OUTPUTS),
            dynamic_axes={
                "image": {1: "height", 2: "width"},
                "region_weights": {1: "regions"},
                "regions": {0: "regions"},
            },
            opset_version=17,
            dynamo=False,
        )


class _Frames(quantization.CalibrationDataReader):  # type: ignore[misc]
    def __init__(self, images: Iterable[Image]) -> None:
        self._inputs = (InputBuffer(*image.shape[:2]).holding(image) for image in images)

    def get_next(self) -> object:
        return next(self._inputs, None)


def export_int8(network: Network, path: Path, images: Iterable[Image]) -> None:
    """Write the network with its dense layers in 8 bits, their ranges measured on `images`."""
    with tempfile.TemporaryDirectory() as scratch:
        exact = Path(scratch) / "float32.onnx"
        export_float(network, exact, torch.float32)
        quantization.quant_pre_process(exact, exact, skip_symbolic_shape=True)
        quantization.quantize_static(
            exact,
            path,
            _Frames(images),
            quant_format=quantization.QuantFormat.QOperator,
            activation_type=quantization.QuantType.QUInt8,
            weight_type=quantization.QuantType.QInt8,
            per_channel=True,
            reduce_range=True,  # as `RoundedConv` trained them
            nodes_to_quantize=_dense_nodes(onnx.load(exact)),
        )
    onnx.save(streamlined(onnx.load(path)), path)


def _dense_nodes(model: onnx.ModelProto) -> list[str]:
    """Name the layers that run on every pixel. The rest cost little and stay exact."""
    dense = {"Conv", "Clip", "Add", "Resize", "AveragePool"}
    return [
        node.name
        for node in model.graph.node
        if node.op_type in dense
        and "region_" not in node.name
        and ("/odds/" in node.name or not node.name.startswith(("/fine/", "/coarse/")))
    ]
