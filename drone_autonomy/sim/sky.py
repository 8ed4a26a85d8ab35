"""A scenario's weather, laid on the camera's pictures."""

from collections.abc import Sequence

import cv2
import numpy as np

from drone_autonomy.core.types.frames import Image
from drone_autonomy.sim.scenario import Weather
from drone_autonomy.sim.weather import spoil
from drone_autonomy.sim.world import FRAME_S, Snapshot

EDGE_M = 6.0
"""Weather thickens over this distance before its stretch, and thins after it."""
_FALLING = ("snow", "rain")
_FALL_PX_PER_S = 245, 115
_SLIDE_PX = 127


def through_weather(snapshot: Snapshot, weather: Sequence[Weather]) -> Image:
    image, east_m = snapshot.image, snapshot.position_m[0]
    for each in weather:
        outside_m = max(min(each.east_m) - east_m, east_m - max(each.east_m), 0)
        blowing = (snapshot.time_s + FRAME_S / 2) % (FRAME_S + each.lull_s) < FRAME_S
        if outside_m < EDGE_M and blowing:
            image = weathered(image, snapshot.time_s, each, 1 - outside_m / EDGE_M)
    return image


def weathered(image: Image, time_s: float, weather: Weather, thickness: float = 1) -> Image:
    """Lay weather on one frame of a video."""
    # One seed keeps the style, and would keep each flake still if the picture did not slide
    # about beneath them.
    fallen_s = time_s * (weather.kind in _FALLING)
    top, left = (round(-speed * fallen_s) % _SLIDE_PX for speed in _FALL_PX_PER_S)
    borders = top, _SLIDE_PX - top, left, _SLIDE_PX - left
    padded = np.asarray(cv2.copyMakeBorder(image, *borders, cv2.BORDER_REFLECT), np.uint8)
    rng = np.random.default_rng(weather.look)
    spoiled = spoil(padded, weather.kind, weather.severity * thickness, rng)
    return spoiled[top : top + image.shape[0], left : left + image.shape[1]]
