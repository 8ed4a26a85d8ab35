"""A camera and a listener round the real onboard nodes, for the live and soak benchmarks."""

import argparse
import itertools
import os
import re
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import rclpy
from clips import pictures_of
from rclpy.executors import SingleThreadedExecutor
from sensor_msgs.msg import Image

from drone_autonomy.messages import topics
from drone_autonomy.messages.topics import Topic
from drone_autonomy.ros.dialect import RCLPY, message_class, qos
from drone_autonomy.ros.environment import camera_environment, reuse_large_buffers
from drone_autonomy.ros.processes import Nodes
from drone_autonomy.settings.loading import load_settings


def options(description: str, size: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--video", type=Path, help="the camera's clip; else a rendered river")
    parser.add_argument("--size", default=size, help="WIDTHxHEIGHT")
    parser.add_argument("--rate", type=float, default=30, help="the camera's frames a second")
    parser.add_argument("--set", action="append", default=[], metavar="SECTION.KEY=VALUE")
    return parser


def clip(video: Path | None, size: str) -> Iterator[Any]:
    """Give Image messages without end: a short clip, forwards and then backwards."""
    width, height = map(int, size.split("x"))
    shape = {"width": width, "height": height, "encoding": "bgr8", "step": 3 * width}
    pictures = pictures_of(video, (width, height))
    return itertools.cycle([Image(data=RCLPY.octets(each.tobytes()), **shape) for each in pictures])


def memory_mb(pid: int, kind: str) -> float:
    found = re.search(rf"{kind}:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())
    return int(found[1]) * 1024 / 1e6 if found else 0.0


class Rig:
    """Everything happens on the caller's thread, inside `film` and `wait`."""

    def __init__(self, nodes: Nodes, rate_hz: float) -> None:
        self.nodes = nodes
        self.node = rclpy.create_node("benchmark")
        self._executor = SingleThreadedExecutor()
        self._executor.add_node(self.node)
        self._camera = self.node.create_publisher(Image, "image", qos(topics.IMAGE.delivery))
        self._period_s = 1 / rate_hz
        self._due_s = time.monotonic()

    def listen(self, topic: Topic, callback: Callable[[Any], Any]) -> None:
        kind = message_class(topic.type)
        self.node.create_subscription(kind, topic.name, callback, qos(topic.delivery))

    def film(self, message: Any, clock_offset_s: float = 0.0) -> None:
        """Send a frame when it is due. None lets its time pass with no frame."""
        self._due_s = max(self._due_s + self._period_s, time.monotonic())
        self._executor.spin_once(0)
        self.wait(self._due_s - time.monotonic())
        self.nodes.check()
        if message is not None:
            message.header = RCLPY.header(time.time() + clock_offset_s)
            self._camera.publish(message)

    def wait(self, duration_s: float) -> None:
        until_s = time.monotonic() + duration_s
        while (left_s := until_s - time.monotonic()) > 0:
            self._executor.spin_once(left_s)

    def memory_mb(self, kind: str = "VmRSS") -> dict[str, float]:
        """Give each node's resident memory. `RssAnon` leaves out libraries and the camera's."""
        return {name: memory_mb(each.pid, kind) for name, each in self.nodes.processes.items()}


@contextmanager
def rig(arguments: argparse.Namespace) -> Iterator[Rig]:
    """Start the nodes with their default settings, the recorder included."""
    os.environ.update(camera_environment())
    reuse_large_buffers()
    rclpy.init()
    with tempfile.TemporaryDirectory() as folder:
        settings = load_settings(None, [f"recorder.folder={folder}", *arguments.set])
        nodes = Nodes(settings, output=subprocess.DEVNULL)
        made = Rig(nodes, arguments.rate)
        with nodes:
            yield made
    rclpy.shutdown()
