from dataclasses import replace

import numpy as np
import pytest

from drone_autonomy.core.geo.camera import camera_from_fov
from drone_autonomy.core.geo.earth import metres_a_degree, moved, offset_m
from drone_autonomy.core.geo.terrain import Terrain
from drone_autonomy.core.settings.geo import GeoSettings
from drone_autonomy.core.types.frames import Pose
from drone_autonomy.core.types.looks import Look
from drone_autonomy.core.types.observations import Observation
from drone_autonomy.core.types.reliability import Reliability
from drone_autonomy.ground.search_map.grid import SearchMap
from test.ground.looks import CAMERA, EAST_HALF_WOODED, HOME, lane, look, mapped, through_fog


def at(search_map, east_m=0.0, north_m=0.0):
    return search_map.probability_at(moved(HOME, east_m, north_m))


def test_one_look_credits_the_ground_in_the_picture_and_no_other():
    search_map = mapped([look(0)])
    assert at(search_map, 20, 5) == at(search_map) > 0.6
    assert at(search_map, 35, 0) == at(search_map, 0, 25) == at(search_map, 5000, 0) == 0
    assert search_map.survey().searched_m2 == pytest.approx(60 * 40, rel=0.1)


def test_hovering_adds_nothing():
    hover = mapped(look(stamp_s, stamp_s % 3, recall=0.5) for stamp_s in range(600))
    assert at(hover) == at(mapped([look(0, recall=0.5)]))


def test_flying_past_is_worth_a_few_looks_at_any_frame_rate():
    slow, fast = (
        at(mapped(look(n / fps, 0, 8 * n / fps, 0.4) for n in range(20 * fps)), 0, 80)
        for fps in (1, 30)
    )
    assert slow == fast == pytest.approx(0.4 + 0.3 * (0.6 - 0.6**3))


def test_later_passes_add_a_little_and_never_reach_certainty():
    once, twice, often = (
        at(mapped(look(100 * n, recall=0.5) for n in range(count))) for count in (1, 2, 50)
    )
    assert once < twice < 1 - (1 - once) ** 2
    assert twice < often < 0.8


def test_two_drones_with_unrelated_clocks_over_one_spot_make_one_pass():
    search_map = mapped([])
    for second in range(100):
        search_map.add(look(second, recall=0.5), "alpha")
        search_map.add(look(1.8e9 + second, recall=0.5), "bravo")
    assert at(search_map) == at(mapped([look(0, recall=0.5)]))


def test_a_blind_look_takes_nothing_away():
    assert at(mapped([look(0), look(1, recall=0), look(99, recall=0)])) == at(mapped([look(0)]))


def test_a_loss_of_reliability_earns_nothing_whatever_the_recall():
    lost = Reliability(expected_recall=0.9, loss_of_reliability=True)
    seen = Observation(0, 1200, 800, (), (), lost, camera=CAMERA, pose=look(0).pose)
    assert at(mapped([Look.of(seen)])) == 0


def test_frames_with_no_position_earn_nothing_and_are_counted():
    survey = mapped([replace(look(0), pose=Pose())] * 3).survey()
    assert (survey.searched_m2, survey.unplaced) == (0, "3 (no fresh GPS fix)")


def test_canopy_earns_nothing_and_is_not_flown_again():
    search_map = mapped(lane(canopy=EAST_HALF_WOODED))
    assert at(search_map, 10, 100) == 0 < at(search_map, -10, 100)
    (gap,) = search_map.survey().gaps
    assert (gap.cause, gap.lanes) == ("tree canopy", ())


@pytest.mark.parametrize("pitch_deg", [-30, 0])
def test_credit_falls_with_range_in_an_oblique_view(pitch_deg):
    search_map = mapped([look(0, pitch_deg=pitch_deg)])
    assert at(search_map, 0, 50) > at(search_map, 0, 100) > at(search_map, 0, 300) == 0


def test_the_far_edge_of_an_oblique_view_is_not_a_gap():
    assert mapped(lane(pitch_deg=-45)).survey().gaps == ()


def test_a_look_at_the_sky_maps_nothing():
    assert sum(band.area_m2 for band in mapped([look(0, pitch_deg=60)]).survey().bands) == 0


def test_a_fog_bank_is_a_gap_with_its_cause():
    (gap,) = mapped(through_fog()).survey().gaps
    assert (gap.cause, gap.probability) == ("fog", 0)
    assert offset_m(HOME, gap.centre) == pytest.approx((0, 224), abs=3)
    assert gap.area_m2 == pytest.approx(60 * 112, rel=0.1)


def test_ground_between_lanes_that_are_too_far_apart_is_a_gap():
    (gap,) = mapped(lane(0) + lane(80, start_s=60)).survey().gaps
    assert gap.cause == "between lanes"
    assert offset_m(HOME, gap.centre) == pytest.approx((40, 198), abs=3)


def test_a_long_flight_and_a_wild_fix_leave_a_whole_map():
    search_map = mapped([*lane(length_m=1600), look(300, 3e6, 1e6)])
    assert {at(search_map, 0, north) for north in range(0, 1600, 2)} == {at(search_map)}
    assert search_map.survey().gaps == ()


def test_each_region_earns_its_own_recall():
    west_hidden = bytes(([0] * 4 + [102] * 4 + [204] * 8) * 9)
    search_map = mapped([look(0, recall_by_region=west_hidden)])
    assert [at(search_map, east_m) for east_m in (-22, -6, 10)] == pytest.approx([0, 0.4, 0.8])


def test_a_distrusted_frame_earns_a_little_and_never_searches():
    lost = Reliability(recall_by_region=bytes([230] * 144), loss_of_reliability=True)
    search_map = mapped(
        Look.of(Observation(each.stamp_s, 1200, 800, (), (), lost, camera=CAMERA, pose=each.pose))
        for start_s in range(0, 2000, 100)
        for each in lane(length_m=60, start_s=start_s)
    )
    assert 0.4 < at(search_map, 0, 30) < GeoSettings().searched_probability


def test_a_level_camera_high_up_searches_nothing():
    high = look(0, pitch_deg=-1)
    assert (
        mapped([replace(high, pose=replace(high.pose, height_agl_m=150))]).survey().searched_m2 == 0
    )


@pytest.mark.parametrize("doubt", [{"turn_sigma_deg": 25}, {"position_sigma_m": 30}])
def test_a_look_that_cannot_be_placed_well_earns_nothing(doubt):
    (gap,) = mapped([replace(look(0), pose=replace(look(0).pose, **doubt))]).survey().gaps
    assert (gap.cause, gap.probability) == ("position unsure", 0)


def test_each_of_two_cameras_is_credited_for_what_it_saw():
    narrow = camera_from_fov(1200, 800, 30)
    search_map = mapped(
        [look(0, recall=0.3), replace(look(0.01, recall=0.9, camera_name="ir"), camera=narrow)]
    )
    assert (at(search_map), at(search_map, 20)) == pytest.approx((0.9, 0.3))
    assert len(search_map.paths) == 1


def test_a_second_sortie_is_a_new_pass_whatever_its_stamps():
    search_map = mapped([look(0, recall=0.5)])
    search_map.elapse(3600)
    search_map.add(look(0.1, recall=0.5))
    assert at(search_map) == at(mapped([look(0, recall=0.5), look(3600, recall=0.5)])) > 0.55


def test_ground_behind_a_ridge_earns_nothing_and_the_slope_before_it_does(tmp_path):
    north_m = np.arange(-200.0, 200, 2)
    heights_m = np.tile(np.interp(north_m, (30, 40, 44), (0, 15, 0))[:, None], (1, 200))
    step_deg = tuple(2 / each for each in metres_a_degree(HOME.latitude_deg))
    voids = np.zeros(heights_m.shape, np.uint16)
    Terrain(np.float32(heights_m), voids, moved(HOME, -200, -200), step_deg).save(
        tmp_path / "t.npz"
    )
    hilly = SearchMap(GeoSettings(terrain=str(tmp_path / "t.npz")))
    hilly.add(ahead := look(0, pitch_deg=-35))
    assert at(hilly, 0, 34) > 0.6
    assert at(hilly, 0, 58) == 0 < at(mapped([ahead]), 0, 58)


def test_a_map_that_is_traced_as_it_grows_is_the_same_and_a_gap_spans_its_tiles():
    fog = {"recall": 0.0, "reason": "fog"}
    looks = [look(n / 8, 0, n, **(fog if 400 < n < 640 else {})) for n in range(0, 900, 8)]
    growing = mapped([])
    for index, each in enumerate(looks):
        growing.add(each)
        if index % 10 == 0:
            growing.survey()
    survey = growing.survey()
    assert (survey, len(growing.patches())) == (mapped(looks).survey(), 2)
    assert [gap.cause for gap in survey.gaps] == ["fog"]
