"""The checks before a flight. Each fault comes with the way to mend it."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from statistics import median

from diagnostic_msgs.msg import DiagnosticStatus

from drone_autonomy.core.errors import InputError
from drone_autonomy.core.geo.camera import fitted
from drone_autonomy.core.geo.earth import distance_m
from drone_autonomy.core.pipeline import Perception
from drone_autonomy.core.rules.loading import load_rules
from drone_autonomy.core.settings import Settings
from drone_autonomy.core.settings.flight import FlightSettings
from drone_autonomy.io.messages import topics
from drone_autonomy.io.messages.sensors import CAMERA_TOPICS
from drone_autonomy.io.ros.environment import PROFILE_VARIABLE, SHARED_MEMORY_PROFILE
from drone_autonomy.onboard.supervisor import onboard_nodes
from drone_autonomy.onboard.topic_probe import TopicSamples

GPU_SIGNS = (Path("/etc/nv_tegra_release"), Path("/dev/nvidiactl"))
EARLIEST_YEAR = 2025
"""A computer with no clock battery starts in 1970, or at its image's build date."""
MAX_LAG_S = 0.5
FARTHEST_FENCE_M = 20_000
"""Another search's fence, or one with its coordinates swapped, would hold nothing back."""


@dataclass(frozen=True)
class Diagnosis:
    """The result of one check. It is a fault if it has a remedy."""

    subject: str
    detail: str
    remedy: str = ""


def check_network(settings: Settings) -> Iterator[Diagnosis]:
    """Load the model as the perception node would, which also fills the TensorRT cache."""
    try:
        perception = Perception(settings)
    except InputError as error:
        remedy = "set detector.bundle to a sound bundle, and detector.provider to one that is here"
        yield Diagnosis("model", str(error), remedy)
        return
    yield Diagnosis("model", f"{perception.bundle.name}, {perception.bundle.digest[:12]}")
    on_cpu_unasked = "cpu" in perception.provider.lower() and settings.detector.provider == "auto"
    if on_cpu_unasked and any(sign.exists() for sign in GPU_SIGNS):
        remedy = (
            "install the onnxruntime-gpu that was built for this CUDA (on a Jetson, NVIDIA's) and "
            "give a container the nvidia runtime, or set detector.provider to cpu"
        )
        yield Diagnosis("provider", "the network runs on the CPU, though there is a GPU", remedy)
    else:
        yield Diagnosis("provider", perception.provider)


def check_rules(settings: Settings) -> Diagnosis:
    try:
        book = load_rules(settings.decision)
    except InputError as error:
        return Diagnosis("rules", str(error), "mend the file that decision.rules names")
    return Diagnosis("rules", f"{len(book.rules)} rules pass their check")


def check_survey(
    survey: TopicSamples, settings: Settings, *, use_sim_time: bool
) -> Iterator[Diagnosis]:
    yield _camera(survey, settings)
    yield _quality_of_service(survey)
    yield from _telemetry(survey)
    yield from _fence(survey, settings.flight)
    yield _clock(survey, use_sim_time=use_sim_time)
    yield from (_node(survey, name) for name in onboard_nodes(settings))
    yield _operator(survey, settings)


def _camera(survey: TopicSamples, settings: Settings) -> Diagnosis:
    topic = max(CAMERA_TOPICS, key=lambda topic: len(survey.arrivals_s[topic.name])).name
    name, arrivals_s = survey.names[topic], survey.arrivals_s[topic]
    profile = f"start the camera's driver with {PROFILE_VARIABLE}={SHARED_MEMORY_PROFILE}"
    if not survey.published & {topic.name for topic in CAMERA_TOPICS}:
        remedy = "start the camera's driver, with the same ROS_DOMAIN_ID"
        if survey.other_cameras:
            remedy = (
                f"pass --image here and image:= to the launch: {', '.join(survey.other_cameras)}"
            )
        return Diagnosis("camera", f"nothing publishes {name}", remedy)
    if not arrivals_s:
        return Diagnosis("camera", f"{name} has a publisher, but no frame arrives", profile)
    if survey.frame is None:
        cause = survey.unreadable or "the video stream has had no keyframe"
        return Diagnosis("camera", cause, "set the driver to a colour, mono or thermal picture")
    height, width = survey.frame.image.shape[:2]
    gaps_s = [later - earlier for earlier, later in pairwise([*arrivals_s, survey.ended_s])]
    rate_hz = len(arrivals_s) / max(survey.ended_s - arrivals_s[0], 1.0)
    detail = f"{width}x{height} at {rate_hz:.1f} Hz on {name}"
    if max(gaps_s) > settings.decision.stale_after_s:
        remedy = f"raise its rate, or decision.stale_after_s; if frames are being lost, {profile}"
        return Diagnosis("camera", f"{detail}, with a gap of {max(gaps_s):.1f} s", remedy)
    return Diagnosis("camera", detail)


def _quality_of_service(survey: TopicSamples) -> Diagnosis:
    if not survey.mismatches:
        return Diagnosis("QoS", "every subscriber can hear its publisher")
    remedy = "make the publisher reliable (and, on authority, transient local)"
    return Diagnosis("QoS", "; ".join(survey.mismatches), remedy)


def _telemetry(survey: TopicSamples) -> Iterator[Diagnosis]:
    """Judge by what reaches a frame, since a topic can be busy with values that are no use."""
    frame = survey.frame
    connect = "set mavlink.url, or remap your autopilot bridge's topic to it"
    calibrate = "calibrate the camera at this picture's shape, and give its driver the file"
    orientation = topics.GIMBAL if survey.arrivals_s[topics.GIMBAL.name] else topics.ATTITUDE
    lens = frame and fitted(frame.camera, frame.image.shape[1], frame.image.shape[0])
    for topic, value, if_silent, if_useless in (
        (topics.CAMERA_INFO, lens, calibrate, calibrate),
        (topics.FIX, frame and frame.pose.position, connect, "wait for a GPS fix under open sky"),
        (orientation, frame and frame.pose.camera_enu, connect, "publish a unit quaternion"),
    ):
        name, count = survey.names[topic.name], len(survey.arrivals_s[topic.name])
        if not count:
            yield Diagnosis(topic.name, f"nothing on {name}: sightings get no position", if_silent)
        elif frame and value is None:
            detail = f"{name} is invalid or stale at the frame's stamp: sightings get no position"
            yield Diagnosis(topic.name, detail, if_useless)
        else:
            yield Diagnosis(topic.name, f"{count} messages")
    # On the ground a height is zero or out of range, so only its presence can be checked.
    height = topics.HEIGHT_AGL.name
    if count := len(survey.arrivals_s[height]):
        yield Diagnosis(height, f"{count} messages")
    else:
        yield Diagnosis(
            height, f"nothing on {survey.names[height]}: sightings get no position", connect
        )


def _fence(survey: TopicSamples, flight: FlightSettings) -> Iterator[Diagnosis]:
    if flight.corners and survey.frame and (position := survey.frame.pose.position):
        nearest_m = min(distance_m(position, corner) for corner in flight.corners)
        remedy = "set flight.fence_deg for this search, with each latitude before its longitude"
        detail = f"its nearest corner is {nearest_m / 1000:.1f} km away"
        yield Diagnosis("fence", detail, remedy if nearest_m > FARTHEST_FENCE_M else "")


def _clock(survey: TopicSamples, *, use_sim_time: bool) -> Diagnosis:
    if use_sim_time and not survey.has_clock_topic:
        return Diagnosis("clock", "nothing publishes /clock", "start the simulator or the bag")
    if (year := time.gmtime().tm_year) < EARLIEST_YEAR:
        return Diagnosis(
            "clock", f"the year is {year}", "set the time with chrony, from GPS or NTP"
        )
    lags_s = {topic: median(lags_s) for topic, lags_s in survey.lags_s.items()}
    if not lags_s:
        return Diagnosis("clock", "the date is plausible; there are no stamps to compare")
    topic = max(lags_s, key=lambda topic: abs(lags_s[topic]))
    if abs(lags_s[topic]) <= MAX_LAG_S:
        return Diagnosis(
            "clock", f"stamps are within {abs(lags_s[topic]) * 1000:.0f} ms of the clock"
        )
    remedy = "have its driver stamp with ROS time, and keep all computers in step with chrony"
    if survey.has_clock_topic and not use_sim_time:
        remedy = (
            "/clock is published: pass --use-sim-time here and use_sim_time:=true to the launch"
        )
    side = "behind" if lags_s[topic] > 0 else "ahead of"
    detail = f"stamps on {survey.names[topic]} are {abs(lags_s[topic]):.1f} s {side} the clock"
    return Diagnosis("clock", detail, remedy)


def _node(survey: TopicSamples, name: str) -> Diagnosis:
    status = survey.diagnoses.get(name)
    if status is None:
        remedy = "launch autonomy.launch.py, with this namespace and ROS_DOMAIN_ID"
        return Diagnosis(name, "the node is not running", remedy)
    if status.level == DiagnosticStatus.ERROR:
        remedy = {
            "perception": "mend the camera",
            "decision": "free some space in recorder.folder, and make it writable",
            "mavlink": "check the cable, mavlink.url, mavlink.baud, and the autopilot's GPS",
        }[name]
        return Diagnosis(name, status.message, remedy)
    return Diagnosis(name, "running" if status.level == DiagnosticStatus.OK else status.message)


def _operator(survey: TopicSamples, settings: Settings) -> Diagnosis:
    if survey.state and survey.state.operator_connected:
        return Diagnosis("operator", "a console is open")
    remedy = "run `drone-autonomy console` with the same ROS_DOMAIN_ID, and open its page"
    if settings.ros.discovery == "localhost":
        remedy += "; from another computer, both ends need ros.discovery=network"
    return Diagnosis("operator", "no operator is connected, so nobody will see an alert", remedy)
