"""What `drone-autonomy replay` adds to the core, and whether its memory grows with the input.

Usage: python benchmarks/replay.py VIDEO [FRAMES]. The video is looped and scaled to 1080p.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import av
import cv2

from drone_autonomy.pipeline import Pipeline
from drone_autonomy.reliability.model import Model
from drone_autonomy.settings import Settings
from drone_autonomy.values.frames import Frame, Image

FPS = 30
SIZE = (1920, 1080)
KEPT_PICTURES = 60


def pictures_of(video: Path) -> list[Image]:
    with av.open(str(video)) as container:
        frames = zip(range(KEPT_PICTURES), container.decode(video=0), strict=False)
        pictures = [cv2.resize(frame.to_ndarray(format="bgr24"), SIZE) for _, frame in frames]
    return pictures + pictures[-2:0:-1]  # there and back, so that the loop has no cut


def encode(path: Path, pictures: list[Image], count: int) -> None:
    with av.open(str(path), "w") as container:
        stream = container.add_stream("libx264", rate=FPS, options={"preset": "superfast"})
        stream.width, stream.height = SIZE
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


def each_ms(work: Callable[[Frame], object], pictures: list[Image]) -> float:
    work(Frame(0, pictures[0]))
    started_s = time.perf_counter()
    for index, picture in enumerate(pictures, start=1):
        work(Frame(index / FPS, picture))
    return 1000 * (time.perf_counter() - started_s) / len(pictures)


def main(video: Path, frames: int = 900) -> None:
    few = frames // 10
    with tempfile.TemporaryDirectory() as folder:
        short, long = Path(folder, "short.mp4"), Path(folder, "long.mp4")
        # A child's peak memory starts from its parent's, so another process holds the pictures.
        with ProcessPoolExecutor(1) as pool:
            pool.submit(make_videos, video, {short: few, long: frames}).result()
        (short_s, short_mb), (long_s, long_mb) = replay(short), replay(long)
    pictures, model = pictures_of(video), Model(Settings().detector)
    replay_ms = 1000 * (long_s - short_s) / (frames - few)
    print(f"detector alone      {each_ms(lambda f: model.look(f.image), pictures):6.1f} ms a frame")
    print(f"whole core          {each_ms(Pipeline(Settings()).step, pictures):6.1f} ms a frame")
    print(f"replay              {replay_ms:6.1f} ms a frame, with decoding and all outputs")
    print(f"start and report    {short_s - few * replay_ms / 1000:6.1f} s")
    print(f"peak memory         {short_mb:6.0f} MB at {few} frames, {long_mb:.0f} MB at {frames}")


def make_videos(video: Path, counts: dict[Path, int]) -> None:
    pictures = pictures_of(video)
    for path, count in counts.items():
        encode(path, pictures, count)


if __name__ == "__main__":
    main(Path(sys.argv[1]), *map(int, sys.argv[2:]))
