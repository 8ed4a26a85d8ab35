"""What the console's first map asks for, until it reads the search record."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from drone_autonomy.core.types.decisions import Alert
from drone_autonomy.ground.exports.geojson import to_geojson
from drone_autonomy.ground.exports.kml import to_kml
from drone_autonomy.ground.search.finds import Find, FindView
from drone_autonomy.ground.search_map.survey import Survey


class AlertExport(NamedTuple):
    """One file, made from alerts."""

    title: str
    media_type: str
    make: Callable[[Survey, Sequence[Alert]], bytes | None]


def finds_of(alerts: Sequence[Alert]) -> list[Find]:
    views = (FindView(a.id, "", a.score, 0, 0, None, a.place, alert=a.id) for a in alerts)
    return [Find(0, view.id, (view,)) for view in views]


EXPORTS = {
    "search.geojson": AlertExport(
        "GeoJSON, for CalTopo", "application/geo+json", lambda s, a: to_geojson(s, finds_of(a))
    ),
    "search.kml": AlertExport(
        "KML, for Google Earth",
        "application/vnd.google-earth.kml+xml",
        lambda s, a: to_kml("", s, finds_of(a)),
    ),
}
