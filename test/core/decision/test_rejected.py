import pytest

from test.core.decision.helpers import Flight, place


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
