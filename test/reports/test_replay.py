import signal

import cv2
import numpy as np
import pytest

from drone_autonomy.core.errors import InputError
from drone_autonomy.core.settings.loading import load_settings
from drone_autonomy.core.types.decisions import Authority
from drone_autonomy.io.bags.bag import Bag
from drone_autonomy.io.messages.bags import ROSBAGS, typestore
from drone_autonomy.io.messages.convert import to_message
from drone_autonomy.reports.replay import replay
from drone_autonomy.sim.scenes import Grounds, render_scene
from test.io import made
from test.io.made import HERE, START_S, camera_entries, image, noise, write_bag
from test.reports.flown import lines
from test.yolo import red_square_detector

AT_ONCE = ["decision.startup_s=0"]


def run(source, overrides=(), **options):
    out = source.with_name("out")
    summary = replay(source, out, load_settings(overrides=overrides), **options)
    return summary, lines(out / "frames.jsonl"), lines(out / "events.jsonl")


def later(entries, by_s):
    return [(topic, at_s + by_s, image(at_s + by_s)) for topic, at_s, _ in entries]


@pytest.fixture
def photos(tmp_path):
    (tmp_path / "photos").mkdir()
    for number in (10, 9):
        cv2.imwrite(str(tmp_path / "photos" / f"{number}.png"), noise(number))
    return tmp_path / "photos"


def test_a_bag_gives_a_line_a_frame_with_its_stamp_and_position(tmp_path):
    entries = [*camera_entries(3), ("/fix", START_S, made.fix(START_S))]
    summary, frames, _ = run(write_bag(tmp_path / "bag", entries))
    assert [frame["index"] for frame in frames] == [0, 1, 2]
    assert (frames[0]["stamp"], frames[0]["file"]) == (START_S, None)
    assert frames[0]["position"] == list(HERE)
    assert summary["sources"] == {"image": "/camera/image", "fix": "/fix"}
    with Bag(tmp_path / "out" / "bag") as bag:
        assert bag.channels["/detections"].messages == 3
        assert "/overlay/compressed" in bag.topics


def test_photos_are_judged_one_by_one_whatever_came_before(photos):
    _, both, _ = run(photos)
    (photos / "9.png").unlink()
    _, (alone,), _ = run(photos, overwrite=True)
    assert [frame["file"] for frame in both] == ["9.png", "10.png"]
    assert both[1] | {"index": 0, "stamp": 0} == alone


def test_an_own_detector_that_is_not_calibrated_is_named_and_never_trusted(tmp_path):
    photo, own = tmp_path / "ground.png", red_square_detector(tmp_path / "own.onnx")
    cv2.imwrite(str(photo), render_scene(np.random.default_rng(0), Grounds(()), side=448).empty)
    summary, (frame,), _ = run(
        photo, [f"detector.yolo={own}", "decision.uncertainty_threshold=0.9"]
    )
    assert (frame["loss_of_reliability"], summary["trusted_frames"]) == (False, 0)
    assert any("own.onnx, which is not calibrated" in each for each in summary["warnings"])


def test_photos_at_a_slow_rate_are_a_sequence_that_does_not_go_stale(photos):
    summary, frames, events = run(photos, AT_ONCE, fps=0.5)
    assert summary["kind"] == "photo sequence"
    assert [frame["stamp"] for frame in frames] == [0, 2]
    assert "SILENT" not in {event["rule"] for event in events}


def test_staleness_fires_inside_a_gap_as_it_would_in_flight(tmp_path):
    entries = camera_entries(3)
    _, _, events = run(write_bag(tmp_path / "bag", entries + later(entries, 20)), AT_ONCE)
    (silent,) = (event for event in events if event["rule"] == "SILENT")
    assert silent["stamp"] - START_S == pytest.approx(0.2 + 0.8, abs=1e-3)


def test_a_camera_that_fails_before_the_bag_ends_is_told_with_its_fault(tmp_path):
    broken = [("/camera/image", START_S + n, image(START_S + n, step=5)) for n in (1, 2, 3)]
    summary, _, events = run(write_bag(tmp_path / "bag", camera_entries(2) + broken), AT_ONCE)
    assert events[-1]["rule"] == "SILENT"
    assert "step is 5" in events[-1]["reason"].lower()
    assert summary["dropped_frames"] == 3


def test_a_clock_that_is_set_years_on_or_back_costs_no_frame(tmp_path):
    stamps = [5, 5.1, START_S, START_S + 0.1, 5, 5.1]
    entries = [("/image", 100 + n / 10, image(stamp)) for n, stamp in enumerate(stamps)]
    summary, frames, _ = run(write_bag(tmp_path / "bag", entries))
    assert [frame["stamp"] for frame in frames] == pytest.approx(stamps)
    assert summary["duration_s"] < 1


def test_a_recorded_takeover_by_the_pilot_is_replayed(tmp_path):
    takeover = ("/authority", START_S + 0.15, to_message(Authority(True, "sticks"), ROSBAGS))
    bag = write_bag(tmp_path / "bag", [*camera_entries(4), takeover], store=typestore())
    _, frames, _ = run(bag)
    assert [frame["mode"] == "manual" for frame in frames] == [False, False, True, True]


def test_a_signal_abandons_the_picture_in_hand_even_if_it_is_the_first(photos):
    summary, frames, _ = run(photos, progress=lambda *_: signal.raise_signal(signal.SIGINT))
    assert (summary["complete"], summary["frames"], frames) == (False, 0, [])
    assert "stopped after 0 frames" in (photos.with_name("out") / "report.html").read_text()


def test_a_recording_with_no_usable_frame_is_refused_and_leaves_nothing(tmp_path):
    depth = [
        ("/depth", 1, image(1, encoding="32FC1", step=256, data=noise(width=256)[..., 0].ravel()))
    ]
    with pytest.raises(InputError, match="no usable frame on /depth: this is a depth image"):
        run(write_bag(tmp_path / "bag", depth))
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("name", "topic", "cause"),
    [
        ("bagel/db3", None, "no camera topic.*AAA"),
        ("bagel/db3_zstd", None, "no camera topic.*/rosout"),
        ("bagel/mcap", None, "no camera topic.*/fluid_pressure"),
        ("bagel/mcap_zstd", None, "no camera topic.*/rosout"),
        ("ctu_codecs", None, "compressed.bag has several cameras.*; .*depth image"),
        ("ctu_codecs/compressed.bag", None, "several cameras"),
        ("ctu_codecs/compressed.bag", "/spot/depth/frontleft/image/compressed", "depth image"),
        ("ctu_codecs/compressedDepth.bag", None, "depth image"),
        ("ctu_codecs/raw.bag", "/spot/depth/frontleft/image", "depth image"),
        ("mcap_explorer/demo.mcap", None, "protobuf and not ROS messages"),
        ("roboto/tiny.db3", None, "no camera topic.*/turtle1/pose"),
        ("roboto/tiny.mcap", None, "several cameras.*/dvs1/image_raw"),
        ("rosbag2_upstream/file_compression", None, "no camera topic.*/topic"),
        ("rosbag2_upstream/mcap_split", None, "no camera topic.*AAA"),
        ("rosbag2_upstream/message_compression", None, "no camera topic.*/topic"),
        ("rosbag2_upstream/talker_old", None, "no camera topic.*/topic"),
        ("rosbags_rs/test_bag_mcap", "/test/sensor_msgs/image", "data has 30 bytes"),
        (
            "rosbags_rs/test_bag_sqlite3",
            "/test/sensor_msgs/compressed_image",
            "not a whole picture",
        ),
    ],
)
def test_other_peoples_bags_are_refused_with_the_true_cause(
    shared_data, tmp_path, name, topic, cause
):
    with pytest.raises(InputError, match=cause):
        replay(shared_data / "recordings" / name, tmp_path, topic=topic)


def test_a_bag_of_two_pixel_pictures_replays_and_trusts_nothing(shared_data, tmp_path):
    summary = replay(shared_data / "recordings" / "ait_images", tmp_path)
    assert (summary["frames"], summary["trusted_frames"]) == (3, 0)
