"""Everything on a memory card that can be searched, and the name of everything that cannot."""

import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from drone_autonomy.core.errors import InputError
from drone_autonomy.io.bags.bag import METADATA, is_one_bag
from drone_autonomy.io.bags.storage import SUFFIXES as BAG_SUFFIXES
from drone_autonomy.io.folders import entries_in
from drone_autonomy.io.pictures import PHOTO_SUFFIXES
from drone_autonomy.io.streams.address import Stream, is_stream
from drone_autonomy.io.telemetry.subtitles import TELEMETRY_SUFFIXES

VIDEO_SUFFIXES = (
    *(".mp4", ".mov", ".m4v", ".mkv", ".webm", ".avi", ".ts", ".mts", ".m2ts", ".mpg", ".mpeg"),
    *(".wmv", ".flv", ".lrf", ".lrv", ".h264", ".264", ".h265", ".265", ".hevc", ".mjpeg", ".mjpg"),
)
_PREVIEW_VIDEOS = (".lrf", ".lrv")
_UNREAD_PHOTOS = (".dng", ".heic", ".heif", ".raw", ".arw", ".cr2", ".cr3", ".nef")
_SQLITE_SIDE_FILES = (".db3-wal", ".db3-shm", ".db3-journal")
_SYSTEM_FILES = {"thumbs.db", "desktop.ini", "system volume information", "$recycle.bin"}
_RESULTS = {"summary.json", "frames.jsonl"}


@dataclass(frozen=True)
class Source:
    """One recording on a disk: a bag, a video, or the photos of one folder."""

    kind: Literal["bag", "video", "photos"]
    path: Path
    """The file, or the folder of a bag or of photos."""
    photos: tuple[Path, ...] = ()

    def __str__(self) -> str:
        return str(self.path)


@dataclass(frozen=True)
class Inventory:
    """What a user's inputs hold."""

    sources: list[Source | Stream]
    unsearched: list[str]
    """Warnings that name each file that no source reads: nobody should think it searched."""


def find_sources(inputs: Sequence[str | Path], skip: Iterable[Path] = ()) -> Inventory:
    """Walk files, folders within folders and URLs, and give each recording once."""
    walk = _Walk(skip)
    for given in inputs:
        if isinstance(given, str) and is_stream(given):
            walk.sources.append(Stream.parse(given))
        else:
            walk.add(Path(given))
    if not walk.sources:
        names = ", ".join(map(str, inputs))
        raise InputError("; ".join([f"{names} holds no photos, video or bag", *walk.warnings()]))
    return Inventory(walk.sources, walk.warnings())


def one_source(path: Path) -> tuple[Source, list[str]]:
    """Give the one recording that a file or folder is, and warnings of all else in the folder."""
    found = find_sources([path])
    sources = [each for each in found.sources if isinstance(each, Source)]
    if path.is_file():
        return sources[0], []
    own = next((each for each in sources if each.path == path), None)
    others = ", ".join(str(each.path.relative_to(path)) for each in sources if each is not own)
    if own is None:
        raise InputError(f"{path} is not one bag and holds no photos; name one of these: {others}")
    return own, [*([f"not searched: {others}"] if others else []), *found.unsearched]


class _Walk:
    def __init__(self, skip: Iterable[Path]) -> None:
        self.sources: list[Source | Stream] = []
        self._seen = {path.resolve() for path in skip}
        self._unsearched: dict[str, list[str]] = defaultdict(list)
        self._root = Path()

    def warnings(self) -> list[str]:
        return [
            f"not searched ({why}): {', '.join(each)}" for why, each in self._unsearched.items()
        ]

    def add(self, path: Path) -> None:
        if not path.exists():
            raise InputError(f"{path} does not exist")
        self._root = path
        if path.is_dir():
            self._add_folder(path)
        elif self._is_new(path):
            self.sources.append(_file_source(path))

    def _add_folder(self, folder: Path) -> None:
        if not self._is_new(folder):  # it was named twice, or a link leads back to it
            return
        try:
            entries = [e for e in entries_in(folder) if e.name.lower() not in _SYSTEM_FILES]
            files = [entry for entry in entries if not entry.is_dir() and self._is_new(entry)]
        except OSError as error:
            self._leave_out(folder, error.strerror or "cannot be read")
            return
        if folder != self._root and _RESULTS.issubset(file.name for file in files):
            self._leave_out(folder, "the results of a search")
            return
        self._add_files(folder, files)
        for inner in filter(Path.is_dir, entries):
            self._add_folder(inner)

    def _add_files(self, folder: Path, files: list[Path]) -> None:
        if photos := _ending(files, PHOTO_SUFFIXES):
            self.sources.append(Source("photos", folder, tuple(photos)))
        bags, videos = _ending(files, BAG_SUFFIXES), _ending(files, VIDEO_SUFFIXES)
        has_metadata = folder / METADATA in files
        if (bags or (has_metadata and not photos)) and is_one_bag(folder):
            # Where the folder must stand for one recording, that is the first.
            place = len(self.sources) - (bool(photos) and has_metadata)
            self.sources.insert(place, Source("bag", folder))
            bags += _ending(files, (METADATA, *_SQLITE_SIDE_FILES))
        else:
            self.sources += [Source("bag", bag) for bag in bags]
        previews = _ending(videos, _PREVIEW_VIDEOS)
        full_size = {video.stem.casefold() for video in videos if video not in previews}
        videos = [v for v in videos if v not in previews or v.stem.casefold() not in full_size]
        self.sources += [Source("video", video) for video in videos]

        taken = {*photos, *bags, *videos}
        photo_stems = {photo.stem.casefold() for photo in photos}
        video_stems = {video.stem.casefold() for video in videos}
        for file in (file for file in files if file not in taken):
            stem, suffix = file.stem.casefold(), file.suffix.lower()
            if suffix in _PREVIEW_VIDEOS:
                self._leave_out(file, "a small copy of a searched video")
            elif suffix in _UNREAD_PHOTOS:
                copy = stem in photo_stems
                self._leave_out(file, "a searched photo's twin" if copy else "convert to JPEG")
            elif suffix not in TELEMETRY_SUFFIXES or stem not in video_stems:
                self._leave_out(file, "not a photo, video or bag")

    def _is_new(self, path: Path) -> bool:
        count = len(self._seen)
        self._seen.add(Path(os.path.realpath(path)))  # `resolve` raises on a loop of links
        return len(self._seen) > count

    def _leave_out(self, path: Path, why: str) -> None:
        name = path if path == self._root else path.relative_to(self._root)
        self._unsearched[why].append(str(name))


def _file_source(path: Path) -> Source:
    if path.name == METADATA:
        return Source("bag", path.parent)
    if _ending([path], BAG_SUFFIXES):
        return Source("bag", path)
    if _ending([path], VIDEO_SUFFIXES):
        return Source("video", path)
    if _ending([path], PHOTO_SUFFIXES):
        return Source("photos", path, (path,))
    raise InputError(
        f"{path} is not a bag (.mcap, .db3, .bag), a video (.mp4, .mov, .mkv and others) "
        f"or a photo ({', '.join(PHOTO_SUFFIXES)})"
    )


def _ending(files: list[Path], suffixes: tuple[str, ...]) -> list[Path]:
    return [file for file in files if file.name.lower().endswith(suffixes)]
