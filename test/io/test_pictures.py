import cv2
import numpy as np
import pytest

from drone_autonomy.core.errors import InputError
from drone_autonomy.io.pictures import read_image
from test.io.made import read


def test_training_sees_a_16_bit_thermal_file_as_replay_does(tmp_path):
    counts = np.random.default_rng(0).integers(7000, 7400, (64, 80), np.uint16)
    cv2.imwrite(str(tmp_path / "thermal.tif"), counts)

    image = read_image(tmp_path / "thermal.tif")

    assert np.ptp(image) > 200
    assert np.array_equal(image, read(tmp_path / "thermal.tif")[0][0].image)


def test_a_file_that_is_no_picture_is_refused_by_name(tmp_path):
    (tmp_path / "notes.jpg").write_text("not a picture")
    with pytest.raises(InputError, match=r"notes\.jpg is not an image"):
        read_image(tmp_path / "notes.jpg")
