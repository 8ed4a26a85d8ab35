"""Map tiles that need no internet: hill shading from the terrain, and a basemap from a file."""

import math
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np
import rasterio
from numpy.typing import NDArray
from rasterio.enums import ColorInterp, Resampling
from rasterio.errors import RasterioError
from rasterio.transform import Affine
from rasterio.vrt import WarpedVRT
from rasterio.warp import transform_bounds

from drone_autonomy.core.errors import InputError
from drone_autonomy.core.geo.earth import metres_a_degree
from drone_autonomy.core.geo.terrain import Terrain
from drone_autonomy.core.types.geometry import LatLon

TILE_PX = 256
SHADED_PX = 128
"""The browser enlarges these to a tile. Shading has no sharp edges."""
MERCATOR = "EPSG:3857"
HALF_WORLD_M = math.pi * 6_378_137
TO_SUN = np.array([-0.5, 0.5, math.sqrt(0.5)])
"""East, north and up: from the north-west at 45 degrees, as on printed maps."""


class MapTile(NamedTuple):
    """A square of the Web Mercator grid. Rows run south."""

    zoom: int
    column: int
    row: int


def hill_shading(terrain: Terrain, tile: MapTile) -> bytes:
    """Give a PNG that darkens the slopes away from the sun, and is clear off the terrain."""
    steps = (np.arange(SHADED_PX) + 0.5) / SHADED_PX
    longitudes = 360 * (tile.column + steps) / 2**tile.zoom - 180
    latitudes = np.degrees(np.arctan(np.sinh(np.pi * (1 - 2 * (tile.row + steps) / 2**tile.zoom))))
    origin = LatLon(float(latitudes[0]), float(longitudes[0]))
    degrees = np.meshgrid(longitudes - origin.longitude_deg, latitudes - origin.latitude_deg)
    points = np.stack(degrees, axis=2) * metres_a_degree(origin.latitude_deg)
    slopes = terrain.slopes(origin, points)
    light = (TO_SUN[2] - slopes @ TO_SUN[:2]) / np.sqrt(1 + np.square(slopes).sum(axis=2))
    bgra = np.zeros((SHADED_PX, SHADED_PX, 4), np.uint8)
    bgra[..., 3] = 200 * (1 - light.clip(0, 1)) ** 1.5 * (terrain.gap_m(origin, points) == 0)
    return _png(bgra)


class Basemap:
    """A map or an aerial photo, as MBTiles or as a GeoTIFF in any projection."""

    def __init__(self, path: Path) -> None:
        self._path = path.resolve()
        # Other drivers follow references to other files, and to servers.
        self._driver = "MBTiles" if path.suffix.lower() == ".mbtiles" else "GTiff"
        try:
            with self._open() as source:
                if not source.crs or source.dtypes[0] != "uint8":
                    raise InputError(f"the basemap {path} is not an 8-bit picture with a position")
                west, _, east, _ = transform_bounds(source.crs, MERCATOR, *source.bounds)
                self._pixel_m = (east - west) / source.width
                self._overviews = source.overviews(1)
                paletted = source.colorinterp[0] is ColorInterp.palette
                self._palette = source.colormap(1) if paletted else {}
        except (OSError, RasterioError) as error:
            raise InputError(
                f"the basemap {path} is not a GeoTIFF, or MBTiles of pictures: {error}"
            ) from None

    def png(self, tile: MapTile) -> bytes:
        side_m = 2 * HALF_WORLD_M / 2**tile.zoom
        west, north = tile.column * side_m - HALF_WORLD_M, HALF_WORLD_M - tile.row * side_m
        transform = Affine(side_m / TILE_PX, 0, west, 0, -side_m / TILE_PX, north)
        level = sum(factor * self._pixel_m <= side_m / TILE_PX for factor in self._overviews) - 1
        with (
            self._open(**({"overview_level": level} if level >= 0 else {})) as source,
            WarpedVRT(
                source,
                crs=MERCATOR,
                transform=transform,
                width=TILE_PX,
                height=TILE_PX,
                resampling=Resampling.nearest if self._palette else Resampling.bilinear,
                add_alpha=ColorInterp.alpha not in source.colorinterp,
            ) as warped,
        ):
            *bands, alpha = warped.read()
        if self._palette:
            colours = [self._palette.get(index, (0, 0, 0))[:3] for index in range(256)]
            bands = list(np.array(colours, np.uint8)[bands[0]].transpose(2, 0, 1))
        red, green, blue = bands[:3] if len(bands) >= 3 else [bands[0]] * 3
        return _png(np.dstack([blue, green, red, alpha]))

    def _open(self, **options: int) -> Any:
        return rasterio.open(self._path, driver=self._driver, **options)


def _png(bgra: NDArray[np.uint8]) -> bytes:
    return cv2.imencode(".png", bgra)[1].tobytes()
