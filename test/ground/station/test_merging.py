from hypothesis import given, settings
from hypothesis import strategies as st

from drone_autonomy.ground.station.merging import TimedPlace, same_people
from test.ground.station.helpers import place


def groups(*fixes):
    return sorted(same_people(fixes, within_m=10))


def fix(drone, east_m, seen_s=0.0, former_group=None, **fields):
    return TimedPlace(drone, place(east_m, **fields), seen_s, former_group)


def test_two_drones_that_see_one_person_make_one_group():
    assert groups(fix("a", 0), fix("b", 2.5), fix("c", 40)) == [[0, 1], [2]]


def test_two_swimmers_2_m_apart_in_one_picture_stay_two():
    assert groups(fix("a", 0), fix("a", 2)) == [[0], [1]]


def test_two_swimmers_2_m_apart_pair_up_rightly_though_the_receivers_disagree():
    assert groups(fix("a", 0), fix("a", 2), fix("b", 1.6), fix("b", 3.6)) == [[0, 2], [1, 3]]


def test_two_swimmers_2_m_apart_stay_two_where_the_positions_are_good_enough_to_tell():
    assert groups(fix("a", 0, error_m=1), fix("b", 2, error_m=1)) == [[0], [1]]


def test_vague_positions_do_not_merge_distant_people():
    assert groups(fix("a", 0, error_m=50), fix("b", 20, error_m=50)) == [[0], [1]]


def test_a_swimmer_is_looked_for_where_the_current_has_taken_them():
    swimmer, later = fix("a", 0, drift_east_mps=1), 20
    assert groups(swimmer, fix("b", 20, later), fix("c", 0, later)) == [[0, 1], [2]]
    assert groups(fix("a", 20, later), fix("b", 0, drift_east_mps=1)) == [[0, 1]]


def test_a_merged_pair_does_not_part_on_noise():
    assert groups(fix("a", 0), fix("b", 5)) == [[0], [1]]
    assert groups(fix("a", 0, former_group=7), fix("b", 5, former_group=7)) == [[0, 1]]


def test_a_merged_pair_parts_on_fresh_evidence_and_not_with_age():
    assert groups(fix("a", 0, former_group=7), fix("b", 20, 60, former_group=7)) == [[0, 1]]
    assert groups(fix("a", 0, 60, former_group=7), fix("b", 20, 60, former_group=7)) == [[0], [1]]


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.lists(st.builds(fix, st.sampled_from("abc"), st.floats(-10, 10)), max_size=12))
def test_every_fix_is_in_one_group_and_no_drone_is_in_a_group_twice(fixes):
    found = groups(*fixes)
    assert sorted(index for group in found for index in group) == list(range(len(fixes)))
    assert all(len({fixes[index].drone for index in group}) == len(group) for group in found)
