"""Views of people at known places, in metres east and north of `HOME`."""

from drone_autonomy.core.geo.earth import moved
from drone_autonomy.core.types.geometry import Place
from drone_autonomy.ground.search.finds import FindView
from test.ground.looks import HOME

NOON_S = 1_800_000_000.0


def view(source, east_m=0.0, north_m=0.0, score=0.8, at_s=0.0, error_m=4.0, drift_mps=0.0, **more):
    place = Place(moved(HOME, east_m, north_m), error_m, drift_mps)
    facts = {
        "id": f"{source}/{east_m}/{north_m}/{at_s}",
        "first_seen_s": NOON_S + at_s,
        "last_seen_s": NOON_S + at_s,
        "place": place,
        "placed_s": NOON_S + at_s,
    }
    return FindView(source=source, score=score, **facts | more)
