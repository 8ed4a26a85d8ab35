"""Time tracks, sightings, places and pictures at 1080p, from no people to 300."""

import math
import time

import cv2
import numpy as np

from drone_autonomy.core.geo.camera import camera_from_fov
from drone_autonomy.core.geo.earth import moved
from drone_autonomy.core.geo.rotation import from_compass
from drone_autonomy.core.settings import Settings
from drone_autonomy.core.tracking.sightings import Sightings
from drone_autonomy.core.types.detections import Detection
from drone_autonomy.core.types.frames import Frame, Image, Pose
from drone_autonomy.core.types.geometry import Box, LatLon

WIDTH, HEIGHT, FRAMES, FPS = 1920, 1080, 150, 30
CAMERA = camera_from_fov(WIDTH, HEIGHT, 70)
HEIGHT_AGL_M = 30.0


def frame_times_ms(ground: Image, people: int) -> list[float]:
    """Fly south at one pixel a frame over people who stand still."""
    spots = np.random.default_rng(0).uniform((0, FRAMES), (WIDTH - 20, HEIGHT - 20), (people, 2))
    sightings, times = Sightings(Settings()), []
    for index in range(FRAMES):
        position = moved(LatLon(41.67, -86.25), 0, -index * HEIGHT_AGL_M / CAMERA.focal_px[0])
        pose = Pose(position, HEIGHT_AGL_M, from_compass(0, -math.pi / 2))
        frame = Frame(index / FPS, ground[index : index + HEIGHT].copy(), CAMERA, pose)
        found = [
            Detection(Box(x, y - index, 20, 20), 0.8, 0.1, 0.1, (1, 1, 1, 1))
            for x, y in spots.tolist()
        ]
        start = time.perf_counter()
        sightings.update(frame, found)
        times.append(1000 * (time.perf_counter() - start))
    return times


def main() -> None:
    noise = np.random.default_rng(0).integers(40, 200, (60, 96, 3), np.uint8)
    land = cv2.resize(noise, (WIDTH, HEIGHT + FRAMES))
    for name, ground in (("land", land), ("featureless water", np.full_like(land, 90))):
        for people in (0, 10, 300):
            median, slow = np.percentile(frame_times_ms(ground, people), (50, 95))
            print(f"{name:18} {people:3} people: {median:5.1f} ms, 95th percentile {slow:5.1f}")


if __name__ == "__main__":
    main()
