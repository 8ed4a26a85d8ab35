"""A route as a DJI Pilot 2 mission: a KMZ in DJI's Waypoint Markup Language (WPML) 1.0.2.

Pilot 2 edits `template.kml`, and the aircraft flies `waylines.wpml`. Both hold the whole route.
"""

from collections.abc import Mapping
from xml.etree.ElementTree import Element

from drone_autonomy.ground.exports.kml import NAMESPACE
from drone_autonomy.ground.exports.markup import child, zip_file
from drone_autonomy.ground.exports.routes import Route, Waypoint

SPEED_MPS = 5
MAVIC_3T = {
    "droneInfo": {"droneEnumValue": 77, "droneSubEnumValue": 1},
    "payloadInfo": {"payloadEnumValue": 67, "payloadSubEnumValue": 0, "payloadPositionIndex": 0},
}
"""The format must name an aircraft. No camera action ties the route to this one."""
_HEIGHT_MODE = "relativeToStartPoint"
_TURN = "toPointAndStopWithDiscontinuityCurvature"  # straight legs, which the heights rely on
_HEADING = {
    "waypointHeadingMode": "followWayline",
    "waypointHeadingAngle": 0,
    "waypointPoiPoint": "0.000000,0.000000,0.000000",
    "waypointHeadingPathMode": "followBadArc",  # the shorter way round
}


def to_kmz(route: Route) -> bytes:
    return zip_file({"wpmz/template.kml": _template(route), "wpmz/waylines.wpml": _waylines(route)})


def _template(route: Route) -> Element:
    root, folder = _document(route)
    settings = {
        "templateType": "waypoint",
        "templateId": 0,
        "waylineCoordinateSysParam": {
            "coordinateMode": "WGS84",
            "heightMode": _HEIGHT_MODE,
            "positioningType": "GPS",
        },
        "autoFlightSpeed": SPEED_MPS,
        "globalHeight": route.waypoints[0].height_m,
        "gimbalPitchMode": "manual",
        "globalWaypointHeadingParam": _HEADING,
        "globalWaypointTurnMode": _TURN,
        "globalUseStraightLine": 1,
    }
    _fill(folder, settings)
    for index, waypoint in enumerate(route.waypoints):
        own = {
            "ellipsoidHeight": waypoint.height_m,  # as Pilot 2 writes it in this height mode
            "height": waypoint.height_m,
            "useGlobalHeight": 0,
            "useGlobalSpeed": 1,
            "useGlobalHeadingParam": 1,
            "useGlobalTurnParam": 1,
            "useStraightLine": 1,
        }
        _fill(_placemark(folder, index, waypoint), own)
    return root


def _waylines(route: Route) -> Element:
    root, folder = _document(route)
    settings = {"executeHeightMode": _HEIGHT_MODE, "waylineId": 0, "autoFlightSpeed": SPEED_MPS}
    _fill(folder, {"templateId": 0, **settings})
    for index, waypoint in enumerate(route.waypoints):
        own = {
            "executeHeight": waypoint.height_m,
            "waypointSpeed": SPEED_MPS,
            "waypointHeadingParam": _HEADING,
            "waypointTurnParam": {"waypointTurnMode": _TURN, "waypointTurnDampingDist": 0},
            "useStraightLine": 1,
        }
        _fill(_placemark(folder, index, waypoint), own)
    return root


def _document(route: Route) -> tuple[Element, Element]:
    """Begin a file, and give its root and its one folder."""
    root = Element("kml", {"xmlns": NAMESPACE, "xmlns:wpml": "http://www.dji.com/wpmz/1.0.2"})
    document = child(root, "Document")
    mission = {
        "flyToWaylineMode": "safely",
        "finishAction": "goHome",
        "exitOnRCLost": "executeLostAction",
        "executeRCLostAction": "goBack",
        "takeOffSecurityHeight": route.waypoints[0].height_m,
        "globalTransitionalSpeed": SPEED_MPS,
        "globalRTHHeight": max(waypoint.height_m for waypoint in route.waypoints),
    }
    _fill(document, {"missionConfig": mission | MAVIC_3T})
    return root, child(document, "Folder")


def _placemark(folder: Element, index: int, waypoint: Waypoint) -> Element:
    placemark, (north, east) = child(folder, "Placemark"), waypoint.position
    child(child(placemark, "Point"), "coordinates", f"{east:.7f},{north:.7f}")
    _fill(placemark, {"index": index})
    return placemark


def _fill(parent: Element, values: Mapping[str, object]) -> None:
    for name, value in values.items():
        if isinstance(value, Mapping):
            _fill(child(parent, f"wpml:{name}"), value)
        else:
            child(parent, f"wpml:{name}", value)
