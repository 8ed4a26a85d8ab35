"""A route as a QGroundControl plan: take off, fly the waypoints, return."""

import json

from drone_autonomy.ground.exports.routes import Route, Waypoint
from drone_autonomy.ground.search_map.survey import CAVEAT

WAYPOINT, RETURN_TO_LAUNCH, TAKEOFF = 16, 20, 22  # MAV_CMD
NO_FRAME, ABOVE_HOME = 2, 3  # MAV_FRAME


def to_plan(route: Route) -> bytes:
    items = [
        _item_at(TAKEOFF, Waypoint(route.home, route.waypoints[0].height_m)),
        *(_item_at(WAYPOINT, waypoint) for waypoint in route.waypoints),
        {"command": RETURN_TO_LAUNCH, "frame": NO_FRAME, "params": [0] * 7},
    ]
    plan = {
        "fileType": "Plan",
        "version": 1,
        "groundStation": "drone_autonomy",
        "description": f"{route.note} {CAVEAT}",
        "geoFence": {"version": 2, "circles": [], "polygons": []},
        "rallyPoints": {"version": 2, "points": []},
        "mission": {
            "version": 2,
            "firmwareType": 0,  # any autopilot
            "vehicleType": 2,  # a multirotor
            "cruiseSpeed": 15,
            "hoverSpeed": 5,
            "globalPlanAltitudeMode": 1,
            "plannedHomePosition": [*route.home, route.home_altitude_m or 0],
            "items": [
                {"type": "SimpleItem", "doJumpId": number, "autoContinue": True, **item}
                for number, item in enumerate(items, 1)
            ],
        },
    }
    return json.dumps(plan, indent=2).encode()


def _item_at(command: int, waypoint: Waypoint) -> dict[str, object]:
    return {
        "command": command,
        "frame": ABOVE_HOME,
        "params": [0, 0, 0, None, *waypoint.position, waypoint.height_m],
        "Altitude": waypoint.height_m,
        "AltitudeMode": 1,
        "AMSLAltAboveTerrain": None,
    }
