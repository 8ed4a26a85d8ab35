"""Real photos of empty ground, and random pieces of them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Literal

import cv2
import numpy as np
from pydantic import BaseModel, TypeAdapter, ValidationError

from drone_autonomy.core.errors import InputError, faults_of
from drone_autonomy.core.types.frames import Image
from drone_autonomy.io.pictures import PHOTO_SUFFIXES, read_image
from drone_autonomy.sim.fields import Array, Rng, log_uniform, pick
from drone_autonomy.sim.ground.terrain import (
    BANK,
    BUILT,
    SNOW,
    UNKNOWN,
    VEGETATION,
    WATER,
    Backdrop,
)

Kind = Literal["land", "water", "thermal"]

_MOST_PHOTOS_A_SITE = 48  # neighbouring video frames cost memory and add nothing
_TRIES = 12


@dataclass(frozen=True)
class GroundPhoto:
    """A photo to draw on. `keep_out` holds its people's boxes: left, top, width, height."""

    path: Path
    kind: Kind
    site: str
    keep_out: Sequence[Sequence[float]] = ()
    tags: tuple[str, ...] = ()

    def read(self) -> Image:
        return _read(self.path)


class _Indexed(BaseModel):
    file: str
    group: str = ""
    tags: tuple[str, ...] = ()


def background_photos(folder: Path) -> list[GroundPhoto]:
    """List the photos in a folder's `index.json`, or else every image in it."""
    index = folder / "index.json"
    if index.exists():
        try:
            rows = TypeAdapter(list[_Indexed]).validate_json(
                index.read_text("utf-8-sig", "replace")
            )
        except ValidationError as error:
            raise InputError(f"{index}: {faults_of(error)}") from None
        photos = [GroundPhoto(folder / row.file, "land", row.group, tags=row.tags) for row in rows]
    else:
        paths = [path for path in folder.rglob("[!.]*") if path.suffix.lower() in PHOTO_SUFFIXES]
        photos = [GroundPhoto(path, "land", path.parent.name) for path in sorted(paths)]
    if not photos:
        raise InputError(f"{folder} holds no photos ({', '.join(PHOTO_SUFFIXES)})")
    if missing := next((photo.path for photo in photos if not photo.path.is_file()), None):
        raise InputError(f"{missing} is among the backgrounds, but is not a file")
    return photos


class Grounds:
    """The photos that scenes are drawn on. Each is read when it is first used."""

    def __init__(self, photos: Sequence[GroundPhoto]) -> None:
        sites: dict[tuple[Kind, str], list[GroundPhoto]] = {}
        empty_thermal = any(photo.kind == "thermal" and not len(photo.keep_out) for photo in photos)
        for photo in photos:
            # A thermal frame is so small that a piece of it seldom misses its people.
            if not (photo.kind == "thermal" and len(photo.keep_out) and empty_thermal):
                sites.setdefault((photo.kind, photo.site), []).append(photo)
        self._photos: dict[Kind, list[GroundPhoto]] = {}
        self._weights: dict[Kind, list[float]] = {}
        for (kind, _), site in sites.items():
            kept = site[:: math.ceil(len(site) / _MOST_PHOTOS_A_SITE)]
            self._photos.setdefault(kind, []).extend(kept)
            self._weights.setdefault(kind, []).extend([len(kept) ** -0.5] * len(kept))

    def cut(
        self, rng: Rng, kind: Kind, side: int, *, squash: float = 1, prefer: str | None = None
    ) -> Backdrop | None:
        """Return a turned piece with nobody in it, foreshortened by `squash`, if there is one."""
        if kind not in self._photos:
            return None
        photos = self._photos[kind]
        weights = [
            weight * (20 if prefer in photo.tags else 1)
            for photo, weight in zip(photos, self._weights[kind], strict=True)
        ]
        for _ in range(_TRIES):
            photo = pick(rng, photos, weights)
            piece = _piece(rng, photo, side, squash)
            if piece is not None:
                return Backdrop(piece.astype(np.float32) * (1 / 255), _terrain(photo, piece))
        return None


_read = lru_cache(maxsize=512)(read_image)


def _piece(rng: Rng, photo: GroundPhoto, side: int, squash: float) -> Array | None:
    image: Array = photo.read()
    turns = int(rng.integers(4)) if rng.random() < 0.7 else 0
    size = (
        np.array([squash, 1] if turns % 2 == 0 else [1, squash])
        * side
        * log_uniform(rng, 0.75, 2.6)
    )
    width, height = np.maximum(size * min(1, *(image.shape[1::-1] / size)), 1).astype(int)
    left, top = rng.integers((image.shape[1] - width + 1, image.shape[0] - height + 1))
    if any(
        x - width - 8 < left < x + w + 8 and y - height - 8 < top < y + h + 8
        for x, y, w, h in photo.keep_out
    ):
        return None
    piece = image[top : top + height, left : left + width]
    if min(width, height) > 1.4 * side:  # halving is the one fast way to shrink without aliasing
        piece = cv2.resize(piece, (2 * side, 2 * side))
    how = cv2.INTER_AREA if piece.shape[0] == 2 * side else cv2.INTER_CUBIC
    piece = cv2.resize(piece, (side, side), interpolation=how)
    for _ in range(turns):
        piece = cv2.rotate(piece, cv2.ROTATE_90_CLOCKWISE)
    return cv2.flip(piece, 1) if rng.random() < 0.5 else piece


def _terrain(photo: GroundPhoto, piece: Array) -> Image:
    """Label only what the photo's tags and colours leave no doubt about."""
    side, tags = piece.shape[0], set(photo.tags)
    if photo.kind != "land":
        blacked_out = cv2.cvtColor(piece, cv2.COLOR_BGR2GRAY) < 8
        return np.where(blacked_out | (photo.kind == "thermal"), np.uint8(UNKNOWN), np.uint8(WATER))
    small = cv2.blur(cv2.resize(piece, (side // 4 + 1,) * 2), (3, 3))
    hue, saturation, value = cv2.split(cv2.cvtColor(small, cv2.COLOR_BGR2HSV))
    green = (hue > 28) & (hue < 80) & (saturation > 55) & (value > 25)
    labels = np.full(hue.shape, UNKNOWN, np.uint8)
    if tags == {"shore"}:
        labels[:] = BANK
    elif tags == {"built"}:
        labels[:] = np.where(green, VEGETATION, BUILT)
    elif tags and tags <= {"field", "grass", "forest"}:
        labels[green | (value < 190)] = VEGETATION
    elif "snow" in tags:
        labels[value > 200] = SNOW
    elif tags and "water" not in tags:
        labels[green] = VEGETATION
        if "built" in tags:
            labels[(saturation < 45) & (value > 110) & (hue > 85)] = BUILT
    elif "forest" in tags:  # beside green water, only leaves are rough
        rough = cv2.blur(cv2.absdiff(value, cv2.blur(value, (5, 5))), (5, 5)) > 6
        labels[green & rough] = VEGETATION
    labels = np.asarray(cv2.medianBlur(labels, 5), np.uint8)
    return np.asarray(cv2.resize(labels, (side, side), interpolation=cv2.INTER_NEAREST), np.uint8)
