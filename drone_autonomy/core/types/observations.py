"""All that perception tells the decision about one frame."""

from dataclasses import dataclass

from drone_autonomy.core.types.detections import Detection, Posture
from drone_autonomy.core.types.frames import Camera, Pose
from drone_autonomy.core.types.geometry import Box, Place
from drone_autonomy.core.types.reliability import Reliability


@dataclass(frozen=True)
class Picture:
    """A candidate as the operator sees it: two small JPEG files."""

    stamp_s: float
    crop_jpeg: bytes
    context_jpeg: bytes
    embedding: bytes = b""
    """The encoder's features of the close-up, as signed bytes. Empty until it has looked."""


@dataclass(frozen=True)
class Sighting:
    """One candidate across frames. It outlives a broken track."""

    id: int
    box: Box
    """Where it is in this frame, or where it should be if it was not seen."""
    score: float
    """The score accumulated over frames, which the rules read."""
    uncertainty: float
    first_seen_s: float
    last_seen_s: float
    posture: Posture = Posture.PERSON
    place: Place | None = None
    no_place_reason: str = ""
    picture: Picture | None = None
    """A fresh picture. Most frames carry none, so a reader keeps the last."""
    maturity: float = 1.0
    """From 0 in its first frame to 1 once it has been seen for `tracking.confirm_s`."""
    best_score: float = 0.0
    """The highest `score` that it has had, for a reader that missed those frames."""
    changes: int = 0
    """How often it has changed in look, size or motion. A rejection outlasts no change."""
    size_m: float | None = None
    """Its longer side on the ground."""
    bearing_deg: float | None = None
    """From the drone to it, clockwise from north."""


@dataclass(frozen=True)
class Observation:
    """One frame's results, without its pixels."""

    stamp_s: float
    width: int
    height: int
    detections: tuple[Detection, ...]
    sightings: tuple[Sighting, ...]
    """Those in this frame, and the remembered ones that once could alert, the strongest first."""
    reliability: Reliability
    run: int = 0
    """Names this run of perception. Sighting ids mean something only within one run."""
    camera: Camera | None = None
    pose: Pose = Pose()
    canopy: bytes = b""
    """Where trees could hide a person: `REGION_GRID` row by row, 0 open to 255 covered."""
    camera_name: str = ""
    """Which of the aircraft's cameras took the frame. The first has no name."""
    warnings: tuple[str, ...] = ()
    """What is amiss with perception itself, such as a GPU that has failed."""
