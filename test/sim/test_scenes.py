import json
import pickle

import cv2
import numpy as np
import pytest

from drone_autonomy.core.errors import InputError
from drone_autonomy.sim.figures.solids import Paint, ball, block, rod
from drone_autonomy.sim.figures.sprites import Light, draw, looking_down
from drone_autonomy.sim.scenes import (
    TERRAINS,
    GroundPhoto,
    Grounds,
    background_photos,
    render_scene,
)


@pytest.fixture(scope="module")
def scenes():
    return [render_scene(np.random.default_rng(seed), Grounds(()), 256) for seed in range(60)]


def test_a_seed_gives_the_same_scene_after_pickling_the_grounds(tmp_path):
    cv2.imwrite(str(tmp_path / "a.png"), np.full((90, 120, 3), (40, 130, 60), np.uint8))
    grounds = Grounds(background_photos(tmp_path))
    for seed in range(5):
        first = render_scene(np.random.default_rng(seed), grounds, 128)
        second = render_scene(np.random.default_rng(seed), pickle.loads(pickle.dumps(grounds)), 128)
        assert np.array_equal(first.image, second.image)
        assert first.people == second.people


def test_every_box_is_in_the_frame_and_holds_something_the_empty_twin_lacks(scenes):
    for scene in scenes:
        difference = cv2.absdiff(scene.image, scene.empty)
        for person in scene.people:
            left, top, width, height = person.box
            assert 0 <= left < left + width <= 256.001
            assert 0 <= top < top + height <= 256.001
            assert difference[int(top) : int(top + height), int(left) : int(left + width)].max() > 8


def test_with_nobody_in_it_a_scene_is_its_own_twin(scenes):
    deserted = [scene for scene in scenes if not scene.people]
    assert deserted
    assert all(np.array_equal(scene.image, scene.empty) for scene in deserted)


def test_procedural_ground_alone_gives_every_terrain_and_posture(scenes):
    terrains = set(np.unique([scene.terrain for scene in scenes]))
    assert terrains - {255} == set(range(len(TERRAINS)))
    postures = {person.posture for scene in scenes for person in scene.people}
    assert postures == {"in_water", "lying", "upright"}


def test_real_people_in_a_photo_are_never_in_a_piece_of_it(tmp_path):
    photo = np.zeros((400, 400, 3), np.uint8)
    photo[180:220, 190:210] = 255
    cv2.imwrite(str(tmp_path / "a.png"), photo)
    grounds = Grounds([GroundPhoto(tmp_path / "a.png", "water", "lake", [(190, 180, 20, 40)])])
    rng = np.random.default_rng(0)
    assert all(grounds.cut(rng, "water", 64).picture.max() == 0 for _ in range(30))


def test_the_shadow_files_of_a_mac_are_no_backgrounds(tmp_path):
    for name in ("DJI_0001.JPG", "._DJI_0001.JPG"):
        (tmp_path / name).touch()
    assert [photo.path.name for photo in background_photos(tmp_path)] == ["DJI_0001.JPG"]


@pytest.mark.parametrize(
    ("index", "cause"),
    [
        (None, "holds no photos"),
        ('[{"name": "a.jpg"}]', "0.file: has no value"),
        ('[{"file": "a.jpg"},]', "Invalid JSON"),
        ('[{"file": "a.jpg"}]', "a.jpg is among the backgrounds"),
    ],
)
def test_backgrounds_that_cannot_be_used_are_refused_at_once(tmp_path, index, cause):
    if index:
        (tmp_path / "index.json").write_text(index)
    with pytest.raises(InputError, match=cause):
        background_photos(tmp_path)


def test_an_index_names_the_sites_and_tags(tmp_path):
    (tmp_path / "a").touch()
    (tmp_path / "index.json").write_text(json.dumps([{"file": "a", "group": "g", "tags": ["t"]}]))
    assert background_photos(tmp_path) == [GroundPhoto(tmp_path / "a", "land", "g", (), ("t",))]


@pytest.mark.parametrize(("solid", "area_m2"), [(ball, np.pi / 2), (rod, np.pi / 2), (block, 2)])
def test_a_solid_seen_from_above_covers_its_true_area(solid, area_m2):
    sprite = draw(
        np.random.default_rng(0),
        [solid((0, 0, 1), (1, 0.5, 1), Paint((1, 1, 1)))],
        looking_down(np.pi / 2, px_per_m=20),
        Light(np.array([0, 0, 1]), 1, np.ones(3), 0),
    )
    assert sprite.body.pixels[..., 3].sum() / 20**2 == pytest.approx(area_m2, rel=0.03)
    assert sprite.box_px == pytest.approx([-20, -10, 20, 10], abs=1)
