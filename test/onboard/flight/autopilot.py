"""A multicopter that speaks MAVLink as PX4 or ArduPilot Copter does, quirks included."""

import cmath
import math
import socket
import threading
import time
from typing import ClassVar

from pymavlink.dialects.v20 import common as mav

from drone_autonomy.core.types.geometry import LatLon
from drone_autonomy.onboard.flight.vectors import moved, vector

HOME = LatLon(41.67, -86.25)
GROUND_M = 210.0
MODES = {
    "px4": {"mission": 0x04040000, "guided": 0x03040000, "pilot": 0x00030000, "rtl": 0x05040000},
    "ardupilot": {"mission": 3, "guided": 4, "pilot": 5, "rtl": 6},
}
ACCEPTED, DENIED, UNSUPPORTED = 0, 2, 3


class Autopilot:
    """Its mission is to fly north. Positions are complex metres, north + 1j * east."""

    def __init__(self, stack, gimbal=False, system_id=1):
        self.stack, self.gimbal = stack, gimbal
        self.mode = "mission"
        self.armed, self.status = True, mav.MAV_STATE_ACTIVE
        self.type, self.fix_type = mav.MAV_TYPE_QUADROTOR, 3
        self.at, self.altitude_m, self.heading_rad = 0j, GROUND_M + 30, 0.0
        self.tilt_rad = math.pi / 2
        self.mission_speed_mps = 5.0
        self.streaming = True
        self.results = {}
        """Forced answers, by command."""
        self.commands = []
        self._goal, self._goal_altitude_m, self._goal_heading_rad = 0j, 0.0, 0.0
        self._speed_mps = 10.0
        self._gimbal_owner = None
        self._time_s = self._beat_s = 0.0
        self._out = []
        self._mav = mav.MAVLink(self, system_id, 1)

    def write(self, packet):
        self._out.append(packet)

    def receive(self, data):
        for message in self._mav.parse_buffer(data) or ():
            if message.get_type() == "HEARTBEAT":
                continue
            assert (message.target_system, message.target_component) == (self._mav.srcSystem, 1)
            self.commands.append(message)
            sender = message.get_srcSystem(), message.get_srcComponent()
            result = self.results.get(message.command)
            if result is None:
                result = self._HANDLERS[message.command](self, message, sender)
            self._mav.command_ack_send(message.command, result, 0, 0, *sender)

    def advance(self, step_s):
        """Fly on, and return the packets that were sent meanwhile."""
        self._time_s += step_s
        if self.mode == "mission":
            self.at += self.mission_speed_mps * step_s
            self._goal_heading_rad = 0.0
        elif self.mode == "guided":
            way = self._goal - self.at
            self.at += cmath.rect(min(abs(way), self._speed_mps), cmath.phase(way)) * step_s
            self.altitude_m += min(max(self._goal_altitude_m - self.altitude_m, -2), 2) * step_s
        turn = math.remainder(self._goal_heading_rad - self.heading_rad, math.tau)
        self.heading_rad += min(max(3 * turn, -1), 1) * step_s
        if self._time_s >= self._beat_s:
            self._beat_s = self._time_s + 1
            stack = mav.MAV_AUTOPILOT_PX4 if self.stack == "px4" else 3
            mode = MODES[self.stack][self.mode]
            self._mav.heartbeat_send(self.type, stack, 1 + 128 * self.armed, mode, self.status)
        if self.streaming:
            self._report()
        packets, self._out = self._out, []
        return packets

    def _report(self):
        boot_ms = round(self._time_s * 1000)
        lat, lon = (round(degrees * 1e7) for degrees in moved(HOME, self.at))
        alt, above = round(self.altitude_m * 1000), round((self.altitude_m - GROUND_M) * 1000)
        self._mav.gps_raw_int_send(0, self.fix_type, lat, lon, alt, 0, 0, 0, 0, 12, alt - 34_000)
        self._mav.global_position_int_send(boot_ms, lat, lon, alt, above, 0, 0, 0, 0)
        self._mav.attitude_send(boot_ms, 0, 0, self.heading_rad, 0, 0, 0)
        if self.gimbal:
            q = math.cos(self.tilt_rad / 2), 0, -math.sin(self.tilt_rad / 2), 0
            flags = mav.GIMBAL_DEVICE_FLAGS_YAW_IN_VEHICLE_FRAME
            self._mav.gimbal_device_attitude_status_send(0, 0, boot_ms, flags, q, 0, 0, 0, 0)

    def _reposition(self, message, sender):
        assert message.get_type() == "COMMAND_INT"
        assert message.frame == mav.MAV_FRAME_GLOBAL
        if not int(message.param2) & 1:
            if self.stack == "px4":
                return UNSUPPORTED
            if self.mode != "guided":
                return DENIED
        if self.mode != "guided":
            self.mode, self._speed_mps = "guided", 10.0
        self._goal = vector(HOME, LatLon(message.x / 1e7, message.y / 1e7))
        self._goal_altitude_m = message.z
        if self.stack == "px4":
            self._speed_mps, self._goal_heading_rad = message.param1, message.param4
        else:
            self._goal_heading_rad = cmath.phase(self._goal - self.at)
        return ACCEPTED

    def _set_mode(self, message, sender):
        assert message.param1 == 1
        mode = int(message.param2)
        if self.stack == "px4":
            mode = mode << 16 | int(message.param3) << 24
        self.mode = {number: name for name, number in MODES[self.stack].items()}[mode]
        return ACCEPTED

    def _yaw(self, message, sender):
        if self.stack == "px4" or not 0 <= message.param1 <= 360:
            return UNSUPPORTED
        self._goal_heading_rad = math.radians(message.param1)
        return ACCEPTED

    def _change_speed(self, message, sender):
        self._speed_mps = message.param2
        return ACCEPTED

    def _claim_gimbal(self, message, sender):
        self._gimbal_owner = message.param1, message.param2
        return ACCEPTED

    def _point_gimbal(self, message, sender):
        if self.stack == "px4" and self._gimbal_owner != sender:
            return DENIED
        self.tilt_rad = -math.radians(message.param1)
        return ACCEPTED

    def _stream(self, message, sender):
        self.streaming = True
        return ACCEPTED

    # Any other command, such as one to arm, raises an error.
    _HANDLERS: ClassVar = {
        mav.MAV_CMD_DO_REPOSITION: _reposition,
        mav.MAV_CMD_DO_SET_MODE: _set_mode,
        mav.MAV_CMD_CONDITION_YAW: _yaw,
        mav.MAV_CMD_DO_CHANGE_SPEED: _change_speed,
        mav.MAV_CMD_DO_GIMBAL_MANAGER_CONFIGURE: _claim_gimbal,
        mav.MAV_CMD_DO_GIMBAL_MANAGER_PITCHYAW: _point_gimbal,
        mav.MAV_CMD_SET_MESSAGE_INTERVAL: _stream,
    }


class OnLoopback:
    """Runs an autopilot in real time on a UDP port, and answers whoever writes to it."""

    def __init__(self, autopilot):
        self._autopilot = autopilot
        self._socket = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        self._socket.bind(("127.0.0.1", 0))
        self._socket.setblocking(False)
        self.url = f"udpout:127.0.0.1:{self._socket.getsockname()[1]}"
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._run)

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._stop.set()
        self._thread.join()
        self._socket.close()

    def _run(self):
        peer, last_s = None, time.monotonic()
        while not self._stop.wait(0.05):
            try:
                while True:
                    data, peer = self._socket.recvfrom(4096)
                    self._autopilot.receive(data)
            except BlockingIOError:
                now_s = time.monotonic()
            packets, last_s = self._autopilot.advance(now_s - last_s), now_s
            if peer:
                self._socket.sendto(b"".join(packets), peer)
