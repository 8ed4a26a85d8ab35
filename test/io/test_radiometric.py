import struct

import cv2
import numpy as np
import pytest

from drone_autonomy.io.pictures import read_image
from test.io.made import read

PERSON = np.s_[200:212, 300:306]


def heat(seed=0):
    """Uneven ground, and one person who is hotter than all of it."""
    coarse = np.random.default_rng(seed).uniform(0, 170, (16, 20))
    ground = cv2.resize(coarse, (640, 512)).astype(np.uint8)
    ground[PERSON] = 255
    return ground


def counts_of(readings):
    return (18_000 + 4 * readings.astype("<u2")).tobytes()


def segments(marker, data, heading=b""):
    parts = (heading + data[start : start + 65_524] for start in range(0, len(data), 65_524))
    return b"".join(marker + (len(part) + 2).to_bytes(2, "big") + part for part in parts)


def dji(readings, marker=b"\xff\xe3"):
    return segments(marker, counts_of(readings))


def flir(readings, size=(640, 512), order="<"):
    header = struct.pack(f"{order}20s3I32x", b"FFF", 100, 64, 2)
    directory = struct.pack(order + 2 * "2H8xI16x", 32, 1, 0, 1, 2, 128)
    record = struct.pack("<3H26x", 2, *size) + counts_of(readings)
    return segments(b"\xff\xe1", header + directory + record, b"FLIR\0\1\0\0")


def save(path, picture, carried):
    jpeg = cv2.imencode(".jpg", picture)[1].tobytes()
    path.write_bytes(jpeg[:2] + carried + jpeg[2:])
    return path


@pytest.mark.parametrize("palette", ["OCEAN", "VIRIDIS", "TURBO", "COOL"])
@pytest.mark.parametrize(
    ("carried", "enlarged"),
    [
        (dji(heat()), 2),
        (dji(heat(), b"\xff\xe4"), 1),
        (flir(heat()), 1),
        (flir(heat(), order=">"), 1),
    ],
    ids=["DJI", "XT S", "XT2", "FLIR, big-endian"],
)
def test_any_palette_becomes_white_hot_with_the_person_brightest(
    tmp_path, palette, carried, enlarged
):
    shown = cv2.resize(heat(), None, None, enlarged, enlarged)
    coloured = cv2.applyColorMap(shown, getattr(cv2, f"COLORMAP_{palette}"))
    path = save(tmp_path / "DJI_0001_T.JPG", coloured, carried)

    image = read(path)[0][0].image

    assert np.array_equal(image, read_image(path))
    assert np.ptp(image, axis=2).max() == 0
    assert np.corrcoef(image[..., 0].ravel(), shown.ravel())[0, 1] > 0.98
    assert np.median(image[shown == 255]) > np.quantile(image, 0.999)


OCEAN = cv2.applyColorMap(heat(), cv2.COLORMAP_OCEAN)
UNHELPFUL = {
    "of other ground": (OCEAN, dji(heat(seed=1))),
    "blank": (OCEAN, dji(heat() * 0)),
    "cut short": (OCEAN, dji(heat()[:-1])),
    "FLIR's, cut short": (OCEAN, flir(heat()[:-1])),
    "FLIR's, of no size": (OCEAN, flir(heat(), (0, 0))),
    "grey already": (np.dstack([~heat()] * 3), dji(heat())),
}


@pytest.mark.parametrize("case", UNHELPFUL)
def test_readings_that_cannot_help_leave_the_picture_as_it_is(tmp_path, case):
    path = save(tmp_path / "DJI_0001_T.JPG", *UNHELPFUL[case])
    assert np.array_equal(read_image(path), cv2.imread(str(path)))
