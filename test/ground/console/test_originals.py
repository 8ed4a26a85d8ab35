import av
import cv2
import numpy as np
import pytest

from drone_autonomy.core.types.geometry import Box
from drone_autonomy.ground.search.finds import FindView, PictureRef

FPS, FRAMES, GREY_A_FRAME = 10, 40, 6


@pytest.fixture
def client(serve, shared, tmp_path):
    path = tmp_path / "flight.mp4"
    with av.open(path, "w") as video:
        stream = video.add_stream("mpeg4", FPS, width=64, height=48, gop_size=12)
        for index in range(FRAMES):
            grey = np.full((48, 64, 3), GREY_A_FRAME * index, np.uint8)
            video.mux(stream.encode(av.VideoFrame.from_ndarray(grey, "bgr24")))
        video.mux(stream.encode())
    shown = PictureRef(2.0, Box(1, 1, 9, 9), moment_s=2.0)
    view = FindView("v", str(path), 0.9, 1.0, 3.0, pictures=(shown,), size=(64, 48))
    shared.search.finds.add([view])
    return serve()


@pytest.mark.parametrize(
    ("offset_s", "frame"), [(0, 20), (0.2, 22), (-0.9, 11), (-60, 0), (60, FRAMES - 1)]
)
def test_a_video_is_stepped_through_from_the_finds_own_frame(client, offset_s, frame):
    (picture,) = client.get("/api/view").json()["card"]["pictures"]
    jpeg = client.get(f"/api/original?{picture['key']}&offset_s={offset_s}").content
    grey = cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_GRAYSCALE)
    assert round(grey.mean() / GREY_A_FRAME) == frame


def test_only_a_finds_own_original_is_served(client, tmp_path):
    asked = {"view": str(tmp_path / "flight.mp4"), "stamp_s": 2.0}
    assert client.get("/api/original", params=asked).status_code == 404
