"""How often merging leaves a duplicate, and how often it leaves a person with no find of their own.

python -m benchmarks.ground.search.merging [--seed 1] [SITE...]

Made-up photos of 60 by 40 m overlap by half each way. Each has its own error of position, and shows
four people in five. Everybody is dressed alike, as in thermal, so only position tells them apart,
and the ground shows nothing, as on water.

A SITE is a folder of real photos that overlap. A box is put on some ground of one photo, and in the
next photo on the same ground or beside it, by their homography. They are placed 3 m apart either
way, as one spot is in real photos. A box is 30 to 70 px, and is taken to be 1.4 m.
"""

import argparse
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise, product
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import maximum_bipartite_matching

from benchmarks.overlaps import features, matched
from drone_autonomy.core.geo.earth import moved
from drone_autonomy.core.tracking.pictures import take_picture
from drone_autonomy.core.types.frames import Image
from drone_autonomy.core.types.geometry import Box, LatLon, Place
from drone_autonomy.ground.search.finds import FindView, PictureRef
from drone_autonomy.ground.search.record import Search

ORIGIN = LatLon(47.25, 11.5)
HALF_M = np.array([30, 20])
CORNERS_M = HALF_M * [(-1, -1), (1, -1), (1, 1), (-1, 1)]
GROUPS, GROUP_SPACING_M = 15, 50
RECALL, OWN_SIGMA_M, RADIUS_M = 0.8, 0.3, 8.0
PHOTOS_A_SITE, SPOTS_A_PAIR, BESIDE_M = 24, 12, (0, 2, 3, 5, 8)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=2, help="merging was tuned on 0 and 1")
    parser.add_argument("sites", nargs="*", type=Path)
    given = parser.parse_args()
    rng = np.random.default_rng(given.seed)
    _by_position(rng)
    for site in given.sites:
        apart = np.array(list(_by_ground(site, rng)))
        shares = (f"{m} m: {share:.1%}" for m, share in zip(BESIDE_M, apart.mean(0), strict=True))
        print(f"{site.name}, {len(apart)} spots. Kept apart at {', '.join(shares)}")


def _by_ground(site: Path, rng: np.random.Generator) -> Iterator[list[bool]]:
    """Say for each spot, and each of `BESIDE_M`, whether the two views became two finds."""
    images = (cv2.imread(str(path)) for path in sorted(site.iterdir())[:PHOTOS_A_SITE])
    for (one, own), (other, others) in pairwise((each, features(each)) for each in images):
        ends = np.array(matched(own, others))
        if not len(ends):
            continue
        homography = cv2.findHomography(ends[:, 0], ends[:, 1])[0]
        for here in ends[:SPOTS_A_PAIR, 0] + rng.normal(0, 100, (SPOTS_A_PAIR, 2)):
            side_px, turn = rng.uniform(30, 70), rng.uniform(0, 7)
            steps = np.outer(BESIDE_M, [np.cos(turn), np.sin(turn)]) * side_px / 1.4
            spots = cv2.perspectiveTransform(here[None, None], homography)[0] + steps
            if all(((each > 0) & (each < one.shape[1::-1])).all() for each in (here, *spots)):
                yield [_stay_apart(side_px, (one, here), (other, there)) for there in spots]


def _stay_apart(side_px: float, *photos: tuple[Image, NDArray[np.float64]]) -> bool:
    with tempfile.TemporaryDirectory() as folder, Search(Path(folder)) as search:
        for name, (image, centre) in zip("ab", photos, strict=True):
            box = Box(*(centre - side_px / 2).tolist(), side_px, side_px)
            picture = replace(take_picture(image, box, 0), crop_jpeg=b"")  # dressed alike
            place = Place(moved(ORIGIN, 3.0 * (name == "b"), 0), RADIUS_M)
            view = FindView(name, name, 0.9, 0, 0, None, place, is_photo=True)
            view = replace(view, pictures=(PictureRef(0, box),), size=(image.shape[1], len(image)))
            search.finds.add([view], {name: [picture]})
        return len(search.finds.ranked()) == 2


def _by_position(rng: np.random.Generator) -> None:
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
            views.append(
                FindView(*facts, place, is_photo=True, sighting=person, footprint=footprint)
            )
        yield views


if __name__ == "__main__":
    main()
