"""The detector's entry point: a picture in, calibrated detections out."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, cached_property, partial
from pathlib import Path
from typing import NamedTuple, TypeVar, cast

import cv2
import numpy as np

from drone_autonomy.core.detection.bundle import (
    VERIFIER,
    YOLO,
    Bundle,
    Precision,
    detection_file,
    network_file,
)
from drone_autonomy.core.detection.calibration import Calibration, ashore
from drone_autonomy.core.detection.encoder import Encoder
from drone_autonomy.core.detection.fitted import Fitted, logit, sigmoid
from drone_autonomy.core.detection.network_output import NetworkOutput, overlaps
from drone_autonomy.core.detection.runtime import Runtime
from drone_autonomy.core.detection.search import search
from drone_autonomy.core.detection.sessions import CpuSession
from drone_autonomy.core.detection.verifier import VERIFY_FROM, CloseUpReader, Verifier
from drone_autonomy.core.detection.yolo import YoloDetector
from drone_autonomy.core.settings.detector import DetectorSettings
from drone_autonomy.core.types.arrays import Floats
from drone_autonomy.core.types.detections import Detection
from drone_autonomy.core.types.frames import Image
from drone_autonomy.core.types.geometry import Box

USUAL_LEAST_RAW_SCORE = 0.15
"""Weaker boxes seldom calibrate to the default `min_score`, and there are hundreds of them."""
SAME_VERIFIED_IOU = 0.4

_Part = TypeVar("_Part", bound=Fitted)


class Verification(NamedTuple):
    """The verifier's result for one candidate."""

    gain: float
    """The log odds to add to the detector's."""
    box: Floats
    embedding: bytes


class PersonDetector:
    """Finds people in pictures. The precision can change in flight, if a GPU fails."""

    def __init__(self, settings: DetectorSettings) -> None:
        self._settings = settings
        self.bundle = bundle = Bundle.open(settings.bundle)
        self.runtime = Runtime(bundle, settings)
        self.encoder = Encoder(bundle, settings.threads)
        self._read = cache(bundle.read)
        self.fitted(detection_file, Calibration)
        self.verifier = bundle.read(VERIFIER, Verifier) if bundle.has(VERIFIER) else None
        self.calibrated = not settings.yolo
        """False for a team's own detector, until `calibrate` has made a bundle of it."""
        self._yolo = None
        if settings.yolo or bundle.has(YOLO):
            path = Path(settings.yolo).expanduser() if settings.yolo else bundle.path(YOLO)
            self._yolo = YoloDetector(path, settings.threads, gpu=self.runtime.provider != "cpu")

    @property
    def warnings(self) -> tuple[str, ...]:
        """What an operator should know of how the detector is running."""
        own = (
            "" if self.calibrated else "Your own detector is not calibrated: no ground is credited."
        )
        return tuple(filter(None, (self.runtime.warning, own)))

    def fitted(self, file_of: Callable[[Precision], str], kind: type[_Part]) -> _Part:
        """Return the part of the bundle that was fitted to the precision in use."""
        return cast(_Part, self._read(file_of(self.runtime.precision), kind))

    def detect(
        self, image: Image, *, verify: bool = False
    ) -> tuple[NetworkOutput, tuple[Detection, ...]]:
        """Search a picture at its own resolution. Raises `NetworkError`.

        `verify` takes a closer look at each likely candidate, as a photo has the time for.
        """
        settings = self._settings
        least_raw = min(max(1.5 * settings.min_score, 0.01), USUAL_LEAST_RAW_SCORE)
        self.runtime.next_frame()
        run = partial(self.runtime.run, least_score=least_raw)
        output = search(run, image, least_raw, settings.max_detections, self._yolo)
        output = replace(output, calibrated=self.calibrated)
        calibration = self.fitted(detection_file, Calibration)
        scores = self._scores(output)
        boxes = calibration.boxes(output) if self.calibrated else output.candidates.boxes.copy()
        if verify and self.verifier:
            likely = np.argsort(-scores)[: settings.verify_per_photo]
            verified = {i: self._verified(output, i) for i in likely[scores[likely] >= VERIFY_FROM]}
            for index, each in verified.items():
                scores[index], boxes[index] = sigmoid(logit(scores[index]) + each.gain), each.box
            # Two candidates can move onto one person.
            apart = np.array(cv2.dnn.NMSBoxes(boxes, scores, 0, SAME_VERIFIED_IOU), np.intp)  # type: ignore[arg-type]
            scores[np.setdiff1d(list(verified), apart).astype(np.intp)] = -1
            embeddings = {Box(*boxes[i].tolist()): each.embedding for i, each in verified.items()}
            output = replace(output, embeddings=embeddings)
        return output, calibration.detections(output.candidates, boxes, scores, settings.min_score)

    def verify(self, output: NetworkOutput, detection: Detection) -> Verification:
        """Take a closer look at one of the detections of `output`. There must be a verifier."""
        overlap = overlaps(np.array([detection.box]), output.candidates.boxes)
        return self._verified(output, int(overlap.argmax()))

    def _scores(self, output: NetworkOutput) -> Floats:
        if not self.calibrated:
            return output.candidates.raw_score.copy()
        return self.fitted(detection_file, Calibration).scores(output.candidates)

    def _verified(self, output: NetworkOutput, index: int) -> Verification:
        assert self.verifier
        close_up = self._close_ups.read(output, index)
        score = self._scores(output)[index]
        opinions = self.verifier.opinions(close_up, score, thermal=output.thermal)
        box = self.verifier.box(close_up, ashore(output)[index])
        first, last = np.clip([box[:2], box[:2] + box[2:]], 0, output.image.shape[1::-1])
        return Verification(
            float(self.verifier.score(opinions) - opinions[0]),
            np.append(first, last - first)
            if (last - first > 1).all()
            else output.candidates.boxes[index],
            self.verifier.embedded(close_up),
        )

    @cached_property
    def _close_ups(self) -> CloseUpReader:
        network = CpuSession(self.bundle.path(network_file("int8")), threads=1)
        return CloseUpReader(self.encoder, network)
