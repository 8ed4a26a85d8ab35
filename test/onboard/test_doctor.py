import subprocess
import sys
import time
from collections import defaultdict
from dataclasses import replace

import numpy as np
import pytest
from sensor_msgs.msg import CameraInfo

from drone_autonomy.core.geo.rotation import from_compass
from drone_autonomy.core.pipeline import Perception
from drone_autonomy.core.settings import Settings
from drone_autonomy.core.settings.loading import load_settings
from drone_autonomy.core.types.decisions import Supervision
from drone_autonomy.core.types.frames import Frame, Pose
from drone_autonomy.io.messages import topics
from drone_autonomy.io.ros.dialect import RCLPY
from drone_autonomy.onboard.doctor import check_network, check_rules, check_survey
from drone_autonomy.onboard.flight.vehicle_state import Attitude, Fix
from drone_autonomy.onboard.mavlink_telemetry import TelemetryPublishers
from drone_autonomy.onboard.topic_probe import TopicSamples
from test.nodes import image_message, repeating
from test.onboard.flight.autopilot import HOME
from test.waiting import wait_for

PATIENT = "decision.stale_after_s=30", "decision.operator_timeout_s=60", "detector.provider=cpu"


def doctor():
    command = [sys.executable, "-m", "drone_autonomy", "doctor", "--namespace=drone_1"]
    command += ["--seconds=3", *(f"--set={setting}" for setting in PATIENT)]
    return subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)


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


def report_with(*lines):
    """Run it until it has heard enough, which on a busy machine can take a second try."""

    def attempt():
        run = doctor()
        return run if all(line in run.stdout for line in lines) else None

    return wait_for(attempt)


def test_a_sound_drone_on_the_ground_passes(drone):
    drone.start(*PATIENT)
    with repeating(sensors(drone), 0.1):
        drone.wait_for_state(operator_connected=True)
        run = wait_for(lambda: (run := doctor()).returncode == 0 and run)
    assert "320x240 at" in run.stdout
    assert "FAULT" not in run.stdout


def test_each_fault_is_named_with_its_remedy(drone):
    drone.probe.listen(topics.CONTEXT, drone.namespace)
    drone.advertise(replace(topics.CONTEXT, qos=topics.SENSOR))
    with repeating(sensors(drone, lag_s=37.0, position=None), 0.1):
        run = report_with(
            "probe cannot hear probe on /drone_1/context",
            "Mend: wait for a GPS fix",
            "s behind the clock",
            "FAULT decision    the node is not running",
            "both ends need ros.discovery=network",
        )
    assert run.returncode == 1


def test_a_camera_on_another_topic_is_suggested(drone):
    with repeating(sensors(drone, replace(topics.IMAGE, name="front/image_raw")), 0.1):
        run = report_with("pass --image here and image:= to the launch: /drone_1/front/image_raw")
    assert "nothing publishes /drone_1/image" in run.stdout


def test_a_slow_camera_is_a_fault():
    survey = TopicSamples({"image": "/image"})
    survey.published.add("image")
    survey.arrivals_s["image"], survey.ended_s = [1.0, 2.0, 3.0], 3.5
    survey.frame = Frame(3.0, np.zeros((4, 6, 3), np.uint8))
    camera = next(check_survey(survey, Settings(), use_sim_time=False))
    assert "gap of 1.0 s" in camera.detail
    assert "stale_after_s" in camera.remedy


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
    settings = load_settings(None, [f"flight.fence_deg={fence[::-1] if swapped else fence}"])
    survey = TopicSamples(defaultdict(str), frame=Frame(0, np.zeros((4, 6, 3)), pose=Pose(HOME)))
    findings = {each.subject: each for each in check_survey(survey, settings, use_sim_time=False)}
    assert bool(findings["fence"].remedy) == swapped
