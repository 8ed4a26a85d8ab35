import json
import math
from urllib.parse import parse_qs

import pytest

from drone_autonomy.core.types.decisions import Mode, Priority, State
from drone_autonomy.core.types.observations import Picture
from drone_autonomy.ground.search.finds import FindView, PictureRef
from test.ground.station.helpers import DRONE_CLOCK_S, alert, full_disk, place
from test.waiting import wait_for


@pytest.fixture
def client(serve, shared):
    with shared.station() as station:
        for name in ("a", "team/b"):
            picture = Picture(DRONE_CLOCK_S, f"crop {name}".encode(), b"context")
            raised = alert(place=place(), pictures=(picture,), deadline_s=DRONE_CLOCK_S + 1000)
            station.on_state(name, State(DRONE_CLOCK_S, Mode.AWAITING_OPERATOR, target_alert="1"))
            station.on_alert(name, raised)
    return serve()


def test_a_merged_entry_has_both_pictures_and_one_mark(client):
    view = client.get("/api/view").json()
    (entry,) = view["queue"]
    queries = [picture["key"] for picture in view["card"]["pictures"]]
    crops = {client.get(f"/api/picture/crop?{query}").content for query in queries}
    assert crops == {b"crop a", b"crop team/b"}
    assert [mark["id"] for mark in view["marks"]] == [entry["name"]]


def test_a_card_shows_every_view_that_its_verdict_would_cover(serve, shared):
    pictures = (PictureRef(1.0), PictureRef(2.0))
    views = [FindView(str(n), f"{n}.jpg", 0.5, 0.0, 0.0, pictures=pictures) for n in range(60)]
    shared.search.finds.merge([find.name for find in shared.search.finds.add(views)], "ana")
    card = serve().get("/api/view").json()["card"]
    shown = {parse_qs(picture["key"])["view"][0] for picture in card["pictures"]}
    assert shown == set(card["views"]) == {view.id for view in views}


def test_a_notice_is_listed_but_leaves_the_card_free_for_a_person(serve, shared):
    with shared.station() as station:
        station.on_alert("a", alert(sighting=None, priority=Priority.NOTICE))
    view = serve().get("/api/view").json()
    assert ([entry["id"] for entry in view["queue"]], view["card"]) == (["a#1"], None)


def test_time_left_is_read_off_the_drones_clock(client):
    assert 900 < client.get("/api/view").json()["queue"][0]["left_s"] <= 1000


def test_an_answer_leaves_the_queue_and_shows_in_the_log(client):
    answer = {
        "action": "x",
        "verdict": "reject",
        "seen": {"a#1": 1, "team/b#1": 1},
        "note": "log",
    }
    assert client.post("/api/answer", json=answer).json()["accepted"]
    view = client.get("/api/view").json()
    assert (view["queue"], view["counts"]["rejected"]) == ([], 1)
    assert [line["status"] for line in view["answers"]] == ["held", "held"]
    assert "reject (log)" in client.get("/api/log").json()[0]["text"]


def test_a_long_list_is_given_a_page_at_a_time_around_the_card(client, shared):
    views = [FindView(str(n), f"{n}.jpg", n / 1000, 0.0, 0.0) for n in range(200)]
    name = shared.search.finds.add(views)[100].name
    wait_for(lambda: client.get("/api/view").json()["waiting"] == 201)
    view = client.get("/api/view", params={"card": name}).json()
    assert (view["page"], view["queue"][0]["id"]) == ({"index": 2, "count": 5}, name)
    assert (len(view["queue"]), view["card"]["next"]) == (50, view["queue"][1]["id"])


@pytest.mark.parametrize(
    ("path", "body", "status"),
    [
        ("answer", {"action": "x", "verdict": "maybe", "seen": {"a#1": 1}}, 422),
        ("orders", {"drone": "a", "always_ask": False, "detect_threshold": 1.5}, 422),
        ("orders", {"drone": "nobody", "always_ask": True, "detect_threshold": None}, 404),
        ("orders", {"drone": "a", "detect_threshold": math.nan}, 422),
        ("orders", {"drone": "a", "detect_threshold": 0.01}, 422),
        ("orders", {"drone": "a", "detect_threshold": "abc"}, 422),
        ("conditions", {"condition": "locusts", "holds": True}, 422),
        ("flight", {"drone": "a", "enable": True}, 409),
        ("merge", {"names": ["1", "99"]}, 409),
    ],
)
def test_a_bad_request_changes_nothing(client, path, body, status):
    before = client.get("/api/view").json()["version"]
    sent = {"content": json.dumps(body), "headers": {"Content-Type": "application/json"}}
    assert client.post(f"/api/{path}", **sent).status_code == status
    assert client.get("/api/view").json()["version"] == before


def test_a_drone_that_sends_nan_does_not_blank_the_page(client, shared):
    with shared.station() as station:
        station.on_alert("a", alert("2", score=math.nan, place=place(math.nan)))
        station.on_alert("a", alert("3", place=place(5, error_m=math.nan)))
    assert client.get("/api/view").json()["waiting"] == 3


def test_on_a_full_disk_answers_still_go_out_and_the_page_is_told(client, shared):
    with full_disk():
        asked = {"action": "x", "verdict": "more_imagery", "seen": {"a#1": 1}}
        receipt = client.post("/api/answer", json=asked).json()
        with shared.station() as station:
            due = station.due_replies()
        view = client.get("/api/view").json()
    assert (receipt["accepted"], [reply.drone for reply in due]) == (True, ["a"])
    assert "cannot be written" in view["fault"]
