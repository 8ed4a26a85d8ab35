"""One model for every setting: ROS parameters, `--config`, `--set` and the reference page."""

from drone_autonomy.settings.decision import DecisionSettings
from drone_autonomy.settings.detector import DetectorSettings
from drone_autonomy.settings.fleet import FleetSettings
from drone_autonomy.settings.flight import FlightSettings
from drone_autonomy.settings.geo import GeoSettings
from drone_autonomy.settings.mavlink import MavlinkSettings
from drone_autonomy.settings.recorder import RecorderSettings
from drone_autonomy.settings.reliability import ReliabilitySettings
from drone_autonomy.settings.ros import RosSettings
from drone_autonomy.settings.section import Section
from drone_autonomy.settings.tracking import TrackingSettings


class Settings(Section):
    """Every setting, by section."""

    detector: DetectorSettings = DetectorSettings()
    tracking: TrackingSettings = TrackingSettings()
    geo: GeoSettings = GeoSettings()
    reliability: ReliabilitySettings = ReliabilitySettings()
    decision: DecisionSettings = DecisionSettings()
    flight: FlightSettings = FlightSettings()
    mavlink: MavlinkSettings = MavlinkSettings()
    fleet: FleetSettings = FleetSettings()
    ros: RosSettings = RosSettings()
    recorder: RecorderSettings = RecorderSettings()
