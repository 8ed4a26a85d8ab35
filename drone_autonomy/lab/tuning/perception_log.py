"""A flight after perception: each frame's results beside the truth, without the pixels."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from drone_autonomy.core.types.geometry import Box, LatLon
from drone_autonomy.core.types.observations import Observation
from drone_autonomy.lab.tuning.labels import Labels

LONGEST_GAP = 3
"""In usual steps between frames."""

Name = tuple[int, int]
"""A run of perception, and a sighting's id within it."""


@dataclass(frozen=True, eq=False)
class PerceptionLog:
    """All that a sweep needs of one flight."""

    name: str
    observations: dict[int, Observation]
    """By the frame's number, as `labels` are."""
    labels: Labels
    clear: bool = False
    """The air is known to be clear."""
    blind: bool = False
    """The weather is known to hide over half the people whom clear air would show."""
    ground: tuple[LatLon, ...] = ()
    """Open ground that the flight was meant to search."""

    @cached_property
    def times_s(self) -> list[float]:
        """Each frame's time in the search. A silent camera searches nothing."""
        steps_s = np.diff([seen.stamp_s for seen in self.observations.values()]).clip(0)
        return [0.0, *np.minimum(steps_s, LONGEST_GAP * np.median(steps_s)).cumsum().tolist()]

    @cached_property
    def in_view_s(self) -> dict[int, tuple[float, float]]:
        """When each person is first and last in the picture."""
        spans: dict[int, tuple[float, float]] = {}
        for number, time_s in zip(self.observations, self.times_s, strict=True):
            for person in self.labels.get(number, ()):
                spans[person] = spans.get(person, (time_s,))[0], time_s
        return spans

    @cached_property
    def sought(self) -> set[int]:
        return {person for person in self.in_view_s if person >= 0}

    @cached_property
    def people(self) -> dict[Name, int | None]:
        """Whom each sighting is of, if anybody, by most of the weight of its detections."""
        votes: dict[Name, Counter[int | None]] = defaultdict(Counter)
        for number, seen in self.observations.items():
            for found in seen.detections:
                person = person_under(found.box, self.labels.get(number, {}))
                votes[seen.run, found.track or 0][person] += round(100 * found.score)
        return {name: count.most_common(1)[0][0] for name, count in votes.items()}


def person_under(box: Box, people: dict[int, Box]) -> int | None:
    """Return the nearest person whose box, doubled in size, holds the middle of this one."""
    x_px, y_px = box.centre
    off = {
        person: max(abs(x_px - own.centre[0]) / own.width, abs(y_px - own.centre[1]) / own.height)
        for person, own in people.items()
    }
    return min((person for person in off if off[person] <= 1), key=off.__getitem__, default=None)
