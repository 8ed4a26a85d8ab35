"""The trials. Each returns what it measured, or raises `TrialError`."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial
from statistics import fmean

from pymavlink.dialects.v20 import common as mavlink

from drone_autonomy.core.errors import InputError
from drone_autonomy.core.geo.rotation import from_compass, to_compass
from drone_autonomy.core.types.decisions import Action
from drone_autonomy.onboard.flight.commands import Command
from drone_autonomy.onboard.flight.guidance import MIN_TILT_RAD
from drone_autonomy.sim.trials.pilot import TrialError
from drone_autonomy.sim.trials.rig import LANE_M, SEARCH_TILT_DEG, TrialRig
from drone_autonomy.sim.trials.takeovers import takeovers

WALK_MPS = 1.4
Trial = Callable[[TrialRig], str]


class NotApplicableError(Exception):
    """This aircraft lacks what a trial tests."""


@dataclass(frozen=True)
class TrialResult:
    """The verdict is `pass`, `FAIL` or `skip`."""

    name: str
    verdict: str
    detail: str


def take_off(rig: TrialRig) -> str:
    """Check that a person in view does not interrupt the climb."""
    pilot = rig.pilot
    if pilot.armed:
        raise NotApplicableError("the aircraft is flying already")
    rig.start_mission(4)
    pilot.require(lambda: pilot.height_m > 3, 30, "the aircraft did not take off")
    rig.enable()
    climbing_item, rig.person = pilot.item, 5j
    rig.order(Action.TRACK)
    _check(pilot.item > climbing_item, f"left the take-off at {pilot.height_m:.0f} m")
    return f"first left the mission at {pilot.height_m:.0f} m, after its take-off"


def gimbal(rig: TrialRig) -> str:
    """Check that a steady camera's angles stay true while the aircraft leans, and come often."""
    pilot = _with_gimbal(rig).pilot
    rig.search(2)
    errors_rad: list[float] = []
    leans_rad: list[float] = []

    def watch() -> None:
        attitude = pilot.last["ATTITUDE"]
        steady = from_compass(attitude.yaw, -math.radians(SEARCH_TILT_DEG))
        alike = abs(sum(a * b for a, b in zip(steady, rig.camera_enu, strict=True)))
        errors_rad.append(2 * math.acos(min(alike, 1)))
        leans_rad.append(abs(attitude.pitch))

    rig.watchers.append(watch)
    samples = rig.gimbal_samples
    pilot.send(Command(mavlink.MAV_CMD_DO_CHANGE_SPEED, (1, 10, -1)))
    pilot.sleep(6)
    error_deg, lean_deg = math.degrees(max(errors_rad)), math.degrees(max(leans_rad))
    rate_hz = (rig.gimbal_samples - samples) / 6
    detail = f"within {error_deg:.1f}° while leaning {lean_deg:.0f}°, at {rate_hz:.0f} Hz"
    return _check(error_deg < 5 and rate_hz >= 8, detail)


def track(rig: TrialRig) -> str:
    """Check that a walker who turns corners stays in the picture, also from a new viewpoint."""
    pilot = rig.pilot
    rig.search(4)
    # A search first sees a person in the leading half of its picture.
    rig.person, rig.walk_mps = rig.mid_picture() + 6 * rig.lane + 4, WALK_MPS
    seen: list[bool] = []
    tilts_rad: list[float] = []
    rig.watchers.append(lambda: seen.append(rig.in_picture(rig.person or 0j)))
    rig.watchers.append(lambda: tilts_rad.append(-to_compass(rig.camera_enu)[1]))
    heading_rad, swing_rad = pilot.last["ATTITUDE"].yaw, 0.0
    rig.order(Action.TRACK)
    for second in range(1, 49):
        pilot.sleep(1)
        rig.walk_mps *= 1j ** (second % 12 == 0)
        turned_rad = math.remainder(pilot.last["ATTITUDE"].yaw - heading_rad, math.tau)
        swing_rad = max(swing_rad, abs(turned_rad))
    rig.action, rig.viewpoint = Action.REPOSITION, 1
    pilot.sleep(12)
    _check(not rig.has_gimbal or min(tilts_rad) >= MIN_TILT_RAD, "the camera went level")
    detail = f"in the picture {fmean(seen):.1%} of 60 s; nose swung {math.degrees(swing_rad):.0f}°"
    return _check(fmean(seen) >= 0.99 and swing_rad < math.radians(15), detail)


def hold(rig: TrialRig) -> str:
    """Check that from 10 m/s the aircraft stops once, and does not fly back."""
    pilot = rig.pilot
    rig.search(10)
    start, speed_mps = pilot.at, pilot.speed_mps
    along_m: list[float] = []
    rig.watchers.append(lambda: along_m.append(((pilot.at - start) / rig.lane).real))
    rig.order(Action.HOLD)
    pilot.sleep(12)
    back_m = max(along_m) - along_m[-1]
    detail = f"stopped from {speed_mps:.1f} m/s in {max(along_m):.0f} m, came back {back_m:.1f} m"
    return _check(back_m < 2 and pilot.speed_mps < 0.5, detail)


def resume(rig: TrialRig) -> str:
    """Check that when decisions stop, the survey goes on from where it was, at its own speed."""
    pilot = rig.pilot
    rig.search(4, [Command(mavlink.MAV_CMD_DO_SET_CAM_TRIGG_DIST, (20, 0, 1))])
    pilot.sleep(5)
    left = pilot.at
    _detour(rig)
    rig.action = None
    pilot.require(lambda: not rig.off_mission, 60, "the aircraft did not resume")
    resumed = pilot.at
    pilot.sleep(8)
    onward = pilot.item == rig.lane_item and ((pilot.at - resumed) / rig.lane).real > 15
    _check(onward, "the aircraft did not go on along its lane")
    _check(not (warning := rig.node.warning(pilot.now_s)), warning)
    gap_m = abs(resumed - left)
    detail = f"resumed {gap_m:.1f} m from where it left, at {pilot.speed_mps:.1f} m/s of 4"
    return _check(gap_m < 5 and abs(pilot.speed_mps - 4) < 0.7, detail)


def roi(rig: TrialRig) -> str:
    """Check that after a detour the camera looks at the mission's region of interest again."""
    pilot = _with_gimbal(rig).pilot
    rig.start_mission(2)
    region = pilot.at + 40 + rig.lane * 30
    rig.search(2, [replace(rig.at(mavlink.MAV_CMD_DO_SET_ROI_LOCATION, region), altitude_m=0)])
    _check(rig.in_picture(region, 0.2), "the mission itself does not look at its region")
    _detour(rig)
    rig.order(Action.SEARCH)
    pilot.sleep(12)
    _check(rig.in_picture(region, 0.2), "the region of interest was lost")
    return "the camera follows the region again"


def fence(rig: TrialRig) -> str:
    """Check that the aircraft stops short of the autopilot's own fence, says so, and comes back."""
    pilot = rig.pilot
    rig.start_mission(4)
    north_m, far_m = max(pilot.at.real, 0) + 40, abs(pilot.at) + 2 * LANE_M
    corners = north_m - far_m * 1j, north_m + far_m * 1j, far_m * (-1 + 1j), far_m * (-1 - 1j)
    vertex = mavlink.MAV_CMD_NAV_FENCE_POLYGON_VERTEX_INCLUSION
    items = [replace(rig.at(vertex, each, 4), frame=mavlink.MAV_FRAME_GLOBAL) for each in corners]
    with ExitStack() as undo:
        pilot.upload(items, mavlink.MAV_MISSION_TYPE_FENCE)
        undo.callback(pilot.upload, [], mavlink.MAV_MISSION_TYPE_FENCE)
        for name, value in () if pilot.is_px4 else (("FENCE_TYPE", 4), ("FENCE_ENABLE", 1)):
            undo.callback(pilot.parameter, name, pilot.parameter(name))
            pilot.parameter(name, value)
        rig.search(4)
        gaps_m: list[float] = []
        rig.watchers.append(lambda: gaps_m.append(north_m - pilot.at.real))
        rig.person = complex(north_m + 40, pilot.at.imag)
        rig.order(Action.TRACK)
        pilot.sleep(25)
        warning = rig.node.warning(pilot.now_s)
        rig.order(Action.SEARCH)
    detail = f'stopped {min(gaps_m):.1f} m inside, and said "{warning}"'
    return _check(0 < min(gaps_m) < 10 and "autopilot's fence" in warning, detail)


def battery(rig: TrialRig) -> str:
    """Check that with no charge to spare above the reserve, flight is refused."""
    pilot = rig.pilot
    rig.search(4)
    percent = pilot.last["SYS_STATUS"].battery_remaining
    rig.restart_node(battery_reserve_percent=max(percent, 1))
    pilot.sleep(5)
    receipt = rig.node.enable(pilot.now_s)
    return _check("cannot afford" in receipt.message, f"at {percent}%: {receipt.message}")


def node_dies(rig: TrialRig) -> str:
    """Check that the aircraft does what the node said that it would."""
    pilot = rig.pilot
    rig.search(4)
    rig.person = pilot.at + 200
    rig.order(Action.TRACK)
    pilot.sleep(8)
    returns, start, rig.stalled_until_s = rig.node.returns_if_node_dies, pilot.at, math.inf
    pilot.sleep(12)
    if returns:
        return _check(pilot.mode == pilot.modes["Return"], f"the aircraft is in {pilot.mode_name}")
    flown_m = abs(pilot.at - start)
    detail = f"the aircraft hovers after {flown_m:.0f} m, in {pilot.mode_name}, until taken over"
    return _check(flown_m < 25 and pilot.speed_mps < 0.5, detail)


def landing(rig: TrialRig) -> str:
    """Check that the crew in view do not interrupt the mission's return and landing."""
    pilot = rig.pilot
    rig.search(4)
    pilot.go_to_item(rig.lane_item + 1)
    pilot.sleep(1)
    rig.action, rig.person = Action.TRACK, 5j

    def landed_or_left() -> bool:
        rig.node.enable(pilot.now_s)  # an operator who insists
        return rig.off_mission or not pilot.armed

    pilot.require(landed_or_left, 400, "the aircraft did not land")
    _check(not pilot.armed, f"left the landing at {pilot.height_m:.0f} m")
    return "landed undisturbed"


def select(names: Sequence[str], takeover_count: int, seed: int) -> dict[str, Trial]:
    """Return the named trials, or all, in the order in which one flight can take them."""
    flight = take_off, gimbal, track, hold, resume, roi, fence, battery
    trials: dict[str, Trial] = {each.__name__.replace("_", "-"): each for each in flight}
    trials["takeovers"] = partial(takeovers, count=takeover_count, seed=seed)
    trials |= {"node-dies": node_dies, "landing": landing}
    if unknown := set(names) - trials.keys():
        raise InputError(f"no trial is called {min(unknown)}: choose from {', '.join(trials)}")
    return {name: trial for name, trial in trials.items() if name in names or not names}


def fly(rig: TrialRig, trials: dict[str, Trial]) -> Iterator[TrialResult]:
    for name, trial in trials.items():
        rig.restart_node()
        try:
            rig.wait_until_ready()
            yield TrialResult(name, "pass", trial(rig))
        except NotApplicableError as reason:
            yield TrialResult(name, "skip", str(reason))
        except TrialError as error:
            yield TrialResult(name, "FAIL", str(error))


def _detour(rig: TrialRig) -> None:
    rig.person = rig.pilot.at + 15 + 20 * rig.lane
    rig.order(Action.TRACK)
    rig.pilot.sleep(8)


def _with_gimbal(rig: TrialRig) -> TrialRig:
    if not rig.has_gimbal:
        raise NotApplicableError("the aircraft reports no gimbal")
    return rig


def _check(passed: bool, detail: str) -> str:  # noqa: FBT001
    if not passed:
        raise TrialError(detail)
    return detail
