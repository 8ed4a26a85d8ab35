"""A stand-in for the autopilot: it flies the route, except while guidance has a setpoint."""

import math

import numpy as np

from drone_autonomy.core.geo import earth, rotation
from drone_autonomy.core.settings.flight import FlightSettings
from drone_autonomy.core.types.decisions import FlightCommand
from drone_autonomy.onboard.flight.aircraft import Aircraft
from drone_autonomy.onboard.flight.guidance import Guidance
from drone_autonomy.sim.fields import Array
from drone_autonomy.sim.scenario import Scenario
from drone_autonomy.sim.world import CAMERA_TILT_RAD, FRAME_S, ORIGIN, Demand, Snapshot

POSITION_GAIN_PER_S = 0.7
HEADING_GAIN_PER_S = 1.5
MAX_ACCELERATION_MPS2 = 1.5
"""A multirotor leans to accelerate, and so swings a fixed camera: by 9 degrees at this."""
MAX_YAW_RATE_RADPS = math.radians(35)
ARRIVED_M = 2.0


class RouteFollower:
    """Turns each frame's flight command into a demand."""

    def __init__(self, scenario: Scenario, settings: FlightSettings) -> None:
        self._scenario = scenario
        self._guidance = Guidance(settings)
        self._waypoint = 1
        self._velocity_mps: Array = np.zeros(3)

    def steer(self, now: Snapshot, command: FlightCommand | None) -> Demand:
        if command:
            self._guidance.on_command(now.time_s, command)
        heading_rad, up_m = rotation.to_compass(now.body_enu)[0], now.position_m[2]
        aircraft = Aircraft(now.position, up_m, up_m, heading_rad, CAMERA_TILT_RAD)
        if setpoint := self._guidance.steer(now.time_s, aircraft):
            goal_m = *earth.offset_m(ORIGIN, setpoint.position), setpoint.altitude_m
            way_m = np.subtract(goal_m, now.position_m)
            speed_mps, goal_rad = setpoint.speed_mps, setpoint.heading_rad
        else:
            way_m = self._way_along_route(now)
            speed_mps, goal_rad = self._scenario.speed_mps, math.atan2(way_m[0], way_m[1])
        change_mps = _capped(way_m * POSITION_GAIN_PER_S, speed_mps) - self._velocity_mps
        self._velocity_mps += _capped(change_mps, MAX_ACCELERATION_MPS2 * FRAME_S)
        yaw_rate = HEADING_GAIN_PER_S * math.remainder(heading_rad - goal_rad, math.tau)
        east, north, up = self._velocity_mps.tolist()
        return Demand(
            (east, north, up), min(max(yaw_rate, -MAX_YAW_RATE_RADPS), MAX_YAW_RATE_RADPS)
        )

    def _way_along_route(self, now: Snapshot) -> Array:
        route_m = self._scenario.route_m
        if math.dist(route_m[self._waypoint], now.position_m[:2]) < ARRIVED_M:
            self._waypoint = (self._waypoint + 1) % len(route_m)
        return np.subtract((*route_m[self._waypoint], self._scenario.height_m), now.position_m)


def _capped(vector: Array, most: float) -> Array:
    return vector * (most / max(float(np.linalg.norm(vector)), most))
