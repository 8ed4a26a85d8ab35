import cv2
import numpy as np
import pytest

from drone_autonomy.core.detection import strips
from drone_autonomy.core.detection.detector import PersonDetector
from drone_autonomy.core.detection.network_output import overlaps
from drone_autonomy.core.reliability.monitor import SceneAnalyser
from drone_autonomy.core.settings import Settings
from drone_autonomy.core.settings.detector import DetectorSettings
from drone_autonomy.core.types.detections import Posture
from drone_autonomy.core.types.frames import Frame
from test import river


def model_with(**settings):
    return PersonDetector(DetectorSettings(provider="cpu", threads=1, **settings))


@pytest.fixture(scope="module")
def model():
    return model_with()


def boxes(things):
    return np.array([thing.box for thing in things]).reshape(-1, 4)


def test_the_swimmer_has_a_score_two_uncertainties_a_sigma_and_a_posture(model):
    swimmer = model.detect(river.clip()[0])[1][0]
    assert swimmer.score > 0.8
    assert 0 < swimmer.epistemic < 0.3
    assert 0 < swimmer.aleatoric < 0.7
    assert all(0.2 < sigma < swimmer.box.width for sigma in swimmer.box_sigma)
    assert swimmer.posture is Posture.IN_WATER


def test_the_verifier_parts_people_from_things_further_than_the_network_does(model):
    def brier_score(verify):
        scores, right = [], []
        for scene in map(river.scene, range(12)):
            found = model.detect(scene.image, verify=verify)[1]
            scores += [each.score for each in found]
            right += list(overlaps(boxes(found), boxes(scene.people)).max(1, initial=0) > 0.2)
        return np.mean(np.square(np.subtract(scores, right)))

    assert brier_score(verify=True) < brier_score(verify=False)


def test_most_rendered_people_are_found_and_few_things_that_are_not(model):
    hits, false = [], 0
    for scene in map(river.scene, range(20)):
        found = [each for each in model.detect(scene.image)[1] if each.score > 0.5]
        iou = overlaps(boxes(found), boxes(scene.people))
        hits += list(iou.max(0, initial=0) > 0.3)
        false += (iou.max(1, initial=0) < 0.1).sum()
    assert np.mean(hits) > 0.6
    assert false < 0.15 * len(hits)


@pytest.mark.parametrize(("top", "left"), [(0, 0), (37, 1001), (1203, 13)])
def test_boxes_are_in_source_pixels_whatever_the_frames_size(model, top, left):
    picture = river.clip()[0]
    framed = cv2.copyMakeBorder(picture, top, 5, left, 11, cv2.BORDER_REPLICATE)
    expected = boxes(model.detect(picture)[1][:1]) + np.array([left, top, 0, 0])
    assert overlaps(expected, boxes(model.detect(framed)[1])).max() > 0.7


@pytest.mark.parametrize("size", [(1, 1), (7, 900), (241, 319)])
def test_no_box_leaves_a_frame_of_an_odd_size(size):
    picture = cv2.resize(river.scene(1).image, size[::-1])
    found = boxes(model_with(min_score=0).detect(picture, verify=True)[1])
    assert (found[:, :2] >= 0).all()
    assert (found[:, :2] + found[:, 2:] <= np.add(size[::-1], 0.01)).all()


def test_a_picture_is_searched_the_same_after_another_of_its_size(model):
    first = model.detect(river.scene(1).image)[1]
    model.detect(river.scene(2).image)
    assert model.detect(river.scene(1).image)[1] == first


@pytest.mark.parametrize("height", [1280, 1281, 1100])
def test_strips_find_what_one_pass_finds(model, monkeypatch, height):
    crowded = sorted(map(river.scene, range(20)), key=lambda scene: -len(scene.people))
    colour = [scene.image for scene in crowded if np.ptp(scene.image, axis=2).any()]
    picture = np.vstack(colour[:5])[:height]
    whole_output, whole = model.detect(picture)
    monkeypatch.setattr(strips, "STRIP_PIXELS", 320 * 640)
    output, found = model.detect(picture)
    sure = [each for each in whole if each.score > 0.6]
    assert len(sure) > 5
    assert overlaps(boxes(sure), boxes(found)).max(1).min() > 0.7
    assert np.abs(output.visibility - whole_output.visibility).mean() < 0.1


def test_settings_bound_what_is_reported():
    crowd = max(map(river.scene, range(20)), key=lambda scene: len(scene.people)).image
    assert len(model_with(max_detections=2).detect(crowd)[1]) == 2
    assert min(each.score for each in model_with(min_score=0.9).detect(crowd)[1]) >= 0.9


def test_int8_agrees_with_the_float_network(model):
    exact, score_gaps, uncertainty_gaps = model_with(precision="float16"), [], []
    for scene in map(river.scene, range(12)):
        (output, found), (exact_output, wanted) = (
            model.detect(scene.image),
            exact.detect(scene.image),
        )
        iou = overlaps(boxes(wanted), boxes(found))
        score_gaps += [
            abs(each.score - found[row.argmax()].score * (row.max() > 0.5))
            for each, row in zip(wanted, iou, strict=True)
            if each.score > 0.5
        ]
        uncertainty_gaps.append(
            SceneAnalyser(Settings(), model)
            .analyse(Frame(0, scene.image), output)
            .scene.uncertainty
            - SceneAnalyser(Settings(), exact)
            .analyse(Frame(0, scene.image), exact_output)
            .scene.uncertainty
        )
    assert len(score_gaps) > 20
    assert np.mean(score_gaps) < 0.03
    assert np.abs(uncertainty_gaps).mean() < 0.02
