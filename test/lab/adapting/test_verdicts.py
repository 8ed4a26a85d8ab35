import cv2
import numpy as np
import pytest

from benchmarks.clips import encode
from drone_autonomy import replay
from drone_autonomy.core.errors import InputError
from drone_autonomy.core.settings import Settings
from drone_autonomy.ground.search.finds import FindVerdict
from drone_autonomy.ground.search.record import Search
from drone_autonomy.lab.adapting.verdicts import reviewed_images
from test import river


def judge(search_folder, *verdicts):
    with Search(search_folder, Settings()) as search:
        finds = search.finds.ranked()
        for find, verdict in zip(finds, verdicts, strict=False):
            search.finds.judge([view.id for view in find.views], verdict, "operator", "")
    return len(finds)


def test_a_confirmed_find_is_a_person_a_rejected_one_ground_and_the_rest_ignored(tmp_path):
    crowd = max(map(river.scene, range(8)), key=lambda scene: len(scene.people))
    cv2.imwrite(str(tmp_path / "crowd.png"), crowd.image)
    replay(tmp_path / "crowd.png", tmp_path / "search")
    with pytest.raises(InputError, match="no confirmed or rejected find"):
        reviewed_images(tmp_path / "search", Settings(), tmp_path)
    finds = judge(tmp_path / "search", FindVerdict.CONFIRM, FindVerdict.REJECT, FindVerdict.FLAG)
    images = reviewed_images(tmp_path / "search", Settings(), tmp_path)
    assert [(len(each.people), len(each.ignored)) for each in images] == [(1, finds - 2)] * 2


def test_a_find_in_a_video_is_cut_from_its_own_frame(tmp_path):
    encode(tmp_path / "clip.mp4", river.clip(), 20)
    replay(tmp_path / "clip.mp4", tmp_path / "search")
    judge(tmp_path / "search", FindVerdict.CONFIRM)
    (image,) = reviewed_images(tmp_path / "search", Settings(), tmp_path)
    left, top, width, height = map(round, image.people[0])
    picture = image.read()
    assert np.std(picture[top : top + height, left : left + width, 2]) > 20


def test_another_folder_is_no_search(tmp_path):
    with pytest.raises(InputError, match="is not a search"):
        reviewed_images(tmp_path, Settings(), tmp_path)
