import pytest

from drone_autonomy.core.types.decisions import Answer, Verdict
from drone_autonomy.core.types.observations import Picture
from test.core.decision.helpers import RED, Flight, place


@pytest.fixture
def flight():
    """Has rejected debris at the origin."""
    flight = Flight(rejected_memory_s=60)
    flight.places = {1: place(), 2: place(0.5), 3: place(2), 4: place(30)}
    flight.see({1: 0.9})
    flight.answer(1, "reject")
    return flight


def test_on_the_next_pass_rejected_debris_gets_only_a_low_alert(flight):
    flight.see(for_s=20)
    assert flight.see({2: 0.9}, for_s=5) == ["SEEN-BEFORE"]
    assert (flight.doing, flight.alert(2).priority) == (("searching", None), "low")
    assert "rejected place" in flight.alert(2).reason


def test_a_person_who_appears_beside_rejected_debris_is_tracked(flight):
    assert flight.see({1: 0.9, 3: 0.8}) == ["AR1"]
    assert flight.doing == ("tracking", 3)


def test_on_the_next_pass_a_person_beside_the_debris_is_tracked(flight):
    flight.see(for_s=20)
    assert flight.see({3: 0.8}) == ["SEEN-BEFORE"]
    flight.see({2: 0.9, 3: 0.8})
    assert flight.doing == ("tracking", 3)


def test_the_memory_reaches_no_further_than_its_place(flight):
    flight.see(for_s=20)
    assert flight.see({4: 0.9}) == ["AR1"]


def test_the_memory_expires(flight):
    flight.see(for_s=55)
    assert flight.see({2: 0.9}, for_s=10) == ["SEEN-BEFORE", "AR1"]


def test_the_memory_outlives_a_restart(flight):
    again = Flight(restored=flight.revisions)
    again.now_s, again.run, again.places = flight.now_s, 2, flight.places
    assert again.see({2: 0.9}) == ["SEEN-BEFORE"]


def test_what_is_there_within_the_same_pass_is_somebody_else(flight):
    flight.see(for_s=4)
    assert flight.see({3: 0.9}) == ["AR1"]


@pytest.mark.parametrize("difference", ["score", "colour", "size", "drift"])
def test_on_the_next_pass_the_place_covers_nothing_that_differs(difference):
    flight = Flight()
    flight.places = {1: place(), 2: place(0.5, drift_mps=difference == "drift")}
    flight.see({1: 0.45 if difference == "score" else 0.9}, size_m=0.5)
    flight.answer(1, "reject")
    flight.see(for_s=20)
    if difference == "colour":
        flight.pictures[2] = Picture(flight.now_s, RED, b"")
    assert flight.see({2: 0.9}, size_m=1.7 if difference == "size" else 0.5) == ["AR1"]


@pytest.mark.parametrize(
    ("rejected", "then", "changes", "fired"),
    [
        (0.45, 0.97, 0, ["AR1"]),
        (0.45, 0.75, 0, ["AR3"]),
        (0.78, 0.81, 0, ["AR1"]),
        (0.85, 0.99, 0, ["AR1"]),
        (0.9, 0.9, 1, ["AR1"]),
        (0.45, 0.45, 1, ["AR3"]),
        (0.45, 0.55, 0, []),
    ],
)
def test_a_rejected_sighting_that_changes_is_a_new_candidate(rejected, then, changes, fired):
    flight = Flight()
    flight.places[1] = place()
    flight.see({1: rejected})
    flight.answer(1, "reject")
    assert flight.see({1: then}, for_s=5, changes=changes) == fired
    assert [alert.open for alert in flight.alerts.values()] == [False, *[True] * len(fired)]
    assert all(alert.pictures for alert in flight.alerts.values())


@pytest.mark.parametrize("shown_s", [0.25, 5])
@pytest.mark.parametrize("gone_s", [0, 30])
def test_a_rejection_of_an_earlier_picture_does_not_cover_who_came_since(shown_s, gone_s):
    flight = Flight()
    flight.see({1: 0.5})
    flight.pictures[1] = Picture(flight.now_s + 1, RED, b"")
    flight.see({1: 0.5}, for_s=shown_s, changes=1)
    flight.see(for_s=gone_s)
    flight.step(Answer("1", Verdict.REJECT, seen_revision=1))
    assert [alert.open for alert in flight.alerts.values()] == [False, True]
    assert flight.alerts["2"].pictures[-1].crop_jpeg == RED


def test_a_rejection_that_is_taken_back_no_longer_covers_its_place(flight):
    flight.answer(1, "confirm")
    flight.answer(1, "release")
    flight.see(for_s=20)
    assert flight.see({2: 0.9}) == ["AR1"]
