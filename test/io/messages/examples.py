"""One value of each kind, with every optional field filled, and one with none filled."""

from drone_autonomy.core.types.decisions import (
    Action,
    Alert,
    Answer,
    Authority,
    Decision,
    FlightCommand,
    Mode,
    Priority,
    Reading,
    State,
    Supervision,
    Tick,
    Verdict,
)
from drone_autonomy.core.types.detections import Detection, Posture
from drone_autonomy.core.types.frames import Camera, Context, Datum, Height, HeightReport, Pose
from drone_autonomy.core.types.geometry import Box, LatLon, Place, Quaternion
from drone_autonomy.core.types.looks import Look
from drone_autonomy.core.types.observations import Observation, Picture, Sighting
from drone_autonomy.core.types.reliability import Covariate, Level, Reliability
from drone_autonomy.io.messages.records import DecisionInput, DecisionStart, ReliabilityStamped

NOW_S = 1_798_880_523.123456
BOX = Box(412.0, 220.5, 18.0, 31.0)
PLACE = Place(LatLon(41.67, -86.25), 3.5, 0.4, -0.1)
PICTURE = Picture(NOW_S, b"\xff\xd8crop\x00", b"\xff\xd8context")
RELIABILITY = Reliability(
    0.1, (0.05, 0.2), Level.CONFIDENT, 0.9, 0.8, False, ("snow",), (Covariate("snow", 0.7),)
)
OBSERVATION = Observation(
    NOW_S,
    1280,
    720,
    (Detection(BOX, 0.83, 0.1, 0.2, (1.2, 1.4, 2.0, 2.6), Posture.IN_WATER, track=0),),
    (Sighting(0, BOX, 0.9, 0.1, 0.0, NOW_S, place=PLACE, picture=PICTURE),),
    RELIABILITY,
    run=2**40,
    canopy=bytes(range(144)),
    camera=Camera(1280, 720, (900.0, 901.0), (640.0, 360.0), (0.1, -0.2, 0.0, 0.0, 0.0)),
    pose=Pose(PLACE.position, 0.0, Quaternion(0.0, 0.6, 0.0, 0.8)),
)
ALERT = Alert(
    "a-1",
    2,
    1.5,
    NOW_S,
    "AR2",
    Priority.HIGH,
    "nageur près du pont",
    sighting=0,
    place=PLACE,
    deadline_s=NOW_S + 30,
    verdict=Verdict.MORE_IMAGERY,
    pictures=(PICTURE, PICTURE),
)
ANSWER = Answer("a-1", Verdict.CONFIRM, "Zoë", "red jacket", "7", Priority.LOW)
INPUTS = [OBSERVATION, ANSWER, Supervision(True, True, 0.7, ("a-1",)), Authority(False), Tick()]

VALUES = [
    HeightReport(NOW_S, (Height(Datum.TAKEOFF, -12.5, 1.0),), PLACE.position),
    OBSERVATION,
    Observation(-0.25, 1, 1, (), (), Reliability()),
    Look.of(OBSERVATION),
    ALERT,
    Alert("a-2", 0, 0.0, 0.0, "AR9", Priority.NOTICE, ""),
    Context("operator", ("snow", "fog")),
    Supervision(),
    Decision(4.2, "AR2", Mode.TRACKING, "why", Priority.LOW, 3, "a-1", (Reading("score", "0.9"),)),
    Decision(4.2, "AR9", Mode.SEARCHING, ""),
    State(NOW_S, Mode.MANUAL, target=0, target_alert="a-1", position=PLACE.position),
    FlightCommand(NOW_S, Action.TRACK, NOW_S - 0.5, 3, PLACE, BOX, 2),
    FlightCommand(0.0, Action.SEARCH),
    ReliabilityStamped(NOW_S, RELIABILITY),
    DecisionStart(NOW_S, "a", "{}", "AR1: When ...", (ALERT,)),
    *(DecisionInput.of(NOW_S, given) for given in INPUTS),
]
