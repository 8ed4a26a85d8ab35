"""Times every command and topic that users call, on small and large inputs.

Prints Markdown tables. All of it takes about half an hour on two cores. `card.py` times a card.
"""

import argparse
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from itertools import chain, product
from pathlib import Path
from typing import Any

from benchmarks.processes import run, stop_s

HD, FULL_HD = (1280, 720), (1920, 1080)
RECORDINGS: dict[str, tuple[Any, ...]] = {
    "a 320x240 photo": ("photos", (320, 240), 1, 1),
    "a 12-megapixel photo": ("photos", (4000, 3000), 1, 1),
    "a 48-megapixel photo": ("photos", (8000, 6000), 1, 1),
    "four 48-megapixel photos": ("photos", (8000, 6000), 4, 1),
    "a 48-megapixel photo of 300 people": ("photos", (8000, 6000), 1, 300),
    "60 frames of 1080p video, nobody": ("video", FULL_HD, 60, 0),
    "60 frames of 1080p video, 30 people": ("video", FULL_HD, 60, 30),
    "60 frames of 1080p video, 300 people": ("video", FULL_HD, 60, 300),
    "60 frames of 4K video": ("video", (3840, 2160), 60, 1),
    "a 6-minute video with subtitles": ("placed_video", 6),
    "a 60-minute video with subtitles": ("placed_video", 60),
    "a bag of 58 raw 720p frames": ("camera_bag", HD, "bgr8"),
    "a bag of 58 JPEG 720p frames": ("camera_bag", HD, "jpeg"),
    "a bag of 58 H.264 720p frames": ("camera_bag", HD, "h264"),
    "a 6-minute bag with telemetry": ("long_bag", 6),
    "a 60-minute bag with telemetry": ("long_bag", 60),
    "a 6-minute flight recording": ("flight_recording", 6),
    "a 60-minute flight recording": ("flight_recording", 60),
}
CAMERAS = {
    "320x240 raw": "--size 320x240 --people 1",
    "720p raw": "--people 1",
    "720p raw, telemetry at 100 Hz": "--people 1 --telemetry-hz 100",
    "720p JPEG": "--people 1 --encoding jpeg",
    "720p H.264": "--people 1 --encoding h264",
    "720p raw, 300 people": "--people 300",
    "4K JPEG at 5 Hz": "--people 1 --encoding jpeg --size 3840x2160 --rate 5",
}
PICKED_FROM = "a bag of 58 JPEG 720p frames"
OVER_TERRAIN = "a 6-minute video with subtitles"
TERRAINS = {"1 km2": ("terrain", 1000, 2), "100 km2": ("terrain", 10_000, 2)}
SUFFIXES = {"video": ".mp4", "terrain": ".tif"}
SERVERS = ("run", "console --port 0")
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)


def commands(folder: Path, only: str) -> Iterator[tuple[str, list[object]]]:
    """Give each row's label and arguments. Recordings are made only for the rows that will run."""

    def made(label: str, name: str) -> Path:
        kind, *details = (RECORDINGS | TERRAINS)[name]
        path = folder / (name + SUFFIXES.get(kind, ""))
        if re.search(only, label) and not path.exists():
            with ProcessPoolExecutor(1) as pool:  # so that this process stays small
                pool.submit(make, kind, path, details).result()
        return path

    out = ["--out", folder / "out"]
    for line in ("--help", "rules check", "rules diagram", "doctor --seconds 1"):
        yield f"`{line}`", [*line.split()]
    for name in ("demo", "safety-case"):
        yield f"`{name}`", [name, *out]
    for command, name in [("pick", PICKED_FROM), *product(["replay"], RECORDINGS)]:
        label = f"`{command}`, {name}"
        yield label, [command, made(label, name), *out]
    yield f"`rules explain`, {name}", ["rules", "explain", folder / "out"]
    for name in TERRAINS:
        label = f"`terrain`, {name}"
        yield label, ["terrain", made(label, name), "--out", folder / "terrain.npz"]
        label = f"`replay`, 6 minutes in a terrain and an area of {name}"
        hills, video = made(label, name), made(label, OVER_TERRAIN)
        ground = ["--terrain", hills, "--area", hills.with_suffix(".json")]
        yield label, ["replay", video, *ground, "--takeoff", "41.67,-86.25", *out]
    for count in (2, 6):
        tune = ["tune", "--rendered", count, "--cache", folder / f"cache{count}", *out]
        yield f"`tune`, {count} rendered flights", tune
        yield f"`tune`, {count} rendered flights, cached", tune


def make(kind: str, path: Path, details: list[Any]) -> None:
    from benchmarks.clips import Scenes
    from benchmarks.reports import inputs

    getattr(inputs, kind)(Scenes(None), path, *details)


def time_commands(folder: Path, only: str) -> None:
    print("| Command | Time | CPU time | Peak memory |\n|---|---|---|---|")
    for label, arguments in commands(folder, only):
        if re.search(only, label):
            wall_s, cpu_s, peak_mb = run(*_afresh(arguments))
            print(f"| {label} | {wall_s:.1f} s | {cpu_s:.1f} s | {peak_mb:.0f} MB |", flush=True)


def time_stops(folder: Path, only: str, after_s: float) -> None:
    print("| Command | Ctrl-C | SIGTERM |\n|---|---|---|")
    home = ["--set", f"recorder.folder={folder}", "--set", f"fleet.journal={folder}/station"]
    servers = [(f"`{line}`", [*line.split(), *home]) for line in SERVERS]
    for label, arguments in chain(servers, commands(folder, only)):
        if re.search(only, label):
            times_s = (stop_s(*_afresh(arguments), after_s=after_s, by=by) for by in STOP_SIGNALS)
            cells = " | ".join("done" if each is None else f"{each:.1f} s" for each in times_s)
            print(f"| {label} | {cells} |", flush=True)


def time_topics(only: str) -> None:
    print("\n| Camera | Frames a second | CPU a frame |", end=" ")
    print("`detections` | `flight_command` | `overlay` | `answer_alert` |\n" + "|---" * 7 + "|")
    for label, options in CAMERAS.items():
        if re.search(only, f"live {label}"):
            print(f"| {label} |", end=" ", flush=True)
            live = [sys.executable, "-m", "benchmarks.onboard.live", "--row", "--seconds", "8"]
            subprocess.run([*live, *options.split()], check=True)


def _afresh(arguments: list[Any]) -> list[Any]:
    if "--out" in arguments:
        shutil.rmtree(arguments[arguments.index("--out") + 1], ignore_errors=True)
    return arguments


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="a pattern for the rows to run, such as `live`")
    parser.add_argument("--stop-after", type=float, metavar="S", help="time Ctrl-C and SIGTERM")
    parser.add_argument("--keep", type=Path, help="a folder that keeps the inputs between runs")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.keep or Path(scratch)
        if arguments.stop_after:
            time_stops(folder, arguments.only, arguments.stop_after)
        else:
            time_commands(folder, arguments.only)
            time_topics(arguments.only)


if __name__ == "__main__":
    main()
