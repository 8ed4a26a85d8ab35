"""A scenario's weather, laid on the camera's pictures."""

from collections.abc import Sequence

import cv2
import numpy as np

from drone_autonomy.sim.fields import Image
from drone_autonomy.sim.scenario import Weather
from drone_autonomy.sim.weather import spoil
from drone_autonomy.sim.world import Snapshot

EDGE_M = 6.0
"""Weather thickens over this distance before its stretch, and thins after it."""
_FALLING = ("snow", "rain")
_FALL_PX_PER_S = 245, 115
_SLIDE_PX = 127


def through_weather(snapshot: Snapshot, weather: Sequence[Weather]) -> Image:
    image, east_m = snapshot.image, snapshot.position_m[0]
    for each in weather:
        outside_m = max(min(each.east_m) - east_m, east_m - max(each.east_m), 0)
        if outside_m >= EDGE_M:
            continue
        severity = each.severity * (1 - outside_m / EDGE_M)
        # One seed keeps the style, and would keep each flake still if the picture did not slide
        # about beneath them.
        time_s = snapshot.time_s * (each.kind in _FALLING)
        top, left = (round(-speed * time_s) % _SLIDE_PX for speed in _FALL_PX_PER_S)
        borders = top, _SLIDE_PX - top, left, _SLIDE_PX - left
        padded = np.asarray(cv2.copyMakeBorder(image, *borders, cv2.BORDER_REFLECT), np.uint8)
        spoiled = spoil(padded, each.kind, severity, np.random.default_rng(each.look))
        image = spoiled[top : top + image.shape[0], left : left + image.shape[1]]
    return image
