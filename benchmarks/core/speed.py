"""Time the whole job, from a decoded frame to a decision, beside detectors that only detect.

Each stage's time is a frame's latency with nothing overlapped, at 10 frames a second, where every
frame takes every check. Throughput is the mean over a video of 30 frames a second, with the network
a frame ahead, as in `replay` and the nodes. With no --peers it times this project alone: that is
the command for a Jetson.
"""

import argparse
import json
import subprocess
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import cycle, islice
from pathlib import Path
from typing import Any, NamedTuple
from unittest.mock import patch

import cv2
import numpy as np

from benchmarks.clips import FPS, encode, pictures_of
from benchmarks.processes import run
from drone_autonomy.core.decision.decider import Decider
from drone_autonomy.core.detection.detector import PersonDetector
from drone_autonomy.core.detection.runtime import Runtime
from drone_autonomy.core.detection.track_verifier import TrackVerifier
from drone_autonomy.core.pipeline import Pipeline
from drone_autonomy.core.reliability.monitor import Monitor, SceneAnalyser
from drone_autonomy.core.settings import Settings
from drone_autonomy.core.settings.loading import load_settings
from drone_autonomy.core.tracking.sightings import Sightings
from drone_autonomy.core.types.frames import Frame, Image
from drone_autonomy.io.ahead import ahead

FULL_HD, ULTRA_HD = (1920, 1080), (3840, 2160)
WARM_UP = 2
LOOPS = 5
VIDEO_FRAMES = 300
STAGES = {
    "network": (Runtime, "run"),
    "network and boxes": (PersonDetector, "detect"),
    "verifier": (TrackVerifier, "review"),
    "reliability": (SceneAnalyser, "analyse"),
    "reliability's thresholds": (Monitor, "judge"),
    "tracking, with the verifier": (Sightings, "update"),
    "decision": (Decider, "step"),
    "whole job": (Pipeline, "step"),
}
CPU_PEERS = [
    ("yolo11n", "onnx"),
    ("yolo26n", "onnx"),
    ("yolo26n", "openvino"),
    ("yolo26n", "openvino-int8"),
]


@contextmanager
def stopwatches() -> Iterator[dict[str, list[float]]]:
    """Time each call of each stage, leaving what it does unchanged."""
    times_ms = defaultdict(list)

    def timed(name: str, work: Callable[..., Any]) -> Callable[..., Any]:
        def call(*arguments: Any, **options: Any) -> Any:
            started_s = time.perf_counter()
            result = work(*arguments, **options)
            times_ms[name].append(1000 * (time.perf_counter() - started_s))
            return result

        return call

    with ExitStack() as patches:
        for name, (owner, method) in STAGES.items():
            patches.enter_context(patch.object(owner, method, timed(name, getattr(owner, method))))
        yield times_ms


class Speed(NamedTuple):
    """The median latency, and the throughput."""

    latency_ms: float
    frames_per_s: float


def show(name: str, times_ms: list[float]) -> float:
    median, slow = np.percentile(times_ms, (50, 95))
    print(f"  {name:30}{median:8.2f} ms  p95 {slow:8.2f} ms  mean {np.mean(times_ms):8.2f} ms")
    return median


def throughput(pipeline: Pipeline, pictures: list[Image], count: int) -> float:
    perception, ended_s = pipeline.perception, []
    detected = ((each, perception.detect(each)) for each in islice(cycle(pictures), count))
    perception.restart()
    for index, (picture, found) in enumerate(ahead(detected, "detect")):
        pipeline.step(Frame(index / FPS, picture), found)
        ended_s.append(time.perf_counter())
    return 1 / float(np.diff(ended_s[WARM_UP:]).mean())


def time_ours(settings: Settings, pictures: list[Image]) -> tuple[str, Speed]:
    pipeline = Pipeline(settings)
    with stopwatches() as times_ms:
        for index, picture in enumerate(pictures[:WARM_UP] + pictures):
            pipeline.step(Frame(index / 10, picture))
    print(f"{pictures[0].shape[1]}x{pictures[0].shape[0]} on {pipeline.perception.provider}")
    medians = [show(name, times_ms[name][WARM_UP:]) for name in STAGES]
    speed = Speed(medians[-1], throughput(pipeline, pictures, LOOPS * len(pictures)))
    print(f"  {'throughput':30}{speed.frames_per_s:8.1f} frames/s")
    return pipeline.perception.provider, speed


def run_peer(python: Path, *arguments: object) -> str:
    folder = python.absolute().parents[1] / "exports"
    folder.mkdir(exist_ok=True)
    command = [python.absolute(), Path(__file__).absolute().with_name("peers.py"), *arguments]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    if done.returncode:
        raise SystemExit(done.stderr)
    return done.stdout.splitlines()[-1]


def time_peers(
    python: Path, peers: list[tuple[str, str]], job: str, frames: Path, ours: Speed
) -> None:
    for name, form in peers:
        times_ms = json.loads(run_peer(python, name, form, job, frames))
        sooner = show(f"{name}, {form}, {job}", times_ms) / ours.latency_ms
        faster = ours.frames_per_s * np.mean(times_ms) / 1000
        print(f"    ours is {sooner:.1f}x in latency and {faster:.1f}x in throughput")


def time_video(python: Path, video: Path) -> None:
    ours_s = run("replay", video, "--out", f"{video}.out").wall_s
    started_s = time.perf_counter()
    run_peer(python, *CPU_PEERS[0], "video", video)
    peer_s = time.perf_counter() - started_s
    print(f"{VIDEO_FRAMES} frames of 1080p video, whole process")
    print(
        f"  replay {ours_s:.1f} s, yolo11n on onnx {peer_s:.1f} s: ours is {peer_s / ours_s:.1f}x"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("video", type=Path, nargs="?", help="real frames; else a rendered river")
    parser.add_argument("--peers", type=Path, help="the Python of the peers' environment")
    parser.add_argument("--set", action="append", default=[], metavar="SECTION.KEY=VALUE")
    options = parser.parse_args()
    settings, pictures = load_settings(None, options.set), pictures_of(options.video, FULL_HD)
    large = [cv2.resize(picture, ULTRA_HD) for picture in pictures[:6]]
    with tempfile.TemporaryDirectory() as scratch:
        frames, video = Path(scratch, "frames.npy"), Path(scratch, "video.mp4")
        provider, ours = time_ours(settings, pictures)
        if options.peers:
            np.save(frames, pictures[:40])
            peers = CPU_PEERS if provider == "cpu" else [("yolo11n", "onnx-fp16")]
            time_peers(options.peers, peers, "predict", frames, ours)
        ours = time_ours(settings, large)[1]
        if options.peers and provider == "cpu":
            np.save(frames, large)
            time_peers(options.peers, CPU_PEERS[:1], "tiled", frames, ours)
            encode(video, pictures, VIDEO_FRAMES)
            time_video(options.peers, video)


if __name__ == "__main__":
    main()
