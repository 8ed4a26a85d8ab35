"""What each region of a frame shows of the ground, whatever the scene model makes of the frame."""

from dataclasses import dataclass

import numpy as np

from drone_autonomy.core.geo.projection import resolutions_m
from drone_autonomy.core.geo.view import View, view_of
from drone_autonomy.core.reliability import reasons
from drone_autonomy.core.reliability.evidence import Evidence
from drone_autonomy.core.reliability.pixels import detail_shown, has_colour, region_middles
from drone_autonomy.core.reliability.taggers import GroundCover
from drone_autonomy.core.reliability.two_views import TwoViews
from drone_autonomy.core.settings.geo import GeoSettings
from drone_autonomy.core.tracking.motion import Motion
from drone_autonomy.core.types.arrays import Floats
from drone_autonomy.core.types.frames import Frame

BLINDING_SHARES = {
    reasons.ON_THE_LENS: (0.3, 0.6),
    reasons.UNSTEADY: (0.3, 0.6),
    reasons.FEATURELESS: (0.5, 0.9),
}
"""Each way to lose a region, and the shares lost at which a frame may be blind, and surely is."""
RIPPLE = 0.5
"""Water never quite repeats, so over water only this much is held against a region."""


@dataclass(frozen=True)
class Regions:
    """A value for each region."""

    lost: dict[str, Floats]
    """By cause, from 0 to 1."""
    resolution_m: Floats | None
    """The metres that a pixel spans, NaN where there is no ground. None if telemetry is lacking."""
    canopy: Floats
    water: Floats

    @property
    def shown(self) -> Floats:
        return np.asarray(1 - np.max(list(self.lost.values()), 0))

    def doubts(self, weights: Floats) -> dict[str, float]:
        """Return the chance that each cause blinds the frame, counting regions by weight."""
        return {
            cause: float(np.interp(lost @ weights, BLINDING_SHARES[cause], (0, 1)))
            for cause, lost in self.lost.items()
        }


class RegionMonitor:
    """Watches one run of frames."""

    def __init__(self, settings: GeoSettings) -> None:
        self._settings = settings
        self._views, self._cover = TwoViews(), GroundCover()

    def update(self, frame: Frame, evidence: Evidence, motion: Motion | None) -> Regions:
        size = frame.image.shape[1], len(frame.image)
        self._cover.update(evidence, motion, size)
        if motion is not None:
            view = view_of(frame.camera, frame.pose, *size, self._settings)
            placed = view if isinstance(view, View) else None
            self._views.update(frame.stamp_s, frame.image, motion, placed)
        water, pixels = self._cover.water, evidence.statistics
        lost: dict[str, Floats] = {
            reasons.ON_THE_LENS: self._views.stuck,
            reasons.UNSTEADY: self._views.unrepeated * (1 - (1 - RIPPLE) * water),
            # Calm water has no detail to show. Anything else may be a landing leg or a black bar.
            reasons.FEATURELESS: (1 - detail_shown(pixels)) * (1 - water * has_colour(pixels)),
        }
        resolution_m = resolutions_m(frame, region_middles(*size), self._settings)
        return Regions(lost, resolution_m, self._cover.canopy, water)
