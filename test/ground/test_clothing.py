from dataclasses import replace

import pytest

from drone_autonomy.core.types.description import read_description
from drone_autonomy.core.types.detections import Posture
from drone_autonomy.core.types.observations import Picture
from drone_autonomy.ground.clothing import Match, match
from test.close_ups import BLACK, BLUE, GREEN, ORANGE, RED, WHITE, close_up
from test.ground.station.helpers import alert


def matched(text, *pictures, posture=Posture.UPRIGHT):
    return match(alert(pictures=pictures, posture=posture), read_description(text))


def test_both_garments_beat_one_and_one_beats_none():
    clothes = [(RED, BLUE), (RED, WHITE), (GREEN, WHITE)]
    both, one, none = (matched("red top, blue trousers", close_up(*each)) for each in clothes)
    assert (both.garments, one.garments) == (("red top", "blue trousers"), ("red top",))
    assert both.strength > one.strength > none.strength == 0


def test_which_colour_is_on_top_matters_only_for_someone_upright():
    text, right, swapped = "red top, blue trousers", close_up(RED, BLUE), close_up(BLUE, RED)
    assert matched(text, swapped).strength < matched(text, right).strength / 2
    assert len(matched(text, swapped, posture=Posture.LYING).garments) == 2


@pytest.mark.parametrize("word", ["pink", "lilac"])
def test_a_colour_between_two_words_matches_both(word):
    assert matched(f"{word} top", close_up((205, 145, 195))).strength >= 3


def test_the_colour_of_the_ground_is_no_match():
    assert matched("green top", close_up(RED, BLUE, ground=GREEN)) == Match()


def test_black_counts_only_beside_the_stronger_colour_of_a_description():
    assert matched("hi-vis jacket, dark trousers", close_up(BLACK)) == Match()
    assert len(matched("hi-vis jacket, dark trousers", close_up(ORANGE, BLACK)).garments) == 2
    assert matched("dark clothes", close_up(BLACK)).garments == ("dark clothes",)


@pytest.mark.parametrize("text", ["white top", "dark", "grey coat", "red top"])
def test_thermal_grey_and_broken_pictures_match_nothing(text):
    thermal = close_up(WHITE, BLACK, grey=True)
    cut_short = replace(thermal, crop_jpeg=thermal.crop_jpeg[:40])
    assert matched(text, thermal, cut_short, Picture(0, b"", b"")) == Match()


def test_the_best_of_several_views_counts_even_at_the_edge_of_the_frame():
    views = close_up(RED, at=(7, 100)), close_up(BLACK)
    assert matched("red top", *views).garments == ("red top",)
