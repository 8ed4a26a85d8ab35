"""Labelled images, read from a COCO file or a YOLO dataset."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, TypeVar

import yaml
from PIL import Image as Pillow
from PIL.ExifTags import Base
from pydantic import BaseModel, Field, FiniteFloat, TypeAdapter, ValidationError

from drone_autonomy.core.detection.layout import PERSON_NAMES
from drone_autonomy.core.errors import InputError, faults_of
from drone_autonomy.core.types.frames import Image
from drone_autonomy.core.types.geometry import Box
from drone_autonomy.io.pictures import PHOTO_SUFFIXES, read_image

EMPTY_GROUND_INDEX = "empty_ground.json"
UNSURE = "unsure"
"""The COCO category of a box that nobody has judged. It is learnt neither way."""
_UPLOAD_PREFIX = re.compile(r"^[0-9a-f]{8}(-|__)")
"""What Label Studio puts before an image's name."""
_Parsed = TypeVar("_Parsed")
_Fraction = Annotated[float, Field(ge=0, le=1.001)]


@dataclass(frozen=True)
class LabelledImage:
    """An image and the people in it. Each `source` weighs the same in a mean score."""

    path: Path
    people: tuple[Box, ...]
    ignored: tuple[Box, ...] = ()
    source: str = "all"
    group: str = ""
    """The flight or scene. Images of one group are not independent."""
    night: bool | None = None

    def read(self) -> Image:
        return read_image(self.path)


def read_dataset(path: Path, split: str, *, peopled: bool = True) -> list[LabelledImage]:
    """Read a COCO `.json`, a YOLO `.yaml` (its entry for `split`) or a YOLO folder of images."""
    if path.is_dir():
        images = _yolo_images(path, _person_classes({0: "person"}, path))
    elif path.suffix.lower() == ".json":
        images = _read_coco(path)
    else:
        images = _read_yolo(path, split)
    if not images or (peopled and not any(image.people for image in images)):
        raise InputError(f"{path} has no image with a labelled person")
    if missing := next((image.path for image in images if not image.path.is_file()), None):
        raise InputError(f"{path} names {missing}, which does not exist")
    return images


def read_empty_ground(sites: Iterable[Path]) -> list[LabelledImage]:
    """Read folders of photos with nobody in them. Each folder is one source, named after it.

    An `empty_ground.json` beside the folders may mark regions to ignore, by folder and photo.
    """
    images = []
    for site in (each.resolve() for each in sites):
        index = site.parent / EMPTY_GROUND_INDEX
        listed = _checked(dict[str, _Site], _text(index), index) if index.is_file() else {}
        ignored = listed.get(site.name, _Site()).ignore
        if not (photos := _photos(site)):
            raise InputError(f"{site} is not a folder of photos")
        images += [
            LabelledImage(path, (), ignored.get(path.name, ()), site.name, site.name)
            for path in photos
        ]
    return images


class _Site(BaseModel):
    ignore: dict[str, tuple[Box, ...]] = {}


class _CocoImage(BaseModel, coerce_numbers_to_str=True):
    id: str
    file_name: str
    source: str = "all"
    group: str = ""
    night: bool | None = None


class _CocoBox(BaseModel, coerce_numbers_to_str=True):
    image_id: str
    category_id: int
    bbox: tuple[FiniteFloat, FiniteFloat, FiniteFloat, FiniteFloat]
    iscrowd: bool = False


class _CocoCategory(BaseModel):
    id: int
    name: str


class _Coco(BaseModel):
    images: list[_CocoImage]
    annotations: list[_CocoBox]
    categories: list[_CocoCategory]


class _Yolo(BaseModel, extra="allow"):
    path: Path = Path()
    names: dict[int, str] | list[str]


def _checked(shape: type[_Parsed], data: Any, where: object) -> _Parsed:
    adapter = TypeAdapter(shape)
    try:
        return (adapter.validate_json if isinstance(data, str) else adapter.validate_python)(data)
    except ValidationError as error:
        raise InputError(f"{where}: {faults_of(error)}") from error


def _text(path: Path) -> str:
    return path.read_text(encoding="utf-8-sig", errors="replace")


def _person_classes(names: dict[int, str], path: Path) -> set[int]:
    people = {index for index, name in names.items() if name.strip().lower() in PERSON_NAMES}
    if not people:
        raise InputError(f"{path} has no class named one of {', '.join(sorted(PERSON_NAMES))}")
    return people


def _read_coco(path: Path) -> list[LabelledImage]:
    coco = _checked(_Coco, _text(path), path)
    classes = _person_classes({kind.id: kind.name for kind in coco.categories}, path)
    unsure = {kind.id for kind in coco.categories if kind.name.strip().lower() == UNSURE}
    boxes = defaultdict(list)
    for box in coco.annotations:
        if box.category_id in classes | unsure and min(box.bbox[2:]) > 0:
            boxes[box.image_id, box.iscrowd or box.category_id in unsure].append(Box(*box.bbox))
    return [
        LabelledImage(
            _coco_image(path, image.file_name.replace("\\", "/")),
            people=tuple(boxes[image.id, False]),
            ignored=tuple(boxes[image.id, True]),
            source=image.source,
            group=image.group,
            night=image.night,
        )
        for image in coco.images
    ]


def _coco_image(labels: Path, name: str) -> Path:
    """Find an image where the file says, or where COCO, CVAT and Label Studio keep it."""
    stated, subset = labels.parent / name, labels.stem.removeprefix("instances_")
    root, bare = labels.absolute().parent.parent, re.split("[/=]", name)[-1]
    places = (
        stated,
        root / "images" / subset / name,
        root / "images" / "default" / name,
        root / subset / name,
        labels.parent / "images" / "default" / _UPLOAD_PREFIX.sub("", bare),
    )
    return next((place for place in places if place.is_file()), stated)


def _read_yolo(path: Path, split: str) -> list[LabelledImage]:
    try:
        dataset = _checked(_Yolo, yaml.safe_load(_text(path)) or {}, path)
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not YAML: {error}") from error
    names = dataset.names if isinstance(dataset.names, dict) else dict(enumerate(dataset.names))
    folder = path.parent / dataset.path / str(getattr(dataset, split, ""))
    if not hasattr(dataset, split) or not folder.is_dir():
        raise InputError(f"{path} has no `{split}` entry that names a folder of images")
    return _yolo_images(folder, _person_classes(names, path))


def _photos(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("[!.]*") if path.suffix.lower() in PHOTO_SUFFIXES)


def _yolo_images(folder: Path, classes: set[int]) -> list[LabelledImage]:
    return [LabelledImage(path, tuple(_yolo_boxes(path, classes))) for path in _photos(folder)]


def _yolo_boxes(image: Path, classes: set[int]) -> Iterable[Box]:
    """Read an image's labels: beside it, or under `labels` where it is under `images`."""
    beside = image.absolute().with_suffix(".txt")
    apart = Path("/labels/".join(beside.as_posix().rsplit("/images/", 1)))
    labels = apart if apart.exists() else beside
    if not labels.exists():  # YOLO's way to say that the image is empty
        return
    with Pillow.open(image) as header:
        on_its_side = header.getexif().get(Base.Orientation, 1) > 4
        width, height = header.size[::-1] if on_its_side else header.size
    for number, line in enumerate(_text(labels).splitlines(), 1):
        if not line.strip(" \t;,"):
            continue
        where = f"{labels} line {number} is not `class x y width height`, from 0 to 1"
        kind, x, y, w, h = _checked(
            tuple[int, _Fraction, _Fraction, _Fraction, _Fraction], _cells(line), where
        )
        if kind in classes and w * h > 0:
            yield Box((x - w / 2) * width, (y - h / 2) * height, w * width, h * height)


def _cells(line: str) -> list[str]:
    """Split a row. A spreadsheet saves commas; or semicolons or tabs, and then decimal commas."""
    cells = line.replace(";", " ").split()
    if len(cells) == 1 or ", " in line:
        return line.replace(",", " ").split()
    return [cell.replace(",", ".").strip('"') for cell in cells]
