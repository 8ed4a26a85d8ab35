"""Short passes over the rendered river, each drawn from a seed, with the people's true boxes.

They are far busier than a real search, so that minutes of them hold enough to count.
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from drone_autonomy.core.types.frames import Frame, Image, Pose
from drone_autonomy.core.types.geometry import Box
from drone_autonomy.sim import casting, river
from drone_autonomy.sim.fields import Rng, flat, pick, through_jpeg, to_bytes
from drone_autonomy.sim.ground.water import water, water_colour
from drone_autonomy.sim.rendered import RenderedWorld, Thing, Water
from drone_autonomy.sim.scenario import Scenario, Spot, Weather
from drone_autonomy.sim.sky import through_weather
from drone_autonomy.sim.world import CAMERA, CAMERA_TILT_RAD, FRAME_S, Demand, Snapshot, camera_enu

DURATION_S, SPEED_MPS = 20.0, 8.0
HEIGHTS_M = (25.0, 60.0)
SEVERITIES = (0.2, 1.0)
PEOPLE, CLUTTER = 3.0, 25.0
"""How many a pass holds on average."""
LANES_M = (-8.0, 8.0)
HALF_WIDTH_M = 10.0
"""Things lie this far to each side of the lane, which is in view from every height."""
APART_M = 3.0
PROBES, PEOPLE_A_PROBE = 2, 10
JPEG_QUALITY = 92


class LabelledFrame(NamedTuple):
    """A frame, and the box of each person in it."""

    frame: Frame
    people: dict[int, Box]


class Sortie:
    """One straight pass. Odd seeds fly in one of the `kinds` of weather, and even ones in none."""

    def __init__(self, seed: int, kinds: Sequence[str]) -> None:
        rng = np.random.default_rng(seed)
        self.seed = seed
        self.height_m = rng.uniform(*HEIGHTS_M)
        self.start_m: Spot = rng.uniform(0, 2 * river.REACH_M), rng.uniform(*LANES_M)
        weather = Weather(kind=pick(rng, kinds), severity=rng.uniform(*SEVERITIES), look=seed)
        self.weather = weather if seed % 2 else None

    @property
    def stretch_m(self) -> Spot:
        """Give the eastings that the middle of the picture sweeps."""
        first_m = self.start_m[0] + self.height_m / math.tan(CAMERA_TILT_RAD)
        return first_m, first_m + SPEED_MPS * DURATION_S

    def frames(self) -> Iterator[LabelledFrame]:
        rng = np.random.default_rng([self.seed, 1])
        people, clutter = rng.poisson((PEOPLE, CLUTTER))
        world = self._world(self._things(rng, self.stretch_m, people, clutter))
        for _ in range(round(DURATION_S / FRAME_S)):
            shot = world.step(Demand((SPEED_MPS, 0, 0)))
            pose = Pose(shot.position, self.height_m, camera_enu(shot.body_enu))
            boxes = {seed: box for seed, box in world.boxes.items() if seed < people}
            yield LabelledFrame(Frame(shot.time_s, self._spoiled(shot), CAMERA, pose), boxes)

    def probes(self) -> Iterator[tuple[Image, Image, list[Box]]]:
        """Yield crowds in clear air and in this weather, which show how much the weather hides."""
        rng, middle_m = np.random.default_rng([self.seed, 2]), self.stretch_m[0]
        for _ in range(PROBES if self.weather else 0):
            crowd = self._things(rng, (middle_m - 8, middle_m + 8), PEOPLE_A_PROBE, 0)
            world = self._world(crowd)
            shot = world.step(Demand())
            clear = through_jpeg(shot.image, JPEG_QUALITY)
            yield clear, self._spoiled(shot), list(world.boxes.values())

    def _spoiled(self, shot: Snapshot) -> Image:
        weather = [self.weather] if self.weather else []
        return through_jpeg(through_weather(shot, weather), JPEG_QUALITY)

    def _world(self, things: Sequence[Thing]) -> RenderedWorld:
        rng = np.random.default_rng([self.seed, 3])
        colour, side = water_colour(rng, inland=True), river.TEXTURE_PX // 2
        surface = water(rng, flat((side, side), colour), river.PX_PER_M, 1, inland=True)
        texture = np.asarray(cv2.repeat(to_bytes(surface, 255), 2, 2), np.uint8)
        route_m = self.start_m, (self.start_m[0] + 1, self.start_m[1])
        scenario = Scenario(duration_s=DURATION_S, route_m=route_m, height_m=self.height_m)
        return RenderedWorld(scenario, things, Water(texture, colour))

    def _things(self, rng: Rng, east_m: Spot, people: int, clutter: int) -> list[Thing]:
        """Scatter people, who get the lowest seeds, and then clutter."""
        things: list[Thing] = []
        while len(things) < people + clutter:
            spot = rng.uniform(*east_m), self.start_m[1] + rng.uniform(-1, 1) * HALF_WIDTH_M
            if any(math.dist(spot, other.place_m) < APART_M for other in things):
                continue
            afloat, heading_rad = river.is_afloat(*spot), rng.uniform(0, math.tau)
            if len(things) >= people:
                solids = casting.prop(rng, casting.WATER_PROPS if afloat else casting.WILD_PROPS)
            elif afloat:
                solids = casting.swimmer(rng, heading_rad).solids
            else:
                solids = casting.person_ashore(rng, heading_rad, urban=False).solids
            things.append(Thing(len(things), solids, spot))
        return things
