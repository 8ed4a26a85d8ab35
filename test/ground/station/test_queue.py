import pytest

from drone_autonomy.core.types.decisions import Mode, Priority, Verdict
from drone_autonomy.core.types.detections import Posture
from test.ground.station.helpers import DRONE_CLOCK_S, place

WAITING = Mode.AWAITING_OPERATOR


def test_the_order_is_priority_then_score_then_posture_then_age(search):
    search.raises("d", "low", priority=Priority.LOW, score=0.99)
    search.raises("d", "notice", priority=Priority.NOTICE, score=0.99)
    search.raises("d", "new", score=0.89)
    search.raises("d", "old", score=0.85, raised_s=DRONE_CLOCK_S - 9)
    search.raises("d", "water", score=0.81, posture=Posture.IN_WATER)
    search.raises("d", "lying", score=0.81, posture=Posture.LYING)
    search.raises("d", "strong", score=0.95)
    order = ["strong", "water", "lying", "old", "new", "notice", "low"]
    assert search.queue() == [[f"d#{name}"] for name in order]


def test_a_waiting_drone_ranks_above_a_surer_person_who_is_already_tracked(search):
    search.raises("a", mode=Mode.TRACKING, score=0.99)
    search.raises("b", mode=WAITING, score=0.8)
    assert search.queue() == [["b#1"], ["a#1"]]
    search.state("b")
    assert search.queue() == [["a#1"], ["b#1"]]


def test_age_is_true_whatever_each_drones_clock_reads(search):
    search.raises("a", raised_s=DRONE_CLOCK_S - 5)
    search.state("b")
    state = search.station.drones["b"].state
    search.station.on_state("b", type(state)(9000.0, state.mode))
    search.raises("b", raised_s=8990.0, updated_s=8992.0)
    ages = [search.station.now_s - entry.reports[0].raised_s for entry in search.station.queue()]
    assert (search.queue(), ages) == ([["b#1"], ["a#1"]], [10, 5])


def test_drones_beyond_the_budget_use_their_best_judgement_until_there_is_room(search):
    for drone, score in {"a": 0.9, "b": 0.8, "c": 0.7, "d": 0.6}.items():
        search.raises(drone, mode=WAITING, score=score)
    assert search.told("saturated") == {"c", "d"}
    search.answer(Verdict.CONFIRM)
    assert search.told("saturated") == {"d"}


def test_low_alerts_saturate_nobody(search):
    for number in range(10):
        search.raises("a", str(number), priority=Priority.LOW)
    search.raises("b", mode=WAITING)
    assert search.told("saturated") == set()


def test_an_old_alert_beyond_the_budget_does_not_cost_a_drone_its_next_turn(search):
    for drone, score in {"a": 0.9, "b": 0.8, "c": 0.7}.items():
        search.raises(drone, score=score)
    assert search.told("saturated") == set()


def test_a_provisional_decision_waits_in_the_queue(search):
    search.raises("a", mode=Mode.TRACKING, provisional=True)
    assert search.queue() == [["a#1"]]


@pytest.fixture
def shared(search):
    """Two drones that see one person. `b` has the better view."""
    search.raises("a", mode=WAITING, place=place(0), score=0.8)
    search.raises("b", mode=WAITING, place=place(1), score=0.9)
    return search


def test_one_person_is_one_entry_and_one_drone_stays(shared):
    assert shared.queue() == [["a#1", "b#1"]]
    assert shared.station.supervision()["a"].yielded_alerts == ("1",)
    assert shared.told("yielded_alerts") == {"a"}


def test_the_job_does_not_change_hands_with_the_score(shared):
    assert shared.told("yielded_alerts") == {"a"}
    shared.raises("a", revision=2, place=place(0), score=0.99)
    assert shared.told("yielded_alerts") == {"a"}


def test_nobody_yields_to_a_drone_whose_link_is_lost(shared):
    shared.cut.add("b")
    shared.wait(5)
    assert shared.told("yielded_alerts") == {"b"}


def test_nobody_yields_to_a_drone_that_has_lost_the_person(shared):
    shared.state("b", Mode.REACQUIRING, "1")
    assert shared.told("yielded_alerts") == {"b"}


def test_one_answer_goes_to_both_drones(shared):
    shared.answer(Verdict.REJECT)
    shared.wait(3)
    assert {reply.drone for reply in shared.station.due_replies()} == {"a", "b"}


def test_only_one_drone_is_sent_for_more_imagery(shared):
    shared.answer(Verdict.MORE_IMAGERY)
    assert [reply.drone for reply in shared.station.due_replies()] == ["b"]


def test_confirming_what_two_drones_passed_sends_only_one_back(search):
    search.raises("a", place=place(0), priority=Priority.LOW, score=0.5)
    search.raises("b", place=place(1), priority=Priority.LOW, score=0.4)
    assert search.told("yielded_alerts") == set()
    search.answer(Verdict.CONFIRM)
    assert search.told("yielded_alerts") == {"b"}


def test_a_sighting_beside_a_confirmed_track_is_still_asked_about(search):
    search.raises("a", place=place(0), open=False, verdict=Verdict.CONFIRM)
    search.wait(40)
    search.state("a", Mode.TRACKING, "1", target_place=place(50, seen_s=DRONE_CLOCK_S + 40))
    search.raises("b", mode=WAITING, place=place(51), updated_s=DRONE_CLOCK_S + 40)
    (entry,) = search.station.queue()
    assert [report.id for report in entry.unanswered] == ["b#1"]
    assert search.told("yielded_alerts") == {"b"}


def test_an_answer_spares_a_sighting_that_was_merged_in_unseen(shared):
    shared.answer(Verdict.REJECT, seen={"a#1": 1})
    (entry,) = shared.station.queue()
    assert [report.id for report in entry.unanswered] == ["b#1"]


def test_the_operator_can_part_a_merged_entry_for_good(shared):
    shared.station.separate(shared.find(), "Ada")
    shared.raises("a", revision=2, place=place(1))
    assert shared.told("yielded_alerts") == set()
    shared.restart()
    assert shared.queue() == [["b#1"], ["a#1"]]


def test_sightings_with_no_position_never_merge(search):
    search.raises("a")
    search.raises("b")
    assert len(search.queue()) == 2
