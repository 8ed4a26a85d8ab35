"""Settings of guidance."""

from drone_autonomy.settings.section import Section


class FlightSettings(Section):
    """Settings of guidance."""
