"""Searches one picture: undoes its palette, runs the network on each view, and merges them."""

from dataclasses import fields, replace

import cv2
import numpy as np

from drone_autonomy.core.detection.network_output import (
    SAME_PERSON_IOU,
    Candidates,
    NetworkOutput,
    decode_outputs,
)
from drone_autonomy.core.detection.palettes import views_of
from drone_autonomy.core.detection.strips import Run, in_strips
from drone_autonomy.core.detection.yolo import YoloDetector
from drone_autonomy.core.types.frames import Image

FIRST_VIEW_LEAD = 0.03
"""Another view leads only if it holds clearly more people, so that empty ground does not flip."""
OTHER_VIEW_ODDS = 0.6
"""Most people in one picture share a polarity, so the other views' candidates count for less."""


def search(
    run: Run, image: Image, least_score: float, most: int, yolo: YoloDetector | None = None
) -> NetworkOutput:
    """Return up to `most` candidates, with the scene as the leading view shows it."""
    views = views_of(image)
    searched = views[:1] if yolo else views
    outputs = [decode_outputs(*in_strips(run, view), least_score, most) for view in searched]
    evidence = [(output.candidates.raw_score**4).sum() for output in outputs]
    evidence[0] += FIRST_VIEW_LEAD
    lead = int(np.argmax(evidence))
    found = [output.candidates for output in outputs]
    return replace(
        outputs[lead],
        candidates=yolo.find(image, least_score, most) if yolo else _merged(found, lead, most),
        views=views,
        lead=lead,
        thermal=views[lead] is not image,
    )


def _merged(found: list[Candidates], lead: int, most: int) -> Candidates:
    if len(found) == 1:
        return found[0]
    names = [field.name for field in fields(Candidates)]
    every = {name: np.concatenate([getattr(each, name) for each in found]) for name in names}
    every["view"] = np.repeat(range(len(found)), [len(each.boxes) for each in found])
    other = every["view"] != lead
    every["dirichlet"][other, 1] /= OTHER_VIEW_ODDS
    every["support"][other] *= OTHER_VIEW_ODDS
    score = Candidates(**every).raw_score
    best = np.array(cv2.dnn.NMSBoxes(every["boxes"], score, 0, SAME_PERSON_IOU), np.intp)[:most]  # type: ignore[arg-type]
    return Candidates(**{name: column[best] for name, column in every.items()})
