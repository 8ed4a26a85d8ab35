"""COCO's average precision."""

import contextlib
import io
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from drone_autonomy.core.detection.calibration import Calibration
from drone_autonomy.core.detection.network_output import NetworkOutput
from drone_autonomy.core.types.arrays import Floats
from drone_autonomy.lab.training.trials import Trial, grouped


class Found(NamedTuple):
    """One picture's detections."""

    trial: Trial[Any]
    boxes: Floats
    scores: Floats

    @classmethod
    def calibrated(cls, trial: Trial[NetworkOutput], calibration: Calibration) -> "Found":
        candidates = trial.result.candidates
        return cls(trial, calibration.boxes(trial.result), calibration.scores(candidates))


def ap50_by_source(pictures: Iterable[Found]) -> dict[str, float]:
    """Return AP at an IoU of 0.5 for each source that has a person."""
    sources = grouped(pictures, lambda picture: picture.trial.source)
    return {
        source: round(_ap50(own), 4)
        for source, own in sorted(sources.items())
        if any(len(picture.trial.people) for picture in own)
    }


def _ap50(pictures: Sequence[Found]) -> float:
    truth, found = [], []
    for image, (trial, boxes, scores) in enumerate(pictures):
        truth += [_entry(image, box, iscrowd=0) for box in trial.people]
        truth += [_entry(image, box, iscrowd=1) for box in trial.ignored]
        found += [_entry(image, box, score=s) for box, s in zip(boxes, scores, strict=True)]
    with contextlib.redirect_stdout(io.StringIO()):
        run = COCOeval(_coco(truth, len(pictures)), _coco(found, len(pictures)), "bbox")
        run.params.iouThrs, run.params.maxDets = [0.5], [100]
        run.params.areaRng, run.params.areaRngLbl = run.params.areaRng[:1], ["all"]
        run.evaluate()
        run.accumulate()
    return float(run.eval["precision"].mean())


def _entry(image: int, box: Floats, **more: float) -> dict[str, Any]:
    return {"image_id": image, "category_id": 1, "bbox": list(box), "area": box[2] * box[3], **more}


def _coco(entries: list[dict[str, Any]], images: int) -> COCO:
    coco = COCO()
    coco.dataset = {
        "images": [{"id": image} for image in range(images)],
        "categories": [{"id": 1}],
        "annotations": [entry | {"id": number} for number, entry in enumerate(entries, 1)],
    }
    coco.createIndex()
    return coco
