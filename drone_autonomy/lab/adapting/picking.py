"""Picks the frames most worth labelling, and writes them as a COCO dataset. It needs no torch."""

import json
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from rich.console import Console
from rich.progress import track

from drone_autonomy.core.detection.detector import PersonDetector
from drone_autonomy.core.detection.layout import MATCH_IOU
from drone_autonomy.core.detection.network_output import overlaps
from drone_autonomy.core.reliability.scene import scene_model
from drone_autonomy.core.types.arrays import Floats
from drone_autonomy.core.types.decisions import Verdict
from drone_autonomy.core.types.geometry import Box
from drone_autonomy.io.destination import whole_or_nothing
from drone_autonomy.lab.adapting.footage import Answered, Footage, Still, save_jpeg
from drone_autonomy.lab.training.datasets import UNSURE

LABELS = Path("annotations/instances_default.json")
IMAGES = Path("images/default")
"""CVAT reads and writes this layout."""
CATEGORIES = {Verdict.CONFIRM: "person", Verdict.REJECT: "rejected", None: UNSURE}


@dataclass(frozen=True)
class UnlabelledFrame:
    """A frame that could be labelled."""

    name: str
    size: tuple[int, int]
    worth: float
    scene: Floats
    objects: Floats
    """The network's features of the whole frame, and of its candidates."""
    boxes: list[tuple[Box, str]]
    """What the labeller starts from, by category."""


def pick(
    footage: Footage, out: Path, count: int, answers: Path | None = None
) -> list[UnlabelledFrame]:
    """Write up to `count` frames into the new folder `out`. Return them, the worthiest first."""
    with whole_or_nothing(out, apart_from=[footage.source]) as folder:
        prospects = estimate(footage, answers)
        chosen = choose(prospects, count)
        # Reading it all again costs less than holding a long flight's frames.
        for index, still in enumerate(islice(footage.stills(), max(chosen) + 1)):
            if index in chosen:
                save_jpeg(still.image, folder / IMAGES / still.name)
        (folder / LABELS).parent.mkdir()
        coco = _coco(prospects[index] for index in sorted(chosen))
        (folder / LABELS).write_text(json.dumps(coco, indent=1) + "\n")
    return [prospects[index] for index in chosen]


def estimate(footage: Footage, answers: Path | None = None) -> list[UnlabelledFrame]:
    model, answered = PersonDetector(footage.settings.detector), footage.answered(answers)
    least_score = footage.settings.decision.alert_threshold
    return [
        _prospect(still, model, answered.get(still.stamp_ms, []), least_score)
        for still in track(footage.stills(), "Searching", console=Console(stderr=True))
    ]


def choose(prospects: Sequence[UnlabelledFrame], count: int) -> list[int]:
    """Take the worthiest frame, discount the others by their likeness to it, and repeat."""
    blocks = [np.array([p.scene for p in prospects]), np.array([p.objects for p in prospects])]
    looks = np.hstack([block / (np.linalg.norm(block.std(0)) + 1e-3) for block in blocks])
    worth, chosen = np.array([each.worth for each in prospects]), list[int]()
    while len(chosen) < count and worth.any():
        chosen.append(int(worth.argmax()))
        worth *= 1 - np.exp(-np.square(looks - looks[chosen[-1]]).sum(1))
    return chosen


def _prospect(
    still: Still, model: PersonDetector, answered: Answered, least_score: float
) -> UnlabelledFrame:
    output, found = model.detect(still.image)
    doubt = sum(each.score * (1 - each.score) ** 0.5 for each in found) + len(answered)
    anomaly_score = 1 - scene_model(model).coverage(output.features)
    known = np.array([box for box, _ in answered]).reshape(-1, 4)
    proposed = [
        (each.box, None)
        for each in found
        if each.score > least_score
        and not (overlaps(np.array([each.box]), known) > MATCH_IOU).any()
    ]
    weights = output.candidates.raw_score**2
    return UnlabelledFrame(
        still.name,
        still.image.shape[:2],
        worth=math.sqrt(doubt + 0.1 * anomaly_score + 0.01),
        scene=output.features,
        objects=weights @ output.candidates.features / (weights.sum() + 0.1),
        boxes=[(box, CATEGORIES[verdict]) for box, verdict in (*answered, *proposed)],
    )


def _coco(prospects: Iterable[UnlabelledFrame]) -> dict[str, Any]:
    categories = {name: number for number, name in enumerate(CATEGORIES.values(), 1)}
    images: list[dict[str, Any]] = []
    annotations: list[dict[str, Any]] = []
    for number, prospect in enumerate(prospects, 1):
        height, width = prospect.size
        images.append({"id": number, "file_name": prospect.name, "width": width, "height": height})
        annotations += [
            {
                "image_id": number,
                "category_id": categories[category],
                "bbox": [round(side, 1) for side in box],
                "area": round(box.width * box.height, 1),
                "iscrowd": 0,
                "segmentation": [],  # CVAT's reader insists
            }
            for box, category in prospect.boxes
        ]
    return {
        "info": {"description": "Frames to label, from drone-autonomy pick"},
        "licenses": [],
        "categories": [{"id": number, "name": name} for name, number in categories.items()],
        "images": images,
        "annotations": [{"id": number} | box for number, box in enumerate(annotations, 1)],
    }
