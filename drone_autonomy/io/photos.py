"""Photos as frames, each with the pose and lens that its tags give."""

from collections import defaultdict
from collections.abc import Generator, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from itertools import chain, pairwise
from pathlib import Path
from typing import NamedTuple, TypeVar

import PIL.Image

from drone_autonomy.core.geo.earth import distance_m
from drone_autonomy.core.geo.heights import with_height_agl
from drone_autonomy.core.geo.overlap import Landmarks, checked_pose, landmarks_of, parallax
from drone_autonomy.core.settings.camera import CameraSettings
from drone_autonomy.core.settings.geo import GeoSettings
from drone_autonomy.core.types.frames import Frame, Image, Pose
from drone_autonomy.io.messages.images import MAX_MESSAGE_BYTES, ImageError
from drone_autonomy.io.pictures import decode_photo
from drone_autonomy.io.radiometric import without_palette
from drone_autonomy.io.recording import Dropped, Item, Recording, Shot
from drone_autonomy.io.streams.lens import StatedLens
from drone_autonomy.io.telemetry.photo_lens import lens_of
from drone_autonomy.io.telemetry.tags import Tags, pose_of, read_tags, time_of

FASTEST_MPS = 40.0
JUMPED = "its GPS position cannot be reached from those of the photos before and after it"
DAMAGED = "what follows the damage may have slid sideways"
MISDIRECTED = "the ground in it does not lie the way that its heading says"

Each = TypeVar("Each")


class _TaggedFile(NamedTuple):
    path: Path
    tags: Tags
    pose: Pose
    taken: datetime | None
    more_pages: bool


def read_photos(
    paths: list[Path],
    fps: float | None,
    warnings: list[str],
    geo: GeoSettings,
    lens: CameraSettings,
) -> Recording:
    """Read photos in this order. Without `fps` they are unrelated, and a stamp only counts them."""
    unplaced = defaultdict[str, list[str]](list)
    tagged = _as_tagged(paths, fps or 1, StatedLens(lens), unplaced, warnings)

    def items() -> Generator[Item, None, None]:
        start = None
        for before, (item, landmarks), after in _with_neighbours(tagged):
            if isinstance(item, Dropped):
                yield item
                continue
            shown = (parallax(landmarks, each[1]) for each in (before, after) if each)
            pose = checked_pose(item.frame.pose, list(filter(None, shown)))
            if item.frame.pose.camera_enu and not pose.camera_enu:
                unplaced[MISDIRECTED].append(item.file or "")
            start = start or pose.position
            pose = with_height_agl(replace(pose, start=start), geo)
            yield item._replace(frame=replace(item.frame, pose=pose))
        for why, (first, *others) in unplaced.items():
            more = f" (and {len(others)} more)" if others else ""
            warnings.append(f"{first}{more} gives no places: {why}")

    return Recording("photo sequence" if fps else "photos", items(), len(paths), warnings)


def _as_tagged(
    paths: list[Path],
    fps: float,
    named: StatedLens,
    unplaced: dict[str, list[str]],
    warnings: list[str],
) -> Iterator[tuple[Shot | Dropped, Landmarks | None]]:
    """Give each photo as its tags have it. Note in `unplaced` those that get no place."""
    for index, (before, header, after) in enumerate(_with_neighbours(map(_header, paths))):
        name, pose, taken = header.path.name, header.pose, header.taken
        try:
            as_saved, fault = _pixels(header.path)
            image = without_palette(header.path, as_saved)
        except (ImageError, OSError) as error:
            yield Dropped(str(error), name), None
            continue
        if header.more_pages:
            warnings.append(f"only the first page of {name} was searched")
        camera = lens_of(header.tags, as_saved, named.at(image.shape[1], image.shape[0]))
        if fault:
            warnings.append(f"{name} is damaged: it was searched, but its ground does not count")
            camera = DAMAGED
        legs = (before, header), (header, after), (before, after)
        if [_too_fast(*leg) for leg in legs] == [True, True, False]:
            pose = replace(pose, position=None)
            unplaced[JUMPED].append(name)
        elif pose.position and isinstance(camera, str):
            unplaced[camera].append(name)
        utc_s = taken.timestamp() if taken and taken.tzinfo else None
        known = None if isinstance(camera, str) else camera
        frame = Frame(index / fps, image, known, pose, fault=fault, utc_s=utc_s)
        yield Shot(frame, name, taken), landmarks_of(frame) if len(paths) > 1 else None


def _pixels(path: Path) -> tuple[Image, str]:
    if path.stat().st_size > MAX_MESSAGE_BYTES:
        raise ImageError(f"the file is over the limit of {MAX_MESSAGE_BYTES >> 20} MiB")
    return decode_photo(path.read_bytes())


def _header(path: Path) -> _TaggedFile:
    tags, more_pages = Tags(), False
    # What is wrong with the file is said when its pixels are read.
    with (
        suppress(OSError, ValueError, PIL.Image.DecompressionBombError),
        PIL.Image.open(path) as file,
    ):
        tags = read_tags(file)
        # Some thermal cameras record a whole flight as one TIFF. A JPEG's other pages are previews.
        more_pages = file.format != "MPO" and getattr(file, "is_animated", False)
    return _TaggedFile(path, tags, pose_of(tags), time_of(tags), more_pages)


def _with_neighbours(items: Iterable[Each]) -> Iterator[tuple[Each | None, Each, Each | None]]:
    before = None
    for item, after in pairwise(chain(items, [None])):
        if item is not None:
            yield before, item, after
        before = item


def _too_fast(one: _TaggedFile | None, other: _TaggedFile | None) -> bool | None:
    if not (one and other and one.taken and other.taken):
        return None
    if not (one.pose.position and other.pose.position and one.taken.tzinfo == other.taken.tzinfo):
        return None
    seconds = abs((other.taken - one.taken).total_seconds())
    apart_m = distance_m(one.pose.position, other.pose.position)
    return apart_m > FASTEST_MPS * (seconds + 1) if seconds else None
