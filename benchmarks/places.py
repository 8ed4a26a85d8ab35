"""Whether the truth lies within `error_m`: `python -m benchmarks.places [SIGHTINGS]`.

Each sighting is the last frame of four seconds of made-up flight, 60 m above made-up ground. The
terrain goes through a GeoTIFF, and the telemetry through `Telemetry`. The truth is cast apart.
"""

import math
import sys
import tempfile
import time
from collections import defaultdict
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.hills import (
    HOME,
    Ground,
    level,
    ridges,
    settings_over,
    slope,
    true_end,
    write_geotiff,
)
from drone_autonomy.core.geo.camera import camera_from_fov
from drone_autonomy.core.geo.earth import moved, offset_m
from drone_autonomy.core.geo.projection import locate
from drone_autonomy.core.geo.rotation import from_compass, matrix
from drone_autonomy.core.geo.telemetry import Telemetry
from drone_autonomy.core.geo.view import view_of
from drone_autonomy.core.settings.geo import GeoSettings
from drone_autonomy.core.types.detections import Detection
from drone_autonomy.core.types.frames import Datum, Height
from drone_autonomy.core.types.geometry import Box
from drone_autonomy.ground.terrain import prepare_terrain

HEIGHT_AGL_M, GEOID_M, FRAME_S = 60.0, 48.0, 4.0
SIZE = (1920, 1080)
CAMERA = camera_from_fov(*SIZE, 70)
FAULTS = ("jumped fix", "stuck fix", "jumped height", "lost fix", "repeated gimbal")
Result = tuple[float, float] | None


def person(x_px: float, y_px: float) -> Detection:
    return Detection(Box(x_px - 10, y_px - 10, 20, 20), 0.9, 0.1, 0.1, (1, 1, 1, 1))


def surveyed(ground: Ground, folder: Path) -> GeoSettings:
    """Give settings whose terrain is `ground` in 10 m cells, with errors of 1.5 m."""

    def measured(east_m: Any, north_m: Any) -> Any:
        return ground(east_m, north_m) + 3 * np.sin(east_m / 31) * np.sin(north_m / 47)

    measured.__name__ = ground.__name__
    return settings_over(measured, folder, 300).model_copy(update={"geoid_m": GEOID_M})


def sighting(
    rng: np.random.Generator, ground: Ground, geo: GeoSettings, datum: Datum, kind: str
) -> Result:
    """Return how far a place is from the truth and its radius, or None if none is given."""
    launch, below = rng.uniform(-300, 300, (2, 2))
    aircraft = np.array([*below, ground(*below) + HEIGHT_AGL_M])
    course, heading = rng.uniform(0, 2 * math.pi, 2)
    velocity = rng.uniform(0, 12) * np.array([math.sin(course), math.cos(course), 0])
    velocity[2] = rng.normal(0, 0.7)
    turn_rate = math.radians(rng.normal(0, 3 if kind == "noisy" else 15))
    pitch, pixel = math.radians(rng.uniform(-90, -45)), rng.uniform((0, 0), SIZE)
    flat = (pixel - CAMERA.centre_px) / CAMERA.focal_px / rng.normal(1, 0.02)
    truth = true_end(ground, aircraft, matrix(from_compass(heading, pitch)) @ (1, *-flat))

    # These errors hold through the flight, at the sizes that the settings assume.
    off_m, off_rad = rng.normal(0, 1.5, 2), np.radians(rng.normal(0, (3, 1, 1)))
    clock_s, scale, bias_m = rng.normal(0, 0.1), rng.normal(1, 0.03), rng.normal(0, 1)
    late_s = rng.uniform(0.2, 0.95, 2) if kind == "late" else (0, 0)
    fault, since_s = rng.choice(FAULTS) if kind == "broken" else "", FRAME_S - rng.uniform(0, 3)
    jump_m = math.exp(rng.uniform(math.log(5), math.log(500)))
    telemetry = Telemetry(geo)
    telemetry.takeoff = moved(HOME, *launch + rng.normal(0, 1.5, 2))
    for stamp_s in np.arange(0, FRAME_S + 0.01, 0.2).tolist():
        broken, ahead_s = fault if stamp_s >= since_s else "", stamp_s + clock_s - FRAME_S
        here = aircraft + velocity * ahead_s
        told = here[:2] + off_m + rng.normal(0, 0.2, 2) + (broken == "jumped fix") * jump_m
        if broken == "stuck fix":
            told = (aircraft + velocity * (since_s + clock_s - FRAME_S))[:2] + off_m
        height = {
            Datum.GROUND: Height(datum, (here[2] - ground(*here[:2])) * scale),
            Datum.TAKEOFF: Height(datum, (here[2] - ground(*launch)) * scale + bias_m),
            Datum.SEA_LEVEL: Height(datum, here[2] + 3 * bias_m, 3.0),
            Datum.ELLIPSOID: Height(datum, here[2] + GEOID_M + 3 * bias_m, 3.0),
        }[datum]
        if broken == "jumped height":
            height = Height(datum, height.metres + jump_m / 4, height.sigma_m)
        if stamp_s <= FRAME_S - late_s[0] + 1e-6:
            telemetry.add_fix(stamp_s, *moved(HOME, *told), has_fix=broken != "lost fix")
            telemetry.add_height(stamp_s, height)
        if stamp_s <= FRAME_S - late_s[1] + 1e-6:
            if fault == "repeated gimbal":  # it is read once a second
                ahead_s -= (stamp_s - since_s) % 1
            aim = np.add((heading + turn_rate * ahead_s, pitch, 0), off_rad)
            telemetry.add_gimbal(stamp_s, from_compass(*np.round(aim, 9)))
    view = view_of(CAMERA, telemetry.pose_at(FRAME_S), *SIZE, geo)
    if isinstance(view, str) or not (place := locate(view, [person(*pixel)], geo)[0]):
        return None
    miss_m = math.inf if truth is None else math.dist(offset_m(HOME, place.position), truth)
    return miss_m, place.error_m


def measure(count: int, folder: Path, seed: int = 0) -> dict[tuple[str, ...], list[Result]]:
    """Return each class's results, by terrain, ground, datum and kind of telemetry."""
    rng, results = np.random.default_rng(seed), defaultdict(list)
    given = {ground: surveyed(ground, folder) for ground in (level, slope, ridges)}
    classes = [
        each
        for each in product((True, False), given, Datum, ("noisy", "late", "broken"))
        if each[0] or each[2] in (Datum.GROUND, Datum.TAKEOFF)
    ]
    for index in range(count):
        has_terrain, ground, datum, kind = classes[index % len(classes)]
        geo = given[ground] if has_terrain else GeoSettings()
        name = "terrain" if has_terrain else "no terrain", ground.__name__, datum.value, kind
        results[name].append(sighting(rng, ground, geo, datum, kind))
    return results


def summary(results: list[Result]) -> tuple[float, float, float]:
    """Give the share that was placed, the share of those inside their radius, and its median."""
    miss_m, radius_m = np.array([each for each in results if each]).T
    return len(miss_m) / len(results), np.mean(miss_m <= radius_m), np.median(radius_m)


def cpu_ms(geo: GeoSettings, pitch_deg: float) -> float:
    """Time a view and 300 places in it."""
    telemetry, rng = Telemetry(geo), np.random.default_rng(0)
    telemetry.add_fix(0, *HOME)
    telemetry.add_height(0, Height(Datum.GROUND, HEIGHT_AGL_M))
    telemetry.add_gimbal(0, from_compass(0, math.radians(pitch_deg)))
    people = [person(*pixel) for pixel in rng.uniform((0, 0), SIZE, (300, 2)).tolist()]
    start_s = time.process_time()
    for stamp_s in np.linspace(0, 0.1, 100).tolist():
        locate(view_of(CAMERA, telemetry.pose_at(stamp_s), *SIZE, geo), people, geo)
    return (time.process_time() - start_s) * 10


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        results = measure(int(sys.argv[1]) if sys.argv[1:] else 10_000, folder)
        print("| | Class | Placed | Inside the radius | Median radius |\n|---|---|---|---|---|")
        for terrain in ("terrain", "no terrain"):
            names = [name for name in results if name[0] == terrain]
            for word in dict.fromkeys(name[axis] for axis in range(4) for name in names):
                chosen = [each for name in names if word in name for each in results[name]]
                print(
                    "| {} | {} | {:.0%} | {:.1%} | {:.1f} m |".format(
                        terrain, word, *summary(chosen)
                    )
                )
        for name in sorted(results, key=lambda name: summary(results[name])[1])[:4]:
            print(f"Among the worst: {name}: {summary(results[name])[1]:.1%} inside")
        geo = GeoSettings(terrain=str(folder / "ridges.npz"))
        for pitch_deg in (-90, -45, -20):
            print(f"300 people at {pitch_deg} degrees: {cpu_ms(geo, pitch_deg):.1f} ms of CPU")
        large = write_geotiff(folder / "large.tif", ridges, cell=5.0, cells=2000)
        start_s = time.process_time()
        prepare_terrain(large).save(folder / "large.npz")
        prepared_s = time.process_time()
        prepare_terrain(folder / "large.npz")
        print(
            f"100 km2 in 5 m cells: {prepared_s - start_s:.1f} s of CPU to prepare, "
            f"{(folder / 'large.npz').stat().st_size / 1e6:.1f} MB, "
            f"{time.process_time() - prepared_s:.2f} s to load"
        )


if __name__ == "__main__":
    main()
