"""Settings of the ground station."""

from pydantic import Field, field_validator

from drone_autonomy.core.settings.section import Section
from drone_autonomy.core.types.description import LONGEST_TEXT, read_description

DEFAULT_JOURNAL = "~/.local/state/drone_autonomy/ground_station.sqlite"


class FleetSettings(Section):
    """The ground station and its console."""

    description: str = Field(default="", max_length=LONGEST_TEXT)
    """What the missing person wears, such as "red top, blue trousers"."""
    intervention_budget: int = Field(default=3, ge=1, le=100)
    """How many drones may wait for the operator. Others decide alone."""
    undo_s: float = Field(default=3.0, ge=0, le=30)
    """How long an answer is held back for Undo."""
    resend_s: float = Field(default=2.0, gt=0, le=60)
    """The wait before an answer is resent."""
    manoeuvre_expiry_s: float = Field(default=30.0, gt=0, le=600)
    """When an undelivered release or request for pictures is dropped."""
    link_lost_after_s: float = Field(default=3.0, gt=0, le=60)
    """After this much silence, a link shows as lost."""
    merge_within_m: float = Field(default=10.0, ge=0, le=100)
    """Sightings further apart are never one find."""
    condition_min: float = Field(default=30.0, gt=0, le=1440)
    """The minutes that reported weather lasts."""
    remember_h: float = Field(default=12.0, gt=0)
    """The hours for which a restart restores orders, and resumes a crashed search."""
    search: str = ""
    """The search's folder, as `console DIR` gives it."""
    journal: str = DEFAULT_JOURNAL
    """Unnamed searches go beside this. Any other `NAME.sqlite` means the search `NAME.search`."""
    basemap: str = ""
    """A GeoTIFF or MBTiles to lay under the map."""
    host: str = Field(default="127.0.0.1", min_length=1)
    """The console's address."""
    port: int = Field(default=8080, ge=0, le=65535)
    """The console's port. 0 takes a free one."""

    @field_validator("description")
    @classmethod
    def _names_a_colour(cls, text: str) -> str:
        return read_description(text).text
