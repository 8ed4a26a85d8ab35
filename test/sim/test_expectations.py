import math

import pytest

from drone_autonomy.core.geo import earth
from drone_autonomy.core.geo.rotation import from_compass
from drone_autonomy.core.types.decisions import (
    Action,
    Alert,
    Decision,
    FlightCommand,
    Mode,
    Priority,
    State,
)
from drone_autonomy.core.types.frames import Pose
from drone_autonomy.core.types.geometry import Place
from drone_autonomy.core.types.observations import Observation, Picture
from drone_autonomy.core.types.reliability import Reliability
from drone_autonomy.sim.expectations import failures
from drone_autonomy.sim.flight_log import FlightLog
from drone_autonomy.sim.scenario import Scenario
from drone_autonomy.sim.world import CAMERA, ORIGIN


def look(stamp_s, heading_rad):
    pose = Pose(ORIGIN, 30.0, from_compass(heading_rad, -math.pi / 2))
    trusted = Reliability(expected_recall=0.9, loss_of_reliability=False)
    return Observation(stamp_s, 800, 600, (), (), trusted, camera=CAMERA, pose=pose)


def track(stamp_s):
    """Follow a swimmer who drifts east at 1 m/s, and be 2 m out."""
    return FlightCommand(stamp_s, Action.TRACK, place=Place(earth.moved(ORIGIN, stamp_s, 2), 3.0))


PICTURES = Picture(1.0, b"", b""), Picture(2.0, b"", b"")
LOGBOOK = FlightLog(
    [look(1.0, 0.0), look(2.0, math.radians(70))],
    [Decision(1.0, rule, Mode.TRACKING, "") for rule in ("AR3", "BLIND", "AR1")],
    [
        Alert(
            "1",
            1,
            1.0,
            1.0,
            "AR1",
            Priority.NOTICE,
            "Fog",
            sighting=1,
            place=track(1).place,
            pictures=PICTURES,
        )
    ],
    [State(11.0, Mode.TRACKING)],
    [track(float(stamp_s)) for stamp_s in range(1, 12)],
)


def follows(for_s, within_m):
    return {"figure": "swimmer", "for_s": for_s, "within_m": within_m}


@pytest.mark.parametrize(
    ("key", "true", "false"),
    [
        ("rules", ["AR3", "AR1"], ["AR1", "AR3"]),
        ("never", ["AR2"], ["BLIND"]),
        ("final_mode", "tracking", "searching"),
        ("holds", False, True),
        ("alerts_about", {"swimmer": 1}, {"swimmer": 0}),
        ("open_alerts", 1, 2),
        ("told", ["fog"], ["snow"]),
        ("new_view_deg", 60, 80),
        ("follows", follows(10, 3), follows(11, 3)),
        ("follows", follows(10, 2.1), follows(10, 1.9)),
        ("searched_m", [(0, 0)], [(90, 0)]),
        ("unsearched_m", [(90, 0)], [(0, 0)]),
    ],
)
def test_each_expectation_can_pass_and_can_fail(key, true, false):
    def failed(value):
        scenario = Scenario(
            duration_s=11,
            route_m=[(0, 0), (9, 0)],
            figures={"swimmer": {"kind": "swimmer", "at_m": (0, 0), "drift_mps": 1}},
            expect={key: value},
        )
        return list(failures(scenario, LOGBOOK))

    assert failed(true) == []
    assert len(failed(false)) == 1
