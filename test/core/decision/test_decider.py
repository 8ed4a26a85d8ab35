import math
from dataclasses import replace

import pytest

from drone_autonomy.core.geo.earth import distance_m
from drone_autonomy.core.types.decisions import (
    Action,
    Authority,
    Priority,
    Supervision,
    Tick,
    Verdict,
)
from drone_autonomy.core.types.detections import Posture
from drone_autonomy.core.types.looks import Look
from drone_autonomy.core.types.observations import Observation
from drone_autonomy.core.types.reliability import Covariate
from test.core.decision.helpers import CLEAR, RIVER, RULES, SNOW, Flight, place

SEARCHING = "searching", None


@pytest.fixture
def flight():
    flight = Flight()
    flight.see()
    return flight


def test_nothing_is_trusted_before_the_first_frame():
    flight = Flight()
    assert flight.tick(0) == []
    assert flight.state.loss_of_reliability
    assert not flight.state.operator_connected
    assert flight.command.action is Action.SEARCH


def test_ar1_tracks_at_once_with_one_alert_that_sounds(flight):
    assert flight.see({1: 0.9}, for_s=5) == ["AR1"]
    (decision,) = flight.decisions
    assert (decision.priority, decision.alert) == (Priority.HIGH, flight.alert(1).id)
    readings = {reading.name: reading.value for reading in decision.readings}
    assert (readings["score"], readings["detect_threshold"]) == ("0.9", "0.8")
    assert readings["loss_of_reliability"] == "false"
    assert flight.doing == ("tracking", 1)
    assert flight.command.action is Action.TRACK
    assert flight.command.box is not None
    assert len(flight.revisions) == 1


def test_ar2_holds_and_asks_with_the_reason(flight):
    assert flight.see({1: 0.9}, SNOW) == ["BLIND", "AR2"]
    alert = flight.alert(1)
    assert (alert.priority, alert.deadline_s) == (Priority.HIGH, flight.now_s + 30)
    assert "Snow" in alert.reason
    assert alert.pictures
    assert flight.doing == ("awaiting_operator", 1)
    assert flight.command.action is Action.HOLD


@pytest.mark.parametrize(
    ("score", "fired"),
    [(0.35, []), (0.3501, ["AR3"]), (0.7999, ["AR3"]), (0.8, ["AR1"]), (math.nan, [])],
)
def test_the_thresholds_are_where_the_rules_say(flight, score, fired):
    assert flight.see({1: score}, for_s=2) == fired


@pytest.mark.parametrize("weather", [CLEAR, SNOW])
def test_a_low_alert_that_becomes_strong_is_raised_in_place(flight, weather):
    flight.see({1: 0.5}, weather)
    low = flight.alert(1)
    flight.see({1: 0.9}, weather)
    raised = flight.alert(1)
    assert (low.priority, raised.priority) == ("low", "high")
    assert (raised.id, raised.revision, raised.raised_s) == (low.id, 2, low.raised_s)


def test_a_flickering_sighting_is_one_track_and_one_alert(flight):
    for score in [0.9, 0.5, None, None, 0.2, 0.82, None] * 10:
        flight.see({1: score} if score else {})
    assert [decision.rule for decision in flight.decisions] == ["AR1"]
    assert flight.doing == ("tracking", 1)


def test_a_confirmed_track_goes_on_through_snow_and_past_the_limit(flight):
    flight.see({1: 0.9}, SNOW)
    assert flight.answer(1, "confirm", operator="Ana") == ["CONFIRM"]
    assert not flight.alert(1).open
    assert flight.see({1: 0.4}, SNOW, for_s=150) == []
    assert flight.doing == ("tracking", 1)


def test_a_rejected_sighting_raises_no_new_alert(flight):
    flight.see({1: 0.9})
    assert flight.answer(1, "reject") == ["REJECT"]
    assert flight.see({1: 0.93}, for_s=5) == []
    assert flight.doing == SEARCHING
    assert (flight.alert(1).open, flight.alert(1).verdict) == (False, Verdict.REJECT)


def test_more_imagery_repositions_and_asks_again_with_new_pictures(flight):
    flight.see({1: 0.9}, SNOW)
    for viewpoint in (1, 2):
        before = flight.alert(1).pictures
        flight.answer(1, "more_imagery")
        assert (flight.command.action, flight.command.viewpoint) == (Action.REPOSITION, viewpoint)
        assert flight.alert(1).deadline_s is None
        assert flight.see({1: 0.9}, SNOW, for_s=10) == ["ASK-AGAIN"]
        alert = flight.alert(1)
        assert alert.pictures[-1].stamp_s > before[-1].stamp_s + 9
        assert before[-1] in alert.pictures
        assert (alert.open, alert.deadline_s) == (True, flight.now_s + 30)


def test_with_no_answer_a_very_strong_sighting_is_tracked_provisionally(flight):
    flight.see({1: 0.85}, SNOW)
    assert flight.see({1: 0.85}, SNOW, for_s=29.75) == []
    assert flight.see({1: 0.85}, SNOW) == ["PROVISIONAL"]
    alert = flight.alert(1)
    assert flight.state.provisional
    assert (alert.open, alert.provisional, alert.deadline_s) == (True, True, None)
    flight.answer(1, "confirm")
    assert not flight.state.provisional
    assert not flight.alert(1).provisional


def test_with_no_answer_a_weaker_one_is_recorded_and_left(flight):
    flight.places[1] = place()
    assert flight.see({1: 0.8}, SNOW, for_s=90) == ["BLIND", "AR2", "MOVE-ON"]
    assert flight.doing == SEARCHING
    assert (flight.alert(1).open, flight.alert(1).place.position) == (True, RIVER)


def test_a_high_detect_threshold_takes_the_provisional_one_up_with_it():
    flight = Flight(detect_threshold=0.95)
    flight.see({1: 0.96}, SNOW)
    assert flight.see({1: 0.9}, SNOW, for_s=31)[-1] == "MOVE-ON"


def test_a_saturated_operator_is_not_waited_for(flight):
    flight.step(Supervision(saturated=True))
    assert flight.see({1: 0.82}, SNOW, for_s=0.5) == ["BLIND", "AR2", "MOVE-ON"]
    assert flight.see({1: 0.9}, SNOW) == ["SECOND-LOOK"]
    assert flight.state.provisional


def test_saturation_and_a_bold_threshold_end_with_the_heartbeat_but_caution_does_not(flight):
    flight.step(Supervision(saturated=True, always_ask=True, detect_threshold=0.5))
    assert (flight.state.operator_connected, flight.state.detect_threshold) == (True, 0.5)
    flight.see(for_s=4)
    assert (flight.state.operator_connected, flight.state.detect_threshold) == (False, 0.8)
    assert flight.see({1: 0.9}, for_s=2) == ["ASK"]


def test_a_station_with_nobody_at_it_is_no_operator(flight):
    flight.step(Supervision(attended=False))
    assert not flight.state.operator_connected


def test_told_to_ask_the_drone_never_tracks_unanswered(flight):
    flight.step(Supervision(always_ask=True))
    assert flight.see({1: 0.99}, for_s=60) == ["ASK", "MOVE-ON"]


@pytest.mark.parametrize(
    ("asked", "used"),
    [(0.4, 0.4), (0.95, 0.95), (0.35, 0.8), (0.01, 0.8), (-1, 0.8), (math.nan, 0.8)],
)
def test_the_operator_can_set_a_threshold_that_makes_sense(flight, asked, used):
    flight.step(Supervision(detect_threshold=asked))
    assert flight.state.detect_threshold == used
    assert bool(flight.state.warnings) == (used != asked)
    assert ("AR1" in flight.see({1: 0.8})) == (used <= 0.8)


def test_a_threshold_under_which_the_rules_would_conflict_is_not_taken():
    flight = Flight(
        RULES + "MINE: When a new candidate is seen and the score is below 0.5, "
        "the drone shall carry on."
    )
    flight.step(Supervision(detect_threshold=0.4))
    assert flight.state.detect_threshold == 0.8


def test_an_unconfirmed_track_ends_and_does_not_start_again(flight):
    assert flight.see({1: 0.9}, for_s=300) == ["AR1", "LIMIT"]
    assert flight.doing == SEARCHING
    assert flight.alert(1).open
    flight.answer(1, "confirm")
    assert flight.doing == ("tracking", 1)


def test_reliability_that_comes_and_goes_does_not_stretch_the_limit(flight):
    for _ in range(13):
        flight.see({1: 0.9}, CLEAR, for_s=5)
        flight.see({1: 0.9}, SNOW, for_s=5)
    assert flight.doing == SEARCHING


@pytest.mark.parametrize(("weather", "score"), [(CLEAR, 0.9), (SNOW, 0.9), (SNOW, 0.82)])
def test_a_crowd_gets_an_alert_each_and_holds_the_drone_only_once(flight, weather, score):
    crowd = {number: score - number / 1000 for number in range(30)}
    flight.see(crowd, weather)
    assert flight.state.target == 0
    assert all(flight.alert(number).open for number in crowd)
    flight.see(crowd, weather, for_s=121)
    assert flight.doing == SEARCHING
    assert len(flight.revisions) < 36


def test_release_resumes_the_search_and_leaves_the_alert_open(flight):
    flight.see({1: 0.9, 2: 0.8})
    assert flight.answer(1, "release") == ["RELEASE"]
    assert flight.see({1: 0.9, 2: 0.8}, for_s=2) == []
    assert flight.doing == SEARCHING
    assert flight.alert(1).open


def test_a_lost_swimmer_is_reported_looked_for_downstream_and_found(flight):
    flight.places[1] = place(drift_mps=1.0)
    flight.see({1: 0.9})
    flight.answer(1, "confirm")
    assert flight.see(for_s=5) == ["LOST"]
    alert = flight.alert(1)
    assert (alert.open, alert.priority, alert.verdict) == (True, "high", "confirm")
    assert "3 s ago. Should now be at 41.670000, -86.249964 ±7 m, drifting 1.0 m/s" in alert.reason
    assert flight.doing == ("reacquiring", 1)
    assert distance_m(flight.command.place.position, RIVER) == pytest.approx(5)
    assert flight.command.box is None
    assert flight.see({1: 0.4}, SNOW) == ["BLIND", "FOUND"]
    assert flight.alert(1).open


def test_a_target_that_stays_lost_is_given_up_and_taken_up_when_it_surfaces(flight):
    flight.see({1: 0.9})
    assert flight.see(for_s=34) == ["LOST", "NOT-FOUND"]
    assert flight.doing == SEARCHING
    assert flight.see({1: 0.9}) == ["AR1"]
    assert len(flight.alerts) == 1


def test_a_second_person_waits_until_the_confirmed_one_is_released(flight):
    flight.places[2] = place(40)
    flight.see({1: 0.8})
    flight.answer(1, "confirm")
    assert flight.see({1: 0.8, 2: 0.99}) == ["SECOND"]
    assert flight.answer(2, "confirm") == ["CONFIRM-NOTED"]
    assert "until it is released" in flight.outcome.receipt.message
    flight.see({1: 0.8}, for_s=20)
    assert flight.doing == ("tracking", 1)
    assert flight.answer(1, "release") == ["RELEASE", "NEXT"]
    assert flight.command.place.position == place(40).position
    assert flight.see({1: 0.8, 2: 0.5}) == ["FOUND"]
    assert flight.doing == ("tracking", 2)


def test_a_confirmed_person_comes_before_an_unconfirmed_one(flight):
    flight.see({1: 0.9, 2: 0.5}, SNOW)
    flight.answer(2, "confirm")
    assert flight.doing == ("tracking", 2)
    assert (flight.alert(1).open, flight.alert(1).deadline_s) == (True, None)


def test_losing_reliability_in_a_track_asks_and_regaining_it_applies_ar1(flight):
    flight.see({1: 0.9})
    assert flight.see({}, SNOW) == ["BLIND", "DOUBT"]
    assert flight.doing == ("awaiting_operator", 1)
    assert flight.alert(1).priority is Priority.HIGH
    assert flight.see({1: 0.9}) == ["AR1"]
    assert flight.alert(1).deadline_s is None


def test_blindness_is_told_once_a_spell_and_its_end_is_told_too(flight):
    for _ in range(10):
        flight.see({}, SNOW, for_s=2)
        flight.see({}, CLEAR, for_s=1)
    (told,) = flight.revisions
    assert told.reason == "This ground does not count as searched. Snow."
    flight.see(for_s=4)
    assert flight.alert(None).reason.startswith("Now over")
    assert flight.see({}, SNOW) == ["BLIND"]
    assert flight.alert(None).id == told.id


def test_the_first_seconds_without_trust_are_not_reported():
    flight = Flight()
    flight.tick(0)
    assert flight.tick(3) + flight.see({}, SNOW, for_s=3) == []
    assert flight.see({}, SNOW, for_s=2) == ["BLIND"]


def test_a_camera_that_never_starts_is_reported_with_its_fault():
    flight = Flight()
    flight.tick(0)
    assert flight.step(Tick("nothing publishes image"), 5) == ["SILENT"]
    assert "Nothing publishes image" in flight.alert(None).reason
    assert flight.state.reasons == ("nothing publishes image",)


@pytest.mark.parametrize("confirmed", [False, True])
def test_silent_perception_ends_a_track_within_a_second_and_it_recovers(flight, confirmed):
    flight.places[1] = place()
    flight.see({1: 0.9})
    if confirmed:
        flight.answer(1, "confirm")
    assert "SILENT" in flight.tick(0.9)
    assert flight.state.loss_of_reliability
    assert (flight.command.action, flight.command.place) == (Action.HOLD, None)
    flight.see({1: 0.9})
    assert flight.doing == ("tracking", 1)


def test_under_the_pilot_the_drone_alerts_and_commands_nothing(flight):
    flight.see({1: 0.9})
    assert flight.step(Authority(manual=True, reason="battery failsafe")) == ["PILOT"]
    assert "Battery failsafe" in flight.decisions[-1].reason
    assert flight.see({1: 0.9, 2: 0.8, 3: 0.5}) == ["SECOND", "AR3"]
    flight.answer(2, "confirm")
    assert (flight.doing, flight.command) == (("manual", None), None)
    assert flight.step(Authority(manual=False)) == ["HANDBACK"]
    flight.see({1: 0.9, 2: 0.8})
    assert flight.doing == ("tracking", 2)
    assert flight.step(Authority(manual=True)) == ["PILOT"]


def test_a_person_is_left_to_another_drone_and_taken_up_again(flight):
    flight.see({1: 0.9})
    assert flight.step(Supervision(yielded_alerts=(flight.alert(1).id,))) == ["YIELD"]
    assert flight.see({1: 0.9}, for_s=5) == []
    flight.step(Supervision())
    assert flight.see({1: 0.9}) == ["AR1"]
    flight.step(Supervision(yielded_alerts=(flight.alert(1).id,)))
    flight.answer(1, "confirm")
    assert (flight.doing, flight.alert(1).open) == (SEARCHING, False)


def test_a_jump_back_in_time_neither_stops_nor_restarts_the_wait(flight):
    flight.see({1: 0.9}, SNOW, for_s=20.25)
    flight.tick(-90)
    assert flight.alert(1).deadline_s == flight.now_s + 10
    assert flight.see({1: 0.9}, SNOW, for_s=10) == ["PROVISIONAL"]


def test_a_clock_that_is_not_a_number_stops_no_timer(flight):
    flight.see({1: 0.9})
    assert flight.decider.step(math.nan, Tick()).state.stamp_s == flight.now_s
    assert "SILENT" in flight.tick(1)


def test_an_id_from_a_new_run_of_perception_is_somebody_else(flight):
    flight.see({1: 0.9})
    flight.answer(1, "reject")
    flight.run += 1
    assert flight.see({1: 0.9}) == ["AR1"]
    assert len(flight.alerts) == 2


def test_photos_are_judged_one_by_one(flight):
    fired = []
    for scores, weather in [
        ({1: 0.9}, CLEAR),
        ({1: 0.9}, SNOW),
        ({}, SNOW),
        ({1: 0.9}, CLEAR),
    ] * 50:
        flight.decider.new_scene()
        fired.append(flight.see(scores, weather))
    assert fired == [["AR1"], ["BLIND", "AR2"], ["BLIND"], ["AR1"]] * 50
    assert sum(alert.open and alert.sighting == 1 for alert in flight.alerts.values()) == 150
    assert not any(alert.deadline_s for alert in flight.alerts.values())


@pytest.mark.parametrize("caution", ["distrust its vision", "ask before tracking"])
def test_a_team_can_lower_autonomy_with_a_rule_of_its_own(caution):
    flight = Flight(RULES + f"THIN: While coverage is below 0.3, the drone shall {caution}.")
    assert flight.see({1: 0.9}, replace(CLEAR, coverage=0.2), for_s=2).count("THIN") == 1
    assert "Coverage is 0.2, below 0.3" in flight.decisions[0].reason
    assert flight.doing == ("awaiting_operator", 1)
    assert flight.see({1: 0.9}) == ["AR1"]


def test_a_teams_rule_does_not_judge_a_frame_that_has_not_come():
    flight = Flight(
        RULES + "THIN: While coverage is below 0.3, the drone shall notify the operator."
    )
    assert flight.tick(0) + flight.see() == []


def test_a_score_that_is_not_a_number_does_not_stretch_a_wait(flight):
    flight.see({1: 0.9}, SNOW)
    assert flight.see({1: math.nan}, SNOW, for_s=30) == ["MOVE-ON"]


@pytest.mark.parametrize(("coverage", "credit", "reason"), [(0.2, 0.4, "rule THIN"), (0.9, 1, "")])
def test_ground_that_a_teams_rule_distrusts_is_not_credited_as_searched(coverage, credit, reason):
    flight = Flight(RULES + "THIN: If coverage is below 0.3, the drone shall distrust its vision.")
    trust = replace(CLEAR, coverage=coverage, recall_by_region=bytes([255]))
    flight.step(seen := Observation(flight.now_s, 640, 480, (), (), trust))
    look = Look.of(seen, flight.outcome.distrusted_by)
    assert (look.recall_by_region[0] / 255, look.reason) == (credit, reason)


def test_a_teams_own_distrust_shows_in_the_state():
    flight = Flight(
        RULES + "BUSY: If the number of candidates is above 2, the drone shall distrust its vision."
    )
    flight.see({1: 0.5, 2: 0.5, 3: 0.5, 4: 0.2})
    assert flight.state.loss_of_reliability
    assert flight.state.reasons == ("the number of candidates is 3, above 2",)


def test_a_team_can_raise_the_alert_for_a_person_in_water():
    flight = Flight(
        RULES + "WATER: While the candidate is in water and the score is above 0.2, "
        'the drone shall raise a high-priority alert saying "Send the boat".'
    )
    assert flight.see({1: 0.5}, for_s=2, posture=Posture.IN_WATER) == ["AR3", "WATER"]
    assert (flight.alert(1).priority, flight.alert(1).revision) == (Priority.HIGH, 1)
    assert flight.alert(1).reason == "Send the boat. Possible person in water."


def test_a_team_can_read_the_weather_and_an_unknown_figure_raises_no_alert():
    flight = Flight(
        RULES + "FOG: If fog is above 0.5 or the height is below 10 m, "
        "then the drone shall notify the operator."
    )
    assert flight.see() == []
    assert flight.see({}, replace(CLEAR, covariates=(Covariate("fog", 0.7),))) == ["FOG"]
    assert flight.alert(None).reason == "Fog is 0.7, above 0.5."


def test_a_target_in_view_is_not_followed_by_an_old_position(flight):
    flight.places[1] = place(drift_mps=1.0)
    flight.see({1: 0.9})
    del flight.places[1]
    flight.see({1: 0.9}, for_s=4)
    assert (flight.command.action, flight.command.place) == (Action.TRACK, None)
    assert flight.alert(1).place is not None
