"""The trial of a pilot who takes over while the node is stalled, or its link is held up."""

import random

from drone_autonomy.core.types.decisions import Action
from drone_autonomy.onboard.flight.link import COMPONENT_ID
from drone_autonomy.sim.trials.pilot import TICK_S, TrialError
from drone_autonomy.sim.trials.rig import HEIGHT_M, LANE_M, TrialRig

SPEED_MPS = 2.0
FAULT_S = 0.2, 2.0
MOMENTS = "leaving", "tracking", "resuming"
AFTERMATH_S = 2.0


def takeovers(rig: TrialRig, count: int, seed: int) -> str:
    """Check that no takeover is undone, at any moment of a detour, and that the gimbal is freed."""
    rng, pilot = random.Random(seed), rig.pilot
    rig.search(SPEED_MPS)
    undone, given_back_s = [], []
    for _ in range(count):
        if abs(pilot.height_m - HEIGHT_M) > 8 or (pilot.at / rig.lane).real > LANE_M / 3:
            rig.search(SPEED_MPS)
        pilot.set_mode(pilot.autopilot.mission_mode)
        rig.enable()
        moment, how = rng.choice(MOMENTS), rng.choice([*pilot.modes, *["sticks"] * pilot.is_px4])
        on_link = moment != "tracking" and rng.random() < 0.3
        end_s = _start_fault(rig, rng, moment, on_link=on_link)
        pilot.sleep(rng.uniform(0, max(end_s - pilot.now_s - 3 * TICK_S, 0)))
        mode = pilot.modes.get(how, pilot.modes["Position"])
        if overridden_s := _take_over(rig, mode, end_s, with_sticks=how == "sticks"):
            given_back_s.append(overridden_s)
        if pilot.mode != mode or not rig.node.authority.manual:
            undone.append(f"{how} while {moment} ended in {pilot.mode_name}")
        rig.action = None
        rig.node.disable()
        pilot.require(lambda: not _holds_gimbal(rig), 3, "the gimbal was not released")
    if undone:
        raise TrialError(f"{len(undone)} of {count} undone: {'; '.join(undone[:3])}")
    crossed = f"; {len(given_back_s)} crossed a delayed command, and were given back within"
    return f"0 of {count} undone" + (f"{crossed} {max(given_back_s):.2f} s" if given_back_s else "")


def _start_fault(rig: TrialRig, rng: random.Random, moment: str, *, on_link: bool) -> float:
    """Fly on to the moment, stall the node or hold up its link, and return when that will end."""
    pilot, length_s = rig.pilot, rng.uniform(*FAULT_S)
    session = rig.node.session
    if session is None:
        raise TrialError("the node let go unasked")
    pilot.wait(lambda: not rig.node.warning(pilot.now_s) and session.plan.complete, 10)
    rig.action, rig.person = Action.TRACK, None
    if moment != "leaving":
        rig.order(Action.TRACK)
        pilot.sleep(rng.uniform(0.2, 1.0))
    if moment == "resuming":
        rig.action = Action.SEARCH
    if on_link:
        rig.hold_next_mode_change_s = length_s
        pilot.require(lambda: not rig.hold_next_mode_change_s, 30, "the mode was never changed")
        return rig.link_held_until_s
    if moment == "resuming":
        pilot.require(lambda: session.setpoint is None, 30, "the aircraft never came back")
    pilot.sleep(rng.uniform(0, 0.2))
    rig.stalled_until_s = pilot.now_s + length_s
    return rig.stalled_until_s


def _take_over(rig: TrialRig, mode: int, fault_ends_s: float, *, with_sticks: bool) -> float:
    """Return for how long the aircraft was seen in another mode, once it had been in this one."""
    pilot = rig.pilot
    start_s = before_s = pilot.now_s
    if not with_sticks:
        pilot.send(pilot.autopilot.set_mode(mode))
    taken, overridden_s = False, 0.0
    while pilot.now_s < fault_ends_s + AFTERMATH_S:
        pilot.stick = 800 * (with_sticks and not taken and (pilot.now_s - start_s) % 0.6 < 0.3)
        if pilot.now_s > fault_ends_s - 0.1 or with_sticks:
            pilot.look_at_mode()
        pilot.sleep(2 * TICK_S)
        taken |= pilot.mode == mode
        overridden_s += (pilot.now_s - before_s) * (taken and pilot.mode != mode)
        before_s = pilot.now_s
    pilot.stick = 0
    return overridden_s


def _holds_gimbal(rig: TrialRig) -> bool:
    status = rig.pilot.last.get("GIMBAL_MANAGER_STATUS")
    return bool(status and status.primary_control_compid == COMPONENT_ID)
