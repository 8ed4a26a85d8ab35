"""`--terrain`, `--takeoff` and `--area`, from the command line to the exports."""

import json
import subprocess
import sys

import pytest

from benchmarks.hills import write_geotiff
from drone_autonomy.core.errors import InputError
from drone_autonomy.core.geo.earth import distance_m, moved
from drone_autonomy.core.types.geometry import LatLon
from drone_autonomy.reports.replay import replay
from test.ground.looks import HOME
from test.ground.search.made import area_file, box
from test.reports.card import HEIGHT_M, photo, rows
from test.reports.flown import record, short_search


def downhill(east_m, _north_m):
    """Ground that lies 25 m below the launch point, 250 m east of it."""
    return 300 - 0.1 * east_m


def place_of(row):
    return LatLon(float(row["latitude"]), float(row["longitude"]))


def test_terrain_moves_a_find_and_the_plan_and_stays_with_the_search(tmp_path):
    below, level, hilly = moved(HOME, 250, 0), tmp_path / "level", tmp_path / "hilly"
    first = photo(tmp_path / "a.jpg", east_m=250)
    replay(first, level, takeoff=HOME)
    terrain = write_geotiff(tmp_path / "dem.tif", downhill, "EPSG:32616", home=HOME)
    options = ["--terrain", terrain, "--takeoff", "{},{}".format(*HOME)]
    options += ["--area", area_file(tmp_path, Förest=box(230, 100, 270, 300)), "--out", hilly]
    command = [sys.executable, "-m", "drone_autonomy", "replay", first, *options]
    assert "Förest: 0% searched" in subprocess.check_output(command, text=True)

    flat, true = rows(level)[0], rows(hilly)[0]
    reach_m = distance_m(below, place_of(flat))
    assert distance_m(below, place_of(true)) == pytest.approx(2 * reach_m, rel=0.1)
    assert "terrain" in flat["place_note"]
    assert float(true["error_m"]) < float(flat["error_m"])
    mission = json.loads((hilly / "gaps.plan").read_text())["mission"]
    assert mission["plannedHomePosition"] == pytest.approx([*HOME, 300], abs=0.1)
    heights_m = [item["params"][6] for item in mission["items"][:-1]]
    assert min(heights_m) == pytest.approx(HEIGHT_M, abs=5)
    assert max(heights_m) == pytest.approx(2 * HEIGHT_M, abs=5)

    terrain.unlink()
    far = photo(tmp_path / "b.jpg", east_m=5000)
    warnings = replay(far, hilly, add=True)["warnings"]
    assert "b.jpg: the terrain has no heights under 1 of 1 frames" in warnings


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"takeoff": "north"}, "--takeoff should be latitude and longitude"),
        ({"terrain": __file__}, "cannot read the terrain"),
        ({"area": "absent.kml"}, "absent.kml cannot be read"),
        ({"add": True, "overwrite": True}, "give one of them"),
    ],
)
def test_a_bad_option_is_refused_before_anything_is_written(tmp_path, options, cause):
    with pytest.raises(InputError, match=cause):
        replay(photo(tmp_path / "a.jpg"), tmp_path / "out", **options)
    assert not (tmp_path / "out").exists()


def test_a_flight_recording_can_join_a_search_that_has_terrain(tmp_path):
    terrain = write_geotiff(tmp_path / "dem.tif", downhill, "EPSG:32616", home=HOME)
    flight = record(tmp_path / "flight", short_search())
    summary = replay(flight, tmp_path / "out", terrain=terrain, takeoff=HOME)
    assert summary["same_decisions_as_flight"]
    assert "follow the terrain" in (tmp_path / "out" / "gaps.plan").read_text()
