"""Compare evidence along a track with single frames, at telling a person from clutter.

Give a video that has NAME.boxes.json beside it, with one box a frame. All else counts as clutter.
"""

import argparse
import json
from pathlib import Path

import av
from sklearn.metrics import average_precision_score

from drone_autonomy.core.pipeline import Perception
from drone_autonomy.core.settings import Settings
from drone_autonomy.core.types.frames import Frame
from drone_autonomy.core.types.geometry import Box


def is_on(box: Box, truth: Box) -> bool:
    (x, y), (true_x, true_y) = box.centre, truth.centre
    return abs(x - true_x) < truth.width and abs(y - true_y) < truth.height


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("video", type=Path)
    video = parser.parse_args().video
    truths = json.loads(video.with_suffix(".boxes.json").read_text())
    settings = Settings()
    perception, rows = Perception(settings), []
    with av.open(video) as container:
        for picture, truth in zip(container.decode(video=0), truths, strict=True):
            seen = perception.observe(Frame(picture.time, picture.to_ndarray(format="bgr24")))
            own = {
                each.track: each.score for each in sorted(seen.detections, key=lambda d: d.score)
            }
            rows += [
                (each.id, is_on(each.box, Box(*truth)), own[each.id], each.score)
                for each in seen.sightings
                if each.id in own
            ]
    for name, column in (("single frames", 2), ("along the track", 3)):
        precision = average_precision_score([row[1] for row in rows], [row[column] for row in rows])
        alerts = [row for row in rows if row[column] > settings.decision.alert_threshold]
        person = {row[0] for row in alerts if row[1]}
        others = {row[0] for row in alerts} - person
        print(f"{name:16} AP {precision:.2f}; alerts: {len(person)} person, {len(others)} other")


if __name__ == "__main__":
    main()
