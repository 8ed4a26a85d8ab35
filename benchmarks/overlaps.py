"""Whether one ground feature in two real photos lands within both radii.

`python -m benchmarks.overlaps FOLDER [section.key=value ...]`. Features are matched by SIFT and a
homography. The truth is not known, so this shows only the errors that two photos do not share.
"""

import sys
from itertools import combinations
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from benchmarks.places import person
from drone_autonomy.core.geo.earth import distance_m
from drone_autonomy.core.geo.projection import locate
from drone_autonomy.core.geo.view import view_of
from drone_autonomy.core.settings.loading import load_settings
from drone_autonomy.io.opening import ReadOptions, open_recording
from drone_autonomy.io.recording import Shot

SHRINK, LEAST_MATCHES, FEATURES_A_PAIR = 4, 25, 20


def features(image: Any) -> Any:
    small = cv2.resize(image, None, None, 1 / SHRINK, 1 / SHRINK, cv2.INTER_AREA)
    return cv2.SIFT.create(2000).detectAndCompute(small, None)


def matched(one: Any, other: Any) -> Any:
    """Return the pixels of features that two photos share, in each."""
    pairs = cv2.BFMatcher().knnMatch(one[1], other[1], 2)
    clear = [best for best, second in pairs if best.distance < 0.75 * second.distance]
    if len(clear) < LEAST_MATCHES:
        return []
    ends = np.array([(one[0][each.queryIdx].pt, other[0][each.trainIdx].pt) for each in clear])
    ends = ends[cv2.findHomography(ends[:, 0], ends[:, 1], cv2.RANSAC, 5.0)[1].ravel() > 0]
    return SHRINK * ends[:: len(ends) // FEATURES_A_PAIR] if len(ends) >= LEAST_MATCHES else []


def main() -> None:
    geo, photos, rows, pairs = load_settings(None, sys.argv[2:]).geo, [], [], 0
    with open_recording(Path(sys.argv[1]), geo, ReadOptions()) as recording:
        for frame in (item.frame for item in recording.items if isinstance(item, Shot)):
            view = view_of(frame.camera, frame.pose, *frame.image.shape[1::-1], geo)
            if not isinstance(view, str):
                photos.append((view, features(frame.image)))
    for (view, own), (other_view, others) in combinations(photos, 2):
        ends = matched(own, others)
        pairs += len(ends) > 0
        for here, there in ends:
            one, other = (
                locate(each, [person(*pixel)], geo)[0]
                for each, pixel in ((view, here), (other_view, there))
            )
            if one and other:
                rows.append((distance_m(one.position, other.position), one.error_m, other.error_m))
    print(f"{len(photos)} photos give places; {pairs} pairs share {len(rows)} features")
    if rows:
        apart_m, radii_m = np.array(rows)[:, 0], np.array(rows)[:, 1:]
        print(f"Apart: median {np.median(apart_m):.1f} m, most {apart_m.max():.1f} m")
        print(f"Median radius: {np.median(radii_m):.1f} m")
        print(f"The circles overlap: {np.mean(apart_m <= radii_m.sum(axis=1)):.1%}")
        print(f"Each holds the other's centre: {np.mean(apart_m <= radii_m.min(axis=1)):.1%}")


if __name__ == "__main__":
    main()
