import math

import pytest

from drone_autonomy.core.types.decisions import Mode, State
from drone_autonomy.core.types.observations import Picture
from test.ground.station.helpers import DRONE_CLOCK_S, alert, full_disk, place


@pytest.fixture
def client(serve, shared):
    with shared.station() as station:
        for name in ("a", "team/b"):
            picture = Picture(1_800_000_000.123, f"crop {name}".encode(), b"context")
            raised = alert(place=place(), pictures=(picture,), deadline_s=DRONE_CLOCK_S + 1000)
            station.on_state(name, State(DRONE_CLOCK_S, Mode.AWAITING_OPERATOR))
            station.on_alert(name, raised)
    return serve()


def test_a_merged_entry_has_both_pictures_and_one_mark(client):
    view = client.get("/api/view").json()
    (entry,) = view["queue"]
    queries = [query for report in entry["reports"] for query in report["pictures"]]
    crops = {client.get(f"/api/picture/crop?{query}").content for query in queries}
    assert crops == {b"crop a", b"crop team/b"}
    assert [mark["kind"] for mark in view["marks"]] == ["high"]


def test_time_left_is_read_off_the_drones_clock(client):
    assert 900 < client.get("/api/view").json()["queue"][0]["left_s"] <= 1000


def test_an_answer_leaves_the_queue_and_shows_in_the_log_and_on_the_map(client):
    answer = {
        "action": "x",
        "verdict": "reject",
        "seen": {"a#1": 1, "team/b#1": 1},
        "note": "log",
    }
    assert client.post("/api/answer", json=answer).json()["accepted"]
    view = client.get("/api/view").json()
    assert (view["queue"], [mark["kind"] for mark in view["marks"]]) == ([], ["reject"])
    assert {(line["note"], line["status"]) for line in view["answers"]} == {("log", "held")}


@pytest.mark.parametrize(
    ("path", "body", "status"),
    [
        ("answer", {"action": "x", "verdict": "maybe", "seen": {"a#1": 1}}, 422),
        ("orders", {"drone": "a", "always_ask": False, "detect_threshold": 1.5}, 422),
        ("orders", {"drone": "nobody", "always_ask": True, "detect_threshold": None}, 404),
        ("conditions", {"conditions": ["locusts"]}, 422),
    ],
)
def test_a_bad_request_changes_nothing(client, path, body, status):
    before = client.get("/api/view").json()["version"]
    assert client.post(f"/api/{path}", json=body).status_code == status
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
