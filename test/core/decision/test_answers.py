import pytest

from drone_autonomy.core.types.decisions import Answer, Priority, Verdict
from drone_autonomy.core.types.frames import Pose
from test.core.decision.helpers import RIVER, SNOW, Flight, place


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
        ("reject", "release", False),
        ("reject", "more_imagery", False),
        ("release", "release", True),
    ],
)
def test_a_second_answer_that_can_change_nothing_is_told_so(flight, first, second, accepted):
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
    assert flight.doing == ("reacquiring", 1)
    assert flight.command.place.position == place(20).position
    assert flight.command.place.error_m > 60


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


def test_a_verdict_can_be_changed_either_way_however_late(flight):
    flight.answer(1, "reject")
    flight.see({1: 0.8}, for_s=60)
    assert flight.answer(1, "confirm") == ["CONFIRM"]
    assert (flight.doing, flight.alert(1).verdict) == (("tracking", 1), "confirm")
    assert flight.answer(1, "reject") == ["REJECT"]
    assert (flight.doing, flight.alert(1).verdict) == (("searching", None), "reject")


@pytest.mark.parametrize(("east_m", "here"), [(50_000, RIVER), (20, None)])
def test_a_person_who_is_far_off_or_may_be_does_not_pull_the_drone_away(flight, east_m, here):
    flight.places[1], flight.pose = place(east_m), Pose(here)
    flight.see({1: 0.8}, SNOW)
    flight.see({}, SNOW, for_s=40)
    assert flight.answer(1, "more_imagery") == ["IMAGERY-AT-HAND"]
    assert flight.answer(1, "confirm") == ["CONFIRM-NOTED"]
    assert "not within the drone's reach" in flight.outcome.receipt.message
    assert flight.see({}, SNOW, for_s=2) == []
    flight.pose = Pose(place(east_m - 100).position)
    assert flight.see({}, SNOW) == ["NEXT"]


def test_imagery_that_could_not_be_had_is_not_passed_off_with_old_pictures(flight):
    flight.places[1] = place()
    flight.see({1: 0.8}, SNOW, for_s=2)
    flight.see({}, SNOW, for_s=30)
    before = flight.alert(1).pictures
    flight.answer(1, "more_imagery")
    assert flight.see({}, SNOW, for_s=10) == ["ASK-AGAIN"]
    assert flight.alert(1).reason.startswith("Could not see them again")
    assert flight.alert(1).pictures == before


@pytest.mark.parametrize("answer", ["release", "more_imagery"])
def test_a_weak_candidate_that_was_put_aside_still_sounds_when_it_is_strong(flight, answer):
    flight.see({1: 0.8, 2: 0.5}, SNOW)
    flight.answer(2, answer)
    flight.answer(1, "confirm")
    assert flight.see({1: 0.8, 2: 0.95}, SNOW) == ["SECOND"]


def test_one_that_becomes_strong_while_imagery_is_gathered_sounds_at_once():
    flight = Flight()
    flight.see({1: 0.5})
    flight.answer(1, "more_imagery")
    flight.see({1: 0.95})
    assert (flight.doing, flight.alert(1).priority) == (("gathering_imagery", 1), "high")
