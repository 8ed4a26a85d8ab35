"""From a GeoTIFF of heights, in any projection, to the grid that places are found on."""

import math
import warnings
import zipfile
from itertools import product
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import pyproj
import rasterio
from numpy.typing import NDArray
from rasterio.errors import NotGeoreferencedWarning, RasterioError
from rasterio.fill import fillnodata
from rasterio.transform import Affine, rowcol
from rasterio.warp import Resampling, reproject
from rasterio.windows import Window

from drone_autonomy.core.errors import InputError
from drone_autonomy.core.geo.earth import metres_a_degree, moved, offset_m
from drone_autonomy.core.geo.terrain import Terrain, read_terrain
from drone_autonomy.core.types.geometry import LatLon

FINEST_CELL_M = 4.0
MOST_CELLS = 16_000_000
"""A whole one-degree tile of 30 m cells fits."""
COARSEST_CELL_M = 100.0
LOWEST_M, HIGHEST_M = -450.0, 8900.0
"""Beyond these, a value marks a void, as -9999 does in a file that fails to say so."""
FILLED_CELLS = 50
METRES_A_UNIT = {"m": 1.0, "metre": 1.0, "meter": 1.0, "ft": 0.3048, "foot": 0.3048, "feet": 0.3048}


def prepare_terrain(
    file: Path, around: LatLon | None = None, radius_m: float = 10_000.0, unit: str = ""
) -> Terrain:
    """Read a GeoTIFF, or a grid that is prepared already.

    `around` keeps only the ground within `radius_m`. `unit` is that of its heights: m or ft.
    """
    if zipfile.is_zipfile(file):
        return read_terrain(file)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", NotGeoreferencedWarning)
            # Other drivers follow references to other files, and to servers.
            source = rasterio.open(file.resolve(strict=True), driver="GTiff")
        with source:
            return _resampled(source, file, around, radius_m, unit)
    except OSError as error:
        why = error.strerror or "it is not a GeoTIFF, or it is damaged"
        raise InputError(f"cannot read the terrain {file}: {why}") from None
    except (RasterioError, pyproj.exceptions.ProjError) as error:
        raise InputError(f"cannot read the terrain {file}: {error}") from None


def _resampled(
    source: Any, file: Path, around: LatLon | None, radius_m: float, unit: str
) -> Terrain:
    west, south, east, north = _bounds_deg(source, file)
    if source.count > 2 or source.dtypes[0] == "uint8":
        raise InputError(f"{file} is a picture, such as a hillshade, and holds no heights")
    metres_a_unit = _metres_a_unit(source, file, unit)
    middle = LatLon((south + north) / 2, west + (east - west) % 360 / 2)
    half_m = np.array([(east - west) % 360, north - south]) / 2 * metres_a_degree(middle[0])
    own_cell_m = math.sqrt(4 * half_m.prod() / source.width / source.height)
    low_m, high_m = -half_m, half_m
    if around:
        centre_m = np.array(offset_m(middle, around))
        low_m, high_m = low_m.clip(centre_m - radius_m), high_m.clip(None, centre_m + radius_m)
    if (high_m - low_m).min() < 2 * own_cell_m:
        raise InputError(
            f"{file} has no ground there: it lies around {middle[0]:.4f},{middle[1]:.4f}"
        )
    cell_m = max(own_cell_m, FINEST_CELL_M, math.sqrt((high_m - low_m).prod() / MOST_CELLS))
    if cell_m > COARSEST_CELL_M:
        raise InputError(
            f"{file} is too coarse or too large: its cells would be {cell_m:.0f} m wide. "
            "Cut out the search with `drone-autonomy terrain --around LAT,LON`"
        )
    # Nodes that fall between the file's own would blunt its ridges, so there are more if they fit.
    if 4 * (high_m - low_m).prod() / cell_m**2 < MOST_CELLS:
        cell_m = max(cell_m / 2, FINEST_CELL_M)
    columns, rows = np.maximum(np.ceil((high_m - low_m) / cell_m), 2).astype(int)
    step_deg = cell_m / np.array(metres_a_degree(middle[0]))
    corner = moved(middle, *low_m.tolist())
    grid = np.full((rows, columns), np.nan, np.float32)
    window = _window(source, around, radius_m) if around else Window(0, 0, *source.shape[::-1])
    heights, transform = _heights_m(source, window, metres_a_unit, cell_m / own_cell_m)
    reproject(
        heights,
        grid,
        src_transform=transform,
        src_crs=source.crs,
        src_nodata=np.nan,
        dst_transform=Affine(step_deg[0], 0, corner[1], 0, step_deg[1], corner[0]),
        dst_crs="EPSG:4326",
        dst_nodata=np.nan,
        resampling=Resampling.bilinear,
        tolerance=0.01,
    )
    if np.isnan(grid).all():
        raise InputError(f"{file} holds no heights{' there' if around else ''}")
    first_node = moved(middle, *(low_m + cell_m / 2).tolist())
    return Terrain(*_filled(grid, cell_m), first_node, tuple(step_deg.tolist()))


def _bounds_deg(source: Any, file: Path) -> tuple[float, float, float, float]:
    crs = source.crs and pyproj.CRS(source.crs.to_wkt())
    if crs and (crs.is_projected or crs.is_geographic) and not source.transform.is_identity:
        xs, ys = source.xy([0, 0, source.height, source.height], [0, source.width] * 2, offset="ul")
        to_degrees = pyproj.Transformer.from_crs(crs, "EPSG:4326", always_xy=True)
        west, south, east, north = to_degrees.transform_bounds(min(xs), min(ys), max(xs), max(ys))
        if -90 < south < north < 90 and abs(west) <= 360 and abs(east) <= 360 and west != east:
            return west, south, east, north
    raise InputError(f"{file} does not say where on Earth it lies: export it as a GeoTIFF")


def _metres_a_unit(source: Any, file: Path, unit: str) -> float:
    axes = pyproj.CRS(source.crs.to_wkt()).axis_info
    if not unit and axes[2:]:
        return float(axes[2].unit_conversion_factor)
    words = (unit or source.units[0] or "").lower().replace("_", " ").replace("-", " ").split()
    if words and (known := METRES_A_UNIT.get(words[-1].removesuffix("s"))):
        return known
    if words or "foot" in axes[0].unit_name.lower():
        raise InputError(
            f"{file} does not say whether its heights are in metres or feet: "
            "prepare it with `drone-autonomy terrain --unit m` or `--unit ft`"
        )
    return 1.0


def _window(source: Any, centre: LatLon, reach_m: float) -> Window:
    """Return the part of the file that holds all within `reach_m` east, west, north and south."""
    to_map = pyproj.Transformer.from_crs("EPSG:4326", source.crs.to_wkt(), always_xy=True)
    ring = [moved(centre, east, north) for east, north in product((-reach_m, 0, reach_m), repeat=2)]
    rows, columns = np.array(
        rowcol(source.transform, *to_map.transform(*np.array(ring).T[::-1]), op=float)
    )
    return Window.from_slices(
        *(
            np.clip([each.min() - 2, each.max() + 3], 0, side).astype(int).tolist()
            for each, side in ((rows, source.height), (columns, source.width))
        )
    )


def _heights_m(
    source: Any, window: Window, metres_a_unit: float, coarser: float
) -> tuple[NDArray[np.float32], Affine]:
    """Read the band no finer than is needed, with NaN in its voids, and give its transform."""
    rows, columns = (
        math.ceil(side / max(coarser / 2, 1)) for side in (window.height, window.width)
    )
    band = source.read(1, window=window, out_shape=(rows, columns), masked=True)
    with np.errstate(over="ignore"):
        stored = band.astype(np.float32).filled(np.nan)
        heights = (stored * source.scales[0] + source.offsets[0]) * metres_a_unit
    heights[(heights < LOWEST_M) | (heights > HIGHEST_M)] = np.nan
    to_source = np.diag([window.width / columns, window.height / rows, 1])
    to_source[:2, 2] = window.col_off, window.row_off
    return heights, Affine(*(np.reshape(source.transform[:9], (3, 3)) @ to_source).ravel()[:6])


def _filled(
    grid: NDArray[np.float32], cell_m: float
) -> tuple[NDArray[np.float32], NDArray[np.uint16]]:
    """Fill the voids, smoothly near their edges, and measure how deep in a void each node is."""
    void = np.isnan(grid)
    cells, nearest = cv2.distanceTransformWithLabels(
        void.view(np.uint8), cv2.DIST_L2, 5, labelType=cv2.DIST_LABEL_PIXEL
    )
    rough = grid[~void][nearest.astype(np.intp) - 1]
    filled = fillnodata(rough, ~void, FILLED_CELLS) if void.any() else rough
    # Sixteenths of a metre halve the size of the file.
    rounded = np.asarray(np.round(filled * 16) / 16, np.float32)
    return rounded, np.ceil(cells * cell_m).clip(0, 60_000).astype(np.uint16)
