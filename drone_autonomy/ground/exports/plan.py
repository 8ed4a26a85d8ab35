"""The gaps as a QGroundControl plan: take off, fly each gap in lanes, return."""

import json
import math

from drone_autonomy.core.types.geometry import LatLon
from drone_autonomy.ground.search_map.survey import CAVEAT, Point, Survey

WAYPOINT, RETURN_TO_LAUNCH, TAKEOFF = 16, 20, 22  # MAV_CMD
NO_FRAME, ABOVE_HOME = 2, 3  # MAV_FRAME
LEAST_HEIGHT_M = 20.0
MOST_GAPS = 100
"""An autopilot holds some hundreds of waypoints, so only the largest gaps are flown."""
HEIGHT_NOTE = "Heights are above the launch point: check them against terrain, trees and wires."


def to_plan(survey: Survey) -> bytes | None:
    route = [survey.position(point) for point in _route(survey)]
    if not route:
        return None
    height_m = max(survey.height_agl_m, LEAST_HEIGHT_M)
    home = survey.position((0.0, 0.0))
    items = [
        _item_at(TAKEOFF, home, height_m),
        *(_item_at(WAYPOINT, position, height_m) for position in route),
        {"command": RETURN_TO_LAUNCH, "frame": NO_FRAME, "params": [0] * 7},
    ]
    plan = {
        "fileType": "Plan",
        "version": 1,
        "groundStation": "drone_autonomy",
        "description": f"{HEIGHT_NOTE} {CAVEAT}",
        "geoFence": {"version": 2, "circles": [], "polygons": []},
        "rallyPoints": {"version": 2, "points": []},
        "mission": {
            "version": 2,
            "firmwareType": 0,  # any autopilot
            "vehicleType": 2,  # a multirotor
            "cruiseSpeed": 15,
            "hoverSpeed": 5,
            "globalPlanAltitudeMode": 1,
            "plannedHomePosition": [*home, 0],
            "items": [
                {"type": "SimpleItem", "doJumpId": number, "autoContinue": True, **item}
                for number, item in enumerate(items, 1)
            ],
        },
    }
    return json.dumps(plan, indent=2).encode()


def _route(survey: Survey) -> list[Point]:
    """Go from each gap to the nearer end of the nearest one left."""
    patterns = [[end for lane in gap.lanes for end in lane] for gap in survey.gaps if gap.lanes]
    left, route = patterns[:MOST_GAPS], [(0.0, 0.0)]
    while left:
        ways = [(pattern, way) for pattern in left for way in (pattern, pattern[::-1])]
        pattern, way = min(ways, key=lambda each: math.dist(route[-1], each[1][0]))
        left.remove(pattern)
        route += way
    return route[1:]


def _item_at(command: int, position: LatLon, height_m: float) -> dict[str, object]:
    return {
        "command": command,
        "frame": ABOVE_HOME,
        "params": [0, 0, 0, None, *position, height_m],
        "Altitude": height_m,
        "AltitudeMode": 1,
        "AMSLAltAboveTerrain": None,
    }
