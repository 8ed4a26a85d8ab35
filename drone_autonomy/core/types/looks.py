"""What one frame tells the search map."""

from dataclasses import dataclass, replace

from drone_autonomy.core.types.frames import Camera, Pose
from drone_autonomy.core.types.observations import Observation


@dataclass(frozen=True)
class Look:
    """The part of an observation that the search map needs. It is small enough for a radio link."""

    stamp_s: float
    width: int
    height: int
    camera: Camera | None
    pose: Pose
    expected_recall: float
    """Zero during a loss of reliability. The map reads it only where there are no regions."""
    reason: str = ""
    canopy: bytes = b""
    camera_name: str = ""
    recall_by_region: bytes = b""
    """What each region earns: `Reliability.credit_by_region`."""

    @classmethod
    def of(cls, observation: Observation, distrusted_by: str = "") -> "Look":
        """Take `Outcome.distrusted_by` too: a rule's distrust costs what perception's own does."""
        reliability = observation.reliability
        if distrusted_by and not reliability.loss_of_reliability:
            causes = (f"rule {distrusted_by}",)
            reliability = replace(reliability, loss_of_reliability=True, causes=causes)
        return cls(
            observation.stamp_s,
            observation.width,
            observation.height,
            observation.camera,
            observation.pose,
            0.0 if reliability.loss_of_reliability else reliability.expected_recall,
            next(iter(reliability.causes or reliability.reasons), ""),
            observation.canopy,
            observation.camera_name,
            reliability.credit_by_region,
        )
