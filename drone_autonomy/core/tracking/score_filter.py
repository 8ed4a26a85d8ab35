"""A sighting's score, gathered over frames.

Frames a moment apart share their mistakes, so scores are averaged and never multiplied: a log that
scores 0.4 in a thousand frames is still 0.4.
"""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from drone_autonomy.core.settings import Settings
from drone_autonomy.core.tracking.tracks import LOST_AFTER_S
from drone_autonomy.core.types.detections import Detection, Posture

LONGEST_STEP_S = 0.5
"""One frame stands for no more time than this, however long the camera was silent."""
MATURE = 0.5
"""Below this maturity a sighting can alert but start no track, whatever the thresholds."""


@dataclass(frozen=True)
class FilterParams:
    """What one frame is worth. It is the same for every sighting."""

    step_s: float
    fade: float
    confirm_s: float
    single_frame_share: float
    """Scales a lone frame, so that it alerts exactly when it scores `single_frame_score`."""

    @classmethod
    def of(cls, step_s: float, settings: Settings) -> "FilterParams":
        step_s, own = min(step_s, LONGEST_STEP_S), settings.tracking
        share = min(max(settings.decision.alert_threshold, 0.01) / own.single_frame_score, 1.0)
        return cls(step_s, math.exp(-step_s / own.average_s), own.confirm_s, share)


@dataclass(slots=True)
class ScoreFilter:
    """The average of a candidate's scores, discounted until it has been seen for long enough."""

    score: float = 0.0
    uncertainty: float = 1.0
    maturity: float = 0.0
    best_score: float = 0.0
    """The highest score that it has had while mature."""
    _total: float = 0.0
    _frames: float = 0.0
    _level: float = 0.0
    _steady_s: float = 0.0
    _unseen_s: float = math.inf
    _recent: tuple[float, float] = (0.0, 0.0)
    _postures: dict[Posture, float] = field(default_factory=dict)

    @property
    def posture(self) -> Posture:
        """The posture of most recent frames, if there is one."""
        most = sum(self._postures.values()) / 2
        return next((key for key, votes in self._postures.items() if votes > most), Posture.PERSON)

    @property
    def is_spent(self) -> bool:
        """Whether it has been unseen for so long that the next detection starts a new average."""
        return self._unseen_s > LOST_AFTER_S

    def see(self, found: Detection, params: FilterParams, *, guessed: bool) -> None:
        if self.is_spent:
            self._total = self._frames = self._level = self._steady_s = 0.0
            self._recent = (0.0, 0.0)
        elif self._unseen_s == 0 and not guessed:
            self._steady_s += params.step_s
        self._unseen_s = 0.0
        self._total = self._total * params.fade + found.score
        self._frames = self._frames * params.fade + 1
        # The average rises only as far as two of the last three detections bear it out.
        supported = sorted((found.score, *self._recent))[1]
        self._level = min(self._total / self._frames, max(self._level, supported))
        self._recent = (found.score, self._recent[0])
        single_frame = found.score * params.single_frame_share
        self.maturity = min(self._steady_s / params.confirm_s, 1.0)
        self.score = single_frame + max(self._level - single_frame, 0.0) * self.maturity
        if self.maturity >= MATURE:
            self.best_score = max(self.best_score, self.score)

        self.uncertainty += (found.epistemic - self.uncertainty) / self._frames
        self._postures = {key: votes * params.fade for key, votes in self._postures.items()}
        self._postures[found.posture] = self._postures.get(found.posture, 0.0) + 1

    def settle(self, found: Detection) -> None:
        """Take one detection as if it had been steadily in view."""
        self.score, self.best_score, self.maturity = found.score, found.score, 1.0

    def miss(self, params: FilterParams) -> None:
        self._unseen_s += max(params.step_s, 1e-6)
        self._total *= params.fade
        self._frames = self._frames * params.fade + 1
        self._level = min(self._level, self._total / self._frames)
        self.score = min(self.score, self._level)


def filter_scores(
    before: Mapping[int, ScoreFilter],
    tracks: Iterable[int],
    people: Mapping[int, Detection],
    params: FilterParams,
    *,
    guessed: bool = False,
) -> dict[int, ScoreFilter]:
    """Give each track's filter one frame: its detection among `people`, or a miss."""
    filters = {key: before.get(key) or ScoreFilter() for key in tracks}
    for key, each in filters.items():
        if key in people:
            each.see(people[key], params, guessed=guessed)
        else:
            each.miss(params)
    return filters
