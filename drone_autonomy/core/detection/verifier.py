"""A second, closer look at a candidate: by the encoder, and by the network at its best scale."""

from typing import NamedTuple

import cv2
import numpy as np

from drone_autonomy.core.detection.calibration import tightened
from drone_autonomy.core.detection.encoder import PATCH_PX, Encoder
from drone_autonomy.core.detection.fitted import Affine, Array, Fitted, logit
from drone_autonomy.core.detection.input_buffer import InputBuffer
from drone_autonomy.core.detection.layout import SMALLEST_SIDE_PX
from drone_autonomy.core.detection.network_output import NetworkOutput, decode_outputs, overlaps
from drone_autonomy.core.detection.runtime import checked
from drone_autonomy.core.detection.sessions import CpuSession
from drone_autonomy.core.types.arrays import Floats
from drone_autonomy.core.types.frames import Image

VERIFY_FROM = 0.06
"""A candidate that the detector scores lower is next to never a person."""
PATCH_SPAN, LEAST_PATCH_SPAN_PX = 1.8, 24
"""The encoder sees this many times the candidate's longer side."""
ZOOMED_SIZE_PX, ZOOM_RANGE = 36, (0.4, 2.5)
ZOOMED_BOX_SHARE = 0.7
"""How far a box moves towards the one that is found in the zoomed picture."""
SAME_THING_IOU = 0.25
UNSEEN_RAW_SCORE = 0.03
COLOUR_BYTES = 6
SAME_COLOUR_WITHIN = 35  # grey levels


class CloseUp(NamedTuple):
    """What was measured of one candidate, before anything fitted is applied."""

    features: Floats
    """The encoder's."""
    box: Floats
    raw_score: float
    """The network's, on the zoomed picture."""
    colours: bytes = b""


def colours_of(patch: Image) -> bytes:
    """Return the mean and spread of each channel in a patch's middle. The encoder misses them."""
    side = len(patch)
    middle = slice(3 * side // 8, 5 * side // 8)
    return bytes(np.vstack(cv2.meanStdDev(patch[middle, middle])).astype(np.uint8))


def patch_of(image: Image, box: Floats) -> Image:
    """Return what the encoder is shown of a candidate."""
    span_px = max(PATCH_SPAN * box[2:].max(), LEAST_PATCH_SPAN_PX)
    return _window(image, box, PATCH_PX / span_px, PATCH_PX)


def _window(image: Image, box: Floats, zoom: float, side_px: int) -> Image:
    """Return a square round a box's centre. Beyond the frame it is mirrored."""
    shift = (side_px - 1) / 2 - (box[:2] + box[2:] / 2 - 0.5) * zoom
    warp = np.column_stack([np.eye(2) * zoom, shift])
    size, flags = (side_px, side_px), cv2.INTER_CUBIC
    window = cv2.warpAffine(image, warp, size, flags=flags, borderMode=cv2.BORDER_REFLECT)
    return np.asarray(window, np.uint8)


class CloseUpReader:
    """Measures candidates. It runs on the CPU, so no GPU is kept waiting for a second size."""

    def __init__(self, encoder: Encoder, network: CpuSession) -> None:
        self._encoder, self._network = encoder, network
        self._buffer = InputBuffer(SMALLEST_SIDE_PX, SMALLEST_SIDE_PX)

    def read(self, output: NetworkOutput, index: int) -> CloseUp:
        found = output.candidates
        image, box = output.views[found.view[index]], found.boxes[index]
        patch = patch_of(image, box)
        close_up = CloseUp(
            self._encoder.encode([patch])[0], box, UNSEEN_RAW_SCORE, colours_of(patch)
        )
        if found.is_foreign:  # our network must not veto what only a team's own can see
            return close_up._replace(raw_score=float(found.raw_score[index]))
        zoom = float(np.clip(ZOOMED_SIZE_PX / found.size_px[index], *ZOOM_RANGE))
        window = _window(image, box, zoom, SMALLEST_SIDE_PX)
        tensors = checked("the verifier", lambda: self._network.run(self._buffer, window))
        again = decode_outputs(self._buffer, tensors, UNSEEN_RAW_SCORE, 30).candidates
        boxes = again.boxes / zoom
        boxes[:, :2] += box[:2] + box[2:] / 2 - SMALLEST_SIDE_PX / 2 / zoom
        overlap = overlaps(box[None], boxes)[0]
        fit = again.raw_score * overlap * (overlap > SAME_THING_IOU)
        if not fit.any():
            return close_up
        best = fit.argmax()
        moved = box + ZOOMED_BOX_SHARE * (boxes[best] - box)
        return close_up._replace(box=moved, raw_score=float(again.raw_score[best]))


class Verifier(Fitted):
    """All that was fitted to close-ups. It starts from calibrated scores, so fits any precision."""

    person: Affine
    """The encoder's features to the log odds of a person, learnt from training data."""
    embedding: Affine
    """The same features to the few numbers by which look-alikes are compared."""
    score: Affine
    """`opinions` to calibrated log odds."""
    box_scale: Array

    def opinions(self, close_up: CloseUp, score: float, *, thermal: bool) -> Floats:
        """Return the detector's, the zoomed picture's and the encoder's log odds."""
        odds = np.append(
            logit(np.array([score, close_up.raw_score])), self.person(close_up.features)
        )
        # The encoder knows less of heat than of colour, so thermal has weights of its own.
        return np.concatenate([odds, thermal * np.append(odds, 1)])

    def box(self, close_up: CloseUp, ashore: float) -> Floats:
        return np.asarray(tightened(close_up.box[None], np.array([ashore]), self.box_scale)[0])

    def embedded(self, close_up: CloseUp) -> bytes:
        """Return a unit vector, as signed bytes, and then the colours."""
        vector = self.embedding(close_up.features)
        return (
            bytes((127 * vector / np.linalg.norm(vector)).round().astype(np.int8))
            + close_up.colours
        )


def likeness(one: bytes, other: bytes) -> float:
    """Return the cosine between two embeddings, or 0 if their colours clearly differ."""
    colours = np.array([list(each[-COLOUR_BYTES:]) for each in (one, other)])
    if len(one) != len(other) or np.ptp(colours, axis=0).max() > SAME_COLOUR_WITHIN:
        return 0.0
    first, second = (np.frombuffer(each[:-COLOUR_BYTES], np.int8) / 127 for each in (one, other))
    return float(first @ second)
