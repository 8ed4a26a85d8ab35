"""From the search map's cells to shapes: bands of probability, segments and gaps."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
import shapely

from drone_autonomy.core.geo.earth import moved
from drone_autonomy.core.types.geometry import LatLon
from drone_autonomy.ground.search_map.lanes import lanes_across
from drone_autonomy.ground.search_map.patch import Patch, areas_of, polygons_of
from drone_autonomy.ground.search_map.segments import Segment
from drone_autonomy.ground.search_map.survey import (
    BAND_EDGES,
    Gap,
    ProbabilityBand,
    SegmentCover,
    Survey,
)

if TYPE_CHECKING:
    from drone_autonomy.ground.search_map.grid import SearchMap

NOT_FLOWN, BETWEEN_LANES, TOO_HIGH = "not flown", "between lanes", "too high"
WIDEST_SLIVER_M = 40.0
"""Without segments, unseen ground between lanes counts as a gap up to this width."""
LEAST_GAP_CELLS = 3
LANE_OVERLAP = 0.2
LEAST_HEIGHT_M, USUAL_HEIGHT_M, MOST_HEIGHT_M = 20.0, 40.0, 120.0
LOWER_SHARE = 0.6
"""Ground that was flown too high is flown again at this share of that height."""
NEARBY_M = 1000.0


def trace(search_map: "SearchMap", segments: Sequence[Segment] = ()) -> Survey:
    """Trace the map as it stands. With segments, the gaps are all the unsearched ground in them."""
    unplaced = ", ".join(f"{count} ({why})" for why, count in search_map.unplaced.most_common())
    origin = search_map.origin or next((segment.corner for segment in segments), None)
    if origin is None:
        return Survey(unplaced=unplaced)
    tracer = _Tracer(search_map, origin)
    covers, gaps = [], list[Gap]()
    for segment in segments:
        shape = segment.shape(origin)
        unsearched = tracer.unsearched(shape)
        covers.append(tracer.cover(segment, shape, unsearched.area))
        gaps += tracer.gaps(unsearched, shape.area, segment.name)
    if not segments:
        shape = tracer.overflown()
        gaps += tracer.gaps(tracer.unsearched(shape), shape.area)
    empty = (ProbabilityBand(low, high, 0.0, []) for low, high in pairwise(BAND_EDGES))
    bands = zip(empty, *(patch.bands for patch in tracer.patches), strict=True)
    return Survey(
        origin=origin,
        bands=tuple(map(_joined, bands)),
        gaps=tuple(sorted(gaps, key=lambda gap: -gap.area_m2)),
        paths=search_map.paths,
        searched_m2=sum(patch.searched_shape.area for patch in tracer.patches),
        unplaced=unplaced,
        segments=tuple(covers),
    )


class _Tracer:
    def __init__(self, search_map: "SearchMap", origin: LatLon) -> None:
        self._origin, self._cell_m = origin, search_map.cell_m
        self.patches = search_map.patches()
        self._index = shapely.STRtree([patch.outline for patch in self.patches])
        flown = search_map.flown[:: len(search_map.flown) // 2000 + 1]
        rows = [(*each.below, each.height_agl_m, each.swath_m) for each in flown]
        self._flown = np.array(rows).reshape(-1, 4)

    def overflown(self) -> shapely.Geometry:
        """Leave out the far edge of an oblique view, which would widen the search each flight."""
        near = shapely.union_all([patch.overflown_shape for patch in self.patches])
        margin_m = WIDEST_SLIVER_M / 2 + 0.01
        closed = near.buffer(margin_m, quad_segs=4).buffer(-margin_m, quad_segs=4)
        # Closing also rounds each step of a slanting edge, and those slivers are no gaps.
        slivers = (closed - near).buffer(-0.45 * self._cell_m, join_style="mitre")
        return near | slivers.buffer(0.5 * self._cell_m, join_style="mitre") & closed

    def unsearched(self, scope: shapely.Geometry) -> shapely.Geometry:
        searched = shapely.union_all([patch.searched_shape for patch in self._touching(scope)])
        return shapely.MultiPolygon(areas_of(scope - searched))

    def cover(self, segment: Segment, shape: shapely.Geometry, left_m2: float) -> SegmentCover:
        area_m2, probability = segment.area_m2, self._probability(shape)
        searched_m2 = max(round(1 - left_m2 / shape.area, 9), 0.0) * area_m2
        return SegmentCover(segment.name, area_m2, searched_m2, probability, polygons_of(shape))

    def gaps(self, unsearched: shapely.Geometry, scope_m2: float, segment: str = "") -> list[Gap]:
        woods = shapely.union_all([patch.on_foot_shape for patch in self._touching(unsearched)])
        least_m2 = min(LEAST_GAP_CELLS * self._cell_m**2, scope_m2 / 2) - 1e-6
        return [
            self._gap(part, segment, on_foot=on_foot)
            for on_foot, shape in ((False, unsearched - woods), (True, unsearched & woods))
            for part in areas_of(shape)
            if part.area >= least_m2
        ]

    def _gap(self, shape: shapely.Polygon, segment: str, *, on_foot: bool) -> Gap:
        areas_m2 = defaultdict[str, float](float)
        for patch in self._touching(shape):
            inside = patch.cells_in(shape)
            counts = np.bincount(patch.cause[inside][patch.overflown[inside] | on_foot])
            for cause, count in zip(patch.causes, counts.tolist(), strict=False):
                areas_m2[cause] += count * self._cell_m**2
        areas_m2[NOT_FLOWN if segment else BETWEEN_LANES] += max(
            shape.area - sum(areas_m2.values()), 0
        )
        total_m2 = sum(areas_m2.values())
        shares = sorted(((c, a / total_m2) for c, a in areas_m2.items()), key=lambda e: -e[1])
        centre = shape.centroid if shape.centroid.within(shape) else shape.representative_point()
        height_m, swath_m = self._flight_over(centre, lower=shares[0][0] == TOO_HIGH)
        return Gap(
            cause=shares[0][0],
            centre=moved(self._origin, centre.x, centre.y),
            area_m2=shape.area,
            probability=self._probability(shape),
            polygon=polygons_of(shape)[0],
            lanes=() if on_foot else lanes_across(shape, swath_m * (1 - LANE_OVERLAP)),
            height_agl_m=height_m,
            segment=segment,
            causes=tuple(each for each in shares if each[1] >= 0.05),
        )

    def _flight_over(self, spot: shapely.Point, *, lower: bool) -> tuple[float, float]:
        """Give a height and a swath: those of the nearest flying, or cautious ones."""
        if not len(self._flown):
            return USUAL_HEIGHT_M, USUAL_HEIGHT_M
        range_m = np.hypot(self._flown[:, 0] - spot.x, self._flown[:, 1] - spot.y)
        _, _, heights_m, swaths_m = self._flown[range_m <= range_m.min() + NEARBY_M].T
        flown_m = float(np.median(heights_m)) * (LOWER_SHARE if lower else 1)
        height_m = round(min(max(flown_m, LEAST_HEIGHT_M), MOST_HEIGHT_M))
        return height_m, max(height_m * float(np.median(swaths_m / heights_m)), self._cell_m)

    def _probability(self, shape: shapely.Geometry) -> float:
        found = [patch.probability[patch.cells_in(shape)] for patch in self._touching(shape)]
        cells = max(sum(map(len, found)), shape.area / self._cell_m**2)
        return float(sum(each.sum() for each in found) / cells)

    def _touching(self, shape: shapely.Geometry) -> list[Patch]:
        shapely.prepare(shape)
        return [self.patches[index] for index in sorted(self._index.query(shape))]


def _joined(bands: Sequence[ProbabilityBand]) -> ProbabilityBand:
    """Make one of each patch's share of a band. Its polygons end at the patches' edges."""
    polygons = [polygon for band in bands for polygon in band.polygons]
    return bands[0]._replace(area_m2=sum(band.area_m2 for band in bands), polygons=polygons)
