"""`adapt`, on rendered water that is strewn with things like heads."""

import cv2
import numpy as np
import pytest

from drone_autonomy.cli.adapt import command
from drone_autonomy.core.detection.bundle import Bundle
from drone_autonomy.core.detection.detector import PersonDetector
from drone_autonomy.core.errors import InputError
from drone_autonomy.core.settings import Settings
from drone_autonomy.core.settings.detector import DetectorSettings
from drone_autonomy.lab.adapting import checks
from drone_autonomy.lab.adapting.footage import Footage
from drone_autonomy.sim.ground.terrain import WATER
from drone_autonomy.sim.scenes import render_onto
from test.lab.test_commands import run


def floats(seed):
    rng = np.random.default_rng(seed)
    water = rng.normal((90, 120, 70), 3, (448, 448, 3)).astype(np.uint8)
    for x, y in rng.integers(20, 428, (12, 2)).tolist():
        cv2.ellipse(water, (x, y + 5), (8, 4), rng.uniform(-30, 30), 0, 360, (120, 150, 210), -1)
        cv2.circle(water, (x, y), 4, (20, 25, 35), -1)
    return cv2.GaussianBlur(water, (0, 0), 0.8)


@pytest.fixture
def site(tmp_path):
    (tmp_path / "site").mkdir()
    for seed in range(5):
        cv2.imwrite(str(tmp_path / f"site/{seed}.png"), floats(seed))
    return tmp_path / "site"


def test_people_are_drawn_inside_their_boxes_and_the_far_ground_is_untouched():
    photo, terrain = floats(0), np.full((448, 448), WATER, np.uint8)
    scene = render_onto(np.random.default_rng(1), photo, terrain, thermal=False)
    changed = (scene.image != photo).any(2)
    assert scene.people
    assert changed.mean() < 0.25
    for left, top, width, height in (map(int, person.box) for person in scene.people):
        assert changed[top : top + height, left : left + width].mean() > 0.2


def test_adapt_says_what_it_needs(tmp_path):
    assert "--empty" in run("adapt", "--out", tmp_path / "out", status=2).stderr


@pytest.mark.heavy
def test_empty_footage_quietens_a_site(site, tmp_path, monkeypatch, capsys):
    # On so few scenes, one person more or less would decide the check.
    monkeypatch.setattr(checks, "MOST_AP50_LOST", 0.25)
    monkeypatch.setattr(checks, "MOST_RECALL_LOST", 0.5)
    monkeypatch.setattr("drone_autonomy.lab.training.train.QUANTISER_TILES", 8)
    out = tmp_path / "lake"
    command(out, empty=[site], steps=20, scenes=4, credit=["Us"])
    assert "site, drawn people" in capsys.readouterr().out
    assert Bundle.open(out).card.credits == [*Bundle.open().card.credits, "Us"]
    before, after = (
        sum(
            each.score
            for each in PersonDetector(DetectorSettings(bundle=bundle)).detect(floats(9))[1]
        )
        for bundle in ("", str(out))
    )
    assert after < 0.9 * before
    with pytest.raises(InputError, match="never overwritten"):
        command(out, empty=[site])


@pytest.mark.heavy
def test_a_network_that_forgets_is_not_written(site, coco, tmp_path, monkeypatch):
    from drone_autonomy.lab.adapting import adapt
    from drone_autonomy.lab.adapting.material import Material
    from drone_autonomy.lab.training.weights import load_network

    def damaged(weights, *_):
        network = load_network(weights)
        network.h8.weight.data = network.h8.weight.data.roll(1, 1)
        return network

    monkeypatch.setattr(adapt, "fine_tuned", damaged)
    monkeypatch.setattr(adapt, "SHARES", [1.0])
    monkeypatch.setattr("drone_autonomy.lab.training.train.QUANTISER_TILES", 4)
    labels = coco("a.json", range(4))
    material = Material([labels], [Footage(site, Settings())], old=labels)
    with pytest.raises(adapt.HarmError, match=r"old, all: AP50 fell.*rendered land"):
        adapt.adapt(material, tmp_path / "new/out", Settings(), adapt.Effort(steps=1, scenes=3))
    assert not any((tmp_path / "new").iterdir())
