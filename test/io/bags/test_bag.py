import shutil
import sqlite3
from contextlib import closing

import numpy as np
import pytest
import zstandard
from rosbags.rosbag2 import CompressionFormat, CompressionMode

from drone_autonomy.core.errors import InputError
from drone_autonomy.reports.replay import replay
from test.io.made import START_S, camera_entries, fix, noise, read, write_bag

STORAGES = {"MCAP": "*.mcap", "SQLITE3": "*.db3"}


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def assert_frames(frames, count, **size):
    assert [frame.stamp_s - START_S for frame in frames] == pytest.approx(
        [index / 10 for index in range(count)], abs=1e-5
    )
    assert all(np.array_equal(frame.image, noise(n, **size)) for n, frame in enumerate(frames))


@pytest.mark.parametrize("storage", STORAGES)
@pytest.mark.parametrize("compression", [None, "FILE", "MESSAGE"])
def test_every_form_of_bag_gives_the_same_frames_and_is_left_as_it_was(
    tmp_path, storage, compression
):
    compression = compression and (CompressionMode[compression], CompressionFormat.ZSTD)
    made = write_bag(tmp_path / "made", camera_entries(5), storage, compression)
    bag = made.rename(tmp_path / "vol été #2 100%?")
    before = contents(bag)
    lone = next(bag.glob("made*"))
    for source in (bag, bag / "metadata.yaml", lone):
        frames, others, warnings = read(source)
        assert_frames(frames, 5)
        assert others == warnings == []
    assert contents(bag) == before


def test_split_files_are_read_in_the_order_of_their_numbers_with_no_metadata(tmp_path):
    bag = tmp_path / "flight"
    bag.mkdir()
    zstd = (CompressionMode.FILE, CompressionFormat.ZSTD)
    for index, entry in enumerate(camera_entries(12)):
        part = write_bag(
            tmp_path / f"flight_{index}", [entry], "SQLITE3", zstd if index < 11 else None
        )
        shutil.move(next(part.glob("*.db3*")), bag)
    frames, _, warnings = read(bag)
    assert_frames(frames, 12)
    assert warnings == ["metadata.yaml is missing or damaged; every file was read"]


@pytest.mark.parametrize("storage", STORAGES)
def test_a_bag_cut_short_by_a_power_loss_is_read_as_far_as_it_goes(tmp_path, storage):
    size = {"width": 320, "height": 240}
    bag = write_bag(tmp_path / "cut", camera_entries(30, **size), storage)
    (bag / "metadata.yaml").unlink()
    file = next(bag.glob(STORAGES[storage]))
    file.write_bytes(file.read_bytes()[: file.stat().st_size * 6 // 10])
    before = contents(bag)
    frames, _, warnings = read(bag)
    assert 14 <= len(frames) <= 18
    assert_frames(frames, len(frames), **size)
    assert f"{file.name} was cut short, and its end may be missing" in warnings
    assert contents(bag) == before


def test_messages_that_only_reached_the_write_ahead_log_are_read(tmp_path):
    live = write_bag(tmp_path / "live", camera_entries(3), "SQLITE3")
    with closing(sqlite3.connect(live / "live.db3", isolation_level=None)) as database:
        last = database.execute("SELECT * FROM messages ORDER BY id DESC").fetchall()[0]
        database.execute("DELETE FROM messages WHERE id = ?", last[:1])
        database.execute("PRAGMA journal_mode = WAL")
        database.execute("INSERT INTO messages VALUES (?, ?, ?, ?)", last)
        bag = shutil.copytree(live, tmp_path / "power cut")
    before = contents(bag)
    assert_frames(read(bag)[0], 3)
    assert contents(bag) == before


def test_a_missing_or_empty_part_is_named_and_the_rest_is_read(tmp_path):
    bag = write_bag(tmp_path / "flight", camera_entries(3))
    (bag / "flight.mcap").rename(bag / "flight_0.mcap")
    (bag / "flight_1.mcap").touch()
    frames, _, warnings = read(bag)
    assert len(frames) == 3
    assert warnings == ["flight.mcap is missing", "flight_1.mcap cannot be read: the file is empty"]


def test_a_bag_with_no_type_definitions_uses_the_standard_types(tmp_path):
    bag = write_bag(tmp_path / "humble", camera_entries(2), "SQLITE3")
    with closing(sqlite3.connect(bag / "humble.db3", isolation_level=None)) as database:
        database.execute("DROP TABLE message_definitions")
    assert_frames(read(bag)[0], 2)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        ("topics SET serialization_format = x'00'", "no camera"),
        ("messages SET data = 7", "damaged"),
    ],
)
def test_a_database_with_values_of_the_wrong_kind_is_refused(tmp_path, damage, cause):
    bag = write_bag(tmp_path / "bag", camera_entries(2), "SQLITE3")
    with closing(sqlite3.connect(bag / "bag.db3", isolation_level=None)) as database:
        database.execute(f"UPDATE {damage}")
    with pytest.raises(InputError, match=cause):
        replay(bag, tmp_path / "out")


def test_a_compressed_message_that_claims_a_huge_size_is_not_unpacked(tmp_path):
    bag = write_bag(tmp_path / "bag", camera_entries(1), "SQLITE3")
    claim = zstandard.FRAME_HEADER + b"\xe0" + (2**40).to_bytes(8, "little")
    with closing(sqlite3.connect(bag / "bag.db3", isolation_level=None)) as database:
        database.execute("UPDATE messages SET data = ?", [claim])
    assert read(bag)[1][0].reason == "the message is over the limit of 512 MiB"


def test_several_cameras_are_listed_and_topic_picks_one(tmp_path):
    entries = camera_entries(2, "/colour/image") + camera_entries(3, "/thermal/image")
    bag = write_bag(tmp_path / "two", entries)
    for topic in (None, "/side/image"):
        with pytest.raises(InputError, match="/colour/image, /thermal/image"):
            read(bag, topic=topic)
    assert len(read(bag, topic="thermal/image")[0]) == 3


def test_the_overlay_and_a_second_transport_are_not_other_cameras(tmp_path):
    others = camera_entries(1, "/camera/image/compressed") + camera_entries(
        1, "/overlay/compressed"
    )
    assert len(read(write_bag(tmp_path / "all", camera_entries(2) + others))[0]) == 2


def test_a_bag_without_a_camera_lists_its_topics(tmp_path):
    bag = write_bag(tmp_path / "blind", [("/fix", START_S, fix(START_S))])
    with pytest.raises(InputError, match=r"no camera.*/fix \(sensor_msgs/msg/NavSatFix\)"):
        read(bag)


@pytest.mark.parametrize("name", ["x.mcap", "x.db3", "x.bag", "x.db3.zstd"])
def test_a_file_that_is_no_bag_is_refused(tmp_path, name):
    (tmp_path / name).write_text("not a bag at all\n" * 100)
    with pytest.raises(InputError, match="is not a readable bag"):
        read(tmp_path / name)


@pytest.mark.parametrize(
    ("name", "topic", "shapes"),
    [
        ("ait_images", None, [(2, 2)] * 3),
        ("fiducials/aruco_images.bag", None, [(960, 1280)]),
        ("fiducials/aruco_marker.bag", None, [(720, 1280)]),
        ("ctu_codecs/raw.bag", "/spot/camera/hand_color/image", [(480, 640)]),
        ("ctu_codecs/compressed.bag", "/spot/camera/hand_mono/image/compressed", [(171, 224)]),
        ("roboto/tiny.bag", "/dvs/image_raw", [(260, 346)] * 4),
        ("roboto/tiny.mcap", "/dvs/image_raw", [(260, 346)] * 4),
    ],
)
def test_other_peoples_bags_give_their_frames(shared_data, name, topic, shapes):
    frames, _, _ = read(shared_data / "recordings" / name, topic=topic)
    assert [frame.image.shape[:2] for frame in frames] == shapes
