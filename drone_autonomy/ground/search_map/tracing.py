"""From the search map's cells to shapes: bands of probability, segments and gaps."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
import shapely
from numpy.typing import NDArray
from shapely.geometry.polygon import orient

from drone_autonomy.core.geo.earth import moved
from drone_autonomy.core.types.geometry import LatLon
from drone_autonomy.ground.search_map.segments import Segment
from drone_autonomy.ground.search_map.survey import (
    BAND_EDGES,
    Gap,
    Point,
    Polygon,
    ProbabilityBand,
    SegmentCover,
    Survey,
)

if TYPE_CHECKING:
    from drone_autonomy.ground.search_map.grid import Patch, SearchMap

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
        covers.append(tracer.cover(segment, shape))
        gaps += tracer.gaps(shape, segment.name)
    if not segments:
        gaps += tracer.gaps(tracer.overflown())
    return Survey(
        origin=origin,
        bands=tuple(tracer.band(low, high) for low, high in pairwise(BAND_EDGES)),
        gaps=tuple(sorted(gaps, key=lambda gap: -gap.area_m2)),
        paths=search_map.paths,
        searched_m2=tracer.searched.area,
        unplaced=unplaced,
        segments=tuple(covers),
    )


def polygons_of(shape: shapely.Geometry) -> list[Polygon]:
    """Give a shape's polygons, wound as GeoJSON asks, without any lines and points it holds."""
    parts = (orient(part) for part in _areas(shape))
    return [[list(ring.coords) for ring in (part.exterior, *part.interiors)] for part in parts]


def lanes_across(shape: shapely.Polygon, swath_m: float) -> tuple[tuple[Point, Point], ...]:
    """Cover a shape with lines along its longest direction. Each breaks off at a hole or a bay."""
    corners = shapely.get_coordinates(shape.convex_hull)
    sides = np.diff(corners, axis=0)
    sides /= np.linalg.norm(sides, axis=1, keepdims=True)
    normals = sides[:, ::-1] * (-1, 1)
    narrowest = np.ptp(corners @ normals.T, axis=0).argmin()
    axes = np.array([sides[narrowest], normals[narrowest]])
    turned = shapely.transform(shape, lambda points: points @ axes.T).buffer(0)
    start, low, end, high = turned.bounds
    lanes = []
    for near, far in pairwise(np.linspace(low, high, math.ceil((high - low) / swath_m) + 1)):
        spans: list[list[float]] = []
        strip = turned & shapely.box(start - 1, near, end + 1, far)
        for first, _, last, _ in sorted(part.bounds for part in _areas(strip)):
            if spans and first < spans[-1][1] + swath_m:  # too short a break to fly elsewhere
                spans[-1][1] = max(spans[-1][1], last)
            else:
                spans.append([first, last])
        for span in spans:
            one, other = (np.column_stack([span, [(near + far) / 2] * 2]) @ axes).tolist()
            lanes.append(((one[0], one[1]), (other[0], other[1])))
    return tuple(lanes)


class _Tracer:
    def __init__(self, search_map: "SearchMap", origin: LatLon) -> None:
        self._origin, self._cell_m = origin, search_map.cell_m
        self._patches = list(search_map.patches())
        rows = [(*each.below, each.height_agl_m, each.swath_m) for each in search_map.flown]
        self._flown = np.array(rows[:: len(rows) // 2000 + 1]).reshape(-1, 4)
        least = search_map.searched_probability
        self.searched = self._shape(lambda patch: patch.looked & (patch.probability >= least))
        self._on_foot = self._shape(lambda patch: patch.looked & patch.on_foot)

    def band(self, low: float, high: float) -> ProbabilityBand:
        shape = self._shape(lambda p: p.looked & (p.probability >= low) & (p.probability < high))
        return ProbabilityBand(low, high, shape.area, polygons_of(shape))

    def overflown(self) -> shapely.Geometry:
        """Leave out the far edge of an oblique view, which would widen the search each flight."""
        near, margin_m = self._shape(lambda patch: patch.overflown), WIDEST_SLIVER_M / 2 + 0.01
        closed = near.buffer(margin_m, quad_segs=4).buffer(-margin_m, quad_segs=4)
        # Closing also rounds each step of a slanting edge, and those slivers are no gaps.
        slivers = (closed - near).buffer(-0.45 * self._cell_m, join_style="mitre")
        return near | slivers.buffer(0.5 * self._cell_m, join_style="mitre") & closed

    def cover(self, segment: Segment, shape: shapely.Geometry) -> SegmentCover:
        share, area_m2 = (shape & self.searched).area / shape.area, segment.area_m2
        probability = self._probability(shape)
        return SegmentCover(segment.name, area_m2, share * area_m2, probability, polygons_of(shape))

    def gaps(self, scope: shapely.Geometry, segment: str = "") -> Iterator[Gap]:
        wanting = shapely.MultiPolygon(_areas(scope - self.searched))
        for on_foot, shape in ((False, wanting - self._on_foot), (True, wanting & self._on_foot)):
            for part in _areas(shape):
                if part.area >= min(LEAST_GAP_CELLS * self._cell_m**2, scope.area / 2) - 1e-6:
                    yield self._gap(part, segment, on_foot=on_foot)

    def _gap(self, shape: shapely.Polygon, segment: str, *, on_foot: bool) -> Gap:
        areas_m2 = defaultdict[str, float](float)
        for patch, inside in self._cells_in(shape):
            counts = np.bincount(patch.cause[inside & (patch.overflown | on_foot)])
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
        found = [patch.probability[inside] for patch, inside in self._cells_in(shape)]
        cells = max(sum(map(len, found)), shape.area / self._cell_m**2)
        return float(sum(each.sum() for each in found) / cells)

    def _cells_in(self, shape: shapely.Geometry) -> Iterator[tuple["Patch", NDArray[np.bool_]]]:
        """Yield each patch that a shape touches, and which cells' centres lie in the shape."""
        shapely.prepare(shape)
        bounds = np.reshape(shape.bounds, (2, 2))
        for patch in self._patches:
            spans = np.ceil((bounds - patch.corner) / self._cell_m - 0.5).astype(int)
            (left, bottom), (right, top) = spans.clip(0, patch.looked.shape[::-1]).tolist()
            if left < right and bottom < top:
                north, east = (np.mgrid[bottom:top, left:right] + 0.5) * self._cell_m
                inside = np.zeros_like(patch.looked)
                inside[bottom:top, left:right] = shapely.contains_xy(
                    shape, east + patch.corner[0], north + patch.corner[1]
                )
                yield patch, inside

    def _shape(self, mask_of: Callable[["Patch"], NDArray[np.bool_]]) -> shapely.Geometry:
        """Join the chosen cells of all patches: each row's runs, in whole cells so none leak."""
        runs = [np.empty((4, 0))]
        for patch in self._patches:
            rows, edges = np.nonzero(np.diff(mask_of(patch), prepend=False, append=False))
            corner = np.round(np.divide(patch.corner * 2, self._cell_m))[:, None]
            runs.append(np.array([edges[::2], rows[::2], edges[1::2], rows[::2] + 1]) + corner)
        joined = shapely.MultiPolygon(_areas(shapely.union_all(shapely.box(*np.hstack(runs)))))
        return shapely.transform(joined.simplify(0), lambda cells: cells * self._cell_m)


def _areas(shape: shapely.Geometry) -> list[shapely.Polygon]:
    return [part for part in shapely.get_parts(shapely.get_parts(shape)) if part.area > 0]
