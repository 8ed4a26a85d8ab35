"""Who flies the aircraft. MAVLink messages and the time come in; it reads no clock itself."""

import math
from collections.abc import Callable, Iterable

from pymavlink import mavutil
from pymavlink.dialects.v20 import common as mavlink

from drone_autonomy.core.settings import Settings
from drone_autonomy.core.types.decisions import Authority, FlightCommand, Receipt
from drone_autonomy.onboard.flight.autopilots import ArduCopter, Autopilot, Px4
from drone_autonomy.onboard.flight.commands import Command, Commands
from drone_autonomy.onboard.flight.guidance import Guidance
from drone_autonomy.onboard.flight.guided_session import GuidedSession
from drone_autonomy.onboard.flight.link import Message
from drone_autonomy.onboard.flight.vehicle_state import Sample, VehicleStateReader

HEARTBEAT_PERIOD_S = 1.0
STREAMS_HZ = {
    mavlink.MAVLINK_MSG_ID_GLOBAL_POSITION_INT: 10,
    mavlink.MAVLINK_MSG_ID_ATTITUDE: 25,
    mavlink.MAVLINK_MSG_ID_GPS_RAW_INT: 2,
    mavlink.MAVLINK_MSG_ID_GIMBAL_DEVICE_ATTITUDE_STATUS: 10,
    mavlink.MAVLINK_MSG_ID_DISTANCE_SENSOR: 5,
    mavlink.MAVLINK_MSG_ID_TERRAIN_REPORT: 1,
}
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
    """Takes control when an operator allows it, and lets go for good at the first doubt."""

    def __init__(self, settings: Settings, send: Callable[[Message], None]) -> None:
        self.vehicle = VehicleStateReader(settings)
        self.session: GuidedSession | None = None
        self._settings = settings
        self._send = send
        self._heartbeat: Message = None
        self._heard_s = self._beat_s = -math.inf
        self._stranger: int | None = None
        self._reason = "the operator has not enabled flight"

    @property
    def authority(self) -> Authority:
        return (
            Authority(manual=False) if self.session else Authority(manual=True, reason=self._reason)
        )

    @property
    def mode(self) -> str:
        return str(mavutil.mode_string_v10(self._heartbeat)) if self._heartbeat else ""

    def enable(self, now_s: float) -> Receipt:
        if self.session is None:
            if obstacle := self._obstacle(now_s):
                return Receipt(accepted=False, message=obstacle)
            autopilot = self._autopilot()
            if self._heartbeat.custom_mode != autopilot.mission_mode:
                message = f"the aircraft is in {self.mode}: start or resume its mission first"
                return Receipt(accepted=False, message=message)
            self.session = GuidedSession(
                autopilot, Guidance(self._settings.flight), self._new_commands()
            )
        return Receipt(accepted=True, message="flight is enabled")

    def disable(self) -> Receipt:
        self._let_go("the operator disabled flight")
        return Receipt(accepted=True, message="flight is disabled")

    def on_command(self, now_s: float, command: FlightCommand) -> None:
        if self.session:
            self.session.guidance.on_command(now_s, command)

    def step(self, now_s: float, messages: Iterable[Message]) -> list[Sample]:
        """Take all that has arrived, send what is due, and return the new telemetry."""
        samples = [sample for message in messages if (sample := self._receive(now_s, message))]
        if now_s - self._beat_s >= HEARTBEAT_PERIOD_S:
            self._beat_s = now_s
            self._send(_OUR_HEARTBEAT)
            if self._connected(now_s) and not self.vehicle.streaming(now_s):
                self._ask_for_streams(now_s)
        if self.session and (obstacle := self._obstacle(now_s)):
            self._let_go(obstacle)
        if self.session and (aircraft := self.vehicle.aircraft(now_s)):
            self.session.steer(now_s, aircraft, mode_is_fresh=self._heard_s == now_s)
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

    def _receive(self, now_s: float, message: Message) -> Sample | None:
        kind = message.get_type()
        from_autopilot = message.get_srcComponent() == mavlink.MAV_COMP_ID_AUTOPILOT1
        if message.get_srcSystem() != self._settings.mavlink.system_id:
            if kind == "HEARTBEAT" and from_autopilot:
                self._stranger = message.get_srcSystem()
        elif kind == "HEARTBEAT" and from_autopilot:
            self._receive_heartbeat(now_s, message)
        elif kind == "COMMAND_ACK" and from_autopilot and self.session:
            self.session.commands.acknowledge(message)
        elif from_autopilot or kind == "GIMBAL_DEVICE_ATTITUDE_STATUS":
            return self.vehicle.read(now_s, message)
        return None

    def _receive_heartbeat(self, now_s: float, heartbeat: Message) -> None:
        """Judge each one: a takeover counts even if a later heartbeat in the batch undoes it."""
        self._heartbeat, self._heard_s = heartbeat, now_s
        if self.session and (unfit := self._unfit()):
            self._let_go(unfit)
        if self.session and not self.session.expects(now_s, heartbeat.custom_mode):
            self._let_go(f"the pilot or a failsafe set the mode to {self.mode}")

    def _obstacle(self, now_s: float) -> str:
        if self.session and self.session.failure:
            return f"the autopilot {self.session.failure}"
        return self.link_fault(now_s) or self._unfit()

    def _unfit(self) -> str:
        heartbeat = self._heartbeat
        stacks = mavlink.MAV_AUTOPILOT_PX4, mavlink.MAV_AUTOPILOT_ARDUPILOTMEGA
        if heartbeat.autopilot not in stacks or heartbeat.type not in MULTICOPTERS:
            return "only PX4 and ArduPilot multicopters can be flown"
        if heartbeat.system_status > mavlink.MAV_STATE_ACTIVE:
            return f"the autopilot is in a failsafe, in {self.mode}"
        if not heartbeat.base_mode & mavlink.MAV_MODE_FLAG_SAFETY_ARMED:
            return "the aircraft is not armed"
        if heartbeat.system_status != mavlink.MAV_STATE_ACTIVE:
            return "the aircraft is not flying"
        return ""

    def _let_go(self, reason: str) -> None:
        self.session, self._reason = None, reason

    def _connected(self, now_s: float) -> bool:
        return now_s - self._heard_s <= self._settings.mavlink.link_timeout_s

    def _autopilot(self) -> Autopilot:
        if self._heartbeat.autopilot == mavlink.MAV_AUTOPILOT_PX4:
            return Px4(self._settings.mavlink.system_id)
        return ArduCopter()

    def _new_commands(self) -> Commands:
        return Commands(self._settings.mavlink, self._send)

    def _ask_for_streams(self, now_s: float) -> None:
        """ArduPilot sends little until it is asked. The telemetry itself is the acknowledgement."""
        for message_id, rate_hz in STREAMS_HZ.items():
            request = Command(mavlink.MAV_CMD_SET_MESSAGE_INTERVAL, (message_id, 1e6 / rate_hz))
            self._new_commands().offer(now_s, request)
