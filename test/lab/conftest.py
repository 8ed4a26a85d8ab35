import json

import cv2
import pytest

from test import river


@pytest.fixture
def coco(tmp_path):
    """Write rendered scenes as a COCO file."""

    def write(name, seeds):
        labels = {"images": [], "annotations": [], "categories": [{"id": 1, "name": "person"}]}
        for seed in seeds:
            cv2.imwrite(str(tmp_path / f"{seed}.png"), river.scene(seed).image)
            labels["images"].append({"id": seed, "file_name": f"{seed}.png"})
            labels["annotations"] += [
                {"image_id": seed, "category_id": 1, "bbox": person.box}
                for person in river.scene(seed).people
            ]
        (tmp_path / name).write_text(json.dumps(labels))
        return tmp_path / name

    return write
