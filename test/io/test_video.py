from contextlib import ExitStack
from datetime import datetime
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
import PIL.Image
import pytest

from drone_autonomy.core.errors import InputError
from drone_autonomy.core.settings.geo import GeoSettings
from drone_autonomy.io.opening import ReadOptions, open_recording
from drone_autonomy.io.sources import find_sources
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
        SUBTITLES.replace("\n", "\r").encode(),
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
    assert frames[2].camera.focal_px[0] == pytest.approx(80 * 24 / 43.27)
    assert warnings == []
    assert read(tmp_path / "DJI_0001.mp4", fps=1)[0][2].pose == frames[2].pose


def test_subtitles_without_a_position_are_said_to_have_none(tmp_path):
    (tmp_path / "clip.srt").write_text("1\n00:00:00,000 --> 00:00:01,000\nHello\n")
    frames, _, warnings = read(write_video(tmp_path / "clip.mp4", GREYS))
    assert {frame.pose.position for frame in frames} == {None}
    assert warnings == ["clip.srt gives no position for any frame"]


def flown(seconds, cue=lambda index: ""):
    """Give subtitles of a flight north at 5 m/s, with ten cues a second."""
    return "".join(
        f"{i + 1}\n00:00:{i // 10:02},{i % 10}00 --> 00:00:{(i + 1) // 10:02},{(i + 1) % 10}00\n"
        f"2026-05-04 10:00:{i // 10:02}.{i % 10}00\n{cue(i)} [latitude: {41.67 + i * 4.5e-6:.6f}] "
        "[longitude: -86.250000] [rel_alt: 30.0] [gb_yaw: 0.0 gb_pitch: -90.0 gb_roll: 0.0]\n\n"
        for i in range(round(seconds * 10))
    )


def test_subtitles_inside_the_video_are_read(tmp_path):
    (tmp_path / "track.srt").write_text(SUBTITLES)
    parts = [write_video(tmp_path / "plain.mkv", GREYS), tmp_path / "track.srt"]
    with av.open(str(tmp_path / "both.mkv"), "w") as both, ExitStack() as files:
        sources = [files.enter_context(av.open(str(part))) for part in parts]
        copies = [both.add_stream_from_template(source.streams[0]) for source in sources]
        for source, copy in zip(sources, copies, strict=True):
            for packet in filter(lambda packet: packet.size, source.demux()):
                packet.stream = copy
                both.mux(packet)
    frames, _, warnings = read(tmp_path / "both.mkv")
    assert frames[2].pose.position == pytest.approx((41.67002, -86.25), abs=1e-7)
    assert warnings == []


def test_the_text_track_of_an_mp4_is_read():
    # ffmpeg -f lavfi -i color=s=64x48:r=10:d=0.5 -i SUBTITLES.srt -c:s mov_text subtitled.mp4
    frames, _, warnings = read(Path(__file__).with_name("telemetry") / "subtitled.mp4")
    assert frames[2].pose.position == pytest.approx((41.67002, -86.25), abs=1e-7)
    assert (frames[2].pose.height_agl_m, warnings) == (pytest.approx(32), [])


def test_a_trimmed_clip_is_not_placed_by_the_whole_flights_subtitles(tmp_path):
    (tmp_path / "a.srt").write_text(flown(30))
    frames, _, (warning,) = read(write_video(tmp_path / "a.mp4", GREYS))
    assert {frame.pose.position for frame in frames} == {None}
    assert "a.srt was not used" in warning


def test_a_slight_overrun_is_in_the_error(tmp_path):
    (tmp_path / "a.srt").write_text(flown(2.3))
    assert read(write_video(tmp_path / "a.mp4", GREYS))[0][0].pose.position_sigma_m > 3.6


def test_each_frame_has_its_own_zoom_and_time(tmp_path):
    (tmp_path / "a.srt").write_text(flown(0.5, lambda i: f"[focal_len: 52.00] [dzoom: {i + 1}.00]"))
    with open_recording(
        write_video(tmp_path / "a.mp4", GREYS), GeoSettings(), ReadOptions(2)
    ) as video:
        shots = list(video.items)
    zooms = [shot.frame.camera.focal_px[0] / (80 * 52 / 43.27) for shot in shots]
    assert zooms == pytest.approx([1, 2, 3, 4, 5])
    assert shots[3].taken == datetime.fromisoformat("2026-05-04 10:00:00.300")
    assert (shots[3].moment_s, shots[3].frame.stamp_s) == pytest.approx((0.3, 1.5))


@pytest.mark.parametrize("rotation", [90, 180])
def test_a_turned_video_gives_no_places_and_says_why(tmp_path, rotation):
    (tmp_path / "a.srt").write_text(SUBTITLES)
    frames, _, (warning,) = read(write_video(tmp_path / "a.mov", GREYS, rotation=rotation))
    assert {frame.camera for frame in frames} == {None}
    assert "5 frames give no places: it was turned" in warning


def test_telemetry_that_is_not_read_is_named(tmp_path):
    (tmp_path / "a.ASS").write_text("[Script Info]")
    with av.open(str(tmp_path / "a.ts"), "w") as file:
        video, data = file.add_stream("mpeg2video", 25), file.add_data_stream("klv")
        video.width, video.height = 64, 48
        for index, grey in enumerate(GREYS):
            file.mux(video.encode(av.VideoFrame.from_ndarray(grey)))
            packet = av.Packet(bytes.fromhex("060e2b34020b01010e0103010100000000"))
            packet.stream, packet.pts, packet.time_base = data, index, Fraction(1, 25)
            file.mux(packet)
        file.mux(video.encode())
    assert "a.ASS and its KLV track" in read(tmp_path / "a.ts")[2][0]


@pytest.mark.parametrize("name", ["a.vtt", "a.GPX", "a.csv", "a.ssa"])
def test_unread_telemetry_beside_a_video_is_named_once_on_a_card(tmp_path, name):
    (tmp_path / name).write_text(SUBTITLES)
    _, _, warnings = read(write_video(tmp_path / "a.mp4", GREYS))
    assert warnings == [f"the telemetry in {name} is of a kind that is not read"]
    assert find_sources([tmp_path]).unsearched == []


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


@pytest.mark.parametrize("name", ["bad.mp4", "bad.mkv", "bad.ts"])
def test_a_video_is_searched_on_past_a_bad_block_and_the_loss_is_said(tmp_path, name):
    with av.open(str(tmp_path / name), "w") as file:
        stream = file.add_stream("libx264", 10, {"g": "10", "bf": "0"}, width=160, height=120)
        for seed in range(80):
            file.mux(
                stream.encode(
                    av.VideoFrame.from_ndarray(
                        np.roll(noise(0, 160, 120), seed, 0) // 2 + noise(seed, 160, 120) // 8
                    )
                )
            )
        file.mux(stream.encode())
    content = bytearray((tmp_path / name).read_bytes())
    content[len(content) // 3 : len(content) // 3 + 8192] = bytes(8192)
    (tmp_path / name).write_bytes(content)
    frames, _, warnings = read(tmp_path / name)
    assert frames[-1].stamp_s == pytest.approx(7.9)
    assert 55 <= sum(not frame.fault for frame in frames) < 80
    assert any("damaged" in each or "missing" in each for each in warnings)
