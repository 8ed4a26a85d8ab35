"""Settings of the ground station."""

from drone_autonomy.settings.section import Section


class FleetSettings(Section):
    """Settings of the ground station."""
