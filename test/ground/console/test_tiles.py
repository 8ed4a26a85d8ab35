import math

import cv2
import numpy as np
import pytest
import rasterio
import rasterio.shutil
from rasterio.transform import Affine

from drone_autonomy.core.errors import InputError
from drone_autonomy.core.geo.earth import moved
from drone_autonomy.core.geo.terrain import Terrain
from drone_autonomy.ground.console.tiles import Basemap, MapTile, hill_shading
from test.ground.station.helpers import RIVER

RIVER_UTM = 562_433, 4_613_395
ORANGE, TEAL = (250, 120, 20), (0, 130, 140)


def pixel(draw, east_m, north_m=0, zoom=15):
    """Give the RGBA that the tiles have at a place near the river."""
    latitude, longitude = moved(RIVER, east_m, north_m)
    x = (longitude + 180) / 360 * 2**zoom
    y = (1 - math.asinh(math.tan(math.radians(latitude))) / math.pi) / 2 * 2**zoom
    png = np.frombuffer(draw(MapTile(zoom, int(x), int(y))), np.uint8)
    image = cv2.imdecode(png, cv2.IMREAD_UNCHANGED)
    return image[int(y % 1 * len(image)), int(x % 1 * len(image))][[2, 1, 0, 3]].tolist()


def test_the_slope_away_from_the_north_west_is_the_darker_and_unknown_ground_is_clear():
    ridge = np.tile(-5 * np.abs(np.arange(-50, 51, dtype=np.float32)), (101, 1))
    corner = RIVER._replace(latitude_deg=41.665, longitude_deg=-86.255)
    terrain = Terrain(ridge, np.zeros(ridge.shape, np.uint16), corner, (1e-4, 1e-4))
    west, east, beyond = (
        pixel(lambda tile: hill_shading(terrain, tile), east_m)[3] for east_m in (-50, 50, 600)
    )
    assert beyond == 0 <= west < east - 50


@pytest.mark.parametrize("kind", ["colour.tif", "paletted.tif", "colour.mbtiles"])
def test_a_basemap_lies_where_its_file_says(tmp_path, kind):
    is_east = np.tile(np.arange(1000) >= 500, (1000, 1)).astype(np.uint8)
    colours = np.array([ORANGE, TEAL], np.uint8)[is_east].transpose(2, 0, 1)
    bands = is_east[None] if "paletted" in kind else colours
    place = {
        "crs": "EPSG:32616",
        "transform": Affine(1, 0, RIVER_UTM[0] - 500, 0, -1, RIVER_UTM[1] + 500),
    }
    path = (tmp_path / kind).with_suffix(".tif")
    with rasterio.open(path, "w", "GTiff", 1000, 1000, len(bands), dtype="uint8", **place) as file:
        file.write(bands)
        if "paletted" in kind:
            file.write_colormap(1, {0: ORANGE, 1: TEAL})
        file.build_overviews([2, 4])
    if kind != path.name:
        rasterio.shutil.copy(path, tmp_path / kind, driver="MBTiles")
    draw = Basemap(tmp_path / kind).png
    assert [pixel(draw, east_m) for east_m in (-20, 20)] == [[*ORANGE, 255], [*TEAL, 255]]
    assert pixel(draw, 0, 600)[3] == 0


def test_a_basemap_that_is_no_map_is_refused(tmp_path):
    (tmp_path / "map.tif").write_text("<VRTDataset/>")
    with pytest.raises(InputError, match=r"map\.tif is not a GeoTIFF"):
        Basemap(tmp_path / "map.tif")
