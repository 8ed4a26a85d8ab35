"""Fly simulated aircraft under the real nodes, in lock-step.

The clock moves on only when the nodes have answered the last frame, so a slow computer flies the
same flight as a fast one.
"""

import math
import time
from collections.abc import Callable, Sequence
from functools import partial

import cv2

from drone_autonomy.core.errors import InputError
from drone_autonomy.core.settings import Settings
from drone_autonomy.core.types.decisions import Answer, Decision, Supervision
from drone_autonomy.io.messages import topics
from drone_autonomy.onboard.flight.vehicle_state import Attitude, Fix
from drone_autonomy.reports.answers import ScriptedOperator
from drone_autonomy.sim.autopilot import RouteFollower
from drone_autonomy.sim.flight_log import FlightLog
from drone_autonomy.sim.scenario import Scenario
from drone_autonomy.sim.sim_node import DroneTopics, SimulatorNode
from drone_autonomy.sim.sky import through_weather
from drone_autonomy.sim.world import CAMERA, FRAME_S, Demand, World, camera_enu

PATIENCE_S = 90.0
"""How long the nodes may take to start, or to answer one frame."""
RESEND_S = 5.0
_SAME_S = FRAME_S / 10

Listener = Callable[[str, Decision | Answer], None]
"""Told of each decision and scripted answer, with the drone's name."""


class Flight:
    """One aircraft in its world, wired to the nodes in its namespace."""

    def __init__(
        self,
        simulator: SimulatorNode,
        name: str,
        scenario: Scenario,
        world: World,
        settings: Settings,
        listener: Listener,
    ) -> None:
        self.flight_log = FlightLog()
        self.topics = DroneTopics(simulator, name)
        self._scenario, self._world = scenario, world
        self._tell = partial(listener, name)
        self._autopilot = RouteFollower(scenario, settings.flight)
        self._operator = ScriptedOperator([each.scripted() for each in scenario.operator])
        self.topics.listen(topics.DETECTIONS, self.flight_log.observations.append)
        self.topics.listen(topics.ALERTS, self.flight_log.alerts.append)
        self.topics.listen(topics.STATE, self.flight_log.states.append)
        self.topics.listen(topics.FLIGHT_COMMAND, self.flight_log.commands.append)
        self.topics.listen(topics.DECISIONS, self._note_decision)
        self._exposed = self.now = world.step(Demand())
        self._jpeg: bytes | None = None
        self._answer_taken: Callable[[], bool] = lambda: True

    def advance(self) -> None:
        """Fly on by one frame.

        Each picture goes out a frame after its telemetry, as from a real camera, so its pose is
        always there before it.
        """
        command = self.flight_log.commands[-1] if self.flight_log.commands else None
        is_fresh = command and command.stamp_s > self._exposed.time_s - _SAME_S
        demand = self._autopilot.steer(self.now, command if is_fresh else None)
        self._exposed, self.now = self.now, self._world.step(demand)
        self._jpeg = None
        if self._exposed.time_s < (self._scenario.camera_fails_s or math.inf):
            image = through_weather(self._exposed, self._scenario.weather)
            self._jpeg = cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, 92])[1].tobytes()
        log, now_s = self.flight_log, self._exposed.time_s
        if log.states and (answer := self._operator.answer(now_s, log.states[-1], log.alerts)):
            self._tell(answer)
            self._answer_taken = self.topics.answer(answer)

    def send_telemetry(self) -> None:
        now = self.now
        self.topics.describe_camera(now.time_s, CAMERA)
        self.topics.telemetry.publish(Fix(now.time_s, now.position, now.position_m[2]))
        self.topics.telemetry.publish(Attitude(now.time_s, now.body_enu))
        self.topics.telemetry.publish(
            Attitude(now.time_s, camera_enu(now.body_enu), of_gimbal=True)
        )
        if self._scenario.operator:
            self.topics.supervise(Supervision())

    def send_picture(self) -> None:
        if self._jpeg:
            self.topics.show(self._exposed.time_s, self._jpeg)

    def answer_taken(self) -> bool:
        return self._answer_taken()

    def is_answered(self) -> bool:
        """Say whether the decision has seen the last picture or, with none, the time."""
        if self._jpeg is None:
            states = self.flight_log.states
            return bool(states) and states[-1].stamp_s > self._exposed.time_s - _SAME_S
        seen_s = self.flight_log.commands[-1].frame_stamp_s if self.flight_log.commands else None
        return (seen_s or 0) > self._exposed.time_s - _SAME_S

    def _note_decision(self, decision: Decision) -> None:
        self.flight_log.decisions.append(decision)
        self._operator.on_decision(decision)
        self._tell(decision)


def fly(
    simulator: SimulatorNode,
    flights: Sequence[Flight],
    duration_s: float,
    check_nodes: Callable[[], None] = lambda: None,
    *,
    real_time: bool = False,
) -> None:
    """Fly until the clock reads `duration_s`: as fast as the nodes can, or in real time at most."""

    def insist(condition: Callable[[], bool], again: Callable[[], None] = lambda: None) -> None:
        for _ in range(round(PATIENCE_S / RESEND_S)):
            if simulator.wait(condition, RESEND_S):
                return
            check_nodes()
            again()
        raise InputError(f"the perception and decision nodes did not answer in {PATIENCE_S:g} s")

    for flight in flights:
        insist(flight.topics.connected)
    for flight in flights:
        flight.send_telemetry()
    while flights[0].now.time_s < duration_s:
        due_s = time.monotonic() + FRAME_S * real_time
        for flight in flights:
            flight.advance()
            insist(flight.answer_taken)
        simulator.set_clock(flights[0].now.time_s)
        for flight in flights:
            flight.send_picture()
            flight.send_telemetry()
        for flight in flights:
            insist(flight.is_answered, again=flight.send_picture)
        simulator.wait(lambda: False, due_s - time.monotonic())
