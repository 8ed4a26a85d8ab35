"""Old frames, silence and two cameras: what the drone does when it knows less."""

from dataclasses import replace

import pytest

from drone_autonomy.core.types.decisions import Action, Priority, Supervision
from drone_autonomy.core.types.detections import Posture
from drone_autonomy.core.types.frames import Pose
from drone_autonomy.core.types.geometry import Box
from drone_autonomy.core.types.observations import Observation, Picture, Sighting
from drone_autonomy.core.types.reliability import Covariate
from test.core.decision.helpers import BROWN, CLEAR, RIVER, RULES, SNOW, Flight


@pytest.mark.parametrize("age_s", [60, 2.5, -60])
def test_a_frame_from_another_time_alerts_and_is_not_followed(age_s):
    flight = Flight()
    assert flight.see({1: 0.99}, for_s=2, age_s=age_s) == ["SILENT", "SECOND"]
    assert (flight.command.action, flight.state.loss_of_reliability) == (Action.SEARCH, True)
    assert "s from now" in flight.state.reasons[0]
    assert flight.alert(1).priority is Priority.HIGH
    assert flight.see({1: 0.99}, age_s=0.5) == ["AR1"]


def test_one_who_came_and_went_while_the_decision_was_down_gets_an_alert():
    flight = Flight()
    picture = Picture(95.0, BROWN, b"")
    gone = Sighting(1, Box(0, 0, 8, 8), 0.01, 0.1, 94.0, 96.0, picture=picture, best_score=0.95)
    frame = Observation(100.0, 640, 480, (), (gone,), CLEAR)
    assert flight.step(frame) + flight.step(frame) == ["SECOND"]
    assert (flight.alert(1).score, flight.alert(1).seen_s) == (0.95, 96.0)


@pytest.mark.parametrize("asked", [0.4, None])
def test_no_threshold_lets_a_single_frame_start_a_track(asked):
    flight = Flight(detect_threshold=0.8 if asked else 0.4)
    flight.step(Supervision(detect_threshold=asked))
    assert flight.see({1: 0.44}, maturity=0.0) == ["AR3"]
    assert flight.see({1: 0.44}, maturity=0.6) == ["AR1"]


def test_a_confirmed_track_lasts_while_the_link_does_and_ends_some_time_after():
    flight = Flight(max_unlinked_s=10)
    flight.see({1: 0.9})
    flight.answer(1, "confirm")
    for _ in range(10):
        assert flight.step(Supervision()) + flight.see({1: 0.9}, for_s=2) == []
    assert flight.see({1: 0.9}, for_s=20) == ["UNLINKED"]
    alert = flight.alert(1)
    assert (flight.doing, alert.open, alert.verdict) == (("searching", None), True, "confirm")
    assert flight.answer(1, "confirm") + flight.see({1: 0.9}) == ["CONFIRM"]


def test_of_the_orders_from_before_a_restart_only_the_cautious_hold():
    flight = Flight(orders=Supervision(always_ask=True, detect_threshold=0.5))
    assert flight.see({1: 0.99}) == ["ASK"]
    assert (flight.state.detect_threshold, flight.state.operator_connected) == (0.8, False)


def test_a_new_search_begins_with_nothing_of_the_last():
    flight = Flight()
    flight.step(Supervision(search="monday"))
    flight.see({1: 0.9, 2: 0.5, 3: 0.5})
    flight.answer(1, "confirm")
    flight.answer(2, "reject")
    flight.step(Supervision(search="tuesday"))
    assert (flight.decider.alerts, flight.doing) == ((), ("searching", None))
    flight.see({2: 0.5})
    assert [(each.sighting, each.search) for each in flight.decider.alerts] == [(2, "tuesday")]


def test_an_alert_that_no_station_could_hear_belongs_to_the_next_that_does():
    flight = Flight(orders=Supervision(search="monday"))
    flight.see({1: 0.9})
    assert flight.alert(1).search == ""
    flight.step(Supervision(search="tuesday"))
    assert (flight.alert(1).search, flight.doing) == ("tuesday", ("tracking", 1))


def both(flight, wide, thermal, for_s=1):
    """Each camera is None while it is silent, or else its reliability and its scores by id."""
    fired = []
    for _ in range(4 * for_s):
        fired += flight.tick(0.25)
        for run, (name, camera) in enumerate({"": wide, "thermal": thermal}.items()):
            if camera:
                now_s, (reliability, scores) = flight.now_s, camera
                seen = [Sighting(n, Box(0, 0, 8, 8), s, 0.1, 0, now_s) for n, s in scores.items()]
                frame = Observation(now_s, 640, 480, (), tuple(seen), reliability, run)
                fired += flight.step(replace(frame, camera_name=name))
    return fired


def test_a_candidate_is_judged_by_the_reliability_of_its_own_camera():
    flight = Flight(cameras=["thermal"], startup_s=0.5)
    assert both(flight, (SNOW, {}), (CLEAR, {})) == ["BLIND"]
    assert flight.alert(None).reason.startswith("For the first camera only")
    assert not flight.state.loss_of_reliability
    assert both(flight, (SNOW, {1: 0.9}), (CLEAR, {})) == ["AR2"]
    flight.answer(1, "reject")
    assert both(flight, (SNOW, {1: 0.9}), (CLEAR, {2: 0.9}), for_s=5) == ["AR1"]
    assert (flight.command.action, flight.command.camera_name) == (Action.TRACK, "thermal")
    assert flight.alert(2).camera_name == "thermal"


def test_a_camera_that_falls_silent_is_told_and_its_target_is_not_followed_on_the_other():
    flight = Flight(cameras=["thermal"])
    both(flight, (CLEAR, {}), (CLEAR, {2: 0.9}))
    assert "SILENT" in both(flight, (CLEAR, {}), None)
    assert flight.alert(None).reason.startswith("For the thermal camera only")
    assert flight.command.action is Action.HOLD
    assert both(flight, (CLEAR, {1: 0.9}), None) == ["SECOND"]


def test_a_camera_that_never_starts_is_told():
    assert both(Flight(cameras=["thermal"]), (CLEAR, {}), None, for_s=5) == ["SILENT"]


@pytest.mark.parametrize(
    ("height_m", "fired"), [(10.0, ["LOW", "ASK"]), (None, ["LOW", "ASK"]), (50.0, ["AR1"])]
)
def test_a_rule_that_restricts_holds_while_its_figure_is_unknown(height_m, fired):
    flight = Flight(
        RULES + "LOW: While the height is below 20 m, the drone shall ask before tracking."
    )
    flight.pose = Pose(RIVER, height_m)
    assert flight.see({1: 0.9}) == fired
    assert ("The height is unknown" in flight.decisions[0].reason) == (height_m is None)


@pytest.mark.parametrize(
    ("words", "covariate"), [("over water", "terrain_water"), ("at night", "night")]
)
@pytest.mark.parametrize("value", [0.0, 1.0, None])
def test_a_rule_can_speak_of_water_and_night(words, covariate, value):
    flight = Flight(RULES + f"OURS: While {words}, the drone shall ask before tracking.")
    covariates = () if value is None else (Covariate(covariate, value),)
    fired = flight.see({1: 0.9}, replace(CLEAR, covariates=covariates))
    assert fired == (["AR1"] if value == 0 else ["OURS", "ASK"])


NEVER_IN_WATER = [
    RULES + "WATER: While the candidate is in water, the drone shall ask before tracking.",
    RULES.replace(
        "not told to ask,\n  when an", "not told to ask and it is not in water,\n  when an", 1
    )
    + "WATER: While the drone is free and it is in water and the score is at least "
    "detect_threshold and it is not at a rejected place and it is not like what was rejected, "
    "when a new candidate is seen, "
    "the drone shall keep it in view and raise a high-priority alert.",
]


@pytest.mark.parametrize("rules", NEVER_IN_WATER, ids=["caution", "edited"])
def test_a_posture_that_flickers_or_is_unknown_does_not_slip_past_a_rule(rules):
    flight = Flight(rules)
    for posture in [Posture.PERSON, Posture.IN_WATER, Posture.PERSON, Posture.UPRIGHT]:
        flight.see({1: 0.95}, for_s=2, posture=posture)
        assert flight.doing == ("awaiting_operator", 1)
    assert Flight(rules).see({1: 0.95}, posture=Posture.UPRIGHT) == ["AR1"]
