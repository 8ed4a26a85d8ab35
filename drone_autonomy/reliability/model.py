"""A bundle at work: its network, with the parts that were fitted to the precision in use."""

from functools import cache

from drone_autonomy.perception.bundle import Bundle, Precision, detection_file, scene_file
from drone_autonomy.perception.detector import Sight, read_sight
from drone_autonomy.perception.runtime import Runtime
from drone_autonomy.perception.strips import in_strips
from drone_autonomy.reliability.calibration import Calibration
from drone_autonomy.reliability.scene import SceneModel
from drone_autonomy.settings.detector import DetectorSettings
from drone_autonomy.values.detections import Detection
from drone_autonomy.values.frames import Image

USUAL_LEAST_RAW_SCORE = 0.15
"""Weaker boxes seldom calibrate to the default `min_score`, and there are hundreds of them."""


class Model:
    """Finds people in pictures. The precision can change in flight, if a GPU fails."""

    def __init__(self, settings: DetectorSettings) -> None:
        self._settings = settings
        self.bundle = Bundle.open(settings.bundle)
        self.runtime = Runtime(self.bundle, settings)
        self._fitted = cache(self._read)
        self._fitted(self.runtime.precision)

    @property
    def scene(self) -> SceneModel:
        return self._fitted(self.runtime.precision)[1]

    def look(self, image: Image) -> tuple[Sight, tuple[Detection, ...]]:
        """Search a picture at its own resolution. Raises `NetworkError`."""
        min_score = self._settings.min_score
        least_raw = min(max(1.5 * min_score, 0.01), USUAL_LEAST_RAW_SCORE)
        canvas, outputs = in_strips(self.runtime.run, image)
        sight = read_sight(canvas, outputs, least_raw, self._settings.max_detections)
        calibration = self._fitted(self.runtime.precision)[0]
        return sight, calibration.detections(sight.candidates, min_score)

    def _read(self, precision: Precision) -> tuple[Calibration, SceneModel]:
        return (
            self.bundle.read(detection_file(precision), Calibration),
            self.bundle.read(scene_file(precision), SceneModel),
        )
