"""The detector's entry point: a picture in, calibrated detections out."""

from collections.abc import Callable
from functools import cache
from typing import TypeVar, cast

from drone_autonomy.core.detection.bundle import Bundle, Precision, detection_file
from drone_autonomy.core.detection.calibration import Calibration
from drone_autonomy.core.detection.encoder import Encoder
from drone_autonomy.core.detection.fitted import Fitted
from drone_autonomy.core.detection.network_output import NetworkOutput, decode_outputs
from drone_autonomy.core.detection.runtime import Runtime
from drone_autonomy.core.detection.strips import in_strips
from drone_autonomy.core.settings.detector import DetectorSettings
from drone_autonomy.core.types.detections import Detection
from drone_autonomy.core.types.frames import Image

USUAL_LEAST_RAW_SCORE = 0.15
"""Weaker boxes seldom calibrate to the default `min_score`, and there are hundreds of them."""

_Part = TypeVar("_Part", bound=Fitted)


class PersonDetector:
    """Finds people in pictures. The precision can change in flight, if a GPU fails."""

    def __init__(self, settings: DetectorSettings) -> None:
        self._settings = settings
        self.bundle = Bundle.open(settings.bundle)
        self.runtime = Runtime(self.bundle, settings)
        self.encoder = Encoder(self.bundle, settings.threads)
        self._read = cache(self.bundle.read)
        self.fitted(detection_file, Calibration)

    def fitted(self, file_of: Callable[[Precision], str], kind: type[_Part]) -> _Part:
        """Return the part of the bundle that was fitted to the precision in use."""
        return cast(_Part, self._read(file_of(self.runtime.precision), kind))

    def detect(self, image: Image) -> tuple[NetworkOutput, tuple[Detection, ...]]:
        """Search a picture at its own resolution. Raises `NetworkError`."""
        min_score = self._settings.min_score
        least_raw = min(max(1.5 * min_score, 0.01), USUAL_LEAST_RAW_SCORE)
        buffer, outputs = in_strips(self.runtime.run, image)
        output = decode_outputs(buffer, outputs, least_raw, self._settings.max_detections)
        calibration = self.fitted(detection_file, Calibration)
        return output, calibration.detections(output.candidates, min_score)
