"""Network streams and V4L2 devices in; `image` and `camera_info` out.

It is a process of its own, so that a decoder that crashes or hangs takes nothing else with it.
"""

import os
import time
from array import array
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from typing import Any

from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import String

from drone_autonomy.core.errors import InputError
from drone_autonomy.core.types.frames import Camera
from drone_autonomy.io.messages import topics
from drone_autonomy.io.messages.images import DAMAGED_FRAME_ID, Decoded
from drone_autonomy.io.ros.dialect import RCLPY
from drone_autonomy.io.ros.environment import SHARED_MEMORY_PROFILE
from drone_autonomy.io.ros.main import run_node
from drone_autonomy.io.ros.node import AutonomyNode, Health
from drone_autonomy.io.streams.address import Stream
from drone_autonomy.io.streams.lens import StatedLens
from drone_autonomy.io.streams.reader import StreamReader
from drone_autonomy.onboard.camera_health import combined
from drone_autonomy.onboard.cameras import STREAM_FAULT, AircraftCamera, cameras_of

SILENCE_CHECK_PERIOD_S = 0.2


class CameraNode(AutonomyNode):
    """Publishes each camera that is a stream, as a driver would."""

    dds_profile = SHARED_MEMORY_PROFILE

    def __init__(self) -> None:
        super().__init__("camera")

    def set_up(self) -> None:
        self._streams = [
            _StreamPublisher(self, camera, Stream.parse(address))
            for camera in cameras_of(self.settings)
            if (address := os.environ.get(camera.stream_variable))
        ]
        if not self._streams:
            raise InputError("there is no stream: give its URL to image:= or --image")

    def making_progress(self) -> bool:
        return not self.configured or all(each.making_progress() for each in self._streams)

    def health(self) -> Health:
        return combined([each.health() for each in self._streams])


class _StreamPublisher:
    def __init__(self, node: AutonomyNode, camera: AircraftCamera, stream: Stream) -> None:
        self._node, self._camera = node, camera
        self._lens = StatedLens(camera.settings)
        self._images = node.advertise(camera.topic(topics.IMAGE))
        self._infos = node.advertise(camera.topic(topics.CAMERA_INFO))
        self._faults = node.advertise(camera.topic(STREAM_FAULT))
        self._published = 0
        self._published_s = -float("inf")
        self._warning = ""
        pool = node.resources.enter_context(ThreadPoolExecutor(1))
        self._reader = node.resources.enter_context(closing(StreamReader(stream, node.now_s)))
        self._worker = pool.submit(self._work)
        node.every(SILENCE_CHECK_PERIOD_S, self._report_silence)
        node.get_logger().info(camera.named(f"reading {stream}"))

    def making_progress(self) -> bool:
        if self._worker.done():
            self._worker.result()  # raises what ended it, so that the process is restarted
        return not self._reader.is_hung

    def health(self) -> Health:
        values = {
            "stream": self._reader.stream,
            "connections": self._reader.connections,
            "frames_published": self._published,
            "frames_damaged": self._reader.damaged,
        }
        return Health(
            self._camera.named(self._silence(self._node.settings.decision.stale_after_s)),
            self._camera.named(self._warning),
            {self._camera.prefix + key: value for key, value in values.items()},
        )

    def _silence(self, patience_s: float) -> str:
        return self._reader.silence if time.monotonic() - self._published_s > patience_s else ""

    def _report_silence(self) -> None:
        if fault := self._silence(SILENCE_CHECK_PERIOD_S):
            self._faults(String(data=fault))

    def _work(self) -> None:
        while picture := self._reader.take():
            if self._node.active:
                self._publish(picture)

    def _publish(self, picture: Decoded) -> None:
        header = RCLPY.header(max(picture.stamp_s - self._camera.delay_s, 0.0))
        header.frame_id = DAMAGED_FRAME_ID if picture.fault else ""
        height, width = picture.image.shape[:2]
        lens = self._lens.at(width, height)
        # Even an empty one is sent, since it ends the lens that suited another size of picture.
        self._infos(_camera_info(header, lens))
        data = array("B")
        data.frombytes(picture.image.data.cast("B"))
        size = {"height": height, "width": width, "step": 3 * width}
        self._images(Image(header=header, encoding="bgr8", data=data, **size))
        self._published, self._published_s = self._published + 1, time.monotonic()
        no_lens = f"no lens is known for {width}x{height}, so sightings get no position"
        self._warning = picture.fault or ("" if lens else no_lens)


def _camera_info(header: Any, lens: Camera | None) -> Any:
    if lens is None:
        return CameraInfo(header=header)
    (fx, fy), (cx, cy) = lens.focal_px, lens.centre_px
    pinhole = "rational_polynomial" if len(lens.distortion) > 5 else "plumb_bob"
    return CameraInfo(
        header=header,
        width=lens.width,
        height=lens.height,
        k=[fx, 0.0, cx, 0.0, fy, cy, 0.0, 0.0, 1.0],
        d=list(lens.distortion),
        distortion_model="equidistant" if lens.fisheye else pinhole,
    )


def main() -> None:
    run_node(CameraNode)


if __name__ == "__main__":
    main()
