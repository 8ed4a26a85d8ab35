"""Values to messages and back, field by field, for rclpy and rosbags alike.

A value's class names its message, and its type hints say how each field travels:

| In the value           | In the message                                  |
|------------------------|-------------------------------------------------|
| `stamp_s`              | `header.stamp`                                  |
| any other `x_s`        | the time `x`; zero for None                     |
| an enum                | its string                                      |
| None                   | -1 for an int, "" for text, else an empty list  |
"""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from enum import Enum
from functools import cache, partial
from types import NoneType, UnionType
from typing import Any, NamedTuple, TypeVar, Union, get_args, get_origin, get_type_hints

PACKAGE = "drone_autonomy_msgs"
NS_PER_S = 1_000_000_000

_TYPE_NAMES = {"Pose": f"{PACKAGE}/msg/CameraPose", "Quaternion": "geometry_msgs/msg/Quaternion"}
_FIELD_NAMES = {
    ("Answer", "alert"): "alert_id",
    ("Answer", "id"): "answer_id",
    ("Answer", "operator"): "operator_name",  # a keyword in C++
    ("Decision", "alert"): "alert_id",
}

V = TypeVar("V")


@dataclass(frozen=True, eq=False)
class Dialect:
    """How one library spells messages: their classes, and their arrays of numbers."""

    message_class: Callable[[str], Any]
    field_names: Callable[[str], Collection[str]]
    floats: Callable[[Iterable[float]], Any]
    octets: Callable[[bytes], Any]

    def time(self, stamp_s: float) -> Any:
        sec, nanosec = divmod(nanoseconds(stamp_s), NS_PER_S)
        return self.message_class("builtin_interfaces/msg/Time")(sec=sec, nanosec=nanosec)

    def header(self, stamp_s: float, frame_id: str = "") -> Any:
        header = self.message_class("std_msgs/msg/Header")
        return header(stamp=self.time(stamp_s), frame_id=frame_id)

    def jpeg(self, stamp_s: float, jpeg: bytes) -> Any:
        """Wrap a JPEG file as a `sensor_msgs/CompressedImage`."""
        return self.message_class("sensor_msgs/msg/CompressedImage")(
            header=self.header(stamp_s), format="jpeg", data=self.octets(jpeg)
        )


def nanoseconds(stamp_s: float) -> int:
    whole, part = divmod(float(stamp_s), 1)
    return int(whole) * NS_PER_S + round(part * NS_PER_S)


def seconds(time: Any) -> float:
    """Read a `builtin_interfaces/Time`."""
    return (int(time.sec) * NS_PER_S + int(time.nanosec)) / NS_PER_S


def type_name(kind: type) -> str:
    return _TYPE_NAMES.get(kind.__name__, f"{PACKAGE}/msg/{kind.__name__}")


def to_message(value: object, dialect: Dialect) -> Any:
    kind: type = type(value)
    message_class, written = _plan(kind, dialect)
    return message_class(
        **{to: write(getattr(value, of), dialect) for of, to, (write, _) in written}
    )


def to_fields(value: object, dialect: Dialect) -> dict[str, Any]:
    """Give the keyword arguments of the value's message, or of a service request like it."""
    kind: type = type(value)
    _, written = _plan(kind, dialect)
    return {to: write(getattr(value, of), dialect) for of, to, (write, _) in written}


def from_message(message: Any, kind: type[V]) -> V:
    """Read a value. Fields that an older recording lacks keep their defaults.

    Raises ValueError for a string that names no member of its enum.
    """
    return kind(
        **{
            field.in_value: field.codec.read(getattr(message, field.in_message))
            for field in fields(kind)  # type: ignore[arg-type]
            if hasattr(message, field.in_message)
        }
    )


class _Codec(NamedTuple):
    write: Callable[[Any, Dialect], Any]
    read: Callable[[Any], Any]


class Field(NamedTuple):
    """One field, by its name on each side."""

    in_value: str
    in_message: str
    codec: _Codec


_HEADER = _Codec(lambda value, dialect: dialect.header(value), lambda header: seconds(header.stamp))
_TIME = _Codec(lambda value, dialect: dialect.time(value), seconds)
_OPTIONAL_TIME = _Codec(
    lambda value, dialect: dialect.time(value or 0.0), lambda time: seconds(time) or None
)


@cache
def fields(kind: type) -> tuple[Field, ...]:
    return tuple(_field(kind, name, hint) for name, hint in get_type_hints(kind).items())


@cache
def _plan(kind: type, dialect: Dialect) -> tuple[Any, tuple[Field, ...]]:
    """Give the message's class, and the fields that it shares with the value."""
    names = dialect.field_names(type_name(kind))
    written = tuple(field for field in fields(kind) if field.in_message in names)
    return dialect.message_class(type_name(kind)), written


def _field(kind: type, name: str, hint: Any) -> Field:
    if name == "stamp_s":
        return Field(name, "header", _HEADER)
    if name.endswith("_s"):
        return Field(name, name.removesuffix("_s"), _TIME if hint is float else _OPTIONAL_TIME)
    return Field(name, _FIELD_NAMES.get((kind.__name__, name), name), _codec(hint))


def _codec(hint: Any) -> _Codec:
    if get_origin(hint) in (Union, UnionType):
        (present,) = set(get_args(hint)) - {NoneType}
        return _optional(present)
    if get_origin(hint) is tuple:
        return _sequence(get_args(hint)[0])
    if hint is bytes:
        return _Codec(lambda value, dialect: dialect.octets(value), bytes)
    if issubclass(hint, Enum):
        return _Codec(lambda value, _: hint(value).value, hint)
    if hint in (bool, int, float, str):
        return _Codec(lambda value, _: hint(value), hint)  # rclpy aborts on a numpy scalar
    return _Codec(to_message, partial(from_message, kind=hint))


def _sequence(hint: Any) -> _Codec:
    write, read = _codec(hint)

    def write_all(values: Iterable[Any], dialect: Dialect) -> Any:
        written = [write(value, dialect) for value in values]
        return dialect.floats(written) if hint is float else written

    return _Codec(write_all, lambda items: tuple(map(read, items)))


def _optional(hint: Any) -> _Codec:
    if hint is int or issubclass(hint, str):
        absent = -1 if hint is int else ""
        write, read = _codec(hint)
        return _Codec(
            lambda value, dialect: absent if value is None else write(value, dialect),
            lambda item: None if item == absent else read(item),
        )
    write, read = _sequence(hint)
    return _Codec(
        lambda value, dialect: write(() if value is None else (value,), dialect),
        lambda items: next(iter(read(items)), None),
    )
