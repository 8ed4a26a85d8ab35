"""Settings of tracks and sightings."""

from drone_autonomy.settings.section import Section


class TrackingSettings(Section):
    """Settings of tracks and sightings."""
