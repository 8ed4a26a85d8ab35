"""A multicopter that behaves as PX4 1.15 or ArduCopter 4.6 was seen to, in their own simulators.

A comment that names a source file marks a behaviour of the real stack.
"""

import cmath
import math
import socket
import struct
import threading
import time
from typing import ClassVar

from pymavlink.dialects.v20 import common as mav

from drone_autonomy.core.types.geometry import LatLon
from drone_autonomy.onboard.flight.commands import from_e7, to_e7
from drone_autonomy.onboard.flight.vectors import moved, vector
from test.onboard.flight.servo_gimbal import ServoGimbal

HOME = LatLon(41.67, -86.25)
GROUND_M = 210.0
MODES = {
    "px4": {
        "mission": 0x04040000, "guided": 0x00060000, "pause": 0x03040000,
        "pilot": 0x00030000, "rtl": 0x05040000,
    },
    "ardupilot": {"mission": 3, "guided": 4, "pause": 17, "pilot": 5, "rtl": 6},
}  # fmt: skip
PARAMETERS = {
    "px4": {"COM_RC_OVERRIDE": 3, "COM_OBL_RC_ACT": 3, "MNT_DO_STAB": 1, "GF_ACTION": 2},
    "ardupilot": {"MNT1_TYPE": 1, "FENCE_ENABLE": 0, "FENCE_TYPE": 7, "FS_GCS_ENABLE": 0},
}
UNASKED_PERIODS_S = {
    "px4": {
        "GLOBAL_POSITION_INT": 0.1, "ATTITUDE": 0.04, "GPS_RAW_INT": 0.5, "SYS_STATUS": 1,
        "HOME_POSITION": 2, "MISSION_CURRENT": 1, "GIMBAL_DEVICE_ATTITUDE_STATUS": 1,
    },
    "ardupilot": {},
}  # fmt: skip
ACCEPTED, REJECTED, DENIED, UNSUPPORTED = 0, 1, 2, 3
DEFAULT_SPEED_MPS = 10.0
ACCELERATION_MPS2 = 2.5


def item(command, *params, at=None, height_m=30):
    x, y = (0, 0) if at is None else to_e7(moved(HOME, at))
    params = (*params, 0, 0, 0, 0)[:4]
    frame = mav.MAV_FRAME_GLOBAL_RELATIVE_ALT
    return mav.MAVLink_mission_item_int_message(
        0, 0, 0, frame, command, 0, 1, *params, x, y, height_m
    )


def place_of(x, y):
    return vector(HOME, from_e7(x, y))


class Autopilot:
    """It starts 30 m up, on a search to the north. Positions are metres, north + 1j * east."""

    def __init__(self, stack, gimbal=False, system_id=1):
        self.stack, self.px4 = stack, stack == "px4"
        self.mav = mav.MAVLink(self, system_id, 1)
        self.gimbal = ServoGimbal(self) if gimbal else None
        self.armed, self.status = True, mav.MAV_STATE_ACTIVE
        self.type, self.fix_type = mav.MAV_TYPE_QUADROTOR, 3
        self.at, self.altitude_m, self.heading_rad = 0j, GROUND_M + 30, 0.0
        self.velocity, self.lean = 5 + 0j, 0j
        """The lean is radians of pitch + 1j * roll."""
        self.battery_percent = 90
        self.simulated, self.paused = True, False
        self.parameters = dict(PARAMETERS[stack])
        speed = item(mav.MAV_CMD_DO_CHANGE_SPEED, 1, 5)
        lane = item(mav.MAV_CMD_NAV_WAYPOINT, at=5000), item(mav.MAV_CMD_NAV_RETURN_TO_LAUNCH)
        self.mission, self.fence, self.item = [speed, *lane], [], 1
        self.triggering = False
        self.results = {}
        """Forced answers, by command."""
        self.commands = []
        """Those that act on the aircraft, as opposed to asking it something."""
        self.setpoints = 0
        self.time_s = 0.0
        self._mode, self._speed_mps = "mission", 5.0
        self._goal = self._hover()
        self._setpoint_s = -math.inf
        self._periods_s = {"HEARTBEAT": 1, **UNASKED_PERIODS_S[stack]}
        self._due_s = {}
        self._upload = None
        self._out = []

    def land(self):
        self.armed, self.status, self._mode = False, mav.MAV_STATE_STANDBY, "pause"
        self.altitude_m, self.velocity = GROUND_M, 0j
        self._goal = self._hover()

    @property
    def position(self):
        return moved(HOME, self.at)

    @property
    def height_m(self):
        return self.altitude_m - GROUND_M

    @property
    def mode(self):
        return self._mode

    @mode.setter
    def mode(self, mode):
        before, self._mode = self._mode, mode
        if mode == before:
            return
        self._goal = self._hover()
        if before == "mission":
            self.triggering = False
            if self.gimbal:
                self.gimbal.leave_mission()
        if mode == "mission":
            self._resume()
        if not self.px4:  # mode.cpp; PX4 waits for its next heartbeat
            self._send("HEARTBEAT")

    def write(self, packet):
        self._out.append(packet)

    def receive(self, data):
        for message in self.mav.parse_buffer(data) or ():
            sender = message.get_srcSystem(), message.get_srcComponent()
            if message.get_type().startswith("COMMAND_"):
                self._command(message, sender)
            elif message.get_type() not in ("HEARTBEAT", "MISSION_ACK", "RC_CHANNELS_OVERRIDE"):
                getattr(self, f"_on_{message.get_type().lower()}")(message, sender)

    def advance(self, step_s):
        """Fly on, and return the packets that were sent meanwhile."""
        self.time_s += step_s
        if self.px4 and self.mode == "guided" and self.time_s - self._setpoint_s > 1:
            self.mode = "rtl" if self.parameters["COM_OBL_RC_ACT"] == 3 else "pause"  # failsafe.cpp
        if self.armed:
            self._fly(step_s)
        for name, period_s in self._periods_s.items():
            if self.time_s >= self._due_s.get(name, 0) - 1e-6:
                self._due_s[name] = self.time_s + period_s
                self._send(name)
        packets, self._out = self._out, []
        return packets

    def _hover(self):
        stop = self.at + self.velocity * abs(self.velocity) / (2 * ACCELERATION_MPS2)
        return stop, self.altitude_m, self.heading_rad, 0j

    def _fly(self, step_s):
        speed_mps = DEFAULT_SPEED_MPS
        if self.mode == "mission":
            self._run_mission()
            speed_mps = self._speed_mps * (not self.paused)
        elif self.mode == "rtl":
            self._go_home()
        goal, altitude_m, heading_rad, feed = self._goal
        way = goal - self.at
        if self.px4 and self.mode == "guided":  # mc_pos_control takes a setpoint as it is
            wanted = 0.95 * way + feed
        else:
            wanted = capped(way, min(speed_mps, math.sqrt(ACCELERATION_MPS2 * abs(way))))
        acceleration = capped(2 * (wanted - self.velocity), ACCELERATION_MPS2)
        self.velocity += acceleration * step_s
        self.at += self.velocity * step_s
        self.altitude_m += capped(altitude_m - self.altitude_m, 2.5) * step_s
        turn_rad = math.remainder(heading_rad - self.heading_rad, math.tau)
        self.heading_rad += capped(3 * turn_rad, 1.5) * step_s
        thrust = (acceleration + 0.2 * self.velocity) / 9.8 * cmath.rect(1, -self.heading_rad)
        self.lean += (-thrust.conjugate() - self.lean) * min(5 * step_s, 1)

    def _go_home(self):
        self._goal = 0j, GROUND_M if abs(self.at) < 1 else self.altitude_m, self.heading_rad, 0j
        if self.altitude_m < GROUND_M + 0.2:
            self.land()

    def _run_mission(self):
        current = self.mission[self.item]
        if current.command == mav.MAV_CMD_NAV_RETURN_TO_LAUNCH:
            if self.px4:
                self.mode = "rtl"
            self._go_home()  # mode_auto.cpp: ArduPilot stays in Auto
            return
        if current.command < mav.MAV_CMD_NAV_LAST:
            goal = place_of(current.x, current.y)
            way = goal - self.at
            heading_rad = cmath.phase(way) if abs(way) > 5 else self.heading_rad
            self._goal = goal, GROUND_M + current.z, heading_rad, 0j
            if max(abs(way), abs(GROUND_M + current.z - self.altitude_m)) > 2:
                return
        elif current.command != mav.MAV_CMD_DO_LAND_START:
            self._obey(current, (self.mav.srcSystem, 1))
        self._set_item(self.item + 1)

    def _resume(self):
        """Start the mission again, having forgotten what the real stack forgets."""
        self._speed_mps = DEFAULT_SPEED_MPS  # mode_auto.cpp
        if not self.px4:
            return
        flown = self.mission[: self.item]  # mission_base.cpp, to the end
        replayed = mav.MAV_CMD_DO_CHANGE_SPEED, *ServoGimbal.MANAGER_COMMANDS
        for each in flown:
            if each.command in replayed:
                self._obey(each, (self.mav.srcSystem, 1))
        if any(each.command == mav.MAV_CMD_DO_SET_CAM_TRIGG_DIST for each in flown):
            waypoints = [each.command == mav.MAV_CMD_NAV_WAYPOINT for each in flown]
            self._set_item(len(waypoints) - 1 - waypoints[::-1].index(True))

    def _set_item(self, index):
        self.item = index
        self._send("MISSION_CURRENT")

    def _send(self, name):
        boot_ms, (lat, lon) = round(self.time_s * 1000), to_e7(self.position)
        alt = round(self.altitude_m * 1000)
        if name == "HEARTBEAT":
            mode, stack = MODES[self.stack][self.mode], 12 if self.px4 else 3
            self.mav.heartbeat_send(self.type, stack, 1 + 128 * self.armed, mode, self.status)
        elif name == "GLOBAL_POSITION_INT":
            north, east = round(self.velocity.real * 100), round(self.velocity.imag * 100)
            above = alt - round(GROUND_M * 1000)
            self.mav.global_position_int_send(boot_ms, lat, lon, alt, above, north, east, 0, 0)
        elif name == "ATTITUDE":
            self.mav.attitude_send(
                boot_ms, self.lean.imag, self.lean.real, self.heading_rad, 0, 0, 0
            )
        elif name == "GPS_RAW_INT":
            self.mav.gps_raw_int_send(0, self.fix_type, lat, lon, alt, 0, 0, 0, 0, 12, alt - 34_000)
        elif name.startswith("GIMBAL_") and self.gimbal:
            self.gimbal.send(name, boot_ms)
        else:
            self._send_status(name)

    def _send_status(self, name):
        if name == "SYS_STATUS":
            self.mav.sys_status_send(*[0] * 6, self.battery_percent, *[0] * 6)
        elif name == "HOME_POSITION":
            home = *to_e7(HOME), round(GROUND_M * 1000)
            self.mav.home_position_send(*home, 0, 0, 0, [0] * 4, 0, 0, 0)
        elif name == "MISSION_CURRENT":
            paused = not self.px4 and (self.paused or self.mode != "mission")
            self.mav.mission_current_send(self.item, len(self.mission), 4 * paused)
        elif name == "SIM_STATE" and self.simulated and not self.px4:
            self.mav.sim_state_send(*[0] * 21)
        elif name == "HIL_STATE_QUATERNION" and self.simulated and self.px4:
            self.mav.hil_state_quaternion_send(0, [1, 0, 0, 0], *[0] * 14)

    def _on_set_position_target_global_int(self, message, sender):
        self._setpoint_s, self.setpoints = self.time_s, self.setpoints + 1
        if self.mode == "guided" and not self.paused:
            feed = 0j if message.type_mask & 8 else complex(message.vx, message.vy)
            assert self.px4 or not feed, "ArduPilot would fly on at it for three seconds"
            goal = place_of(message.lat_int, message.lon_int)
            no_yaw = message.type_mask & mav.POSITION_TARGET_TYPEMASK_YAW_IGNORE  # mode_guided.cpp
            heading_rad = cmath.phase(goal - self.at) if no_yaw else message.yaw
            self._goal = goal, message.alt, heading_rad, feed

    def _on_manual_control(self, message, sender):
        bit = 2 if self.mode == "guided" else 1  # Commander.cpp
        if message.x and self.parameters["COM_RC_OVERRIDE"] & bit:
            self.mode = "pilot"

    def _on_timesync(self, message, sender):
        self.mav.timesync_send(round(self.time_s * 1e9) + 1, message.ts1)

    def _on_param_set(self, message, sender):
        self.parameters[message.param_id] = message.param_value
        self._on_param_request_read(message, sender)

    def _on_param_request_read(self, message, sender):
        if (value := self.parameters.get(message.param_id)) is not None:
            kind = (
                mav.MAV_PARAM_TYPE_REAL32 if isinstance(value, float) else mav.MAV_PARAM_TYPE_INT32
            )
            if self.px4 and isinstance(value, int):  # mavlink_parameters.cpp
                (value,) = struct.unpack("<f", struct.pack("<i", value))
            self.mav.param_value_send(message.param_id.encode(), value, kind, 1, 0)

    def _on_mission_set_current(self, message, sender):
        self._set_item(message.seq)

    def _on_mission_request_list(self, message, sender):
        count = len((self.mission, self.fence)[message.mission_type])
        self.mav.mission_count_send(*sender, count, message.mission_type)

    def _on_mission_request_int(self, message, sender):
        each = (self.mission, self.fence)[message.mission_type][message.seq]
        each.target_system, each.target_component = sender
        each.seq, each.mission_type = message.seq, message.mission_type
        self.mav.send(each)

    def _on_mission_count(self, message, sender):
        self._upload = message.count, []
        self._continue_upload(message.mission_type, sender)

    def _on_mission_item_int(self, message, sender):
        self._upload[1].append(message)
        self._continue_upload(message.mission_type, sender)

    def _continue_upload(self, kind, sender):
        count, items = self._upload
        if len(items) < count:
            self.mav.mission_request_int_send(*sender, len(items), kind)
        else:
            setattr(self, ("mission", "fence")[kind], items)
            self.item = min(self.item, len(self.mission) - 1)
            self.mav.mission_ack_send(*sender, ACCEPTED, kind)

    def _command(self, message, sender):
        assert (message.target_system, message.target_component) == (self.mav.srcSystem, 1)
        if message.command not in (mav.MAV_CMD_SET_MESSAGE_INTERVAL, mav.MAV_CMD_REQUEST_MESSAGE):
            self.commands.append(message)
        result = self.results.get(message.command)
        if result is None:
            result = self._obey(message, sender) or ACCEPTED
        self.mav.command_ack_send(message.command, result, 0, 0, *sender)

    def _obey(self, message, sender):
        if message.command in ServoGimbal.COMMANDS:
            return self.gimbal.obey(message, sender) if self.gimbal else ACCEPTED
        return self._HANDLERS[message.command](self, message)

    def _set_mode(self, message):
        number = int(message.param2)
        if self.px4:
            number = number << 16 | int(message.param3) << 24
        mode = {number: name for name, number in MODES[self.stack].items()}[number]
        if self.px4 and mode == "guided" and self.time_s - self._setpoint_s > 1:
            return REJECTED  # UserModeIntention.cpp
        self.mode = mode
        return ACCEPTED

    def _reposition(self, message):
        if int(message.param2) & 1:  # Commander.cpp, GCS_Mavlink.cpp: obeyed in any mode
            self.mode = "pause" if self.px4 else "guided"
        elif self.px4 or self.mode != "guided":
            return DENIED
        goal = place_of(message.x, message.y)
        heading_rad = message.param4 if self.px4 else cmath.phase(goal - self.at)  # mode_guided.cpp
        self._goal = goal, message.z, heading_rad, 0j
        return ACCEPTED

    def _change_speed(self, message):
        self._speed_mps = message.param2

    def _trigger(self, message):
        self.triggering = message.param1 > 0

    def _arm(self, message):
        assert message.get_srcSystem() == 255, "only a pilot arms"
        self.armed, self.status = True, mav.MAV_STATE_ACTIVE

    def _start_mission(self, message):
        self.mode = "mission"

    def _stream(self, message):
        self._periods_s[mav.mavlink_map[int(message.param1)].msgname] = message.param2 / 1e6

    def _request(self, message):
        self._send(mav.mavlink_map[int(message.param1)].msgname)

    # Any other command raises an error.
    _HANDLERS: ClassVar = {
        mav.MAV_CMD_DO_SET_MODE: _set_mode,
        mav.MAV_CMD_DO_REPOSITION: _reposition,
        mav.MAV_CMD_DO_CHANGE_SPEED: _change_speed,
        mav.MAV_CMD_DO_SET_CAM_TRIGG_DIST: _trigger,
        mav.MAV_CMD_COMPONENT_ARM_DISARM: _arm,
        mav.MAV_CMD_MISSION_START: _start_mission,
        mav.MAV_CMD_SET_MESSAGE_INTERVAL: _stream,
        mav.MAV_CMD_REQUEST_MESSAGE: _request,
    }


def capped(value, most):
    return value * most / abs(value) if abs(value) > most else value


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
        while not self._stop.wait(0.02):
            try:
                while True:
                    data, peer = self._socket.recvfrom(4096)
                    self._autopilot.receive(data)
            except BlockingIOError:
                now_s = time.monotonic()
            packets, last_s = self._autopilot.advance(now_s - last_s), now_s
            if peer:
                self._socket.sendto(b"".join(packets), peer)
