"""A team's own detector, as an ONNX file in one of YOLO's formats, as the source of candidates."""

import ast
from pathlib import Path

import cv2
import numpy as np

from drone_autonomy.core.detection.layout import PERSON_NAMES, POSTURES, REGION_PX
from drone_autonomy.core.detection.network_output import SAME_PERSON_IOU, Candidates
from drone_autonomy.core.detection.sessions import plain_session
from drone_autonomy.core.errors import InputError
from drone_autonomy.core.types.arrays import Floats
from drone_autonomy.core.types.frames import Image

PADDING_GREY = 114
EVIDENCE = 10.0
SPREAD_SHARE = 0.1
"""YOLO states neither its evidence nor its boxes' spread, so these stand in."""
_MOST_END_TO_END_ROWS = 1000


class YoloDetector:
    """Reads YOLOv5's rows, the columns of v8 and v11, and the final boxes of v10 and v26.

    A file of a fixed size is shown the whole picture, scaled to fit, as it was trained.
    One exported with `dynamic=True` is shown it at its own resolution.
    """

    def __init__(self, path: Path, threads: int, *, gpu: bool = False) -> None:
        try:
            self._session = plain_session(path, threads, gpu=gpu)
            (self._input,) = self._session.get_inputs()
            stated = self._session.get_modelmeta().custom_metadata_map.get("names", "{0: 'person'}")
            names = ast.literal_eval(stated)
            self._names = dict(enumerate(names)) if isinstance(names, list) else dict(names)
            self._people = [k for k, name in self._names.items() if name.lower() in PERSON_NAMES]
            if len(self._names) == 1:
                self._people = [0]
            self.find(np.zeros((320, 320, 3), np.uint8), 0.5, 1)
        except Exception as error:  # ONNX Runtime's errors share no narrower type
            raise InputError(f"{path} is not a YOLO detector in ONNX: {error}") from error
        if not self._people:
            raise InputError(f"{path} has no class named one of {', '.join(sorted(PERSON_NAMES))}")

    def find(self, image: Image, least_score: float, most: int) -> Candidates:
        height, width = image.shape[:2]
        rows, columns = self._input.shape[2:]
        if isinstance(rows, int) and isinstance(columns, int):
            zoom = min(rows / height, columns / width)
        else:
            zoom, rows, columns = 1.0, height + -height % REGION_PX, width + -width % REGION_PX
        size = max(round(width * zoom), 1), max(round(height * zoom), 1)
        left, top = (columns - size[0]) // 2, (rows - size[1]) // 2
        padded = np.full((rows, columns, 3), PADDING_GREY, np.uint8)
        padded[top : top + size[1], left : left + size[0]] = cv2.resize(image, size)
        planes = cv2.dnn.blobFromImage(padded, 1 / 255, swapRB=True)
        if self._input.type == "tensor(float16)":
            planes = planes.astype(np.float16)
        output = self._session.run(None, {self._input.name: planes})[0][0].astype(np.float32)

        corners, score = self._corners_and_scores(output)
        corners = ((corners - (left, top) * 2) / zoom).clip(0, (width, height) * 2)
        boxes = np.hstack([corners[:, :2], corners[:, 2:] - corners[:, :2]])
        usable = (score > least_score) & (boxes[:, 2:] > 1).all(1)
        boxes, score = boxes[usable], score[usable].clip(max=0.999)
        best = np.array(cv2.dnn.NMSBoxes(boxes, score, 0, SAME_PERSON_IOU), np.intp)[:most]  # type: ignore[arg-type]
        boxes, score = boxes[best], score[best]
        return Candidates(
            boxes=boxes,
            spread_px=SPREAD_SHARE * np.tile(boxes[:, 2:], 2),
            dirichlet=EVIDENCE * np.column_stack([score, 1 - score]),
            postures=np.full((len(best), len(POSTURES)), 1 / len(POSTURES)),
            support=score**2,
            features=np.empty((len(best), 0), np.float32),
            view=np.zeros(len(best), np.intp),
        )

    def _corners_and_scores(self, output: Floats) -> tuple[Floats, Floats]:
        count, length = output.shape
        if length == 6 and count <= _MOST_END_TO_END_ROWS and (output[:, 5] % 1 == 0).all():
            return output[:, :4], output[:, 4] * np.isin(output[:, 5], self._people)
        if count < length:
            boxes, classes = output[:4].T, output[4:].T
        else:
            boxes, classes = output[:, :4], output[:, 5:] * output[:, 4:5]
        centre, half = boxes[:, :2], boxes[:, 2:] / 2
        return np.hstack([centre - half, centre + half]), classes[:, self._people].max(1, initial=0)
