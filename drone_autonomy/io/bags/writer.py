"""Writes a rosbag2 folder in MCAP, which a power cut leaves readable up to its last `sync`."""

import os
from collections import Counter
from pathlib import Path
from typing import Any

import yaml
from mcap.writer import Writer

from drone_autonomy.io.messages.bags import ROSBAGS, typestore
from drone_autonomy.io.messages.convert import nanoseconds, to_message
from drone_autonomy.io.messages.topics import Topic

METADATA_VERSION = 5
"""The newest that Humble reads. Jazzy reads it too."""


class BagWriter:
    """A new bag in `folder`, which must not exist yet."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True)
        self.path = folder / f"{folder.name}_0.mcap"
        self._file = self.path.open("xb")
        self._mcap = Writer(self._file)
        self._mcap.start(profile="ros2", library="drone_autonomy")
        self._channels: dict[Topic, int] = {}
        self._counts: Counter[Topic] = Counter()
        self._span_ns: tuple[int, int] | None = None

    def __enter__(self) -> "BagWriter":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def size_bytes(self) -> int:
        return self._file.tell()

    def write(self, topic: Topic, time_s: float, content: Any) -> None:
        """Add the topic's value, a rosbags message, or the bytes of a serialised message."""
        if topic.value is not None and isinstance(content, topic.value):
            content = to_message(content, ROSBAGS)
        if not isinstance(content, bytes):
            content = bytes(typestore().serialize_cdr(content, topic.type))
        time_ns = max(0, nanoseconds(time_s))
        self._mcap.add_message(self._channel(topic), time_ns, content, publish_time=time_ns)
        self._counts[topic] += 1
        first_ns, last_ns = self._span_ns or (time_ns, time_ns)
        self._span_ns = min(first_ns, time_ns), max(last_ns, time_ns)

    def sync(self) -> None:
        """Put all that was written on the disk."""
        self._mcap.flush()  # type: ignore[no-untyped-call]
        os.fsync(self._file.fileno())

    def close(self) -> None:
        with self._file:
            self._mcap.finish()  # type: ignore[no-untyped-call]
        metadata = yaml.safe_dump({"rosbag2_bagfile_information": self._metadata()})
        self.path.with_name("metadata.yaml").write_text(metadata, "utf-8")

    def _channel(self, topic: Topic) -> int:
        if topic not in self._channels:
            definition, _ = typestore().generate_msgdef(topic.type, ros_version=2)
            schema = self._mcap.register_schema(topic.type, "ros2msg", definition.encode())
            self._channels[topic] = self._mcap.register_channel(
                _absolute(topic), "cdr", schema, {"offered_qos_profiles": ""}
            )
        return self._channels[topic]

    def _metadata(self) -> dict[str, Any]:
        first_ns, last_ns = self._span_ns or (0, 0)

        def extent() -> dict[str, Any]:
            return {
                "starting_time": {"nanoseconds_since_epoch": first_ns},
                "duration": {"nanoseconds": last_ns - first_ns},
                "message_count": self._counts.total(),
            }

        return {
            "version": METADATA_VERSION,
            "storage_identifier": "mcap",
            "compression_format": "",
            "compression_mode": "",
            "relative_file_paths": [self.path.name],
            "files": [{"path": self.path.name, **extent()}],
            **extent(),
            "topics_with_message_count": [
                {
                    "message_count": count,
                    "topic_metadata": {
                        "name": _absolute(topic),
                        "type": topic.type,
                        "serialization_format": "cdr",
                        "offered_qos_profiles": "",
                    },
                }
                for topic, count in self._counts.items()
            ],
        }


def _absolute(topic: Topic) -> str:
    return "/" + topic.name.removeprefix("/")
