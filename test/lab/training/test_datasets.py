import json

import cv2
import numpy as np
import pytest

from drone_autonomy.core.errors import InputError
from drone_autonomy.lab.training.datasets import read_dataset, read_empty_ground
from drone_autonomy.lab.training.tiles import Tiles

PERSON = (40, 30, 20, 40)
COCO = {
    "images": [{"id": 7, "file_name": "images\\val\\a é.JPG", "source": "lake"}],
    "categories": [{"id": 0, "name": "boat"}, {"id": 3, "name": "Swimmer"}],
    "annotations": [
        {"image_id": 7, "category_id": 3, "bbox": PERSON},
        {"image_id": 7, "category_id": 3, "bbox": [0, 0, 9, 9], "iscrowd": 1},
        {"image_id": 7, "category_id": 0, "bbox": [1, 1, 5, 5]},
    ],
}


@pytest.fixture
def folder(tmp_path):
    for kind in ("images", "labels"):
        (tmp_path / kind / "val").mkdir(parents=True)
    cv2.imwrite(str(tmp_path / "images/val/a é.JPG"), np.zeros((100, 200, 3), np.uint8))
    (tmp_path / "data.yaml").write_text("val: images/val\nnames: [boat, person]\n")
    return tmp_path


def test_coco_keeps_people_and_ignored_regions_and_no_other_class(folder):
    (folder / "a.json").write_text(json.dumps(COCO), encoding="utf-8-sig")
    (image,) = read_dataset(folder / "a.json", "val")
    assert (image.people, image.ignored, image.source) == ((PERSON,), ((0, 0, 9, 9),), "lake")
    assert image.read().shape == (100, 200, 3)


def test_yolo_as_windows_saves_it_gives_the_same_box(folder):
    lines = "\ufeff1 0.25 0.5 0.1 0.4\r\n\r\n0\t.5 .5 .1 .1 \r\n"
    (folder / "labels/val/a é.txt").write_bytes(lines.encode())
    (image,) = read_dataset(folder / "data.yaml", "val")
    assert image.people == (pytest.approx(PERSON),)


@pytest.mark.parametrize(
    "line", ["1;0.25;0.5;0.1;0.4", "1;0,25;0,5;0,1;0,4", "1\t0,25\t0,5\t0,1\t0,4", "1,.25,.5,.1,.4"]
)
def test_yolo_as_a_spreadsheet_saves_it_gives_the_same_box(folder, line):
    (folder / "labels/val/a é.txt").write_text(f"{line}\n;;;;\n")
    assert read_dataset(folder / "data.yaml", "val")[0].people == (pytest.approx(PERSON),)


def test_empty_ground_is_named_by_its_folder_and_may_have_regions_to_ignore(folder):
    index = {"val": {"licence": "CC0", "ignore": {"a é.JPG": [PERSON]}}}
    (folder / "images/empty_ground.json").write_text(json.dumps(index))
    (image,) = read_empty_ground([folder / "images/val"])
    assert (image.source, image.people, image.ignored) == ("val", (), (PERSON,))
    with pytest.raises(InputError, match="labels is not a folder of photos"):
        read_empty_ground([folder / "labels"])


def test_a_yolo_folder_takes_class_0_as_people(folder):
    (folder / "labels/val/a é.txt").write_text("0 0.25 0.5 0.1 0.4")
    assert read_dataset(folder / "images", "val")[0].people == (pytest.approx(PERSON),)


@pytest.mark.parametrize("line", ["1 40 30 20 40", "1 0.25 0.5", "1 nan 0 0 0"])
def test_a_bad_yolo_line_is_named(folder, line):
    (folder / "labels/val/a é.txt").write_text(f"\n{line}")
    with pytest.raises(InputError, match=r"a é\.txt line 2 is not"):
        read_dataset(folder / "data.yaml", "val")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"categories": [{"id": 3, "name": "dog"}]}, "no class named"),
        ({"annotations": []}, "no image with a labelled person"),
        ({"annotations": [{"image_id": 7, "category_id": 3}]}, "annotations.0.bbox"),
        ({"images": [{"id": 7, "file_name": "gone.jpg"}]}, "gone.jpg, which does not exist"),
    ],
)
def test_a_bad_coco_file_says_why(folder, change, cause):
    (folder / "a.json").write_text(json.dumps(COCO | change))
    with pytest.raises(InputError, match=cause):
        read_dataset(folder / "a.json", "val")


def test_a_missing_split_is_named(folder):
    with pytest.raises(InputError, match="no `train` entry"):
        read_dataset(folder / "data.yaml", "train")


def test_a_tile_depends_on_its_seed_and_number_alone(coco):
    images = read_dataset(coco("a.json", range(2)), "train")
    tiles, again, other = (Tiles(images, None, seed) for seed in (0, 0, 1))
    for index in (3, 1, 2):
        assert all(map(np.array_equal, tiles[index], again[index]))
        assert not np.array_equal(tiles[index].image, other[index].image)
