"""A camera and a listener round the real onboard nodes, for the live and soak benchmarks."""

import argparse
import itertools
import os
import re
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import rclpy
from sensor_msgs.msg import CameraInfo, CompressedImage, Image, Imu, NavSatFix, Range

from benchmarks.clips import packed
from drone_autonomy.core.settings.loading import load_settings
from drone_autonomy.core.types.frames import Image as Picture
from drone_autonomy.io.messages import topics
from drone_autonomy.io.messages.topics import Topic
from drone_autonomy.io.ros.dialect import RCLPY, message_class, qos_profile
from drone_autonomy.io.ros.environment import camera_environment, reuse_large_buffers
from drone_autonomy.io.ros.spinner import Spinner
from drone_autonomy.onboard.cameras import CameraWiring
from drone_autonomy.onboard.supervisor import NodeSupervisor, onboard_nodes
from drone_autonomy.sim.world import CAMERA

SPEED_DEG_PER_S = 5e-5


def options(description: str, size: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--video", type=Path, help="the camera's clip; else a rendered river")
    parser.add_argument("--size", type=_size, default=size, help="WIDTHxHEIGHT")
    parser.add_argument("--rate", type=float, default=30, help="the camera's frames a second")
    parser.add_argument("--set", action="append", default=[], metavar="SECTION.KEY=VALUE")
    return parser


def _size(text: str) -> tuple[int, int]:
    width, height = map(int, text.split("x"))
    return width, height


def camera_messages(pictures: Iterable[Picture], encoding: str = "bgr8") -> Iterator[Any]:
    """Give the pictures as a camera's messages, without end."""
    pictures = iter(pictures)
    first = next(pictures)
    height, width = first.shape[:2]
    kind = partial(CompressedImage, format=encoding)
    if encoding == "bgr8":
        kind = partial(Image, width=width, height=height, encoding=encoding, step=3 * width)
    files = packed(itertools.chain([first], pictures), encoding)
    return itertools.cycle([kind(data=RCLPY.octets(data)) for data in files])


def memory_mb(pid: int, kind: str) -> float:
    found = re.search(rf"{kind}:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())
    return int(found[1]) * 1024 / 1e6 if found else 0.0


def cpu_s(pid: int) -> float:
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


class Rig:
    """Everything happens on the caller's thread, inside `film` and `wait`."""

    def __init__(self, nodes: NodeSupervisor, rate_hz: float) -> None:
        self.nodes = nodes
        self.node = rclpy.create_node("benchmark")
        self._spinner = Spinner(self.node)
        self._publishers: dict[Topic, Any] = {}
        self.clock_offset_s = 0.0
        self._started_s = time.monotonic()
        self._period_s = 1 / rate_hz
        self._due_s = time.monotonic()

    def listen(self, topic: Topic, callback: Callable[[Any], Any]) -> None:
        kind = message_class(topic.type)
        self.node.create_subscription(kind, topic.name, callback, qos_profile(topic.qos))

    def send(self, topic: Topic, message: Any) -> None:
        if topic not in self._publishers:
            kind, qos = message_class(topic.type), qos_profile(topic.qos)
            self._publishers[topic] = self.node.create_publisher(kind, topic.name, qos)
        message.header = RCLPY.header(time.time() + self.clock_offset_s)
        self._publishers[topic].publish(message)

    def send_telemetry(self, size: tuple[int, int]) -> None:
        """Fly north at 30 m, with the renderer's lens."""
        (width, height), (fx, fy) = size, CAMERA.focal_px
        k = [fx, 0.0, width / 2, 0.0, fy, height / 2, 0.0, 0.0, 1.0]
        fix = NavSatFix(latitude=41 + SPEED_DEG_PER_S * (time.monotonic() - self._started_s))
        fix.status.status = 0
        self.send(topics.CAMERA_INFO, CameraInfo(width=width, height=height, k=k))
        self.send(topics.FIX, fix)
        self.send(topics.ATTITUDE, Imu())
        self.send(topics.HEIGHT_AGL, Range(range=30.0))

    def film(self, message: Any) -> None:
        """Send a frame when it is due. None lets its time pass with no frame."""
        self._due_s = max(self._due_s + self._period_s, time.monotonic())
        self._spinner.spin_once(0)
        self.wait(self._due_s - time.monotonic())
        self.nodes.check()
        if message is not None:
            self.send(topics.IMAGE if type(message) is Image else topics.IMAGE_COMPRESSED, message)

    def wait(self, duration_s: float, until: Callable[[], object] = bool) -> None:
        end_s = time.monotonic() + duration_s
        while not until() and (left_s := end_s - time.monotonic()) > 0:
            self._spinner.spin_once(left_s)

    def cpu_s(self) -> dict[str, float]:
        return {name: cpu_s(each.pid) for name, each in self.nodes.processes.items()}

    def memory_mb(self, kind: str = "VmRSS") -> dict[str, float]:
        """Give each node's resident memory. `RssAnon` leaves out libraries and the camera's."""
        return {name: memory_mb(each.pid, kind) for name, each in self.nodes.processes.items()}


@contextmanager
def rig(arguments: argparse.Namespace, stream: str = "") -> Iterator[Rig]:
    """Start the nodes with their defaults, the recorder included. A stream is a second camera."""
    wiring = CameraWiring.of(topics.IMAGE.name, stream)
    os.environ.update(camera_environment())
    reuse_large_buffers()
    rclpy.init()
    with tempfile.TemporaryDirectory() as folder:
        settings = load_settings(
            None, [f"recorder.folder={folder}", *wiring.overrides, *arguments.set]
        )
        names = [*wiring.nodes, *onboard_nodes(settings)]
        nodes = NodeSupervisor(
            settings, names, environment=wiring.environment, output=subprocess.DEVNULL
        )
        made = Rig(nodes, arguments.rate)
        try:
            with nodes:
                yield made
        finally:
            made.node.destroy_node()  # or its shared memory outlives the process
            rclpy.try_shutdown()
