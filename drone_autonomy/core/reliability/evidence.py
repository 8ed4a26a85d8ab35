"""All that is measured of a picture as a whole: by the network, its pixels and the encoder."""

import math
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import count, cycle, islice
from typing import NamedTuple

import numpy as np

from drone_autonomy.core.detection.encoder import PATCH_PX, WIDTH, Encoder
from drone_autonomy.core.detection.fitted import logit, sigmoid
from drone_autonomy.core.detection.layout import FEATURE_GROUPS
from drone_autonomy.core.detection.network_output import NetworkOutput
from drone_autonomy.core.reliability.pixels import (
    REGIONS,
    STATISTICS,
    detail_shown,
    pixel_statistics,
)
from drone_autonomy.core.tracking.pictures import shrunk
from drone_autonomy.core.types.arrays import Floats
from drone_autonomy.core.types.frames import Image
from drone_autonomy.core.types.reliability import REGION_GRID

_NETWORK = max(group.stop for group in FEATURE_GROUPS.values())
_EDGES = np.cumsum([_NETWORK, 13, 4 * STATISTICS, 4 * WIDTH, 4 * WIDTH]).tolist()
NETWORK = slice(0, _EDGES[1])
SUMMARY, PIXELS, PATCHES, OVERVIEW = map(slice, _EDGES, _EDGES[1:])
"""The parts of `Evidence.features`. `NETWORK` ends with `SUMMARY`."""

LEAST_INTERVAL_S = 0.09
"""Faster video is measured only this often, which is twice in the time that distrust takes."""
PATCHES_KEPT = 6
TURN_S = 0.25
ROUND = ((1, False), (1, False), (1, False), (0, True))
"""In video the encoder takes a turn every `TURN_S`: three at a patch, then one at the overview."""
SUDDEN_CHANGE = 0.3
"""The encoder starts afresh when a plain statistic of the picture has moved this far in a round."""
_SPANS_PX = (PATCH_PX, 2 * PATCH_PX)
_GOLDEN = 0.618034


@dataclass(frozen=True)
class Evidence:
    """One frame's measurements.

    No candidate's score is among them: most ground is empty, and three large people on the bank do
    not show that a swimmer would be seen.
    """

    features: Floats
    visibility: Floats
    """The network's chance of seeing a person, by region and by `PERSON_SIZES_PX`."""
    statistics: Floats
    """`pixel_statistics`."""
    tokens: Floats | None
    """The overview's tokens by row, column and channel, on the frames that have a new overview."""


class _Encoded(NamedTuple):
    """The tokens of one turn's patches, and of its overview. Either may have none."""

    patches: Floats
    overview: Floats


class EvidenceCollector:
    """Measures one run of frames.

    In video the encoder works between frames, in a thread. Its turns follow the stamps, and each
    result counts from the next measurement however soon it is ready, so a replay is the same.
    """

    def __init__(self, encoder: Encoder, patches: int = PATCHES_KEPT) -> None:
        self._encoder, self._first_patches = encoder, patches
        self._patches: deque[Floats] = deque(maxlen=patches)
        self._overview: Floats = np.zeros(1)
        self._signature: Floats = np.zeros(1)
        self._patch_numbers, self._round = count(), cycle(ROUND)
        self._turn_s = self._restarted_s = -math.inf
        self._thread = ThreadPoolExecutor(1)
        self._pending: Future[_Encoded] | None = None
        self._latest: tuple[float, Evidence] | None = None

    def collect(self, stamp_s: float, output: NetworkOutput) -> Evidence:
        if self._latest and 0 <= stamp_s - self._latest[0] < LEAST_INTERVAL_S:
            return replace(self._latest[1], tokens=None)
        self._latest = stamp_s, self._measure(stamp_s, output)
        return self._latest[1]

    def _measure(self, stamp_s: float, output: NetworkOutput) -> Evidence:
        statistics = pixel_statistics(output.image)
        detail, summary = detail_shown(statistics), _summary(output)
        signature = np.hstack([statistics.mean(0), summary[:4] / 4, summary[4:]])
        tokens = None
        if encoded := self._take_turn(stamp_s, output.image, detail, signature):
            self._patches.extend(_pooled(encoded.patches))
            if len(encoded.overview):
                self._overview = _pooled(encoded.overview).mean(0)
                tokens = _side_by_side(encoded.overview)
        ranked = np.sort(statistics, axis=0)
        pixels = statistics.mean(0), statistics.std(0), *ranked[[REGIONS // 10, -REGIONS // 10]]
        seen = np.mean(self._patches, 0), self._overview
        features = np.hstack([output.features, summary, *pixels, *seen]).astype(np.float32)
        visibility = by_region(sigmoid(output.visibility))
        return Evidence(features, visibility, statistics, tokens)

    def _take_turn(
        self, stamp_s: float, image: Image, detail: Floats, signature: Floats
    ) -> _Encoded | None:
        """Give the encoder its work, if any is due. Return what counts from this frame."""

        def work(patches: int, overview: bool) -> Callable[[], _Encoded]:  # noqa: FBT001
            self._turn_s = stamp_s
            self._signature = signature if overview else self._signature
            close = [_patch(image, n, detail) for n in islice(self._patch_numbers, patches)]
            whole = _overviews(image) if overview else []
            return lambda: _Encoded(*map(self._encoder.tokens, (close, whole)))

        pending, self._pending = self._pending, None
        finished = pending.result() if pending else None
        if not self._patches:
            return work(self._first_patches, overview=True)()
        sudden = abs(signature - self._signature).max() > SUDDEN_CHANGE
        if sudden and stamp_s - self._restarted_s >= 3 * TURN_S:
            self._patches.clear()
            self._restarted_s = stamp_s
            return work(len(_SPANS_PX), overview=True)()
        if stamp_s - self._turn_s >= TURN_S - 1e-3:
            self._pending = self._thread.submit(work(*next(self._round)))
        return finished


def by_region(grid: Floats) -> Floats:
    """Average a map of any rows and columns over `REGION_GRID`. Return a row for each region."""
    down, across = map(_averaging, grid.shape[:2], REGION_GRID)
    rows = (down @ grid.reshape(len(grid), -1)).reshape(len(down), *grid.shape[1:])
    return np.asarray((across @ rows).reshape(-1, grid.shape[2]))


@lru_cache(maxsize=16)
def _averaging(cells: int, regions: int) -> Floats:
    fine = np.repeat(np.eye(cells, dtype=np.float32), regions, axis=0)
    return np.asarray(fine.reshape(regions, cells, cells).mean(1))


def _summary(output: NetworkOutput) -> Floats:
    """Return the network's own judgement: visibility by size, its spread, and each fault."""
    visible = sigmoid(output.visibility.reshape(-1, output.visibility.shape[2]).T.copy())
    faults = output.faults.reshape(-1, output.faults.shape[2]).T.copy()
    return np.hstack([logit(visible.mean(1)), visible[1].std(), sigmoid(faults.mean(1))])


def _patch(image: Image, number: int, detail: Floats) -> Image:
    """Cut one patch. Successive ones spread over the regions that show detail, at two sizes."""
    regions = np.flatnonzero(detail > 0.5) if detail.mean() > 0.5 else np.arange(len(detail))
    region = regions[int((0.27 + number * _GOLDEN) % 1 * len(regions))]
    span, size = _SPANS_PX[number % len(_SPANS_PX)], np.array(image.shape[:2])
    middle = (np.array(divmod(region, REGION_GRID[1])) + 0.5) * size / REGION_GRID
    top, left = np.minimum(middle - span / 2, size - span).clip(0).astype(int).tolist()
    return image[top : top + span, left : left + span].copy()


def _overviews(image: Image) -> list[Image]:
    """Return the whole picture, small. A wide one comes in two halves, so that each is squarer."""
    halves = 1 + (image.shape[1] > 1.45 * len(image))
    return np.hsplit(shrunk(image, (2 * PATCH_PX * halves, 2 * PATCH_PX)), halves)


def _pooled(tokens: Floats) -> Floats:
    """Return both layers' class token and mean token, in a row for each view."""
    return np.stack([tokens[:, :, 0], tokens[:, :, 1:].mean(2)], 2).reshape(-1, 4 * WIDTH)


def _side_by_side(tokens: Floats) -> Floats:
    side = math.isqrt(tokens.shape[2])
    return np.hstack(list(tokens[:, :, 1:].swapaxes(1, 2).reshape(len(tokens), side, side, -1)))
