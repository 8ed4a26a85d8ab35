"""GeoJSON (RFC 7946), styled with the simplestyle keys that CalTopo reads."""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np
import shapely

from drone_autonomy.ground.exports.areas import (
    SEGMENT_COLOUR,
    STATUS_COLOURS,
    areas,
    in_degrees,
    polygons_in_degrees,
)
from drone_autonomy.ground.exports.coordinates import mgrs_text, utm_text
from drone_autonomy.ground.exports.wording import describe, placed_at
from drone_autonomy.ground.search.finds import Find
from drone_autonomy.ground.search_map.survey import CAVEAT, Survey

FORMAT_VERSION = 1
Feature = dict[str, Any]


def to_geojson(survey: Survey, finds: Sequence[Find]) -> bytes:
    features = _area_features(survey) + [point for find in finds if (point := _point(find))]
    return json.dumps(_collection(features)).encode()


def map_geojson(survey: Survey) -> dict[str, Any]:
    """Give the bands, gaps, segments and flight paths, for a map that draws the finds itself."""
    features = _area_features(survey)
    for path in (path for path in survey.paths if len(path) > 1):
        parts = in_degrees(survey, shapely.LineString(path).simplify(1))
        for line in shapely.get_parts(parts):
            facts = {"kind": "path", "title": "Flight path", "stroke": SEGMENT_COLOUR}
            features.append(_feature("LineString", shapely.get_coordinates(line), facts))
    return _collection(features)


def _area_features(survey: Survey) -> list[Feature]:
    """Give one feature a polygon, since not every importer takes a MultiPolygon."""
    features = []
    for area in areas(survey):
        style = {"fill": area.colour, "fill-opacity": area.opacity, "stroke": area.colour}
        facts = {"title": area.title, "description": CAVEAT, **style, **area.properties}
        features += [_feature("Polygon", each, facts) for each in polygons_in_degrees(survey, area)]
    return features


def _point(find: Find) -> Feature | None:
    if not (view := find.placed) or not (place := view.place):
        return None
    time = placed_at(find)
    facts = {
        "title": f"{find.name} ({find.status.value})",
        "description": f"{describe(find)}\n{CAVEAT}",
        "marker-color": STATUS_COLOURS[find.status],
        "kind": "sighting",
        "name": find.name,
        "alert": find.best.alert,
        "status": find.status.value,
        "score": round(find.score, 3),
        "posture": find.best.posture.value,
        "error_m": round(place.error_m, 1),
        "drift_east_mps": round(place.drift_east_mps, 2),
        "drift_north_mps": round(place.drift_north_mps, 2),
        "stamp_s": view.placed_s,
        "time": time and time.isoformat(timespec="seconds"),
        "mgrs": mgrs_text(place.position),
        "utm": utm_text(place.position),
    }
    return _feature("Point", place.position[::-1], facts)


def _feature(kind: str, degrees: Any, properties: dict[str, Any]) -> Feature:
    rounded = [np.round(part, 7).tolist() for part in degrees]
    geometry = {"type": kind, "coordinates": rounded}
    return {"type": "Feature", "geometry": geometry, "properties": properties}


def _collection(features: list[Feature]) -> dict[str, Any]:
    return {
        "type": "FeatureCollection",
        "format_version": FORMAT_VERSION,
        "description": CAVEAT,
        "features": features,
    }
