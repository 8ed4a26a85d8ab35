"""The checks of each camera before a flight: its pictures, its lens and where it points."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from drone_autonomy.core.geo.camera import fitted
from drone_autonomy.io.messages import topics
from drone_autonomy.io.messages.sensors import CAMERA_TOPICS
from drone_autonomy.io.messages.topics import Topic
from drone_autonomy.io.ros.environment import PROFILE_VARIABLE, SHARED_MEMORY_PROFILE
from drone_autonomy.onboard.cameras import AircraftCamera, CameraWiring
from drone_autonomy.onboard.topic_probe import TopicSamples

CONNECT = "set mavlink.url, or remap your autopilot bridge's topic to it"
_NO_PLACE = "sightings get no position"


@dataclass(frozen=True)
class Diagnosis:
    """The result of one check. It is a fault if it has a remedy."""

    subject: str
    detail: str
    remedy: str = ""


def check_input(
    survey: TopicSamples, topic: Topic, if_silent: str, unusable: str = ""
) -> Diagnosis:
    """Check a topic that places need. `unusable` is the remedy if its values reach no frame."""
    name, count = survey.names[topic.name], len(survey.arrivals_s[topic.name])
    if not count:
        return Diagnosis(topic.name, f"nothing on {name}: {_NO_PLACE}", if_silent)
    if unusable:
        detail = f"{name} is invalid or stale at the frame's stamp: {_NO_PLACE}"
        return Diagnosis(topic.name, detail, unusable)
    return Diagnosis(topic.name, f"{count} messages")


def check_camera(
    survey: TopicSamples, camera: AircraftCamera, wiring: CameraWiring, stale_after_s: float
) -> Iterator[Diagnosis]:
    subject, frame = f"{camera.name} camera".strip(), survey.frames.get(camera.name)
    calibrate = "calibrate the camera at this picture's shape, and give its driver the file"
    if stream := wiring.streams.get(camera.prefix):
        section = camera.section
        calibrate = (
            f"set {section}.calibration for this picture's shape, or {section}.horizontal_fov_deg"
        )
    if stream and not frame:
        remedy = "start the nodes with this address; the camera node's line says what it meets"
        yield Diagnosis(subject, f"no frame comes from {stream}", remedy)
    else:
        yield Diagnosis(subject, *_pictures(survey, camera, stale_after_s))
    has_lens = not frame or fitted(frame.camera, frame.image.shape[1], frame.image.shape[0])
    lens = camera.topic(topics.CAMERA_INFO)
    yield check_input(survey, lens, calibrate, "" if has_lens else calibrate)
    yield _mount(survey, camera)


def _pictures(
    survey: TopicSamples, camera: AircraftCamera, stale_after_s: float
) -> tuple[str, str]:
    """Give the finding, and its remedy if it is a fault."""
    own = [camera.topic(topic).name for topic in CAMERA_TOPICS]
    topic = max(own, key=lambda topic: len(survey.arrivals_s[topic]))
    name, arrivals_s = survey.names[topic], survey.arrivals_s[topic]
    profile = f"start the camera's driver with {PROFILE_VARIABLE}={SHARED_MEMORY_PROFILE}"
    if survey.published.isdisjoint(own):
        remedy = "start the camera's driver, with the same ROS_DOMAIN_ID"
        if others := ", ".join(survey.other_cameras):
            remedy = f"pass --image here and image:= to the launch: {others}"
        return f"nothing publishes {name}", remedy
    if not arrivals_s:
        return f"{name} has a publisher, but no frame arrives", profile
    if (frame := survey.frames.get(camera.name)) is None:
        cause = survey.unreadable.get(camera.name, "the video stream has had no keyframe")
        return cause, "set the driver to a colour, mono or thermal picture"
    height, width = frame.image.shape[:2]
    gap_s = max(later - earlier for earlier, later in pairwise([*arrivals_s, survey.ended_s]))
    rate_hz = len(arrivals_s) / max(survey.ended_s - arrivals_s[0], 1.0)
    detail = f"{width}x{height} at {rate_hz:.1f} Hz on {name}"
    if gap_s > stale_after_s:
        remedy = f"raise its rate, or decision.stale_after_s; if frames are being lost, {profile}"
        return f"{detail}, with a gap of {gap_s:.1f} s", remedy
    return detail, ""


def _mount(survey: TopicSamples, camera: AircraftCamera) -> Diagnosis:
    subject, frame = f"{camera.name} mount".strip(), survey.frames.get(camera.name)
    if topics.ATTITUDE in camera.unrelated:
        remedy = "set second_camera.aligned, or second_camera.mount_pitch_deg"
        return Diagnosis(subject, f"where the camera points is not known: {_NO_PLACE}", remedy)
    on_gimbal = survey.arrivals_s[topics.GIMBAL.name] and topics.GIMBAL not in camera.unrelated
    if not on_gimbal and camera.geo.mount_pitch_deg is None:
        remedy = "set geo.mount_pitch_deg for a fixed camera, or connect the gimbal's angles"
        return Diagnosis(subject, f"no gimbal is heard and no mount is set: {_NO_PLACE}", remedy)
    unusable = "publish a unit quaternion" if frame and not frame.pose.camera_enu else ""
    found = check_input(survey, topics.GIMBAL if on_gimbal else topics.ATTITUDE, CONNECT, unusable)
    mount = "on the gimbal" if on_gimbal else f"fixed at a pitch of {camera.geo.mount_pitch_deg:g}"
    return Diagnosis(subject, found.detail if found.remedy else mount, found.remedy)
