import numpy as np
import PIL.Image
import pytest
import rasterio
from typer.testing import CliRunner

from benchmarks.hills import HOME, ridges, slope, write_geotiff
from drone_autonomy.cli import build_app
from drone_autonomy.core.errors import InputError
from drone_autonomy.core.geo.earth import moved
from drone_autonomy.core.geo.terrain import read_terrain
from drone_autonomy.core.types.geometry import LatLon
from drone_autonomy.ground.terrain import prepare_terrain

POINTS = np.random.default_rng(0).uniform(-300, 300, (50, 2))
DENVER, FIJI = LatLon(39.7, -105.2), LatLon(-16.8, 179.999)


def in_feet(east_m, north_m):
    return slope(east_m, north_m) / 0.3048


@pytest.mark.parametrize(
    ("crs", "cell", "home", "ground"),
    [
        ("EPSG:32632", 10, HOME, slope),
        ("EPSG:4326", 1 / 3600, HOME, slope),
        ("EPSG:3857", 15, HOME, slope),
        ("EPSG:3035", 25, HOME, slope),
        ("EPSG:27700", 5, LatLon(54.45, -3.2), slope),
        ("EPSG:32760", 10, FIJI, slope),
        ("EPSG:2232+6360", 30, DENVER, in_feet),
    ],
)
def test_any_projection_gives_the_same_ground(tmp_path, crs, cell, home, ground):
    terrain = prepare_terrain(write_geotiff(tmp_path / "é.tif", ground, crs, cell, home=home))
    assert terrain.heights_m(home, POINTS) == pytest.approx(slope(*POINTS.T), abs=0.5)


def test_a_map_in_feet_must_say_what_its_heights_are_in(tmp_path):
    path = write_geotiff(tmp_path / "a.tif", in_feet, "EPSG:2232", 30, home=DENVER)
    with pytest.raises(InputError, match="metres or feet"):
        prepare_terrain(path)
    assert prepare_terrain(path, unit="ft").height_m(DENVER) == pytest.approx(700, abs=0.3)


def test_scaled_whole_numbers_are_metres(tmp_path):
    path = write_geotiff(tmp_path / "a.tif", lambda *at: (slope(*at) - 500) * 10, dtype="int16")
    with rasterio.open(path, "r+") as file:
        file.scales, file.offsets = [0.1], [500]
    assert prepare_terrain(path).height_m(HOME) == pytest.approx(700, abs=0.3)


@pytest.mark.parametrize(
    ("void", "nodata"), [(0, 0), (-32768, -32768), (-9999, None), (np.nan, None), (-3.4e38, None)]
)
def test_a_void_has_no_height_however_it_is_marked(tmp_path, void, nodata):
    def holed(east_m, north_m):
        return np.where(np.hypot(east_m, north_m) < 50, void, slope(east_m, north_m))

    terrain = prepare_terrain(write_geotiff(tmp_path / "a.tif", holed, nodata=nodata))
    assert terrain.height_m(HOME) is None
    assert terrain.surface_m(HOME, POINTS) == pytest.approx(slope(*POINTS.T), abs=15)


def test_what_holds_no_heights_is_refused_with_the_cause(tmp_path):
    PIL.Image.new("F", (8, 8)).save(tmp_path / "plain.tif")
    (tmp_path / "link.tif").write_text("<VRTDataset rasterXSize='1' rasterYSize='1'></VRTDataset>")
    whole = write_geotiff(tmp_path / "cut.tif", ridges).read_bytes()
    (tmp_path / "cut.tif").write_bytes(whole[: len(whole) // 2])
    write_geotiff(tmp_path / "shade.tif", lambda east, _: east % 255, dtype="uint8")
    write_geotiff(tmp_path / "sea.tif", lambda east, _: east * np.nan)
    write_geotiff(tmp_path / "coarse.tif", slope, cell=900)
    write_geotiff(tmp_path / "far.tif", slope, transform=rasterio.Affine(10, 0, 1e300, 0, -10, 0))
    with rasterio.open(write_geotiff(tmp_path / "site.tif", slope), "r+") as file:
        file.crs = 'LOCAL_CS["a site grid",UNIT["metre",1]]'
    causes = {"far": "where on Earth", "site": "where on Earth"}
    causes |= {"plain": "where on Earth", "link": "not a GeoTIFF", "cut": "damaged"}
    causes |= {"shade": "hillshade", "sea": "no heights", "coarse": "coarse", "absent": "No such"}
    for name, cause in causes.items():
        with pytest.raises(InputError, match=f"{name}.tif.*{cause}"):
            prepare_terrain(tmp_path / f"{name}.tif")


def test_the_command_cuts_out_a_grid_for_the_aircraft(tmp_path):
    source, out = write_geotiff(tmp_path / "a.tif", slope), tmp_path / "grid.npz"
    arguments = ["terrain", str(source), "--out", str(out), "--radius-km", "0.5", "--around"]
    assert "1.0 km2" in CliRunner().invoke(build_app(), [*arguments, "47.25,11.5"]).output
    assert read_terrain(out).heights_m(HOME, POINTS) == pytest.approx(slope(*POINTS.T), abs=0.3)
    assert read_terrain(out).height_m(moved(HOME, 600, 0)) is None
    swapped = CliRunner().invoke(build_app(), [*arguments, "11.5,47.25"])
    assert "it lies around 47.25" in str(swapped.exception)
