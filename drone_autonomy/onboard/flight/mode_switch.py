"""Changes of flight mode that do not override a pilot.

MAVLink has no "set this mode only if you are still in that one". So a change goes only within a
round trip of a heartbeat that is known to be new, and one that still crosses a pilot's is undone.
"""

import math

from pymavlink.dialects.v20 import common as mavlink

from drone_autonomy.core.settings.mavlink import MavlinkSettings
from drone_autonomy.onboard.flight.autopilots import Autopilot
from drone_autonomy.onboard.flight.commands import Commands, request_message
from drone_autonomy.onboard.flight.link import Message, Send

CHECK_PERIOD_S = 0.1
SETTLING_CHECKS = 4
"""After this many checks, a change of mode that the autopilot took is sure to show."""
SET_MODE = mavlink.MAV_CMD_DO_SET_MODE
REQUEST_HEARTBEAT = request_message(mavlink.MAVLINK_MSG_ID_HEARTBEAT)


class ModeCheck:
    """Asks for a heartbeat that cannot have waited in a queue.

    A heartbeat has no stamp. But the autopilot echoes a TIMESYNC, and what follows the echo on the
    link was sent after the question.
    """

    def __init__(self, settings: MavlinkSettings, send: Send) -> None:
        self._settings = settings
        self._send = send
        self._asked_s = -math.inf
        self._token: int | None = None
        self._echoed = self._answered = False

    def on_timesync(self, message: Message) -> None:
        self._echoed |= bool(message.tc1) and message.ts1 == self._token

    def on_heartbeat(self) -> None:
        self._answered = self._echoed

    def poll(self, now_s: float) -> float | None:
        """Return, once for each answer, the time until which the last heard mode may be trusted."""
        deadline_s = self._asked_s + self._settings.max_round_trip_s
        if self._token is not None and now_s <= deadline_s:
            if not self._answered:
                return None
            self._token = None
            return deadline_s
        if now_s - self._asked_s >= CHECK_PERIOD_S:
            self._asked_s, self._token = now_s, round(now_s * 1e9)
            self._echoed = self._answered = False
            self._send(mavlink.MAVLink_timesync_message(0, self._token))
            self._send(REQUEST_HEARTBEAT.encode(self._settings.system_id))
        return None


class TakeoverGuard:
    """Gives a pilot their mode back, if it was set while our own change was on its way."""

    def __init__(self, autopilot: Autopilot, commands: Commands, *, ours: int, pilots: int) -> None:
        """Take `commands` with our change of mode still unacknowledged in it."""
        self.commands = commands
        self.finished = False
        self._autopilot = autopilot
        self._ours = ours
        self._pilots = self._mode = pilots
        self._overridden = False
        self._checks = 0

    def on_mode(self, mode: int) -> None:
        self._mode = mode
        if mode != self._ours:
            self._pilots = mode
            self.finished |= self._overridden

    def step(self, now_s: float, deadline_s: float) -> None:
        """Act on one fresh check of the mode."""
        self._checks += 1
        if not self._overridden and self._mode == self._ours and self.commands.accepted(SET_MODE):
            self._overridden = True
            self.commands.clear()
        if self._overridden and not self.finished:
            self.commands.offer(now_s, self._autopilot.set_mode(self._pilots), deadline_s)
            self.finished = bool(self.commands.failure(SET_MODE)) or self.commands.accepted(
                SET_MODE
            )
        else:
            self.finished |= self._checks >= SETTLING_CHECKS
