"""The river as the scene renderer draws it, from an aircraft that moves just as it is told."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from drone_autonomy.core.geo import rotation
from drone_autonomy.core.types.frames import Image
from drone_autonomy.core.types.geometry import Box, Quaternion
from drone_autonomy.sim import river
from drone_autonomy.sim.fields import Array, grain, to_bytes
from drone_autonomy.sim.figures.solids import Solid, moved, turn_z
from drone_autonomy.sim.figures.sprites import Immersion, Light, draw
from drone_autonomy.sim.scenario import Scenario, Spot
from drone_autonomy.sim.world import CAMERA, FRAME_S, Demand, Snapshot, camera_enu

_LIGHT = Light(river.SUN, ambient=0.7, tint=np.ones(3), shadow=0.45)
_NOISE = 1.5
_MARGIN_PX = 80
# From the camera's forward, left and up to homogeneous pixels.
_INTRINSICS = np.array(
    [
        (CAMERA.centre_px[0], -CAMERA.focal_px[0], 0),
        (CAMERA.centre_px[1], 0, -CAMERA.focal_px[1]),
        (1, 0, 0),
    ]
)


class Thing(NamedTuple):
    """Solids at a place. The seed gives their creases and ripples."""

    seed: int
    solids: list[Solid]
    place_m: Spot


class Water(NamedTuple):
    """A reach of the river's surface, and the colour below it."""

    texture: Image
    colour: Array


def _sodden_depth_m(time_s: float) -> float:
    """Wet cloth hangs deep, and the current rolls it to the surface only for a moment."""
    return 1.3 * (1 - math.exp(-((math.remainder(time_s, 1.8) / 0.14) ** 2)))


class RenderedWorld:
    """A `World` that needs nothing but numpy and OpenCV. `things` join the scenario's figures."""

    def __init__(
        self, scenario: Scenario, things: Sequence[Thing] = (), water: Water | None = None
    ) -> None:
        self.boxes: dict[int, Box] = {}
        """Where each thing in the last picture is, by its seed."""
        self._still = things
        self._water = water or Water(river.water_texture(), river.WATER_COLOUR)
        self._immersion = Immersion(self._water.colour, clarity_m=0.45, splash=0.15)
        (east_m, north_m), (next_east_m, next_north_m) = scenario.route_m[:2]
        self._position_m = np.array([east_m, north_m, scenario.height_m])
        self._heading_rad = math.atan2(next_east_m - east_m, next_north_m - north_m)
        self._figures = [(figure, river.solids_of(figure)) for figure in scenario.figures.values()]
        self._frames = 0

    def step(self, demand: Demand) -> Snapshot:
        self._frames += 1
        self._position_m += np.multiply(demand.velocity_enu_mps, FRAME_S)
        self._heading_rad -= demand.yaw_rate_radps * FRAME_S
        time_s, body_enu = self._frames * FRAME_S, rotation.from_compass(self._heading_rad)
        image = self.draw(self._position_m, camera_enu(body_enu), time_s)
        east_m, north_m, up_m = self._position_m.tolist()
        return Snapshot(time_s, (east_m, north_m, up_m), body_enu, image)

    def draw(self, position_m: Array, view_enu: Quaternion, time_s: float) -> Image:
        """Put the camera at a position east, north and up, and return its picture."""
        self._position_m = position_m
        to_pixels = _INTRINSICS @ rotation.matrix(view_enu).T
        picture = self._ground(to_pixels, time_s)
        self.boxes = {}
        for seed, solids, place_m in self._things(time_s):
            ray = np.array([*place_m, 0]) - self._position_m
            right, down, depth_m = to_pixels @ ray
            pixel = np.array([right, down]) / depth_m
            beyond_px = abs(pixel - CAMERA.centre_px) - CAMERA.centre_px
            if depth_m < 1 or beyond_px.max() > _MARGIN_PX:
                continue
            # A figure is so small that the camera's derivative at its place is projection enough.
            across = (to_pixels[:2] - np.outer(pixel, to_pixels[2])) / depth_m
            projection = np.vstack([across, -ray / np.linalg.norm(ray)])
            water = self._immersion if river.is_afloat(*place_m) else None
            sprite = draw(np.random.default_rng(seed), solids, projection, _LIGHT, water)
            at_px = pixel.round().astype(int)
            sprite.cast_shadow(picture, at_px)
            sprite.paste(picture, at_px)
            corner, far = sprite.box_px.reshape(2, 2) + at_px
            if (far > np.maximum(corner, 0)).all() and (corner < picture.shape[1::-1]).all():
                self.boxes[seed] = Box(*corner.tolist(), *(far - corner).tolist())
        noise = grain(np.random.default_rng(self._frames), picture.shape, 3) * (_NOISE / 255)
        return to_bytes(cv2.GaussianBlur(picture, (3, 3), 0.5) + noise, 255)

    def _things(self, time_s: float) -> Iterator[Thing]:
        for figure, solids in self._figures:
            place_m = river.place_of(figure, time_s)
            bob = math.sin(1.7 * time_s + figure.look) * river.is_afloat(*place_m)
            up_m = 0.015 * bob - _sodden_depth_m(time_s) * (figure.kind == "clothes")
            yield Thing(figure.look, moved(solids, turn_z(0.08 * bob), (0, 0, up_m)), place_m)
        yield from self._still

    def _ground(self, to_pixels: Array, time_s: float) -> Array:
        def seen(texture: Image, drift_m: float, border: int) -> Array:
            corner_m = np.array([drift_m, river.REACH_M / 2, 0]) - self._position_m
            texel_to_ray = np.column_stack([np.diag([1, -1, 0])[:, :2] / river.PX_PER_M, corner_m])
            size = CAMERA.width, CAMERA.height
            return cv2.warpPerspective(texture, to_pixels @ texel_to_ray, size, borderMode=border)

        water = seen(self._water.texture, river.CURRENT_MPS * time_s, cv2.BORDER_WRAP)
        land = seen(river.land_texture(), 0, cv2.BORDER_REFLECT)
        dry = land[..., 3].astype(np.float32)
        ground = cv2.blendLinear(cv2.cvtColor(land, cv2.COLOR_BGRA2BGR), water, dry, 255 - dry)
        return ground.astype(np.float32) * (1 / 255)
