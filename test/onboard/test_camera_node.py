"""`run` and `replay` on a real server's streams."""

import signal
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest
from sensor_msgs.msg import Imu, NavSatFix, Range

from drone_autonomy.core.geo.projection import camera_pitch_deg
from drone_autonomy.io.messages import topics
from drone_autonomy.io.ros.dialect import RCLPY
from test import river
from test.io.streams.server import PASSWORD
from test.nodes import repeating
from test.waiting import PATIENCE_S, wait_for

PATIENT = ("decision.stale_after_s=3", "detector.threads=1")


@contextmanager
def command(log, *arguments):
    """Run it until the block ends, then press Ctrl-C."""
    with log.open("wb") as output:
        arguments = [sys.executable, "-m", "drone_autonomy", *map(str, arguments)]
        process = subprocess.Popen(arguments, stdout=output, stderr=output)
    try:
        yield
    finally:
        process.send_signal(signal.SIGINT)
        status = process.wait(PATIENCE_S)
    assert (status, "Traceback" in log.read_text()) == (0, False), log.read_text()


def assert_no_password(*folders):
    files = [file for folder in folders for file in folder.rglob("*") if file.is_file()]
    assert len(files) > 2
    assert not [file for file in files if PASSWORD.encode() in file.read_bytes()]


@contextmanager
def hovering(drone):
    fix = NavSatFix(latitude=47.25, longitude=11.5)
    fix.status.status = 0
    messages = {topics.FIX: fix, topics.ATTITUDE: Imu(), topics.HEIGHT_AGL: Range(range=30.0)}
    publishers = {drone.advertise(topic): message for topic, message in messages.items()}

    def publish():
        for send, message in publishers.items():
            message.header = RCLPY.header(time.time())
            send(message)

    with repeating(publish, 0.1):
        yield


def next_where(heard, condition):
    start = len(heard)
    return wait_for(lambda: next(filter(condition, heard[start:]), None))


def test_two_streams_fly_together_through_damage_and_a_restart_of_their_server(
    drone, stream_server, radio
):
    wide = stream_server.camera("wide", pictures=river.clip(), fps=5)
    thermal = stream_server.camera("thermal", fps=5)
    observations, faults = drone.listen(topics.DETECTIONS), drone.listen(topics.CAMERA_FAULT)
    settings = [*PATIENT, *radio, f"recorder.folder={drone.folder}", "geo.mount_pitch_deg=-65"]
    settings += ["camera.horizontal_fov_deg=70", "camera.delay_s=1.5", "second_camera.name=thermal"]
    settings += ["second_camera.horizontal_fov_deg=90", "second_camera.mount_pitch_deg=-90"]
    arguments = ["run", "--namespace=drone_1", *(f"--set={each}" for each in settings)]
    arguments += ["--image", stream_server.url(path="wide")]
    arguments += ["--second-image", stream_server.url("rtmp", "thermal")]
    drone.folder.mkdir()
    with command(drone.folder / "run.log", *arguments), hovering(drone):
        first = next_where(observations, lambda o: any(each.place for each in o.sightings))
        assert (first.camera_name, round(camera_pitch_deg(first.pose))) == ("", -65)
        assert time.time() - first.stamp_s > 1.5
        second = next_where(
            observations, lambda o: o.camera_name and o.camera and o.pose.camera_enu
        )
        assert (second.camera_name, round(camera_pitch_deg(second.pose))) == ("thermal", -90)
        assert second.camera.focal_px[0] == pytest.approx(second.width / 2)

        wide.lose = lambda index: index % 5 == 2
        damaged = next_where(observations, lambda o: "damaged" in str(o.reliability.reasons))
        assert (damaged.camera_name, damaged.reliability.loss_of_reliability) == ("", True)
        wide.lose = lambda _index: False

        thermal.paused = True
        next_where(faults, lambda fault: "thermal camera: the stream rtmp://" in fault.data)
        thermal.paused = False

        stream_server.kill()
        cause = f"the stream rtsp://{stream_server.rtsp}"
        assert next_where(drone.states, lambda s: cause in str(s.reasons)).loss_of_reliability
        stream_server.start()
        next_where(observations, lambda o: o.camera_name)
        next_where(observations, lambda o: o.detections and not o.camera_name)
        wait_for(lambda: int(drone.diagnosis("camera")["connections"]) > 1)
    assert PASSWORD not in str([drone.states, drone.alerts, drone.diagnosis("camera")])
    assert_no_password(drone.folder)


def test_replay_searches_a_stream_until_it_is_interrupted(stream_server, tmp_path):
    stream_server.camera(pictures=river.clip(), fps=5)
    out, settings = tmp_path / "results/search", (f"--set={each}" for each in PATIENT)
    out.parent.mkdir()

    def logged(name, words):
        return (out / name).exists() and words in (out / name).read_text()

    with command(out.with_name("log"), "replay", stream_server.url(), "--out", out, *settings):
        wait_for(lambda: logged("frames.jsonl", "score"))
        stream_server.kill()
        wait_for(lambda: logged("events.jsonl", f"stream rtsp://{stream_server.rtsp}"))
    assert len((out / "finds.csv").read_text().splitlines()) > 1
    assert_no_password(out.parent)
