import json
import shutil
import subprocess
import sys
from dataclasses import replace

import cv2
import numpy as np
import pytest

from drone_autonomy.core.decision.decider import Decider
from drone_autonomy.core.errors import InputError
from drone_autonomy.core.settings import Settings
from drone_autonomy.core.types.decisions import Answer, Verdict
from drone_autonomy.io.bags.writer import BagWriter
from drone_autonomy.io.messages import topics
from drone_autonomy.io.messages.bags import ROSBAGS
from drone_autonomy.io.messages.records import DecisionInput, DecisionStart
from drone_autonomy.io.opening import ReadOptions
from drone_autonomy.lab.adapting.footage import Footage
from drone_autonomy.lab.adapting.material import Material
from drone_autonomy.lab.adapting.picking import IMAGES, LABELS, UnlabelledFrame, choose, pick
from drone_autonomy.lab.training.datasets import read_dataset
from test import river
from test.reports import flown


def photos(folder, images):
    folder.mkdir()
    for number, image in enumerate(images):
        cv2.imwrite(str(folder / f"Río {number}.png"), image)
    return Footage(folder, Settings())


def flight(folder, verdict):
    """Record a sighting from the second second on, and answer it after the last frame."""
    settings = Settings()
    decider = Decider(settings.decision, "f")
    start = DecisionStart(flown.START_S, "f", settings.model_dump_json(), decider.rules.text)
    with BagWriter(folder) as bag:
        bag.write(topics.DECISION_START, flown.START_S - 1, start)
        for step in range(6):
            _, seen = flown.seen(step / 2, {2: 0.5} if step > 1 else None)
            decider.step(seen.stamp_s, seen)
            bag.write(topics.DECISION_INPUTS, seen.stamp_s, DecisionInput.of(seen.stamp_s, seen))
            jpeg = cv2.imencode(".jpg", river.scene(step).image)[1].tobytes()
            bag.write(
                topics.IMAGE_COMPRESSED, seen.stamp_s + 0.05, ROSBAGS.jpeg(seen.stamp_s, jpeg)
            )
        (alert,) = (alert for alert in decider.alerts if alert.sighting == 2)
        now_s = flown.START_S + 3
        bag.write(topics.DECISION_INPUTS, now_s, DecisionInput.of(now_s, Answer(alert.id, verdict)))
    return Footage(folder, settings)


def boxes(out, category):
    coco = json.loads((out / LABELS).read_text())
    (number,) = (kind["id"] for kind in coco["categories"] if kind["name"] == category)
    return [(a["image_id"], a["bbox"]) for a in coco["annotations"] if a["category_id"] == number]


def test_a_twin_of_the_worthiest_frame_loses_to_a_duller_one_that_is_new():
    first = UnlabelledFrame("", (1, 1), 3.0, np.zeros(2), np.zeros(2), [])
    twin = replace(first, worth=2.9, scene=np.full(2, 0.05))
    other = replace(first, worth=1.0, scene=np.ones(2))
    assert choose([other, twin, first], 2) == [2, 0]


def test_copies_and_black_frames_are_never_picked(tmp_path):
    one, other = river.scene(1).image, river.scene(2).image
    footage = photos(tmp_path / "in", [one, one, np.zeros_like(one), other, one])
    assert len(pick(footage, tmp_path / "out", 4)) == 2
    assert footage.warnings == {"left out Río 2.png: the picture is black"}
    assert sorted(path.name for path in (tmp_path / "out" / IMAGES).iterdir()) == [
        "00001_R_o_0.jpg",
        "00003_R_o_3.jpg",
    ]


def test_a_frame_with_candidates_comes_before_the_same_ground_without(tmp_path):
    scene = max(map(river.scene, range(4)), key=lambda scene: len(scene.people))
    (best,) = pick(photos(tmp_path / "in", [scene.empty, scene.image]), tmp_path / "out", 1)
    assert best.name.startswith("00002")


@pytest.mark.parametrize(
    ("verdict", "category"), [(Verdict.CONFIRM, "person"), (Verdict.REJECT, "rejected")]
)
def test_an_answer_labels_the_frames_from_before_it_was_given(tmp_path, verdict, category):
    pick(flight(tmp_path / "flight", verdict), tmp_path / "out", 6)
    assert boxes(tmp_path / "out", category) == [(n, [80, 90, 20, 30]) for n in (3, 4, 5, 6)]


def test_answers_from_a_file_label_a_sequence_of_photos(tmp_path):
    footage = replace(photos(tmp_path / "in", river.clip()), choices=ReadOptions(fps=5))
    (tmp_path / "answers.yaml").write_text("- answer: confirm")
    pick(footage, tmp_path / "out", 3, tmp_path / "answers.yaml")
    assert len(boxes(tmp_path / "out", "person")) >= 2


def test_a_flight_with_a_confirmed_person_is_not_taken_as_empty(tmp_path):
    found = flight(tmp_path / "flight", Verdict.CONFIRM)
    for footage in (found, replace(found, choices=ReadOptions(topic="image/compressed"))):
        with pytest.raises(InputError, match="confirmed a person"):
            Material(empty=[footage]).site(tmp_path, Settings())
    taught, held_out = Material(empty=[flight(tmp_path / "b", Verdict.REJECT)]).site(
        tmp_path, Settings()
    )
    assert (len(taught), len(held_out)) == (5, 1)


def test_photos_whose_labels_were_not_found_are_not_learnt_as_empty(tmp_path):
    footage = photos(tmp_path / "in", [river.scene(1).image])
    with pytest.raises(InputError, match="no image with a labelled person"):
        Material(labels=[footage.source]).site(tmp_path, Settings())


def test_a_long_recording_is_sampled_evenly(tmp_path):
    noise = np.random.default_rng(0).integers(256, size=(11, 16, 16, 3), dtype=np.uint8)
    saved = photos(tmp_path / "in", noise).sample(4, tmp_path / "out")
    assert [path.name[:5] for path in saved] == ["00001", "00005", "00009"]
    assert sorted((tmp_path / "out").iterdir()) == saved


@pytest.mark.parametrize(
    ("labels", "name"),
    [
        (LABELS, "{}"),  # as CVAT exports it
        ("result.json", "images/1a2b3c4d__{}"),  # Label Studio, from local storage
        ("result.json", "../../label-studio/media/upload/1/1a2b3c4d-{}"),
        ("result.json", "/data/local-files/?d=picked/images/default/{}"),
    ],
)
def test_what_the_labelling_tools_export_loads_beside_the_picked_images(tmp_path, labels, name):
    out = tmp_path / "out"
    scene = max(map(river.scene, range(4)), key=lambda scene: len(scene.people))
    (frame,) = pick(photos(tmp_path / "in", [scene.image]), out, 1)
    coco = json.loads((out / LABELS).read_text())
    coco["images"][0]["file_name"] = name.format(frame.name)
    coco["annotations"][0]["category_id"] = 1
    (out / labels).write_text(json.dumps(coco))
    (image,) = read_dataset(out / labels, "train")
    assert image.read().shape == scene.image.shape
    assert (len(image.people), len(image.ignored)) == (1, len(frame.boxes) - 1)


def test_nothing_is_overwritten_and_a_failure_leaves_nothing(tmp_path):
    footage = flight(tmp_path / "flight", Verdict.REJECT)
    with pytest.raises(InputError, match="never overwritten"):
        pick(footage, tmp_path, 1)
    with pytest.raises(InputError, match="part of the recording"):
        pick(footage, footage.source / "picked", 1)
    shutil.rmtree(footage.source)
    with pytest.raises(InputError, match=r"no usable frame: .* black"):
        pick(photos(tmp_path / "in", [np.zeros((9, 9, 3), np.uint8)]), tmp_path / "out", 1)
    assert [path.name for path in tmp_path.iterdir()] == ["in"]


def test_the_command_needs_neither_torch_nor_scikit_learn(tmp_path):
    footage = photos(tmp_path / "in", [river.scene(1).image])
    without = "import sys; sys.modules.update(torch=None, sklearn=None, threadpoolctl=None)"
    program = f"{without}; from drone_autonomy.cli import main; main()"
    command = [sys.executable, "-c", program, "pick", footage.source, "--out", tmp_path / "out"]
    assert "Frames: 1." in subprocess.check_output(command, text=True, timeout=120)
