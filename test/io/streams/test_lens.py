import pytest

from drone_autonomy.core.errors import InputError
from drone_autonomy.core.settings.camera import CameraSettings
from drone_autonomy.io.streams.lens import StatedLens

CALIBRATION = """\
image_width: 1280
image_height: 720
camera_name: wide
camera_matrix:
  rows: 3
  cols: 3
  data: [900., 0., 630., 0., 910., 350., 0., 0., 1.]
distortion_model: plumb_bob
distortion_coefficients:
  rows: 1
  cols: 5
  data: [-0.2, 5e-2, 0, 0, 0]
"""


def lens_of(path, text):
    path.write_text(text)
    return StatedLens(CameraSettings(calibration=str(path), horizontal_fov_deg=90))


def test_a_calibration_is_scaled_to_the_stream_and_is_no_use_for_another_shape(tmp_path):
    lens = lens_of(tmp_path / "wide.yaml", CALIBRATION)
    camera = lens.at(640, 360)
    assert (camera.focal_px, camera.centre_px) == ((450, 455), (315, 175))
    assert camera.distortion == (-0.2, 0.05, 0, 0, 0)
    assert lens.at(640, 480) is None


def test_a_field_of_view_gives_a_lens_and_nothing_gives_none():
    camera = StatedLens(CameraSettings(horizontal_fov_deg=90)).at(640, 480)
    assert camera.focal_px == pytest.approx((320, 320))
    assert StatedLens(CameraSettings()).at(640, 480) is None


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "not a ROS camera calibration"),
        ("a: [", "not the YAML"),
        (CALIBRATION.replace("900.", "0"), "no focal length"),
        (CALIBRATION.replace("900., ", ""), "camera_matrix.data"),
    ],
)
def test_a_bad_calibration_names_its_fault(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        lens_of(tmp_path / "wide.yaml", text)
