"""A ROS 1 bag (https://wiki.ros.org/Bags/Format/2.0), with or without its index."""

import io
import re
from collections import Counter
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple

from rosbags import rosbag1

from drone_autonomy.core.errors import InputError
from drone_autonomy.io.bags.scanning import (
    MAX_RECORD_BYTES,
    Data,
    FileBytes,
    RecordFormat,
    unpacked,
)
from drone_autonomy.io.bags.storage import RawMessage, StoredTopic, add_channel, ros2_type

_MAGIC = b"#ROSBAG V2.0\n"
_MESSAGE, _BAG_HEADER, _CHUNK, _CONNECTION = b"\2", b"\3", b"\5", b"\7"
_MAX_HEADER_BYTES = 1024


class _Ros1Record(NamedTuple):
    fields: dict[bytes, bytes]
    data: bytes
    suspect: bool


class Ros1File:
    """Reads by the index while that leads to messages, and otherwise from start to end."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.whole = True
        self.channels: dict[str, StoredTopic] = {}
        self._topics: dict[bytes, str] = {}
        try:
            with rosbag1.Reader(path) as reader:
                for each in reader.connections:
                    channel = StoredTopic(each.msgtype, "ros1", each.msgdef.data, each.msgcount)
                    add_channel(self.channels, each.topic, channel)
                    self._topics[each.id.to_bytes(4, "little")] = each.topic
        except Exception as error:  # the library fails in many ways
            self._survey()
            if not self.channels:
                raise InputError("it is not a ROS 1 bag, or holds no whole message") from error

    def messages(self, topics: Collection[str]) -> Iterator[RawMessage | None]:
        given = Counter[str]()
        try:
            with rosbag1.Reader(self.path) as reader:
                connections = [each for each in reader.connections if each.topic in topics]
                for connection, time_ns, data in reader.messages(connections):
                    given[connection.topic] += 1
                    yield RawMessage(connection.topic, time_ns, data)
        except Exception:  # noqa: BLE001 - as above
            for message in self._scanned(topics):
                if message and given[message.topic] > 0:
                    given[message.topic] -= 1
                else:
                    yield message

    def _scanned(self, topics: Collection[str]) -> Iterator[RawMessage | None]:
        for record in self._records():
            if record is None:
                yield None
            elif record.fields[b"op"] == _MESSAGE:
                topic, time = (
                    self._topics.get(record.fields.get(b"conn", b"")),
                    record.fields.get(b"time", b""),
                )
                if topic is not None and topic in topics:
                    time_ns = _number(time[:4]) * 10**9 + _number(time[4:8])
                    yield RawMessage(topic, time_ns, record.data, record.suspect)

    def _survey(self) -> None:
        """Learn from the data what the index would have said."""
        counts, described = Counter[bytes](), {}
        for fields, data, _ in filter(None, self._records()):
            key = fields.get(b"conn", b"")
            if fields[b"op"] == _MESSAGE:
                counts[key] += 1
            elif fields[b"op"] == _CONNECTION and b"type" in (connection := _fields(data)):
                described[key] = connection | fields
            elif fields[b"op"] == _BAG_HEADER:
                self.whole = 0 < _number(fields.get(b"index_pos", b"")) < self.path.stat().st_size
        for key, fields in described.items():
            topic, kind, definition = (
                fields.get(name, b"").decode(errors="replace")
                for name in (b"topic", b"type", b"message_definition")
            )
            self._topics[key] = topic
            add_channel(
                self.channels, topic, StoredTopic(ros2_type(kind), "ros1", definition, counts[key])
            )

    def _records(self) -> Iterator[_Ros1Record | None]:
        with self.path.open("rb") as file:
            for record in _scan(FileBytes(file), len(_MAGIC)):
                if record and record.fields[b"op"] == _CHUNK:
                    yield from _chunk_records(record)
                else:
                    yield record


def _number(data: bytes) -> int:
    return int.from_bytes(data, "little")


def _fields(header: bytes) -> dict[bytes, bytes]:
    """Read `name=value` fields, each after its length. None are given unless all are whole."""
    fields, at = {}, 0
    while at < len(header):
        start, at = at + 4, at + 4 + _number(header[at : at + 4])
        name, equals, value = header[start:at].partition(b"=")
        if not equals or at > len(header):
            return {}
        fields[name] = value
    return fields


def _header(data: Data, at: int) -> tuple[dict[bytes, bytes], int]:
    """Give a record's fields, and where its data starts."""
    size = _number(data[at : at + 4])
    return _fields(data[at + 4 : at + 4 + size]) if size <= _MAX_HEADER_BYTES else {}, at + size + 8


def _end_of(data: Data, at: int) -> int | None:
    fields, start = _header(data, at)
    if b"op" not in fields or (size := _number(data[start - 4 : start])) > MAX_RECORD_BYTES:
        return None
    return start + size


_FORMAT = RecordFormat(_end_of, re.compile(rb"\x04\0{3}op=[\x02\x05\x07]"), range(4, 128))


def _scan(data: Data, start: int) -> Iterator[_Ros1Record | None]:
    for span in _FORMAT.scan(data, start):
        if span is None:
            yield None
        else:
            fields, body = _header(data, span.start)
            yield _Ros1Record(fields, data[body : span.end], span.suspect)


def _chunk_records(chunk: _Ros1Record) -> Iterator[_Ros1Record | None]:
    data, size = chunk.data, _number(chunk.fields.get(b"size", b""))
    if (compression := chunk.fields.get(b"compression", b"")) != b"none":
        data = b"".join(unpacked(compression.decode(errors="replace"), io.BytesIO(data)))
    if len(data) != size:
        yield None
    for record in _scan(data, 0):
        yield record and record._replace(suspect=record.suspect or len(data) != size)
