"""Check the taggers and the terrain head on real photos that nothing was fitted to.

Usage: python -m benchmarks.core.taggers DATA.
DATA has weather/{day,fog,night,rain,snow}, terrain/ with
NAME.jpg and NAME.water.png, and people/test.json with thermal images flagged `night`.
"""

import sys
from pathlib import Path

import cv2
import numpy as np

from drone_autonomy.core.detection.detector import PersonDetector
from drone_autonomy.core.detection.layout import TERRAINS
from drone_autonomy.core.reliability.scene import scene_model, terrain_shares
from drone_autonomy.core.settings.detector import DetectorSettings
from drone_autonomy.io.pictures import read_image
from drone_autonomy.lab.evaluation.metrics import auroc
from drone_autonomy.lab.evaluation.printing import print_table
from drone_autonomy.lab.training.datasets import read_dataset

TAG_OF_FOLDER = {"fog": "fog", "night": "low_light", "rain": "rain", "snow": "snow"}


def tag_figures(
    model: PersonDetector, tag: str, paths: list[Path], truth: list[bool]
) -> dict[str, float]:
    chance = np.array(
        [scene_model(model).estimate(model.detect(read_image(p))[0]).tags[tag] for p in paths]
    )
    has = np.array(truth)
    return {
        "AUROC": auroc(chance, has),
        "tagged with it": (chance[has] > 0.5).mean(),
        "tagged without it": (chance[~has] > 0.5).mean(),
    }


def water_figures(model: PersonDetector, folder: Path) -> dict[str, float]:
    pairs = []
    for mask in sorted(folder.glob("*.water.png")):
        output = model.detect(read_image(mask.with_suffix("").with_suffix(".jpg")))[0]
        chance = terrain_shares(output)[..., TERRAINS.index("water")]
        rows, columns = chance.shape
        whole = read_image(mask)[: rows * 32, : columns * 32, 0]
        water = cv2.resize(whole, (columns, rows), interpolation=cv2.INTER_AREA) > 127
        pairs.append((chance.ravel(), water.ravel()))
    chance, water = map(np.hstack, zip(*pairs, strict=True))
    said = chance > 0.5
    return {"AUROC": auroc(chance, water), "IoU": (said & water).sum() / (said | water).sum()}


def main(data: Path) -> None:
    model, table = PersonDetector(DetectorSettings()), {}
    day = sorted((data / "weather" / "day").iterdir())
    for folder, tag in TAG_OF_FOLDER.items():
        own = sorted((data / "weather" / folder).iterdir())
        truth = [True] * len(own) + [False] * len(day)
        table[f"{folder} against day"] = tag_figures(model, tag, own + day, truth)
    thermal = [
        i for i in read_dataset(data / "people" / "test.json", "test") if i.night is not None
    ]
    paths, nights = [image.path for image in thermal], [bool(image.night) for image in thermal]
    table["thermal night, as low light"] = tag_figures(model, "low_light", paths, nights)
    table["water in flood photos"] = water_figures(model, data / "terrain")
    print_table("Taggers", table)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
