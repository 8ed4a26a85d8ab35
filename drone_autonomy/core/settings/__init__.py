"""One model for every setting: ROS parameters, `--config`, `--set` and the reference page."""

from drone_autonomy.core.settings.camera import CameraSettings, SecondCameraSettings
from drone_autonomy.core.settings.decision import DecisionSettings
from drone_autonomy.core.settings.detector import DetectorSettings
from drone_autonomy.core.settings.fleet import FleetSettings
from drone_autonomy.core.settings.flight import FlightSettings
from drone_autonomy.core.settings.geo import GeoSettings
from drone_autonomy.core.settings.mavlink import MavlinkSettings
from drone_autonomy.core.settings.radio import RadioSettings
from drone_autonomy.core.settings.recorder import RecorderSettings
from drone_autonomy.core.settings.reliability import ReliabilitySettings
from drone_autonomy.core.settings.ros import RosSettings
from drone_autonomy.core.settings.section import Section
from drone_autonomy.core.settings.tracking import TrackingSettings


class Settings(Section):
    """Every setting, by section."""

    camera: CameraSettings = CameraSettings()
    second_camera: SecondCameraSettings = SecondCameraSettings()
    detector: DetectorSettings = DetectorSettings()
    tracking: TrackingSettings = TrackingSettings()
    geo: GeoSettings = GeoSettings()
    reliability: ReliabilitySettings = ReliabilitySettings()
    decision: DecisionSettings = DecisionSettings()
    flight: FlightSettings = FlightSettings()
    mavlink: MavlinkSettings = MavlinkSettings()
    fleet: FleetSettings = FleetSettings()
    radio: RadioSettings = RadioSettings()
    ros: RosSettings = RosSettings()
    recorder: RecorderSettings = RecorderSettings()
