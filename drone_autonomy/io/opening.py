"""From a path, a source or a stream to a recording, whatever kind it is."""

import math
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from drone_autonomy.core.errors import InputError
from drone_autonomy.core.settings.camera import CameraSettings
from drone_autonomy.core.settings.geo import GeoSettings
from drone_autonomy.io.ahead import ahead
from drone_autonomy.io.bags.bag import Bag
from drone_autonomy.io.bags.camera_bag import read_camera_bag
from drone_autonomy.io.bags.flight_bag import is_flight_bag, read_flight_bag
from drone_autonomy.io.messages import topics
from drone_autonomy.io.photos import read_photos
from drone_autonomy.io.recording import Recording
from drone_autonomy.io.sources import Source, one_source
from drone_autonomy.io.streams.address import Stream


@dataclass(frozen=True)
class ReadOptions:
    """What a recording cannot say of itself."""

    fps: float | None = None
    """Makes photos a sequence, or replaces a video's own timing."""
    topic: str | None = None
    """A bag's camera."""
    remap: Mapping[str, str] = field(default_factory=dict)
    """The bag's topic for an input, such as `fix`."""
    kept_frames: bool = False
    """Of a flight recording, read the frames that it kept, and not its results."""
    lens: CameraSettings = field(default_factory=CameraSettings)
    """The lens of photos and video whose files give none."""


@contextmanager
def open_recording(
    source: Path | Source | Stream, geo: GeoSettings, choices: ReadOptions
) -> Iterator[Recording]:
    """Open a bag, a video, photos or a stream. A thread decodes ahead."""
    if choices.fps is not None and not 0 < choices.fps < math.inf:
        raise InputError(f"--fps must be above 0, not {choices.fps:g}")
    unsearched: list[str] = []
    if isinstance(source, Path):
        source, unsearched = one_source(source)
        check_options(source, choices)
    with ExitStack() as files:
        recording = _open(source, geo, choices, files)
        recording.warnings.extend(unsearched)
        files.callback(recording.items.close)
        if recording.kind not in {"flight recording", "stream"}:
            recording = replace(recording, items=ahead(recording.items, "decode"))
        with closing(recording.items):
            yield recording


def is_bag(path: Path) -> bool:
    with suppress(InputError):
        return one_source(path)[0].kind == "bag"
    return False


def check_options(source: Source, choices: ReadOptions) -> None:
    """Refuse an option that does not suit the user's only input."""
    if source.kind == "bag" and choices.fps:
        raise InputError(
            f"--fps is for photos and video, and {source} is a bag with its own stamps"
        )
    if source.kind != "bag" and (choices.topic or choices.remap):
        raise InputError(f"--topic and --remap are for bags, and {source} is not one")


def _open(
    source: Source | Stream, geo: GeoSettings, choices: ReadOptions, files: ExitStack
) -> Recording:
    if isinstance(source, Stream):
        from drone_autonomy.io.streams.recording import read_stream  # PyAV is slow to import

        return read_stream(source, files)
    if source.kind == "photos":
        return read_photos(list(source.photos), choices.fps, [], geo, choices.lens)
    if source.kind == "video":
        from drone_autonomy.io.video import read_video

        return read_video(source.path, geo, choices.fps, files, choices.lens)
    bag = files.enter_context(Bag(source.path))
    is_flight = is_flight_bag(bag)
    topic = topics.IMAGE_COMPRESSED.name if is_flight and choices.kept_frames else choices.topic
    if is_flight and topic is None:
        return read_flight_bag(bag)
    return read_camera_bag(bag, geo, topic, choices.remap)
