"""What `drone-autonomy replay` adds to the core, and whether its memory grows with the input.

python benchmarks/replay.py [VIDEO [FRAMES]]. The video, or a rendered river, loops at 1080p.
"""

import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from clips import FPS, encode, pictures_of, replay

from drone_autonomy.pipeline import Pipeline
from drone_autonomy.reliability.model import Model
from drone_autonomy.settings import Settings
from drone_autonomy.values.frames import Frame, Image

SIZE = (1920, 1080)


def each_ms(work: Callable[[Frame], object], pictures: list[Image]) -> float:
    work(Frame(0, pictures[0]))
    started_s = time.perf_counter()
    for index, picture in enumerate(pictures, start=1):
        work(Frame(index / FPS, picture))
    return 1000 * (time.perf_counter() - started_s) / len(pictures)


def main(video: Path | None, frames: int = 900) -> None:
    few = frames // 10
    with tempfile.TemporaryDirectory() as folder:
        short, long = Path(folder, "short.mp4"), Path(folder, "long.mp4")
        # A child's peak memory starts from its parent's, so another process holds the pictures.
        with ProcessPoolExecutor(1) as pool:
            pool.submit(make_videos, video, {short: few, long: frames}).result()
        (short_s, short_mb), (long_s, long_mb) = replay(short), replay(long)
    pictures, model = pictures_of(video, SIZE), Model(Settings().detector)
    replay_ms = 1000 * (long_s - short_s) / (frames - few)
    print(f"detector alone      {each_ms(lambda f: model.look(f.image), pictures):6.1f} ms a frame")
    print(f"whole core          {each_ms(Pipeline(Settings()).step, pictures):6.1f} ms a frame")
    print(f"replay              {replay_ms:6.1f} ms a frame, with decoding and all outputs")
    print(f"start and report    {short_s - few * replay_ms / 1000:6.1f} s")
    print(f"peak memory         {short_mb:6.0f} MB at {few} frames, {long_mb:.0f} MB at {frames}")


def make_videos(video: Path | None, counts: dict[Path, int]) -> None:
    pictures = pictures_of(video, SIZE)
    for path, count in counts.items():
        encode(path, pictures, count)


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else None, *map(int, sys.argv[2:]))
