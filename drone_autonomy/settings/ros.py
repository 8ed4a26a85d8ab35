"""Settings of the nodes."""

from drone_autonomy.settings.section import Section


class RosSettings(Section):
    """Settings of the nodes."""
