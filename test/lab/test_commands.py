"""`train` and `calibrate`, as users run them."""

import json
import subprocess
import sys
from itertools import islice

import cv2
import pytest

from drone_autonomy.core.detection.bundle import DEFAULT_BUNDLE, VERIFIER, WEIGHTS, Bundle
from drone_autonomy.core.detection.detector import PersonDetector
from drone_autonomy.core.settings.detector import DetectorSettings
from drone_autonomy.lab.training.datasets import read_dataset
from drone_autonomy.lab.training.tiles import Tiles
from test import river
from test.yolo import red_square_detector


def run(*arguments, status=0):
    command = [sys.executable, "-m", "drone_autonomy", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=280, check=False)
    assert done.returncode == status, done.stderr
    return done


def mean_ap50(done):
    return float(done.stdout.split("mean AP50")[-1])


def test_calibrate_refuses_images_that_were_trained_on(coco):
    labels = coco("a.json", range(2))
    done = run("calibrate", DEFAULT_BUNDLE, "--train", labels, "--val", labels, status=2)
    assert "must be held out" in done.stderr


@pytest.mark.heavy
def test_a_network_that_is_trained_and_calibrated_here_flies(coco, tmp_path):
    train, val, out = (
        coco("train.json", range(4)),
        coco("val.json", range(4, 12)),
        tmp_path / "mine",
    )
    run("train", train, "--out", out, "--steps=2", "--batch=4", "--learning-rate=1e-5")
    run("calibrate", out, "--train", train, "--val", val, "--scenes=40", "--novelty=lof")
    assert Bundle.open(out).name == "mine"
    assert mean_ap50(run("evaluate", val, "--set", f"detector.bundle={out}")) > 0.5
    assert "already holds a trained" in run("train", train, "--out", out, status=2).stderr


@pytest.mark.heavy
def test_real_empty_ground_teaches_the_network_and_the_verifier(coco, tmp_path):
    train, val = coco("train.json", range(4)), coco("val.json", range(4, 12))
    (empty := tmp_path / "meadow").mkdir()
    cv2.imwrite(str(empty / "a.jpg"), cv2.resize(river.scene(20).empty, (960, 960)))
    out, more = tmp_path / "mine", ["--empty-ground", empty]
    run("train", train, "--out", out, "--steps=2", "--batch=4", "--learning-rate=1e-5", *more)
    assert json.loads((out / "training.json").read_text())["images"]["meadow"] == 1
    run("calibrate", out, "--train", train, "--val", val, "--scenes=40", *more)
    assert Bundle.open(out).card.sha256[VERIFIER] != Bundle.open().card.sha256[VERIFIER]
    assert mean_ap50(run("evaluate", val, "--set", f"detector.bundle={out}")) > 0.5


@pytest.mark.heavy
def test_calibrate_makes_a_bundle_of_a_yolo_file(coco, tmp_path):
    train, val = coco("train.json", range(4)), coco("val.json", range(4, 12))
    for seed in range(12):  # everyone wears the red that this detector knows
        image = river.scene(seed).image.copy()
        for person in river.scene(seed).people:
            left, top, width, height = map(round, person.box)
            image[top : top + height, left : left + width] = (0, 0, 255)
        cv2.imwrite(str(tmp_path / f"{seed}.png"), image)
    yolo, out = red_square_detector(tmp_path / "own.onnx"), tmp_path / "mine"
    run("calibrate", out, "--yolo", yolo, "--train", train, "--val", val, "--scenes=40")
    detector = PersonDetector(DetectorSettings(bundle=str(out)))
    output, found = detector.detect(image, verify=True)
    assert (output.calibrated, output.candidates.is_foreign, detector.warnings) == (True, True, ())
    assert found[0].score < output.candidates.raw_score[0]  # it is sure of parts of people too


@pytest.mark.heavy
def test_a_run_that_is_cut_short_resumes_to_the_same_weights(coco, tmp_path):
    import torch

    from drone_autonomy.lab.training import loop
    from drone_autonomy.lab.training.weights import load_network

    tiles = Tiles(read_dataset(coco("a.json", range(2)), "train"), None, seed=0)

    def trained(name, steps):
        recipe = loop.Recipe(steps=4, batch=3, learning_rate=1e-4, seed=0, crops_a_tile=1)
        trainer = loop.Trainer(
            load_network(DEFAULT_BUNDLE / WEIGHTS), tiles, recipe, tmp_path / name
        )
        list(islice(trainer.run(), steps))
        trainer.save()
        return trainer.network.h8.weight

    unbroken, halfway = trained("unbroken", 4), trained("broken", 2)
    assert not torch.equal(halfway, unbroken)
    assert torch.equal(trained("broken", 2), unbroken)
