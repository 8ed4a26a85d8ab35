"""Exports DINOv2-small's published weights, unchanged, as the bundle's 8-bit encoder."""

import tempfile
import warnings
from pathlib import Path

import torch
from onnxruntime import quantization
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

from drone_autonomy.core.detection.encoder import GRID, PATCH_PX, WIDTH
from drone_autonomy.core.errors import InputError

LAYERS, HEADS = 12, 6
TOKEN_PX = PATCH_PX // GRID
PUBLISHED_GRID = 37
IMAGENET_MEAN_BGR, IMAGENET_SPREAD_BGR = (103.53, 116.28, 123.675), (57.375, 57.12, 58.395)


class VisionTransformer(nn.Module):
    """Takes one BGR patch of bytes. The weights are named as `facebook/dinov2-small` names them."""

    def __init__(self, weights: dict[str, Tensor]) -> None:
        super().__init__()
        self._weights = weights
        first, places = weights["embeddings.position_embeddings"][0].tensor_split([1])
        places = places.T.reshape(1, WIDTH, PUBLISHED_GRID, PUBLISHED_GRID)
        self._places = functional.interpolate(places, GRID, mode="bicubic")[0].flatten(1).T
        self._class_token = weights["embeddings.cls_token"][0] + first

    def forward(self, patch: Tensor) -> Tensor:
        pixels = (patch.float() - torch.tensor(IMAGENET_MEAN_BGR)) / torch.tensor(
            IMAGENET_SPREAD_BGR
        )
        squares = pixels.view(GRID, TOKEN_PX, GRID, TOKEN_PX, 3).transpose(1, 2)
        kernel, bias = self._layer("embeddings.patch_embeddings.projection")
        kernel = kernel.flip(1).permute(2, 3, 1, 0).reshape(-1, WIDTH)
        tokens = squares.reshape(GRID**2, -1) @ kernel + (bias + self._places)
        layers = [torch.cat([self._class_token, tokens])]
        for index in range(LAYERS):
            layers.append(self._block(layers[-1], f"encoder.layer.{index}."))
        return functional.layer_norm(torch.stack([layers[-1], layers[LAYERS // 2]]), (WIDTH,))

    def _layer(self, name: str) -> tuple[Tensor, Tensor]:
        return self._weights[f"{name}.weight"], self._weights[f"{name}.bias"]

    def _block(self, tokens: Tensor, name: str) -> Tensor:
        def norm(rows: Tensor, part: str) -> Tensor:
            return functional.layer_norm(rows, (WIDTH,), *self._layer(name + part), 1e-6)

        def linear(rows: Tensor, *parts: str) -> Tensor:
            weights, biases = zip(*(self._layer(name + part) for part in parts), strict=True)
            return rows @ torch.cat(weights).T + torch.cat(biases)

        roles = (f"attention.attention.{role}" for role in ("query", "key", "value"))
        by_head = linear(norm(tokens, "norm1"), *roles).view(-1, 3, HEADS, WIDTH // HEADS)
        query, key, value = by_head.permute(1, 2, 0, 3).unbind()
        attention = (query @ key.transpose(1, 2) * (WIDTH // HEADS) ** -0.5).softmax(-1)
        mixed = (attention @ value).transpose(0, 1).reshape(-1, WIDTH)
        scales = [self._weights[f"{name}layer_scale{number}.lambda1"] for number in (1, 2)]
        tokens = tokens + linear(mixed, "attention.output.dense") * scales[0]
        hidden = functional.gelu(linear(norm(tokens, "norm2"), "mlp.fc1"))
        return tokens + linear(hidden, "mlp.fc2") * scales[1]


def export_encoder(published: Path, path: Path) -> None:
    """Write the encoder, from `facebook/dinov2-small`'s `model.safetensors`."""
    patch = torch.zeros((1, PATCH_PX, PATCH_PX, 3), dtype=torch.uint8)
    with tempfile.TemporaryDirectory() as scratch, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # the tracer's notes on constants
        exact = Path(scratch) / "float32.onnx"
        try:
            network = VisionTransformer(load_file(published))
            torch.onnx.export(
                network, (patch,), exact, input_names=["patch"], opset_version=17, dynamo=False
            )
        except (SafetensorError, KeyError, RuntimeError) as error:
            raise InputError(f"{published} does not hold DINOv2-small: {error}") from error
        quantization.quant_pre_process(exact, exact, skip_symbolic_shape=True)
        quantization.quantize_dynamic(
            exact,
            path,
            ["MatMul"],
            per_channel=True,
            reduce_range=True,  # AVX2 adds pairs of 8-bit products in 16 bits
        )
