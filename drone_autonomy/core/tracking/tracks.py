"""One object followed across frames."""

import math
from dataclasses import dataclass

from drone_autonomy.core.types.detections import Detection
from drone_autonomy.core.types.geometry import Box, Place

LOST_AFTER_S = 1.0
"""A track that has gone unseen for longer than this is lost."""
SETTLED_HITS = 3
COLOUR_STEPS = 8
JUMP_SIZES = 1.5
"""A detection this far from where its track should be may be of something else."""
PLACE_SIGMA_M = 1.2
"""Kept tight: a second alert costs the operator seconds, but a wrong merge can hide a person."""


@dataclass(slots=True, eq=False)
class Track:
    """One tracked box. Its gates are in box sizes, so the same numbers hold at any height."""

    id: int
    x_px: float
    y_px: float
    width_px: float
    height_px: float
    score: float
    """What its detections usually score."""
    best_score: float
    first_seen_s: float
    last_seen_s: float
    velocity_px: tuple[float, float] = (0.0, 0.0)
    """Pixels a second over the background."""
    camera_variance_px: float = 0.0
    """The variance that the camera's motion has added since it was last seen."""
    hits: int = 1
    streak: float = 1.0
    """Recent hits, ten at most. Each miss takes a share away."""
    misses: int = 0
    """Frames since it was last seen."""
    missing_s: float = 0.0
    """How long since then it should have been in the picture."""
    confirmed: bool = False
    """The operator may have been told of it, so its identity matters."""
    place: Place | None = None
    """Where it was when it was last seen."""
    size_m: float = 1.0
    colour: tuple[float, ...] = (0.0, 0.0, 0.0)
    """Its usual one, once it is confirmed."""
    last_colour: tuple[float, ...] | None = None
    colour_steps: tuple[float, ...] = ()
    """How far its colour moved between each of its last frames, as it does in surf."""
    may_flicker: bool = False
    """It began where another track was refused for its colour, so its own may be unsteady."""
    away: bool = False
    """It has left the picture and been lost, so only its place can find it again."""
    held_until_s: float = -math.inf
    """Until then it raises no alert: it may be a known track, half out of the picture."""
    jumped: bool = False
    """Its last detection lay well off where it should have been."""

    @classmethod
    def start(cls, track_id: int, detection: Detection, stamp_s: float) -> "Track":
        box, score = detection.box, detection.score
        return cls(track_id, *box.centre, box.width, box.height, score, score, stamp_s, stamp_s)

    @property
    def box(self) -> Box:
        width, height = self.width_px, self.height_px
        return Box(self.x_px - width / 2, self.y_px - height / 2, width, height)

    @property
    def size_px(self) -> float:
        return max(self.width_px, self.height_px, 1.0)

    def wander_px(self, stamp_s: float, least_size_px: float) -> float:
        """Return one sigma of the box's jitter and of the person's own unforeseen motion."""
        if self.away:
            return 0.0
        sizes_a_second = 0.8 if self.hits >= SETTLED_HITS else 1.6
        sizes = math.hypot(0.25, min(sizes_a_second * (stamp_s - self.last_seen_s), 2.0))
        return sizes * max(self.size_px, least_size_px)

    def is_away(self, stamp_s: float, picture_size: tuple[int, int]) -> bool:
        lost = stamp_s - self.last_seen_s > LOST_AFTER_S
        return self.away or (lost and not self._inside(picture_size))

    def expect(self, x_px: float, y_px: float, pixel_m: float) -> None:
        """Move to where its place appears in the picture."""
        zoom = self.size_m / pixel_m / self.size_px
        self.x_px, self.y_px, self.velocity_px, self.away = x_px, y_px, (0.0, 0.0), True
        self.width_px, self.height_px = self.width_px * zoom, self.height_px * zoom
        self.camera_variance_px = (PLACE_SIGMA_M / pixel_m) ** 2

    def see_colour(self, colour: tuple[float, ...]) -> None:
        if self.last_colour:
            step = math.dist(colour, self.last_colour)
            self.colour_steps = (*self.colour_steps[1 - COLOUR_STEPS :], step)
        self.last_colour = colour

    def miss(self, step_s: float, picture_size: tuple[int, int]) -> None:
        self.misses += 1
        self.streak *= 0.7
        if self._inside(picture_size):
            self.missing_s += step_s

    def correct(self, detection: Detection, stamp_s: float) -> None:
        """Update position, size and velocity from a detection. The gain falls as the track ages."""
        x_px, y_px = detection.box.centre
        span_s = stamp_s - self.last_seen_s + min(self.last_seen_s - self.first_seen_s, 0.6) + 0.2
        across, down = self.velocity_px
        slack_px = 2 * math.sqrt(self.camera_variance_px) if self.away or not self.misses else 0.0
        off_px = math.hypot(x_px - self.x_px, y_px - self.y_px)
        self.jumped = self.hits >= SETTLED_HITS and off_px > JUMP_SIZES * self.size_px + slack_px
        if not self.away:
            self.velocity_px = (
                across + (x_px - self.x_px) / span_s,
                down + (y_px - self.y_px) / span_s,
            )
        self.x_px, self.y_px = x_px, y_px
        self.width_px += (detection.box.width - self.width_px) / 2
        self.height_px += (detection.box.height - self.height_px) / 2
        self.hits += 1
        self.best_score = max(self.best_score, detection.score)
        self.streak = min(self.streak + 1, 10)
        self.score += (detection.score - self.score) / min(self.hits, 8)
        self.last_seen_s = stamp_s
        self.misses, self.missing_s, self.camera_variance_px, self.away = 0, 0.0, 0.0, False

    def _inside(self, picture_size: tuple[int, int]) -> bool:
        return 0 <= self.x_px < picture_size[0] and 0 <= self.y_px < picture_size[1]
