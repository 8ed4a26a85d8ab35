import math
from dataclasses import replace

import cv2
import numpy as np
import pytest

from drone_autonomy.core.geo import earth
from drone_autonomy.core.geo.view import view_of
from drone_autonomy.core.settings.flight import FlightSettings
from drone_autonomy.core.settings.geo import GeoSettings
from drone_autonomy.core.types.decisions import (
    Action,
    Alert,
    Decision,
    FlightCommand,
    Mode,
    Priority,
    State,
)
from drone_autonomy.core.types.frames import Pose
from drone_autonomy.core.types.geometry import Place
from drone_autonomy.reports.answers import ScriptedOperator
from drone_autonomy.sim.autopilot import RouteFollower
from drone_autonomy.sim.rendered import RenderedWorld
from drone_autonomy.sim.scenario import Scenario, ScenarioAnswer, Weather
from drone_autonomy.sim.sky import through_weather
from drone_autonomy.sim.world import CAMERA, FRAME_S, ORIGIN, Demand, camera_enu


def scenario(**fields):
    return Scenario(**{"duration_s": 10, "route_m": [(0, 0), (50, 0)], **fields})


@pytest.mark.parametrize(("towards", "at_m"), [((50, 0), (20, 5)), ((-50, 20), (-12, 1))])
def test_a_figure_is_drawn_where_the_telemetry_projects_it(towards, at_m):
    route = [(0, 0), towards]
    figures = {"buoy": {"kind": "buoy", "at_m": at_m}}
    empty = RenderedWorld(scenario(route_m=route)).step(Demand())
    now = RenderedWorld(scenario(route_m=route, figures=figures)).step(Demand())
    rows, columns = np.nonzero(cv2.absdiff(now.image, empty.image).max(axis=2) > 20)
    pose = Pose(now.position, now.position_m[2], camera_enu(now.body_enu))
    view = view_of(CAMERA, pose, CAMERA.width, CAMERA.height, GeoSettings())
    assert math.dist(view.to_ground(np.array([[columns.mean(), rows.mean()]]))[0], at_m) < 0.5


def test_the_autopilot_flies_the_route_until_it_is_told_to_track():
    plan = scenario()
    world, autopilot = RenderedWorld(plan), RouteFollower(plan, FlightSettings())
    now = world.step(Demand())
    for _ in range(15):
        now = world.step(autopilot.steer(now, None))
    assert now.position_m[0] > 5
    assert now.position_m[1:] == pytest.approx((0, 30))
    place = Place(earth.moved(ORIGIN, 22, 6), error_m=1)
    for _ in range(40):
        now = world.step(autopilot.steer(now, FlightCommand(now.time_s, Action.TRACK, place=place)))
    assert now.position_m[:2] == pytest.approx((22 - FlightSettings().stand_off_m, 6), abs=1)


def test_snow_falls_only_on_its_stretch_and_its_flakes_move():
    world = RenderedWorld(scenario())
    first, second = world.step(Demand()), world.step(Demand())
    here, ahead = ([Weather(kind="snow", severity=0.5, east_m=(x, 99))] for x in (-9, 40))
    assert np.array_equal(through_weather(first, ahead), first.image)
    change = cv2.absdiff(through_weather(first, here), through_weather(second, here))
    assert change.mean() > 2 * cv2.absdiff(first.image, second.image).mean()


def test_gusts_blow_for_one_frame_and_leave_each_lull_clear():
    still, gusty = (
        RenderedWorld(scenario()).step(Demand()),
        [Weather(kind="fog", severity=1, lull_s=0.4)],
    )
    snapshots = [replace(still, time_s=frame * FRAME_S) for frame in range(9)]
    clear = [through_weather(each, gusty) is each.image for each in snapshots]
    assert clear == [False, True, True] * 3


def test_the_scripted_operator_waits_for_its_rule_and_then_for_its_delay():
    reply = ScenarioAnswer(after=["AR2"], verdict="confirm", delay_s=2)
    operator, state = ScriptedOperator([reply.scripted()]), State(0, Mode.SEARCHING)
    alerts = [Alert(name, 0, 0, 0, "", Priority.HIGH, "") for name in ("first", "second")]
    operator.on_decision(Decision(1, "AR3", Mode.SEARCHING, "", alert="first"))
    assert operator.answer(4, state, alerts) is None
    operator.on_decision(Decision(5, "AR2", Mode.AWAITING_OPERATOR, "", alert="second"))
    assert operator.answer(6, state, alerts) is None
    assert operator.answer(7, state, alerts).alert == "second"
    assert operator.answer(8, state, alerts) is None
