"""Times every command and topic that users call, on small and large inputs.

Prints Markdown tables. It takes about ten minutes on two cores, or half with `--only`.
"""

import argparse
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

from processes import run, stop_s

HD, FULL_HD = (1280, 720), (1920, 1080)
RECORDINGS: dict[str, tuple[Any, ...]] = {
    "a 320x240 photo": ("photos", (320, 240), 1, 1),
    "a 12-megapixel photo": ("photos", (4000, 3000), 1, 1),
    "a 48-megapixel photo": ("photos", (8000, 6000), 1, 1),
    "four 48-megapixel photos": ("photos", (8000, 6000), 4, 1),
    "a 48-megapixel photo of 300 people": ("photos", (8000, 6000), 1, 300),
    "500 photos of 320x240": ("photos", (320, 240), 500, 1),
    "60 frames of 1080p video, nobody": ("video", FULL_HD, 60, 0),
    "60 frames of 1080p video, 30 people": ("video", FULL_HD, 60, 30),
    "60 frames of 1080p video, 300 people": ("video", FULL_HD, 60, 300),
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
SERVERS_UP_S = 5


def commands(folder: Path, only: str) -> Iterator[tuple[str, list[object]]]:
    out = ["--out", folder / "out", "--overwrite"]
    for line in ("--help", "rules check", "rules diagram", "rules show", "doctor --seconds 1"):
        yield f"`{line}`", [*line.split()]
    yield "`demo`", ["demo", *out]
    for name, (kind, *details) in RECORDINGS.items():
        label, path = f"`replay` {name}", folder / (name + ".mp4" * (kind == "video"))
        if only in label and not path.exists():
            with ProcessPoolExecutor(1) as pool:  # so that this process stays small
                pool.submit(make, kind, path, details).result()
        yield label, ["replay", path, *out]
    yield f"`rules explain` on {name}", ["rules", "explain", folder / "out"]
    for count in (2, 8):
        tune = ["tune", "--rendered", count, "--cache", folder / f"cache{count}", *out]
        yield f"`tune` on {count} rendered flights", tune
        yield f"`tune` on {count} rendered flights, cached", tune


def make(kind: str, path: Path, details: list[Any]) -> None:
    import inputs
    from clips import Scenes

    getattr(inputs, kind)(Scenes(None), path, *details)


def time_commands(folder: Path, only: str, *, stop: bool) -> None:
    def stops(arguments: list[object], after_s: float) -> str:
        each = (
            stop_s(*arguments, after_s=after_s, by=by) for by in (signal.SIGINT, signal.SIGTERM)
        )
        return f"{max(each):.1f} s" if stop else ""

    print("| Command | Time | CPU | Peak memory | Stops in |\n|---|---|---|---|---|")
    for label, arguments in commands(folder, only):
        if only in label:
            wall_s, cpu_s, peak_mb = run(*arguments)
            figures = f"{wall_s:.1f} s | {cpu_s:.1f} s | {peak_mb:.0f} MB"
            print(f"| {label} | {figures} | {stops(arguments, 0.6 * wall_s)} |", flush=True)
    storage = ["--set", f"recorder.folder={folder}", "--set", f"fleet.journal={folder}/station"]
    for line in ("run", "console --port 0"):
        if stop and only in f"`{line}`":
            print(f"| `{line}` | | | | {stops([*line.split(), *storage], SERVERS_UP_S)} |")


def time_topics(only: str) -> None:
    print("\n| Camera | Frames a second | CPU a frame |", end=" ")
    print("`detections` | `flight_command` | `overlay` | `answer_alert` |\n" + "|---" * 7 + "|")
    for label, options in CAMERAS.items():
        if only in f"live {label}":
            print(f"| {label} |", end=" ", flush=True)
            live = [sys.executable, Path(__file__).with_name("live.py"), "--row", "--seconds", "8"]
            subprocess.run([*live, *options.split()], check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="words of the rows to run, such as `live`")
    parser.add_argument("--stop", action="store_true", help="also time Ctrl-C and SIGTERM")
    parser.add_argument("--keep", type=Path, help="a folder that keeps the inputs between runs")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        time_commands(arguments.keep or Path(scratch), arguments.only, stop=arguments.stop)
    time_topics(arguments.only)


if __name__ == "__main__":
    main()
