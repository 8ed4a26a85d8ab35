"""Settings of the rules."""

from drone_autonomy.settings.section import Section


class DecisionSettings(Section):
    """Settings of the rules."""
