"""Where the operator has rejected a sighting, so that the next pass does not interrupt again."""

from collections import deque
from collections.abc import Iterator, Mapping, Sequence

from drone_autonomy.core.decision.target import Target
from drone_autonomy.core.geo.earth import distance_m
from drone_autonomy.core.settings.decision import DecisionSettings
from drone_autonomy.core.types.geometry import Place

MAX_PLACES = 200
MAX_WIDENING = 3.0
"""Position errors widen the radius up to this many times, so a poor fix excuses no whole field."""
SHORTEST_DEGREE_M = 110_000.0
"""Of latitude. It rules most places out before any trigonometry."""


class RejectedPlaces:
    """One rejection accounts for one sighting, so a person beside rejected debris is still new."""

    def __init__(self, settings: DecisionSettings) -> None:
        self._settings = settings
        self._rejections: deque[tuple[float, Target]] = deque(maxlen=MAX_PLACES)

    def remember(self, candidate: Target, clock_s: float) -> None:
        self._rejections.append((clock_s, candidate))

    def account_for(self, in_view: Sequence[Target], clock_s: float) -> set[Target]:
        """Give the candidates in view that are taken to be something already rejected."""
        accounted: set[Target] = set()
        places = {candidate: candidate.place for candidate in in_view if candidate.place}
        for rejected_s, rejected in self._rejections:
            remembered = 0 <= clock_s - rejected_s < self._settings.rejected_memory_s
            if remembered and rejected.place and rejected not in places:
                near = dict(self._near(rejected.place, places))
                if free := [candidate for candidate in near if candidate not in accounted]:
                    accounted.add(min(free, key=near.__getitem__))
        return accounted

    def _near(
        self, centre: Place, places: Mapping[Target, Place]
    ) -> Iterator[tuple[Target, float]]:
        """Give each target that could be the thing at `centre`, with its distance from there."""
        radius_m = self._settings.rejected_radius_m
        most_m = MAX_WIDENING * radius_m
        band_deg = most_m / SHORTEST_DEGREE_M
        for candidate, place in places.items():
            if abs(place.position.latitude_deg - centre.position.latitude_deg) <= band_deg:
                apart_m = distance_m(centre.position, place.position)
                if apart_m <= min(radius_m + centre.error_m + place.error_m, most_m):
                    yield candidate, apart_m
