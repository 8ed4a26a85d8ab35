"""Runs the network on the best provider that works, and says which that is."""

import logging
from functools import lru_cache
from pathlib import Path

import numpy as np

from drone_autonomy.core.detection.bundle import Bundle, Precision, network_file
from drone_autonomy.core.detection.input_buffer import InputBuffer, OutputTensors
from drone_autonomy.core.detection.sessions import PROVIDERS, CpuSession, GpuSession
from drone_autonomy.core.errors import InputError
from drone_autonomy.core.settings.detector import DetectorSettings
from drone_autonomy.core.types.frames import Image

SIZES_KEPT = 3
_log = logging.getLogger(__name__)


class NetworkError(Exception):
    """The network gave no usable result for one frame. The next may work.

    Its arguments are the cause and, if there are any, the details.
    """

    def __str__(self) -> str:
        return ": ".join(self.args)


class Runtime:
    """One bundle's network. `provider` and `precision` are what is really in use."""

    def __init__(self, bundle: Bundle, settings: DetectorSettings) -> None:
        self._bundle, self._settings = bundle, settings
        self._choices = list(PROVIDERS) if settings.provider == "auto" else [settings.provider]
        self._cpu: CpuSession | None = None
        self._prepared = lru_cache(SIZES_KEPT)(self._prepare)
        while True:
            try:
                self._prepared(settings.frame_height, settings.frame_width)
                return
            except Exception as error:  # ONNX Runtime's errors share no narrower type
                failure = f"the {self.provider} provider does not work here: {error}"
                if not self._step_down():
                    raise InputError(failure) from error
                _log.info(failure)

    @property
    def provider(self) -> str:
        return self._choices[0]

    @property
    def precision(self) -> Precision:
        if self._settings.precision != "auto":
            return self._settings.precision
        return "int8" if self.provider == "cpu" else "float16"

    def run(self, image: Image) -> tuple[InputBuffer, OutputTensors]:
        try:
            buffer, session = self._prepared(*image.shape[:2])
            outputs = session.run(buffer, image)
        except Exception as error:
            cause = f"the network failed on {self.provider}"
            self._step_down()
            raise NetworkError(cause, " ".join(str(error).split())[:120]) from error
        if not all(np.isfinite(output).all() for output in outputs):
            raise NetworkError("the network returned values that are not numbers")
        return buffer, outputs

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

    def _step_down(self) -> bool:
        """Forget the sessions, and go on to the next provider if there is one."""
        self._prepared.cache_clear()
        return len(self._choices) > 1 and bool(self._choices.pop(0))
