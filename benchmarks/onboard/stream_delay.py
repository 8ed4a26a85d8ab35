"""The delay that the camera node adds to a stream from a real server on loopback."""

import argparse
import os
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
import rclpy

from benchmarks.clips import pictures_of
from benchmarks.onboard.live import spread
from benchmarks.onboard.rig import Rig, options
from benchmarks.onboard.servers import Sender, Server, number_of
from drone_autonomy.core.settings import Settings
from drone_autonomy.io.messages import topics
from drone_autonomy.io.messages.convert import seconds
from drone_autonomy.io.messages.images import ImageDecoder
from drone_autonomy.io.ros.environment import camera_environment, reuse_large_buffers
from drone_autonomy.onboard.cameras import USUAL_DELAY_S, CameraWiring
from drone_autonomy.onboard.supervisor import NodeSupervisor


def measure(url: str, camera: Sender, arguments: argparse.Namespace) -> str:
    delays_ms, errors_ms, settings = [], [], Settings()

    def on_image(message: Any) -> None:
        sent_s = camera.sent_s[number_of(ImageDecoder().decode(message)[0].image)]
        delays_ms.append(1000 * (time.time() - sent_s))
        errors_ms.append(1000 * (seconds(message.header.stamp) + USUAL_DELAY_S - sent_s))

    environment = CameraWiring.of(url).environment
    with NodeSupervisor(
        settings, ["camera"], environment=environment, output=subprocess.DEVNULL
    ) as nodes:
        live = Rig(nodes, arguments.rate)
        live.listen(topics.IMAGE, on_image)
        live.wait(60, until=lambda: len(delays_ms) > arguments.rate)
        first, cpu_before_s = len(delays_ms), live.cpu_s()["camera"]
        live.wait(arguments.seconds)
        cpu_ms = 1000 * (live.cpu_s()["camera"] - cpu_before_s) / (len(delays_ms) - first)
        live.node.destroy_node()
    frames = np.median(delays_ms[first:]) * arguments.rate / 1000
    return (
        f"encoder to subscriber {spread(delays_ms[first:])}, or {frames:.1f} frames; "
        f"stamp after the encoder {spread(errors_ms[first:])}; CPU {cpu_ms:.1f} ms a frame; "
        f"{(len(delays_ms) - first) / arguments.seconds:.1f} frames a second"
    )


def main() -> None:
    parser = options(__doc__, "1280x720")
    parser.add_argument("--seconds", type=float, default=10)
    arguments = parser.parse_args()
    pictures = pictures_of(arguments.video, arguments.size)
    os.environ.update(camera_environment())
    reuse_large_buffers()
    rclpy.init()
    with tempfile.TemporaryDirectory() as folder, Server(Path(folder)) as server:
        camera = server.camera(pictures=pictures, fps=round(arguments.rate))
        for scheme in ("rtsp", "rtmp"):
            print(f"{scheme}: {measure(server.url(scheme), camera, arguments)}")


if __name__ == "__main__":
    main()
