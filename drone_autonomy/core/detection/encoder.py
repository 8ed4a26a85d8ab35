"""The pretrained encoder, DINOv2-small (Oquab et al., 2024): small pictures in, features out."""

from collections.abc import Iterable
from functools import cached_property

import cv2
import numpy as np
import onnxruntime

from drone_autonomy.core.detection.bundle import ENCODER, Bundle
from drone_autonomy.core.detection.runtime import checked
from drone_autonomy.core.detection.sessions import plain_session
from drone_autonomy.core.types.arrays import Floats
from drone_autonomy.core.types.frames import Image

PATCH_PX = 84
GRID = 6
"""A patch has this many tokens each way."""
WIDTH = 384


class Encoder:
    """Runs in 8 bits on the CPU whatever the provider, so one fit to its features serves all."""

    def __init__(self, bundle: Bundle | None = None, threads: int = 0) -> None:
        self._bundle, self._threads = bundle, threads

    @cached_property
    def _session(self) -> onnxruntime.InferenceSession:
        own = self._bundle if self._bundle and self._bundle.has(ENCODER) else Bundle.open()
        return plain_session(own.path(ENCODER), self._threads)

    def tokens(self, patches: Iterable[Image]) -> Floats:
        """Return features by patch, layer, token and channel. Patches are BGR, of any size.

        Layer 0 is the last, and layer 1 is halfway up, where more of colour and texture is left.
        Token 0 is the class token, and the grid's follow row by row.
        """
        # One at a time: the 8-bit ranges are measured on each input, so a batch would mix them.
        runs = (self._session.run(None, {"patch": _sized(patch)[None]})[0] for patch in patches)
        each = checked("the encoder", lambda: list(runs))
        return np.array(each, np.float32).reshape(-1, 2, 1 + GRID**2, WIDTH)

    def encode(self, patches: Iterable[Image]) -> Floats:
        """Return a row for each patch: each layer's class token, central mean and whole mean."""
        tokens = self.tokens(patches)
        grid = tokens[:, :, 1:].reshape(-1, 2, GRID, GRID, WIDTH)
        third = slice(GRID // 3, -GRID // 3)
        pooled = tokens[:, :, 0], grid[:, :, third, third].mean((2, 3)), grid.mean((2, 3))
        return np.stack(pooled, 2).reshape(-1, 6 * WIDTH)


def _sized(patch: Image) -> Image:
    how = cv2.INTER_AREA if len(patch) > PATCH_PX else cv2.INTER_CUBIC
    return np.asarray(cv2.resize(patch, (PATCH_PX, PATCH_PX), interpolation=how), np.uint8)
