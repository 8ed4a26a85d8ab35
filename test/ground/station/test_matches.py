from drone_autonomy.core.settings.fleet import FleetSettings
from drone_autonomy.core.types.decisions import Mode, Priority
from drone_autonomy.ground.console.view import view
from test.close_ups import BLUE, GREEN, RED, close_up

WANTED, OTHER = (close_up(RED, BLUE),), (close_up(GREEN),)


def test_a_match_rises_within_its_priority_and_falls_back_without_a_description(search):
    search.raises("d", "urgent", pictures=OTHER)
    search.raises("d", "other", priority=Priority.LOW, score=0.69, pictures=OTHER)
    search.raises("d", "wanted", priority=Priority.LOW, score=0.4, pictures=WANTED)
    before = search.queue()
    assert search.station.describe("Red jacket, blue trousers", "Ada").accepted
    assert search.queue() == [["d#urgent"], ["d#wanted"], ["d#other"]]
    assert view(search.station)["queue"][1]["matches"] == ("red jacket", "blue trousers")
    search.station.describe("", "Ada")
    assert search.queue() == before


def test_a_later_picture_can_make_the_match(search):
    search.station.describe("red top", "Ada")
    search.raises("d", "other", score=0.99, pictures=OTHER)
    search.raises("d", "wanted")
    assert search.queue()[0] == ["d#other"]
    search.raises("d", "wanted", revision=2, pictures=WANTED)
    assert search.queue()[0] == ["d#wanted"]


def test_a_match_gains_a_turn_in_the_budget_and_takes_nobodys(search):
    for drone, score in {"a": 0.95, "b": 0.85, "c": 0.75}.items():
        search.raises(drone, mode=Mode.AWAITING_OPERATOR, score=score, pictures=OTHER)
    search.raises("d", mode=Mode.AWAITING_OPERATOR, score=0.7, pictures=WANTED)
    assert search.told("saturated") == {"c", "d"}
    search.station.describe("red top", "Ada")
    assert search.told("saturated") == {"c"}


def test_a_flood_of_matches_is_read_in_turns_and_the_others_stay_listed(search):
    search.raises("d", "other", score=0.99, pictures=OTHER)
    for number in range(120):
        search.raises("d", str(number), pictures=WANTED)
    search.station.describe("red top", "Ada")
    places = []
    for _ in range(3):
        search.wait(1)
        places.append(search.queue().index(["d#other"]))
    assert places == [49, 99, 120]


def test_words_with_no_colour_are_refused_and_the_description_stays(search):
    assert "Not used: tall" in search.station.describe("tall, red top", "Ada").message
    receipt = search.station.describe("purpel coat", "Ada")
    assert (receipt.accepted, "purple" in receipt.message) == (False, True)
    assert search.station.description.text == "tall, red top"


def test_the_description_outlives_a_restart_unless_the_setting_is_new(search):
    search.station.describe("red top", "Ada")
    search.restart()
    assert search.station.description.text == "red top"
    search.settings = FleetSettings(description="blue coat")
    search.restart()
    assert search.station.description.text == "blue coat"
