import math

from hypothesis import given, settings
from hypothesis import strategies as st

from drone_autonomy.core.reliability.hysteresis import Band, Latch

GOOD, BETWEEN, BAD = 0.1, 0.4, 0.9


def verdicts(values, step_s=0.1):
    latch = Latch(Band(enter=0.5, leave=0.3), trip_after_s=0.2, clear_after_s=1.0)
    return [latch.update(index * step_s, value) for index, value in enumerate(values)]


def test_the_first_value_decides_at_once():
    assert verdicts([GOOD]) == [False]
    assert verdicts([BAD]) == [True]


def test_it_is_quick_to_distrust_and_slow_to_trust():
    assert verdicts([GOOD, BAD, BAD]) == [False, False, True]
    assert verdicts([BAD] + [GOOD] * 10) == [True] * 10 + [False]


def test_one_bad_frame_changes_nothing_but_a_flicker_that_is_mostly_bad_trips():
    assert not any(verdicts([GOOD, BAD, GOOD, GOOD, BAD, GOOD]))
    assert verdicts([GOOD] + [BAD, BAD, GOOD] * 10, step_s=1 / 30)[-1]


def test_one_bad_frame_restarts_the_wait_for_trust():
    assert verdicts([BAD, *[GOOD] * 9, BAD, *[GOOD] * 9])[-1]


def test_one_good_frame_after_a_long_gap_is_not_enough():
    assert verdicts([BAD, GOOD, GOOD], step_s=60) == [True, True, False]


def test_a_band_for_low_values_mirrors_one_for_high():
    band = Band(enter=0.3, leave=0.4)
    assert [band.tripped(value, before=False) for value in (0.2, 0.3, 0.35)] == [True, False, False]
    assert [band.tripped(value, before=True) for value in (0.35, 0.4)] == [True, False]


def test_a_value_that_is_no_number_trips():
    assert Band(0.5, 0.3).tripped(math.nan, before=False)
    assert Band(0.3, 0.5).tripped(math.nan, before=False)


@settings(derandomize=True)
@given(st.sampled_from([GOOD, BAD]), st.lists(st.floats(0.301, 0.5)))
def test_noise_inside_the_band_keeps_the_level(first, noise):
    assert set(verdicts([first, *noise])) == {first == BAD}


@settings(derandomize=True)
@given(st.lists(st.floats(0, 1), min_size=1), st.floats(0.01, 0.5))
def test_whatever_came_before_a_lasting_fault_trips_and_lasting_calm_clears(history, step_s):
    assert verdicts(history + [BAD] * math.ceil(0.2 / step_s), step_s)[-1]
    assert not verdicts(history + [GOOD] * math.ceil(1 / step_s), step_s)[-1]
