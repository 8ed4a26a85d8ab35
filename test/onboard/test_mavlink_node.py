import math

import pytest
from drone_autonomy_msgs.srv import EnableFlight

from drone_autonomy.core.geo.rotation import to_compass
from drone_autonomy.core.types.decisions import Action, FlightCommand, Mode
from drone_autonomy.core.types.frames import Datum
from drone_autonomy.core.types.geometry import Place
from drone_autonomy.io.messages import topics
from drone_autonomy.io.messages.convert import seconds
from drone_autonomy.io.messages.sensors import Sensors
from drone_autonomy.onboard.flight.vectors import moved, vector
from test.nodes import repeating
from test.onboard.flight.autopilot import GROUND_M, HOME, Autopilot, OnLoopback
from test.waiting import wait_for

PATIENT = (
    "mavlink.link_timeout_s=30",
    "mavlink.attempts=20",
    "mavlink.max_round_trip_s=2",
    "flight.command_timeout_s=10",
)


def enable(drone):
    name = f"{drone.namespace}/{topics.ENABLE_FLIGHT}"
    wait_for(lambda: drone.probe.call(EnableFlight, name, enable=True).accepted)


def test_telemetry_becomes_a_pose_and_commands_move_the_aircraft(drone):
    autopilot = Autopilot("ardupilot", gimbal=True)
    sensors = (topics.FIX, topics.HEIGHT_AGL, topics.ATTITUDE, topics.GIMBAL)
    heard = {topic: drone.listen(topic) for topic in sensors}
    heights = drone.listen(topics.HEIGHTS)
    with OnLoopback(autopilot) as port:
        drone.start(f"mavlink.url={port.url}", *PATIENT, names=["mavlink"])
        enable(drone)
        person = autopilot.at + 20 + 6j
        command = FlightCommand(1.0, Action.TRACK, place=Place(moved(HOME, person), 2.0))
        send = drone.advertise(topics.FLIGHT_COMMAND)
        with repeating(lambda: send(command), 0.2):
            wait_for(lambda: autopilot.mode == "guided" and abs(person - 12 - autopilot.at) < 1)
            wait_for(lambda: autopilot.gimbal.tilt_rad < math.radians(72))
        settled = len(heard[topics.GIMBAL])
        wait_for(lambda: len(heard[topics.GIMBAL]) > settled + 20)

    reader = Sensors(drone.settings.geo)
    for topic in sensors:
        reader.add(topic, heard[topic][-1], 0.0)
    fix = heard[topics.FIX][-1]
    pose = reader.frame(seconds(fix.header.stamp), None).pose
    assert abs(vector(HOME, pose.position) - autopilot.at) < 1.5
    assert pose.height_agl_m == pytest.approx(30, abs=0.2)
    assert to_compass(pose.camera_enu)[1] == pytest.approx(-autopilot.gimbal.tilt_rad, abs=0.1)
    assert [each.above for each in heights[-1].heights] == [Datum.TAKEOFF, Datum.SEA_LEVEL]
    assert abs(vector(HOME, heights[-1].takeoff)) < 0.1
    assert fix.altitude == pytest.approx(GROUND_M + 30 - 34, abs=0.2)


def test_the_decision_is_manual_until_enabled_and_after_a_takeover(drone):
    autopilot = Autopilot("px4")
    with OnLoopback(autopilot) as port:
        drone.start(f"mavlink.url={port.url}", *PATIENT, names=["decision", "mavlink"])
        drone.wait_for_state(mode=Mode.MANUAL)
        assert autopilot.commands == []
        enable(drone)
        drone.wait_for_state(mode=Mode.SEARCHING)
        autopilot.mode = "rtl"
        drone.wait_for_state(mode=Mode.MANUAL)
        wait_for(lambda: "set the mode to RTL" in drone.diagnosis("mavlink")["message"])
    assert autopilot.mode == "rtl"
