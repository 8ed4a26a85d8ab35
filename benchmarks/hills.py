"""Made-up ground as a formula, a GeoTIFF of it, and the true end of a ray, by other code."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pyproj
import rasterio
from rasterio.transform import Affine

from drone_autonomy.core.geo.earth import metres_a_degree
from drone_autonomy.core.settings.geo import GeoSettings
from drone_autonomy.core.types.geometry import LatLon
from drone_autonomy.ground.terrain import prepare_terrain

HOME = LatLon(47.25, 11.5)
Ground = Callable[[Any, Any], Any]
"""Heights, from metres east and north of `HOME`."""


def level(east_m: Any, north_m: Any) -> Any:
    return 700.0 + 0 * (east_m + north_m)


def slope(east_m: Any, north_m: Any) -> Any:
    """Rises northward at 30 degrees."""
    return level(east_m, north_m) + north_m * np.tan(np.radians(30))


def ridges(east_m: Any, north_m: Any) -> Any:
    """Sharp ridges 60 m high and 310 m apart, with flanks of up to 40 degrees."""
    winding = north_m + 40 * np.sin(east_m / 130)
    return 760.0 - 60 * np.abs(np.sin(winding / 100)) + 20 * np.sin(east_m / 70)


def write_geotiff(
    path: Path,
    ground: Ground,
    crs: str = "EPSG:32632",
    cell: float = 10.0,
    cells: int = 200,
    home: LatLon = HOME,
    **profile: Any,
) -> Path:
    """Write `ground` around `home`. `cell` is in the unit of `crs`."""
    to_map = pyproj.Transformer.from_crs("EPSG:4326", crs, always_xy=True)
    x, y = to_map.transform(*home[::-1])
    steps = (np.arange(cells) + 0.5 - cells / 2) * cell
    lon, lat = to_map.transform(*np.meshgrid(x + steps, y - steps), direction="INVERSE")
    east, north = metres_a_degree(home[0])
    heights = ground(((lon - home[1] + 180) % 360 - 180) * east, (lat - home[0]) * north)
    corner = Affine(cell, 0, x - cells * cell / 2, 0, -cell, y + cells * cell / 2)
    profile = {"dtype": "float32", "crs": crs, "transform": corner, "count": 1} | profile
    with rasterio.open(path, "w", "GTiff", cells, cells, **profile) as file:
        file.write(heights.astype(profile["dtype"]), 1)
    return path


def settings_over(ground: Ground, folder: Path, cells: int = 200) -> GeoSettings:
    path = folder / f"{ground.__name__}.npz"
    prepare_terrain(write_geotiff(path.with_suffix(".tif"), ground, cells=cells)).save(path)
    return GeoSettings(terrain=str(path))


def true_end(ground: Ground, start: Any, ray: Any) -> Any:
    """Return the metres east and north where a ray first goes underground, or None."""
    points = np.add(start, np.arange(0, 600, 0.1)[:, None] * ray / np.linalg.norm(ray))
    under = points[:, 2] <= ground(points[:, 0], points[:, 1])
    return points[under.argmax(), :2] if under.any() else None
