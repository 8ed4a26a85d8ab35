"""Asks the autopilot for each stream of telemetry that is missing or too slow."""

import math
from collections import Counter

from pymavlink.dialects.v20 import common as mavlink

from drone_autonomy.onboard.flight.commands import Command
from drone_autonomy.onboard.flight.link import Message, Send

RATES_HZ = {
    mavlink.MAVLINK_MSG_ID_GLOBAL_POSITION_INT: 10,
    mavlink.MAVLINK_MSG_ID_ATTITUDE: 25,
    mavlink.MAVLINK_MSG_ID_GPS_RAW_INT: 2,
    mavlink.MAVLINK_MSG_ID_GIMBAL_DEVICE_ATTITUDE_STATUS: 25,
    mavlink.MAVLINK_MSG_ID_GIMBAL_MANAGER_STATUS: 2,
    mavlink.MAVLINK_MSG_ID_DISTANCE_SENSOR: 5,
    mavlink.MAVLINK_MSG_ID_TERRAIN_REPORT: 1,
    mavlink.MAVLINK_MSG_ID_SYS_STATUS: 1,
    mavlink.MAVLINK_MSG_ID_HOME_POSITION: 1,
    mavlink.MAVLINK_MSG_ID_MISSION_CURRENT: 5,
}
WINDOW_S = 2.0
EAGER_REQUESTS = 3
"""After these, a stream is taken not to exist, and is asked for only now and then."""
RETRY_WINDOWS = 15


class StreamRates:
    """Judges each stream alone: PX4 sends position unasked, but its gimbal only once a second."""

    def __init__(self, system_id: int, send: Send) -> None:
        self._system_id = system_id
        self._send = send
        self._started_s = -math.inf
        self._heard: Counter[int] = Counter()
        self._slow_windows: Counter[int] = Counter()

    def count(self, message: Message) -> None:
        self._heard[message.get_msgId()] += 1

    def step(self, now_s: float) -> None:
        if now_s - self._started_s < WINDOW_S:
            return
        for message_id, rate_hz in RATES_HZ.items():
            slow = self._heard[message_id] < rate_hz * WINDOW_S / 2
            windows = self._slow_windows[message_id] = (self._slow_windows[message_id] + 1) * slow
            if slow and (windows <= EAGER_REQUESTS or windows % RETRY_WINDOWS == 0):
                request = Command(mavlink.MAV_CMD_SET_MESSAGE_INTERVAL, (message_id, 1e6 / rate_hz))
                self._send(request.encode(self._system_id))
        self._started_s = now_s
        self._heard.clear()
