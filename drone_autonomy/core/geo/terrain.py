"""The ground's heights, on a grid of latitude and longitude that needs only NumPy to read."""

import math
import operator
import zipfile
import zlib
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from drone_autonomy.core.errors import InputError
from drone_autonomy.core.geo.camera import Points
from drone_autonomy.core.geo.earth import metres_a_degree, offset_m
from drone_autonomy.core.settings.geo import GeoSettings
from drone_autonomy.core.types.geometry import LatLon

FORMAT_VERSION = 1
Metres = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Terrain:
    """Heights above sea level. Rows run north and columns east, from `south_west`.

    Points are given in metres east and north of any `origin`, in an array of shape (..., 2).
    """

    grid_m: NDArray[np.float32]
    """Voids are filled in from their edges."""
    void_m: NDArray[np.uint16]
    """How far each node is from a measured one: 0 but in a void."""
    south_west: LatLon
    step_deg: tuple[float, float]
    """Between columns, then between rows."""

    @property
    def cell_m(self) -> float:
        return self.step_deg[1] * metres_a_degree(self.south_west.latitude_deg)[1]

    def height_m(self, position: LatLon) -> float | None:
        """Return the ground's height, or None in a void and beyond the edge."""
        height_m = float(self.heights_m(position, np.zeros((1, 2)))[0])
        return None if math.isnan(height_m) else height_m

    def heights_m(self, origin: LatLon, points: Points) -> Metres:
        """Return the ground's heights, with NaN in voids and beyond the edge."""
        return np.where(self.gap_m(origin, points) > 0, np.nan, self.surface_m(origin, points))

    def profile_m(self, start: LatLon, end: LatLon) -> Metres:
        """Return `heights_m` at even steps of under a cell along a line, with both its ends."""
        way = offset_m(start, end)
        steps = math.ceil(2 * math.hypot(*way) / self.cell_m)
        return self.heights_m(start, np.linspace((0, 0), way, steps + 1))

    def surface_m(self, origin: LatLon, points: Points) -> Metres:
        """Return heights everywhere. Where `gap_m` is not 0 they are a guess."""
        rows, columns = self.grid_m.shape
        x, y = self._indices(origin, points)
        # fmin and fmax send a NaN point to the edge, where `gap_m` disowns it.
        x, y = np.fmax(np.fmin(x, columns - 1.000001), 0), np.fmax(np.fmin(y, rows - 1.000001), 0)
        column, row = x.astype(np.intp), y.astype(np.intp)
        node = row * columns + column
        corners = (self.grid_m.ravel()[step:].take(node) for step in (0, 1, columns, columns + 1))
        south_west, south_east, north_west, north_east = corners
        east = (x - column).astype(np.float32)
        south = south_west + (south_east - south_west) * east
        north = north_west + (north_east - north_west) * east
        return np.asarray(south + (north - south) * (y - row))

    def slopes(self, origin: LatLon, points: Points) -> Points:
        """Return the metres that the surface rises in a metre east, then in a metre north."""
        steps = np.array([[1, 0], [0, 1], [-1, 0], [0, -1]]) * self.cell_m / 2
        around = self.surface_m(origin, points[..., None, :] + steps)
        return (around[..., :2] - around[..., 2:]) / self.cell_m

    def gap_m(self, origin: LatLon, points: Points) -> Metres:
        """Return how far each point is from ground whose height was measured."""
        rows, columns = self.grid_m.shape
        x, y = np.rint(np.nan_to_num(self._indices(origin, points), nan=-1e9))
        column, row = x.clip(0, columns - 1), y.clip(0, rows - 1)
        beyond_m = np.hypot(x - column, y - row) * self.cell_m
        return np.asarray(beyond_m + self.void_m[row.astype(np.intp), column.astype(np.intp)])

    def save(self, path: Path) -> None:
        with path.open("wb") as file:
            np.savez_compressed(
                file,
                format_version=FORMAT_VERSION,
                grid_m=self.grid_m,
                void_m=self.void_m,
                south_west=self.south_west,
                step_deg=self.step_deg,
            )

    def _indices(self, origin: LatLon, points: Points) -> tuple[Metres, Metres]:
        east_m, north_m = map(operator.mul, metres_a_degree(origin.latitude_deg), self.step_deg)
        corner = offset_m(origin, self.south_west)
        return (points[..., 0] - corner[0]) / east_m, (points[..., 1] - corner[1]) / north_m


def terrain_of(settings: GeoSettings) -> Terrain | None:
    """Return the terrain that the settings name. Its file is read once."""
    return _loaded(Path(settings.terrain).expanduser()) if settings.terrain else None


def read_terrain(name: Path) -> Terrain:
    """Read what `Terrain.save` wrote."""
    try:
        with name.open("rb") as file, np.lib.npyio.NpzFile(file) as stored:
            if stored["format_version"] != FORMAT_VERSION:
                raise InputError(f"the terrain {name} is of another version: prepare it again")
            south_west, step_deg = stored["south_west"].tolist(), stored["step_deg"].tolist()
            return Terrain(stored["grid_m"], stored["void_m"], LatLon(*south_west), tuple(step_deg))
    except OSError as error:
        raise InputError(f"cannot read the terrain {name}: {error.strerror}") from None
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError):
        raise InputError(
            f"{name} is not a terrain grid, or is damaged: make one with "
            "`drone-autonomy terrain FILE.tif --out terrain.npz`"
        ) from None


_loaded = lru_cache(maxsize=2)(read_terrain)
