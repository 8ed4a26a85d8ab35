"""Settings of the ground station."""

from pydantic import Field, field_validator

from drone_autonomy.core.settings.section import Section
from drone_autonomy.core.types.description import LONGEST_TEXT, read_description

DEFAULT_JOURNAL = "~/.local/state/drone_autonomy/ground_station.sqlite"


class FleetSettings(Section):
    """The ground station's queue, and the console that shows it."""

    description: str = Field(default="", max_length=LONGEST_TEXT)
    """What the missing person wears, such as "red top, blue trousers". Sightings that match rise in
    the console's queue and in a replay's report. The operator can change it in flight."""
    intervention_budget: int = Field(default=3, ge=1, le=100)
    """Waiting drones that the operator can attend to at once. One that is lower in the queue is
    told to use its best judgement."""
    undo_s: float = Field(default=3.0, ge=0, le=30)
    """Seconds for which a confirmation, rejection or release is kept from the drone, for Undo."""
    resend_s: float = Field(default=2.0, gt=0, le=60)
    """Seconds after which an answer that the drone has not acknowledged is sent again."""
    manoeuvre_expiry_s: float = Field(default=30.0, gt=0, le=600)
    """Seconds after which an undelivered release or request for imagery is dropped, so that no
    aircraft moves on an order that the operator has forgotten."""
    link_lost_after_s: float = Field(default=3.0, gt=0, le=60)
    """Seconds of silence after which a drone's link is shown as lost."""
    merge_within_m: float = Field(default=10.0, ge=0, le=100)
    """Two sightings are one find only within their position errors, and never beyond this many
    metres. 0 merges nothing."""
    condition_min: float = Field(default=30.0, gt=0, le=1440)
    """Minutes after which weather that the operator reported lapses."""
    remember_h: float = Field(default=12.0, gt=0)
    """Hours for which standing orders outlive a restart, and for which a station that was given no
    folder resumes the search in which it crashed."""
    search: str = ""
    """The folder of the search, as `console DIR` gives it. Empty: see `journal`."""
    journal: str = DEFAULT_JOURNAL
    """Where searches go when no folder is named. Left as it is, each start begins a new one beside
    it, except after a crash. Any other `NAME.sqlite` means the search `NAME.search`, into which a
    0.2.0 journal of that name is copied."""
    basemap: str = ""
    """A map or aerial photo to lay under the console's map: a GeoTIFF, or MBTiles of pictures."""
    host: str = Field(default="127.0.0.1", min_length=1)
    """The address that the console listens on. Any but loopback needs a token."""
    port: int = Field(default=8080, ge=0, le=65535)
    """The console's port. 0 takes a free one."""

    @field_validator("description")
    @classmethod
    def _names_a_colour(cls, text: str) -> str:
        return read_description(text).text
