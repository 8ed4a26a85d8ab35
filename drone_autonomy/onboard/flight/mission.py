"""What a mission's items say: whether it may be left, and what to put back on resuming it."""

from collections.abc import Container, Sequence
from enum import Enum

from pymavlink.dialects.v20 import common as mavlink

from drone_autonomy.core.geo.earth import distance_m
from drone_autonomy.core.types.geometry import LatLon
from drone_autonomy.onboard.flight.commands import Command, from_e7
from drone_autonomy.onboard.flight.link import Message

APPROACH_M = 30.0
"""Waypoints this near the landing place, with nothing else left to fly, are the way home."""
TAKEOFFS = mavlink.MAV_CMD_NAV_TAKEOFF, mavlink.MAV_CMD_NAV_VTOL_TAKEOFF
LANDINGS = (
    mavlink.MAV_CMD_NAV_RETURN_TO_LAUNCH,
    mavlink.MAV_CMD_NAV_LAND,
    mavlink.MAV_CMD_NAV_VTOL_LAND,
)
CHANGE_SPEED = mavlink.MAV_CMD_DO_CHANGE_SPEED
DO_RETURN_PATH_START = 188
RETURN_MARKERS = mavlink.MAV_CMD_DO_LAND_START, DO_RETURN_PATH_START
ROIS = mavlink.MAV_CMD_DO_SET_ROI, mavlink.MAV_CMD_DO_SET_ROI_LOCATION
POINTINGS = (
    *ROIS,
    mavlink.MAV_CMD_DO_SET_ROI_NONE,
    mavlink.MAV_CMD_DO_MOUNT_CONTROL,
    mavlink.MAV_CMD_DO_GIMBAL_MANAGER_PITCHYAW,
)
TRIGGERS = mavlink.MAV_CMD_DO_SET_CAM_TRIGG_DIST, mavlink.MAV_CMD_DO_TRIGGER_CONTROL
ABOVE_HOME = mavlink.MAV_FRAME_GLOBAL_RELATIVE_ALT, mavlink.MAV_FRAME_GLOBAL_RELATIVE_ALT_INT


class Phase(Enum):
    """The part of its mission that an aircraft is in."""

    TAKEOFF = "taking off"
    SEARCH = "searching"
    RETURN = "returning or landing"


def phase(items: Sequence[Message], current: int, home: LatLon) -> Phase:
    """Take the mission's MISSION_ITEM_INTs, and the index of the one that is being flown."""
    if any(item.command in RETURN_MARKERS for item in items[: current + 1]):
        return Phase.RETURN
    waypoints: list[LatLon] = []
    for item in items[current:]:
        position = from_e7(item.x, item.y) if item.x or item.y else None
        if item.command in TAKEOFFS and not waypoints:
            return Phase.TAKEOFF
        if item.command in LANDINGS:
            near = all(distance_m(each, position or home) < APPROACH_M for each in waypoints)
            return Phase.RETURN if near else Phase.SEARCH
        if item.command == mavlink.MAV_CMD_DO_JUMP:
            return Phase.SEARCH
        if item.command < mavlink.MAV_CMD_NAV_LAST and position:
            waypoints.append(position)
    return Phase.SEARCH if waypoints else Phase.RETURN


def speed_command(flown: Sequence[Message]) -> Command | None:
    """Return the command that set the ground speed now in force, from the items flown so far."""
    over_ground = [item for item in flown if item.param1 <= mavlink.SPEED_TYPE_GROUNDSPEED]
    item = _last([item for item in over_ground if item.param2 > 0], [CHANGE_SPEED])
    return item and Command(CHANGE_SPEED, (mavlink.SPEED_TYPE_GROUNDSPEED, item.param2, -1))


def roi_command(flown: Sequence[Message], home_altitude_m: float) -> Command | None:
    """Return the command for the region of interest now in force."""
    item = _last(flown, POINTINGS)
    if item is None or item.command not in ROIS or not (item.x or item.y):
        return None
    # PX4 reads a command's altitude as above sea level, whatever its frame says.
    altitude_m, frame = item.z, item.frame
    if frame in ABOVE_HOME:
        altitude_m, frame = altitude_m + home_altitude_m, mavlink.MAV_FRAME_GLOBAL
    position = from_e7(item.x, item.y)
    return Command(mavlink.MAV_CMD_DO_SET_ROI_LOCATION, (), position, altitude_m, frame)


def trigger_command(flown: Sequence[Message]) -> Command | None:
    """Return the command that started the survey camera's triggering, if it is on."""
    item = _last(flown, TRIGGERS)
    if item is None or item.param1 <= 0:
        return None
    return Command(item.command, (item.param1, item.param2, item.param3))


def _last(items: Sequence[Message], commands: Container[int]) -> Message:
    return next((item for item in reversed(items) if item.command in commands), None)
