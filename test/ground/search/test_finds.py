from dataclasses import replace

import cv2
import numpy as np
import pytest

from drone_autonomy.core.errors import InputError
from drone_autonomy.core.geo.earth import offset_m
from drone_autonomy.core.tracking.pictures import take_picture
from drone_autonomy.core.types.geometry import Box
from drone_autonomy.ground.search.finds import FindStatus, FindVerdict, PictureRef
from drone_autonomy.ground.search.record import Search
from test.close_ups import BLUE, RED, close_up
from test.core.tracking.flights import texture
from test.ground.looks import HOME
from test.ground.search.made import NOON_S, box, view

CONFIRM, FLAG, REJECT = FindVerdict


def sizes(search):
    return sorted(len(find.views) for find in search.finds.ranked())


def test_overlapping_photos_of_one_person_give_one_find_with_every_view(search):
    for photo, east_m in enumerate([0, 2, -1.5]):
        (find,) = search.finds.add([view(f"{photo}.jpg", east_m, score=0.5 + photo / 10)])
    assert (find.name, len(find.views), find.score) == (f"{search.name}-1", 3, 0.7)


def test_two_people_side_by_side_stay_two_whatever_the_photos_offsets(search):
    for photo, offset in enumerate([0, 0.9, -0.8]):
        search.finds.add([view(f"{photo}.jpg", offset), view(f"{photo}.jpg", offset + 2)])
    assert sizes(search) == [3, 3]


def test_people_in_a_row_are_not_shifted_onto_their_neighbours(search):
    search.finds.add([view("a.jpg", 0), view("a.jpg", 2.5)])
    search.finds.add([view("b.jpg", 2.5), view("b.jpg", 5)])
    assert sizes(search) == [1, 1, 2]


@pytest.mark.parametrize(("edge_m", "count"), [(20, 1), (2, 2)])
def test_someone_just_outside_a_photo_is_not_the_person_in_it(search, edge_m, count):
    search.finds.add([view("a.jpg", 0, footprint=tuple(box(-30, -20, edge_m, 20)))])
    search.finds.add([view("b.jpg", 5, footprint=tuple(box(-10, -20, 40, 20)))])
    assert len(search.finds.ranked()) == count


def test_a_third_person_is_not_taken_for_one_whom_this_photo_missed(search):
    search.finds.add([view("a.jpg", 0), view("a.jpg", 20)])
    search.finds.add([view("b.jpg", 0.2), view("b.jpg", 25)])
    assert sizes(search) == [1, 1, 2]


def test_small_steps_do_not_chain_people_who_are_far_apart(search):
    for step in range(4):
        search.finds.add([view(f"{step}.jpg", 4 * step)])
    assert sizes(search) == [2, 2]


def test_no_crowd_ever_has_fewer_finds_than_one_photo_shows(search):
    rng = np.random.default_rng(0)
    crowd = rng.uniform(0, 30, (25, 2))
    for photo in range(6):
        placed = crowd + rng.normal(0, 1.5, 2) + rng.normal(0, 0.3, crowd.shape)
        finds = search.finds.add([view(f"{photo}.jpg", *spot) for spot in placed.tolist()])
        assert len({find.name for find in finds}) == len(crowd)


@pytest.mark.parametrize(("colour", "count"), [(RED, 1), (BLUE, 2)])
def test_other_clothes_are_another_person(search, colour, count):
    for photo, worn in enumerate([RED, colour]):
        picture = close_up(worn)
        seen = view(f"{photo}.jpg", photo, pictures=(PictureRef(picture.stamp_s),))
        search.finds.add([seen], {seen.id: [picture]})
    assert len(search.finds.ranked()) == count


def photograph(search, name, ground, spot, turns=0, east_m=0.0):
    """Add a figure on a spot of the ground, in a photo that may be turned."""
    image = np.rot90(ground, turns).copy()
    x, y = (len(ground) - spot[0], len(ground) - spot[1]) if turns else spot
    cv2.circle(image, (x, y), 15, RED, -1)
    shown = PictureRef(0.0, Box(x - 20, y - 20, 40, 40))
    seen = view(name, east_m, pictures=(shown,), is_photo=True, size=image.shape[:2])
    return search.finds.add([seen], {seen.id: [take_picture(image, shown.box, 0.0)]})[0].number


@pytest.mark.parametrize("first", [(500, 500), (30, 960)], ids=["middle", "corner"])
def test_the_ground_round_them_tells_apart_neighbours_who_are_never_in_one_photo(search, first):
    ground, beside = texture(np.random.default_rng(0), 1000, 1000, 10), (first[0] + 80, first[1])
    spots = [(first, 0), (beside, 2), (first, 2), (beside, 0)]
    numbers = [photograph(search, f"{n}.jpg", ground, *each) for n, each in enumerate(spots)]
    assert numbers == [1, 2, 1, 2]


@pytest.mark.parametrize(
    ("kind", "apart_m", "number"), [("land", 5, 1), ("water", 1, 1), ("water", 3, 2)]
)
def test_places_that_differ_are_one_person_only_if_the_ground_says_so(
    search, kind, apart_m, number
):
    land = texture(np.random.default_rng(0), 1000, 1000, 10)
    ground = land if kind == "land" else np.full_like(land, 90)
    photograph(search, "a.jpg", ground, (500, 500))
    assert photograph(search, "b.jpg", ground, (500, 500), 2, apart_m) == number


def test_a_drifting_swimmer_is_met_downstream_by_the_second_drone(search):
    search.finds.add([view("alpha", 0, drift_mps=1)])
    (find,) = search.finds.add([view("bravo", 30, at_s=30, drift_mps=1)])
    assert len(find.views) == 2
    assert (find.placed.placed_s, round(offset_m(HOME, find.place.position)[0])) == (
        NOON_S + 30,
        30,
    )


def test_views_with_no_place_are_never_merged(search):
    search.finds.add([view("a.jpg", place=None)])
    search.finds.add([view("b.jpg", place=None)])
    assert sizes(search) == [1, 1]


def test_a_merge_is_undone_when_one_camera_sees_both(search):
    first = view("alpha")
    search.finds.add([first])
    search.finds.add([view("alpha", 2, at_s=5)])
    assert sizes(search) == [2]
    (find,) = search.finds.add([replace(first, last_seen_s=NOON_S + 6)])
    assert (find.number, sizes(search)) == (1, [1, 1])


def test_a_rejection_covers_only_the_views_that_the_reviewer_saw(search):
    debris, person = view("a.jpg", score=0.99), view("b.jpg", 3, score=0.6)
    search.finds.add([debris])
    search.finds.judge([debris.id], REJECT, "ana")
    (find,) = search.finds.add([person])
    assert (find.status, find.awaits_review) == (FindStatus.POSSIBLE, True)
    assert (find.score, find.place) == (0.6, person.place)


def test_a_confirmed_person_is_not_moved_by_a_view_that_nobody_has_judged(search):
    person = view("a.jpg")
    search.finds.add([person])
    search.finds.judge([person.id], CONFIRM, "ana")
    (find,) = search.finds.add([view("b.jpg", 5, at_s=100, score=0.99)])
    assert (find.status, find.place, find.awaits_review) == ("confirmed", person.place, True)


def test_a_rejected_view_that_grows_much_clearer_is_reviewed_again(search):
    seen = view("alpha", score=0.45)
    search.finds.add([seen])
    search.finds.judge([seen.id], REJECT, "ana")
    statuses = [search.finds.add([replace(seen, score=s)])[0].status for s in (0.55, 0.6, 0.97)]
    assert statuses == ["rejected", "rejected", "likely"]


def test_a_rejected_view_that_someone_takes_hold_of_is_reviewed_again(search):
    log = view("a.mp4")
    search.finds.add([log])
    search.finds.judge([log.id], REJECT, "ana")
    assert search.finds.add([replace(log, changes=1)])[0].status == "possible"


def test_status_and_rank_follow_the_verdict_and_then_the_best_score(search):
    views = [view("a.jpg", 20 * n, score=s) for n, s in enumerate([0.83, 0.95, 0.99, 0.4, 0.5])]
    search.finds.add(views)
    search.finds.add([replace(views[1], score=0.1)])
    for seen, verdict in zip(views[2:], (REJECT, CONFIRM, FLAG), strict=True):
        search.finds.judge([seen.id], verdict, "ana")
    assert [(find.status, find.score) for find in search.finds.ranked()] == [
        ("confirmed", 0.4),
        ("flagged", 0.5),
        ("likely", 0.95),
        ("possible", 0.83),
        ("rejected", 0.99),
    ]
    search.finds.judge([views[2].id], None, "ben")
    assert search.finds.of_view(views[2].id).status == "likely"
    assert search.log.newest(1)[0][1:] == ("ben", f"{search.name}-3: verdict taken back")


def test_a_merge_and_its_undoing_keep_names_and_verdicts(search):
    near, far = view("a.jpg"), view("b.jpg", 500)
    one, two = (search.finds.add([each])[0].name for each in (near, far))
    search.finds.judge([far.id], CONFIRM, "ana")
    cursor = search.finds.changes().cursor
    assert search.finds.merge([two, one], "ana").name == search.finds.named(two).name == one
    assert search.finds.changes(cursor).merged_away == [two]
    assert search.finds.add([view("c.jpg", 900)])[0].number == 3
    parted = search.finds.split([far.id], "ana")
    assert (parted.name, parted.status) == (two, "confirmed")
    assert search.finds.named(one).status == "possible"
    with pytest.raises(InputError, match="no find called"):
        search.finds.named("ZZZZ-1")


def test_views_that_a_reviewer_split_stay_apart(search):
    views = [view("alpha"), view("bravo", 1)]
    for each in views:
        search.finds.add([each])
    search.finds.split([views[1].id], "ana")
    search.finds.add([replace(views[1], score=0.9, place=views[0].place)])
    assert sizes(search) == [1, 1]


def test_a_second_handle_sees_changes_and_cannot_undo_a_verdict_by_an_update(search):
    seen = view("a.mp4")
    search.finds.add([seen])
    with Search(search.folder) as console:
        cursor = console.finds.changes().cursor
        assert console.finds.changes(cursor).changed == []
        console.finds.judge([seen.id], CONFIRM, "ana")
        search.finds.add([replace(seen, score=0.9)])
        (find,) = console.finds.changes(cursor).changed
    assert (find.status, find.score, console.id) == ("confirmed", 0.9, search.id)


def test_a_change_that_fails_leaves_nothing(search):
    with pytest.raises(ZeroDivisionError), search.database.transaction():
        search.finds.add([view("a.jpg")])[0].number / 0
    assert search.finds.ranked() == []
