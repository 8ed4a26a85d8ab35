"""Frames and telemetry in; detections and their reliability out."""

import math
import secrets
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

from std_msgs.msg import String

from drone_autonomy.core.pipeline import Perception
from drone_autonomy.io.messages import topics
from drone_autonomy.io.messages.records import ReliabilityStamped
from drone_autonomy.io.messages.sensors import CAMERA_TOPICS, SENSOR_TOPICS, Sensors
from drone_autonomy.io.messages.topics import Topic
from drone_autonomy.io.ros.main import run_node
from drone_autonomy.io.ros.node import AutonomyNode, Health
from drone_autonomy.onboard.camera import CameraFeed
from drone_autonomy.onboard.views import Views

CAMERA_CHECK_PERIOD_S = 0.2
ENGINE_BUILD_S = 900
"""TensorRT builds an engine for each new size of frame, which must not be taken for a hang."""


class PerceptionNode(AutonomyNode):
    """Callbacks only store what arrives. A thread of its own works on the newest frame."""

    def __init__(self) -> None:
        super().__init__("perception")

    def set_up(self) -> None:
        # A random run tells the decision that a restarted node's sighting ids start afresh.
        self._perception = Perception(self.settings, run=secrets.randbits(48))
        self.get_logger().info(f"the network runs on {self._perception.provider}")
        self._feed = CameraFeed(self.resolve_topic_name(topics.IMAGE.name))
        self._sensors = Sensors(self.settings.geo)
        self._sensors_lock = threading.Lock()
        self._detections = self.advertise(topics.DETECTIONS)
        self._reliability = self.advertise(topics.RELIABILITY)
        self._camera_faults = self.advertise(topics.CAMERA_FAULT)
        self._views = Views(self)
        self._processed = 0
        self._frame_ms = 0.0
        self._frame_due_s = math.inf

        for topic in CAMERA_TOPICS:
            self.subscribe(topic, lambda message: self._feed.offer(message, self.now_s()))
        for topic in SENSOR_TOPICS:
            self.subscribe(topic.as_messages(), partial(self._add_sensor, topic))
        self.every(CAMERA_CHECK_PERIOD_S, self._report_camera)
        self._worker = self.resources.enter_context(ThreadPoolExecutor(1)).submit(self._work)
        self.resources.callback(self._feed.close)

    def making_progress(self) -> bool:
        if not self.configured:
            return True
        if self._worker.done():
            self._worker.result()  # raises what ended it, so that the process is restarted
        return time.monotonic() < self._frame_due_s

    def health(self) -> Health:
        return Health(
            error=self._camera_fault(self.settings.decision.stale_after_s),
            values={
                "provider": self._perception.provider,
                "frames_received": self._feed.received,
                "frames_processed": self._processed,
                "frames_skipped": self._feed.skipped,
                "frames_unreadable": self._feed.unreadable,
                "last_frame_ms": round(self._frame_ms, 1),
            },
        )

    def _add_sensor(self, topic: Topic, message: Any) -> None:
        with self._sensors_lock:
            self._sensors.add(topic, message, self.now_s())

    def _work(self) -> None:
        shape = None
        while capture := self._feed.take():
            may_build = capture.image.shape != shape and self._perception.provider == "tensorrt"
            shape, started_s = capture.image.shape, time.monotonic()
            self._frame_due_s = started_s + (ENGINE_BUILD_S if may_build else 1)
            with self._sensors_lock:
                frame = self._sensors.frame(capture.stamp_s, capture.image)
            observation = self._perception.observe(frame)
            self._detections(observation)
            self._reliability(ReliabilityStamped(observation.stamp_s, observation.reliability))
            self._views.publish(capture, observation)
            self._processed += 1
            self._frame_ms = 1000 * (time.monotonic() - started_s)
            self._frame_due_s = math.inf

    def _report_camera(self) -> None:
        """Give the cause before the decision finds perception stale, so that it can pass it on."""
        if fault := self._camera_fault(self.settings.decision.stale_after_s / 2):
            self._camera_faults(String(data=fault))

    def _camera_fault(self, patience_s: float) -> str:
        if self._feed.silent_s < patience_s:
            return self._feed.error and f"the camera's frames are unreadable: {self._feed.error}"
        if self._feed.received:
            return "the camera has stopped"
        raw, compressed = (self.resolve_topic_name(topic.name) for topic in CAMERA_TOPICS)
        if self.count_publishers(raw):
            return f"no frame arrives on {raw}: check that its driver uses shared_memory.xml"
        if self.count_publishers(compressed):
            return f"no frame arrives on {compressed}"
        return f"no camera publishes {raw} or {compressed}"


def main() -> None:
    run_node(PerceptionNode)


if __name__ == "__main__":
    main()
