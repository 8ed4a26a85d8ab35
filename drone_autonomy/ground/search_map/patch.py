"""One tile of the search map as it stood at one moment, and its cells as shapes."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
import shapely
from numpy.typing import NDArray
from shapely.geometry.polygon import orient

from drone_autonomy.core.types.arrays import Floats
from drone_autonomy.ground.search_map.survey import BAND_EDGES, Point, Polygon, ProbabilityBand

Mask = NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class Patch:
    """A rectangle of cells. Rows run north and columns east from `corner`.

    It keeps its shapes, so that only the tiles that a new look touches are traced again.
    """

    corner: Point
    cell_m: float
    probability: Floats
    looked: Mask
    searched: Mask
    overflown: Mask
    """In view from near enough to be searched."""
    on_foot: Mask
    """Under trees, where flying again would not help."""
    cause: NDArray[np.uint8]
    """Why each cell is not searched, if it is not: an index into `causes`."""
    causes: list[str]

    @cached_property
    def outline(self) -> shapely.Polygon:
        size_m = np.multiply(self.looked.shape[::-1], self.cell_m)
        return shapely.box(*self.corner, *(size_m + self.corner))

    @cached_property
    def bands(self) -> list[ProbabilityBand]:
        bands = []
        for low, high in pairwise(BAND_EDGES):
            shape = self._shape(self.looked & (self.probability >= low) & (self.probability < high))
            bands.append(ProbabilityBand(low, high, shape.area, polygons_of(shape)))
        return bands

    @cached_property
    def searched_shape(self) -> shapely.Geometry:
        return self._shape(self.searched)

    @cached_property
    def overflown_shape(self) -> shapely.Geometry:
        return self._shape(self.overflown)

    @cached_property
    def on_foot_shape(self) -> shapely.Geometry:
        return self._shape(self.on_foot)

    def cells_in(self, shape: shapely.Geometry) -> tuple[NDArray[np.intp], ...]:
        """Give the rows and columns of the cells whose centres lie in a shape."""
        spans = np.ceil((np.reshape(shape.bounds, (2, 2)) - self.corner) / self.cell_m - 0.5)
        (left, bottom), (right, top) = spans.clip(0, self.looked.shape[::-1]).astype(int).tolist()
        cells = np.mgrid[bottom:top, left:right].reshape(2, -1)
        north, east = (cells + 0.5) * self.cell_m
        inside = shapely.contains_xy(shape, east + self.corner[0], north + self.corner[1])
        return tuple(cells[:, inside])

    def _shape(self, chosen: Mask) -> shapely.Geometry:
        """Join each row's runs of chosen cells. It is done in whole cells, so that none leak."""
        rows, edges = np.nonzero(np.diff(chosen, prepend=False, append=False))
        corner = np.round(np.divide(self.corner * 2, self.cell_m))[:, None]
        runs = np.array([edges[::2], rows[::2], edges[1::2], rows[::2] + 1]) + corner
        joined = shapely.MultiPolygon(areas_of(shapely.union_all(shapely.box(*runs))))
        straight = joined.simplify(0, preserve_topology=False)
        return shapely.transform(straight, lambda cells: cells * self.cell_m)


def areas_of(shape: shapely.Geometry) -> list[shapely.Polygon]:
    """Give a shape's polygons, without any lines and points that it holds."""
    parts = shapely.get_parts(shapely.get_parts(shape))
    return list(parts[shapely.area(parts) > 0])


def polygons_of(shape: shapely.Geometry) -> list[Polygon]:
    """Give a shape's polygons as rings of points, wound as GeoJSON asks."""
    parts = (orient(part) for part in areas_of(shape))
    return [[list(ring.coords) for ring in (part.exterior, *part.interiors)] for part in parts]
