"""Photos as frames, each with the pose and lens that its tags give."""

from collections import Counter
from collections.abc import Generator, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from itertools import chain, pairwise
from pathlib import Path
from typing import NamedTuple

import PIL.Image

from drone_autonomy.core.geo.earth import distance_m
from drone_autonomy.core.geo.heights import grounded
from drone_autonomy.core.settings.camera import CameraSettings
from drone_autonomy.core.settings.geo import GeoSettings
from drone_autonomy.core.types.frames import Frame, Image, Pose
from drone_autonomy.io.messages.images import MAX_MESSAGE_BYTES, ImageError, decode_file
from drone_autonomy.io.recording import Dropped, Item, Recording, Shot
from drone_autonomy.io.streams.lens import StatedLens
from drone_autonomy.io.telemetry.photo_lens import lens_of
from drone_autonomy.io.telemetry.tags import Tags, pose_of, read_tags, time_of

_GEO, _LENS = GeoSettings(), CameraSettings()
FASTEST_MPS = 40.0
JUMPED = "its GPS position cannot be reached from those of the photos before and after it"


class _Header(NamedTuple):
    path: Path
    tags: Tags
    pose: Pose
    taken: datetime | None
    more_pages: bool


def read_photos(
    paths: list[Path],
    fps: float | None,
    warnings: list[str],
    geo: GeoSettings = _GEO,
    lens: CameraSettings = _LENS,
) -> Recording:
    """Read photos in this order. Without `fps` they are unrelated, and a stamp only counts them."""
    named = StatedLens(lens)

    def items() -> Generator[Item, None, None]:
        start, unplaced, first = None, Counter[str](), dict[str, str]()
        for index, (header, jumped) in enumerate(_with_jumps(map(_header, paths))):
            name, taken = header.path.name, header.taken
            try:
                image = _pixels(header.path)
            except (ImageError, OSError) as error:
                yield Dropped(str(error), name)
                continue
            if header.more_pages:
                warnings.append(f"only the first page of {name} was searched")
            camera = lens_of(header.tags, image, named.at(image.shape[1], image.shape[0]))
            if header.pose.position and isinstance(why := JUMPED if jumped else camera, str):
                unplaced[why] += 1
                first.setdefault(why, name)
            position = None if jumped else header.pose.position
            start = start or position
            frame = Frame(
                index / (fps or 1),
                image,
                None if isinstance(camera, str) else camera,
                grounded(replace(header.pose, position=position, start=start), geo),
                utc_s=taken.timestamp() if taken and taken.tzinfo else None,
            )
            yield Shot(frame, name, taken)
        for why, count in unplaced.items():
            others = f" (and {count - 1} more)" if count > 1 else ""
            warnings.append(f"{first[why]}{others} gives no places: {why}")

    return Recording("photo sequence" if fps else "photos", items(), len(paths), warnings)


def _pixels(path: Path) -> Image:
    if path.stat().st_size > MAX_MESSAGE_BYTES:
        raise ImageError(f"the file is over the limit of {MAX_MESSAGE_BYTES >> 20} MiB")
    return decode_file(path.read_bytes())


def _header(path: Path) -> _Header:
    tags, more_pages = Tags(), False
    # What is wrong with the file is said when its pixels are read.
    with (
        suppress(OSError, ValueError, PIL.Image.DecompressionBombError),
        PIL.Image.open(path) as file,
    ):
        tags = read_tags(file)
        # Some thermal cameras record a whole flight as one TIFF. A JPEG's other pages are previews.
        more_pages = file.format != "MPO" and getattr(file, "is_animated", False)
    return _Header(path, tags, pose_of(tags), time_of(tags), more_pages)


def _with_jumps(headers: Iterable[_Header]) -> Iterator[tuple[_Header, bool]]:
    """Say of each photo whether its position is far from both its neighbours', which agree."""
    before = None
    for header, after in pairwise(chain(headers, [None])):
        if header is not None:
            legs = (before, header), (header, after), (before, after)
            yield header, [_too_fast(*leg) for leg in legs] == [True, True, False]
        before = header


def _too_fast(one: _Header | None, other: _Header | None) -> bool | None:
    if not (one and other and one.taken and other.taken):
        return None
    if not (one.pose.position and other.pose.position and one.taken.tzinfo == other.taken.tzinfo):
        return None
    seconds = abs((other.taken - one.taken).total_seconds())
    apart_m = distance_m(one.pose.position, other.pose.position)
    return apart_m > FASTEST_MPS * (seconds + 1) if seconds else None
