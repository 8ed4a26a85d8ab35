"""Every topic, with its type and how it is delivered. Names are relative to a drone's namespace.

Each one's docstring is its row in `docs/topics.md`, under the heading that its first word names.
"""

import re
from dataclasses import dataclass, replace
from typing import Any

from drone_autonomy.core.errors import InputError
from drone_autonomy.core.types.decisions import (
    Alert,
    Authority,
    Decision,
    FlightCommand,
    State,
    Supervision,
)
from drone_autonomy.core.types.frames import Context, HeightReport
from drone_autonomy.core.types.looks import Look
from drone_autonomy.core.types.observations import Observation
from drone_autonomy.io.messages.convert import type_name
from drone_autonomy.io.messages.records import DecisionInput, DecisionStart, ReliabilityStamped


@dataclass(frozen=True)
class QoS:
    """A quality of service, in terms that need no ROS."""

    depth: int
    reliable: bool = True
    latched: bool = False


NEWEST = QoS(depth=1, reliable=False)
"""A best-effort subscriber hears both kinds of publisher; a reliable one hears only its own."""
SENSOR = QoS(depth=10, reliable=False)
STREAM = QoS(depth=10)
LATCHED = QoS(depth=1, latched=True)


@dataclass(frozen=True)
class Topic:
    """A topic. `value` is the class that its messages stand for, if they are the project's own."""

    name: str
    type: str
    qos: QoS = STREAM
    value: Any = None

    def as_messages(self) -> "Topic":
        """Give the topic for a subscriber that wants its messages unconverted."""
        return replace(self, value=None)


def _carrying(value: type, name: str, qos: QoS = STREAM) -> Topic:
    return Topic(name, type_name(value), qos, value)


IMAGE = Topic("image", "sensor_msgs/msg/Image", QoS(depth=3, reliable=False))
"""In: The camera. It is preferred to the next while both arrive. A second camera's topics, and its
overlay, are under `second/`."""
IMAGE_COMPRESSED = Topic("image/compressed", "sensor_msgs/msg/CompressedImage", SENSOR)
"""In: The camera as JPEG, PNG, H.264 or H.265."""
CAMERA_INFO = Topic("camera_info", "sensor_msgs/msg/CameraInfo", NEWEST)
"""In: The lens. With the next four, it gives ground positions."""
FIX = Topic("fix", "sensor_msgs/msg/NavSatFix", SENSOR)
"""In: The aircraft's position."""
ATTITUDE = Topic("attitude", "sensor_msgs/msg/Imu", SENSOR)
"""In: The airframe in ENU."""
GIMBAL = Topic("gimbal", "geometry_msgs/msg/QuaternionStamped", SENSOR)
"""In: The camera in ENU. Without it or `geo.mount_pitch_deg`, there is no place."""
HEIGHT_AGL = Topic("height_agl", "sensor_msgs/msg/Range", SENSOR)
"""In: The height above the ground."""
HEIGHTS = _carrying(HeightReport, "heights", SENSOR)
"""In: Heights with their datums, and the launch point. It is preferred to `height_agl`."""
CONTEXT = _carrying(Context, "context")
"""In: Reported conditions, such as snow."""
SUPERVISION = _carrying(Supervision, "supervision", QoS(depth=1))
"""In: The ground station's heartbeat and orders."""
AUTHORITY = _carrying(Authority, "authority", LATCHED)
"""In: Whether the pilot has taken over."""

DETECTIONS = _carrying(Observation, "detections")
"""Out: Each frame's detections and sightings."""
DETECTIONS_2D = Topic("detections_2d", "vision_msgs/msg/Detection2DArray")
"""Out: Each frame's detections, where vision_msgs is installed."""
RELIABILITY = _carrying(ReliabilityStamped, "reliability")
"""Out: Each frame's judgement."""
CAMERA_FAULT = Topic("camera_fault", "std_msgs/msg/String", QoS(depth=1))
"""Internal: Why perception has no frame."""
STATE = _carrying(State, "state", LATCHED)
"""Out: On a change, and at least twice a second."""
DECISIONS = _carrying(Decision, "decisions", QoS(depth=100))
"""Out: When a rule fires."""
ALERTS = _carrying(Alert, "alerts", QoS(depth=10, latched=True))
"""Out: When one is raised or revised. Only a few are latched, because on a slow link news waits
behind them. The rest are resent."""
LOOKS = _carrying(Look, "looks", QoS(depth=60, latched=True))
"""Out: Once a second, for the search map."""
FLIGHT_COMMAND = _carrying(FlightCommand, "flight_command")
"""Out: With each frame and each `state`. Never while the pilot flies."""
OVERLAY = Topic("overlay/compressed", "sensor_msgs/msg/CompressedImage", QoS(depth=1))
"""Out: The picture with its boxes, at `ros.overlay_rate_hz` while it has a subscriber."""
THUMBNAIL = Topic("thumbnail/compressed", "sensor_msgs/msg/CompressedImage", NEWEST)
"""Internal: A small overlay, on its way to `downlink/compressed`."""
DOWNLINK = Topic("downlink/compressed", "sensor_msgs/msg/CompressedImage", NEWEST)
"""Out: A small overlay for a slow radio link, held back while an alert is on its way."""
KEPT_FRAMES = Topic("recorder/compressed", "sensor_msgs/msg/CompressedImage", QoS(depth=2))
"""Internal: The frames that the flight recorder keeps."""
DIAGNOSTICS = Topic("/diagnostics", "diagnostic_msgs/msg/DiagnosticArray")
"""Out: Once a second: provider, frames received, skipped and unreadable, and recording."""

DECISION_START = _carrying(DecisionStart, "decision_start")
"""Recorded: The format version, every setting, the rule file's text and the restored alerts."""
DECISION_INPUTS = _carrying(DecisionInput, "decision_inputs")
"""Recorded: Each observation, answer, order and tick, with the time that the rules were given."""

ANSWER_ALERT = "answer_alert"
"""Service: The operator's answer: confirm, reject, more imagery or release."""
ENABLE_FLIGHT = "enable_flight"
"""Service: Lets the drone command its autopilot, or stops it."""


def camera_remappings(image: str) -> list[tuple[str, str]]:
    """Map the camera's three topics to where image_transport puts them for `image`."""
    check_name(image, "topic")
    image = image.removesuffix("/compressed")
    camera, slash, _ = image.rpartition("/")
    return [
        (IMAGE.name, image),
        (IMAGE_COMPRESSED.name, f"{image}/compressed"),
        (CAMERA_INFO.name, f"{camera}{slash}camera_info"),
    ]


def check_name(name: str, kind: str) -> None:
    if not re.fullmatch(r"/?[A-Za-z_]\w*(/[A-Za-z_]\w*)*", name, re.ASCII):
        raise InputError(f"'{name}' is not a ROS {kind}: use letters, digits and _, a letter first")
