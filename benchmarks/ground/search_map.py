"""Does the search map keep its word? Fly over rendered people and count who is found in each band.

The shipped model sees each frame. A person is found if a sighting at their place could alert.
"""

import argparse
import math
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from drone_autonomy.core.geo.earth import moved, offset_m
from drone_autonomy.core.pipeline import Perception
from drone_autonomy.core.settings import Settings
from drone_autonomy.core.types.frames import Frame, Pose
from drone_autonomy.core.types.looks import Look
from drone_autonomy.ground.search_map.grid import SearchMap
from drone_autonomy.ground.search_map.survey import BAND_EDGES
from drone_autonomy.sim import casting, river
from drone_autonomy.sim.figures import wild_props
from drone_autonomy.sim.rendered import RenderedWorld, Thing
from drone_autonomy.sim.scenario import Scenario, Spot, Weather
from drone_autonomy.sim.sky import through_weather
from drone_autonomy.sim.world import CAMERA, FRAME_S, ORIGIN, Demand, camera_enu

FLIGHTS = (  # height in metres, weather, severity
    (25, "", 0.0),
    (30, "", 0.0),
    (50, "", 0.0),
    (80, "", 0.0),
    (30, "fog", 0.3),
    (40, "rain", 0.4),
    (30, "snow", 0.3),
    (40, "low_light", 0.5),
    (30, "fog", 0.9),
)
PEOPLE_A_FLIGHT, PARTLY_HIDDEN_SHARE = 32, 0.25
SPEED_MPS, LEAD_IN_M, STRETCH_M = 8.0, 25.0, 56.0
WOODS_INLAND_M, WOODS_EDGE_M = 12.5, 9.5
FOUND_WITHIN_M = 1.5
SETTINGS = Settings()


def crowd(people: list[Spot], rng: np.random.Generator) -> Iterator[Thing]:
    """Yield people of every dress and pose, some under a bush or driftwood. Woods hide theirs."""
    for seed, spot in enumerate(people):
        if inland_m(*spot) > WOODS_INLAND_M:
            continue
        heading_rad = rng.uniform(0, math.tau)
        if river.is_afloat(*spot):
            actor, cover = casting.swimmer(rng, heading_rad), wild_props.tangle(rng)
        else:
            actor = casting.person_ashore(rng, heading_rad, urban=False)
            cover = wild_props.shrub(rng)
        yield Thing(seed, actor.solids, spot)
        if rng.random() < PARTLY_HIDDEN_SHARE:
            yield Thing(seed, cover, tuple(rng.normal(spot, 0.25)))


def inland_m(east_m: float, north_m: float) -> float:
    return north_m - float(river.shores_m(np.asarray(east_m))[1])


def scatter(rng: np.random.Generator, first_m: float, lane_m: float, half_m: float) -> list[Spot]:
    """Put people in the water, on the bank and in the woods, well apart."""
    people: list[Spot] = []
    while len(people) < PEOPLE_A_FLIGHT:
        spot = rng.uniform(first_m, first_m + STRETCH_M), lane_m + rng.uniform(-half_m, half_m)
        apart = all(math.dist(spot, other) > 2.2 * FOUND_WITHIN_M for other in people)
        if apart and not WOODS_EDGE_M < inland_m(*spot) < WOODS_INLAND_M:
            people.append(spot)
    return people


def fly(
    perception: Perception, rng: np.random.Generator, height_m: float, kind: str, severity: float
) -> list[tuple[float, bool, bool]]:
    """Return for each person the map's claim, whether they were found, and whether in woods."""
    start_m, lane_m = rng.uniform(0, 500), 15.0
    first_m = start_m + LEAD_IN_M + 0.5 * height_m
    people = scatter(rng, first_m, lane_m, min(0.42 * height_m, 13))
    weather = [Weather(kind=kind, severity=severity, look=rng.integers(1000))] if kind else []
    route_m = (start_m, lane_m), (start_m + 1, lane_m)
    scenario = Scenario(duration_s=1, route_m=route_m, height_m=height_m)
    world = RenderedWorld(scenario, list(crowd(people, rng)))
    search_map, alerted = SearchMap(SETTINGS.geo), [(math.inf, math.inf)]
    for _ in range(round((first_m + STRETCH_M - start_m) / SPEED_MPS / FRAME_S)):
        shot = world.step(Demand((SPEED_MPS, 0, 0)))
        pose = Pose(shot.position, height_m, camera_enu(shot.body_enu))
        seen = perception.observe(Frame(shot.time_s, through_weather(shot, weather), CAMERA, pose))
        search_map.add(Look.of(seen))
        alerted += [
            offset_m(ORIGIN, each.place.position)
            for each in seen.sightings
            if each.place and each.score > SETTINGS.decision.alert_threshold
        ]
    return [
        (
            search_map.probability_at(moved(ORIGIN, *person)),
            min(math.dist(person, spot) for spot in alerted) < FOUND_WITHIN_M,
            inland_m(*person) > WOODS_INLAND_M,
        )
        for person in people
    ]


def report(name: str, rows: np.ndarray) -> None:
    if len(rows):
        claimed, found, _ = rows.mean(axis=0)
        print(
            f"{name:26} {len(rows):4} people   claimed {claimed:.2f}   found {found:.2f}"
            f"   off by {found - claimed:+.2f}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    rng, perception = np.random.default_rng(parser.parse_args().seed), Perception(SETTINGS)
    flights = []
    for height_m, kind, severity in FLIGHTS:
        flights.append(np.array(fly(perception, rng, height_m, kind, severity)))
        report(f"{height_m} m, {f'{kind} {severity}' if kind else 'clear'}", flights[-1])
    rows = np.vstack(flights)
    print()
    for low, high in pairwise(BAND_EDGES):
        report(f"band {low} to {high}", rows[(rows[:, 0] >= low) & (rows[:, 0] < high)])
    report("under trees", rows[rows[:, 2] > 0])
    report("given any credit", rows[rows[:, 0] > 0])
    report("all", rows)


if __name__ == "__main__":
    main()
