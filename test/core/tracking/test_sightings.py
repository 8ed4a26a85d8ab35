import math
import pickle
from itertools import product

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from drone_autonomy.core.geo.camera import camera_from_fov
from drone_autonomy.core.geo.earth import distance_m, moved
from drone_autonomy.core.geo.rotation import from_compass
from drone_autonomy.core.geo.view import view_of
from drone_autonomy.core.tracking.sightings import Sightings
from drone_autonomy.core.types.detections import Posture
from drone_autonomy.core.types.frames import Frame, Pose
from drone_autonomy.core.types.geometry import LatLon
from test.core.tracking.flights import (
    ALERT,
    CALM,
    DETECT,
    HEIGHT,
    SETTINGS,
    WIDTH,
    Flight,
    backdrop,
    person,
)

RATES = [2, 10, 30]
HOME = LatLon(41.67, -86.25)
CAMERA = camera_from_fov(WIDTH, HEIGHT, 70)
SMALL = CALM[:90, :160]


def scores(flight, series):
    """The best sighting's score after each frame. None is a frame with no detection."""
    result = []
    for score in series:
        flight.step(*([] if score is None else [person(80, 40, score)]), image=SMALL)
        result.append(flight.best())
    return result


@pytest.mark.parametrize("fps", RATES)
def test_one_strong_frame_alerts_but_never_tracks(fps):
    assert ALERT < max(scores(Flight(fps), [None, 1.0, None, None])) < DETECT


def test_one_middling_frame_does_not_alert():
    assert max(scores(Flight(), [0.6, None, None])) < ALERT


@pytest.mark.parametrize("fps", RATES)
def test_a_steady_strong_detection_tracks_within_half_a_second(fps):
    assert scores(Flight(fps), [0.85] * (fps // 2 + 1))[-1] == pytest.approx(0.85)


@pytest.mark.parametrize("fps", RATES)
def test_a_steady_weak_detection_stays_weak_even_with_one_strong_frame(fps):
    assert max(scores(Flight(fps), [0.6] * 40 + [1.0] + [0.6] * 10)) == pytest.approx(0.6)


@pytest.mark.parametrize("fps", RATES)
def test_glitter_that_flickers_in_one_spot_earns_nothing(fps):
    assert max(scores(Flight(fps), [0.65, None] * 30)) < ALERT
    assert max(scores(Flight(fps), [0.99, None] * 30)) < DETECT


def test_a_repeated_stamp_earns_nothing():
    assert max(scores(Flight(math.inf), [0.95] * 20)) < DETECT


def test_a_swimmer_who_surfaces_is_soon_strong_again():
    series = scores(Flight(), [0.9] * 10 + [None] * 40 + [0.9] * 6)
    assert series[49] < 0.05
    assert series[-1] == pytest.approx(0.9)


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(st.none() | st.floats(0.1, 1), max_size=20), st.sampled_from(RATES))
def test_the_score_never_passes_the_best_frame_nor_tracks_on_fewer_than_two(series, fps):
    seen = [0.0, 0.0, *sorted(filter(None, series))]
    best = max(scores(Flight(fps), series), default=0.0)
    assert best <= seen[-1] + 1e-9
    assert best < DETECT or seen[-2] >= DETECT


@pytest.mark.parametrize("kind", ["land", "ripples"])
def test_a_flood_of_glitter_stays_bounded_and_does_not_shake_off_a_person(kind):
    flight, rng, tracked = Flight(), np.random.default_rng(0), set()
    for step in range(60):
        spots = rng.uniform((0, 0, 0.1), (WIDTH, HEIGHT, 0.8), (300, 3))
        glitter = [person(*spot, size=9) for spot in spots]
        flight.step(person(640, 360, 0.95), *glitter, image=backdrop(kind, step))
        tracked |= {each.id for each in flight.sightings if each.score >= DETECT}
        assert len(flight.sightings) <= SETTINGS.tracking.max_sightings
    assert tracked == {1}
    assert len(pickle.dumps(flight.follower)) < 500_000 + 800_000  # tracks, and their last pictures


def test_a_photo_keeps_its_own_scores_and_gets_every_picture():
    found = [person(100 + 100 * n, 300, 0.9 - 0.1 * n) for n in range(8)]
    _, sightings = Sightings(SETTINGS).update(Frame(0, CALM), found, steady=True)
    assert [each.score for each in sightings] == [each.score for each in found]
    assert all((each.picture is not None) == (each.score > ALERT) for each in sightings)


def test_first_pictures_come_at_once_and_are_refreshed_one_a_frame():
    flight, taken = Flight(), []
    for _ in range(30):
        flight.step(*(person(100 + 100 * n, 300) for n in range(7)), image=backdrop("land", 0))
        taken.append([each.id for each in flight.sightings if each.picture])
    assert [len(each) for each in taken[:4]] == [7, 0, 0, 0]
    assert max(map(len, taken[1:])) == 1
    assert sorted(key for each in taken for key in each) == sorted([*range(1, 8)] * 2)


@pytest.mark.parametrize("spot", [(0, 0), (640, 360), (WIDTH + 3, HEIGHT + 3)])
@pytest.mark.parametrize("size", [0.5, 20, 2000])
def test_pictures_are_small_jpegs_wherever_the_person_is(spot, size):
    flight = Flight()
    noise = np.random.default_rng(0).integers(60, 160, CALM.shape, np.uint8)
    flight.step(person(*spot, size=size), image=noise)
    picture = flight.sightings[0].picture
    for data in (picture.crop_jpeg, picture.context_jpeg):
        assert cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR).shape[1] >= 160
    assert len(picture.crop_jpeg) + len(picture.context_jpeg) < 17_000


def test_posture_is_that_of_most_frames():
    flight = Flight()
    for posture in [Posture.IN_WATER] * 5 + [Posture.UPRIGHT]:
        flight.step(person(600, 300, posture=posture))
    assert flight.sightings[0].posture == Posture.IN_WATER


def overfly(flight, north_m, people, heading_rad=0.0):
    """One frame over calm water from 30 m. People are (east, north, colour)."""
    pose = Pose(moved(HOME, 0, north_m), 30.0, from_compass(heading_rad, -math.pi / 2))
    view, image, found = view_of(CAMERA, pose, WIDTH, HEIGHT, SETTINGS.geo), CALM.copy(), []
    for east, north, colour in people:
        x, y = view.to_pixels(np.array([[east, north - north_m]]))[0]
        if 10 < x < WIDTH - 10 and 10 < y < HEIGHT - 10:
            cv2.circle(image, (round(x), round(y)), 8, colour, -1)
            found.append(person(x, y))
    return flight.step(*found, image=image, camera=CAMERA, pose=pose)


def out_and_back(before, after):
    flight = Flight(2)
    out = [overfly(flight, north, before) for north in range(0, 120, 4)]
    back = [overfly(flight, north, after, math.pi) for north in range(120, -1, -4)]
    return out[0], back[-1]


RED, BROWN = (30, 30, 220), (30, 60, 90)


def test_the_next_pass_knows_a_sighting_by_its_place():
    first, second = out_and_back([(5, 0, BROWN)], [(6, 1, BROWN)])
    assert first == second


def test_a_person_beside_known_debris_is_a_new_sighting():
    (debris,), second = out_and_back([(5, 0, BROWN)], [(5, 0, BROWN), (6, 2, RED)])
    assert second[0] == debris != second[1]


def test_a_person_where_debris_lay_is_a_new_sighting():
    first, second = out_and_back([(5, 0, BROWN)], [(5, 0, RED)])
    assert first != second


def test_a_swimmer_who_is_carried_on_under_water_is_the_same_sighting():
    flight = Flight()
    ids = [
        overfly(flight, 0, [] if 30 <= step < 70 else [(1.5 * flight.stamp_s - 8, 0, RED)])
        for step in range(72)
    ]
    assert ids[-1] == ids[0]


def test_snow_that_falls_across_the_view_does_not_carry_the_track_off():
    flight, pose = Flight(5), Pose(HOME, 30.0, from_compass(0, -math.pi / 2))
    for step in range(10):
        snow = backdrop("land", step, left=90 * step)
        assert flight.step(person(600, 300), image=snow, camera=CAMERA, pose=pose) == [1]
    assert flight.best() > DETECT


@pytest.mark.parametrize("current_mps", [0.0, 1.2])
def test_a_sighting_has_its_place_and_drift(current_mps):
    flight = Flight()
    for _ in range(40):
        east_m = current_mps * flight.stamp_s
        overfly(flight, 2 * flight.stamp_s, [(east_m, 5, RED)])
    (sighting,) = flight.sightings
    assert distance_m(sighting.place.position, moved(HOME, east_m, 5)) < 0.05
    assert sighting.place.drift_east_mps == pytest.approx(current_mps, abs=0.02)
    assert sighting.place.drift_north_mps == pytest.approx(0, abs=0.02)


@pytest.mark.parametrize(
    ("pose", "reason"),
    [(Pose(), "no fresh GPS fix"), (Pose(HOME, 30, from_compass(0)), "too near the horizon")],
)
def test_a_sighting_without_a_place_says_why_and_still_alerts(pose, reason):
    flight = Flight()
    flight.step(person(640, 380), camera=CAMERA, pose=pose)
    (sighting,) = flight.sightings
    assert (sighting.place, sighting.no_place_reason) == (None, reason)
    assert sighting.score > ALERT


def test_in_a_crowd_nobody_can_alert_before_they_have_a_picture():
    flight, pictured = Flight(), set()
    for _ in range(3):
        flight.step(*(person(20 + 50 * (n % 25), 50 + 60 * (n // 25), 0.99) for n in range(250)))
        pictured |= {each.id for each in flight.sightings if each.picture}
        assert {each.id for each in flight.sightings} == pictured
    assert len(pictured) == 250


def show(flight, for_s, x=600.0, score=0.5, size=16.0, colour=BROWN, speed=0.0):
    """Show one thing on land, and give its sighting. With no colour, show nothing."""
    for step in range(round(for_s * flight.fps)):
        image, at = backdrop("land", 0).copy(), x + speed * step / flight.fps
        if colour:
            cv2.circle(image, (round(at), 300), round(size / 2), colour, -1)
        ids = flight.step(*[person(at, 300, score, size)] * bool(colour), image=image)
    return next((each for each in flight.sightings if each.id in ids), None)


@pytest.mark.parametrize("gap_s", [0.2, 2, 8])
@pytest.mark.parametrize(
    "other",
    [{"score": 0.97}, {"colour": RED}, {"size": 30}, {"x": 640}, {"speed": 60}, {}],
    ids=str,
)
def test_whoever_takes_a_things_place_is_a_new_sighting_or_a_change_with_a_picture(other, gap_s):
    flight = Flight(5)
    debris = show(flight, 2)
    show(flight, gap_s, colour=None)
    then = show(flight, 1, **other)
    assert ((then.id, then.changes) != (debris.id, debris.changes)) == bool(other)


def test_the_picture_of_one_who_has_just_gone_is_repeated_with_their_best_score():
    flight, repeated = Flight(5), []
    show(flight, 1, score=0.9)
    for _ in range(15):
        flight.step()
        repeated += [each for each in flight.sightings if each.picture]
    assert repeated[0].best_score == pytest.approx(0.9)


@pytest.mark.parametrize("then", [BROWN, RED])
def test_one_who_comes_back_through_the_edge_is_judged_when_wholly_in_view(then):
    flight, ids = Flight(), set()
    first = show(flight, 1, x=20, score=0.9)
    show(flight, 2, colour=None)
    for x, colour in [(4, RED), (10, RED), *[(20, then)] * 6]:
        show(flight, 0.1, x=x, score=0.9, colour=colour)
        ids |= {each.id for each in flight.sightings if each.score > ALERT}
    assert (ids == {first.id}) == (then == BROWN)
    assert len(ids) == 1


def test_somebody_of_another_colour_does_not_inherit_a_track_of_one_frame():
    flight = Flight(5)
    first = show(flight, 0.2, score=0.9)
    assert show(flight, 1, score=0.9, colour=RED).id != first.id


def test_a_colour_that_is_never_steady_still_comes_to_be_tracked():
    flight, rng = Flight(5), np.random.default_rng(0)
    corners = rng.permutation(list(product((10, 240), repeat=3))).tolist()
    seen = [show(flight, 0.2, score=0.9, colour=colour) for colour in corners]
    assert seen[-1].score >= DETECT
    assert len({each.id for each in seen}) <= 2


def test_one_step_in_colour_does_not_let_a_lost_track_take_any_colour():
    flight = Flight(5)
    show(flight, 0.2, score=0.9)
    show(flight, 0.2, score=0.9, colour=(240, 240, 240))
    known = show(flight, 0.6, score=0.9, colour=RED)
    show(flight, 2, colour=None)
    assert show(flight, 1, score=0.9, colour=(30, 130, 220)).id != known.id
