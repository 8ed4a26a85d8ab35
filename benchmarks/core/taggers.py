"""Check the taggers and the ground cover on real photos that nothing was fitted to.

Usage: python -m benchmarks.core.taggers DATA. DATA has weather/{day,fog,night,snow}, terrain/ with
NAME.jpg and NAME.water.png, and backgrounds/.
"""

import sys
from pathlib import Path

import cv2
import numpy as np

from drone_autonomy.core.detection.detector import PersonDetector
from drone_autonomy.core.reliability.monitor import Measurements, SceneAnalyser
from drone_autonomy.core.reliability.taggers import taggers
from drone_autonomy.core.settings import Settings
from drone_autonomy.core.settings.detector import DetectorSettings
from drone_autonomy.core.types.arrays import Floats
from drone_autonomy.core.types.frames import Frame, Image
from drone_autonomy.core.types.reliability import REGION_GRID
from drone_autonomy.io.pictures import read_image
from drone_autonomy.lab.evaluation.metrics import Truth, auroc
from drone_autonomy.lab.evaluation.printing import print_table
from drone_autonomy.lab.fitting.scene_taggers import TREES, UNSURE, cover_labels
from drone_autonomy.sim.weather import spoil

TAG_OF_FOLDER = {"fog": "fog", "night": "low_light", "snow": "snow"}
TAG_OF_FAULT = {"defocus": "blur", "noise": "noise"}
DETECTOR = PersonDetector(DetectorSettings(threads=1))


def examined(image: Image) -> Measurements:
    return SceneAnalyser(Settings(), DETECTOR).analyse(Frame(0, image), DETECTOR.detect(image)[0])


def tags(image: Image) -> dict[str, float]:
    return taggers().tags(examined(image).evidence.features)


def figures(chance: Floats, truth: Truth) -> dict[str, float]:
    return {
        "AUROC": auroc(chance, truth),
        "tagged with it": (chance[truth] > 0.5).mean(),
        "tagged without it": (chance[~truth] > 0.5).mean(),
    }


def by_region(labels: cv2.typing.MatLike) -> cv2.typing.MatLike:
    return cv2.resize(labels, REGION_GRID[::-1], interpolation=cv2.INTER_NEAREST_EXACT).ravel()


def main(data: Path) -> None:
    def photos(folder: str) -> list[Image]:
        return [read_image(path) for path in sorted((data / "weather" / folder).iterdir())]

    day, rng, table = photos("day"), np.random.default_rng(0), {}
    cases = {tag: photos(folder) for folder, tag in TAG_OF_FOLDER.items()}
    cases |= {tag: [spoil(p, kind, 0.5, rng) for p in day] for kind, tag in TAG_OF_FAULT.items()}
    by_day = [tags(photo) for photo in day]
    for tag, own in cases.items():
        chance = np.array([each[tag] for each in (*map(tags, own), *by_day)])
        table[f"{tag} against day"] = figures(chance, np.arange(len(chance)) < len(own))

    masks = sorted((data / "terrain").glob("*.water.png"))
    floods = [examined(read_image(mask.with_suffix("").with_suffix(".jpg"))) for mask in masks]
    water = np.hstack([by_region(read_image(mask)[..., 0]) > 127 for mask in masks])
    table["water in flood photos"] = figures(np.hstack([f.regions.water for f in floods]), water)

    labels = cover_labels("held_out")
    woods = [examined(read_image(data / "backgrounds" / f"{stem}.webp")) for stem in labels]
    cover = np.hstack([by_region(cells) for cells in labels.values()])
    canopy = np.hstack([each.regions.canopy for each in woods])[cover != UNSURE]
    table["canopy at a held-out site"] = figures(canopy, cover[cover != UNSURE] == TREES)
    print_table("Taggers", table)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
