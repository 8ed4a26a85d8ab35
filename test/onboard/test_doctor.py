import subprocess
import sys
import time
from collections import defaultdict
from dataclasses import replace

import numpy as np
import pytest
from sensor_msgs.msg import CameraInfo

from drone_autonomy.core.geo.rotation import from_compass
from drone_autonomy.core.geo.terrain import Terrain
from drone_autonomy.core.pipeline import Perception
from drone_autonomy.core.settings import Settings
from drone_autonomy.core.settings.loading import load_settings
from drone_autonomy.core.types.decisions import Supervision
from drone_autonomy.core.types.frames import Frame, Pose
from drone_autonomy.core.types.geometry import LatLon
from drone_autonomy.io.messages import topics
from drone_autonomy.io.ros.dialect import RCLPY
from drone_autonomy.onboard.cameras import CameraWiring
from drone_autonomy.onboard.doctor import (
    check_key,
    check_network,
    check_rules,
    check_survey,
    check_terrain,
)
from drone_autonomy.onboard.flight.vehicle_state import Attitude, Fix
from drone_autonomy.onboard.mavlink_telemetry import TelemetryPublishers
from drone_autonomy.onboard.topic_probe import TopicSamples
from test.nodes import image_message, repeating
from test.onboard.flight.autopilot import HOME
from test.waiting import wait_for

PATIENT = "decision.stale_after_s=30", "decision.operator_timeout_s=60", "detector.provider=cpu"
PATIENT += ("geo.mount_pitch_deg=-90",)
AT_HOME = Frame(3.0, np.zeros((4, 6, 3), np.uint8), pose=Pose(HOME))


@pytest.fixture
def report_with(radio):
    """Run it until it has heard enough, which on a busy machine can take a second try."""
    command = [sys.executable, "-m", "drone_autonomy", "doctor", "--namespace=drone_1"]
    command += ["--seconds=3", *(f"--set={setting}" for setting in (*PATIENT, *radio))]

    def attempt(lines):
        run = subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)
        return run if all(line in " ".join(run.stdout.split()) for line in lines) else None

    return lambda *lines: wait_for(lambda: attempt(lines))


def findings(*overrides, images=("image",), heard=(), frames=None):
    """Judge a made-up survey, in which the topics `heard` came each second."""
    survey = TopicSamples(defaultdict(str), set(heard), frames=frames or {}, ended_s=3.5)
    survey.arrivals_s.update({name: [1.0, 2.0, 3.0] for name in heard})
    wiring = CameraWiring.of(*images)
    settings = load_settings(None, [*wiring.overrides, *overrides])
    checks = check_survey(survey, settings, wiring, use_sim_time=False)
    return {each.subject: each for each in checks}


def sensors(drone, camera=topics.IMAGE, lag_s=0.0, position=HOME):
    """Give a function that publishes one of everything."""
    telemetry, rng = TelemetryPublishers(drone), np.random.default_rng(0)
    show, describe, supervise = map(
        drone.advertise, (camera, topics.CAMERA_INFO, topics.SUPERVISION)
    )
    k = [300.0, 0.0, 160.0, 0.0, 300.0, 120.0, 0.0, 0.0, 1.0]

    def publish():
        stamp_s = time.time() - lag_s
        telemetry.publish(Fix(stamp_s, position, 0.0))
        telemetry.publish(Attitude(stamp_s, from_compass(0.0)))
        describe(CameraInfo(header=RCLPY.header(stamp_s), width=320, height=240, k=k))
        show(image_message(stamp_s, rng.integers(90, 110, (240, 320, 3), np.uint8)))
        supervise(Supervision())

    return publish


def test_a_sound_drone_with_no_station_has_only_that_fault(drone, radio, report_with):
    drone.start(*PATIENT, *radio)
    with repeating(sensors(drone), 0.1):
        drone.wait_for_state(operator_connected=True)
        running = (f"ok {node} running" for node in ("perception", "decision"))
        run = report_with(
            "320x240 at", "fixed at a pitch of -90", "FAULT gateway no link", *running
        )
    assert run.stdout.count("FAULT") == 1, run.stdout


def test_each_fault_is_named_with_its_remedy(drone, report_with):
    drone.probe.listen(topics.CONTEXT, drone.namespace)
    drone.advertise(replace(topics.CONTEXT, qos=topics.SENSOR))
    with repeating(sensors(drone, lag_s=37.0, position=None), 0.1):
        run = report_with(
            "probe cannot hear probe on /drone_1/context",
            "Mend: wait for a GPS fix",
            "s behind the clock",
            "FAULT decision the node is not running",
            "FAULT gateway the node is not running",
        )
    assert run.returncode == 1


def test_a_camera_on_another_topic_is_suggested(drone, report_with):
    with repeating(sensors(drone, replace(topics.IMAGE, name="front/image_raw")), 0.1):
        run = report_with("pass --image here and image:= to the launch: /drone_1/front/image_raw")
    assert "nothing publishes /drone_1/image" in run.stdout


def test_a_slow_camera_is_a_fault():
    camera = findings(heard=["image"], frames={"": AT_HOME})["camera"]
    assert "gap of 1.0 s" in camera.detail
    assert "stale_after_s" in camera.remedy


def test_a_silent_stream_and_its_missing_lens_are_named_without_its_password():
    found = findings(images=["image", "rtsp://sam:secret@127.0.0.1/ir"])
    assert found["second camera"].detail == "no frame comes from rtsp://127.0.0.1"
    assert "second_camera.horizontal_fov_deg" in found["second/camera_info"].remedy
    assert found["camera"].detail.startswith("nothing publishes")
    assert "secret" not in str(found)


@pytest.mark.parametrize(
    ("setting", "detail"),
    [
        ("aligned=true", "on the gimbal"),
        ("mount_pitch_deg=-45", "fixed at a pitch of -45"),
        ("aligned=false", "where the camera points is not known: sightings get no position"),
    ],
)
def test_each_camera_must_say_where_it_points(setting, detail):
    found = findings(f"second_camera.{setting}", images=["a", "b"], heard=["gimbal", "attitude"])
    assert (found["mount"].detail, found["second mount"].detail) == ("on the gimbal", detail)


def test_a_terrain_and_a_launch_point_from_another_search_are_faults(tmp_path):
    level = np.zeros((4, 4), np.float32)
    Terrain(level, level, LatLon(10, 10), (1e-3, 1e-3)).save(tmp_path / "far.npz")
    overrides = [f"geo.terrain={tmp_path / 'far.npz'}", "geo.takeoff=10,10"]
    assert not check_terrain(load_settings(None, overrides).geo).remedy
    found = findings(*overrides, frames={"": AT_HOME})
    assert "covers this search" in found["terrain"].remedy
    assert "geo.takeoff" in found["takeoff"].remedy


def test_a_terrain_or_a_key_that_cannot_be_read_is_a_fault(tmp_path):
    (bad := tmp_path / "notes.txt").write_text("neither")
    settings = load_settings(None, [f"geo.terrain={bad}", f"radio.key={bad}"])
    assert check_terrain(settings.geo).remedy
    assert check_key(settings.radio).remedy


def test_an_idle_gpu_and_a_missing_model_are_faults(tmp_path, monkeypatch):
    (model,) = check_network(load_settings(None, [f"detector.bundle={tmp_path}"]))
    assert str(tmp_path) in model.detail
    assert model.remedy

    monkeypatch.setattr("drone_autonomy.onboard.doctor.GPU_SIGNS", (tmp_path,))
    _, provider = check_network(Settings())
    assert bool(provider.remedy) == (Perception(Settings()).provider == "cpu")


def test_rules_that_the_decision_node_would_refuse_are_a_fault(tmp_path):
    (tmp_path / "team.ears").write_text("AR1: When a candidate is seen, the drone shall track it.")
    finding = check_rules(load_settings(None, [f"decision.rules={tmp_path / 'team.ears'}"]))
    assert "team.ears fails its check" in finding.detail
    assert finding.remedy


@pytest.mark.parametrize("swapped", [False, True])
def test_a_fence_with_its_coordinates_swapped_is_a_fault(swapped):
    fence = [41.66, -86.26, 41.68, -86.26, 41.68, -86.24]
    found = findings(f"flight.fence_deg={fence[::-1] if swapped else fence}", frames={"": AT_HOME})
    assert bool(found["fence"].remedy) == swapped
