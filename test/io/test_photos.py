import math

import cv2
import numpy as np
import PIL.Image
import pytest
from PIL.ExifTags import GPS, IFD, Base

from drone_autonomy.core.geo.rotation import to_compass
from drone_autonomy.io.recording import Dropped
from test.io.made import noise, read


def save(path, pixels=None, **options):
    PIL.Image.fromarray(noise() if pixels is None else pixels).save(path, **options)
    return path


def test_photos_come_in_natural_order_and_stray_files_are_passed_over(tmp_path):
    for width, name in enumerate(["été 1.JPG", "Été 2.png", "été 10.jpeg"], start=10):
        save(tmp_path / name, noise(width=width))
    for stray in ("._été 1.JPG", ".DS_Store", "Thumbs.db"):
        (tmp_path / stray).write_bytes(b"stray")
    frames, others, warnings = read(tmp_path, fps=4)
    assert [(f.stamp_s, f.image.shape[1]) for f in frames] == [(0, 10), (0.25, 11), (0.5, 12)]
    assert others == warnings == []


def test_a_photo_that_cannot_be_read_is_dropped_by_name(tmp_path):
    save(tmp_path / "a.jpg")
    (tmp_path / "b.jpg").touch()
    frames, (dropped,), _ = read(tmp_path)
    assert len(frames) == 1
    assert isinstance(dropped, Dropped)
    assert dropped.file == "b.jpg"


def test_the_later_pages_of_a_tiff_are_said_not_to_be_searched(tmp_path):
    for name in ("flight.tiff", "with a preview.jpg"):
        more = {"save_all": True, "append_images": [PIL.Image.fromarray(noise(1))]}
        save(tmp_path / name, format="TIFF" if "tiff" in name else "MPO", **more)
    assert read(tmp_path)[2] == ["only the first page of flight.tiff was searched"]


@pytest.mark.parametrize("suffix", [".jpg", ".png"])
def test_the_exif_orientation_turns_a_photo_upright(tmp_path, suffix):
    upright = np.zeros((64, 48, 3), np.uint8)
    upright[:16, :16] = 255
    exif = PIL.Image.Exif()
    exif[Base.Orientation] = 6
    (frame,), _, _ = read(save(tmp_path / f"turned{suffix}", np.rot90(upright), exif=exif))
    assert cv2.absdiff(frame.image, upright).mean() < 2


def test_a_48_megapixel_photo_keeps_its_size(tmp_path):
    cv2.imwrite(str(tmp_path / "large.jpg"), np.zeros((6000, 8000), np.uint8))
    assert read(tmp_path)[0][0].image.shape == (6000, 8000, 3)


def test_a_16_bit_thermal_photo_is_spread_over_its_own_range(tmp_path):
    counts = np.linspace(28_000, 29_000, 48 * 64).astype(np.uint16).reshape(48, 64)
    (frame,), _, _ = read(save(tmp_path / "thermal.tiff", counts))
    assert (frame.image.min(), frame.image.max()) == (0, 255)


@pytest.mark.parametrize(
    ("latitude", "reference", "position"),
    [
        ((33.0, 30.0, 0.0), "S", (-33.5, 151.25)),
        ((33.0, 30.0, 0.0), "", None),
        ((95.0,), "N", None),
    ],
)
def test_gps_tags_give_the_right_position_or_none(tmp_path, latitude, reference, position):
    exif = PIL.Image.Exif()
    exif[IFD.GPSInfo] = {
        GPS.GPSLatitude: latitude,
        GPS.GPSLatitudeRef: reference,
        GPS.GPSLongitude: (151.0, 15.0, 0.0),
        GPS.GPSLongitudeRef: "E",
    }
    assert read(save(tmp_path / "a.jpg", exif=exif))[0][0].pose.position == position


def test_a_real_dji_photo_gives_position_height_gimbal_and_lens(shared_data):
    (frame,), _, _ = read(shared_data / "telemetry" / "dji_photos")
    assert frame.pose.position == pytest.approx((46.8423715, -91.9939536), abs=1e-6)
    assert frame.pose.height_agl_m == 40.2
    angles = map(math.degrees, to_compass(frame.pose.camera_enu))
    assert list(angles) == pytest.approx([41.4, -89.9, 0], abs=1e-6)
    assert frame.camera.focal_px[0] == pytest.approx(3.61 / 6.17 * 4000, rel=0.02)
