"""The parts into which a team has divided its search area."""

from dataclasses import dataclass

import shapely

from drone_autonomy.core.geo.earth import offset_m
from drone_autonomy.core.types.geometry import LatLon


@dataclass(frozen=True)
class Segment:
    """A named piece of ground. Each polygon is its outline and then its holes."""

    name: str
    polygons: list[list[list[LatLon]]]

    @property
    def corner(self) -> LatLon:
        return self.polygons[0][0][0]

    @property
    def area_m2(self) -> float:
        return float(self.shape(self.corner).area)

    def shape(self, origin: LatLon) -> shapely.Geometry:
        """Give it in metres east and north. An outline that crosses itself is mended."""
        parts = []
        for polygon in self.polygons:
            outline, *holes = (
                shapely.make_valid(shapely.Polygon([offset_m(origin, each) for each in ring]))
                for ring in polygon
            )
            parts.append(outline.buffer(0) - shapely.union_all(holes).buffer(0))
        return shapely.union_all(parts)
