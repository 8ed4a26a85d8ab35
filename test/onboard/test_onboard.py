"""Both nodes as real processes, with the real model, a rendered camera, and faults."""

import itertools
import json
import signal
import time
from contextlib import contextmanager
from dataclasses import replace

import av
import cv2
import numpy as np
import pytest
from sensor_msgs.msg import CameraInfo, CompressedImage, Imu, NavSatFix, Range

from drone_autonomy.core.geo.earth import distance_m, moved
from drone_autonomy.core.types.decisions import Action, Mode
from drone_autonomy.core.types.frames import Context
from drone_autonomy.io.bags.bag import Bag
from drone_autonomy.io.messages import topics
from drone_autonomy.io.messages.convert import to_message
from drone_autonomy.io.messages.topics import STREAM
from drone_autonomy.io.ros.dialect import RCLPY
from drone_autonomy.reports.replay import replay
from drone_autonomy.sim.rendered import RenderedWorld
from drone_autonomy.sim.scenario import Scenario, ScenarioFigure
from drone_autonomy.sim.world import CAMERA, ORIGIN, Demand
from test.nodes import image_message, repeating
from test.waiting import wait_for

SWIMMER_M = (14, 2)
# Whatever the model makes of rendered water, and however slow the machine, these tests are about
# the nodes.
TRUSTING = (
    "decision.uncertainty_threshold=0.99",
    "decision.covariate_coverage=0",
    "decision.min_expected_recall=0",
    "decision.detect_threshold=0.5",
    "decision.stale_after_s=2",
    "detector.threads=1",
    "geo.mount_pitch_deg=-65",
)

# Loaded by each node's interpreter, so that the real network fails while a file says so.
FAULTY_NETWORK = """
import pathlib, drone_autonomy, onnxruntime

def run(*arguments, sound=onnxruntime.InferenceSession.run):
    fault = pathlib.Path(__file__).with_name("fault").read_text()
    if fault == "error":
        raise RuntimeError("launch failure")
    return [each * float(fault) if fault else each for each in sound(*arguments)]

onnxruntime.InferenceSession.run = run
"""


@pytest.fixture(scope="module")
def snapshots():
    swimmer = ScenarioFigure(kind="life_jacket", at_m=SWIMMER_M, look=2)
    world = RenderedWorld(
        Scenario(duration_s=9, route_m=((0, 0), (9, 0)), figures={"swimmer": swimmer})
    )
    return [world.step(Demand()) for _ in range(6)]


@pytest.fixture
def filming(drone, snapshots):
    """Run a best-effort camera at 10 Hz until the block ends."""
    images = itertools.cycle(snapshot.image for snapshot in snapshots + snapshots[-2:0:-1])

    def film(message_of=image_message, topic=topics.IMAGE):
        send = drone.advertise(topic)
        return repeating(lambda: send(message_of(time.time(), next(images))), 0.1)

    return film


@contextmanager
def telemetry(drone, snapshot):
    """Its `camera_info` is for a picture of twice the size, as a binned camera's often is."""
    (fx, fy), (cx, cy) = np.multiply([CAMERA.focal_px, CAMERA.centre_px], 2).tolist()
    k = [fx, 0.0, cx, 0.0, fy, cy, 0.0, 0.0, 1.0]
    messages = {
        topics.CAMERA_INFO: CameraInfo(width=2 * CAMERA.width, height=2 * CAMERA.height, k=k),
        topics.FIX: NavSatFix(latitude=ORIGIN.latitude_deg, longitude=ORIGIN.longitude_deg),
        topics.ATTITUDE: Imu(orientation=to_message(snapshot.body_enu, RCLPY)),
        topics.HEIGHT_AGL: Range(range=snapshot.position_m[2]),
    }
    messages[topics.FIX].status.status = 0
    publishers = {drone.advertise(topic): message for topic, message in messages.items()}
    with repeating(lambda: [send(message) for send, message in publishers.items()], 0.05):
        yield


def told(drone, words):
    """Wait until the state and an alert both give these words as a reason."""
    wait_for(lambda: drone.states and words in " ".join(drone.states[-1].reasons))
    assert drone.states[-1].loss_of_reliability
    wait_for(lambda: any(words in alert.reason.lower() for alert in drone.alerts))


def test_a_flight_replays_from_its_recording_to_the_same_decisions(
    drone, filming, snapshots, tmp_path
):
    overlays, downlink = drone.listen(topics.OVERLAY), drone.listen(topics.DOWNLINK)
    judgements, observations = drone.listen(topics.RELIABILITY), drone.listen(topics.DETECTIONS)
    drone.start(*TRUSTING)
    with filming(), telemetry(drone, snapshots[0]):
        alert_id = drone.wait_for_state(mode=Mode.TRACKING).target_alert
        assert drone.answer(alert_id, "confirm").accepted
        place = wait_for(lambda: drone.commands and drone.commands[-1].place)
        assert drone.answer(alert_id, "release").accepted
        wait_for(lambda: overlays and downlink and judgements)
        wait_for(lambda: any(decision.rule == "RELEASE" for decision in drone.decisions))
        drone.wait_for_state(mode=Mode.SEARCHING)
        drone.nodes.stop()

    assert distance_m(place.position, moved(ORIGIN, *SWIMMER_M)) < 2
    assert (observations[-1].width, observations[-1].height) == (CAMERA.width, CAMERA.height)
    assert cv2.imdecode(np.array(overlays[-1].data), cv2.IMREAD_COLOR) is not None
    (recording,) = drone.recordings()
    with Bag(recording) as bag:
        assert not bag.warnings
        assert {"/image/compressed", "/fix", "/alerts"} <= set(bag.topics)
    assert replay(recording, tmp_path / "replayed", None)["same_decisions_as_flight"]
    events = map(json.loads, (tmp_path / "replayed" / "events.jsonl").read_text().splitlines())
    replayed = [(event["rule"], event["mode"], event["sighting"]) for event in events]
    heard = [(decision.rule, decision.mode, decision.sighting) for decision in drone.decisions]
    assert {"CONFIRM", "RELEASE"} <= {rule for rule, _, _ in heard}
    # The test may have joined the topic after the first decision, or left before the last.
    assert any(replayed[start : start + len(heard)] == heard for start in range(len(replayed)))


def test_each_loss_of_sight_lowers_autonomy_with_its_cause_and_clears_by_itself(drone, filming):
    def recovers():
        drone.wait_for_state(mode=Mode.TRACKING, loss_of_reliability=False)

    def stops_following(cause):
        told(drone, cause)
        wait_for(lambda: drone.commands[-1].action is not Action.TRACK)

    drone.start(*TRUSTING)
    wait_for(
        lambda: "no camera publishes /drone_1/image" in drone.diagnosis("perception")["message"]
    )
    with filming():
        recovers()
    stops_following("the camera has stopped")
    with filming():
        recovers()
        drone.nodes.processes["perception"].send_signal(signal.SIGSTOP)
        stops_following("perception is silent")
        drone.nodes.processes["perception"].send_signal(signal.SIGCONT)
        recovers()


def test_a_frozen_camera_a_flood_and_a_failing_network_each_lower_autonomy_and_clear(
    drone, filming, snapshots, tmp_path
):
    def endures(cause, message_of=image_message):
        with filming(message_of):
            wait_for(lambda: cause in " ".join(drone.states[-1].reasons))
            assert drone.states[-1].loss_of_reliability
        fault.write_text("")
        with filming():
            drone.wait_for_state(loss_of_reliability=False)

    def crowded(stamp_s, image):
        swimmer = cv2.getRectSubPix(image, (80, 80), swimmer_px)
        return image_message(stamp_s, np.tile(swimmer, (5, 5, 1)))

    fault, observations = tmp_path / "fault", drone.listen(topics.DETECTIONS)
    fault.touch()
    (tmp_path / "sitecustomize.py").write_text(FAULTY_NETWORK)
    drone.start(
        *TRUSTING, "reliability.flood_candidates=10", environment={"PYTHONPATH": str(tmp_path)}
    )
    with filming():
        drone.wait_for_state(mode=Mode.TRACKING)
    swimmer_px = observations[-1].sightings[0].box.centre
    first = dict(drone.nodes.processes)
    endures("frozen", lambda stamp_s, _: image_message(stamp_s, snapshots[0].image))
    for kind, cause in (("nan", "not numbers"), ("error", "the network failed on cpu: launch")):
        fault.write_text(kind)
        endures(cause)
    endures("flooded", crowded)
    assert drone.nodes.processes == first


def test_perception_comes_back_after_a_kill_as_a_new_run(drone, filming):
    observations = drone.listen(topics.DETECTIONS)
    drone.start(*TRUSTING)
    with filming():
        drone.wait_for_state(mode=Mode.TRACKING)
        drone.nodes.processes["perception"].kill()
        # The old target is given up, whether the restart or the time-out comes first.
        wait_for(lambda: {"LOST", "DOUBT"} & {decision.rule for decision in drone.decisions})
        wait_for(lambda: observations[-1].run != observations[0].run)
        drone.wait_for_state(loss_of_reliability=False)


def test_the_cameras_that_teams_really_have(drone, filming):
    def padded(stamp_s, image):
        message = image_message(stamp_s, np.pad(image, ((0, 0), (0, 8), (0, 0))))
        message.width = image.shape[1]
        return message

    def cut_short(stamp_s, image):
        message = image_message(stamp_s, image)
        message.data = message.data[:1000]
        return message

    def mislabelled(stamp_s, image):
        message = RCLPY.jpeg(stamp_s, cv2.imencode(".jpg", image)[1].tobytes())
        message.format = "rgb8; png compressed"
        return message

    def looped(stamp_s, image):
        return image_message(stamp_s - 1000, image)

    def sees_the_swimmer(*arguments):
        since = len(observations)
        with filming(*arguments):
            wait_for(lambda: any(seen.sightings for seen in observations[since + 3 :]))
        return observations[-1]

    observations = drone.listen(topics.DETECTIONS)
    drone.start(*TRUSTING, names=["perception"])
    first = sees_the_swimmer(padded, replace(topics.IMAGE, qos=STREAM))
    with filming(cut_short):
        wait_for(lambda: "data has 1000 bytes" in drone.diagnosis("perception")["message"])
    assert int(drone.diagnosis("perception")["frames_unreadable"]) > 0
    assert sees_the_swimmer(mislabelled, topics.IMAGE_COMPRESSED).run == first.run
    assert sees_the_swimmer(H264(), topics.IMAGE_COMPRESSED).width == CAMERA.width
    assert sees_the_swimmer(looped).run != first.run


def test_what_the_operator_says_of_the_weather_reaches_reliability(drone, filming):
    judgements, say = drone.listen(topics.RELIABILITY), drone.advertise(topics.CONTEXT)
    drone.start(names=["perception"])
    with filming(), repeating(lambda: say(Context("operator", ("snow",))), 0.2):
        wait_for(lambda: judgements and "snow" in " ".join(judgements[-1].reliability.reasons))


class H264:
    """A stream that is joined between keyframes."""

    def __init__(self):
        self.codec = av.CodecContext.create("libx264", "w")
        self.codec.width, self.codec.height = CAMERA.width, CAMERA.height
        self.codec.pix_fmt = "yuv420p"
        self.codec.options = {"tune": "zerolatency", "preset": "ultrafast", "g": "5", "crf": "18"}
        self(0.0, np.zeros((CAMERA.height, CAMERA.width, 3), np.uint8))

    def __call__(self, stamp_s, image):
        packets = self.codec.encode(av.VideoFrame.from_ndarray(image, "bgr24"))
        data = RCLPY.octets(b"".join(map(bytes, packets)))
        return CompressedImage(header=RCLPY.header(stamp_s), format="h264", data=data)
