"""Who flies the aircraft. MAVLink messages and the time come in; it reads no clock itself."""

import math
from collections.abc import Iterable

from pymavlink import mavutil
from pymavlink.dialects.v20 import common as mavlink

from drone_autonomy.core.geo.earth import distance_m
from drone_autonomy.core.geo.terrain import terrain_of
from drone_autonomy.core.settings import Settings
from drone_autonomy.core.types.decisions import Authority, FlightCommand, Receipt
from drone_autonomy.onboard.flight import gimbal
from drone_autonomy.onboard.flight.aircraft import Aircraft, Home
from drone_autonomy.onboard.flight.autopilots import AUTOPILOTS, Autopilot
from drone_autonomy.onboard.flight.downloads import ParameterReader
from drone_autonomy.onboard.flight.guidance import Guidance
from drone_autonomy.onboard.flight.guided_session import GuidedSession
from drone_autonomy.onboard.flight.link import COMPONENT_ID, Message, Send
from drone_autonomy.onboard.flight.mission import Phase, phase
from drone_autonomy.onboard.flight.mode_switch import ModeCheck, TakeoverGuard
from drone_autonomy.onboard.flight.streams import StreamRates
from drone_autonomy.onboard.flight.trajectory import DESCENT_MPS
from drone_autonomy.onboard.flight.vehicle_state import Sample, VehicleStateReader

HEARTBEAT_PERIOD_S = 1.0
SETPOINT_PERIOD_S = 0.035
SHORTEST_DETOUR_S = 60.0
"""A detour starts only if the battery can afford this much of one."""
HOVERS = "If this computer fails in a detour, the aircraft will hover until the pilot takes over"
MULTICOPTERS = (
    mavlink.MAV_TYPE_TRICOPTER,
    mavlink.MAV_TYPE_QUADROTOR,
    mavlink.MAV_TYPE_COAXIAL,
    mavlink.MAV_TYPE_HEXAROTOR,
    mavlink.MAV_TYPE_OCTOROTOR,
    mavlink.MAV_TYPE_DECAROTOR,
    mavlink.MAV_TYPE_DODECAROTOR,
)
_OUR_HEARTBEAT = mavlink.MAVLink_heartbeat_message(
    mavlink.MAV_TYPE_ONBOARD_CONTROLLER,
    mavlink.MAV_AUTOPILOT_INVALID,
    base_mode=0,
    custom_mode=0,
    system_status=mavlink.MAV_STATE_ACTIVE,
    mavlink_version=3,
)


class AuthorityManager:
    """Flies the aircraft when an operator allows it, and lets go for good at the first doubt."""

    def __init__(self, settings: Settings, send: Send) -> None:
        self.vehicle = VehicleStateReader(settings)
        self.session: GuidedSession | None = None
        self._settings = settings
        self._send = send
        self._guidance = Guidance(settings.flight, terrain_of(settings.geo))
        self._parameters = ParameterReader(settings.mavlink.system_id, send)
        self._streams = StreamRates(settings.mavlink.system_id, send)
        self._mode_check = ModeCheck(settings.mavlink, send)
        self._guard: TakeoverGuard | None = None
        self._autopilot: Autopilot | None = None
        self._heartbeat: Message = None
        self._heard_s = self._beat_s = self._steered_s = -math.inf
        self._stranger: int | None = None
        self._reason = "the operator has not enabled flight"
        """Why consent has ended. A session outlasts it only to get back to the mission."""
        self._wait = ""
        """Why no detour may start just now."""

    @property
    def authority(self) -> Authority:
        return Authority(manual=bool(self._reason), reason=self._reason)

    @property
    def mode(self) -> str:
        return str(mavutil.mode_string_v10(self._heartbeat)) if self._heartbeat else ""

    @property
    def returns_if_node_dies(self) -> bool:
        """Say whether the autopilot is set to fly home if a detour's setpoints stop for good."""
        parameters, system_id = self._parameters.values, self._settings.mavlink.system_id
        return bool(self._autopilot and self._autopilot.returns_if_node_dies(parameters, system_id))

    def enable(self, now_s: float) -> Receipt:
        if self._reason:
            self._parameters.refresh()
            refusal = self._obstacle(now_s) or self._not_ready(now_s)
            if refusal or self._autopilot is None:
                return Receipt(accepted=False, message=refusal)
            self.session = GuidedSession(self._autopilot, self._settings, self._send)
            self._reason = ""
        note = "" if self.returns_if_node_dies else f". {HOVERS}"
        return Receipt(accepted=True, message=f"flight is enabled{note}")

    def disable(self) -> Receipt:
        self._reason = "the operator disabled flight"
        if self.session and self.session.left_mission:
            return Receipt(accepted=True, message="flight is disabled: going back to the mission")
        return Receipt(accepted=True, message="flight is disabled")

    def on_command(self, now_s: float, command: FlightCommand) -> None:
        if not self._reason:
            self._guidance.on_command(now_s, command)

    def step(self, now_s: float, messages: Iterable[Message]) -> list[Sample]:
        """Take all that has arrived, send what is due, and return the new telemetry."""
        samples = [sample for message in messages if (sample := self._receive(now_s, message))]
        if now_s - self._beat_s >= HEARTBEAT_PERIOD_S:
            self._beat_s = now_s
            self._send(_OUR_HEARTBEAT)
        if self._connected(now_s):
            self._streams.step(now_s)
            if self._autopilot:
                self._parameters.step(now_s, self._autopilot.parameter_names)
        if self.session and (obstacle := self._obstacle(now_s)):
            self._let_go(obstacle)
        if self._guard:
            self._step_guard(now_s, self._guard)
        elif self.session and self.vehicle.home and (aircraft := self.vehicle.aircraft(now_s)):
            self._fly(now_s, self.session, aircraft, self.vehicle.home)
        return samples

    def link_fault(self, now_s: float) -> str:
        """Say what is wrong with the link or its telemetry, or nothing."""
        if not self._connected(now_s):
            if self._stranger is not None and self._heartbeat is None:
                return f"the autopilot is system {self._stranger}: set mavlink.system_id to that"
            return "no heartbeat from the autopilot"
        if not self.vehicle.streaming(now_s):
            return "the autopilot sends no position or attitude"
        return "" if self.vehicle.aircraft(now_s) else "no GPS fix"

    def warning(self, now_s: float) -> str:
        """Say why the aircraft is not doing all that it is asked, or nothing."""
        return self._reason or (self.session and self.session.warning(now_s)) or self._wait

    def _fly(self, now_s: float, session: GuidedSession, aircraft: Aircraft, home: Home) -> None:
        session.plan.step(now_s)
        if now_s - self._steered_s >= SETPOINT_PERIOD_S:
            self._steered_s = now_s
            self._steer(now_s, session, aircraft, home)
        if not session.needs_checks:
            if self._reason:
                self._let_go(self._reason)
        elif deadline_s := self._mode_check.poll(now_s):
            session.on_check(now_s, deadline_s, aircraft, home)
            if session.overruled():
                self._let_go(f"the pilot or a failsafe set the mode to {self.mode}")

    def _steer(self, now_s: float, session: GuidedSession, aircraft: Aircraft, home: Home) -> None:
        guidance, plan = self._guidance, session.plan
        flying = None
        if plan.complete:
            flying = phase(plan.mission or (), plan.current.seq, home.position)
        if flying is Phase.RETURN:
            self._reason = self._reason or f"the mission is {flying.value}"
        self._reason = self._reason or self._battery_fault(now_s)
        self._wait = ""
        if not session.left_mission:
            guidance.cancel()  # so that an excursion starts where the aircraft really leaves
            self._wait = _reason_to_wait(session, flying)
        if flying is Phase.RETURN or self._wait or session.resuming:
            session.fly(now_s, aircraft, None)
            return
        if self._autopilot and not session.left_mission:
            parameters = self._autopilot.fence(self._parameters.values)
            guidance.fence = parameters.build(plan.fence or (), home.position, home.altitude_m)
        steered = session.with_working_gimbal(aircraft)
        session.fly(now_s, aircraft, guidance.steer(now_s, steered, recalled=bool(self._reason)))

    def _step_guard(self, now_s: float, guard: TakeoverGuard) -> None:
        if deadline_s := self._mode_check.poll(now_s):
            guard.step(now_s, deadline_s)
        if guard.finished or not self._connected(now_s):
            self._guard = None

    def _receive(self, now_s: float, message: Message) -> Sample | None:
        kind = message.get_type()
        from_autopilot = message.get_srcComponent() == mavlink.MAV_COMP_ID_AUTOPILOT1
        if message.get_srcSystem() != self._settings.mavlink.system_id:
            if kind == "HEARTBEAT" and from_autopilot:
                self._stranger = message.get_srcSystem()
            return None
        if from_autopilot:
            self._receive_from_autopilot(now_s, kind, message)
        elif kind != "GIMBAL_DEVICE_ATTITUDE_STATUS":
            return None
        self._streams.count(message)
        return self.vehicle.read(now_s, message)

    def _receive_from_autopilot(self, now_s: float, kind: str, message: Message) -> None:
        if kind == "HEARTBEAT":
            self._receive_heartbeat(now_s, message)
        elif kind == "TIMESYNC":
            self._mode_check.on_timesync(message)
        elif kind == "COMMAND_ACK" and (sender := self._guard or self.session):
            sender.commands.acknowledge(message)
        elif kind == "PARAM_VALUE" and self._autopilot:
            bytewise = self._heartbeat.autopilot == mavlink.MAV_AUTOPILOT_PX4
            self._parameters.on_value(message, bytewise=bytewise)
            self.vehicle.gimbal_frames = self._autopilot.gimbal_frames(self._parameters.values)
        elif kind == "GIMBAL_MANAGER_STATUS":
            in_use = self.session and (self.session.left_mission or self.session.setpoint)
            if message.primary_control_compid == COMPONENT_ID and not in_use:
                self._send(gimbal.RELEASE.encode(self._settings.mavlink.system_id))
        elif self.session:
            self.session.plan.on_message(now_s, message)

    def _receive_heartbeat(self, now_s: float, heartbeat: Message) -> None:
        """Judge each one: a takeover counts even if a later heartbeat in the batch undoes it."""
        self._heartbeat, self._heard_s = heartbeat, now_s
        self._mode_check.on_heartbeat()
        self._autopilot = AUTOPILOTS.get(heartbeat.autopilot)
        if self._autopilot:
            self.vehicle.gimbal_frames = self._autopilot.gimbal_frames(self._parameters.values)
        if self._guard:
            self._guard.on_mode(heartbeat.custom_mode)
        if session := self.session:
            expected = session.expects(heartbeat.custom_mode)
            if (unfit := self._unfit()) or not expected:
                self._guard = session.guard(heartbeat.custom_mode)
                self._let_go(unfit or f"the pilot or a failsafe set the mode to {self.mode}")

    def _obstacle(self, now_s: float) -> str:
        if self.session and self.session.failure:
            return f"the autopilot {self.session.failure}"
        return self.link_fault(now_s) or self._unfit()

    def _unfit(self) -> str:
        heartbeat = self._heartbeat
        if self._autopilot is None or heartbeat.type not in MULTICOPTERS:
            return "only PX4 and ArduPilot multicopters can be flown"
        if heartbeat.system_status > mavlink.MAV_STATE_ACTIVE:
            return f"the autopilot is in a failsafe, in {self.mode}"
        if not heartbeat.base_mode & mavlink.MAV_MODE_FLAG_SAFETY_ARMED:
            return "the aircraft is not armed"
        if heartbeat.system_status != mavlink.MAV_STATE_ACTIVE:
            return "the aircraft is not flying"
        return ""

    def _not_ready(self, now_s: float) -> str:
        autopilot = self._autopilot
        if self.session or self._guard:
            return "the aircraft is still being handed back: try again in a moment"
        if autopilot is None or self._heartbeat.custom_mode != autopilot.mission_mode:
            return f"the aircraft is in {self.mode}: start or resume its mission first"
        if self.vehicle.home is None:
            return "the autopilot has not yet told its home position"
        return autopilot.setup_fault(self._parameters.values) or self._battery_fault(now_s)

    def _battery_fault(self, now_s: float) -> str:
        """Allow for the detour or the way back from it, the flight home and the descent."""
        flight, home = self._settings.flight, self.vehicle.home
        aircraft = self.vehicle.aircraft(now_s)
        if not (flight.battery_reserve_percent and aircraft and home):
            return ""
        way_m = distance_m(aircraft.position, home.position)
        flight_s = max(aircraft.altitude_m - home.altitude_m, 0.0) / DESCENT_MPS
        if self.session and self.session.left_mission:
            way_m += 2 * self._guidance.distance_back_m(aircraft)  # at worst, it is away from home
        else:
            flight_s += SHORTEST_DETOUR_S
        percent = self.vehicle.battery.percent_after(now_s, flight_s + way_m / flight.max_speed_mps)
        if percent is None:
            return "the battery's charge is unknown: see flight.battery_reserve_percent"
        affordable = percent >= flight.battery_reserve_percent
        return "" if affordable else "the battery cannot afford a detour and the flight home"

    def _let_go(self, reason: str) -> None:
        self.session, self._reason = None, reason
        self._guidance.cancel()

    def _connected(self, now_s: float) -> bool:
        return now_s - self._heard_s <= self._settings.mavlink.link_timeout_s


def _reason_to_wait(session: GuidedSession, flying: Phase | None) -> str:
    if flying is None:
        return "no detour until the mission has been read"
    if flying is Phase.TAKEOFF:
        return f"no detour while the mission is {flying.value}"
    paused = session.plan.current.mission_state == mavlink.MISSION_STATE_PAUSED
    return "no detour while the mission is paused" if paused and not session.resuming else ""
