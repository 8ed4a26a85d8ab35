"""A scenario's weather, laid on the camera's pictures."""

from collections.abc import Sequence

import numpy as np

from drone_autonomy.sim.fields import Image
from drone_autonomy.sim.scenario import Weather
from drone_autonomy.sim.weather import spoil
from drone_autonomy.sim.world import Snapshot

EDGE_M = 6.0
"""Weather thickens over this distance before its stretch, and thins after it."""
_FALLING = ("snow", "rain")


def through_weather(snapshot: Snapshot, weather: Sequence[Weather]) -> Image:
    image, east_m = snapshot.image, snapshot.position_m[0]
    for each in weather:
        outside_m = max(min(each.east_m) - east_m, east_m - max(each.east_m), 0)
        if outside_m >= EDGE_M:
            continue
        # One seed keeps the style, and would keep every flake in its place but for this shift.
        fall_px = (np.array([487, 211]) * snapshot.time_s * (each.kind in _FALLING)).astype(int)
        severity = each.severity * (1 - outside_m / EDGE_M)
        rng = np.random.default_rng(each.look)
        spoiled = spoil(np.roll(image, -fall_px, (0, 1)), each.kind, severity, rng)
        image = np.roll(spoiled, fall_px, (0, 1))
    return image
