"""The pilot of a simulated aircraft: a ground station that arms, uploads and takes over."""

import math
import time
from collections.abc import Callable, Sequence
from typing import Protocol

from pymavlink import mavutil
from pymavlink.dialects.v20 import common as mavlink

from drone_autonomy.core.errors import InputError
from drone_autonomy.core.types.geometry import LatLon
from drone_autonomy.onboard.flight.autopilots import AUTOPILOTS
from drone_autonomy.onboard.flight.commands import Command, from_e7, request_message, to_e7
from drone_autonomy.onboard.flight.link import Message
from drone_autonomy.onboard.flight.vectors import vector

GROUND_STATION = 255, mavlink.MAV_COMP_ID_MISSIONPLANNER
GROUND_TRUTH = mavlink.MAVLINK_MSG_ID_SIM_STATE, mavlink.MAVLINK_MSG_ID_HIL_STATE_QUATERNION
"""Only a simulator knows the true state: ArduPilot sends the first, and PX4 the second."""
TICK_S = 0.02
STICKS_PERIOD_S = 0.1
SILENCE_S = 15.0
"""Of real time, as are the next two. Others are the simulator's, which may run at any speed."""
ESTIMATOR_START_S = 120.0
HEARTBEAT_PERIOD_S = 0.2
"""Often enough for a simulator that runs at many times real time."""
PROOF_REQUESTS = 10
PILOT_MODES = {
    mavlink.MAV_AUTOPILOT_PX4: {"Pause": 0x03040000, "Return": 0x05040000, "Position": 0x00030000},
    mavlink.MAV_AUTOPILOT_ARDUPILOTMEGA: {"Pause": 17, "Return": 6, "Position": 5},
}
_HEARTBEAT = mavlink.MAVLink_heartbeat_message(
    mavlink.MAV_TYPE_GCS, mavlink.MAV_AUTOPILOT_INVALID, 0, 0, mavlink.MAV_STATE_ACTIVE, 3
)


class TrialError(Exception):
    """The aircraft did not do what a trial requires."""


class Port(Protocol):
    """A MAVLink connection."""

    fault: str

    def receive(self) -> list[Message]: ...

    def write(self, packet: bytes) -> None: ...


class Pilot:
    """Exists only for a vehicle that has proved to be simulated. Until then it only asks."""

    def __init__(self, port: Port, system_id: int) -> None:
        self.now_s = 0.0
        self.last: dict[str, Message] = {}
        """The autopilot's newest message of each type."""
        self.on_tick: Callable[[list[Message]], None] = lambda _: None
        self.stick = 0
        """The pitch stick, from -1000 to 1000."""
        self._port = port
        self._system_id = system_id
        self._target = system_id, mavlink.MAV_COMP_ID_AUTOPILOT1
        self._codec = mavlink.MAVLink(port, *GROUND_STATION)
        self._replies: list[Message] = []
        self._beat_s = self._sticks_s = -math.inf
        self._heard_s = time.monotonic()
        self._require_simulator()
        stack = self.last["HEARTBEAT"].autopilot
        if stack not in AUTOPILOTS:
            raise InputError("only PX4 and ArduPilot multicopters can be flown")
        self.autopilot, self.modes = AUTOPILOTS[stack], PILOT_MODES[stack]
        self.is_px4: bool = stack == mavlink.MAV_AUTOPILOT_PX4
        interval = mavlink.MAVLINK_MSG_ID_ATTITUDE, TICK_S * 1e6
        self.send(Command(mavlink.MAV_CMD_SET_MESSAGE_INTERVAL, interval))

    @property
    def mode(self) -> int:
        return int(self.last["HEARTBEAT"].custom_mode)

    @property
    def mode_name(self) -> str:
        return str(mavutil.mode_string_v10(self.last["HEARTBEAT"]))

    @property
    def armed(self) -> bool:
        return bool(self.last["HEARTBEAT"].base_mode & mavlink.MAV_MODE_FLAG_SAFETY_ARMED)

    @property
    def home(self) -> LatLon:
        return from_e7(self.last["HOME_POSITION"].latitude, self.last["HOME_POSITION"].longitude)

    @property
    def at(self) -> complex:
        """Metres from home, north + 1j * east."""
        position = self.last["GLOBAL_POSITION_INT"]
        return vector(self.home, from_e7(position.lat, position.lon))

    @property
    def height_m(self) -> float:
        return float(self.last["GLOBAL_POSITION_INT"].relative_alt / 1000)

    @property
    def speed_mps(self) -> float:
        position = self.last["GLOBAL_POSITION_INT"]
        return math.hypot(position.vx, position.vy) / 100

    @property
    def item(self) -> int:
        return int(self.last["MISSION_CURRENT"].seq)

    def tick(self) -> None:
        """Wait for the simulator's clock to move on."""
        messages: list[Message] = []
        before_s, give_up_s = self.now_s, time.monotonic() + ESTIMATOR_START_S
        while self.now_s == before_s:
            messages += self._receive()
            if time.monotonic() > give_up_s:
                raise InputError("the autopilot sends no attitude")
        if self.now_s - self._sticks_s >= STICKS_PERIOD_S:
            self._sticks_s = self.now_s
            self._send_sticks()
        self.on_tick(messages)

    def wait(self, condition: Callable[[], object], timeout_s: float) -> bool:
        end_s = self.now_s + timeout_s
        while not condition() and self.now_s < end_s:
            self.tick()
        return bool(condition())

    def sleep(self, seconds: float) -> None:
        self.wait(lambda: False, seconds)

    def require(self, condition: Callable[[], object], timeout_s: float, failure: str) -> None:
        if not self.wait(condition, timeout_s):
            raise TrialError(f"{failure} (in {self.mode_name})")

    def insist(
        self, action: Callable[[], object], done: Callable[[], object], tries: int, failure: str
    ) -> None:
        """Repeat `action` each second until it has worked."""
        for _ in range(tries):
            action()
            if self.wait(done, 1):
                return
        said = self.last.get("STATUSTEXT")
        raise TrialError(failure + (f'. The autopilot last said "{said.text}"' if said else ""))

    def send(self, command: Command) -> None:
        self._codec.send(command.encode(self._system_id))

    def look_at_mode(self) -> None:
        self.send(request_message(mavlink.MAVLINK_MSG_ID_HEARTBEAT))

    def set_mode(self, mode: int) -> None:
        def ask() -> None:
            self.send(self.autopilot.set_mode(mode))
            self.sleep(0.1)
            self.look_at_mode()

        self.insist(ask, lambda: self.mode == mode, 20, "the pilot could not change the mode")

    def go_to_item(self, index: int) -> None:
        self._codec.send(mavlink.MAVLink_mission_set_current_message(*self._target, index))

    def parameter(self, name: str, value: float | None = None) -> float:
        """Read one of ArduPilot's parameters, having set it if `value` is given."""
        message = mavlink.MAVLink_param_request_read_message(*self._target, name.encode(), -1)
        if value is not None:
            real = mavlink.MAV_PARAM_TYPE_REAL32
            message = mavlink.MAVLink_param_set_message(*self._target, name.encode(), value, real)
        reply = self._ask(message, lambda reply: getattr(reply, "param_id", "") == name)
        return float(reply.param_value)

    def upload(
        self, items: Sequence[Command], kind: int = mavlink.MAV_MISSION_TYPE_MISSION
    ) -> None:
        """Replace the mission or the fence."""

        def for_us(reply: Message) -> bool:
            # PX4 acknowledges an empty list to whoever last transferred one.
            asked = reply.get_type() != "PARAM_VALUE"
            return asked and (reply.target_system == GROUND_STATION[0] or not items)

        message = mavlink.MAVLink_mission_count_message(*self._target, len(items), kind)
        while (reply := self._ask(message, for_us)).get_type() != "MISSION_ACK":
            item = items[reply.seq]
            params = (*item.params, 0, 0, 0, 0, 0)
            x, y = to_e7(item.position) if item.position else (int(params[4]), 0)
            frame = item.frame if item.position else mavlink.MAV_FRAME_MISSION
            message = mavlink.MAVLink_mission_item_int_message(
                *self._target, reply.seq, frame,
                item.id, reply.seq == 0, 1, *params[:4], x, y, item.altitude_m, kind,
            )  # fmt: skip
        if reply.type != mavlink.MAV_MISSION_ACCEPTED:
            result = mavlink.enums["MAV_MISSION_RESULT"][reply.type].name
            raise TrialError(f"the autopilot answered {result} to an upload")

    def _ask(self, message: Message, answers: Callable[[Message], bool]) -> Message:
        self._replies.clear()
        self.insist(
            lambda: self._codec.send(message),
            lambda: any(map(answers, self._replies)),
            5,
            f"no answer to {message.get_type()}",
        )
        return next(filter(answers, reversed(self._replies)))

    def _send_sticks(self) -> None:
        if self.is_px4:
            self._codec.manual_control_send(self._system_id, self.stick, 0, 500, 0, 0)
        else:  # ArduPilot's simulated radio idles at zero throttle
            self._codec.rc_channels_override_send(*self._target, 0, 0, 1500 * self.armed, *[0] * 5)

    def _receive(self) -> list[Message]:
        if time.monotonic() - self._beat_s >= HEARTBEAT_PERIOD_S:
            self._beat_s = time.monotonic()
            self._codec.send(_HEARTBEAT)
        if not (messages := self._port.receive()):
            time.sleep(TICK_S / 4)
        for message in messages:
            if (message.get_srcSystem(), message.get_srcComponent()) == self._target:
                kind = message.get_type()
                self.last[kind], self._heard_s = message, time.monotonic()
                if kind == "ATTITUDE":
                    self.now_s = message.time_boot_ms / 1000
                elif kind.startswith(("MISSION_REQUEST", "MISSION_ACK", "PARAM_VALUE")):
                    self._replies.append(message)
        if time.monotonic() - self._heard_s > SILENCE_S:
            silence = f"nothing comes from MAVLink system {self._system_id}"
            raise InputError(self._port.fault or f"{silence}: is the simulator running?")
        return messages

    def _require_simulator(self) -> None:
        """Ask for the true state at each heartbeat, and refuse a vehicle that never gives it."""
        requests = 0
        while not any(each.get_msgId() in GROUND_TRUTH for each in self.last.values()):
            if requests >= PROOF_REQUESTS:
                raise InputError(
                    "this vehicle is not simulated: it sends neither SIM_STATE nor "
                    "HIL_STATE_QUATERNION. The trials arm and fly it, so they take only a simulator"
                )
            heartbeat = self.last.get("HEARTBEAT")
            while self.last.get("HEARTBEAT") is heartbeat:
                self._receive()
            requests += 1
            for message_id in GROUND_TRUTH:
                self.send(request_message(message_id))
