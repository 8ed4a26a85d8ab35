"""How the scene moved across the picture since the last frame."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from drone_autonomy.core.geo.camera import Points
from drone_autonomy.core.geo.earth import offset_m
from drone_autonomy.core.geo.view import View
from drone_autonomy.core.tracking.pictures import shrunk
from drone_autonomy.core.types.frames import Image

Warp = NDArray[np.float64]
"""An affine map of pixels, 3 by 3."""

FLOW_SIZE = (240, 144)
WINDOW_PX = 15
MIN_AGREEING = 7
# Errors, as shares of the picture's width and of the distance moved. The second stands for
# perspective, which an affine map leaves out.
FLOW_ERROR = (0.0005, 0.05)
TELEMETRY_ERROR = (0.003, 0.1)
_GRID = np.mgrid[15:240:30, 16:144:28].reshape(2, -1).T.astype(np.float32)


@dataclass(frozen=True, eq=False)
class Motion:
    """Takes pixels of the last frame to pixels of this one."""

    warp: Warp
    pan_px: tuple[float, float]
    """How far the middle of the scene moved."""
    sigma_px: float
    sure: bool
    """The picture itself showed it, and telemetry does not contradict it."""
    known: bool = True
    """If not, the warp is only the change in the picture's size."""

    def apply(self, points: Points) -> Points:
        return points @ self.warp[:2, :2].T + self.warp[:2, 2]


@dataclass(frozen=True, eq=False)
class _Texture:
    """A frame's texture, small and without its brightness, so exposure changes do no harm."""

    texture: Image
    to_source: Warp
    view: View | None


class CameraMotion:
    """Optical flow where the scene has lasting texture, and telemetry where it has none."""

    def __init__(self) -> None:
        self._last: _Texture | None = None
        self._last_flow: Warp | None = np.eye(3)

    def update(self, image: Image, view: View | None) -> Motion:
        now = _texture_of(image, view)
        before, self._last = self._last or now, now
        told = _from_telemetry(before, now)
        flows = (
            _flow(before.texture, now.texture, each) for each in self._guesses(told, before, now)
        )
        self._last_flow = flow = next((each for each in flows if each is not None), None)
        if flow is not None:
            # Flow can lock on to falling snow, or to drops on the lens.
            sure = told is None or _travel(flow - told + np.eye(3)) < 2 + 0.3 * _travel(told)
            return _in_source(flow, before, now, FLOW_ERROR, sure=sure)
        if told is not None:
            return _in_source(told, before, now, TELEMETRY_ERROR, sure=False)
        resized = now.to_source @ np.linalg.inv(before.to_source)
        return Motion(resized, (0.0, 0.0), 0.0, sure=False, known=False)

    def _guesses(self, told: Warp | None, before: _Texture, now: _Texture) -> Iterator[Warp]:
        """Yield starting points for the flow, the cheapest first."""
        yield from (each for each in (told, self._last_flow) if each is not None)
        yield _by_correlation(before.texture, now.texture)


def _texture_of(image: Image, view: View | None) -> _Texture:
    width, height = FLOW_SIZE
    small = cv2.cvtColor(shrunk(image, FLOW_SIZE), cv2.COLOR_BGR2GRAY)
    texture = cv2.addWeighted(small, 2, cv2.blur(small, (25, 25)), -2, 128)
    to_source = np.diag([image.shape[1] / width, image.shape[0] / height, 1])
    return _Texture(np.asarray(texture, np.uint8), to_source, view)


def _flow(before: Image, now: Image, guess: Warp) -> Warp | None:
    """Refine `guess` by following a grid of patches. None if too few of them agree."""
    aligned = cv2.warpAffine(before, guess[:2], FLOW_SIZE, borderValue=(128,))
    window = (WINDOW_PX, WINDOW_PX)
    ends, found, mismatch = cv2.calcOpticalFlowPyrLK(
        aligned, now, _GRID, _GRID.copy(), winSize=window, maxLevel=2, criteria=(3, 8, 0.05)
    )
    # Flow always finds something in noise and ripples, so the patch must also look the same.
    contrast = cv2.blur(cv2.absdiff(aligned, np.full_like(aligned, 128)), window)
    columns, rows = _GRID.astype(int).T
    alike = np.where(found, mismatch, np.inf).ravel() < 0.6 * contrast[rows, columns]
    if alike.sum() < MIN_AGREEING:
        return None
    # Patches along one bank say nothing of shear across it.
    spread = _GRID[alike].std(axis=0).min() > 25 and alike.sum() >= 2 * MIN_AGREEING
    fit = cv2.estimateAffine2D if spread else cv2.estimateAffinePartial2D
    rest, agreeing = fit(_GRID[alike], ends[alike], ransacReprojThreshold=1.0, maxIters=50)
    if rest is None or agreeing.sum() < max(MIN_AGREEING, 0.4 * alike.sum()):
        return None
    return _plausible(np.vstack([rest, [0, 0, 1]]) @ guess)


def _by_correlation(before: Image, now: Image) -> Warp:
    """Find a pan of any size, roughly."""
    coarse = [np.subtract(cv2.pyrDown(each), 128, dtype=np.float32) for each in (before, now)]
    (across, down), clarity = cv2.phaseCorrelate(coarse[0], coarse[1])
    if not clarity > 0.1:
        return np.eye(3)
    return np.array([[1, 0, 2 * across], [0, 1, 2 * down], [0, 0, 1]])


def _from_telemetry(before: _Texture, now: _Texture) -> Warp | None:
    """Follow the ground under the grid from one pose to the next."""
    if before.view is None or now.view is None:
        return None
    ground = before.view.to_ground(_GRID * before.to_source.diagonal()[:2], 10.0)
    ground += offset_m(now.view.position, before.view.position)
    ends = now.view.to_pixels(ground) / now.to_source.diagonal()[:2]
    real = np.isfinite(ends[:, 0])
    if real.sum() < 2 * MIN_AGREEING:
        return None
    starts = np.column_stack([_GRID, np.ones(len(_GRID))])[real]
    return _plausible(np.vstack([np.linalg.lstsq(starts, ends[real], rcond=None)[0].T, [0, 0, 1]]))


def _plausible(warp: Warp) -> Warp | None:
    return warp if 0.2 < np.linalg.det(warp) < 5 else None


def _steps(warp: Warp) -> Points:
    return np.asarray(_GRID @ (warp[:2, :2] - np.eye(2)).T + warp[:2, 2])


def _travel(warp: Warp) -> float:
    """Return how far the grid moves on average, in the texture's pixels."""
    return float(np.linalg.norm(_steps(warp), axis=1).mean())


def _in_source(
    warp: Warp, before: _Texture, now: _Texture, error: tuple[float, float], *, sure: bool
) -> Motion:
    scale = now.to_source.diagonal()[:2]
    sigma_px = float(scale[0]) * (error[0] * FLOW_SIZE[0] + error[1] * _travel(warp))
    across, down = (_steps(warp).mean(axis=0) * scale).tolist()
    in_source = now.to_source @ warp @ np.linalg.inv(before.to_source)
    return Motion(in_source, (across, down), sigma_px, sure)
