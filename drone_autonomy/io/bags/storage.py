"""What one file of a bag gives, whether it is MCAP, sqlite3 or ROS 1."""

from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple, Protocol

SUFFIXES = (".mcap", ".db3", ".mcap.zstd", ".db3.zstd", ".bag", ".bag.active")


class StoredTopic(NamedTuple):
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
    suspect: bool = False
    """Damage may reach into it."""


class Storage(Protocol):
    """A file that is only read, and read on past any damage."""

    path: Path
    channels: dict[str, StoredTopic]
    whole: bool
    """False if the file was never closed or has lost its end, as after a power loss."""

    def messages(self, topics: Collection[str]) -> Iterator[RawMessage | None]:
        """Give the topics' messages, and None at each damaged place."""


def add_channel(channels: dict[str, StoredTopic], topic: str, channel: StoredTopic) -> None:
    """Count a topic's messages over its publishers and files."""
    known = channels.get(topic)
    channels[topic] = channel._replace(messages=channel.messages + (known.messages if known else 0))


def ros2_type(name: str) -> str:
    return name if "/msg/" in name else name.replace("/", "/msg/")
