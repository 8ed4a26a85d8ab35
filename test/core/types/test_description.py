import pytest
from hypothesis import given
from hypothesis import strategies as st

from drone_autonomy.core.errors import InputError
from drone_autonomy.core.settings.loading import load_settings
from drone_autonomy.core.types.description import COLOURS, PARTS, SHADES, Part, read_description


@pytest.mark.parametrize(
    ("typed", "garments", "unused"),
    [
        ("red top, blue trousers", ["red top", "blue trousers"], []),
        ("  RED Jacket and Jeans. ", ["red jacket", "jeans"], []),
        ("red top blue trousers", ["red top", "blue trousers"], []),
        ("top: red; trousers: navy blue", ["top red", "trousers navy"], []),
        ("jacket red trousers dark green", ["jacket red", "trousers dark green"], []),
        ("Hi Viz vest over dark clothes", ["hi-vis vest", "dark clothes"], []),
        ("light-blue T shirt", ["light blue t-shirt"], []),
        ("red/white striped jumper", ["red white jumper"], ["striped"]),
        ("wearing a life jacket", ["lifejacket"], []),
        ("white male, 45, brown hair, in yellow", ["yellow"], ["white male", "45", "brown hair"]),
        ("black boots green coat", ["green coat"], ["black boots"]),
        ("rde top, blue jeans", ["blue jeans"], ["rde top"]),
        ("grey shorts, no life jacket", ["grey shorts"], ["no lifejacket"]),
        ("isn't wearing red, blue jeans", ["blue jeans"], ["is", "not red"]),
        ("not red but off-white top", ["white top"], ["not red"]),
        ("", [], []),
    ],
)
def test_words_are_read_as_people_type_them(typed, garments, unused):
    read = read_description(typed)
    assert ([each.words for each in read.garments], list(read.unused)) == (garments, unused)


@pytest.mark.parametrize(
    "denial",
    [
        "he isn\u2019t wearing red",
        "wasnt in a red coat",
        "never wears red",
        "non-red top",
        "anything but red",
        "no red coat or yellow trousers",
        "neither red nor yellow",
        "red jacket isn't worn",
        "left her red jacket in the car",
        "took off the red coat",
    ],
)
def test_what_is_denied_or_was_shed_is_not_looked_for(denial):
    assert [each.words for each in read_description(f"jeans, {denial}").garments] == ["jeans"]


def test_garments_know_their_part_and_a_shade_changes_the_colour():
    top, jeans, plain = read_description("dark red hoodie, jeans, red").garments
    assert [top.part, jeans.part, plain.part] == [Part.UPPER, Part.LOWER, Part.ANYWHERE]
    assert top.colours[0].value[1] < plain.colours[0].value[1]


def test_a_setting_that_names_no_colour_is_refused_with_the_colours():
    with pytest.raises(InputError, match=r"fleet\.description: 'tall man' names no colour.*navy"):
        load_settings(None, ["fleet.description=tall man"])


@given(st.lists(st.sampled_from([*COLOURS, *SHADES, *PARTS, ",", "no", "hat"]) | st.text()))
def test_a_description_reads_the_same_once_it_is_stored(words):
    read = read_description(" ".join(["red top,", *words]))
    assert read_description(read.text) == read
    assert all(low < high for g in read.garments for c in g.colours for low, high in c)
