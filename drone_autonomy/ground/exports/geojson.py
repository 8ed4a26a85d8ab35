"""GeoJSON (RFC 7946), styled with the simplestyle keys that CalTopo reads."""

import json
from collections.abc import Sequence

from drone_autonomy.core.types.decisions import Alert
from drone_autonomy.core.types.geometry import LatLon
from drone_autonomy.ground.exports.features import areas, markers
from drone_autonomy.ground.search_map.survey import CAVEAT, Survey

FORMAT_VERSION = 1


def to_geojson(survey: Survey, alerts: Sequence[Alert]) -> bytes | None:
    """Give one feature a polygon, since not every importer takes a MultiPolygon."""
    features = []
    for area in areas(survey):
        style = {"fill": area.colour, "fill-opacity": area.opacity, "stroke": area.colour}
        properties = {"title": area.title, "description": CAVEAT, **style, **area.properties}
        for polygon in area.polygons:
            rings = [[_coordinates(survey.position(point)) for point in ring] for ring in polygon]
            features.append(_feature("Polygon", rings, properties))
    for marker in markers(alerts):
        words = {"title": marker.title, "description": f"{marker.description}\n{CAVEAT}"}
        properties = {**words, "marker-color": marker.colour, **marker.properties}
        features.append(_feature("Point", _coordinates(marker.place.position), properties))
    collection = {
        "type": "FeatureCollection",
        "format_version": FORMAT_VERSION,
        "description": CAVEAT,
        "features": features,
    }
    return json.dumps(collection).encode() if features else None


def _feature(kind: str, coordinates: object, properties: dict[str, object]) -> dict[str, object]:
    geometry = {"type": kind, "coordinates": coordinates}
    return {"type": "Feature", "geometry": geometry, "properties": properties}


def _coordinates(position: LatLon) -> tuple[float, float]:
    return round(position.longitude_deg, 7), round(position.latitude_deg, 7)
