"""Reading an autopilot's parameters, mission and fence. Nothing here writes to any of them."""

import math
import struct
from collections.abc import Sequence

from pymavlink.dialects.v20 import common as mavlink

from drone_autonomy.onboard.flight.link import COMPONENT_ID, Message, Send

RETRY_S = 1.0
ATTEMPTS = 3
"""An autopilot does not answer for a parameter that it lacks, or a download that it dropped."""
REFRESH_S = 60.0
"""Neither stack announces every change, so what was read is read again this often."""


class ParameterReader:
    """Keeps the values of a few parameters."""

    def __init__(self, system_id: int, send: Send) -> None:
        self.values: dict[str, float] = {}
        self._target = system_id, mavlink.MAV_COMP_ID_AUTOPILOT1
        self._send = send
        self._asked_s = -math.inf
        self._attempts = 0
        self._answered: set[str] = set()

    def refresh(self) -> None:
        self._attempts = 0
        self._answered.clear()

    def on_value(self, message: Message, *, bytewise: bool) -> None:
        """Take a PARAM_VALUE. PX4 puts an integer's bytes where the float belongs."""
        value = message.param_value
        if bytewise and message.param_type != mavlink.MAV_PARAM_TYPE_REAL32:
            (value,) = struct.unpack("<i", struct.pack("<f", value))
        if math.isfinite(value):
            self.values[message.param_id] = value
            self._answered.add(message.param_id)

    def step(self, now_s: float, names: Sequence[str]) -> None:
        if now_s - self._asked_s >= REFRESH_S:
            self.refresh()
        if self._attempts < ATTEMPTS and now_s - self._asked_s >= RETRY_S:
            self._asked_s = now_s
            self._attempts += 1
            for name in names:
                if name not in self._answered:
                    request = mavlink.MAVLink_param_request_read_message
                    self._send(request(*self._target, name.encode(), -1))


class PlanReader:
    """Downloads the mission and then the fence, again and again: PX4 serves one list at a time."""

    def __init__(self, system_id: int, send: Send) -> None:
        self.mission: list[Message] | None = None
        self.fence: list[Message] | None = None
        self.current: Message = None
        """The last MISSION_CURRENT."""
        self._target = system_id, mavlink.MAV_COMP_ID_AUTOPILOT1
        self._send = send
        self._start(mavlink.MAV_MISSION_TYPE_MISSION, due_s=-math.inf)

    def _start(self, mission_type: int, due_s: float) -> None:
        self._list, self._due_s = mission_type, due_s
        self._count: int | None = None
        self._items: list[Message] = []
        self._unanswered = 0

    @property
    def complete(self) -> bool:
        return self.mission is not None and self.fence is not None and self.current is not None

    def on_message(self, now_s: float, message: Message) -> None:
        kind = message.get_type()
        if kind == "MISSION_CURRENT":
            if self.current and self.current.total != message.total:
                self.mission = None
                self._start(mavlink.MAV_MISSION_TYPE_MISSION, now_s)
            self.current = message
        elif kind in ("MISSION_COUNT", "MISSION_ITEM_INT", "MISSION_ACK"):
            ours = message.target_system, message.target_component
            if ours == (self._target[0], COMPONENT_ID) and message.mission_type == self._list:
                self._on_reply(now_s, message)

    def step(self, now_s: float) -> None:
        if now_s < self._due_s:
            return
        self._due_s, self._unanswered = now_s + RETRY_S, self._unanswered + 1
        if self._count is None or self._unanswered > ATTEMPTS:
            self._count = None
            self._send(mavlink.MAVLink_mission_request_list_message(*self._target, self._list))
        else:
            request = mavlink.MAVLink_mission_request_int_message
            self._send(request(*self._target, len(self._items), self._list))

    def _on_reply(self, now_s: float, message: Message) -> None:
        kind = message.get_type()
        if kind == "MISSION_COUNT":
            self._count, self._items = message.count, []
        elif kind == "MISSION_ACK" and message.type == mavlink.MAV_MISSION_UNSUPPORTED:
            self._count, self._items = 0, []
        elif kind == "MISSION_ITEM_INT" and message.seq == len(self._items):
            self._items.append(message)
        else:
            return
        self._due_s, self._unanswered = now_s, 0
        if len(self._items) == self._count:
            self._finish(now_s)

    def _finish(self, now_s: float) -> None:
        accepted = mavlink.MAV_MISSION_ACCEPTED
        self._send(mavlink.MAVLink_mission_ack_message(*self._target, accepted, self._list))
        if self._list == mavlink.MAV_MISSION_TYPE_MISSION:
            self.mission = self._items
            self._start(mavlink.MAV_MISSION_TYPE_FENCE, now_s)
        else:
            self.fence = self._items
            self._start(mavlink.MAV_MISSION_TYPE_MISSION, now_s + REFRESH_S)
