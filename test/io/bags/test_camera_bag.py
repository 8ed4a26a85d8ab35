import math

import numpy as np
import pytest
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from drone_autonomy.core.errors import InputError
from drone_autonomy.io.recording import Dropped
from test.io import made
from test.io.made import HERE, START_S, camera_entries, fix, image, read, write_bag
from test.io.messages.test_images import video_packets


def stamps_read(tmp_path, stamps):
    entries = [("/image", START_S + n / 10, image(stamp)) for n, stamp in enumerate(stamps)]
    frames, _, warnings = read(write_bag(tmp_path / "bag", entries))
    return [frame.stamp_s for frame in frames], warnings


@pytest.mark.parametrize(
    ("stamps", "mended"),
    [
        ([0, 0, 0], [START_S, START_S + 0.1, START_S + 0.2]),
        ([5, 5, 5], [5, 5.1, 5.2]),
        ([5, 5.1, 5.1, 5.3], [5, 5.1, 5.2, 5.3]),
        ([5, 5.2, 5.1, 5.3], [5, 5.2, 5.25, 5.3]),
        ([START_S, 0, START_S + 0.2], [START_S, START_S + 0.1, START_S + 0.2]),
        ([0, START_S + 0.1, START_S + 0.2], [START_S, START_S + 0.1, START_S + 0.2]),
    ],
)
def test_zero_repeated_and_late_stamps_are_timed_by_arrival(tmp_path, stamps, mended):
    found, warnings = stamps_read(tmp_path, stamps)
    assert found == pytest.approx(mended, abs=1e-5)
    assert "timed by their arrival" in warnings[0]


@pytest.mark.parametrize("stamps", [[0, 0.1, 0.2], [9, 9.1, 5, 5.1], [9, 0, 0.1], [5, 500, 500.1]])
def test_a_clock_that_starts_at_zero_or_jumps_is_kept(tmp_path, stamps):
    assert stamps_read(tmp_path, stamps) == (pytest.approx(stamps), [])


def test_a_bad_frame_is_dropped_and_the_size_may_change(tmp_path):
    pictures = [image(1), image(2, step=5), image(3, made.noise(width=33, height=21))]
    bag = write_bag(tmp_path / "bag", [("/image", n, each) for n, each in enumerate(pictures)])
    frames, others, _ = read(bag)
    assert [frame.image.shape for frame in frames] == [(48, 64, 3), (21, 33, 3)]
    assert others == [Dropped("step is 5, but a row of 64x48 bgr8 takes 192 bytes")]


@pytest.mark.parametrize("store", [made.JAZZY, get_typestore(Stores.ROS2_HUMBLE)])
def test_telemetry_of_the_cameras_own_drone_is_interpolated_to_the_frame(tmp_path, store):
    entries = [
        ("/d1/camera/image", 5.05, image(5.05)),
        ("/d1/camera/camera_info", 5.05, made.camera_info(5.05)),
        ("/d1/fix", 5.0, fix(5.0, 41.0000)),
        ("/d1/fix", 5.1, fix(5.1, 41.00002)),
        ("/d2/fix", 5.0, fix(5.0, 50.0)),
        ("/d1/height_agl", 5.0, made.height(5.0, store=store)),
        ("/d1/gimbal", 5.0, made.looking_down(5.0)),
    ]
    (frame,), _, warnings = read(write_bag(tmp_path / "bag", entries, store=store))
    assert frame.pose.position == pytest.approx((41.00001, HERE[1]), abs=1e-7)
    assert frame.pose.height_agl_m == 30
    assert frame.pose.camera_enu == (-0.5, 0.5, 0.5, 0.5)
    assert frame.camera.focal_px == (64, 64)
    assert warnings == []


@pytest.mark.parametrize("bad", [{"latitude": math.nan}, {"status": -1}])
def test_nan_or_no_fix_gives_no_position(tmp_path, bad):
    entries = [*camera_entries(1), ("/fix", START_S, fix(START_S, **bad))]
    (frame,), _, _ = read(write_bag(tmp_path / "bag", entries))
    assert frame.pose.position is None


def test_a_range_of_another_name_is_used_only_when_remapped(tmp_path):
    entries = [
        *camera_entries(1),
        ("/mavros/global_position/global", START_S, fix(START_S)),
        ("/sonar", START_S, made.height(START_S)),
    ]
    bag = write_bag(tmp_path / "bag", entries)
    (frame,), _, warnings = read(bag)
    assert (frame.pose.position, frame.pose.height_agl_m) == (HERE, None)
    assert "/sonar, add --remap height_agl=TOPIC" in warnings[0]
    assert read(bag, remap={"height_agl": "/sonar"})[0][0].pose.height_agl_m == 30
    with pytest.raises(InputError, match="no sensor_msgs/msg/NavSatFix on /sonar"):
        read(bag, remap={"fix": "/sonar"})


def test_an_h264_topic_that_starts_between_keyframes_is_read_from_the_first(tmp_path):
    kind = "ffmpeg_image_transport_msgs/msg/FFMPEGPacket"
    store = get_typestore(Stores.ROS2_JAZZY)
    fields = "int32 width\nint32 height\nstring encoding\nuint64 pts\nuint8 flags"
    text = f"std_msgs/Header header\n{fields}\nbool is_bigendian\nuint8[] data"
    store.register(get_types_from_msg(text, kind))
    rest = {"width": 64, "height": 48, "pts": 0, "flags": 0, "is_bigendian": False}
    entries = [
        (
            "/image/ffmpeg",
            arrived_s,
            made.message(kind, p.header.stamp.sec, store, encoding="libx264", data=p.data, **rest),
        )
        for arrived_s, p in enumerate(video_packets("libx264", "")[3:])
    ]
    frames, others, _ = read(write_bag(tmp_path / "bag", entries, store=store))
    assert [frame.stamp_s for frame in frames] == list(range(10, 20))
    assert np.mean(frames[0].image) == pytest.approx(100, abs=5)
    assert others == [Dropped("the video had no keyframe yet")] * 7
