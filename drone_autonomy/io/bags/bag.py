"""A ROS 1 or ROS 2 bag, as one stream of messages over all its files."""

import re
import sys
import tempfile
from collections import Counter
from collections.abc import Collection, Generator, Mapping
from pathlib import Path
from typing import Any

import yaml
import zstandard
from rosbags.serde import SerdeError
from rosbags.typesys import Stores, TypesysError, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from drone_autonomy.core.errors import InputError
from drone_autonomy.io.bags.mcap_file import McapFile
from drone_autonomy.io.bags.ros1_file import Ros1File
from drone_autonomy.io.bags.scanning import unpacked
from drone_autonomy.io.bags.sqlite_file import SqliteFile
from drone_autonomy.io.bags.storage import SUFFIXES, RawMessage, Storage, StoredTopic, add_channel
from drone_autonomy.io.folders import files_in
from drone_autonomy.io.messages import topics
from drone_autonomy.io.messages.bags import typestore
from drone_autonomy.io.messages.convert import NS_PER_S, PACKAGE
from drone_autonomy.io.messages.images import MAX_MESSAGE_BYTES

# Humble's sqlite3 bags hold no type definitions, and these two types are not standard ones.
_VIDEO_TYPES = {
    "ffmpeg_image_transport_msgs/msg/FFMPEGPacket": (
        "std_msgs/Header header\nint32 width\nint32 height\nstring encoding\n"
        "uint64 pts\nuint8 flags\nbool is_bigendian\nuint8[] data"
    ),
    "foxglove_msgs/msg/CompressedVideo": (
        "builtin_interfaces/Time timestamp\nstring frame_id\nuint8[] data\nstring format"
    ),
}
CAMERA_TYPES = {topics.IMAGE.type, topics.IMAGE_COMPRESSED.type, *_VIDEO_TYPES}
_OWN_PICTURES = tuple(
    f"/{topic.name}"
    for topic in (topics.OVERLAY, topics.KEPT_FRAMES, topics.THUMBNAIL, topics.DOWNLINK)
)
_HEADER_TYPES = ("std_msgs/msg/Header", "builtin_interfaces/msg/Time")
_MOST_LISTED = 20
METADATA = "metadata.yaml"


class MessageError(InputError):
    """A message that cannot be read. The next one may be fine."""


class Bag:
    """A bag's folder, or one storage file. Use it in a `with`, which removes what was unpacked."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.warnings: list[str] = []
        """What is missing or damaged. Reading the messages can add to it."""
        self.channels: dict[str, StoredTopic] = {}
        self._scratch = tempfile.TemporaryDirectory(prefix="drone_autonomy_")
        self._stores: dict[str, Typestore] = {}
        try:
            files = self._parts() if path.is_dir() else [path]
            self._storages = [storage for file in files if (storage := self._open(file))]
            if not self._storages:
                raise InputError(f"{path} is not a readable bag{self._because()}")
        except BaseException:
            self.close()
            raise
        for storage in self._storages:
            for topic, channel in storage.channels.items():
                add_channel(self.channels, topic, channel)
        self.topics = {name: each.type for name, each in self.channels.items() if each.messages}
        """The type of each topic that has messages."""

    def __enter__(self) -> "Bag":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._scratch.cleanup()

    def camera(self, topic: str | None = None) -> str:
        """Name the camera topic: the one asked for, or the only one."""
        cameras = [name for name, kind in self.topics.items() if kind in CAMERA_TYPES]
        if topic is not None and cameras:
            asked = [name for name in cameras if name.strip("/") == topic.strip("/")]
            if not asked:
                raise InputError(f"{self.path} has no camera {topic}; it has {_listed(cameras)}")
            return asked[0]
        # `ros2 bag record --all` also catches the nodes' pictures, and each transport of a camera.
        cameras = [name for name in cameras if not name.endswith(_OWN_PICTURES)]
        cameras = [name for name in cameras if name.rpartition("/")[0] not in cameras]
        if not cameras:
            raise InputError(f"{self.path} has no camera topic{self._contents()}")
        if len(cameras) > 1:
            raise InputError(
                f"{self.path} has several cameras; pick one with --topic: {_listed(cameras)}"
            )
        return cameras[0]

    def messages(self, names: Collection[str]) -> Generator[RawMessage, None, None]:
        """Give these topics' messages in the order of their arrival, and warn of what is lost.

        A suspect picture is still worth searching. A suspect position is worse than none.
        """
        for storage in self._storages:
            channels = {name: each for name, each in storage.channels.items() if name in names}
            given, first_ns, last_ns = Counter[str](), 0, 0
            damaged_at_s, read_on = None, False
            for raw in storage.messages(channels) if channels else ():
                if raw is None:
                    if damaged_at_s is None:
                        damaged_at_s = (last_ns - first_ns) / NS_PER_S
                elif not raw.suspect or channels[raw.topic].type in CAMERA_TYPES:
                    first_ns, last_ns = first_ns or raw.time_ns, raw.time_ns
                    given[raw.topic] += 1
                    read_on = damaged_at_s is not None
                    yield raw
            is_short = given.total() < sum(each.messages for each in channels.values())
            if read_on or (storage.whole and (is_short or damaged_at_s is not None)):
                self.warn(_damage_warning(storage.path, damaged_at_s or 0.0, channels, given))

    def warn(self, warning: str) -> None:
        if warning not in self.warnings:
            self.warnings.append(warning)

    def deserialize(self, raw: RawMessage) -> Any:
        """Read a message. Those of an older release of the project may have fewer fields."""
        channel = self.channels[raw.topic]
        kind = channel.type
        own = kind in _VIDEO_TYPES or (kind.startswith(PACKAGE) and channel.definition)
        try:
            store = self._own_store(channel) if own else typestore()
            return store.deserialize_cdr(self.cdr(raw), kind)
        except (SerdeError, TypesysError) as error:
            raise MessageError(f"the message is not a whole {kind}") from error

    def cdr(self, raw: RawMessage) -> bytes:
        """Give the message as ROS 2 sends it."""
        channel, data = self.channels[raw.topic], raw.data
        if channel.encoding not in {"cdr", "ros1"}:
            raise MessageError(f"its messages are {channel.encoding}, not ROS messages")
        try:
            if channel.encoding == "ros1":
                data = bytes(self._own_store(channel).ros1_to_cdr(data, channel.type))
            elif data.startswith(zstandard.FRAME_HEADER):
                data = _unpacked_message(data)
        except (SerdeError, TypesysError, zstandard.ZstdError) as error:
            raise MessageError(f"the message is not a whole {channel.type}") from error
        return _with_variance(data) if channel.type == topics.HEIGHT_AGL.type else data

    def _own_store(self, channel: StoredTopic) -> Typestore:
        """Give the type as the bag defines it, but with the header of ROS 2."""
        kind = channel.type
        if kind not in self._stores:
            own = get_types_from_msg(channel.definition or _VIDEO_TYPES.get(kind, ""), kind)
            store = get_typestore(Stores.EMPTY)
            store.register(own | {name: typestore().fielddefs[name] for name in _HEADER_TYPES})
            self._stores[kind] = store
        return self._stores[kind]

    def _parts(self) -> list[Path]:
        """Find the files by their names, since a power loss leaves no `metadata.yaml`."""
        files, listed = files_in(self.path, SUFFIXES), _listed_files(self.path)
        names = {file.name for file in files}
        if listed is None:
            self.warn(f"{METADATA} is missing or damaged; every file was read")
        self.warnings += [f"{name} is missing" for name in listed or () if name not in names]
        if not files:
            raise InputError(f"{self.path} holds no bag files{self._because()}")
        if not is_one_bag(self.path):
            raise InputError(f"{self.path} holds several bags; name one: {_listed(names)}")
        # A file that is there both ways was being compressed when the recorder stopped.
        return [file for file in files if file.stem not in names]

    def _open(self, file: Path) -> Storage | None:
        try:
            storage = _open_storage(file, Path(self._scratch.name))
        except Exception as error:  # noqa: BLE001 - each library fails in its own ways
            self.warn(f"{file.name} cannot be read: {error}")
            return None
        if not storage.whole:
            self.warn(f"{file.name} was cut short, and its end may be missing")
        return storage

    def _contents(self) -> str:
        held = [f"{name} ({kind})" for name, kind in self.topics.items()]
        foreign = {each.encoding for each in self.channels.values()} - {"cdr", "ros1"}
        encodings = f", since it holds {_listed(foreign)} and not ROS messages" if foreign else ""
        return f"{encodings}; its topics are: {_listed(held) or 'none'}{self._because()}"

    def _because(self) -> str:
        return f" ({'; '.join(self.warnings)})" if self.warnings else ""


def is_one_bag(folder: Path) -> bool:
    """Say whether a folder's bag files are the parts of one recording."""
    names = {file.name for file in files_in(folder, SUFFIXES)}
    series = {re.sub(r"[-_0-9]*(\.\w+?)(\.zstd|\.active)?$", r"\1", name) for name in names}
    return len(series) <= 1 or names.issubset(_listed_files(folder) or ())


def _listed_files(folder: Path) -> list[str] | None:
    try:
        metadata = yaml.safe_load((folder / METADATA).read_bytes())
        paths = metadata["rosbag2_bagfile_information"]["relative_file_paths"]
        return [Path(path).name for path in paths]
    except (OSError, yaml.YAMLError, KeyError, TypeError, ValueError):
        return None


def _open_storage(path: Path, scratch: Path) -> Storage:
    """Open a file by its suffix. Whatever has to be unpacked or mended goes into `scratch`."""
    if path.suffix.lower() == ".zstd":
        with path.open("rb") as packed, (scratch / path.stem).open("wb") as plain:
            plain.writelines(unpacked("zstd", packed, sys.maxsize))
        path = scratch / path.stem
    if not path.stat().st_size:
        raise InputError("the file is empty")
    if path.suffix.lower() == ".mcap":
        return McapFile(path)
    return SqliteFile(path, scratch) if path.suffix.lower() == ".db3" else Ros1File(path)


def _damage_warning(
    path: Path, at_s: float, channels: Mapping[str, StoredTopic], given: Mapping[str, int]
) -> str:
    losses = [
        f"{each.messages - given[name]} of {each.messages} messages on {name}"
        for name, each in channels.items()
        if given[name] < each.messages
    ]
    lost = f"lost: {', '.join(losses)}" if losses else "what was recorded there may be lost"
    return f"{path.name} is damaged after {at_s:.1f} s, and was read on from there; {lost}"


def _unpacked_message(data: bytes) -> bytes:
    if zstandard.frame_content_size(data) > MAX_MESSAGE_BYTES:
        raise MessageError(f"the message is over the limit of {MAX_MESSAGE_BYTES >> 20} MiB")
    return zstandard.decompress(data, MAX_MESSAGE_BYTES)  # the limit for one of unstated size


def _with_variance(data: bytes) -> bytes:
    """Give a Range from before Iron the field that was added then."""
    try:
        typestore().deserialize_cdr(data, topics.HEIGHT_AGL.type)
    except SerdeError:
        return data + bytes(4)
    return data


def _listed(names: Collection[str]) -> str:
    more = f" and {len(names) - _MOST_LISTED} more" if len(names) > _MOST_LISTED else ""
    return ", ".join(sorted(names)[:_MOST_LISTED]) + more
