"""CPU time of a small and a large search: its terrain, map and exports.

python -m benchmarks.ground.scale [KM2...]

The ground is made-up ridges in a GeoTIFF of 10 m cells, divided into segments of 1 km2. Nine tenths
of it are flown in lanes from 100 m, with a look each 60 m. Recall is patchy, and some ground is
under trees. There are 100 finds a km2.
"""

import math
import resource
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import product
from pathlib import Path

import numpy as np

from benchmarks.hills import HOME, ridges, write_geotiff
from drone_autonomy.core.geo.camera import camera_from_fov
from drone_autonomy.core.geo.earth import moved
from drone_autonomy.core.geo.rotation import from_compass
from drone_autonomy.core.types.frames import Pose
from drone_autonomy.core.types.geometry import LatLon, Place
from drone_autonomy.core.types.looks import Look
from drone_autonomy.core.types.reliability import REGION_GRID
from drone_autonomy.ground.exports import exports_of
from drone_autonomy.ground.search.finds import FindView
from drone_autonomy.ground.search.record import Search
from drone_autonomy.ground.search_map.segments import Segment
from drone_autonomy.ground.terrain import prepare_terrain

CAMERA, DOWN = camera_from_fov(3840, 2160, 84), from_compass(math.pi / 2, -math.pi / 2)
HEIGHT_M, LANE_M, STEP_M, SPEED_MPS = 100.0, 140, 60, 10


def looks(half_m: int, rng: np.random.Generator) -> Iterator[Look]:
    ahead, right = (np.indices(REGION_GRID) + 0.5) / np.reshape(REGION_GRID, (2, 1, 1)) - 0.5
    spots = product(range(-half_m, int(0.8 * half_m), LANE_M), range(-half_m, half_m, STEP_M))
    for index, (north_m, east_m) in enumerate(spots):
        east, north = east_m - 100 * ahead, north_m - 180 * right
        recall = (
            0.75 + 0.15 * np.sin(east / 90) * np.sin(north / 130) + rng.normal(0, 0.03, east.shape)
        )
        canopy = np.sin(east / 170 + 1) * np.sin(north / 110) > 0.7
        regions, trees = (
            (255 * each).astype(np.uint8).tobytes() for each in (recall.clip(0, 1), canopy)
        )
        pose = Pose(moved(HOME, east_m, north_m), HEIGHT_M, DOWN, takeoff=HOME)
        yield Look(
            index * STEP_M / SPEED_MPS, 3840, 2160, CAMERA, pose, 0.75, "", trees, "", regions
        )


def square(east_m: int, north_m: int) -> list[LatLon]:
    corners = (0, 0), (1000, 0), (1000, 1000), (0, 1000), (0, 0)
    return [moved(HOME, east_m + east, north_m + north) for east, north in corners]


@contextmanager
def timed(work: str) -> Iterator[None]:
    started_s = time.process_time()
    yield
    print(f"  {work:28} {time.process_time() - started_s:6.2f} s", flush=True)


def measure(folder: Path, side_km: int) -> None:
    half_m, rng = 500 * side_km, np.random.default_rng(0)
    file = write_geotiff(folder / "hills.tif", ridges, cells=half_m // 5 + 40)
    with Search(folder / "search") as search:
        with timed("prepare the terrain"):
            search.set_terrain(prepare_terrain(file))
        corners = product(range(-half_m, half_m, 1000), repeat=2)
        search.set_segments([Segment(str(each), [[square(*each)]]) for each in corners])
        with timed("add the finds"), search.database.transaction():
            for number, spot in enumerate(rng.uniform(-half_m, half_m, (100 * side_km**2, 2))):
                place = Place(moved(HOME, *spot.tolist()), 4.0)
                search.finds.add([FindView(str(number), f"/{number}.jpg", 0.5, 0, 0, place=place)])
        *flown, last = looks(half_m, rng)
        search.add_looks("sortie", flown)
        with timed(f"map {len(flown)} looks"):
            search.survey()
        search.add_looks("sortie", [last])
        with timed("map one more"):
            search.survey()
        with timed("plan the flights"):
            exports = exports_of(search)
        for name in ("finds.csv", "search.geojson", "search.kml", "sightings.tak.zip"):
            with timed(name):
                exports[name].make()
    print(f"  peak memory {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")


def main() -> None:
    for area_km2 in map(int, sys.argv[1:] or (9, 100)):
        print(f"{math.isqrt(area_km2) ** 2} km2")
        with tempfile.TemporaryDirectory() as folder:
            measure(Path(folder), math.isqrt(area_km2))


if __name__ == "__main__":
    main()
