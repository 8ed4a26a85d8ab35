from dataclasses import replace

import pytest

from drone_autonomy.core.types.observations import Picture
from test.close_ups import BLACK, BLUE, ORANGE, RED, WATER
from test.close_ups import embedded_close_up as close_up
from test.core.decision.helpers import SNOW, Flight

BUOY = close_up(ORANGE)
SWIMMER = close_up(RED, BLUE)


def meet(flight, number, picture, verdict=None, score=0.8, **conditions):
    flight.pictures[number] = picture and replace(picture, stamp_s=flight.now_s)
    fired = flight.see({number: score}, **conditions)
    if verdict:
        flight.answer(number, verdict)
    return fired


def after_rejecting(picture, count=3, **options):
    flight = Flight(**{"look_alike_rejections": 3} | options)
    for number in range(101, 101 + count):
        assert meet(flight, number, picture, "reject") == ["AR1"]
    return flight


def test_after_three_rejected_buoys_the_next_gets_a_low_alert_and_no_track():
    flight = after_rejecting(BUOY)
    assert meet(flight, 1, BUOY, for_s=5) == ["LOOK-ALIKE"]
    alert = flight.alert(1)
    assert (flight.doing, alert.priority, alert.open) == (("searching", None), "low", True)
    assert "like what was rejected" in alert.reason
    assert [each.crop_jpeg for each in alert.pictures] == [BUOY.crop_jpeg]


def test_nor_does_it_interrupt_under_loss_of_reliability_or_beside_a_track():
    flight = after_rejecting(BUOY)
    assert meet(flight, 1, BUOY, reliability=SNOW) == ["BLIND", "LOOK-ALIKE"]
    meet(flight, 2, SWIMMER)
    assert meet(flight, 3, BUOY) == ["LOOK-ALIKE"]


def test_a_buoy_that_enters_at_the_edge_of_the_frame_is_recognised():
    assert meet(after_rejecting(BUOY), 1, close_up(ORANGE, at=(100, 15))) == ["LOOK-ALIKE"]


@pytest.mark.parametrize(
    "picture", [SWIMMER, close_up(ORANGE, BLACK), close_up(WATER), Picture(0, b"", b""), None]
)
def test_whatever_differs_or_cannot_be_made_out_gets_the_full_response(picture):
    assert meet(after_rejecting(BUOY), 1, picture) == ["AR1"]


def test_so_does_one_that_the_detector_is_far_surer_of():
    assert meet(after_rejecting(BUOY), 1, BUOY, score=1.0) == ["AR1"]


def test_nothing_is_learnt_from_a_candidate_that_the_verifier_did_not_reach():
    unverified = replace(BUOY, embedding=b"")
    assert meet(after_rejecting(unverified), 1, BUOY) == ["AR1"]


def test_one_picture_that_differs_restores_the_full_response_for_good():
    flight = after_rejecting(BUOY)
    meet(flight, 1, BUOY)
    assert meet(flight, 1, SWIMMER) == ["AR1"]
    assert flight.see(for_s=5) == ["LOST"]
    assert meet(flight, 1, BUOY) == ["AR1"]


def test_a_confirmed_look_alike_is_tracked_and_protects_all_who_look_like_it():
    flight = after_rejecting(BUOY)
    meet(flight, 1, BUOY, "confirm")
    assert flight.doing == ("tracking", 1)
    assert meet(flight, 2, BUOY) == ["SECOND"]


def test_two_rejections_are_not_enough_nor_are_three_of_different_things():
    flight = after_rejecting(BUOY, 2)
    meet(flight, 1, close_up(BLUE), "reject")
    assert meet(flight, 2, BUOY) == ["AR1"]


def test_it_can_be_switched_off():
    assert meet(after_rejecting(BUOY, look_alike_rejections=0), 1, BUOY) == ["AR1"]


def test_examples_outlive_a_restart_but_not_the_memory():
    flight = after_rejecting(BUOY)
    again = Flight(restored=flight.revisions, rejected_memory_s=20, look_alike_rejections=3)
    again.now_s, again.run = flight.now_s, 2
    assert meet(again, 1, BUOY, for_s=25) == ["LOOK-ALIKE", "AR1"]
