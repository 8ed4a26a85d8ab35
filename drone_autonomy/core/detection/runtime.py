"""Runs the network on the best provider that works, and says which that is."""

import logging
from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import TypeVar

import numpy as np

from drone_autonomy.core.detection.bundle import Bundle, Precision, network_file
from drone_autonomy.core.detection.decoding import LEAST_RAW_SCORE
from drone_autonomy.core.detection.input_buffer import InputBuffer, OutputTensors
from drone_autonomy.core.detection.sessions import PROVIDERS, CpuSession, GpuSession, has_gpu
from drone_autonomy.core.errors import InputError
from drone_autonomy.core.settings.detector import DetectorSettings
from drone_autonomy.core.types.arrays import Floats
from drone_autonomy.core.types.frames import Image

SIZES_KEPT = 3
FIRST_RETRY_FRAMES, LAST_RETRY_FRAMES = 30, 9000
"""The wait before a GPU is tried again. It doubles, and is in frames as the core has no clock."""
_log = logging.getLogger(__name__)

_Tensors = TypeVar("_Tensors", bound=Sequence[Floats])


class NetworkError(Exception):
    """The network gave no usable result for one frame. The next may work.

    Its arguments are the cause and, if there are any, the details.
    """

    def __str__(self) -> str:
        return ": ".join(self.args)


def checked(name: str, run: Callable[[], _Tensors]) -> _Tensors:
    """Run a network that has no other provider to fall back on. Raises `NetworkError`."""
    try:
        tensors = run()
    except Exception as error:  # ONNX Runtime's errors share no narrower type
        raise NetworkError(f"{name} failed", " ".join(str(error).split())[:120]) from error
    if not all(np.isfinite(each).all() for each in tensors):
        raise NetworkError(f"{name} returned values that are not numbers")
    return tensors


class Runtime:
    """One bundle's network. `provider` and `precision` are what is really in use."""

    def __init__(self, bundle: Bundle, settings: DetectorSettings) -> None:
        self._bundle, self._settings = bundle, settings
        self._choices = [name for name in PROVIDERS if settings.provider in ("auto", name)]
        self.provider = self._choices[0]
        self._cpu: CpuSession | None = None
        self._prepared = lru_cache(SIZES_KEPT)(self._prepare)
        self._faults: dict[str, str] = {}
        """Why each provider had to stand in for a faster one."""
        self._wait_frames, self._waited_frames = FIRST_RETRY_FRAMES, 0
        self._start()
        # A TensorRT engine that could not be built would take minutes to fail again.
        self._best = "cuda" if self.provider == "cpu" and self.warning else self.provider

    @property
    def warning(self) -> str:
        """Say why a slower provider is in use, on a machine that has a GPU."""
        fault = self._faults.get(self.provider)
        return f"The detector runs slower, on {self.provider}: {fault}." if fault else ""

    @property
    def precision(self) -> Precision:
        if self._settings.precision != "auto":
            return self._settings.precision
        return "int8" if self.provider == "cpu" else "float16"

    def next_frame(self) -> None:
        """Count a frame, and go back to a provider that failed once its wait is over."""
        self._waited_frames += self.provider != self._best
        if self._waited_frames >= self._wait_frames:
            self._wait_frames = min(2 * self._wait_frames, LAST_RETRY_FRAMES)
            self._waited_frames, self.provider = 0, self._best
            self._prepared.cache_clear()
            self._start()

    def run(
        self, image: Image, least_score: float = LEAST_RAW_SCORE
    ) -> tuple[InputBuffer, OutputTensors]:
        try:
            buffer, session = self._prepared(*image.shape[:2])
            outputs = session.run(buffer, image, least_score)
        except Exception as error:
            cause = f"the network failed on {self.provider}"
            self._step_down(cause)
            raise NetworkError(cause, _brief(error)) from error
        if not all(np.isfinite(output).all() for output in outputs):
            raise NetworkError("the network returned values that are not numbers")
        return buffer, outputs

    def _start(self) -> None:
        """Settle on the first provider, from the present one down, that can be prepared."""
        while True:
            try:
                self._prepared(self._settings.frame_height, self._settings.frame_width)
                return
            except Exception as error:  # ONNX Runtime's errors share no narrower type
                failure = f"the {self.provider} provider does not work here: {_brief(error)}"
                if not self._step_down(failure if has_gpu() else ""):
                    raise InputError(failure) from error

    def _prepare(self, height: int, width: int) -> tuple[InputBuffer, CpuSession | GpuSession]:
        buffer, network = (
            InputBuffer(height, width),
            self._bundle.path(network_file(self.precision)),
        )
        if self.provider != "cpu":
            engine_cache = Path(self._settings.engine_cache).expanduser()
            return buffer, GpuSession(network, self.provider, buffer, engine_cache)
        self._cpu = self._cpu or CpuSession(network, self._settings.threads)
        return buffer, self._cpu

    def _step_down(self, fault: str) -> bool:
        """Forget the sessions, and go on to the next provider if there is one."""
        self._prepared.cache_clear()
        slower = self._choices[self._choices.index(self.provider) + 1 :]
        if slower:
            self.provider, self._faults[slower[0]] = slower[0], fault
            if fault:
                _log.warning(self.warning)
        return bool(slower)


def _brief(error: Exception) -> str:
    return " ".join(str(error).split())[:160]
