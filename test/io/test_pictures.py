import cv2
import numpy as np
import pytest

from drone_autonomy.core.errors import InputError
from drone_autonomy.io.pictures import decode_photo, read_image
from test.io.made import noise, read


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


@pytest.mark.parametrize(
    ("spoil", "fault"),
    [
        (lambda whole: whole + b"a maker's own data", ""),
        (lambda whole: whole[:-2], ""),
        (lambda whole: whole[:20_000], "the photo is damaged"),
        (lambda whole: whole[:20_000] + bytes(4096) + whole[24_096:], "the photo is damaged"),
    ],
    ids=["trailer", "no end mark", "cut short", "bad block"],
)
def test_a_damaged_jpeg_gives_what_is_whole_and_says_so(spoil, fault):
    whole = cv2.imencode(".jpg", noise(width=200, height=200))[1].tobytes()
    image, found = decode_photo(spoil(whole))
    assert found == fault
    assert np.array_equal(image[:40], decode_photo(whole)[0][:40])
