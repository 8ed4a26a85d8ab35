"""Every topic, with its type and how it is delivered. Names are relative to a drone's namespace."""

import re
from dataclasses import dataclass, replace
from typing import Any

from drone_autonomy.errors import InputError
from drone_autonomy.messages.convert import type_name
from drone_autonomy.messages.records import DecisionInput, DecisionStart, ReliabilityStamped
from drone_autonomy.values.decisions import (
    Alert,
    Authority,
    Decision,
    FlightCommand,
    State,
    Supervision,
)
from drone_autonomy.values.frames import Context
from drone_autonomy.values.observations import Look, Observation


@dataclass(frozen=True)
class Delivery:
    """A quality of service, in terms that need no ROS."""

    depth: int
    reliable: bool = True
    latched: bool = False


NEWEST = Delivery(depth=1, reliable=False)
"""A best-effort subscriber hears both kinds of publisher; a reliable one hears only its own."""
SENSOR = Delivery(depth=10, reliable=False)
STREAM = Delivery(depth=10)
LATCHED = Delivery(depth=1, latched=True)


@dataclass(frozen=True)
class Topic:
    """A topic. `value` is the class that its messages stand for, if they are the project's own."""

    name: str
    type: str
    delivery: Delivery = STREAM
    value: Any = None

    def as_messages(self) -> "Topic":
        """Give the topic for a subscriber that wants its messages unconverted."""
        return replace(self, value=None)


def _carrying(value: type, name: str, delivery: Delivery = STREAM) -> Topic:
    return Topic(name, type_name(value), delivery, value)


IMAGE = Topic("image", "sensor_msgs/msg/Image", Delivery(depth=3, reliable=False))
IMAGE_COMPRESSED = Topic("image/compressed", "sensor_msgs/msg/CompressedImage", SENSOR)
CAMERA_INFO = Topic("camera_info", "sensor_msgs/msg/CameraInfo", NEWEST)
FIX = Topic("fix", "sensor_msgs/msg/NavSatFix", SENSOR)
ATTITUDE = Topic("attitude", "sensor_msgs/msg/Imu", SENSOR)
GIMBAL = Topic("gimbal", "geometry_msgs/msg/QuaternionStamped", SENSOR)
HEIGHT_AGL = Topic("height_agl", "sensor_msgs/msg/Range", SENSOR)
CONTEXT = _carrying(Context, "context")
SUPERVISION = _carrying(Supervision, "supervision", Delivery(depth=1))
AUTHORITY = _carrying(Authority, "authority", LATCHED)

DETECTIONS = _carrying(Observation, "detections")
DETECTIONS_2D = Topic("detections_2d", "vision_msgs/msg/Detection2DArray")
RELIABILITY = _carrying(ReliabilityStamped, "reliability")
CAMERA_FAULT = Topic("camera_fault", "std_msgs/msg/String", Delivery(depth=1))
STATE = _carrying(State, "state", LATCHED)
DECISIONS = _carrying(Decision, "decisions", Delivery(depth=100))
ALERTS = _carrying(Alert, "alerts", Delivery(depth=10, latched=True))
"""Shallow, because on a slow link news waits behind all that is latched. The rest is resent."""
LOOKS = _carrying(Look, "looks", Delivery(depth=60, latched=True))
FLIGHT_COMMAND = _carrying(FlightCommand, "flight_command")
OVERLAY = Topic("overlay/compressed", "sensor_msgs/msg/CompressedImage", Delivery(depth=1))
THUMBNAIL = Topic("thumbnail/compressed", "sensor_msgs/msg/CompressedImage", NEWEST)
DOWNLINK = Topic("downlink/compressed", "sensor_msgs/msg/CompressedImage", NEWEST)
"""The thumbnails, held back while an alert is on its way, for a slow radio link."""
KEPT_FRAMES = Topic("recorder/compressed", "sensor_msgs/msg/CompressedImage", Delivery(depth=2))
DIAGNOSTICS = Topic("/diagnostics", "diagnostic_msgs/msg/DiagnosticArray")

# These two are found only in flight recordings.
DECISION_START = _carrying(DecisionStart, "decision_start")
DECISION_INPUTS = _carrying(DecisionInput, "decision_inputs")

ANSWER_ALERT = "answer_alert"
"""A service of type `drone_autonomy_msgs/srv/AnswerAlert`."""
ENABLE_FLIGHT = "enable_flight"
"""A service of type `drone_autonomy_msgs/srv/EnableFlight`."""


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
