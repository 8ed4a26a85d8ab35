"""A simulator's side of the topics: it is the clock, and each drone's sensors and operator."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import rclpy
from drone_autonomy_msgs.srv import AnswerAlert
from rclpy.signals import SignalHandlerOptions
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import CameraInfo

from drone_autonomy.core.types.decisions import Answer
from drone_autonomy.core.types.frames import Camera
from drone_autonomy.io.messages import topics
from drone_autonomy.io.messages.convert import from_message
from drone_autonomy.io.messages.topics import Topic
from drone_autonomy.io.ros.dialect import RCLPY, message_class, qos_profile
from drone_autonomy.io.ros.environment import camera_environment
from drone_autonomy.io.ros.node import Publisher
from drone_autonomy.io.ros.spinner import Spinner
from drone_autonomy.onboard.mavlink_telemetry import TelemetryPublishers

CLOCK = Topic("/clock", "rosgraph_msgs/msg/Clock", topics.LATCHED)


class SimulatorNode:
    """A node that spins only while it waits, so its callbacks need no lock."""

    def __init__(self, node: Any) -> None:
        self.node = node
        self._spinner = Spinner(node)
        self._clock = node.create_publisher(Clock, CLOCK.name, qos_profile(CLOCK.qos))

    def set_clock(self, time_s: float) -> None:
        self._clock.publish(Clock(clock=RCLPY.header(time_s).stamp))

    def wait(self, condition: Callable[[], object], timeout_s: float) -> bool:
        deadline_s = time.monotonic() + timeout_s
        while not condition() and (left_s := deadline_s - time.monotonic()) > 0:
            self._spinner.spin_once(min(left_s, 0.1))
        return bool(condition())


@contextmanager
def simulator(domain: int | None) -> Iterator[SimulatorNode]:
    """Join a domain on this computer; by default, the environment's."""
    os.environ.update(camera_environment())
    context = rclpy.Context()
    rclpy.init(
        args=[], context=context, domain_id=domain, signal_handler_options=SignalHandlerOptions.NO
    )
    node = rclpy.create_node("simulator", context=context)
    try:
        yield SimulatorNode(node)
    finally:
        node.destroy_node()
        context.shutdown()


class DroneTopics:
    """The topics in one drone's namespace."""

    def __init__(self, simulator: SimulatorNode, namespace: str) -> None:
        self._node = simulator.node
        self._prefix = f"/{namespace.strip('/')}".rstrip("/")
        self._endpoints: list[Callable[[], object]] = []
        self.telemetry = TelemetryPublishers(self)
        self.supervise = self.advertise(topics.SUPERVISION)
        self._camera_info = self.advertise(topics.CAMERA_INFO)
        self._image = self.advertise(topics.IMAGE_COMPRESSED)
        self._answers = self._node.create_client(AnswerAlert, self._name(topics.ANSWER_ALERT))
        self._endpoints.append(self._answers.service_is_ready)

    def advertise(self, topic: Topic) -> Publisher:
        # Reliable, whatever its subscribers ask for, so that no kind of subscriber is shut out.
        qos = replace(topic.qos, reliable=True)
        kind = message_class(topic.type)
        publisher = self._node.create_publisher(kind, self._name(topic.name), qos_profile(qos))
        self._endpoints.append(publisher.get_subscription_count)
        return Publisher(topic, publisher)

    def listen(self, topic: Topic, callback: Callable[[Any], object]) -> None:
        name = self._name(topic.name)
        self._node.create_subscription(
            message_class(topic.type),
            name,
            lambda message: callback(from_message(message, topic.value)),
            qos_profile(topic.qos),
        )
        self._endpoints.append(lambda: self._node.count_publishers(name))

    def connected(self) -> bool:
        """Say whether every topic and service has someone at its other end."""
        return all(count() for count in self._endpoints)

    def describe_camera(self, stamp_s: float, camera: Camera) -> None:
        (fx, fy), (cx, cy) = camera.focal_px, camera.centre_px
        k = [fx, 0.0, cx, 0.0, fy, cy, 0.0, 0.0, 1.0]
        header = RCLPY.header(stamp_s)
        self._camera_info(CameraInfo(header=header, width=camera.width, height=camera.height, k=k))

    def show(self, stamp_s: float, jpeg: bytes) -> None:
        self._image(RCLPY.jpeg(stamp_s, jpeg))

    def answer(self, answer: Answer) -> Callable[[], bool]:
        """Send an answer, and return a way to ask whether it has been taken."""
        request = AnswerAlert.Request(
            alert_id=answer.alert, verdict=answer.verdict.value, operator_name=answer.operator
        )
        done: Callable[[], bool] = self._answers.call_async(request).done
        return done

    def _name(self, relative: str) -> str:
        return f"{self._prefix}/{relative}"
