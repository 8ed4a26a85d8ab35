import gc

import pytest

from drone_autonomy.core.decision.target import Target
from drone_autonomy.core.geo.earth import distance_m
from drone_autonomy.core.types.decisions import Supervision, Tick
from drone_autonomy.core.types.detections import Posture
from drone_autonomy.core.types.geometry import Box
from drone_autonomy.core.types.observations import Observation, Picture, Sighting
from test.core.decision.helpers import BROWN, CLEAR, RED, RIVER, SNOW, Flight, place


def flood(flight, frames, first=0, extra=()):
    """Show 300 new false candidates a frame, ten frames a second."""
    for frame in range(first, first + frames):
        now_s = flight.now_s
        sightings = [
            Sighting(frame * 300 + n, Box(n, 0, 8, 8), 0.4 + n / 1000, 0.5, now_s, now_s)
            for n in range(300)
        ]
        flight.step(Observation(now_s, 640, 480, (), (*sightings, *extra), CLEAR), 0.1)


@pytest.mark.parametrize(
    ("score", "colour", "kept"), [(0.9, BROWN, 1), (0.9, RED, 2), (0.45, BROWN, 2)]
)
def test_a_picture_is_not_replaced_by_one_that_may_be_of_somebody_else(score, colour, kept):
    flight = Flight()
    flight.see({1: 0.9})
    flight.pictures[1] = Picture(flight.now_s + 0.25, colour, b"")
    flight.see({1: score})
    assert "LOST" in flight.see(for_s=6)
    assert len(flight.alert(1).pictures) == kept


def test_only_the_strongest_of_a_flood_are_shown_and_the_rest_are_journalled():
    flight = Flight()
    flood(flight, 1)
    shown = {alert.sighting for alert in flight.revisions}
    assert shown == set(range(270, 300))
    assert {alert.sighting for alert in flight.outcome.held} == set(range(270))
    assert len({decision.alert for decision in flight.decisions}) == 300


def test_a_flood_leaves_room_for_people():
    flight = Flight()
    flood(flight, 10)
    people = [Sighting(-n, Box(0, 0, 8, 8), 0.9, 0.1, 0, flight.now_s) for n in range(1, 21)]
    flood(flight, 1, first=10, extra=people)
    assert all(flight.alert(person.id).priority != "low" for person in people)


def test_a_long_flood_fills_neither_the_radio_nor_the_memory():
    flight = Flight(max_alerts=20)
    flood(flight, 20)
    assert len(flight.revisions) <= 30 + 2 + 1
    assert len(flight.decider.alerts) == 20
    gc.collect()
    assert sum(type(thing) is Target and thing.box is not None for thing in gc.get_objects()) < 400


def test_a_drone_that_stops_for_every_false_candidate_still_keeps_to_its_rate():
    flight = Flight(alerts_per_minute=6)
    for number in range(100):
        flight.step(Supervision(saturated=True))
        flight.see({number: 0.82}, SNOW)
    assert sum(decision.rule == "AR2" for decision in flight.decisions) == 100
    assert len(flight.alerts) <= 6 + 10 + 3 + 1


CROWD = {number: 0.4 + number * 0.0059 for number in range(100)}


def test_alerts_that_were_held_back_follow_best_first_though_everyone_has_left_the_view():
    flight = Flight()
    flight.see(CROWD)
    assert 30 <= len(flight.alerts) <= 60
    flight.see(for_s=75)
    assert [alert.sighting for alert in flight.alerts.values()] == sorted(CROWD, reverse=True)
    assert all(alert.pictures for alert in flight.alerts.values())


def test_alerts_that_were_held_back_outlive_a_restart():
    flight = Flight()
    flight.see(CROWD)
    again = Flight(restored=[*flight.revisions, *flight.outcome.held])
    again.see(for_s=60)
    assert {alert.sighting for alert in again.decider.alerts} == set(CROWD)


def test_the_end_of_a_recording_lets_all_alerts_go():
    flight = Flight()
    flight.see(CROWD)
    last = flight.decider.finish().alerts
    assert sorted(alert.sighting for alert in (*flight.revisions, *last)) == sorted(CROWD)


def test_at_the_limit_closed_alerts_are_forgotten_before_open_ones():
    flight = Flight(max_alerts=10)
    flight.see(dict.fromkeys(range(10), 0.5))
    flight.answer(7, "reject")
    flight.see({20: 0.4})
    assert [alert.open for alert in flight.decider.alerts] == [True] * 10


def test_drifting_people_have_their_alerts_revised_one_at_a_time():
    flight = Flight()
    for second in range(30):
        flight.places = dict.fromkeys(range(5), place(2.0 * second))
        flight.see(dict.fromkeys(range(5), 0.5), for_s=1)
    assert 5 + 5 <= len(flight.revisions) <= 5 + 10
    assert all(alert.place.position != RIVER for alert in flight.alerts.values())


def test_an_alert_gains_its_position_as_soon_as_there_is_one():
    flight = Flight()
    flight.see({1: 0.5})
    flight.places[1] = place()
    flight.see({1: 0.5})
    assert flight.alert(1).place.position == RIVER
    flight.step(Tick())
    assert flight.outcome.alerts == ()


def test_more_imagery_adds_to_the_view_that_the_operator_saw_however_good_the_new_one():
    flight = Flight()
    flight.see({1: 0.4})
    (first,) = flight.alert(1).pictures
    flight.answer(1, "more_imagery")
    flight.see({1: 0.6}, for_s=10)
    assert flight.alert(1).pictures[0] == first
    assert len(flight.alert(1).pictures) > 1


def test_a_better_view_replaces_the_picture_and_a_worse_one_does_not():
    flight = Flight()
    flight.see({1: 0.4})
    (first,) = flight.alert(1).pictures
    flight.see({1: 0.6}, for_s=4)
    (better,) = flight.alert(1).pictures
    flight.see({1: 0.4}, for_s=4)
    assert better.stamp_s > first.stamp_s
    assert (flight.alert(1).score, flight.alert(1).pictures) == (0.4, (better,))


def test_a_posture_that_becomes_clear_reaches_the_open_alert():
    flight = Flight()
    flight.see({1: 0.5})
    flight.see({1: 0.5}, for_s=4, posture=Posture.IN_WATER)
    flight.see({1: 0.5}, for_s=4)
    assert [alert.posture for alert in flight.revisions] == [Posture.PERSON, Posture.IN_WATER]


@pytest.mark.parametrize("answers", [["confirm"], ["confirm", "release"], []])
def test_an_alert_follows_its_person_to_the_last_view(answers):
    flight = Flight()
    flight.places[1] = place()
    flight.see({1: 0.5})
    for verdict in answers:
        flight.answer(1, verdict)
    for second in range(20):
        flight.places[1] = place(1.0 * second)
        flight.see({1: 0.5}, for_s=1)
        assert distance_m(flight.alert(1).place.position, flight.places[1].position) < 6.5
    last_seen_s = flight.now_s
    flight.see(for_s=8)
    alert = flight.alert(1)
    assert alert.place.seen_s == alert.seen_s >= last_seen_s - (0 if answers else 3)


def test_a_position_keeps_its_own_time_when_the_fix_is_lost_and_its_radius_grows():
    flight = Flight()
    flight.places[1] = place(drift_mps=1.0)
    flight.see({1: 0.9})
    placed_s = flight.now_s
    del flight.places[1]
    flight.see({1: 0.9}, for_s=60)
    flight.see(for_s=3)
    alert = flight.alert(1)
    assert (alert.place.seen_s, alert.seen_s) == (placed_s, placed_s + 60)
    assert "Last seen 3 s ago, and last placed 60 s before that" in alert.reason
    assert "±127 m" in alert.reason
    assert flight.state.target_place.error_m == pytest.approx(127)


def test_an_alert_with_no_place_says_where_the_drone_was_and_which_way_it_looked():
    flight = Flight()
    flight.see({1: 0.5}, bearing_deg=70.0)
    alert = flight.alert(1)
    assert (alert.place, alert.seen_from, alert.bearing_deg) == (None, RIVER, 70)
