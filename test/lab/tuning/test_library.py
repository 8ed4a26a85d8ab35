import cv2
import pytest

from drone_autonomy.core.errors import InputError
from drone_autonomy.core.settings import Settings
from drone_autonomy.core.types.decisions import Tick
from drone_autonomy.core.types.geometry import Box
from drone_autonomy.io.bags.writer import BagWriter
from drone_autonomy.io.messages import topics
from drone_autonomy.io.messages.bags import ROSBAGS
from drone_autonomy.io.messages.records import DecisionInput
from drone_autonomy.io.opening import ReadOptions
from drone_autonomy.lab.tuning.library import PerceptionCache
from test.io.made import START_S, noise


@pytest.fixture
def library(tmp_path):
    return PerceptionCache(Settings(), tmp_path / "cache")


def test_a_flight_recording_is_searched_from_its_pictures_and_counts_its_whole_time(
    library, tmp_path
):
    with BagWriter(tmp_path / "flight") as bag:
        for second in (0, 1, 2, 3, 100):
            now_s, jpeg = START_S + second, cv2.imencode(".jpg", noise(second))[1].tobytes()
            bag.write(topics.DECISION_INPUTS, now_s, DecisionInput.of(now_s, Tick()))
            bag.write(topics.IMAGE_COMPRESSED, now_s, ROSBAGS.jpeg(now_s, jpeg))
    log = library.recorded(tmp_path / "flight", {}, ReadOptions())
    assert log.times_s == pytest.approx([0, 1, 2, 3, 6]), "but for most of the silence"


def test_photos_need_a_rate_and_labels_must_fit_them(library, tmp_path):
    (folder := tmp_path / "photos").mkdir()
    for number in range(3):
        cv2.imwrite(str(folder / f"{number}.jpg"), noise(number))
    with pytest.raises(InputError, match="--fps"):
        library.recorded(folder, {}, ReadOptions())
    with pytest.raises(InputError, match="has 3 frames, but its labels go on to 4"):
        library.recorded(folder, {4: {1: Box(1, 1, 5, 5)}}, ReadOptions(fps=2))
