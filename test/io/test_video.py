from contextlib import ExitStack

import av
import numpy as np
import PIL.Image
import pytest

from drone_autonomy.core.errors import InputError
from test.io.made import noise, read, write_video

GREYS = [np.full((48, 64, 3), 40 * index, np.uint8) for index in range(5)]
SUBTITLES = """1
00:00:00,000 --> 00:00:00,400
[focal_len: 24.00] [latitude: 41.670000] [longitude: -86.250000] [rel_alt: 30.0 abs_alt: 250.0]
[gb_yaw: 0.0 gb_pitch: -90.0 gb_roll: 0.0]

2
00:00:00,400 --> 00:00:00,800
[focal_len: 24.00] [latitude: 41.670040] [longitude: -86.250000] [rel_alt: 34.0 abs_alt: 254.0]
[gb_yaw: 0.0 gb_pitch: -90.0 gb_roll: 0.0]
"""


def test_a_variable_frame_rate_keeps_each_frames_time(tmp_path):
    stamps = [0, 0.1, 0.15, 1.0, 1.04]
    video = write_video(tmp_path / "Río: día 2.MP4", GREYS, stamps)
    frames, others, warnings = read(video)
    assert [frame.stamp_s for frame in frames] == pytest.approx(stamps)
    assert [frame.image.mean() for frame in frames] == pytest.approx([0, 40, 80, 120, 160], abs=3)
    assert others == warnings == []
    assert [frame.stamp_s for frame in read(video, fps=2)[0]] == [0, 0.5, 1, 1.5, 2]


@pytest.mark.parametrize("turns", [1, 2, -1])
def test_a_rotation_tag_turns_the_frames_upright(tmp_path, turns):
    upright = np.zeros((64, 48, 3), np.uint8)
    upright[:16, :16] = 255
    stored = np.ascontiguousarray(np.rot90(upright, -turns))
    (frame,), _, _ = read(write_video(tmp_path / "phone.mov", [stored], rotation=90 * turns))
    assert np.abs(frame.image.astype(int) - upright).mean() < 3


@pytest.mark.parametrize(
    "saved",
    [
        SUBTITLES.encode(),
        SUBTITLES.encode("utf-16"),
        SUBTITLES.replace("\n", "\r\n").encode("utf-8-sig"),
        SUBTITLES.replace("\n\n", "\n").strip().encode(),
    ],
)
def test_subtitles_beside_the_video_give_pose_and_lens(tmp_path, saved):
    (tmp_path / "DJI_0001.SRT").write_bytes(saved)
    frames, _, warnings = read(write_video(tmp_path / "DJI_0001.mp4", GREYS))
    assert frames[2].pose.position == pytest.approx((41.67002, -86.25), abs=1e-7)
    assert frames[2].pose.height_agl_m == pytest.approx(32)
    assert frames[2].pose.camera_enu == pytest.approx((-0.5, 0.5, 0.5, 0.5))
    assert frames[2].camera.focal_px[0] == pytest.approx(64 * 24 / 34.6)
    assert warnings == []
    assert read(tmp_path / "DJI_0001.mp4", fps=1)[0][2].pose == frames[2].pose


def test_subtitles_without_a_position_are_said_to_have_none(tmp_path):
    (tmp_path / "clip.srt").write_text("1\n00:00:00,000 --> 00:00:01,000\nHello\n")
    frames, _, warnings = read(write_video(tmp_path / "clip.mp4", GREYS))
    assert {frame.pose.position for frame in frames} == {None}
    assert warnings == ["clip.srt gives no position for any frame"]


def test_subtitles_inside_the_video_are_pointed_out(tmp_path):
    (tmp_path / "track.srt").write_text(SUBTITLES)
    parts = [write_video(tmp_path / "plain.mkv", GREYS), tmp_path / "track.srt"]
    with av.open(str(tmp_path / "both.mkv"), "w") as both, ExitStack() as files:
        sources = [files.enter_context(av.open(str(part))) for part in parts]
        copies = [both.add_stream_from_template(source.streams[0]) for source in sources]
        for source, copy in zip(sources, copies, strict=True):
            for packet in filter(lambda packet: packet.size, source.demux()):
                packet.stream = copy
                both.mux(packet)
    assert "extract it to both.srt" in read(tmp_path / "both.mkv")[2][0]


def test_a_16_bit_thermal_video_gives_the_picture_that_its_photo_would(tmp_path):
    counts = (29_000 + np.arange(48 * 64).reshape(48, 64) // 8).astype("<u2")
    PIL.Image.fromarray(counts).save(tmp_path / "thermal.png")
    with av.open(str(tmp_path / "thermal.mkv"), "w") as container:
        stream = container.add_stream("ffv1", rate=9, width=64, height=48, pix_fmt="gray16le")
        container.mux(stream.encode(av.VideoFrame.from_ndarray(counts, "gray16le")))
        container.mux(stream.encode(None))
    (filmed,), (shot,) = (read(tmp_path / name)[0] for name in ("thermal.mkv", "thermal.png"))
    assert np.ptp(filmed.image) > 250
    assert np.array_equal(filmed.image, shot.image)


def cut_in_half(video):
    video.write_bytes(video.read_bytes()[: video.stat().st_size // 2])
    return video


def test_a_video_that_was_never_closed_is_refused_with_that_cause(tmp_path):
    video = write_video(tmp_path / "cut.mp4", [noise(seed) for seed in range(20)])
    with pytest.raises(InputError, match="never closed"):
        read(cut_in_half(video))


@pytest.mark.parametrize("name", ["cut.mkv", "cut.avi"])
def test_a_video_that_lost_its_end_is_read_up_to_there(tmp_path, name):
    video = write_video(tmp_path / name, [noise(seed, 160, 120) for seed in range(60)])
    frames, _, warnings = read(cut_in_half(video))
    assert 20 < len(frames) < 40
    assert "cut short" in warnings[0]
