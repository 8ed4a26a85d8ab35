import os
import shutil
from contextlib import closing
from pathlib import Path

import pytest

from drone_autonomy.core.errors import InputError
from drone_autonomy.core.geo.camera import camera_from_fov
from drone_autonomy.core.geo.rotation import from_compass
from drone_autonomy.core.settings import Settings
from drone_autonomy.core.settings.fleet import FleetSettings
from drone_autonomy.core.types.decisions import Mode, State, Verdict
from drone_autonomy.core.types.frames import Pose
from drone_autonomy.core.types.looks import Look
from drone_autonomy.ground.search.record import Search
from drone_autonomy.ground.station.folder import RUNNING
from drone_autonomy.ground.station.shared import SharedStation
from test.ground.station.helpers import DRONE_CLOCK_S, RIVER, START_S, alert, place
from test.waiting import wait_for

DATA = Path(__file__).with_name("data")
POSE = Pose(RIVER, 30.0, from_compass(0, -1.5, 0))


def look(stamp_s=DRONE_CLOCK_S):
    return Look(stamp_s, 1280, 720, camera_from_fov(1280, 720, 70), POSE, expected_recall=0.9)


def opened(**fleet):
    return closing(SharedStation(Settings(fleet=FleetSettings(**fleet))))


def fly(shared):
    with shared.station() as station:
        station.on_state("a", State(DRONE_CLOCK_S, Mode.SEARCHING))
        station.on_alert("a", alert(place=place()))
    shared.mapper.on_look("a", look())


def waiting(shared):
    with shared.station() as station:
        return len(station.queue())


def test_a_named_search_resumes_with_its_map_and_another_shows_nothing_of_it(tmp_path):
    with opened(search=str(tmp_path / "first")) as first:
        fly(first)
    assert (tmp_path / "first/finds.csv").read_text().count(first.search.name) == 1
    with opened(search=str(tmp_path / "second")) as second:
        assert (waiting(second), second.search.survey().searched_m2) == (0, 0)
    with opened(search=str(tmp_path / "first")) as again:
        assert (again.search.id, waiting(again)) == (first.search.id, 1)
        assert wait_for(lambda: again.mapper.survey.searched_m2)


@pytest.mark.parametrize(("crashed_h_ago", "resumes"), [(None, False), (1, True), (13, False)])
def test_with_no_folder_only_a_recent_crash_resumes(tmp_path, monkeypatch, crashed_h_ago, resumes):
    monkeypatch.setenv("HOME", str(tmp_path))
    with opened() as first:
        fly(first)
        assert (first.folder / RUNNING).exists()
    if crashed_h_ago:
        (first.folder / RUNNING).touch()
        for path in first.folder.iterdir():
            os.utime(path, (0, path.stat().st_mtime - 3600 * crashed_h_ago))
    for _ in range(2):  # as when the first restart finds its port taken
        with opened() as later:
            assert (later.search.id == first.search.id, waiting(later)) == (resumes, resumes)


def test_looks_that_a_drone_still_holds_from_its_last_search_earn_nothing(tmp_path):
    with opened(search=str(tmp_path)) as shared, shared.station() as station:
        station.on_state("a", State(DRONE_CLOCK_S, Mode.SEARCHING, search="yesterday"))
        shared.mapper.on_look("a", look(DRONE_CLOCK_S - 60))
        shared.mapper.on_look("a", look())
    with Search(tmp_path) as search:
        assert search.database.rows("SELECT stamp_s FROM looks") == [(DRONE_CLOCK_S,)]


@pytest.mark.parametrize("setting", ["search", "journal"])
def test_a_journal_of_0_2_0_opens_whole_as_a_search_of_its_own(tmp_path, monkeypatch, setting):
    monkeypatch.setattr(SharedStation, "_now_s", lambda _: START_S + 10)
    shutil.copytree(DATA, tmp_path, dirs_exist_ok=True)
    for _ in range(2):
        with opened(**{setting: str(tmp_path / "station-1.sqlite")}) as shared:
            finds = [(find.status, find.score) for find in shared.search.finds.ranked()]
            assert finds == [("confirmed", 0.9), ("possible", 0.8)]
            assert shared.search.survey().searched_m2 > 0
            assert [line.operator for line in shared.search.log.newest(9)] == ["Ada"] * 4
            with shared.station() as station:
                station.on_state("a", State(DRONE_CLOCK_S, Mode.SEARCHING))
                assert [entry.reports[0].id for entry in station.queue()] == ["a#2"]
                assert [reply.verdict for reply in station.due_replies()] == [Verdict.CONFIRM]
                assert station.supervision()["a"].always_ask
                assert station.conditions == ("fog",)
                assert station.description.text == "red jacket"
    assert (tmp_path / "station-1.sqlite").read_bytes() == (DATA / "station-1.sqlite").read_bytes()


@pytest.mark.parametrize("named", ["card", "card/DCIM/DJI_0001.JPG"])
def test_a_card_that_nobody_has_searched_is_refused_and_left_alone(tmp_path, named):
    photo = tmp_path / "card/DCIM/DJI_0001.JPG"
    photo.parent.mkdir(parents=True)
    photo.write_bytes(b"\xff\xd8" * 999)
    with pytest.raises(InputError, match=r"(not|neither) a search"):
        opened(search=str(tmp_path / named))
    assert [path for path in tmp_path.rglob("*") if path.is_file()] == [photo]
