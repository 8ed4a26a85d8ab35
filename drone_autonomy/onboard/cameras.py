"""The aircraft's one or two cameras: their topics, and what `--image` means for the nodes."""

from dataclasses import dataclass, field, replace

from drone_autonomy.core.settings import Settings
from drone_autonomy.core.settings.camera import CameraSettings
from drone_autonomy.core.settings.geo import GeoSettings
from drone_autonomy.io.messages import topics
from drone_autonomy.io.messages.topics import QoS, Topic
from drone_autonomy.io.streams.address import Stream, is_stream

STREAM_FAULT = Topic("stream_fault", "std_msgs/msg/String", QoS(depth=1))
"""Why the camera node has no frame to publish."""
USUAL_DELAY_S = 0.2
UNMEASURED_DELAY_SIGMA_S = 0.25
SECOND = "second/"
"""Comes before the name of each of the second camera's topics."""
_SECTIONS = {"": "camera", SECOND: "second_camera"}
_STREAM_VARIABLES = {"": "DRONE_AUTONOMY_STREAM", SECOND: "DRONE_AUTONOMY_SECOND_STREAM"}
"""An address goes by the environment, since parameters and command lines are logged."""


@dataclass(frozen=True)
class AircraftCamera:
    """One camera, as the nodes know it."""

    name: str
    """The first has none."""
    prefix: str
    settings: CameraSettings
    geo: GeoSettings
    """With this camera's mount."""
    unrelated: tuple[Topic, ...] = ()
    """Telemetry that does not tell where this camera points."""

    @property
    def stream_variable(self) -> str:
        return _STREAM_VARIABLES[self.prefix]

    @property
    def delay_s(self) -> float:
        return USUAL_DELAY_S if self.settings.delay_s is None else self.settings.delay_s

    @property
    def section(self) -> str:
        return _SECTIONS[self.prefix]

    def topic(self, topic: Topic) -> Topic:
        return replace(topic, name=self.prefix + topic.name) if self.prefix else topic

    def named(self, fault: str) -> str:
        return f"{self.name} camera: {fault}" if self.name and fault else fault


def cameras_of(settings: Settings) -> list[AircraftCamera]:
    first = AircraftCamera("", "", settings.camera, _timed(settings.geo, settings.camera))
    own = settings.second_camera
    if not own.enabled:
        return [first]
    second = AircraftCamera(own.name, SECOND, own, _timed(settings.geo, own))
    if own.aligned:
        return [first, second]
    if own.mount_pitch_deg is None:
        return [first, replace(second, unrelated=(topics.GIMBAL, topics.ATTITUDE))]
    mount = own.model_dump(include={"mount_pitch_deg", "mount_yaw_deg", "mount_roll_deg"})
    geo = second.geo.model_copy(update=mount)
    return [first, replace(second, geo=geo, unrelated=(topics.GIMBAL,))]


def _timed(geo: GeoSettings, camera: CameraSettings) -> GeoSettings:
    if not camera.is_stream or camera.delay_s is not None:
        return geo
    sigma_s = max(geo.timing_sigma_s, UNMEASURED_DELAY_SIGMA_S)
    return geo.model_copy(update={"timing_sigma_s": sigma_s})


@dataclass
class CameraWiring:
    """What the nodes must be started with, for cameras that are each a topic or a stream."""

    remappings: list[tuple[str, str]] = field(default_factory=list)
    streams: dict[str, Stream] = field(default_factory=dict)
    """By their cameras' prefixes."""
    overrides: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, image: str, second_image: str = "") -> "CameraWiring":
        wiring = cls(overrides=["second_camera.enabled=true"] if second_image else [])
        for prefix, given in {
            "": image,
            **({SECOND: second_image} if second_image else {}),
        }.items():
            if is_stream(given):
                wiring.streams[prefix] = Stream.parse(given)
                wiring.overrides.append(f"{_SECTIONS[prefix]}.is_stream=true")
            else:
                pairs = topics.camera_remappings(given)
                wiring.remappings += [(prefix + name, source) for name, source in pairs]
        return wiring

    @property
    def nodes(self) -> list[str]:
        """The nodes that are needed beside those that always fly."""
        return ["camera"] if self.streams else []

    @property
    def environment(self) -> dict[str, str]:
        urls = {prefix: stream.url for prefix, stream in self.streams.items()}
        return {name: urls.get(prefix, "") for prefix, name in _STREAM_VARIABLES.items()}
