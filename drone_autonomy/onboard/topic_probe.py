"""Listens to a drone's topics for a few seconds, and publishes nothing."""

import os
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import rclpy
from rclpy.qos import QoSCompatibility, qos_check_compatible
from rclpy.signals import SignalHandlerOptions

from drone_autonomy.core.settings import Settings
from drone_autonomy.core.types.decisions import State
from drone_autonomy.core.types.frames import Frame
from drone_autonomy.io.messages import topics
from drone_autonomy.io.messages.convert import NS_PER_S, from_message, seconds
from drone_autonomy.io.messages.images import ImageDecoder, ImageError
from drone_autonomy.io.messages.sensors import CAMERA_TOPICS, SENSOR_TOPICS, Sensors
from drone_autonomy.io.messages.topics import Topic
from drone_autonomy.io.ros.dialect import message_class, qos_profile
from drone_autonomy.io.ros.environment import (
    PROFILE_VARIABLE,
    SHARED_MEMORY_PROFILE,
    localhost_only,
)
from drone_autonomy.io.ros.spinner import Spinner

STAMPED = (*CAMERA_TOPICS, *(topic for topic in SENSOR_TOPICS if topic is not topics.CONTEXT))
WIRED = (*STAMPED, topics.CONTEXT, topics.SUPERVISION, topics.AUTHORITY, topics.FLIGHT_COMMAND)


@dataclass
class TopicSamples:
    """What was heard. Topics go by their names in `messages.topics`."""

    names: dict[str, str] = field(default_factory=dict)
    """Each topic's name on the ROS graph."""
    published: set[str] = field(default_factory=set)
    arrivals_s: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    lags_s: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    """How far each stamp was behind the clock."""
    frame: Frame | None = None
    """The last picture, with the telemetry that perception would give it."""
    unreadable: str = ""
    other_cameras: list[str] = field(default_factory=list)
    mismatches: list[str] = field(default_factory=list)
    """Connections that their qualities of service forbid."""
    has_clock_topic: bool = False
    ended_s: float = 0.0
    state: State | None = None
    diagnoses: dict[str, Any] = field(default_factory=dict)
    """Each node's DiagnosticStatus, by its name without the namespace."""


def take_survey(
    settings: Settings, namespace: str, image: str, duration_s: float, *, use_sim_time: bool
) -> TopicSamples:
    arguments = ["--ros-args", "-p", f"use_sim_time:={use_sim_time}"]
    if namespace.strip("/"):
        topics.check_name(namespace, "namespace")
    os.environ.setdefault(PROFILE_VARIABLE, str(SHARED_MEMORY_PROFILE))
    if settings.ros.discovery == "localhost":
        os.environ.update(localhost_only())
    remappings = dict(topics.camera_remappings(image))
    rclpy.init(args=arguments, signal_handler_options=SignalHandlerOptions.NO)
    node = rclpy.create_node("doctor", namespace=f"/{namespace.strip('/')}")
    try:
        return _Listener(node, settings, remappings).listen(duration_s)
    finally:
        node.destroy_node()
        rclpy.shutdown()


class _Listener:
    def __init__(self, node: Any, settings: Settings, remappings: Mapping[str, str]) -> None:
        self._node = node
        self._sensors = Sensors(settings.geo)
        self._decoder = ImageDecoder(remappings[topics.IMAGE.name])
        self._survey = TopicSamples()
        for topic in (*WIRED, topics.STATE, topics.DIAGNOSTICS):
            name = node.resolve_topic_name(remappings.get(topic.name, topic.name))
            self._survey.names[topic.name] = name
        for topic in STAMPED:
            self._subscribe(topic, partial(self._hear_stamped, topic))
        self._subscribe(topics.STATE, self._hear_state)
        self._subscribe(topics.DIAGNOSTICS, self._hear_diagnostics)

    def listen(self, duration_s: float) -> TopicSamples:
        survey, node = self._survey, self._node
        survey.ended_s = time.monotonic() + duration_s
        with closing(Spinner(node)) as spinner:
            while time.monotonic() < survey.ended_s:
                spinner.spin_once(0.1)
        survey.published = {
            key for key, name in survey.names.items() if node.count_publishers(name)
        }
        survey.has_clock_topic = bool(node.count_publishers("/clock"))
        survey.mismatches = list(self._mismatches())
        survey.other_cameras = [
            name
            for name, types in node.get_topic_names_and_types()
            if topics.IMAGE.type in types
            or name.endswith(("image_raw/compressed", "image/compressed"))
            if node.count_publishers(name)
        ]
        return survey

    def _subscribe(self, topic: Topic, callback: Any) -> None:
        name = self._survey.names[topic.name]
        self._node.create_subscription(
            message_class(topic.type), name, callback, qos_profile(topic.qos)
        )

    def _hear_stamped(self, topic: Topic, message: Any) -> None:
        now_s = self._node.get_clock().now().nanoseconds / NS_PER_S
        stamp_s = seconds(message.header.stamp) or now_s
        self._survey.arrivals_s[topic.name].append(time.monotonic())
        if topic is not topics.CAMERA_INFO:
            self._survey.lags_s[topic.name].append(now_s - stamp_s)
        if topic not in CAMERA_TOPICS:
            self._sensors.add(topic, message, now_s)
            return
        try:
            for decoded in self._decoder.decode(message):
                self._survey.frame = self._sensors.frame(stamp_s, decoded.image)
        except ImageError as error:
            self._survey.unreadable = str(error)

    def _hear_state(self, message: Any) -> None:
        self._survey.state = from_message(message, State)

    def _hear_diagnostics(self, array: Any) -> None:
        for status in array.status:
            if status.hardware_id == self._node.get_namespace():
                self._survey.diagnoses[status.name.rpartition("/")[2]] = status

    def _mismatches(self) -> Iterator[str]:
        for name in (self._survey.names[topic.name] for topic in WIRED):
            for sender in self._node.get_publishers_info_by_topic(name):
                for receiver in self._node.get_subscriptions_info_by_topic(name):
                    verdict, _ = qos_check_compatible(sender.qos_profile, receiver.qos_profile)
                    if verdict == QoSCompatibility.ERROR:
                        yield f"{receiver.node_name} cannot hear {sender.node_name} on {name}"
