"""A find is one possible person, with all the sightings of them."""

from dataclasses import dataclass
from datetime import datetime, timedelta, timezone
from enum import Enum
from functools import cached_property

from drone_autonomy.core.types.detections import Posture
from drone_autonomy.core.types.geometry import Box, LatLon, Place

UNIX_EPOCH = datetime.fromtimestamp(0, timezone.utc)
LIKELY_SCORE = 0.9
SAME_TIME_S = 10.0
"""Of places this close in time the most exact is given, and otherwise the newest."""


class FindVerdict(str, Enum):
    """What a reviewer can say of a sighting. A flag asks for a second opinion."""

    CONFIRM = "confirm"
    FLAG = "flag"
    REJECT = "reject"


class FindStatus(str, Enum):
    """A find's verdict or, until it has one, what its best score says. The weightiest first."""

    CONFIRMED = "confirmed"
    FLAGGED = "flagged"
    LIKELY = "likely"
    POSSIBLE = "possible"
    REJECTED = "rejected"


_RANKS = {status: rank for rank, status in enumerate(FindStatus)}


@dataclass(frozen=True)
class Review:
    """A verdict, who gave it, and when in Unix time."""

    verdict: FindVerdict
    operator: str
    note: str
    given_s: float
    score: float
    """The view's score at the time."""


@dataclass(frozen=True)
class PictureRef:
    """The moment that one stored picture shows."""

    stamp_s: float
    box: Box | None = None
    """In the pixels of the upright original."""
    moment_s: float | None = None
    """Seconds into the video file."""
    file: str = ""
    """The photo's path, where the view's source is a folder of photos that make a sequence."""


@dataclass(frozen=True)
class FindView:
    """One camera's unbroken sighting of someone: a box in a photo, or a track in a video.

    Its stamps are on its source's clock, and `time_of` turns one into a date and time.
    """

    id: str
    """Unique in the search. Adding a view again updates it."""
    source: str
    """The drone's name, or the absolute path of the photo, video or bag."""
    score: float
    """The best so far. A score fades as a person leaves the view, which proves nothing."""
    first_seen_s: float
    last_seen_s: float
    epoch: datetime | None = UNIX_EPOCH
    """When the source's clock read zero. It has no zone if the camera did not give one."""
    place: Place | None = None
    placed_s: float = 0.0
    """When the person was at `place`."""
    posture: Posture = Posture.PERSON
    pictures: tuple[PictureRef, ...] = ()
    """The best first. `FindStore.picture` gives their pixels."""
    is_photo: bool = False
    camera: str = ""
    size: tuple[int, int] | None = None
    """The original's width and height."""
    footprint: tuple[LatLon, ...] = ()
    """The corners of the ground that a photo shows."""
    changes: int = 0
    """How often it has changed in look, size or motion. A rejection outlasts no change."""
    sighting: int | None = None
    alert: str = ""
    reason: str = ""
    """The rule that raised the alert, and why."""
    no_place_reason: str = ""
    seen_from: LatLon | None = None
    """Where the drone was."""
    bearing_deg: float | None = None
    """From the drone, clockwise from true north."""
    matches: tuple[str, ...] = ()
    """The garments of the missing person's description that it shows."""
    match_strength: int = 0
    tint: tuple[float, float] | None = None
    """The figure's colour as CIELAB a and b. The record fills it in from the best picture."""
    review: Review | None = None
    """The record keeps this: only `FindStore.judge` changes it."""

    @property
    def verdict(self) -> FindVerdict | None:
        return self.review.verdict if self.review else None

    def time_of(self, stamp_s: float) -> datetime | None:
        return self.epoch + timedelta(seconds=stamp_s) if self.epoch else None

    def unix_s(self, stamp_s: float) -> float:
        """Give a time to compare. A clock with no zone is taken to be in this computer's."""
        return stamp_s + (self.epoch.timestamp() if self.epoch else 0.0)


@dataclass(frozen=True)
class Find:
    """One possible person. A verdict covers only the views that the reviewer saw."""

    number: int
    name: str
    """Such as `KXQT-12`: the search's name, then the number."""
    views: tuple[FindView, ...]
    """In the order of their arrival."""

    @cached_property
    def standing(self) -> tuple[FindView, ...]:
        """The views that speak for the find: the confirmed, or else those not rejected."""
        confirmed = tuple(view for view in self.views if view.verdict is FindVerdict.CONFIRM)
        others = tuple(view for view in self.views if view.verdict is not FindVerdict.REJECT)
        return confirmed or others or self.views

    @cached_property
    def best(self) -> FindView:
        return max(self.standing, key=lambda view: view.score)

    @cached_property
    def newest(self) -> FindView:
        return max(reversed(self.standing), key=lambda view: view.unix_s(view.last_seen_s))

    @cached_property
    def placed(self) -> FindView | None:
        """The view that gives the find its place, and that place's time."""
        timed = [(v.unix_s(v.placed_s), v.place.error_m, v) for v in self.standing if v.place]
        newest_s = max((at_s for at_s, _, _ in timed), default=0.0)
        recent = [each for each in timed if each[0] >= newest_s - SAME_TIME_S]
        return min(recent, key=lambda each: each[1])[2] if recent else None

    @property
    def place(self) -> Place | None:
        return self.placed.place if self.placed else None

    @property
    def score(self) -> float:
        return self.best.score

    @cached_property
    def review(self) -> Review | None:
        """The verdict that gives the find its status."""
        reviews = (view.review for view in self.standing if view.review)
        return max(reviews, key=lambda review: review.given_s, default=None)

    @cached_property
    def status(self) -> FindStatus:
        if self.review is None:
            return FindStatus.LIKELY if self.score >= LIKELY_SCORE else FindStatus.POSSIBLE
        return {
            FindVerdict.CONFIRM: FindStatus.CONFIRMED,
            FindVerdict.FLAG: FindStatus.FLAGGED,
            FindVerdict.REJECT: FindStatus.REJECTED,
        }[self.review.verdict]

    @property
    def awaits_review(self) -> bool:
        """Whether it has a view that nobody has judged. A confirmed find can have one."""
        return any(view.review is None for view in self.views)

    @cached_property
    def rank(self) -> tuple[int, int, float, int]:
        """Sorts the best first: by verdict, then by match with the description, then by score."""
        status = FindStatus.LIKELY if self.review is None else self.status
        match = max(view.match_strength for view in self.standing)
        return _RANKS[status], -match, -self.score, self.number


def is_unix_time(stamp_s: float) -> bool:
    """Tell a date from a stamp that counts from the start of a video or a simulation."""
    return 1e9 < stamp_s < 1e10
