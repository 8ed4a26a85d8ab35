"""One frame through the network: a box for each candidate, and what each region shows."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import NDArray

from drone_autonomy.core.detection.input_buffer import InputBuffer, OutputTensors
from drone_autonomy.core.detection.layout import REGION_OUTPUTS
from drone_autonomy.core.types.arrays import Floats
from drone_autonomy.core.types.frames import Image
from drone_autonomy.core.types.geometry import Box

SAME_PERSON_IOU = 0.45
VOTER_IOU = 0.55


@dataclass(frozen=True)
class Candidates:
    """The network's own view of the possible people, the strongest first. A row for each."""

    boxes: Floats
    """Left, top, width and height in source pixels."""
    spread_px: Floats
    """The Normal-Inverse-Gamma's scale for centre x, centre y, width and height."""
    dirichlet: Floats
    postures: Floats
    support: Floats
    """The summed squared scores of the default boxes that agree on the candidate."""
    features: Floats
    view: NDArray[np.intp]
    """Which of `NetworkOutput.views` it was found in."""

    @property
    def is_foreign(self) -> bool:
        """Whether they come from a team's own detector, which has no features."""
        return not self.features.shape[1]

    @cached_property
    def raw_score(self) -> Floats:
        return _score(self.dirichlet)

    @cached_property
    def size_px(self) -> Floats:
        return np.asarray(np.sqrt(self.boxes[:, 2] * self.boxes[:, 3]))


@dataclass(frozen=True)
class NetworkOutput:
    """All that the network made of one frame. The three maps hold logits for each region."""

    candidates: Candidates
    visibility: Floats
    terrain: Floats
    faults: Floats
    features: Floats
    views: tuple[Image, ...] = ()
    """The pictures that were searched: the frame, or its heat in both polarities."""
    lead: int = 0
    """The view that the maps and features are of. For plain grey, 1 means inverted."""
    thermal: bool = False
    calibrated: bool = True
    """False for a team's own detector that nothing was fitted to. It earns no credit."""
    embeddings: Mapping[Box, bytes] | None = None
    """Of the verified detections, if the picture was verified as a photo."""

    @property
    def image(self) -> Image:
        """The picture as the network saw it."""
        return self.views[self.lead]


def overlaps(first: Floats, second: Floats) -> Floats:
    """Return the IoU of each of the first boxes with each of the second."""
    a, b = first.T[:, :, None], second.T[:, None]
    across = np.minimum(a[0] + a[2], b[0] + b[2]) - np.maximum(a[0], b[0])
    down = np.minimum(a[1] + a[3], b[1] + b[3]) - np.maximum(a[1], b[1])
    shared = np.maximum(across, 0) * np.maximum(down, 0)
    return np.asarray(shared / (a[2] * a[3] + b[2] * b[3] - shared))


def decode_outputs(
    buffer: InputBuffer, outputs: OutputTensors, least_score: float, most: int
) -> NetworkOutput:
    """Keep the `most` strongest candidates whose raw score is over `least_score`."""
    regions = outputs.regions.reshape(*buffer.grid, -1)[buffer.whole]
    visibility, terrain, faults = np.split(regions, np.cumsum(REGION_OUTPUTS[:2]), axis=2)
    candidates = _candidates(buffer, outputs, least_score, most)
    return NetworkOutput(candidates, visibility, terrain, faults, outputs.scene[0])


def _score(dirichlet: Floats) -> Floats:
    return np.asarray(dirichlet[:, 0] / (dirichlet[:, 0] + dirichlet[:, 1]))


def _candidates(
    buffer: InputBuffer, outputs: OutputTensors, least_score: float, most: int
) -> Candidates:
    rows = outputs.boxes[_score(outputs.boxes[:, 8:10]) > least_score]
    height, width = buffer.size
    rows[:, :4] = rows[:, :4].clip(0, (width, height) * 2)
    rows[:, 2:4] -= rows[:, :2]
    rows = rows[(rows[:, 2:4] > 1).all(1)]
    boxes, spread, dirichlet, postures, feature_row = np.split(rows, [4, 8, 10, 13], axis=1)
    score = _score(dirichlet)
    best = np.array(cv2.dnn.NMSBoxes(boxes, score, 0, SAME_PERSON_IOU), np.intp)[:most]  # type: ignore[arg-type]
    # The boxes that a winner suppressed are further opinions on where the person is.
    voters = (overlaps(boxes[best], boxes) > VOTER_IOU) * score**2
    support = voters.sum(1)
    votes = voters / support[:, None]
    return Candidates(
        boxes=votes @ boxes,
        spread_px=spread[best],
        dirichlet=dirichlet[best],
        postures=votes @ postures,
        support=support,
        features=outputs.features[feature_row[best, 0].astype(int)],
        view=np.zeros(len(best), np.intp),
    )
