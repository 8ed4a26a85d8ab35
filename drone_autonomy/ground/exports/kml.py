"""KML 2.2, for Google Earth and CalTopo."""

from collections.abc import Iterable, Sequence
from html import escape
from xml.etree.ElementTree import Element

from drone_autonomy.ground.exports.areas import STATUS_COLOURS, areas, polygons_in_degrees
from drone_autonomy.ground.exports.markup import child, xml_file
from drone_autonomy.ground.exports.wording import describe
from drone_autonomy.ground.search.finds import Find
from drone_autonomy.ground.search_map.survey import CAVEAT, Point, Survey

NAMESPACE = "http://www.opengis.net/kml/2.2"


def to_kml(search_name: str, survey: Survey, finds: Sequence[Find]) -> bytes:
    root = Element("kml", xmlns=NAMESPACE)
    document = _described(root, "Document", f"Search {search_name}", CAVEAT)
    for area in areas(survey):
        placemark = _described(document, "Placemark", area.title, CAVEAT)
        style = child(placemark, "Style")
        child(child(style, "LineStyle"), "color", _colour(area.colour, 1.0))
        child(child(style, "PolyStyle"), "color", _colour(area.colour, area.opacity))
        geometry = child(placemark, "MultiGeometry")
        for rings in polygons_in_degrees(survey, area):
            polygon = child(geometry, "Polygon")
            for index, ring in enumerate(rings):
                boundary = child(polygon, "innerBoundaryIs" if index else "outerBoundaryIs")
                _coordinates(child(boundary, "LinearRing"), ring)
    for find in finds:
        if find.place:
            title = f"{find.name} ({find.status.value})"
            placemark = _described(document, "Placemark", title, f"{describe(find)} {CAVEAT}")
            icon = child(child(placemark, "Style"), "IconStyle")
            child(icon, "color", _colour(STATUS_COLOURS[find.status], 1.0))
            north, east = find.place.position
            _coordinates(child(placemark, "Point"), [(east, north)])
    return xml_file(root)


def _described(parent: Element, tag: str, name: str, description: str) -> Element:
    element = child(parent, tag)
    # Viewers read both as HTML, so they are escaped once more than XML needs.
    child(element, "name", escape(name, quote=False))
    child(element, "description", escape(description, quote=False))
    return element


def _coordinates(parent: Element, degrees: Iterable[Point]) -> None:
    child(parent, "coordinates", " ".join(f"{east:.7f},{north:.7f}" for east, north in degrees))


def _colour(rgb: str, opacity: float) -> str:
    return f"{round(255 * opacity):02x}{rgb[5:7]}{rgb[3:5]}{rgb[1:3]}"
