"""Recolour real white-hot thermal pictures, save each as JPEG, and count who is still found.

Usage: python -m benchmarks.lab.palettes LABELS
"""

import sys
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np

from benchmarks.figures.store import store
from drone_autonomy.core.detection.detector import PersonDetector
from drone_autonomy.core.settings.loading import load_settings
from drone_autonomy.core.types.frames import Image
from drone_autonomy.lab.training.datasets import read_dataset
from drone_autonomy.lab.training.trials import CLEAN, FALSE, Trial, spread_over_sources
from drone_autonomy.sim.fields import through_jpeg

SETTINGS = load_settings(None, ["detector.threads=1"])
PICTURES, JPEG_QUALITY = 30, 90
PALETTES: dict[str, Callable[[Image], Image]] = {
    "white-hot": lambda grey: np.dstack([grey] * 3),
    "black-hot": lambda grey: np.dstack([~grey] * 3),
    "inferno": lambda grey: cv2.applyColorMap(grey, cv2.COLORMAP_INFERNO),
    "rainbow": lambda grey: cv2.applyColorMap(grey, cv2.COLORMAP_RAINBOW),
    "sepia": lambda grey: (grey[..., None] * (0.6, 0.85, 1)).astype(np.uint8),
}


def main(labels: Path) -> None:
    thermal = [e for e in read_dataset(labels, "test") if e.source == "thermal" and e.people]
    detector = PersonDetector(SETTINGS.detector)
    table = {name: {"people": 0, "found": 0, "false alerts": 0} for name in PALETTES}
    for picture in (thermal[index] for index in spread_over_sources(thermal, PICTURES)):
        people, ignored = (np.reshape(each, (-1, 4)) for each in (picture.people, picture.ignored))
        truth = Trial(0, picture.source, CLEAN, 0, people, ignored, (), None)
        for name, row in table.items():
            image = through_jpeg(PALETTES[name](picture.read()[..., 1]), JPEG_QUALITY)
            found = detector.detect(image, verify=True)[1]
            alerts = [each for each in found if each.score > SETTINGS.decision.alert_threshold]
            boxes = np.reshape([each.box for each in alerts], (-1, 4))
            person = truth.match(boxes, np.array([each.score for each in alerts])).person
            row["people"] += len(people)
            row["found"] += (person >= 0).sum()
            row["false alerts"] += (person == FALSE).sum()
    store("palettes", {"Palettes": table})


if __name__ == "__main__":
    main(Path(sys.argv[1]))
