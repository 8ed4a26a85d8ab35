"""Frames and telemetry in; detections and their reliability out."""

import secrets
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from typing import Any

from std_msgs.msg import String

from drone_autonomy.core.pipeline import Detected, Perception
from drone_autonomy.io.messages import topics
from drone_autonomy.io.messages.records import ReliabilityStamped
from drone_autonomy.io.messages.sensors import CAMERA_TOPICS, SENSOR_TOPICS, Sensors
from drone_autonomy.io.messages.topics import Topic
from drone_autonomy.io.ros.environment import IMAGE_RECEIVER_PROFILE
from drone_autonomy.io.ros.main import run_node
from drone_autonomy.io.ros.node import AutonomyNode, Health
from drone_autonomy.onboard.camera import CameraFeed, Capture
from drone_autonomy.onboard.camera_health import combined
from drone_autonomy.onboard.cameras import STREAM_FAULT, AircraftCamera, cameras_of
from drone_autonomy.onboard.frame_loop import FrameLoop
from drone_autonomy.onboard.views import Views

CAMERA_CHECK_PERIOD_S = 0.2
STREAM_FAULT_LASTS_S = 1.0


class PerceptionNode(AutonomyNode):
    """Callbacks only store what arrives. Each camera's threads work on its newest frame."""

    dds_profile = IMAGE_RECEIVER_PROFILE

    def __init__(self) -> None:
        super().__init__("perception")

    def set_up(self) -> None:
        self.detections = self.advertise(topics.DETECTIONS)
        self._camera_faults = self.advertise(topics.CAMERA_FAULT)
        self._channels = [_CameraChannel(self, camera) for camera in cameras_of(self.settings)]
        for topic in SENSOR_TOPICS:
            if topic is not topics.CAMERA_INFO:
                self.subscribe(topic.as_messages(), partial(self._add_telemetry, topic))
        self.every(CAMERA_CHECK_PERIOD_S, self._report_cameras)

    def making_progress(self) -> bool:
        return not self.configured or all(each.making_progress() for each in self._channels)

    def health(self) -> Health:
        return combined([each.health() for each in self._channels])

    def _add_telemetry(self, topic: Topic, message: Any) -> None:
        for channel in self._channels:
            if topic not in channel.camera.unrelated:
                channel.add_sensor(topic, message)

    def _report_cameras(self) -> None:
        """Give the cause before the decision finds perception stale, so that it can pass it on."""
        faults = [each.fault(self.settings.decision.stale_after_s / 2) for each in self._channels]
        if any(faults):
            self._camera_faults(String(data="; ".join(filter(None, faults))))


class _CameraChannel:
    """One camera, with its own lens, mount, tracks and reliability."""

    def __init__(self, node: PerceptionNode, camera: AircraftCamera) -> None:
        self.camera = camera
        self._node = node
        # A random run tells the decision that a restarted node's sighting ids start afresh.
        self._perception = Perception(node.settings, run=secrets.randbits(48))
        node.get_logger().info(camera.named(f"the network runs on {self._perception.provider}"))
        self._topics = [node.resolve_topic_name(camera.topic(each).name) for each in CAMERA_TOPICS]
        self._feed = CameraFeed(self._topics[0])
        self._sensors = Sensors(camera.geo)
        self._sensors_lock = threading.Lock()
        self._reliability = node.advertise(camera.topic(topics.RELIABILITY))
        self._views = Views(node, camera)
        self._warnings: tuple[str, ...] = ()
        self._stream_fault, self._stream_fault_ends_s = "", 0.0

        for topic in map(camera.topic, CAMERA_TOPICS):
            node.subscribe(topic, lambda message: self._feed.offer(message, node.now_s()))
        info = topics.CAMERA_INFO
        node.subscribe(camera.topic(info), partial(self.add_sensor, info))
        node.subscribe(camera.topic(STREAM_FAULT), self._note_stream_fault)
        self._loop = FrameLoop(self._feed, self._perception, self._finish)
        self._worker = node.resources.enter_context(ThreadPoolExecutor(1)).submit(self._loop.run)
        node.resources.callback(self._feed.close)

    def making_progress(self) -> bool:
        if self._worker.done():
            self._worker.result()  # raises what ended it, so that the process is restarted
        return time.monotonic() < self._loop.due_s

    def health(self) -> Health:
        values = {
            "provider": self._perception.provider,
            "frames_received": self._feed.received,
            "frames_processed": self._loop.finished,
            "frames_skipped": self._feed.skipped,
            "frames_unreadable": self._feed.unreadable,
            "last_frame_ms": round(self._loop.frame_ms, 1),
        }
        return Health(
            self.fault(self._node.settings.decision.stale_after_s),
            self.camera.named("; ".join(self._warnings)),
            {self.camera.prefix + key: value for key, value in values.items()},
        )

    def add_sensor(self, topic: Topic, message: Any) -> None:
        with self._sensors_lock:
            self._sensors.add(topic, message, self._node.now_s())

    def fault(self, patience_s: float) -> str:
        """Say why the camera gives no frames, if it gives none."""
        if self._feed.silent_s >= patience_s:
            return self.camera.named(self._why_silent())
        error = self._feed.error
        return self.camera.named(error and f"the camera's frames are unreadable: {error}")

    def _why_silent(self) -> str:
        raw, compressed = self._topics
        if time.monotonic() < self._stream_fault_ends_s:
            return self._stream_fault
        if self._feed.received:
            return "the camera has stopped"
        if self._node.count_publishers(raw):
            return f"no frame arrives on {raw}: check that its driver uses shared_memory.xml"
        if self._node.count_publishers(compressed):
            return f"no frame arrives on {compressed}"
        return f"no camera publishes {raw} or {compressed}"

    def _note_stream_fault(self, message: Any) -> None:
        self._stream_fault = message.data
        self._stream_fault_ends_s = time.monotonic() + STREAM_FAULT_LASTS_S

    def _finish(self, capture: Capture, detected: Detected) -> None:
        with self._sensors_lock:
            frame = self._sensors.frame(capture.stamp_s, capture.image)
        frame = replace(frame, camera_name=self.camera.name, fault=capture.fault)
        observation = self._perception.observe(frame, detected)
        self._node.detections(observation)
        self._reliability(ReliabilityStamped(observation.stamp_s, observation.reliability))
        self._views.publish(capture, observation)
        self._warnings = observation.warnings


def main() -> None:
    run_node(PerceptionNode)


if __name__ == "__main__":
    main()
