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


def save(path, picture, readings, marker=b"\xff\xe3"):
    counts = (18_000 + 4 * readings.astype("<u2")).tobytes()
    parts = (counts[start : start + 65_532] for start in range(0, len(counts), 65_532))
    segments = b"".join(marker + (len(part) + 2).to_bytes(2, "big") + part for part in parts)
    jpeg = cv2.imencode(".jpg", picture)[1].tobytes()
    path.write_bytes(jpeg[:2] + segments + jpeg[2:])
    return path


@pytest.mark.parametrize("palette", ["OCEAN", "VIRIDIS", "TURBO", "COOL"])
@pytest.mark.parametrize(("marker", "enlarged"), [(b"\xff\xe3", 2), (b"\xff\xe4", 1)])
def test_any_palette_becomes_white_hot_with_the_person_brightest(
    tmp_path, palette, marker, enlarged
):
    shown = cv2.resize(heat(), None, None, enlarged, enlarged)
    coloured = cv2.applyColorMap(shown, getattr(cv2, f"COLORMAP_{palette}"))
    path = save(tmp_path / "DJI_0001_T.JPG", coloured, heat(), marker)

    image = read(path)[0][0].image

    assert np.array_equal(image, read_image(path))
    assert np.ptp(image, axis=2).max() == 0
    assert np.corrcoef(image[..., 0].ravel(), shown.ravel())[0, 1] > 0.98
    assert np.median(image[shown == 255]) > np.quantile(image, 0.999)


@pytest.mark.parametrize(
    ("picture", "readings"),
    [
        (cv2.applyColorMap(heat(), cv2.COLORMAP_OCEAN), heat(seed=1)),
        (cv2.applyColorMap(heat(), cv2.COLORMAP_OCEAN), heat() * 0),
        (cv2.applyColorMap(heat(), cv2.COLORMAP_OCEAN), heat()[:-1]),
        (np.dstack([~heat()] * 3), heat()),
    ],
    ids=["of other ground", "blank", "cut short", "grey already"],
)
def test_readings_that_cannot_help_leave_the_picture_as_it_is(tmp_path, picture, readings):
    path = save(tmp_path / "DJI_0001_T.JPG", picture, readings)
    assert np.array_equal(read_image(path), cv2.imread(str(path)))
