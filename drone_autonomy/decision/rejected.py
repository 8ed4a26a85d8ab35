"""Where the operator has rejected a sighting, so that the next pass does not interrupt again."""

from collections import deque
from collections.abc import Sequence

from drone_autonomy.decision.case import Case
from drone_autonomy.geo.earth import distance_m
from drone_autonomy.settings.decision import DecisionSettings

MAX_PLACES = 200
MAX_WIDENING = 3.0
"""Position errors widen the radius up to this many times, so a poor fix excuses no whole field."""


class RejectedPlaces:
    """One rejection accounts for one sighting, so a person beside rejected debris is still new."""

    def __init__(self, settings: DecisionSettings) -> None:
        self._settings = settings
        self._rejections: deque[tuple[float, Case]] = deque(maxlen=MAX_PLACES)

    def remember(self, case: Case, clock_s: float) -> None:
        self._rejections.append((clock_s, case))

    def account_for(self, in_view: Sequence[Case], clock_s: float) -> set[Case]:
        """Give the candidates in view that are taken to be something already rejected."""
        accounted: set[Case] = set()
        for rejected_s, rejected in self._rejections:
            remembered = 0 <= clock_s - rejected_s < self._settings.rejected_memory_s
            if not remembered or rejected in in_view:
                continue
            near = {
                case: apart_m
                for case in in_view
                if case not in accounted and (apart_m := self._apart_m(case, rejected)) is not None
            }
            if near:
                accounted.add(min(near, key=near.__getitem__))
        return accounted

    def _apart_m(self, one: Case, other: Case) -> float | None:
        """Give the distance between two cases that could be one thing."""
        if one.place is None or other.place is None:
            return None
        radius_m = self._settings.rejected_radius_m
        reach_m = min(radius_m + one.place.error_m + other.place.error_m, MAX_WIDENING * radius_m)
        apart_m = distance_m(one.place.position, other.place.position)
        return apart_m if apart_m <= reach_m else None
