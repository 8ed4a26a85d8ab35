"""Training tiles of one site, mixed with tiles of old scenes for rehearsal."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from scipy.special import softmax

from drone_autonomy.core.detection.layout import REGION_PX
from drone_autonomy.core.reliability.camera import is_thermal
from drone_autonomy.core.types.arrays import Floats
from drone_autonomy.core.types.frames import Image
from drone_autonomy.lab.fitting.survey import Networks
from drone_autonomy.lab.training.datasets import LabelledImage
from drone_autonomy.lab.training.tiles import SIDE, Taught, Tile, Tiles, cut, tile_of, window
from drone_autonomy.lab.training.trials import FALSE
from drone_autonomy.sim.ground.terrain import UNKNOWN, WATER
from drone_autonomy.sim.scenes import render_onto

REHEARSED = ("town", "country", "rocky", "sea", "sea", "shore", "winter", "thermal", "thermal")
HARD_RAW_SCORE = 0.25
"""A false candidate this strong is worth centring tiles on."""
SHEET_COLUMNS, SHEET_ROWS, SHEET_CELL_PX = 10, 6, 160
_REGIONS_TO_PIXELS = np.array([[1, 0, 0.5], [0, 1, 0.5], [0, 0, 1 / REGION_PX]]) * REGION_PX


@dataclass(frozen=True)
class SiteImage:
    """An image of the site, with what the starting network made of it."""

    labelled: LabelledImage
    false_boxes: Floats
    false_raw_scores: Floats
    water: Floats
    """Each region's share of water."""
    features: Floats


def mined(folder: Path, images: Sequence[LabelledImage]) -> list[SiteImage]:
    """Find the false alarms, in one pass of the faster network."""
    trials = Networks(folder, ["int8"]).look_at(images, "Finding false alarms")["int8"]
    site = []
    for image, trial in zip(images, trials, strict=True):
        output, found = trial.result, trial.result.candidates
        false = trial.match(found.boxes, found.raw_score).person == FALSE
        hard = false & (found.raw_score > HARD_RAW_SCORE)
        water = softmax(output.terrain, axis=2)[..., WATER]
        site.append(
            SiteImage(image, found.boxes[hard], found.raw_score[hard], water, output.features)
        )
    return site


class SiteTiles:
    """Every other tile is of the site. People are drawn onto the images that have none."""

    def __init__(self, images: Sequence[SiteImage], rehearsal: Tiles) -> None:
        self.images, self.rehearsal = images, rehearsal
        lessons = [len(each.labelled.people) + each.false_raw_scores.sum() for each in images]
        odds = np.sqrt(np.array(lessons, float) + 0.2)
        self._odds = odds / odds.sum()

    def __getitem__(self, index: int) -> Tile:
        if index % 2:
            return self.rehearsal[index]._replace(taught=Taught.NOTHING)
        rng = np.random.default_rng([self.rehearsal.seed, index])
        return site_tile(rng, self.images[rng.choice(len(self.images), p=self._odds)])


def site_tile(rng: np.random.Generator, image: SiteImage) -> Tile:
    """Cut a tile, most often round a person or a false alarm."""
    source, people = image.labelled.read(), np.array(image.labelled.people)
    warp = window(rng, source, people if len(people) and rng.random() < 0.6 else image.false_boxes)
    tile = cut(image.labelled, source, warp)
    if len(people):
        return tile
    water = cv2.warpAffine(
        image.water, warp @ _REGIONS_TO_PIXELS, (SIDE, SIDE), borderMode=cv2.BORDER_REPLICATE
    )
    # The terrain head is unsure on real pictures, so doubtful ground gets both kinds of people.
    terrain = np.where(water > rng.uniform(0, 0.7), np.uint8(WATER), np.uint8(UNKNOWN))
    scene = render_onto(rng, tile.image, terrain, thermal=is_thermal(source))
    return tile_of(scene)._replace(taught=Taught.SCORES)


def contact_sheet(images: Sequence[SiteImage]) -> Image:
    """Show the strongest of what the network is taught to ignore, so that a person is noticed."""
    marks = [
        (score, box, image.labelled)
        for image in images
        for score, box in zip(image.false_raw_scores, image.false_boxes, strict=True)
    ]
    strongest = sorted(marks, key=lambda mark: -mark[0])[: SHEET_COLUMNS * SHEET_ROWS]
    sheet = np.zeros((SHEET_ROWS * SHEET_CELL_PX, SHEET_COLUMNS * SHEET_CELL_PX, 3), np.uint8)
    for index, (_, box, labelled) in enumerate(strongest):
        side = max(48, round(2 * box[2:].max()))
        crop = cv2.getRectSubPix(labelled.read(), (side, side), (box[:2] + box[2:] / 2).tolist())
        top, left = (SHEET_CELL_PX * place for place in divmod(index, SHEET_COLUMNS))
        cell = sheet[top : top + SHEET_CELL_PX, left : left + SHEET_CELL_PX]
        cell[16:, 2:] = cv2.resize(crop, (SHEET_CELL_PX - 2, SHEET_CELL_PX - 16))
        name = labelled.path.stem[-22:]
        cv2.putText(cell, name, (2, 12), cv2.FONT_HERSHEY_SIMPLEX, 0.35, (255, 255, 255))
    return sheet
