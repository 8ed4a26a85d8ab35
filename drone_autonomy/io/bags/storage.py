"""One file of a bag: MCAP, sqlite3 or ROS 1. It is only read, and as far as it is whole."""

import shutil
import sqlite3
from collections.abc import Collection, Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple, Protocol

import zstandard
from mcap import records
from mcap.reader import SeekingReader
from mcap.stream_reader import StreamReader
from rosbags import rosbag1

from drone_autonomy.core.errors import InputError

SUFFIXES = (".mcap", ".db3", ".mcap.zstd", ".db3.zstd", ".bag", ".bag.active")
MAX_RECORD_BYTES = 2**30


class Channel(NamedTuple):
    """What a topic carries."""

    type: str
    encoding: str
    definition: str
    """The text of the type's `.msg` files, where the bag has it."""
    messages: int


class RawMessage(NamedTuple):
    """A message as it is stored, and when the recorder received it."""

    topic: str
    time_ns: int
    data: bytes


class Storage(Protocol):
    """An open file. Where it is damaged, reading raises whatever its library raises."""

    path: Path
    channels: dict[str, Channel]
    whole: bool
    """False if the file was never closed or has lost its end, as after a power loss."""

    def messages(self, topics: Collection[str]) -> Iterator[RawMessage]: ...


def open_storage(path: Path, scratch: Path) -> Storage:
    """Open a file by its suffix. Whatever has to be unpacked or mended goes into `scratch`."""
    if path.suffix.lower() == ".zstd":
        with path.open("rb") as packed, (scratch / path.stem).open("wb") as unpacked:
            reader = zstandard.ZstdDecompressor().stream_reader(packed, read_across_frames=True)
            shutil.copyfileobj(reader, unpacked)  # in Python's steps, so that Ctrl-C is heard
        path = scratch / path.stem
    if not path.stat().st_size:
        raise InputError("the file is empty")
    if path.suffix.lower() == ".mcap":
        return _Mcap(path)
    return _Sqlite(path, scratch) if path.suffix.lower() == ".db3" else _Ros1(path)


class _Mcap:
    def __init__(self, path: Path) -> None:
        self.path = path
        with path.open("rb") as file:
            reader = SeekingReader(file, record_size_limit=MAX_RECORD_BYTES)
            try:
                summary = reader.get_summary()
                self.whole = True
            except Exception:  # noqa: BLE001 - any bytes may stand where the footer should
                summary, self.whole = None, False
        self._indexed = bool(summary and summary.chunk_indexes and summary.channels)
        if summary and summary.statistics and summary.schemas and self._indexed:
            counts = summary.statistics.channel_message_counts
            self.channels = _mcap_channels(summary.channels, summary.schemas, counts)
        else:
            self.channels = self._survey()

    def messages(self, topics: Collection[str]) -> Iterator[RawMessage]:
        if self._indexed:
            with self.path.open("rb") as file:
                reader = SeekingReader(file, validate_crcs=True, record_size_limit=MAX_RECORD_BYTES)
                for _, channel, message in reader.iter_messages(topics):
                    yield RawMessage(channel.topic, message.log_time, message.data)
            return
        names = {}
        for record in self._scan():
            if isinstance(record, records.Channel) and record.topic in topics:
                names[record.id] = record.topic
            elif isinstance(record, records.Message) and record.channel_id in names:
                yield RawMessage(names[record.channel_id], record.log_time, record.data)

    def _scan(self) -> Iterator[records.McapRecord]:
        with self.path.open("rb") as file:
            reader = StreamReader(file, validate_crcs=True, record_size_limit=MAX_RECORD_BYTES)
            yield from reader.records

    def _survey(self) -> dict[str, Channel]:
        """Learn from the data what the missing index would have said."""
        channels, schemas, counts = {}, {}, dict[int, int]()
        with suppress(Exception):  # the damage is told when the messages are read
            for record in self._scan():
                if isinstance(record, records.Message):
                    counts[record.channel_id] = counts.get(record.channel_id, 0) + 1
                elif isinstance(record, records.Channel):
                    channels[record.id] = record
                elif isinstance(record, records.Schema):
                    schemas[record.id] = record
        return _mcap_channels(channels, schemas, counts)


def _mcap_channels(
    channels: dict[int, records.Channel], schemas: dict[int, records.Schema], counts: dict[int, int]
) -> dict[str, Channel]:
    found: dict[str, Channel] = {}
    for channel in channels.values():
        schema = schemas.get(channel.schema_id) or records.Schema(0, b"", "", "unknown")
        name = schema.name if "/msg/" in schema.name else schema.name.replace("/", "/msg/")
        text = schema.data.decode() if schema.encoding in {"ros1msg", "ros2msg"} else ""
        count = counts.get(channel.id, 0)
        add_channel(found, channel.topic, Channel(name, channel.message_encoding, text, count))
    return found


def add_channel(channels: dict[str, Channel], topic: str, channel: Channel) -> None:
    """Count a topic's messages over its publishers and files."""
    known = channels.get(topic)
    channels[topic] = channel._replace(messages=channel.messages + (known.messages if known else 0))


class _Sqlite:
    def __init__(self, path: Path, scratch: Path) -> None:
        self.path = path
        self.whole = True
        journals = [path.with_name(path.name + suffix) for suffix in ("-wal", "-journal")]
        if journals := [file for file in journals if file.is_file() and file.stat().st_size]:
            # SQLite mends a database by writing to it, so it gets a copy.
            for file in (path, *journals):
                shutil.copyfile(file, scratch / file.name)
            self.path, self.whole = scratch / path.name, False
            with closing(sqlite3.connect(self.path)) as database:
                database.execute("PRAGMA journal_mode = DELETE")
        self._truncated = False
        try:
            self.channels = self._survey()
        except sqlite3.DatabaseError:
            self._truncated, self.whole = True, False
            self.channels = self._survey()

    def messages(self, topics: Collection[str]) -> Iterator[RawMessage]:
        with closing(self._connect()) as database:
            rows = database.execute("SELECT id, name FROM topics")
            names = {key: name for key, name in rows if name in topics}
            order = "id" if self._truncated else "timestamp"  # the index may be lost
            for key, time_ns, data in database.execute(
                "SELECT topic_id, timestamp, data FROM messages"
                f" WHERE topic_id IN ({','.join('?' * len(names))}) ORDER BY {order}",
                list(names),
            ):
                if not isinstance(data, bytes):
                    raise sqlite3.DataError("a message has no data")
                yield RawMessage(names[key], int(time_ns), data)

    def _connect(self) -> sqlite3.Connection:
        # Even a read-only connection leaves side files, unless it is told that nothing changes.
        uri = f"{self.path.resolve().as_uri()}?immutable=1"
        database = sqlite3.connect(uri, uri=True, check_same_thread=False)
        if self._truncated:  # lets SQLite open a file that is shorter than its header says
            database.execute("PRAGMA writable_schema = ON")
        return database

    def _survey(self) -> dict[str, Channel]:
        with closing(self._connect()) as database:
            topics = database.execute("SELECT id, name, type, serialization_format FROM topics")
            definitions, counts = {}, dict[int, int]()
            with suppress(sqlite3.OperationalError):  # bags before Iron have no such table
                query = "SELECT topic_type, encoded_message_definition FROM message_definitions"
                definitions = dict(database.execute(f"{query} WHERE encoding = 'ros2msg'"))
            with suppress(sqlite3.DatabaseError):  # the damage is told when the messages are read
                for (key,) in database.execute("SELECT topic_id FROM messages"):
                    counts[key] = counts.get(key, 0) + 1
            return {
                name: Channel(kind, encoding, str(definitions.get(kind, "")), counts.get(key, 0))
                for key, name, kind, encoding in topics
                if all(isinstance(text, str) for text in (name, kind, encoding))
            }


class _Ros1:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.whole = True
        self.channels: dict[str, Channel] = {}
        try:
            with rosbag1.Reader(path) as reader:
                for each in reader.connections:
                    channel = Channel(each.msgtype, "ros1", each.msgdef.data, each.msgcount)
                    add_channel(self.channels, each.topic, channel)
        except rosbag1.ReaderError as error:
            if "index" not in str(error):
                raise
            raise InputError("it was cut short; mend a copy with `rosbag reindex`") from error

    def messages(self, topics: Collection[str]) -> Iterator[RawMessage]:
        with rosbag1.Reader(self.path) as reader:
            connections = [each for each in reader.connections if each.topic in topics]
            for connection, time_ns, data in reader.messages(connections):
                yield RawMessage(connection.topic, time_ns, data)
