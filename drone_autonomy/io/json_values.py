"""Frozen values as JSON text, for journals and the radio link."""

from functools import cache
from typing import Any, TypeVar, cast

from pydantic import ConfigDict, TypeAdapter

_JSON = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64", ser_json_inf_nan="constants")

Value = TypeVar("Value")


def to_json(value: object) -> str:
    kind: type = type(value)
    return _adapter(kind).dump_json(value).decode()


def from_json(text: str | bytes, kind: type[Value]) -> Value:
    """Read a value. Fields that the text lacks keep their defaults. Raises ValidationError."""
    return cast(Value, _adapter(cast(type, kind)).validate_json(text))


@cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    # Pydantic takes no config for a bare dataclass, but passes one down through a union.
    return TypeAdapter(kind | None, config=_JSON)
