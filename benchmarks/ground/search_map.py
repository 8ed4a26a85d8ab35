"""Does the search map keep its word? Fly over real photos of people, and count who is found.

Usage: python -m benchmarks.ground.search_map LABELS. A window slides over each photo, with
telemetry that agrees with it and with the people's size. Found means that a sighting could alert.
A flat photo shows nobody from a new side, so this gives the least that a pass adds to one look.
"""

import math
import sys
from itertools import pairwise
from pathlib import Path

import cv2
import numpy as np

from benchmarks.figures.store import store
from drone_autonomy.core.detection.layout import MATCH_IOU
from drone_autonomy.core.detection.network_output import overlaps
from drone_autonomy.core.geo.camera import camera_from_fov
from drone_autonomy.core.geo.earth import moved
from drone_autonomy.core.geo.rotation import from_compass
from drone_autonomy.core.pipeline import Perception
from drone_autonomy.core.reliability.recall import PERSON_SIZE_M
from drone_autonomy.core.settings.loading import load_settings
from drone_autonomy.core.types.arrays import Floats
from drone_autonomy.core.types.frames import Frame, Pose
from drone_autonomy.core.types.geometry import LatLon
from drone_autonomy.core.types.looks import Look
from drone_autonomy.ground.search_map.grid import SearchMap
from drone_autonomy.ground.search_map.survey import BAND_EDGES
from drone_autonomy.lab.evaluation.scoreboard import Table
from drone_autonomy.lab.training.datasets import LabelledImage, read_dataset
from drone_autonomy.lab.training.trials import spread_over_sources
from drone_autonomy.sim.weather import spoil

SETTINGS = load_settings(None, ["detector.threads=1", "geo.map_cell_m=0.5"])
PHOTOS_A_SOURCE, MOST_PEOPLE = 16, 8
FRAMES, FPS, WIDEST_PX = 10, 5, 768
CONDITIONS = (("", 0.0), ("higher", 0.6), ("fog", 0.35), ("dust", 0.3), ("defocus", 0.25))
"""Every photo is flown clean, and under one of the others."""
HOME, DOWN = LatLon(47.0, 11.0), from_compass(0, -math.pi / 2)


def fly(perception: Perception, photo: LabelledImage, kind: str, severity: float) -> Floats:
    """Return for each person the map's claim, and whether they were found."""
    rng, land, people = np.random.default_rng(0), photo.read(), np.array(photo.people)
    if kind == "higher":
        land = np.asarray(
            cv2.resize(land, None, None, severity, severity, cv2.INTER_AREA), np.uint8
        )
        people *= severity
    elif kind:
        land = spoil(land, kind, severity, rng)
    width, height = min(land.shape[1], WIDEST_PX), int(0.7 * min(len(land), WIDEST_PX))
    travel = min(len(land) - height, height)
    corner = (people[0, :2] - (width / 2, (height + travel) / 2)).clip(0)
    left, top = np.minimum(corner, (land.shape[1] - width, len(land) - height - travel)).astype(int)
    middles = people[:, :2] + people[:, 2:] / 2 - (left + width / 2, top + (height + travel) / 2)
    inside = (abs(middles) < (width / 2 - 8, height / 2 - 8)).all(1)
    people, middles = people[inside], middles[inside]
    if not len(people):
        return np.empty((0, 2))
    pixel_m = PERSON_SIZE_M / np.exp(np.log(people[:, 2:].prod(1)).mean() / 2)
    camera = camera_from_fov(width, height, 70)
    search_map, found = SearchMap(SETTINGS.geo), np.zeros(len(people), bool)
    perception.restart()
    for index, down in enumerate(np.linspace(travel, 0, FRAMES).astype(int).tolist()):
        view = land[top + down :, left:][:height, :width] + rng.normal(0, 1, (height, width, 1))
        pose = Pose(
            moved(HOME, 0, (travel / 2 - down) * pixel_m), pixel_m * camera.focal_px[0], DOWN
        )
        seen = perception.observe(
            Frame(index / FPS, view.clip(0, 255).astype(np.uint8), camera, pose)
        )
        search_map.add(Look.of(seen))
        alerts = [s.box for s in seen.sightings if s.score > SETTINGS.decision.alert_threshold]
        boxes = np.reshape(alerts, (-1, 4)) + np.array([left, top + down, 0, 0])
        found |= (overlaps(people, boxes) >= MATCH_IOU).any(1)
    claims = [search_map.probability_at(moved(HOME, x, -y)) for x, y in middles * pixel_m]
    return np.column_stack([claims, found])[rng.permutation(len(found))[:MOST_PEOPLE]]


def figures(rows: Floats) -> dict[str, float]:
    claimed, found = rows.mean(0)
    return {"people": len(rows), "claimed": claimed, "found": found, "off by": claimed - found}


def figures_of(groups: dict[str, Floats]) -> Table:
    return {name: figures(rows) for name, rows in groups.items() if len(rows)}


def main(labels: Path) -> None:
    photos = [each for each in read_dataset(labels, "test") if each.people]
    perception, groups = Perception(SETTINGS), dict[str, list[Floats]]()
    for turn, index in enumerate(sorted(spread_over_sources(photos, PHOTOS_A_SOURCE))):
        for kind, severity in (CONDITIONS[0], CONDITIONS[1 + turn % (len(CONDITIONS) - 1)]):
            flight = fly(perception, photos[index], kind, severity)
            groups.setdefault(kind or f"clean {photos[index].source}", []).append(flight)
    table = {name: np.vstack(flights) for name, flights in sorted(groups.items())}
    rows = np.vstack(list(table.values()))
    bands = {
        f"{low} to {high}": rows[(rows[:, 0] >= low) & (rows[:, 0] < high)]
        for low, high in pairwise(BAND_EDGES)
    }
    store("search_map", {"Conditions": figures_of(table), "Bands": figures_of(bands)})


if __name__ == "__main__":
    main(Path(sys.argv[1]))
