"""Where the operator has rejected a sighting, so that the next pass does not interrupt again."""

import math
from collections import deque
from collections.abc import Iterator, Mapping, Sequence

from drone_autonomy.core.decision.target import Target
from drone_autonomy.core.geo.earth import distance_m
from drone_autonomy.core.settings.decision import DecisionSettings
from drone_autonomy.core.tracking.changes import same_size
from drone_autonomy.core.tracking.pictures import show_same_colour
from drone_autonomy.core.types.geometry import Place

MAX_PLACES = 200
MAX_WIDENING = 3.0
"""Position errors widen the radius up to this many times, so a poor fix excuses no whole field."""
SHORTEST_DEGREE_M = 110_000.0
"""Of latitude. It rules most places out before any trigonometry."""
NEXT_PASS_S = 10.0
"""Sooner than this the tracker would know the rejected thing again, so a new sighting is not it."""
DRIFT_TOLERANCE_MPS = 0.5


class RejectedPlaces:
    """Recent rejections. Each accounts for one sighting, which must be like what was rejected."""

    def __init__(self, settings: DecisionSettings) -> None:
        self._settings = settings
        self._rejections: deque[tuple[float, Target]] = deque(maxlen=MAX_PLACES)

    def remember(self, candidate: Target, clock_s: float) -> None:
        self._rejections.append((clock_s, candidate))

    def forget(self, candidate: Target) -> None:
        kept = (each for each in self._rejections if each[1] is not candidate)
        self._rejections = deque(kept, MAX_PLACES)

    def account_for(self, in_view: Sequence[Target], clock_s: float, detect: float) -> set[Target]:
        """Give the candidates in view that are taken to be something already rejected."""
        accounted: set[Target] = set()
        places = {each: each.place for each in in_view if each.place and not each.changes}
        if not places:
            return accounted
        band_deg = MAX_WIDENING * self._settings.rejected_radius_m / SHORTEST_DEGREE_M
        latitudes = [place.position.latitude_deg for place in places.values()]
        south, north = min(latitudes) - band_deg, max(latitudes) + band_deg
        for rejected_s, rejected in self._rejections:
            if not (rejected.place and south <= rejected.place.position.latitude_deg <= north):
                continue
            remembered = 0 <= clock_s - rejected_s < self._settings.rejected_memory_s
            if remembered and not 0 <= clock_s - rejected.seen_s < NEXT_PASS_S:
                near = dict(self._near(rejected.place, places))
                alike = (each for each in near if _is_like(each, rejected, detect))
                if free := [each for each in alike if each not in accounted]:
                    accounted.add(min(free, key=near.__getitem__))
        return accounted

    def _near(
        self, centre: Place, places: Mapping[Target, Place]
    ) -> Iterator[tuple[Target, float]]:
        """Give each target that lies and drifts as the thing at `centre`, with its distance."""
        radius_m = self._settings.rejected_radius_m
        most_m = MAX_WIDENING * radius_m
        band_deg = most_m / SHORTEST_DEGREE_M
        for candidate, place in places.items():
            if abs(place.position.latitude_deg - centre.position.latitude_deg) <= band_deg:
                apart_m = distance_m(centre.position, place.position)
                is_near = apart_m <= min(radius_m + centre.error_m + place.error_m, most_m)
                if is_near and math.dist(_drift(centre), _drift(place)) <= DRIFT_TOLERANCE_MPS:
                    yield candidate, apart_m


def _drift(place: Place) -> tuple[float, float]:
    return place.drift_east_mps, place.drift_north_mps


def _is_like(candidate: Target, rejected: Target, detect: float) -> bool:
    """Compare score, size and colour. What has no picture is like nothing."""
    pictures = candidate.unsent or candidate.pictures
    if not (pictures and rejected.pictures and rejected.rejection_covers(candidate.score, detect)):
        return False
    if candidate.size_m and rejected.size_m and not same_size(candidate.size_m, rejected.size_m):
        return False
    return show_same_colour(pictures[-1], rejected.pictures[-1])
