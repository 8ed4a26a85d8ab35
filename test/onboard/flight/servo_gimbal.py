"""A gimbal of three servos, which the test autopilot steadies and reports for."""

import cmath
import math

from pymavlink.dialects.v20 import common as mav

from drone_autonomy.core.geo.rotation import turn
from drone_autonomy.onboard.flight.commands import from_e7
from drone_autonomy.onboard.flight.vectors import vector

CONFIGURE = mav.MAV_CMD_DO_GIMBAL_MANAGER_CONFIGURE
PITCHYAW = mav.MAV_CMD_DO_GIMBAL_MANAGER_PITCHYAW
PX4_FLAGS = 2 | 4 | 8 | 16
"""output_rc.cpp: neutral, and every axis locked to the earth."""
ARDUPILOT_FLAGS = 4 | 8 | 32
"""AP_Mount_Backend.cpp: roll and pitch locked to the earth."""


class ServoGimbal:
    """`tilt_rad` and `pan_rad` are the truth: below the horizon, and from the nose."""

    MANAGER_COMMANDS = CONFIGURE, PITCHYAW
    COMMANDS = CONFIGURE, PITCHYAW, mav.MAV_CMD_DO_SET_ROI_LOCATION

    def __init__(self, autopilot):
        self.tilt_rad, self.pan_rad = math.pi / 2, 0.0
        self.owner = autopilot.mav.srcSystem, 1
        self.roi = None
        self._craft = autopilot

    def leave_mission(self):
        """Go level: mission_base.cpp, unless another has control, and mode_auto.cpp always."""
        ours = self._craft.mav.srcSystem, 1
        if self.owner == ours or not self._craft.px4:
            self.tilt_rad, self.pan_rad, self.roi = 0.0, 0.0, None
        self._release(ours)

    def obey(self, message, sender):
        if message.command == CONFIGURE and message.param1 == -3:
            self._release(sender)
        elif message.command == CONFIGURE:
            self.owner = round(message.param1), round(message.param2)
        elif message.command != PITCHYAW:
            self.roi = from_e7(message.x, message.y)
        elif self._craft.px4 and sender != self.owner:
            return mav.MAV_RESULT_DENIED
        else:
            self.tilt_rad, self.pan_rad = (
                -math.radians(message.param1),
                math.radians(message.param2),
            )
            self.roi = None
        return mav.MAV_RESULT_ACCEPTED

    def send(self, name, boot_ms):
        craft = self._craft
        if name == "GIMBAL_MANAGER_STATUS":
            craft.mav.gimbal_manager_status_send(boot_ms, 0, 1, *self.owner, 0, 0)
            return
        if self.roi:
            way = vector(craft.position, self.roi)
            self.pan_rad = cmath.phase(way) - craft.heading_rad
            self.tilt_rad = math.atan2(craft.height_m, abs(way))
        # AP_Mount_Servo.cpp, output.cpp: the angles are the servos', whatever the flags say.
        lean = craft.lean * cmath.rect(1, self.pan_rad)
        x, y, z, w = turn(self.pan_rad, -self.tilt_rad - lean.real, -lean.imag)
        flags = PX4_FLAGS if craft.px4 else ARDUPILOT_FLAGS
        craft.mav.gimbal_device_attitude_status_send(
            0, 0, boot_ms, flags, (w, x, -y, -z), 0, 0, 0, 0
        )

    def _release(self, sender):
        """input_mavlink.cpp clears the system and the component each by itself."""
        self.owner = tuple(0 if a == b else a for a, b in zip(self.owner, sender, strict=True))
