from dataclasses import replace

from hypothesis import given
from hypothesis import strategies as st

from drone_autonomy.core.types.decisions import Alert, Mode, Priority, State
from drone_autonomy.core.types.frames import Pose
from drone_autonomy.core.types.looks import Look
from drone_autonomy.core.types.observations import Picture
from drone_autonomy.io.radio.channel import VideoFrame
from drone_autonomy.onboard.downlink import ALERTS_IN_FLIGHT, Downlink

PICTURES = (Picture(1.0, b"crop", b"context"),)
STATE = State(1.0, Mode.SEARCHING)


def alert(name, revision=1, priority=Priority.LOW, **fields):
    return Alert(str(name), revision, 0, 0, "AR3", priority, "", **{"pictures": PICTURES} | fields)


def connected(*offered, station="one"):
    downlink = Downlink()
    downlink.connected(station)
    for value in (STATE, *offered):
        downlink.offer(value)
    return downlink


def drained(downlink):
    sent = []
    while due := downlink.due():
        sent += due
        downlink.acknowledged(downlink.sent)
    return sent


def test_an_urgent_alert_overtakes_the_others_and_video_comes_last():
    look, video = Look(1.0, 4, 3, None, Pose(), 0.5), VideoFrame(b"jpeg")
    urgent = alert("urgent", priority=Priority.HIGH)
    sent = drained(connected(video, look, *map(alert, range(9)), urgent))
    assert (sent[:2], sent[-2:], len(sent)) == ([STATE, urgent], [look, video], 13)


def test_few_alerts_wait_in_the_network():
    downlink = connected(*map(alert, range(9)))
    assert len(downlink.due() + downlink.due()) == 1 + ALERTS_IN_FLIGHT


def test_alerts_wait_for_the_state_that_dates_them():
    downlink = connected(alert("a"))
    downlink.connected("one")
    assert downlink.due() == []
    downlink.offer(STATE)
    assert downlink.due() == [STATE, alert("a")]


def test_pictures_cross_once_for_each_station():
    downlink = connected(alert("a"))
    drained(downlink)
    downlink.offer(alert("a", 2))
    assert drained(downlink) == [alert("a", 2, pictures=())]
    downlink.connected("another")
    downlink.offer(STATE)
    assert drained(downlink) == [STATE, alert("a", 2)]


def test_an_alert_that_closed_during_a_cut_arrives_with_its_pictures():
    closed = alert("a", 2, open=False, pictures=())
    assert drained(connected(alert("a"), closed)) == [STATE, replace(closed, pictures=PICTURES)]


@given(st.lists(st.integers(0, 5) | st.sampled_from(["look", "send", "arrive", "ack", "cut"])))
def test_every_last_revision_and_every_look_arrives_whatever_the_cuts(events):
    downlink, wire, arrived, count = connected(), [], [], 0
    revisions, looks = {}, []
    for event in events:
        if event == "send":
            wire += downlink.due()
        elif event == "arrive" and wire:
            arrived.append(wire.pop(0))
            count += 1
        elif event == "ack":
            downlink.acknowledged(count)
        elif event == "cut":
            wire, count = [], 0
            downlink.connected("one")
            downlink.offer(STATE)
        elif event == "look":
            looks.append(Look(float(len(looks)), 4, 3, None, Pose(), 0.5))
            downlink.offer(looks[-1])
        elif isinstance(event, int):
            revisions[str(event)] = revisions.get(str(event), 0) + 1
            downlink.offer(alert(event, revisions[str(event)]))
    downlink.acknowledged(downlink.sent)
    arrived += wire + drained(downlink)
    alerts = [value for value in arrived if isinstance(value, Alert)]
    assert {each.id: each.revision for each in alerts} == revisions
    assert {each.id for each in alerts if each.pictures} == revisions.keys()
    assert {value for value in arrived if isinstance(value, Look)} == set(looks)
