"""How well the close-ups of an alert show the clothes that the operator described."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import cv2
import numpy as np

from drone_autonomy.core.types.arrays import Floats
from drone_autonomy.core.types.decisions import Alert
from drone_autonomy.core.types.description import Colour, Description, Garment, Part
from drone_autonomy.core.types.detections import Posture
from drone_autonomy.core.types.observations import Picture
from drone_autonomy.ground.clothing_figure import figure_in

LEAST_SHARE = 0.1
"""Of the figure, or of its half if it is upright. Less of a colour is no match."""
FULL_SHARE = 0.5
PLAIN_WORTH = 0.4
"""Shadows, hair and foam are black, grey or white too, so those colours say less. Where a
description has a stronger colour, they count only beside it."""
STEPS = 4
"""Strengths are rounded to this many a garment, so that the score decides among near equals."""
_SOFT_HUE_DEG, _SOFT_SHARE = 8.0, 0.08


class Match(NamedTuple):
    """The garments that were seen. The stronger match is the greater, and none is the least."""

    strength: int = 0
    garments: tuple[str, ...] = ()


def match(alert: Alert, description: Description) -> Match:
    """Give the best match among an alert's pictures."""
    return match_pictures(alert.pictures, alert.posture, description)


def match_pictures(
    pictures: Iterable[Picture], posture: Posture, description: Description
) -> Match:
    """Give the best match among some pictures of one candidate."""
    garments, upright = description.garments, posture is Posture.UPRIGHT
    crops = [picture.crop_jpeg for picture in pictures] if garments else []
    return max((_match(crop, garments, upright=upright) for crop in crops), default=Match())


def _match(crop_jpeg: bytes, garments: tuple[Garment, ...], *, upright: bool) -> Match:
    figure = figure_in(crop_jpeg)
    if figure is None:
        return Match()
    hsv = cv2.cvtColor(figure.bgr[None], cv2.COLOR_BGR2HSV)[0]
    # Someone who lies or swims can point any way.
    upper = np.clip(0.5 - figure.offset[:, 1] / 0.1, 0.1, 0.9) if upright else 0.5
    zones = {Part.UPPER: upper, Part.LOWER: 1 - upper, Part.ANYWHERE: 1}
    strengths = {}
    for garment in garments:
        weight = figure.weight * zones[garment.part]
        coloured = np.max([_membership(hsv, colour) for colour in garment.colours], axis=0)
        share = float(weight @ coloured / weight.sum())
        if share >= LEAST_SHARE:
            worth = PLAIN_WORTH if _is_plain(garment) else 1
            strengths[garment] = worth * min(share / FULL_SHARE, 1)
    if all(map(_is_plain, strengths)) and not all(map(_is_plain, garments)):
        return Match()
    return Match(math.ceil(STEPS * sum(strengths.values())), tuple(g.words for g in strengths))


def _is_plain(garment: Garment) -> bool:
    return all(colour.saturation[0] == 0 for colour in garment.colours)


def _membership(hsv: Floats, colour: Colour) -> Floats:
    """Give 1 for each pixel of the colour, falling to 0 a little way outside its ranges."""
    low, high = np.array(colour).T
    off_middle = np.abs(hsv - (low + high) / 2)
    off_middle[:, 0] = 180 - np.abs(180 - off_middle[:, 0] % 360)
    outside = (off_middle - (high - low) / 2) / (_SOFT_HUE_DEG, _SOFT_SHARE, _SOFT_SHARE)
    return np.asarray(np.clip(1 - outside, 0, 1).prod(axis=1))
