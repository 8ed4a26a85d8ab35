"""Views of people at known places, in metres east and north of `HOME`."""

import json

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


def box(west_m, south_m, east_m, north_m, origin=HOME):
    """A closed ring of positions."""
    corners = [(west_m, south_m), (east_m, south_m), (east_m, north_m), (west_m, north_m)]
    return [moved(origin, *corner) for corner in [*corners, corners[0]]]


def area_file(folder, **rings):
    """Write segments as CalTopo exports assignments, with a folder and a marker among them."""
    features = [
        {"geometry": None, "properties": {"class": "Folder", "title": "Day 1"}},
        {"geometry": {"type": "Point", "coordinates": [0, 0, 0, 0]}, "properties": {"title": "CP"}},
    ]
    for name, ring in rings.items():
        outline = {
            "type": "Polygon",
            "coordinates": [[[east, north, 0, 0] for north, east in ring]],
        }
        features.append({"geometry": outline, "properties": {"class": "Assignment", "title": name}})
    collection = {
        "type": "FeatureCollection",
        "features": [{"type": "Feature", **f} for f in features],
    }
    (folder / "area.json").write_text(json.dumps(collection))
    return folder / "area.json"
