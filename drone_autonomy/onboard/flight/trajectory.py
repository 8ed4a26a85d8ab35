"""A point that moves smoothly to each setpoint, for the autopilot to follow."""

import math

from pymavlink.dialects.v20 import common as mavlink

from drone_autonomy.onboard.flight.aircraft import ACCELERATION_MPS2, Aircraft, Setpoint
from drone_autonomy.onboard.flight.commands import to_e7
from drone_autonomy.onboard.flight.link import Message
from drone_autonomy.onboard.flight.vectors import moved, vector

GAIN_PER_S = 1.0
BRAKING_MPS2 = 0.75 * ACCELERATION_MPS2
"""Planned below the limit, so that there is some left to correct with."""
CLIMB_MPS = 2.0
DESCENT_MPS = 1.5
TURN_RADPS = math.radians(60)
MAX_STEP_S = 0.25
"""After a stall the point goes on from where it was, and does not leap."""
IGNORE_VELOCITY = 0b111 << 3
IGNORE_ACCELERATION = 0b111 << 6


class Trajectory:
    """Limits speed and acceleration here, since a command to limit them works in any mode."""

    def __init__(self, now_s: float, aircraft: Aircraft) -> None:
        self.position = aircraft.position
        self._velocity_mps = aircraft.velocity_mps
        self._altitude_m = aircraft.altitude_m
        self._heading_rad = aircraft.heading_rad
        self._time_s = now_s

    def advance(self, now_s: float, to: Setpoint) -> None:
        step_s, self._time_s = min(now_s - self._time_s, MAX_STEP_S), now_s
        way = vector(self.position, to.position)
        # Far off this is the speed from which it can just brake; near, the gain times the way.
        knee_mps = BRAKING_MPS2 / GAIN_PER_S
        stoppable_mps = math.sqrt(2 * BRAKING_MPS2 * abs(way) + knee_mps**2) - knee_mps
        speed_mps = min(to.speed_mps, stoppable_mps)
        change_mps = _capped(way * GAIN_PER_S, speed_mps) - self._velocity_mps
        self._velocity_mps += _capped(change_mps, ACCELERATION_MPS2 * step_s)
        self.position = moved(self.position, self._velocity_mps * step_s)
        climb_m = to.altitude_m - self._altitude_m
        self._altitude_m += min(max(climb_m, -DESCENT_MPS * step_s), CLIMB_MPS * step_s)
        turn_rad = math.remainder(to.heading_rad - self._heading_rad, math.tau)
        self._heading_rad += _capped(turn_rad, TURN_RADPS * step_s).real

    def encode(self, system_id: int, *, with_velocity: bool) -> Message:
        """Return the message that both stacks ignore outside their guided mode."""
        ignored = IGNORE_ACCELERATION | mavlink.POSITION_TARGET_TYPEMASK_YAW_RATE_IGNORE
        return mavlink.MAVLink_set_position_target_global_int_message(
            0, system_id, mavlink.MAV_COMP_ID_AUTOPILOT1, mavlink.MAV_FRAME_GLOBAL_INT,
            ignored if with_velocity else ignored | IGNORE_VELOCITY,
            *to_e7(self.position), self._altitude_m,
            self._velocity_mps.real, self._velocity_mps.imag, 0, 0, 0, 0,
            math.remainder(self._heading_rad, math.tau), 0,
        )  # fmt: skip


def _capped(value: complex, most: float) -> complex:
    return value * most / abs(value) if abs(value) > most else value
