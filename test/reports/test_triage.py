from dataclasses import replace

from drone_autonomy.core.settings.loading import load_settings
from drone_autonomy.core.types.decisions import Answer, Verdict
from drone_autonomy.core.types.detections import Posture
from drone_autonomy.reports.replay import replay
from test.close_ups import BLUE, GREEN, ORANGE, RED, close_up, embedded_close_up
from test.reports.flown import lines, record, seen


def test_a_described_person_leads_the_report_with_their_colours_and_posture(tmp_path):
    at_s, frame = seen(1, {2: 0.4}, jpeg=close_up(RED, BLUE).crop_jpeg)
    swimmer = replace(frame.sightings[0], posture=Posture.IN_WATER)
    inputs = [
        seen(0, {1: 0.6}, jpeg=close_up(GREEN).crop_jpeg),
        (at_s, replace(frame, sightings=(swimmer,))),
    ]
    settings = load_settings(overrides=["fleet.description=Tall, red top, blue trousers"])
    summary = replay(record(tmp_path / "flight", inputs), tmp_path / "out", settings)
    assert [(alert["posture"], alert["matches"]) for alert in summary["alerts"]] == [
        ("person", []),
        ("in_water", ["red top", "blue trousers"]),
    ]
    assert summary["warnings"] == ["these words of fleet.description were not used: tall"]
    assert lines(tmp_path / "out" / "frames.jsonl")[1]["sightings"][0]["posture"] == "in_water"
    page = (tmp_path / "out" / "report.html").read_text()
    parts = ["-2, in water <span", "as described: red top", "-1 <span"]
    assert sorted(parts, key=page.index) == parts


def test_a_replay_lowers_the_same_look_alike_as_the_flight_did(tmp_path):
    inputs = []
    for number in range(1, 5):
        at_s, frame = seen(5 * number, {number: 0.8})
        buoy = replace(frame.sightings[0], picture=embedded_close_up(ORANGE))
        inputs.append((at_s, replace(frame, sightings=(buoy,))))
        inputs.append((5 * number + 0.1, Answer(f"f-{number}", Verdict.REJECT)))
    learning = load_settings(overrides=["decision.look_alike_rejections=3"])
    summary = replay(record(tmp_path / "flight", inputs, learning), tmp_path / "out")
    assert summary["rules"] == {"AR1": 3, "LOOK-ALIKE": 1, "REJECT": 4}
    assert summary["same_decisions_as_flight"]
