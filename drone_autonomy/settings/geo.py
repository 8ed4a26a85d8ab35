"""Settings of ground positions."""

from drone_autonomy.settings.section import Section


class GeoSettings(Section):
    """Settings of ground positions."""
