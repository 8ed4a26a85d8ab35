import pytest

from drone_autonomy.core.settings.loading import load_settings
from drone_autonomy.onboard.cameras import CameraWiring, cameras_of

URL = "rtsp://sam:secret@127.0.0.1/ir"


def test_a_topic_is_remapped_and_an_address_goes_only_into_the_environment():
    wiring = CameraWiring.of(URL, "/wide/image_raw")
    assert wiring.nodes == ["camera"]
    assert dict(wiring.remappings)["second/camera_info"] == "/wide/camera_info"
    assert list(wiring.environment.values()) == [URL, ""]
    assert "secret" not in repr(wiring) + load_settings(None, wiring.overrides).model_dump_json()


@pytest.mark.parametrize(
    ("overrides", "sigma_s"), [([], 0.25), (["second_camera.delay_s=0.3"], 0.1)]
)
def test_a_stream_whose_delay_was_not_measured_is_less_sure_of_its_time(overrides, sigma_s):
    settings = load_settings(None, CameraWiring.of("image", URL).overrides + overrides)
    assert [camera.geo.timing_sigma_s for camera in cameras_of(settings)] == [0.1, sigma_s]
