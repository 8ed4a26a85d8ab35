"""Telemetry samples as the standard messages that the other nodes read."""

import math
from typing import Protocol

from geometry_msgs.msg import Quaternion, QuaternionStamped
from sensor_msgs.msg import Imu, NavSatFix, NavSatStatus, Range

from drone_autonomy.io.messages import topics
from drone_autonomy.io.ros.dialect import RCLPY
from drone_autonomy.io.ros.node import Publisher
from drone_autonomy.onboard.flight.vehicle_state import Fix, Sample

NOT_MEASURED = [-1.0] + [0.0] * 8
"""The covariance by which an Imu says that it lacks a quantity."""
MAX_HEIGHT_M = 10_000.0


class Publishing(Protocol):
    """A node, or a simulated drone."""

    def advertise(self, topic: topics.Topic) -> Publisher: ...


class TelemetryPublishers:
    """Publishes `fix`, `height_agl`, `attitude` and `gimbal`."""

    def __init__(self, node: Publishing) -> None:
        self._fix = node.advertise(topics.FIX)
        self._height = node.advertise(topics.HEIGHT_AGL)
        self._attitude = node.advertise(topics.ATTITUDE)
        self._gimbal = node.advertise(topics.GIMBAL)

    def publish(self, sample: Sample, clock_offset_s: float = 0.0) -> None:
        header = RCLPY.header(max(sample.stamp_s + clock_offset_s, 0.0), "base_link")
        if isinstance(sample, Fix):
            self._fix(NavSatFix(header=header, **_fix_fields(sample)))
            self._height(Range(header=header, range=sample.height_agl_m, max_range=MAX_HEIGHT_M))
            return
        rotation = Quaternion(
            **{axis: float(part) for axis, part in sample.body_enu._asdict().items()}
        )
        if sample.of_gimbal:
            self._gimbal(QuaternionStamped(header=header, quaternion=rotation))
        else:
            self._attitude(
                Imu(
                    header=header,
                    orientation=rotation,
                    angular_velocity_covariance=NOT_MEASURED,
                    linear_acceleration_covariance=NOT_MEASURED,
                )
            )


def _fix_fields(fix: Fix) -> dict[str, object]:
    latitude, longitude = fix.position or (math.nan, math.nan)
    status = NavSatStatus.STATUS_FIX if fix.position else NavSatStatus.STATUS_NO_FIX
    variance = fix.sigma_m**2
    return {
        "status": NavSatStatus(status=status, service=NavSatStatus.SERVICE_GPS),
        "latitude": latitude,
        "longitude": longitude,
        "altitude": fix.ellipsoid_height_m,
        "position_covariance": [variance, 0.0, 0.0, 0.0, variance, 0.0, 0.0, 0.0, 4 * variance],
        "position_covariance_type": (
            NavSatFix.COVARIANCE_TYPE_APPROXIMATED
            if variance
            else NavSatFix.COVARIANCE_TYPE_UNKNOWN
        ),
    }
