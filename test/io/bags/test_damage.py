"""Every kind of bag, with a bad block anywhere in it."""

import contextlib
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from mcap.writer import CompressionType
from mcap.writer import Writer as McapWriter
from rosbags import rosbag1
from rosbags.typesys import Stores, get_typestore

from drone_autonomy.core.errors import InputError
from drone_autonomy.io.bags.bag import Bag
from test.io.made import JAZZY, START_S, camera_entries, fix, noise, read, write_bag

FRAMES, BLOCK = 20, 4096
ENTRIES = camera_entries(FRAMES)
IMAGE = "sensor_msgs/msg/Image"


def mcap(folder, *, finish=True, entries=ENTRIES, **options):
    with (folder / "a.mcap").open("wb") as file:
        writer, channels = McapWriter(file, **{"chunk_size": 15_000} | options), {}
        writer.start("ros2")
        for topic, arrived_s, message in entries:
            kind, time_ns = message.__msgtype__, round(arrived_s * 1e9)
            if topic not in channels:
                schema = writer.register_schema(kind, "ros2msg", b"")
                channels[topic] = writer.register_channel(topic, "cdr", schema)
            writer.add_message(
                channels[topic], time_ns, bytes(JAZZY.serialize_cdr(message, kind)), 0
            )
        (writer.finish if finish else writer.flush)()
    return folder / "a.mcap"


def ros1(folder, compression=None):
    store, writer = get_typestore(Stores.ROS1_NOETIC), rosbag1.Writer(folder / "a.bag")
    writer.chunk_threshold = 15_000
    if compression:
        writer.set_compression(writer.CompressionFormat[compression])
    with writer:
        connection = writer.add_connection("/camera/image", IMAGE, typestore=store)
        for _, arrived_s, message in ENTRIES:
            header = store.types["std_msgs/msg/Header"](0, message.header.stamp, "")
            data = store.serialize_ros1(replace(message, header=header), IMAGE)
            writer.write(connection, round(arrived_s * 1e9), data)
    return folder / "a.bag"


def sqlite(folder):
    return write_bag(folder / "a", ENTRIES, "SQLITE3") / "a.db3"


PLAIN = partial(mcap, compression=CompressionType.NONE)
WRITERS = {
    "mcap zstd": mcap,
    "mcap lz4": partial(mcap, compression=CompressionType.LZ4),
    "mcap plain": PLAIN,
    "mcap one chunk": partial(PLAIN, chunk_size=10**6),
    "mcap unchecked": partial(PLAIN, enable_crcs=False),
    "mcap unchunked": partial(mcap, use_chunking=False),
    "mcap unfinished": partial(mcap, finish=False),
    "ros1": ros1,
    "ros1 bz2": partial(ros1, compression="BZ2"),
    "ros1 lz4": partial(ros1, compression="LZ4"),
    "sqlite": sqlite,
}


def spoil(path, whole, start, junk):
    path.write_bytes(whole[:start] + junk[: len(whole) - start] + whole[start + len(junk) :])


@pytest.mark.parametrize(
    "junk", [bytes(BLOCK), np.random.default_rng(0).bytes(BLOCK)], ids=["0", "?"]
)
@pytest.mark.parametrize("kind", WRITERS)
def test_a_bad_block_costs_only_the_frames_near_it_and_the_loss_is_told(tmp_path, kind, junk):
    path = WRITERS[kind](tmp_path)
    whole, losses = path.read_bytes(), 0
    # Some formats describe their topics only once, near their start.
    for start in range(10 * BLOCK, len(whole) - BLOCK, BLOCK):
        spoil(path, whole, start, junk)
        frames, dropped, warnings = read(path)
        indexes = [round((frame.stamp_s - START_S) * 10) for frame in frames]
        assert indexes == sorted(set(indexes))
        intact = [np.array_equal(f.image, noise(n)) for n, f in zip(indexes, frames, strict=True)]
        assert sum(intact) >= FRAMES - 4, start
        if len(frames) + len(dropped) < FRAMES:
            losses += 1
            assert any("damaged" in each or "cut short" in each for each in warnings), start
    assert losses


def test_the_warning_says_when_and_how_much(tmp_path):
    path = mcap(tmp_path)
    whole = path.read_bytes()
    spoil(path, whole, whole.index(b"zstd", len(whole) // 2) - 20, bytes(40))
    assert read(path)[2] == [
        "a.mcap is damaged after 1.1 s, and was read on from there; "
        "lost: 2 of 20 messages on /camera/image"
    ]


def test_a_chunk_that_fails_its_check_gives_untrusted_pictures_and_no_positions(tmp_path):
    path = PLAIN(tmp_path, entries=[("/fix", START_S, fix(START_S)), *ENTRIES])
    spoil(path, path.read_bytes(), 2000, b"?!")
    frames, _, warnings = read(path)
    assert [frame.fault for frame in frames[:3]] == ["the recording is damaged"] * 2 + [""]
    assert not any(frame.pose.position for frame in frames)
    assert "1 of 1 messages on /fix" in warnings[0]


@pytest.mark.parametrize("kind", ["mcap zstd", "ros1"])
def test_a_bag_whose_first_block_is_bad_is_read_by_its_index(tmp_path, kind):
    path = WRITERS[kind](tmp_path)
    spoil(path, path.read_bytes(), 0, bytes(BLOCK))
    assert len(read(path)[0]) >= FRAMES - 2


def test_a_ros1_bag_that_was_never_closed_is_read(tmp_path):
    whole = ros1(tmp_path).read_bytes()
    (tmp_path / "b.bag.active").write_bytes(whole[: len(whole) // 2])
    frames, _, warnings = read(tmp_path / "b.bag.active")
    assert len(frames) == 9
    assert warnings == ["b.bag.active was cut short, and its end may be missing"]


def test_chunks_that_overlap_in_time_are_merged(tmp_path):
    with Bag(mcap(tmp_path, entries=ENTRIES[1::2] + ENTRIES[::2])) as bag:
        times_ns = [raw.time_ns for raw in bag.messages(bag.topics)]
    assert (len(times_ns), times_ns) == (FRAMES, sorted(times_ns))


@pytest.mark.parametrize("kind", WRITERS)
def test_bad_bytes_in_its_headers_give_frames_or_a_plain_error(tmp_path, kind):
    path, rng = WRITERS[kind](tmp_path), np.random.default_rng(0)
    whole = path.read_bytes()
    for _ in range(15):
        start = int(rng.choice([0, BLOCK, len(whole) - 900]) + rng.integers(900))
        spoil(path, whole, start, rng.bytes(rng.integers(1, 9)))
        with contextlib.suppress(InputError):
            assert len(read(path)[0]) <= FRAMES
