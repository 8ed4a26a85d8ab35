"""Short clips for the benchmarks, real or rendered, and `replay` run on them as a process."""

import os
import subprocess
import sys
import time
from pathlib import Path

import av
import cv2

from drone_autonomy.sim.rendered import RenderedWorld
from drone_autonomy.sim.scenario import Figure, Scenario
from drone_autonomy.sim.world import Demand
from drone_autonomy.values.frames import Image

FPS = 30
CLIP_FRAMES = 30


def pictures_of(video: Path | None, size: tuple[int, int]) -> list[Image]:
    """Return a video's first frames, or a rendered river's: there and back, so that they loop."""
    if video:
        capture = cv2.VideoCapture(str(video))
        images = [capture.read()[1] for _ in range(CLIP_FRAMES)]
    else:
        figures = {"swimmer": Figure(kind="life_jacket", at_m=(15, 2), look=2)}
        world = RenderedWorld(Scenario(duration_s=9, route_m=((0, 0), (9, 0)), figures=figures))
        images = [world.step(Demand((0.5, 0, 0))).image for _ in range(CLIP_FRAMES)]
    pictures = [cv2.resize(image, size) for image in images]
    return pictures + pictures[-2:0:-1]


def encode(path: Path, pictures: list[Image], count: int) -> None:
    with av.open(str(path), "w") as container:
        stream = container.add_stream("libx264", rate=FPS, options={"preset": "superfast"})
        stream.height, stream.width = pictures[0].shape[:2]
        for index in range(count):
            frame = av.VideoFrame.from_ndarray(pictures[index % len(pictures)], "bgr24")
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))


def replay(video: Path) -> tuple[float, float]:
    """Give the whole process's seconds and its peak memory in MB."""
    command = [sys.executable, "-m", "drone_autonomy", "replay", video, "--out", f"{video}.out"]
    started_s = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit("the replay failed")
    return time.perf_counter() - started_s, usage.ru_maxrss / 1024
