"""Whole cards through the real model: adding, resuming, and the user's own files."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest

from drone_autonomy.core.errors import InputError
from drone_autonomy.core.settings.loading import load_settings
from drone_autonomy.ground.search.finds import FindVerdict
from drone_autonomy.ground.search.record import Search
from drone_autonomy.reports.handover import publish
from drone_autonomy.reports.replay import replay
from test import river
from test.io.made import noise, write_video
from test.reports.card import photo, pixel_m, rows
from test.reports.flown import lines, record, short_search

ONE_THREAD = load_settings(overrides=["detector.threads=1"])
RESULTS_0_2 = Path(__file__).with_name("searches") / "results_0_2"


def make_card(folder):
    for number in range(2):
        photo(folder / "100MEDIA" / f"DJI_{number}.JPG", east_m=300 * number)
    write_video(folder / "100MEDIA" / "DJI_2.MP4", river.clip()[:5], [0, 0.2, 0.4, 0.6, 0.8])
    photo(folder / "101MEDIA" / "DJI_0.JPG", east_m=900)
    return folder


@pytest.fixture(scope="module")
def card(tmp_path_factory):
    return make_card(tmp_path_factory.mktemp("card") / "DCIM")


@pytest.fixture(scope="module")
def whole(card):
    out = card.with_name("whole")
    replay(str(card), str(out), ONE_THREAD)
    return out


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def flight(tmp_path):
    return record(tmp_path / "flight", short_search())


def gist(out):
    """What must not depend on how often a replay was stopped."""
    summary, frames = json.loads((out / "summary.json").read_text()), lines(out / "frames.jsonl")
    assert [frame["index"] for frame in frames] == list(range(summary["frames"]))
    assert len(lines(out / "events.jsonl")) == summary["decisions"]
    keys = ("complete", "frames", "sightings", "finds", "searched_m2")
    return [summary[key] for key in keys], [(r["score"], r["source"]) for r in rows(out)]


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_card_is_one_search_in_which_an_id_means_one_sighting(whole):
    summary, frames = (
        json.loads((whole / "summary.json").read_text()),
        lines(whole / "frames.jsonl"),
    )
    assert [sortie["frames"] for sortie in summary["sorties"]] == [2, 5, 1]
    seen_in = {}
    for frame in frames:
        for sighting in frame["sightings"]:
            seen_in.setdefault(sighting["id"], set()).add((frame["sortie"], frame["file"]))
    assert {len(each) for each in seen_in.values()} == {1}
    alerts = [alert for alert in summary["alerts"] if alert["sighting"]]
    assert len({alert["id"] for alert in alerts}) == len(alerts) >= 4
    assert {alert["find"] for alert in alerts} == {row["name"] for row in rows(whole)}
    assert {row["source"] for row in rows(whole)} == {
        *("100MEDIA/DJI_0.JPG", "100MEDIA/DJI_1.JPG", "100MEDIA/DJI_2.MP4", "101MEDIA/DJI_0.JPG")
    }
    assert any(re.match("DJI_2.MP4: nothing could.*Subtitles", w) for w in summary["warnings"])


def test_review_gets_the_originals_pixels_and_where_they_are(whole, card):
    with Search(whole) as search:
        views = {Path(find.best.source): find.best for find in reversed(search.finds.ranked())}
        view = views[card / "101MEDIA" / "DJI_0.JPG"]
        jpeg = search.finds.picture(view.id, view.pictures[0].stamp_s).crop_jpeg
    crop = cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR)[10:-10, 10:-10]
    fit = cv2.matchTemplate(cv2.imread(view.source), crop, cv2.TM_CCOEFF_NORMED)
    _, likeness, _, corner = cv2.minMaxLoc(fit)
    assert likeness > 0.98
    assert np.add(corner, len(crop) / 2) == pytest.approx(view.pictures[0].box.centre, abs=1)
    assert view.time_of(view.last_seen_s).isoformat() == "2026-05-04T10:00:00"
    shown = views[card / "100MEDIA" / "DJI_2.MP4"].pictures[0]
    assert shown.moment_s == pytest.approx(shown.stamp_s)


def test_overlapping_photos_give_a_person_one_find(tmp_path, out):
    picture = river.clip()[0]
    for number, left in enumerate((0, 16, 32)):
        cut = picture[:, left : left - 48]
        photo(tmp_path / "card" / f"{number}.jpg", cut, east_m=left * pixel_m(cut))
    replay(tmp_path / "card", out, ONE_THREAD)
    assert rows(out)[0]["views"] == "3"


def test_alerts_that_the_rate_limit_held_back_still_become_finds(tmp_path, out):
    crowd = [np.hstack([picture] * 3) for picture in river.clip()[:4]]
    video = write_video(tmp_path / "crowd.mp4", crowd, [0, 0.2, 0.4, 0.6])
    slow = load_settings(overrides=["detector.threads=1", "decision.alerts_per_minute=1"])
    assert replay(video, out, slow)["finds"] >= 3
    with Search(out) as search:
        assert all(find.best.pictures[0].box for find in search.finds.ranked())


def test_adding_takes_only_what_is_new_whatever_it_is_called(whole, card, tmp_path, out):
    shutil.copytree(whole, out)
    copy = shutil.copytree(card, tmp_path / "copy")
    (copy / "100MEDIA" / "DJI_2.MP4").rename(copy / "renamed.mp4")
    with pytest.raises(InputError, match="--add"):
        replay(copy, out)
    assert replay([copy, card], out, add=True)["repeated_files"] == 8
    assert gist(out) == gist(whole)
    photo(copy / "101MEDIA" / "DJI_1.JPG", east_m=1200)
    assert replay(copy, out, ONE_THREAD, add=True)["frames"] == 9
    assert {row["name"] for row in rows(whole)} < {row["name"] for row in rows(out)}


@pytest.mark.parametrize("stopped_at", [2, 7], ids=["among photos", "in a video"])
def test_the_same_command_resumes_and_keeps_the_verdicts(whole, card, out, stopped_at):
    items = iter(range(1, 99))

    def stop(*_):
        if next(items) == stopped_at:
            signal.raise_signal(signal.SIGINT)

    summary = replay(card, out, ONE_THREAD, progress=stop)
    assert (summary["complete"], summary["frames"]) == (False, stopped_at - 1)
    assert "101MEDIA" in summary["warnings"][0]
    with Search(out) as search:
        last = max(search.finds.ranked(), key=lambda find: find.number)
        search.finds.judge([last.best.id], FindVerdict.FLAG, "ana")
    replay(card, out, ONE_THREAD)
    assert rows(out)[0]["name"] == last.name
    (totals, finds), (whole_totals, whole_finds) = gist(out), gist(whole)
    assert (totals, sorted(finds)) == (whole_totals, sorted(whole_finds))


def test_a_replay_that_was_killed_resumes(whole, card, out):
    program = (
        "import os, sys, drone_autonomy as d; items = iter(range(5, -1, -1)); "
        "d.replay(*sys.argv[1:], d.Settings(detector={'threads': 1}), "
        "progress=lambda *_: next(items) or os.kill(os.getpid(), 9))"
    )
    assert subprocess.run([sys.executable, "-c", program, card, out], check=False).returncode == -9
    with (out / "frames.jsonl").open("a") as frames:
        frames.write('{"index": 5, "sta')
    replay(card, out, ONE_THREAD)
    assert gist(out) == gist(whole)


def test_whatever_is_not_searched_is_named_and_the_rest_is_searched(tmp_path, out):
    card = tmp_path / "card"
    photo(card / "deep" / os.fsdecode(b"caf\xe9.jpg"), noise())
    for name in ("broken.mp4", "raw.dng", "deep/torn.jpg"):
        (card / name).write_bytes(b"not a picture")
    summary = replay(card, out, ONE_THREAD)
    assert (summary["frames"], summary["complete"]) == (1, True)
    for text in (" ".join(summary["warnings"]), (out / "report.html").read_text()):
        assert all(name in text for name in ("broken.mp4", "raw.dng", "torn.jpg"))


def test_a_card_that_was_pulled_out_is_finished_by_adding_it_again(tmp_path, out):
    card, away = tmp_path / "card", tmp_path / "away"
    for number in range(5):
        photo(card / f"{number}.jpg", noise(number))
    write_video(card / "z.mp4", [noise()] * 3)
    summary = replay(card, out, ONE_THREAD, progress=lambda *_: card.exists() and card.rename(away))
    assert summary["frames"] + summary["dropped_frames"] == 5 > summary["frames"]
    summary = replay(away, out, ONE_THREAD, add=True)
    assert (summary["frames"], summary["dropped_frames"]) == (8, 0)
    assert not any("not searched" in warning for warning in summary["warnings"])


def test_answers_reach_their_sighting_in_a_later_recording(tmp_path, flight, out):
    other = record(tmp_path / "other", short_search("another"))
    answers = tmp_path / "answers.yaml"
    answers.write_text("[{sighting: 3, answer: confirm, operator: ana}]")
    summary = replay([flight, other], out, answers=answers)
    assert [(a["id"], a["sighting"]) for a in summary["alerts"] if a["answer"]] == [("s2-f-1", 3)]
    assert [rows(out)[0][key] for key in ("status", "operator")] == ["confirmed", "ana"]
    answers.write_text("[{stamp: 3, answer: confirm}]")
    with pytest.raises(InputError, match="name its sighting"):
        replay([flight, other], tmp_path / "more", answers=answers)


@pytest.mark.parametrize("saved_over_ours", [False, True])
def test_a_users_own_kml_is_never_replaced(flight, out, saved_over_ours):
    replay(flight, out) if saved_over_ours else out.mkdir()
    (out / "search.kml").write_text("mine")
    for _ in range(2):
        summary = replay(flight, out, overwrite=True)
        assert (out / "search.kml").read_text() == "mine"
    assert sorted(path.name for path in out.glob("*.kml")) == ["search.2.kml", "search.kml"]
    assert "the export is search.2.kml" in summary["warnings"][-1]


@pytest.mark.parametrize("name", ["report.html", "summary.json", "frames.jsonl", "search.sqlite"])
def test_a_users_file_with_a_results_name_stops_the_replay(flight, out, name):
    out.mkdir()
    (out / name).write_text("mine, and long enough to be no empty database")
    before = contents(out)
    with pytest.raises(InputError, match=name):
        replay(flight, out, overwrite=True)
    assert contents(out) == before


def test_overwriting_begins_a_new_search_and_sets_verdicts_aside(flight, out):
    first = replay(flight, out)["search"]
    with Search(out), pytest.raises(InputError, match="is open"):
        replay(flight, out, overwrite=True)
    assert replay(flight, out, overwrite=True)["search"]["id"] != first["id"]
    (kept,) = (out / "replaced").iterdir()
    with Search(kept) as search:
        assert (search.id, search.finds.ranked()[0].status) == (first["id"], "confirmed")


def test_results_of_0_2_are_left_whole_unless_they_are_to_be_replaced(flight, out):
    shutil.copytree(RESULTS_0_2, out, copy_function=shutil.copy)
    (out / "search.kml").write_text("mine")
    before = contents(out)
    for options in ({}, {"add": True}):
        with pytest.raises(InputError, match="kept no search to add to"):
            replay(flight, out, **options)
    assert contents(out) == before
    assert "search.geojson" in replay(flight, out, overwrite=True)["exports"]
    assert (out / "search.kml").read_text() == "mine"


def test_a_console_sees_finds_as_they_come_and_its_verdicts_reach_the_files(flight, out):
    with Search(out) as console:
        counts = set()
        replay(flight, out, progress=lambda *_: counts.add(len(console.finds.ranked())))
        assert counts == {0, 1, 2}
        for find in console.finds.ranked():
            console.finds.judge([view.id for view in find.views], FindVerdict.REJECT, "ana")
        assert publish(console)["finds_by_status"] == {"rejected": 2}
    assert not (out / "sightings.tak.zip").exists()


def test_two_replays_do_not_write_into_one_search_at_once(flight, out):
    def meddle(*_):
        with pytest.raises(InputError, match="another replay"):
            replay(flight, out, add=True)

    assert replay(flight, out, progress=meddle)["frames"] == 13
