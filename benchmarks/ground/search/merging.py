"""How often merging leaves a duplicate, and how often it leaves a person with no find of their own.

python -m benchmarks.ground.search.merging [--seed 1]

Made-up photos of 60 by 40 m overlap by half each way. Each has its own error of position, and shows
four people in five. Everybody is dressed alike, as in thermal, so only position tells them apart.
"""

import argparse
import tempfile
from collections.abc import Iterator
from itertools import product
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import maximum_bipartite_matching

from drone_autonomy.core.geo.earth import moved
from drone_autonomy.core.types.geometry import LatLon, Place
from drone_autonomy.ground.search.finds import FindView
from drone_autonomy.ground.search.record import Search

ORIGIN = LatLon(47.25, 11.5)
HALF_M = np.array([30, 20])
CORNERS_M = HALF_M * [(-1, -1), (1, -1), (1, 1), (-1, 1)]
GROUPS, GROUP_SPACING_M = 15, 50
RECALL, OWN_SIGMA_M, RADIUS_M = 0.8, 0.3, 8.0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1, help="merging was tuned on 0")
    rng = np.random.default_rng(parser.parse_args().seed)
    print(
        "| People | Photo's error, 1 sigma | Sightings a person | Finds a person | With no find |"
    )
    for (size, apart_m), sigma_m in product([(1, 0), (2, 3), (2, 8), (5, 5)], (0.5, 1.5)):
        centres = np.array(list(product(range(GROUPS), repeat=2))) * GROUP_SPACING_M
        turns = rng.uniform(0, 7, (len(centres), 1)) + np.arange(size) * 2 * np.pi / size
        ring = apart_m / 2 * np.dstack([np.cos(turns), np.sin(turns)])
        people = (ring + (centres + rng.uniform(0, 20, centres.shape))[:, None]).reshape(-1, 2)
        with tempfile.TemporaryDirectory() as folder, Search(Path(folder)) as search:
            with search.database.transaction():
                for views in _photos(people, sigma_m, rng):
                    search.finds.add(views)
            finds = search.finds.ranked()
        pairs = [(view.sighting, row) for row, find in enumerate(finds) for view in find.views]
        shown = csr_matrix((np.ones(len(pairs)), tuple(np.transpose(pairs))))
        seen, own = len({p for p, _ in pairs}), np.sum(maximum_bipartite_matching(shown) >= 0)
        print(
            f"| {size}, {apart_m} m across | {sigma_m} m | {len(pairs) / seen:.1f} "
            f"| {len(finds) / seen:.2f} | {seen - own} of {seen} |"
        )


def _photos(
    people: NDArray[np.float64], sigma_m: float, rng: np.random.Generator
) -> Iterator[list[FindView]]:
    for centre in product(*(range(-30, GROUPS * GROUP_SPACING_M, step) for step in HALF_M)):
        error_m = rng.normal(0, sigma_m, 2)
        footprint = tuple(moved(ORIGIN, *each) for each in (CORNERS_M + centre + error_m).tolist())
        found = (np.abs(people - centre) < HALF_M).all(axis=1) & (rng.random(len(people)) < RECALL)
        views = []
        for person in np.flatnonzero(found).tolist():
            spot = people[person] + error_m + rng.normal(0, OWN_SIGMA_M, 2)
            facts = f"{centre}/{person}", str(centre), 0.9, 0, 0, None
            place = Place(moved(ORIGIN, *spot.tolist()), RADIUS_M)
            views.append(FindView(*facts, place, sighting=person, footprint=footprint))
        yield views


if __name__ == "__main__":
    main()
