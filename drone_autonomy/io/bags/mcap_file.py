"""An MCAP file (https://mcap.dev/spec), with or without its summary."""

import heapq
import io
import math
import re
import struct
import zlib
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from mcap import records
from mcap.data_stream import ReadDataStream
from mcap.exceptions import McapError
from mcap.opcode import Opcode

from drone_autonomy.core.errors import InputError
from drone_autonomy.io.bags.scanning import (
    MAX_RECORD_BYTES,
    Data,
    FileBytes,
    RecordFormat,
    unpacked,
)
from drone_autonomy.io.bags.storage import RawMessage, StoredTopic, add_channel, ros2_type

_MAGIC = b"\x89MCAP0\r\n"
_HEADER = struct.Struct("<BQ")
_MESSAGE = struct.Struct("<H4xQ8x")  # its channel and log time
_FOOTER = struct.Struct("<9xQ8xI8s")  # the summary's start and CRC, then the magic
_FIRST_PRIVATE_OPCODE = 0x80
_PARSED: dict[int, Any] = {
    Opcode.SCHEMA: records.Schema,
    Opcode.CHANNEL: records.Channel,
    Opcode.CHUNK: records.Chunk,
    Opcode.CHUNK_INDEX: records.ChunkIndex,
    Opcode.STATISTICS: records.Statistics,
}


class _Message(NamedTuple):
    channel: int
    time_ns: int
    data: bytes
    suspect: bool


class McapFile:
    """Reads by the summary's index if that is sound, and otherwise from start to end."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.channels: dict[str, StoredTopic] = {}
        self._topics: dict[int, str] = {}
        self._chunks: list[records.ChunkIndex] = []
        with path.open("rb") as file:
            data = FileBytes(file)
            self.whole = data[-len(_MAGIC) :] == _MAGIC
            if not (self.whole or data[: len(_MAGIC)] == _MAGIC):
                raise InputError("it is not an MCAP file")
            self._stop = len(data) - len(_MAGIC) * self.whole
            summary = _summary(data)
            if {records.Statistics, records.Schema, records.Channel}.issubset(map(type, summary)):
                self._learn(summary)
                self._chunks = [each for each in summary if isinstance(each, records.ChunkIndex)]
            else:
                self._learn(_records(data, len(_MAGIC), self._stop))

    def messages(self, topics: Collection[str]) -> Iterator[RawMessage | None]:
        wanted = {key: topic for key, topic in self._topics.items() if topic in topics}
        with self.path.open("rb") as file:
            data = FileBytes(file)
            indexed = self._chunks and self._in_order_of_time(data, wanted)
            for record in indexed or _records(data, len(_MAGIC), self._stop):
                if record is None:
                    yield None
                elif isinstance(record, _Message) and record.channel in wanted:
                    yield RawMessage(wanted[record.channel], *record[1:])

    def _in_order_of_time(self, data: Data, wanted: Collection[int]) -> Iterator[_Message | None]:
        chunks = [
            chunk
            for chunk in sorted(self._chunks, key=lambda chunk: chunk.message_start_time)
            if any(key in wanted for key in chunk.message_index_offsets or wanted)
        ]
        next_starts = [*(chunk.message_start_time for chunk in chunks[1:]), math.inf]
        waiting: list[tuple[int, int, _Message]] = []
        order = count()
        for chunk, next_start_ns in zip(chunks, next_starts, strict=False):
            start, damaged = chunk.chunk_start_offset, False
            for record in _records(data, start, start + chunk.chunk_length):
                damaged |= record is None
                if isinstance(record, _Message) and record.channel in wanted:
                    heapq.heappush(waiting, (record.time_ns, next(order), record))
            yield from [None] * damaged
            while waiting and waiting[0][0] <= next_start_ns:
                yield heapq.heappop(waiting)[2]

    def _learn(self, found: Iterable[object]) -> None:
        channels, schemas, counts = {}, {}, Counter[int]()
        for record in found:
            if isinstance(record, _Message):
                counts[record.channel] += 1
            elif isinstance(record, records.Channel):
                channels[record.id] = record
            elif isinstance(record, records.Schema):
                schemas[record.id] = record
            elif isinstance(record, records.Statistics):
                counts |= Counter(record.channel_message_counts)
        for key, channel in channels.items():
            schema = schemas.get(channel.schema_id) or records.Schema(0, b"", "", "unknown")
            is_ros = schema.encoding in {"ros1msg", "ros2msg"}
            text = schema.data.decode(errors="replace") if is_ros else ""
            described = StoredTopic(
                ros2_type(schema.name), channel.message_encoding, text, counts[key]
            )
            add_channel(self.channels, channel.topic, described)
            self._topics[key] = channel.topic


def _summary(data: Data) -> list[object]:
    """Give the summary's records, or none if any is in doubt."""
    footer = len(data) - _FOOTER.size
    start, crc, magic = _FOOTER.unpack(data[-_FOOTER.size :].rjust(_FOOTER.size))
    if magic != _MAGIC or not max(0, footer - MAX_RECORD_BYTES) < start < footer:
        return []
    if crc and crc != zlib.crc32(data[start : -4 - len(_MAGIC)]):
        return []
    found = list(_records(data, start, footer))
    return [] if any(record is None for record in found) else found


def _end_of(data: Data, at: int) -> int | None:
    if len(header := data[at : at + _HEADER.size]) < _HEADER.size:
        return None
    opcode, length = _HEADER.unpack(header)
    is_known = 0 < opcode <= Opcode.DATA_END or opcode >= _FIRST_PRIVATE_OPCODE
    least = _MESSAGE.size if opcode == Opcode.MESSAGE else 4
    return at + _HEADER.size + length if is_known and least <= length <= MAX_RECORD_BYTES else None


# A schema, channel, message or chunk, with a length under 4 GiB.
_FORMAT = RecordFormat(_end_of, re.compile(rb"[\x03-\x06](?=.{4}\0{4})", re.DOTALL))


def _records(data: Data, start: int, stop: int, *, in_chunk: bool = False) -> Iterator[object]:
    """Give the records that matter here, out of their chunks, and None for each damaged place."""
    for span in _FORMAT.scan(data, start, stop):
        if span is None:
            yield None
            continue
        opcode, body = data[span.start : span.start + 1][0], span.start + _HEADER.size
        if opcode == Opcode.MESSAGE:
            channel, time_ns = _MESSAGE.unpack(data[body : body + _MESSAGE.size])
            yield _Message(channel, time_ns, data[body + _MESSAGE.size : span.end], span.suspect)
        elif opcode in _PARSED:
            record = _parsed(opcode, data[body : span.end])
            if isinstance(record, records.Chunk) and not in_chunk:
                yield from _chunk_records(record)
            else:
                yield record


def _parsed(opcode: int, body: bytes) -> object:
    try:
        return _PARSED[opcode].read(ReadDataStream(io.BytesIO(body)))
    except (McapError, ValueError, OverflowError, struct.error):
        return None


def _chunk_records(chunk: records.Chunk) -> Iterator[object]:
    data = chunk.data
    if chunk.compression:
        data = b"".join(unpacked(chunk.compression, io.BytesIO(data)))
    crc = chunk.uncompressed_crc
    is_sound = 0 < len(data) == chunk.uncompressed_size and (not crc or crc == zlib.crc32(data))
    if not is_sound:
        yield None
    for record in _records(data, 0, len(data), in_chunk=True):
        if isinstance(record, _Message) and not is_sound:
            yield record._replace(suspect=True)
        else:
            yield record
