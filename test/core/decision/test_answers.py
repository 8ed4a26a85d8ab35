import pytest

from drone_autonomy.core.types.decisions import Answer, Priority, Verdict
from test.core.decision.helpers import SNOW, Flight, place


@pytest.fixture
def flight():
    flight = Flight(name="f")
    flight.see({1: 0.8}, SNOW)
    return flight


def restarted(flight, **options):
    again = Flight(restored=flight.revisions, name="f", **options)
    again.now_s, again.alerts = flight.now_s, dict(flight.alerts)
    return again


def test_a_resent_answer_changes_nothing_and_gets_the_same_receipt(flight):
    flight.answer(1, "more_imagery", id="a")
    receipt = flight.outcome.receipt
    assert flight.answer(1, "more_imagery", id="a") == []
    assert (flight.outcome.receipt, flight.outcome.alerts) == (receipt, ())
    assert flight.command.viewpoint == 1


@pytest.mark.parametrize(
    ("first", "second", "accepted"),
    [
        ("confirm", "confirm", True),
        ("confirm", "reject", False),
        ("reject", "confirm", False),
        ("reject", "release", False),
        ("reject", "more_imagery", False),
        ("release", "release", True),
    ],
)
def test_a_second_answer_does_not_overturn_the_first(flight, first, second, accepted):
    flight.answer(1, first)
    doing = flight.doing
    assert flight.answer(1, second) == []
    assert (flight.outcome.receipt.accepted, flight.doing) == (accepted, doing)
    assert "already" in flight.outcome.receipt.message


def test_an_answer_to_an_unknown_alert_is_refused(flight):
    flight.step(Answer("f-99", Verdict.CONFIRM))
    assert not flight.outcome.receipt.accepted
    assert flight.doing == ("awaiting_operator", 1)


def test_a_late_confirmation_sends_the_drone_back_to_the_place(flight):
    flight.places[1] = place(20)
    flight.see({1: 0.8}, SNOW)
    flight.see({}, SNOW, for_s=60)
    assert flight.answer(1, "confirm") == ["CONFIRM-LATE"]
    assert (flight.doing, flight.command.place) == (("reacquiring", 1), place(20))


def test_a_late_confirmation_with_no_place_is_noted_and_the_search_goes_on(flight):
    flight.see({}, SNOW, for_s=60)
    assert flight.answer(1, "confirm") == ["CONFIRM-NOTED"]
    assert "no position" in flight.outcome.receipt.message
    assert (flight.doing, flight.alert(1).open) == (("searching", None), False)


def test_a_confirmation_starts_no_track_while_perception_is_stale(flight):
    flight.tick(2)
    flight.answer(1, "confirm")
    assert flight.doing == ("reacquiring", 1)


def test_a_notice_is_acknowledged_and_cannot_be_tracked(flight):
    flight.see({1: 0.8}, SNOW, for_s=5)
    flight.answer(None, "more_imagery")
    assert not flight.outcome.receipt.accepted
    flight.answer(None, "confirm")
    assert flight.see({1: 0.8}, SNOW, for_s=5) == []
    assert (flight.alert(None).open, flight.doing) == (False, ("awaiting_operator", 1))


def test_after_a_restart_an_open_alert_is_the_same_alert(flight):
    again = restarted(flight)
    again.tick(1)
    assert (again.doing, again.alert(1).deadline_s) == (("searching", None), None)
    again.see({1: 0.8, 2: 0.5}, SNOW)
    assert (again.alert(1).id, again.alert(1).revision) == ("f-1", 3)
    assert again.alert(2).id == "f-2"
    assert again.answer(1, "confirm") == ["CONFIRM"]


@pytest.mark.parametrize(
    ("answers", "fired"), [(["confirm"], ["FOUND"]), (["reject"], []), (["confirm", "release"], [])]
)
def test_after_a_restart_the_operators_word_stands(flight, answers, fired):
    for verdict in answers:
        flight.answer(1, verdict)
    assert restarted(flight).see({1: 0.9}) == fired


def test_after_a_restart_of_perception_too_an_alert_can_still_be_answered(flight):
    again = restarted(flight)
    again.run += 1
    again.see({1: 0.9})
    again.step(Answer("f-1", Verdict.REJECT))
    assert [alert.open for alert in again.decider.alerts] == [False, True]
    assert again.doing == ("tracking", 1)


def test_a_rejection_of_what_has_since_become_more_urgent_is_refused():
    flight = Flight()
    flight.see({1: 0.5}, SNOW)
    flight.see({1: 0.8}, SNOW)
    assert flight.answer(1, "reject", seen_priority=Priority.LOW) == []
    assert (flight.outcome.receipt.accepted, flight.alert(1).open) == (False, True)
    assert flight.answer(1, "reject", seen_priority=Priority.HIGH) == ["REJECT"]
