"""Settings of the autopilot link."""

from drone_autonomy.settings.section import Section


class MavlinkSettings(Section):
    """Settings of the autopilot link."""
