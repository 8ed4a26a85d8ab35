import json
from dataclasses import replace
from pathlib import Path

import pytest

from drone_autonomy.core.errors import InputError
from drone_autonomy.core.rules.loading import SHIPPED_RULES
from drone_autonomy.core.settings.loading import load_settings
from drone_autonomy.core.types.decisions import Alert
from drone_autonomy.core.types.reliability import Covariate
from drone_autonomy.io.bags.bag import Bag
from drone_autonomy.io.messages.convert import from_message
from drone_autonomy.reports.replay import replay
from test.reports.flown import CLEAR, START_S, lines, record, seen, short_search

DATA = Path(__file__).with_name("data")
FLOWN = ["AR3", "BLIND", "AR2", "CONFIRM"]


@pytest.fixture
def flight(tmp_path):
    return record(tmp_path / "flight", short_search())


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def rules(out):
    return [event["rule"] for event in lines(out / "events.jsonl")]


def test_a_flight_recording_replays_to_the_same_decisions(flight, out):
    summary = replay(flight, out)
    assert rules(out) == FLOWN
    assert summary == json.loads((out / "summary.json").read_text())
    assert (summary["same_decisions_as_flight"], summary["warnings"]) == (True, [])
    assert (summary["frames"], summary["sightings"]) == (13, 2)
    assert lines(out / "frames.jsonl")[-1]["mode"] == "tracking"


def test_the_output_bag_holds_the_output_topics(flight, out):
    replay(flight, out)
    with Bag(out / "bag") as bag:
        alerts = [from_message(bag.deserialize(raw), Alert) for raw in bag.messages(["/alerts"])]
        assert {"/detections", "/reliability", "/state", "/flight_command"} < bag.topics.keys()
        assert bag.warnings == []
    assert (alerts[-1].rule, alerts[-1].verdict, len(alerts[-1].pictures)) == ("AR2", "confirm", 1)


def test_positions_give_a_map_and_exports(flight, out):
    summary = replay(flight, out)
    assert summary["searched_m2"] > 1000
    assert {"search.geojson", "search.kml"} <= {*summary["exports"]}
    assert all((out / name).stat().st_size for name in summary["exports"])


def test_the_flights_own_rules_and_settings_hold_unless_they_are_changed(tmp_path, out):
    bold = load_settings(overrides=["decision.detect_threshold=0.45"])
    renamed = SHIPPED_RULES.read_text().replace("AR1:", "OURS:")
    flight = record(tmp_path / "flight", [seen(0, {1: 0.5})], bold, renamed)
    assert replay(flight, out)["same_decisions_as_flight"]
    assert rules(out) == ["OURS"]

    wary = load_settings(overrides=["decision.detect_threshold=0.8"])
    summary = replay(flight, out, wary, overwrite=True)
    assert summary["same_decisions_as_flight"] is False
    assert "AR3 where the flight recorded OURS" in summary["warnings"][0]


def test_a_flight_recording_that_lost_its_index_replays(flight, out):
    (flight / "metadata.yaml").unlink()
    file = flight / "flight_0.mcap"
    file.write_bytes(file.read_bytes()[:-100])
    assert "cut short" in replay(flight, out)["warnings"][-1]
    assert rules(out) == FLOWN


def test_a_recording_of_format_1_still_replays(out):
    replay(DATA / "flight_v1", out)
    assert rules(out) == FLOWN


def test_results_keep_every_key_of_format_1(flight, out):
    summary = replay(flight, out)
    first = json.loads((DATA / "results_v1.json").read_text())
    now = {
        "summary": summary,
        "frame": lines(out / "frames.jsonl")[2],
        "event": lines(out / "events.jsonl")[0],
    }
    for name, earlier in first.items():
        assert {key: type(now[name][key]) for key in earlier} == {
            key: type(value) for key, value in earlier.items()
        }
        assert now[name]["format_version"] == 1


def test_a_recording_of_a_newer_format_is_refused(tmp_path, out):
    with pytest.raises(InputError, match="format version 99"):
        replay(record(tmp_path / "newer", short_search(), format_version=99), out)
    assert not out.exists()


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.yaml", "- stamp: 5\n  answer: reject\n  note: no\n"),
        ("a.yaml", "\ufeff- stamp: 5\r\n  answer: Reject\r\n  sighting: 2\r\n"),
        ("a.json", json.dumps([{"stamp": START_S + 5, "answer": "reject"}], indent="\t")),
        ("a.jsonl", '{"stamp": 5.0, "answer": "REJECT", "alert": "f-3"}\n\n'),
    ],
)
def test_an_answers_file_replaces_the_recorded_answers(flight, out, tmp_path, name, text):
    (tmp_path / name).write_bytes(text.encode())
    replay(flight, out, answers=tmp_path / name)
    last = lines(out / "events.jsonl")[-1]
    assert (last["rule"], last["sighting"], last["stamp"]) == ("REJECT", 2, START_S + 5)


def test_answers_wait_for_their_alert_and_for_the_entry_above(flight, out, tmp_path):
    answers = tmp_path / "answers.yaml"
    answers.write_text(
        "[{sighting: 2, answer: more imagery}, {answer: confirm}, {sighting: 9, answer: reject}]"
    )
    summary = replay(flight, out, answers=answers)
    assert rules(out)[-3:] == ["AR2", "IMAGERY", "CONFIRM"]
    assert "1 of the answers found no alert before the end" in summary["warnings"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("- answer: maybe", "answer 1: answer: should be 'confirm'"),
        ("- {answer: confirm}\n- {answer: confirm, time: 3}", "answer 2: time: .*the keys are"),
        ("answer: confirm", "must hold a list"),
        ("- [", "cannot be read"),
        ("[" * 5000, "cannot be read"),
    ],
)
def test_a_bad_answers_file_is_refused_with_its_fault(flight, out, tmp_path, text, cause):
    (tmp_path / "answers.yaml").write_text(text)
    with pytest.raises(InputError, match=cause):
        replay(flight, out, answers=tmp_path / "answers.yaml")


def test_earlier_results_are_replaced_only_when_asked_and_nothing_else_is(flight, out):
    replay(flight, out)
    (out / "notes.txt").write_text("mine")
    (out / "report.html").write_text("earlier")
    with pytest.raises(InputError, match="--overwrite"):
        replay(flight, out)
    with pytest.raises(InputError, match="does not exist"):
        replay(flight / "absent.mcap", out, overwrite=True)
    assert (out / "report.html").read_text() == "earlier"
    replay(flight, out, overwrite=True)
    assert (out / "report.html").read_text() != "earlier"
    assert (out / "notes.txt").read_text() == "mine"


def test_the_recording_is_never_the_place_for_results(flight, tmp_path):
    for source in (flight, flight / "flight_0.mcap"):
        for out in (flight, flight / "results"):
            with pytest.raises(InputError, match="part of the recording"):
                replay(source, out, overwrite=True)
    with pytest.raises(InputError, match="would replace the recording"):
        replay(record(tmp_path / "bag", short_search()), tmp_path, overwrite=True)


@pytest.mark.parametrize(
    "change", ["uncertainty_threshold=0.01", "covariate_coverage=0.95", "min_expected_recall=0.9"]
)
def test_what_if_applies_each_threshold_of_reliability(tmp_path, out, change):
    clear = replace(CLEAR, uncertainty=0.05, covariates=(Covariate("fog", 0.0),))
    flight = record(tmp_path / "flight", [seen(step / 2, {1: 0.9}, clear) for step in range(4)])
    summary = replay(flight, out, load_settings(overrides=[f"decision.{change}"]))
    assert (summary["same_decisions_as_flight"], rules(out)) == (False, ["AR2"])


@pytest.mark.parametrize(
    "change",
    [
        "detector.bundle=mine",
        "tracking.confirm_s=2",
        "decision.alert_threshold=0.2",
        "geo.mount_yaw_deg=9",
    ],
)
def test_what_if_refuses_what_only_the_pictures_could_answer(flight, out, change):
    with pytest.raises(InputError, match=f"{change.partition('=')[0]}=.*--topic image/compressed"):
        replay(flight, out, load_settings(overrides=[change]))


def test_an_answer_to_a_number_that_two_sightings_share_is_refused(out, tmp_path):
    at_s, again = seen(0.5, {1: 0.5})
    flight = record(
        tmp_path / "flight", [seen(0, {1: 0.5}), (at_s, replace(again, run=2)), seen(1)]
    )
    (tmp_path / "answers.yaml").write_text("- {stamp: 1, sighting: 1, answer: confirm}")
    with pytest.raises(InputError, match="name one of the alerts f-1, f-2"):
        replay(flight, out, answers=tmp_path / "answers.yaml")


def test_a_crowd_that_passes_at_the_end_of_a_recording_has_an_alert_each(out, tmp_path):
    summary = replay(record(tmp_path / "flight", [seen(0, dict.fromkeys(range(100), 0.9))]), out)
    assert len(summary["alerts"]) == 100
