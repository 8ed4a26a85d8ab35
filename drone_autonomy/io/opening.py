"""From a path to a recording, whatever kind it is."""

import math
from collections import Counter
from collections.abc import Generator, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from drone_autonomy.core.errors import InputError
from drone_autonomy.core.settings.geo import GeoSettings
from drone_autonomy.io.bags.bag import Bag
from drone_autonomy.io.bags.camera_bag import read_camera_bag
from drone_autonomy.io.bags.flight_bag import is_flight_bag, read_flight_bag
from drone_autonomy.io.bags.storage import SUFFIXES as BAG_SUFFIXES
from drone_autonomy.io.folders import files_in
from drone_autonomy.io.messages import topics
from drone_autonomy.io.photos import read_photos
from drone_autonomy.io.pictures import PHOTO_SUFFIXES
from drone_autonomy.io.recording import Item, Recording

VIDEO_SUFFIXES = (
    *(".mp4", ".mov", ".m4v", ".mkv", ".webm", ".avi", ".ts", ".mts", ".m2ts", ".mpg", ".mpeg"),
    *(".wmv", ".flv", ".lrf", ".h264", ".264", ".h265", ".hevc", ".mjpeg", ".mjpg"),
)
_UNREAD_PHOTOS = (".dng", ".heic", ".heif", ".raw", ".arw", ".cr2", ".cr3", ".nef")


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


@contextmanager
def open_recording(path: Path, geo: GeoSettings, choices: ReadOptions) -> Iterator[Recording]:
    """Open a bag, a video, a folder of photos or one photo. A thread decodes ahead."""
    if choices.fps is not None and not 0 < choices.fps < math.inf:
        raise InputError(f"--fps must be above 0, not {choices.fps:g}")
    if not path.exists():
        raise InputError(f"{path} does not exist")
    with ExitStack() as files:
        if is_bag(path):
            recording = _open_bag(path, geo, choices, files)
        else:
            recording = _open_pictures(path, geo, choices, files)
        files.callback(recording.items.close)
        if recording.kind != "flight recording":
            recording = replace(recording, items=_ahead(recording.items))
        with closing(recording.items):
            yield recording


def is_bag(path: Path) -> bool:
    if not path.is_dir():
        return path.name == "metadata.yaml" or path.name.lower().endswith(BAG_SUFFIXES)
    marks = [(path / "metadata.yaml").is_file(), bool(files_in(path, BAG_SUFFIXES))]
    return all(marks) if files_in(path, PHOTO_SUFFIXES) else any(marks)


def _open_bag(path: Path, geo: GeoSettings, choices: ReadOptions, files: ExitStack) -> Recording:
    if choices.fps:
        raise InputError(f"--fps is for photos and video, and {path} is a bag with its own stamps")
    bag = files.enter_context(Bag(path.parent if path.name == "metadata.yaml" else path))
    is_flight = is_flight_bag(bag)
    topic = topics.IMAGE_COMPRESSED.name if is_flight and choices.kept_frames else choices.topic
    if is_flight and topic is None:
        return read_flight_bag(bag)
    return read_camera_bag(bag, geo, topic, choices.remap)


def _open_pictures(
    path: Path, geo: GeoSettings, choices: ReadOptions, files: ExitStack
) -> Recording:
    if choices.topic or choices.remap:
        raise InputError(f"--topic and --remap are for bags, and {path} is not one")
    if path.is_dir():
        return _open_folder(path, choices.fps)
    if path.suffix.lower() in PHOTO_SUFFIXES:
        return read_photos([path], choices.fps, [])
    if path.suffix.lower() in VIDEO_SUFFIXES:
        from drone_autonomy.io.video import read_video  # PyAV is slow to import

        return read_video(path, geo, choices.fps, files)
    raise InputError(
        f"{path} is not a bag (.mcap, .db3, .bag), a video (.mp4, .mov, .mkv and others) "
        f"or a photo ({', '.join(PHOTO_SUFFIXES)})"
    )


def _open_folder(folder: Path, fps: float | None) -> Recording:
    """Read the photos, and say what else may hold pictures: nobody should think it searched."""
    others = Counter(file.suffix.lower() for file in files_in(folder, _UNREAD_PHOTOS))
    left_out = [f"{count} {suffix} (convert to JPEG)" for suffix, count in others.items()]
    left_out += [file.name for file in files_in(folder, VIDEO_SUFFIXES + BAG_SUFFIXES)]
    left_out += sorted(f"{each.name}/" for each in folder.glob("[!.]*") if each.is_dir())
    listed = ", ".join(left_out[:10]) + (", and more" if left_out[10:] else "")
    if photos := files_in(folder, PHOTO_SUFFIXES):
        return read_photos(photos, fps, [f"not searched: {listed}"] if listed else [])
    hint = f"; name one of these instead: {listed}" if listed else ""
    raise InputError(f"{folder} is not a bag and holds no photos{hint}")


def _ahead(items: Iterator[Item]) -> Generator[Item, None, None]:
    """Decode the next picture while this one is searched."""
    with ThreadPoolExecutor(1, "decode") as pool:
        coming = pool.submit(next, items, None)
        while (item := coming.result()) is not None:
            coming = pool.submit(next, items, None)
            yield item
