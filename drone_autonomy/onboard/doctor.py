"""The checks before a flight. Each fault comes with the way to mend it."""

import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from diagnostic_msgs.msg import DiagnosticStatus

from drone_autonomy.core.errors import InputError
from drone_autonomy.core.geo.earth import distance_m
from drone_autonomy.core.geo.terrain import terrain_of
from drone_autonomy.core.pipeline import Perception
from drone_autonomy.core.rules.loading import load_rules
from drone_autonomy.core.settings import Settings
from drone_autonomy.core.settings.geo import GeoSettings
from drone_autonomy.core.settings.radio import RadioSettings
from drone_autonomy.core.types.geometry import LatLon
from drone_autonomy.io.messages import topics
from drone_autonomy.io.radio.keys import tls_context
from drone_autonomy.onboard.cameras import CameraWiring, cameras_of
from drone_autonomy.onboard.doctor_inputs import CONNECT, Diagnosis, check_camera, check_input
from drone_autonomy.onboard.supervisor import onboard_nodes
from drone_autonomy.onboard.topic_probe import TopicSamples

GPU_SIGNS = (Path("/etc/nv_tegra_release"), Path("/dev/nvidiactl"))
EARLIEST_YEAR = 2025
"""A computer with no clock battery starts in 1970, or at its image's build date."""
MAX_LAG_S = 0.5
FARTHEST_FENCE_M = 20_000
"""Another search's fence, or one with its coordinates swapped, would hold nothing back."""
FARTHEST_TAKEOFF_M = 200
_NODE_REMEDIES = {
    "camera": "check the camera's power, its cable and its address",
    "perception": "mend the camera",
    "decision": "free some space in recorder.folder, and make it writable",
    "gateway": "start the console, check the radio and radio.station, and give both ends one key",
    "mavlink": "check the cable, mavlink.url, mavlink.baud, and the autopilot's GPS",
}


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


def check_terrain(geo: GeoSettings) -> Diagnosis:
    try:
        terrain = terrain_of(geo)
    except InputError as error:
        return Diagnosis("terrain", str(error), "make geo.terrain with `drone-autonomy terrain`")
    if terrain is None:
        return Diagnosis(
            "terrain", f"none: radii allow for a slope of {geo.max_slope_deg:g} degrees"
        )
    return Diagnosis("terrain", f"{geo.terrain}, in cells of {terrain.cell_m:.0f} m")


def check_key(radio: RadioSettings) -> Diagnosis:
    try:
        tls_context(radio, station=False)
    except InputError as error:
        return Diagnosis("radio key", str(error), "copy the station's key to radio.key")
    return Diagnosis("radio key", radio.key)


def check_survey(
    survey: TopicSamples, settings: Settings, wiring: CameraWiring, *, use_sim_time: bool
) -> Iterator[Diagnosis]:
    for camera in cameras_of(settings):
        yield from check_camera(survey, camera, wiring, settings.decision.stale_after_s)
    yield _quality_of_service(survey)
    yield from _telemetry(survey)
    if (frame := next(iter(survey.frames.values()), None)) and frame.pose.position:
        yield from _whereabouts(frame.pose.position, settings)
    yield _clock(survey, use_sim_time=use_sim_time)
    yield from (_node(survey, name) for name in (*wiring.nodes, *onboard_nodes(settings)))
    yield _operator(survey)


def _quality_of_service(survey: TopicSamples) -> Diagnosis:
    if not survey.mismatches:
        return Diagnosis("QoS", "every subscriber can hear its publisher")
    remedy = "make the publisher reliable (and, on authority, transient local)"
    return Diagnosis("QoS", "; ".join(survey.mismatches), remedy)


def _telemetry(survey: TopicSamples) -> Iterator[Diagnosis]:
    """Judge by what reaches a frame, since a topic can be busy with values that are no use."""
    is_fixed = all(frame.pose.position for frame in survey.frames.values())
    yield check_input(survey, topics.FIX, CONNECT, "" if is_fixed else "wait for a GPS fix")
    # On the ground a height is zero or out of range, so only its presence can be checked.
    height = topics.HEIGHTS if survey.arrivals_s[topics.HEIGHTS.name] else topics.HEIGHT_AGL
    yield check_input(survey, height, CONNECT)


def _whereabouts(position: LatLon, settings: Settings) -> Iterator[Diagnosis]:
    """Find the fence, terrain and launch point that were left over from another search."""
    for subject, points, setting in (
        ("fence", settings.flight.corners, "flight.fence_deg"),
        ("takeoff", [settings.geo.takeoff_position], "geo.takeoff"),
    ):
        if distances_m := [distance_m(position, point) for point in points if point]:
            farthest_m = FARTHEST_FENCE_M if subject == "fence" else FARTHEST_TAKEOFF_M
            remedy = f"set {setting} for this search, with each latitude before its longitude"
            detail = f"it is {min(distances_m) / 1000:.1f} km away"
            yield Diagnosis(subject, detail, remedy if min(distances_m) > farthest_m else "")
    if (terrain := terrain_of(settings.geo)) and terrain.height_m(position) is None:
        remedy = "set geo.terrain to one that covers this search and its launch point"
        yield Diagnosis("terrain", "it has no height for where the drone is", remedy)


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
    status, subject = survey.diagnoses.get(name), "camera node" if name == "camera" else name
    if status is None:
        remedy = "launch autonomy.launch.py, with this namespace and ROS_DOMAIN_ID"
        return Diagnosis(subject, "the node is not running", remedy)
    if status.level == DiagnosticStatus.OK:
        return Diagnosis(subject, "running")
    is_fault = status.level == DiagnosticStatus.ERROR or name in {"gateway", "decision"}
    return Diagnosis(subject, status.message, _NODE_REMEDIES[name] if is_fault else "")


def _operator(survey: TopicSamples) -> Diagnosis:
    if survey.state and survey.state.operator_connected:
        return Diagnosis("operator", "a console is open")
    remedy = "run `drone-autonomy console` on the station, and open its page"
    return Diagnosis("operator", "no operator is connected, so nobody will see an alert", remedy)
