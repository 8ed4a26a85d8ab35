import numpy as np
import pytest

from drone_autonomy.core.detection.detector import PersonDetector
from drone_autonomy.core.errors import InputError
from drone_autonomy.core.settings.detector import DetectorSettings
from test.yolo import red_square_detector


def picture():
    image = np.full((360, 640, 3), (60, 120, 70), np.uint8)
    image[180:212, 384:416] = (0, 0, 255)
    return image


@pytest.mark.parametrize("layout", ["v5", "v8", "end to end"])
def test_its_boxes_come_back_in_source_pixels(tmp_path, layout):
    path = red_square_detector(tmp_path / "own.onnx", layout)
    detector = PersonDetector(DetectorSettings(yolo=str(path), threads=1))
    output, (found,) = detector.detect(picture())
    assert found.box == pytest.approx((384, 180, 32, 32), abs=1)
    assert found.score > 0.9
    assert not output.calibrated
    assert "not calibrated" in detector.warnings[0]


def test_other_classes_are_no_people(tmp_path):
    path = red_square_detector(tmp_path / "own.onnx", names={0: "Pedestrian", 1: "car"})
    assert not PersonDetector(DetectorSettings(yolo=str(path))).detect(picture())[1]


def test_a_file_that_is_no_person_detector_is_refused_by_name(tmp_path):
    path = red_square_detector(tmp_path / "own.onnx", names={0: "boat", 1: "car"})
    with pytest.raises(InputError, match=r"own\.onnx has no class named"):
        PersonDetector(DetectorSettings(yolo=str(path)))
    path.write_bytes(b"PK a checkpoint")
    with pytest.raises(InputError, match=r"own\.onnx is not a YOLO detector in ONNX"):
        PersonDetector(DetectorSettings(yolo=str(path)))
