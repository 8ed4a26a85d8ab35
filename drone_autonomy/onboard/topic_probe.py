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
from drone_autonomy.io.ros.environment import IMAGE_RECEIVER_PROFILE, loopback_only
from drone_autonomy.io.ros.spinner import Spinner
from drone_autonomy.onboard.cameras import AircraftCamera, CameraWiring, cameras_of

OF_A_CAMERA = (*CAMERA_TOPICS, topics.CAMERA_INFO)
TELEMETRY = [each for each in SENSOR_TOPICS if each not in (topics.CONTEXT, topics.CAMERA_INFO)]
UNSTAMPED = (topics.CONTEXT, topics.SUPERVISION, topics.AUTHORITY, topics.FLIGHT_COMMAND)


@dataclass
class TopicSamples:
    """What was heard. Topics go by their names in `messages.topics`."""

    names: dict[str, str] = field(default_factory=dict)
    """Each topic's name on the ROS graph."""
    published: set[str] = field(default_factory=set)
    arrivals_s: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    lags_s: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    """How far each stamp was behind the clock."""
    frames: dict[str, Frame] = field(default_factory=dict)
    """Each camera's last picture, by its name, with the telemetry that perception would give it."""
    unreadable: dict[str, str] = field(default_factory=dict)
    other_cameras: list[str] = field(default_factory=list)
    mismatches: list[str] = field(default_factory=list)
    """Connections that their qualities of service forbid."""
    has_clock_topic: bool = False
    ended_s: float = 0.0
    state: State | None = None
    diagnoses: dict[str, Any] = field(default_factory=dict)
    """Each node's DiagnosticStatus, by its name without the namespace."""


def take_survey(
    settings: Settings,
    namespace: str,
    wiring: CameraWiring,
    duration_s: float,
    *,
    use_sim_time: bool,
) -> TopicSamples:
    arguments = ["--ros-args", "-p", f"use_sim_time:={use_sim_time}"]
    if namespace.strip("/"):
        topics.check_name(namespace, "namespace")
    if settings.ros.discovery == "localhost":
        os.environ.update(loopback_only(IMAGE_RECEIVER_PROFILE))
    rclpy.init(args=arguments, signal_handler_options=SignalHandlerOptions.NO)
    node = rclpy.create_node("doctor", namespace=f"/{namespace.strip('/')}")
    try:
        return _Listener(node, settings, dict(wiring.remappings)).listen(duration_s)
    finally:
        node.destroy_node()
        rclpy.shutdown()


class _Listener:
    def __init__(self, node: Any, settings: Settings, remappings: Mapping[str, str]) -> None:
        self._node = node
        self._survey = TopicSamples()
        cameras = cameras_of(settings)
        self._sensors = {camera: Sensors(camera.geo) for camera in cameras}
        own = [camera.topic(topic) for camera in cameras for topic in OF_A_CAMERA]
        self._wired = [*own, *TELEMETRY, *UNSTAMPED]
        for topic in (*self._wired, topics.STATE, topics.DIAGNOSTICS):
            name = node.resolve_topic_name(remappings.get(topic.name, topic.name))
            self._survey.names[topic.name] = name
        for camera in cameras:
            decoder = ImageDecoder(self._survey.names[camera.topic(topics.IMAGE).name])
            for topic in map(camera.topic, CAMERA_TOPICS):
                self._subscribe(topic, partial(self._on_picture, camera, topic, decoder))
            self._subscribe(camera.topic(topics.CAMERA_INFO), partial(self._on_lens, camera))
        for topic in TELEMETRY:
            self._subscribe(topic, partial(self._on_telemetry, topic))
        self._subscribe(topics.STATE, self._on_state)
        self._subscribe(topics.DIAGNOSTICS, self._on_diagnostics)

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

    def _note(self, topic: Topic, message: Any, delay_s: float = 0.0) -> float:
        """Note a message's arrival, and give its stamp."""
        now_s = int(self._node.get_clock().now().nanoseconds) / NS_PER_S
        stamp_s = seconds(message.header.stamp) or now_s
        self._survey.arrivals_s[topic.name].append(time.monotonic())
        lag_s = now_s - stamp_s
        self._survey.lags_s[topic.name].append(lag_s - min(max(lag_s, 0), delay_s))
        return stamp_s

    def _on_picture(
        self, camera: AircraftCamera, topic: Topic, decoder: ImageDecoder, message: Any
    ) -> None:
        stamp_s = self._note(topic, message, camera.delay_s * camera.settings.is_stream)
        try:
            for decoded in decoder.decode(message):
                frame = self._sensors[camera].frame(stamp_s, decoded.image)
                self._survey.frames[camera.name] = frame
        except ImageError as error:
            self._survey.unreadable[camera.name] = str(error)

    def _on_lens(self, camera: AircraftCamera, message: Any) -> None:
        self._survey.arrivals_s[camera.topic(topics.CAMERA_INFO).name].append(time.monotonic())
        self._sensors[camera].add(topics.CAMERA_INFO, message, 0.0)

    def _on_telemetry(self, topic: Topic, message: Any) -> None:
        stamp_s = self._note(topic, message)
        for camera, sensors in self._sensors.items():
            if topic not in camera.unrelated:
                sensors.add(topic, message, stamp_s)

    def _on_state(self, message: Any) -> None:
        self._survey.state = from_message(message, State)

    def _on_diagnostics(self, array: Any) -> None:
        for status in array.status:
            if status.hardware_id == self._node.get_namespace():
                self._survey.diagnoses[status.name.rpartition("/")[2]] = status

    def _mismatches(self) -> Iterator[str]:
        for name in (self._survey.names[topic.name] for topic in self._wired):
            for sender in self._node.get_publishers_info_by_topic(name):
                for receiver in self._node.get_subscriptions_info_by_topic(name):
                    verdict, _ = qos_check_compatible(sender.qos_profile, receiver.qos_profile)
                    if verdict == QoSCompatibility.ERROR:
                        yield f"{receiver.node_name} cannot hear {sender.node_name} on {name}"
