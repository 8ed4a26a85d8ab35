"""Settings of the flight recorder."""

from drone_autonomy.settings.section import Section


class RecorderSettings(Section):
    """Settings of the flight recorder."""
