"""Flight commands to setpoints. It reads no clock and does no I/O."""

import cmath
import math
from dataclasses import replace

from drone_autonomy.core.geo.earth import drifted
from drone_autonomy.core.geo.terrain import Terrain
from drone_autonomy.core.settings.flight import FlightSettings
from drone_autonomy.core.types.decisions import Action, FlightCommand
from drone_autonomy.core.types.geometry import LatLon, Place
from drone_autonomy.onboard.flight.aircraft import ACCELERATION_MPS2, Aircraft, Setpoint
from drone_autonomy.onboard.flight.fence import Fence
from drone_autonomy.onboard.flight.limits import Limits, rise_m
from drone_autonomy.onboard.flight.vectors import moved, vector

VIEW_MARGIN_RAD = math.radians(12)
"""How far from the middle of the picture a person may stray before a hold follows them."""
STAND_OFF_MARGIN_RAD = math.radians(5)
"""How far off the middle a fixed camera may put a person. Leaning takes the rest of its view."""
MIN_TILT_RAD = math.radians(20)
"""Below this, ground positions are too poor to steer by."""
VIEWPOINT_TURN_RAD = math.radians(90)
MAX_TURN_RATE_RADPS = math.radians(13)
MAX_TURN_LAG_RAD = math.radians(45)
LEAD_S = 1.5
"""About how far an autopilot lags behind a moving setpoint."""
ARRIVED_M = 2.0
AIMED_RAD = math.radians(5)
GIMBAL_PATIENCE_S = 5.0
REACTION_S = 0.3
"""From asking for a stop until the aircraft brakes."""
SILENCE_S = 10.0
"""How long to hold for decisions that have stopped, before going back to the search."""
TRAIL_STEP_M = 5.0


class Guidance:
    """Leaves the search when told to, and brings the aircraft back to where it stopped."""

    def __init__(self, settings: FlightSettings, terrain: Terrain | None = None) -> None:
        self.fence = Fence()
        self._settings = settings
        self._terrain = terrain
        self._command: FlightCommand | None = None
        self._heard_s = 0.0
        self._excursion: _Excursion | None = None

    def on_command(self, now_s: float, command: FlightCommand) -> None:
        self._command, self._heard_s = command, now_s

    def distance_back_m(self, aircraft: Aircraft) -> float:
        """Return how far the aircraft is from where it left the search."""
        return self._excursion.distance_back_m(aircraft) if self._excursion else 0.0

    def cancel(self) -> None:
        """Forget the excursion, because the aircraft has not left its search after all."""
        self._excursion = None

    def steer(self, now_s: float, aircraft: Aircraft, *, recalled: bool = False) -> Setpoint | None:
        """Return where to fly, or None while the aircraft should fly its own search pattern."""
        silence_s = now_s - self._heard_s
        if not 0 <= silence_s <= self._settings.command_timeout_s:
            self._command = None
        command = self._command
        if recalled or silence_s > self._settings.command_timeout_s + SILENCE_S:
            command = FlightCommand(now_s, Action.SEARCH)
        if self._excursion is None:
            too_low = aircraft.height_agl_m < self._settings.min_height_m
            if command is None or command.action is Action.SEARCH or too_low:
                return None
            self._excursion = _Excursion(self._settings, self.fence, self._terrain, now_s, aircraft)
        if self._excursion.is_over(now_s, command, aircraft):
            self._excursion = None
            return None
        return self._excursion.steer(now_s, command, aircraft)


class _Excursion:
    """One absence from the search."""

    def __init__(
        self,
        settings: FlightSettings,
        fence: Fence,
        terrain: Terrain | None,
        now_s: float,
        aircraft: Aircraft,
    ) -> None:
        self._settings = settings
        self._terrain = terrain
        self._limits = Limits(settings, aircraft.position, fence, terrain)
        self._departure = Setpoint(
            aircraft.position,
            aircraft.altitude_m,
            settings.max_speed_mps,
            aircraft.heading_rad,
            aircraft.camera_tilt_rad,
            aircraft.camera_pan_rad,
        )
        self._goal = self._departure
        self._holding = False
        self._trail = [aircraft.position]
        self._retracing = False
        self._steered_s = now_s
        self._arrived_s = math.inf
        self._viewpoint: tuple[int | None, int] | None = None
        self._turn_left_rad = 0.0

    def distance_back_m(self, aircraft: Aircraft) -> float:
        return abs(vector(aircraft.position, self._departure.position))

    def is_over(self, now_s: float, command: FlightCommand | None, aircraft: Aircraft) -> bool:
        departure = self._departure
        away_m = self.distance_back_m(aircraft)
        returning = command is not None and command.action is Action.SEARCH
        if not returning or max(away_m, departure.altitude_m - aircraft.altitude_m) > ARRIVED_M:
            self._arrived_s = math.inf
            return False
        self._arrived_s = min(self._arrived_s, now_s)
        aimed = abs(aircraft.camera_tilt_rad - departure.camera_tilt_rad) < AIMED_RAD
        return aimed or now_s - self._arrived_s > GIMBAL_PATIENCE_S

    def steer(self, now_s: float, command: FlightCommand | None, aircraft: Aircraft) -> Setpoint:
        elapsed_s, self._steered_s = min(max(now_s - self._steered_s, 0.0), 1.0), now_s
        action = command.action if command else Action.HOLD
        person = _ahead_of(command.place) if command and command.place else None
        holding = action is not Action.SEARCH and (action is Action.HOLD or person is None)
        if holding and not self._holding:
            stop = _stopping_point(aircraft)
            self._goal = replace(self._goal, position=stop, altitude_m=aircraft.altitude_m)
        self._holding = holding

        if action is Action.SEARCH:
            return self._way_back(aircraft)
        self._retracing = False
        if abs(vector(self._trail[-1], aircraft.position)) > TRAIL_STEP_M:
            self._trail.append(aircraft.position)
        if command and person:
            height_m = aircraft.height_agl_m - rise_m(self._terrain, aircraft.position, person)
            above_person = replace(aircraft, height_agl_m=max(height_m, 1.0))
            if holding:
                self._watch(person, above_person)
            else:
                self._circle(command, elapsed_s)
                self._follow(person, above_person)
            self._aim(person, above_person)
            if action is Action.REPOSITION:
                return self._limits.enforce(self._facing(person, aircraft), aircraft)
        return self._limits.enforce(self._goal, aircraft)

    def _way_back(self, aircraft: Aircraft) -> Setpoint:
        """Go straight back, or if a limit bars that, back along the way that the aircraft came."""
        self._goal = self._departure
        if not self._retracing:
            setpoint = self._limits.enforce(self._goal, aircraft)
            stopped = abs(vector(aircraft.position, setpoint.position)) < ARRIVED_M
            self._retracing = stopped and bool(setpoint.limit)
            return setpoint
        trail = self._trail
        near = [abs(vector(aircraft.position, each)) < ARRIVED_M for each in trail]
        if any(near):
            del trail[max(near.index(True), 1) :]
        return self._limits.enforce(replace(self._goal, position=trail[-1]), aircraft)

    def _circle(self, command: FlightCommand, elapsed_s: float) -> None:
        """Go round the person for each new viewpoint, slowly enough to keep facing them."""
        viewpoint = command.sighting, command.viewpoint
        if command.action is Action.REPOSITION and viewpoint != self._viewpoint:
            self._viewpoint = viewpoint
            self._turn_left_rad += VIEWPOINT_TURN_RAD
        flyable_radps = 0.7 * self._settings.max_speed_mps / max(self._settings.stand_off_m, 1.0)
        turn = min(self._turn_left_rad, min(MAX_TURN_RATE_RADPS, flyable_radps) * elapsed_s)
        self._turn_left_rad -= turn
        self._goal = replace(self._goal, heading_rad=self._goal.heading_rad + turn)

    def _facing(self, person: LatLon, aircraft: Aircraft) -> Setpoint:
        """Turn only as far as the aircraft has come round, since it lags behind its goal."""
        view_rad = self._goal.heading_rad + self._goal.camera_pan_rad
        seen = vector(aircraft.position, person) * cmath.rect(1, -view_rad)
        lag_rad = min(max(cmath.phase(seen), -MAX_TURN_LAG_RAD), 0.0) * (abs(seen) > ARRIVED_M)
        return replace(self._goal, heading_rad=self._goal.heading_rad + lag_rad)

    def _follow(self, person: LatLon, aircraft: Aircraft) -> None:
        """Slide into place without turning, which only brings the person nearer the middle."""
        altitude_m = self._departure.altitude_m
        if self._settings.track_height_m:
            altitude_m = aircraft.altitude_m - aircraft.height_agl_m + self._settings.track_height_m
        view = self._view(aircraft, self._settings.stand_off_m)
        self._goal = replace(self._goal, position=moved(person, -view), altitude_m=altitude_m)

    def _watch(self, person: LatLon, aircraft: Aircraft) -> None:
        """Hold: turn a gimballed aircraft on the spot, and move another no more than it must."""
        to_person = vector(self._goal.position, person)
        reach_m = aircraft.height_agl_m / math.tan(MIN_TILT_RAD)
        if aircraft.has_gimbal and abs(to_person) < reach_m:
            view_rad = self._goal.heading_rad + self._goal.camera_pan_rad
            seen = to_person * cmath.rect(1, -view_rad)
            if max(-seen.real, abs(seen.imag)) > aircraft.height_agl_m * math.tan(VIEW_MARGIN_RAD):
                heading_rad = self._goal.heading_rad + cmath.phase(seen)
                self._goal = replace(self._goal, heading_rad=heading_rad)
            return
        middle = self._view(aircraft, reach_m if aircraft.has_gimbal else None)
        astray = to_person - middle
        leash_m = aircraft.height_agl_m * math.tan(VIEW_MARGIN_RAD)
        if abs(astray) > leash_m:
            pull = astray * (1 - leash_m / abs(astray))
            self._goal = replace(self._goal, position=moved(self._goal.position, pull))

    def _aim(self, person: LatLon, aircraft: Aircraft) -> None:
        if aircraft.has_gimbal:
            view_rad = aircraft.heading_rad + aircraft.camera_pan_rad
            ahead_m = (vector(aircraft.position, person) * cmath.rect(1, -view_rad)).real
            tilt_rad = math.atan2(aircraft.height_agl_m, max(ahead_m, 0.0))
            self._goal = replace(self._goal, camera_tilt_rad=max(tilt_rad, MIN_TILT_RAD))

    def _view(self, aircraft: Aircraft, distance_m: float | None) -> complex:
        """Return the way to ground in view: nearest to `distance_m`, else in mid-picture."""
        tilt_rad = aircraft.camera_tilt_rad
        if distance_m is not None:
            wanted_rad = math.atan2(aircraft.height_agl_m, distance_m)
            margin_rad = math.pi if aircraft.has_gimbal else STAND_OFF_MARGIN_RAD
            tilt_rad = min(max(wanted_rad, tilt_rad - margin_rad), tilt_rad + margin_rad)
        ahead_m = aircraft.height_agl_m / math.tan(max(tilt_rad, MIN_TILT_RAD))
        return cmath.rect(1, self._goal.heading_rad + self._goal.camera_pan_rad) * ahead_m


def _stopping_point(aircraft: Aircraft) -> LatLon:
    velocity_mps = aircraft.velocity_mps
    braking_s = abs(velocity_mps) / ACCELERATION_MPS2
    return moved(aircraft.position, velocity_mps * (REACTION_S + braking_s / 2))


def _ahead_of(place: Place) -> LatLon | None:
    """Return where the person will be when the aircraft gets there, if the place is a number."""
    if not all(map(math.isfinite, (*place.position, place.drift_east_mps, place.drift_north_mps))):
        return None
    return drifted(place, LEAD_S)
