import cv2
import numpy as np
import pytest

from test.core.tracking.flights import HEIGHT, WIDTH, Flight, backdrop, person

KINDS = ["land", "ripples", "calm"]


def fly(flight, kind, people, left, top=0.0, rng=None):
    """One frame of people at fixed scene positions, seen through a window at `left`, `top`."""
    jitter = rng.normal(0, 1, (len(people), 2)) if rng else np.zeros((len(people), 2))
    boxes = [person(x - left, y - top) for x, y in np.add(people, jitter)] if len(people) else []
    return flight.step(*boxes, image=backdrop(kind, flight.index, left, top))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("fps", [2, 10, 30])
@pytest.mark.parametrize("people", [[(1200, 300)], [(1200, 300), (1150, 300), (1100, 500)]])
def test_identity_holds_while_the_camera_flies_and_frames_are_skipped(kind, fps, people):
    flight, rng = Flight(fps), np.random.default_rng(fps)
    first = fly(flight, kind, people, 0)
    while flight.stamp_s < 4:
        assert fly(flight, kind, people, 200 * flight.stamp_s, rng=rng) == first
        flight.index += int(rng.random() < 0.2)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("people", [[(700, 400)], [(700, 400), (750, 400)]])
def test_identity_holds_through_a_sudden_pan(kind, people):
    flight = Flight()
    ids = [fly(flight, kind, people, 0 if n < 8 else 330, 0 if n < 8 else 90) for n in range(16)]
    assert ids == [ids[0]] * 16


def test_identity_holds_while_the_camera_turns_and_climbs():
    flight, ids = Flight(5), []
    for step in range(15):
        warp = cv2.getRotationMatrix2D((WIDTH / 2, HEIGHT / 2), 5 * step, 0.97**step)
        spots = np.array([[900, 360, 1], [900, 410, 1]]) @ warp.T
        image = cv2.warpAffine(backdrop("land", 0), warp, (WIDTH, HEIGHT))
        ids.append(
            flight.step(*(person(x, y, size=16 * 0.97**step) for x, y in spots), image=image)
        )
    assert ids == [ids[0]] * 15


@pytest.mark.parametrize("kind", KINDS)
def test_identity_holds_when_the_picture_changes_size(kind):
    flight = Flight()
    before = [fly(flight, kind, [(1000, 600)], 0) for _ in range(4)]
    half = cv2.resize(backdrop(kind, 4), (WIDTH // 2, HEIGHT // 2))
    assert flight.step(person(500, 300, size=8), image=half) == before[0]


@pytest.mark.parametrize("kind", KINDS)
def test_a_swimmer_who_goes_under_comes_back_as_the_same_sighting(kind):
    flight = Flight()
    for _ in range(15):
        first = fly(flight, kind, [(900, 300)], 60 * flight.stamp_s)
    for _ in range(40):
        fly(flight, kind, [], 60 * flight.stamp_s)
    assert fly(flight, kind, [(920, 310)], 60 * flight.stamp_s) == first


def test_a_person_who_leaves_the_view_comes_back_as_the_same_sighting():
    flight = Flight()
    lefts = [0] * 6 + list(range(0, 800, 40)) + list(range(800, -1, -40))
    ids = [fly(flight, "land", [(200, 300)] if left < 190 else [], left) for left in lefts]
    assert ids[-1] == ids[0]


@pytest.mark.parametrize("kind", KINDS)
def test_two_swimmers_close_together_stay_two_when_one_goes_under(kind):
    flight, pair = Flight(), [(600, 300), (650, 300)]
    for _ in range(10):
        first = fly(flight, kind, pair, 0)
    for _ in range(20):
        assert fly(flight, kind, pair[1:], 0) == first[1:]
    assert fly(flight, kind, pair, 0) == first
    assert len(set(first)) == 2


def test_someone_who_appears_far_from_a_lost_sighting_is_someone_else():
    flight = Flight()
    for _ in range(10):
        first = fly(flight, "land", [(300, 300)], 0)
    assert fly(flight, "land", [(600, 300)], 0) != first


def test_duplicates_and_parts_of_one_person_make_one_sighting():
    flight = Flight()
    whole, again = person(600, 300, 0.9, 40), person(603, 302, 0.8, 44)
    head, legs = person(600, 288, 0.5, 14), person(600, 312, 0.6, 18)
    ids = {
        track
        for boxes in [(head, whole, legs, again), (whole,), (head,), (again, legs)] * 3
        for track in flight.step(*boxes, image=backdrop("land", 0))
    }
    assert len(ids) == len(flight.sightings) == 1


def test_a_weak_box_round_two_people_does_not_join_them():
    left, right, _ = Flight().step(person(600, 300), person(630, 300), person(615, 300, 0.3, 48))
    assert left != right


@pytest.mark.parametrize("fps", [2, 30])
def test_a_crowd_keeps_its_identities(fps):
    flight, rng = Flight(fps), np.random.default_rng(1)
    crowd = np.mgrid[300:1200:45, 40:700:44].reshape(2, -1).T
    ids = [fly(flight, "land", crowd, 100 * flight.stamp_s, rng=rng) for _ in range(5)]
    assert len(set(ids[0])) == 300
    assert ids == [ids[0]] * 5
