"""What a replay has to search: its inputs' recordings, less those that the search already has."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from drone_autonomy.io.bags.storage import SUFFIXES as BAG_SUFFIXES
from drone_autonomy.io.folders import files_in
from drone_autonomy.io.opening import ReadOptions
from drone_autonomy.io.sources import VIDEO_SUFFIXES, Source
from drone_autonomy.io.streams.address import Stream

PHOTO_MARK = "photo "
"""Begins the fingerprint of a photo that is judged alone."""
SAMPLES, SAMPLE_BYTES = 8, 1 << 15
READ_WHOLE_BYTES = 256 << 20
_COMPRESSED = (".jpg", ".jpeg", ".rjpg", *VIDEO_SUFFIXES)


@dataclass(frozen=True)
class Job:
    """One recording to search."""

    source: Source | Stream
    fingerprints: tuple[str, ...]
    """One for each photo that is judged alone, one for any other recording, none for a stream."""

    @property
    def name(self) -> str:
        return self.source.name if isinstance(self.source, Stream) else self.source.path.name


def plan_jobs(
    sources: Sequence[Source | Stream], choices: ReadOptions, searched: set[str]
) -> tuple[list[Job], int]:
    """Give the jobs, and how many files were searched already. Content tells, and not names."""
    jobs, repeats = [], 0
    named: set[tuple[str, str]] = set()  # the same card may be given twice, as a copy

    def is_new(fingerprint: str, path: Path) -> bool:
        nonlocal repeats
        new = fingerprint not in searched and (fingerprint, path.name) not in named
        named.add((fingerprint, path.name))
        repeats += not new
        return new

    for source in sources:
        if isinstance(source, Stream):
            jobs.append(Job(source, ()))
        elif source.kind == "photos" and not choices.fps:
            each = ((photo, PHOTO_MARK + _fingerprint([photo])) for photo in source.photos)
            if new := {photo: mark for photo, mark in each if is_new(mark, photo)}:
                jobs.append(Job(replace(source, photos=tuple(new)), tuple(new.values())))
        else:
            mark = _fingerprint(_files_of(source), f"{source.kind} {choices.topic or ''}")
            if is_new(mark, source.path):
                jobs.append(Job(source, (mark,)))
    return jobs, repeats


def _files_of(source: Source) -> Sequence[Path]:
    if source.kind == "photos":
        return source.photos
    if source.kind == "bag":
        return files_in(source.path, BAG_SUFFIXES) if source.path.is_dir() else [source.path]
    # A video that was searched without its subtitles has given no places yet.
    beside = files_in(source.path.parent, (".srt",))
    return [source.path, *(s for s in beside if s.stem.casefold() == source.path.stem.casefold())]


def _fingerprint(files: Iterable[Path], read_as: str = "") -> str:
    digest = hashlib.sha256(read_as.encode(errors="replace"))
    for path in files:
        try:
            for piece in _pieces(path):
                digest.update(piece)
        except OSError:  # its reader will say what is wrong
            digest.update(bytes(path))
    return digest.hexdigest()[:24]


def _pieces(path: Path) -> Iterable[bytes]:
    """Read enough to tell a file from any other. In compressed data, a change shifts the rest."""
    size = path.stat().st_size
    yield str(size).encode()
    most_bytes = SAMPLES * SAMPLE_BYTES if path.suffix.lower() in _COMPRESSED else READ_WHOLE_BYTES
    with path.open("rb") as file:
        if size <= most_bytes:
            yield from iter(lambda: file.read(1 << 20), b"")
        else:
            for sample in range(SAMPLES):
                file.seek((size - SAMPLE_BYTES) * sample // (SAMPLES - 1))
                yield file.read(SAMPLE_BYTES)
