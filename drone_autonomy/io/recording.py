"""What every kind of recording is read into."""

from collections.abc import Generator
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal, NamedTuple

from drone_autonomy.core.types.decisions import Decision
from drone_autonomy.core.types.frames import Frame
from drone_autonomy.io.messages.records import DecisionInput, DecisionStart


class Shot(NamedTuple):
    """A picture that is still to be searched."""

    frame: Frame
    file: str | None = None
    taken: datetime | None = None
    """When it was taken, if a photo or video says. Without a zone, it is the camera's own time."""
    moment_s: float | None = None
    """How far into the video's file it is."""


class Dropped(NamedTuple):
    """A picture that cannot be searched."""

    reason: str
    file: str | None = None


Item = Shot | Dropped | DecisionStart | DecisionInput | Decision
"""A Decision is one that was made in flight, against which the replay is checked."""


@dataclass(frozen=True)
class Recording:
    """A recording in the order of time. Its items can be read once."""

    kind: Literal["bag", "flight recording", "video", "photo sequence", "photos", "stream"]
    items: Generator[Item, None, None]
    length: int | None
    """About how many items there are."""
    warnings: list[str] = field(default_factory=list)
    """What is missing or damaged. Reading the items can add to it."""
    sources: dict[str, str] = field(default_factory=dict)
    """The topic or file that each input is read from."""
