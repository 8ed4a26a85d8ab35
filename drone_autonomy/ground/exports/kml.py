"""KML 2.2, for Google Earth and CalTopo."""

from collections.abc import Iterable, Sequence
from html import escape
from xml.etree.ElementTree import Element, tostring

from drone_autonomy.core.types.decisions import Alert
from drone_autonomy.core.types.geometry import LatLon
from drone_autonomy.ground.exports.features import areas, child, markers
from drone_autonomy.ground.search_map.survey import CAVEAT, Survey


def to_kml(survey: Survey, alerts: Sequence[Alert]) -> bytes | None:
    root = Element("kml", xmlns="http://www.opengis.net/kml/2.2")
    document = _described(root, "Document", "Search map", CAVEAT)
    for area in areas(survey):
        placemark = _described(document, "Placemark", area.title, CAVEAT)
        style = child(placemark, "Style")
        child(child(style, "LineStyle"), "color", _colour(area.colour, 1.0))
        child(child(style, "PolyStyle"), "color", _colour(area.colour, area.opacity))
        geometry = child(placemark, "MultiGeometry")
        for rings in area.polygons:
            polygon = child(geometry, "Polygon")
            for index, ring in enumerate(rings):
                boundary = child(polygon, "innerBoundaryIs" if index else "outerBoundaryIs")
                _coordinates(child(boundary, "LinearRing"), map(survey.position, ring))
    for marker in markers(alerts):
        placemark = _described(
            document, "Placemark", marker.title, f"{marker.description} {CAVEAT}"
        )
        child(child(child(placemark, "Style"), "IconStyle"), "color", _colour(marker.colour, 1.0))
        _coordinates(child(placemark, "Point"), [marker.place.position])
    if document.find("Placemark") is None:
        return None
    return bytes(tostring(root, encoding="utf-8", xml_declaration=True))


def _described(parent: Element, tag: str, name: str, description: str) -> Element:
    element = child(parent, tag)
    # Viewers read both as HTML, so they are escaped once more than XML needs.
    child(element, "name", escape(name, quote=False))
    child(element, "description", escape(description, quote=False))
    return element


def _coordinates(parent: Element, positions: Iterable[LatLon]) -> None:
    child(parent, "coordinates", " ".join(f"{east:.7f},{north:.7f}" for north, east in positions))


def _colour(rgb: str, opacity: float) -> str:
    return f"{round(255 * opacity):02x}{rgb[5:7]}{rgb[3:5]}{rgb[1:3]}"
