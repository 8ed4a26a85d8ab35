"""Settings of reliability."""

from drone_autonomy.settings.section import Section


class ReliabilitySettings(Section):
    """Settings of reliability."""
